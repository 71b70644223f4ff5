from pathlib import Path

import pytest
from msgspec.structs import replace

from arctui.census.request import CensusRequest
from arctui.engines.protocol import Options
from arctui.reduce import reducer
from arctui.reduce.model import ReduceRequest
from arctui.sessions.reducing import Reduced
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.census import CensusScreen
from arctui.tui.stepper import Stepper
from tests.helpers import SAMPLES, drive
from tests.tui.screens import replay, stepper

PLANTED = {"engine": "builtin", "plant": "drop-release"}
SOURCE = """@double (n: int) -> int = n * 2;
@main () -> void = {
    let total = double(n: 21);
    print(msg: "a text that is too long to be kept inline")
}
"""


@pytest.fixture
def source(write, monkeypatch):
    path = write("corpus/long.ori", SOURCE)
    monkeypatch.chdir(path.parent.parent)
    return path


async def reduce(ui):
    await ui.press("Y")
    await ui.until(lambda: "y saves it" in ui.text)


@pytest.mark.parametrize("screen", ["stepper", "replay", "census"])
async def test_one_key_reduces_and_another_saves_a_test_that_fails(cli, source, screen):
    make = {
        "stepper": lambda: Stepper(Request(Target(source, Options(**PLANTED)))),
        "replay": replay(source, **PLANTED),
        "census": lambda: CensusScreen(CensusRequest(Target(source.parent, Options(**PLANTED)))),
    }
    async with drive(make[screen], (120, 35)) as ui:
        await reduce(ui)
        assert "kept: leak in realize_rc_reuse" in ui.text
        await ui.answer("a", "tests/small.ori")
    assert "double" not in Path("tests/small.ori").read_text()
    assert source.read_text() == SOURCE
    assert cli("test", "tests", "--engine", "builtin", "--bless").code == 0
    assert (
        "expected that @main has no fault" in cli("test", "tests", "--engine", "builtin", "--plant", "drop-release").out
    )


async def test_no_file_is_replaced_and_a_closed_sheet_loses_nothing(source, write, monkeypatch):
    mine = write("mine.arc", "mine")
    async with drive(stepper(SAMPLES / "faults/one-arm-forgets.bad.arc")) as ui:
        await reduce(ui)
        assert "snapshot test" not in ui.text
        await ui.press("x")
        monkeypatch.setattr(reducer, "reduce", None)
        await reduce(ui)
        await ui.answer("y", "mine.arc")
        assert "mine.arc exists" in ui.text
        ui.screen.query_one("Input").value = "small.arc"
        await ui.press("enter")
    assert mine.read_text() == "mine"
    assert Path("small.arc").read_text().count("fn @") == 1


def test_a_test_of_a_crash_has_something_for_a_census_to_build():
    support = Target(Path("a.ori"), Options()).compiler.reducing_support()
    texts = [support.snapshot_test(text, "a crash", None, None, None) for text in ("@f () -> int = 1;", SOURCE)]
    assert [text.count("@main ()") for text in texts] == [1, 1]


def test_it_says_when_the_failure_ends_up_in_another_function(source):
    request = ReduceRequest(Target(source, Options(**PLANTED)))
    reduction = reducer.reduce(request, Job())

    def last_line(function):
        return Reduced(replace(request, function=function), reduction, "a").offer().lines[-1].text

    assert last_line("double") == "The same failure was in @double, and is now in @main."
    assert "is now in" not in last_line("main")
