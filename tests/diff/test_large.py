"""What makes a large diff quick must change nothing that it says."""

import pytest

from arctui.captures import comparison
from arctui.ori.dialect import log, parser
from benchmarks import real
from tests.helpers import arc

DAMAGED = {
    "no terminator": arc("%0: int = 1", name="g"),
    "defined twice": arc("Resume; bb0:; Resume", name="g"),
    "follows the terminator": arc("Resume; Resume", name="g"),
}


@pytest.fixture(autouse=True)
def skim_everything(monkeypatch):
    monkeypatch.setattr(log, "_WORTH_SKIMMING", 0)


@pytest.fixture
def three_cores(monkeypatch):
    def switch_on():
        monkeypatch.setattr(comparison, "_TEXT_FOR_A_CORE", 1)
        monkeypatch.setattr(comparison, "usable_cores", lambda: 3)

    return switch_on


@pytest.mark.parametrize("flag", ["--plain", "--json", "--color"])
@pytest.mark.parametrize("ending", ["", DAMAGED["no terminator"]])
def test_several_cores_give_the_same_report(cli, write, three_cores, flag, ending):
    before, after = real.pair(3_000, folder=real.SAMPLES)
    arguments = "diff", write("a.arc", before + ending), write("b.arc", after + ending), flag
    alone = cli(*arguments)
    three_cores()
    assert cli(*arguments) == alone
    assert alone.code == 1


@pytest.mark.parametrize("renumbered", [False, True])
@pytest.mark.parametrize("reason", DAMAGED)
def test_damage_that_both_sides_share_is_reported(cli, write, three_cores, reason, renumbered):
    text = arc("Resume") + DAMAGED[reason]
    three_cores()
    other = text.replace("bb0", "bb1") if renumbered else text
    result = cli("diff", write("a.arc", text), write("b.arc", other), "--json")
    assert result.code == 3
    assert [reason in problem for problem in result.json["problems"][:2]] == [True, True]


@pytest.mark.parametrize("flag", ["--plain", "--json"])
def test_only_what_changed_is_parsed(cli, write, monkeypatch, flag):
    def file(name, renumbered, changed):
        bodies = {"first": "Resume", "same": "Resume", "renumbered": renumbered, "changed": changed}
        return write(name, "\n".join(arc(body, name=function) for function, body in bodies.items()))

    parsed = set()
    read_function = parser.read_function

    def spy(text, dialect):
        reading = read_function(text, dialect)
        parsed.add(reading.function.name)
        return reading

    monkeypatch.setattr(parser, "read_function", spy)
    before = file("a.arc", "%0: int = 1; Return %0", "%0: int = 1; Return %0")
    after = file("b.arc", "%5: int = 1; Return %5", "%0: int = 2; Return %0")
    assert cli("diff", before, after, flag).code == 1
    # A file's first function is what shows that it holds IR at all.
    assert parsed == {"first", "changed"}
