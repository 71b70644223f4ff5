import re

import pytest

from arctui.census.request import CensusRequest
from arctui.engines.protocol import Options
from arctui.targets.target import Target
from arctui.tui.census import CensusScreen
from tests.corpora import ir_corpus
from tests.helpers import arc, drive
from tests.samples import (
    LEAKY,
    REASON,
)
from tests.standins import FINAL


@pytest.fixture
def folder(write):
    return ir_corpus(write)


async def test_the_walk(cli, folder):
    cli("census", folder, "--record", "--adopt", "lines")
    (folder / "new.arc").write_text(LEAKY)
    async with drive(lambda: CensusScreen(CensusRequest(Target(folder, Options())))) as ui:
        assert "new   new.arc" in ui.text
        assert "still held at Return" in ui.text
        await ui.press("enter")
        assert "◂ release of %0 missing above" in ui.text
        await ui.press("escape", "escape", "t", "end")
        assert "∅" in ui.text
        await ui.answer("enter", REASON)
        assert REASON in (folder / "census/lines.json").read_text()


@pytest.fixture
def failing(write):
    padding = "// a comment\n"
    write("failing/large.arc", padding * 30 + LEAKY)
    write("failing/small.arc", LEAKY)
    write("failing/list.arc", padding * 5 + arc("%0: [int] = Construct List(); %1: () = (); Return %1", name="main"))
    for name, size in (("a", 70000), ("b", 80000)):
        write(f"failing/{name}.ori", f"@main () -> void = print(msg: `{{1.5:.{size}}}`);")
    return write("failing/c.ori", "@main () -> void uses Http = ();").parent


def census(folder):
    return lambda: CensusScreen(CensusRequest(Target(folder, Options())))


def listed(ui):
    return [entry.text.split()[0] for entry in ui.screen.entries.lines]


async def test_cases_are_grouped_by_cause_smallest_first(failing):
    async with drive(census(failing), (120, 35)) as ui:
        assert listed(ui) == ["leak", "small.arc", "large.arc", "leak", "list.arc"]
        assert "leak in final: string at Return  2 cases" in ui.text
        assert re.search(r"large.arc +3\d +final +@main +%0 is still held", ui.text)
        await ui.press("right")
        assert [text for text in listed(ui) if text.endswith(".ori")] == ["a.ori", "b.ori", "c.ori"]
        assert len(listed(ui)) == 5


async def test_the_table_sorts_by_key_and_by_click_and_keeps_its_case(failing):
    async with drive(census(failing), (120, 35)) as ui:
        await ui.press("down", "full_stop")
        assert listed(ui) == ["large.arc", "list.arc", "small.arc"]
        assert ui.screen.entries.link.id == "small.arc"
        await ui.press("full_stop", "comma")
        assert listed(ui) == ["large.arc", "list.arc", "small.arc"]
        column = ui.screen.entries._view.header.text.index("lines")
        await ui.pilot.click("#list", offset=(column + 2, 1))
        await ui.settle()
        assert listed(ui) == ["small.arc", "list.arc", "large.arc"]
        assert "lines▲" in ui.text


async def test_the_headline_is_what_changed_against_the_record(cli, failing):
    async with drive(census(failing)) as ui:
        assert "✗ 3 of 6 cases at fault; 3 in agree-refuse/leak" in ui.text
    cli("census", failing, "--record")
    async with drive(census(failing)) as ui:
        assert "No case has moved against the record, among 6 cases" in ui.text
    (failing / "small.arc").write_text(FINAL)
    (failing / "other.arc").write_text(LEAKY)
    async with drive(census(failing)) as ui:
        assert "✗ 1 new, 1 fixed against the record" in ui.text


async def test_a_record_keeps_the_table(cli, failing):
    cli("census", failing, "--record")
    async with drive(census(failing / "census")) as ui:
        assert listed(ui) == ["leak", "small.arc", "large.arc", "leak", "list.arc"]


async def test_it_opens_on_what_is_new_and_a_filter_finds_another_bucket(cli, failing, write):
    cli("census", failing, "--record")
    write("failing/fresh.ori", "@main (")
    async with drive(census(failing)) as ui:
        assert ui.screen.buckets.current.text.endswith("build-failed  1 new")
        await ui.answer("F", "small")
        assert ui.screen.entries.link.id == "small.arc"
