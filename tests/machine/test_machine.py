import pytest

from arctui.blame.execution import Execution
from arctui.machine.timeline import Timeline
from arctui.ori.dialect.log import read_log
from tests.helpers import SAMPLES, arc, drive
from tests.tui.screens import stepper

COUNTDOWN = arc(
    """%1: int = 0; %2: bool = %0 == %1; Branch %2 ? bb1 : bb2; bb1:; Return %0
    bb2:; %3: int = 1; %4: int = %0 - %3; %5: int = Apply @f(%4 [own]); %6: int = %5 + %3; Return %6""",
    "%0: int [own]",
)


@pytest.fixture
def run(cli, write):
    return lambda text, *flags, name="a.arc": cli("run", write(name, text), "--function", "f", "--json", *flags)


def test_deep_recursion_leaves_pythons_stack_alone(run):
    assert run(COUNTDOWN, "--arg", "50000").json["result"] == "50000"


@pytest.mark.parametrize(
    ("ty", "text", "shown"),
    [
        ("str", "plain words", '"plain words"'),
        ("[int]", "[1, -2]", "[1, -2]"),
        ("(bool, char)", "(true, 'x')", "(true, 'x')"),
        ("str?", 'Some("a")', 'Some("a")'),
        ("float", "2", "2"),
        ("P", 'P(name="a", age=3)', 'P("a", 3)'),
    ],
)
def test_literal_arguments(run, ty, text, shown):
    result = run(arc("Return %0", f"%0: {ty} [own]"), "--arg", text).json
    assert (result["outcome"], result["result"]) == ("returned", shown)


@pytest.mark.parametrize("flags", [[], ["--arg", "1.5"], ["--arg", "__import__('os')"], ["--arg", str(2**63)]])
def test_wrong_arguments_are_refused(run, flags):
    assert run(COUNTDOWN, *flags).code == 2


@pytest.mark.parametrize(
    ("body", "outcome", "code"),
    [
        ("Jump bb1; bb1:; Jump bb1", "limit", 3),
        ("%0: int = 1; %1: int = Apply @mystery(%0 [own]); Return %1", "unsupported", 3),
        (f'%0: str = "{"x" * 37}..."; %1: int = Apply @len(%0 [borrow]); Return %1', "unsupported", 3),
        (f'%0: str = "{"x" * 37}..."; RcDec %0; %1: int = 0; Return %1', "returned", 0),
        ("%0: int = 1; %1: int = Project %0.0; Return %1", "unsupported", 3),
        ("Return %3", "unsupported", 3),
        ('%0: str = "held"; %1: int = 0; %2: int = %1 / %1; Return %2', "panicked", 0),
        (
            "%0: int = 1; %1: N [RcPtr] = Construct Struct(N)(%0); RcInc %1; Set %1.0 = %0; Return %0",
            "shared-mutation",
            1,
        ),
        (
            '%0: str = "ab"; %1: int = 99999999999; %2: str = Apply @repeat(%0 [borrow], %1 [own]); Return %2',
            "limit",
            3,
        ),
    ],
)
def test_endings(run, body, outcome, code):
    result = run(arc(body), "--max-steps", "1000")
    assert (result.json["outcome"], result.code) == (outcome, code)


def test_counting_is_off_before_rc_insertion(run):
    shows = "%{}: () = Apply @ori_print(%0 [borrow])".format
    text = arc(f'%0: str = "x"; {shows(1)}; RcDec %0; {shows(2)}; Return %2')
    assert run(text, name="a.f.lowered.arc").json["stdout"] == "x\nx\n"
    assert run(text).json["outcome"] == "use-after-free"


def test_a_frame_left_with_no_unwind_edge_is_a_note(run):
    callee = arc(
        '%0: [int] = Construct List(); %1: str = "no"; %2: () = Apply @ori_panic(%1 [own]); Unreachable', name="g"
    )
    caller = arc("%0: () = Invoke @g() normal bb1 unwind bb1; bb1:; %1: int = 4; Return %1")
    result = run(callee + caller).json
    assert (result["outcome"], len(result["notes"])) == ("returned", 1)


def test_any_moment_of_a_long_run_can_be_read():
    text = arc(
        """%0: int = 0; Jump bb1(%0); bb1: (%1: int); %2: int = 1; %3: int = %1 + %2; %4: [int] = Construct List(%3)
        RcDec %4; %5: int = 2000; %6: bool = %3 < %5; Branch %6 ? bb2 : bb3; bb2:; Jump bb1(%3); bb3:; Return %3"""
    )
    timeline = Timeline(*Execution(read_log(text, "a.arc")[0][0], "f").run(recording=True))
    for turn in (1999, 0, 1024, 300):
        time = 2 + 8 * turn + 3
        assert timeline.variables(timeline.frame(time), time)[3] == turn + 1
        assert list(timeline.history.alive_at(timeline.history.position_at(time))) == [turn]
        assert list(timeline.history.alive_at(timeline.history.position_at(time + 1))) == []


def here(ui):
    return ui.screen.code.current.text


async def test_the_stepper_opens_on_the_fault_and_walks_its_witness():
    async with drive(stepper(SAMPLES / "rename.log")) as ui:
        assert "%6 is returned after its last reference was released via %2" in ui.text
        stops = []
        for _ in range(5):
            await ui.press("w")
            stops.append(ui.screen.view.new.current.text)
        for stop, expected in zip(
            stops, ["fn @rename", "Branch", "RcDec %2", "Jump bb3(%0)", "Return %6"], strict=True
        ):
            assert expected in stop
        await ui.press("t", "t")
        assert "inferred" in ui.text


async def test_from_a_crash_to_the_free_and_the_birth():
    async with drive(stepper(SAMPLES / "rename.log")) as ui:
        await ui.press("x", "enter")
        assert "Return %6" in here(ui)
        await ui.press("minus")
        assert "RcDec %2" in here(ui)
        await ui.press("O", "ctrl+o")
        assert "Apply @rename" in here(ui)
        await ui.press("plus")
        assert "the lighthouse" in here(ui)
        await ui.press("escape", "down", "down", "B", "space")
        assert "Apply @rename" in here(ui)
        await ui.press("escape")
        assert "Passes" in ui.text


async def test_forcing_an_unwind_shows_a_leak(write):
    text = (SAMPLES / "faults/unwind-edge-skips-release.bad.arc").read_text().replace("= 6", "= 1")
    async with drive(stepper(write("a.arc", text), function="main")) as ui:
        await ui.press("x")
        assert "returned" in ui.text
        await ui.press("right", "right", "exclamation_mark")
        assert "Invoke @require_stock" in here(ui)
        assert "✗ leak" in ui.text
