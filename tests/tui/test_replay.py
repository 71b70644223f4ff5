import re

import pytest

from arctui.dual.runner import DualRequest
from arctui.engines.protocol import Options
from arctui.targets.target import Target
from arctui.tui.replay import ReplayScreen
from tests.helpers import SAMPLES, drive
from tests.samples import (
    ALLOC,
    FREE,
    HELLO,
    LLVM,
    PARCELS,
    TOUR,
)
from tests.tui.screens import replay


async def test_the_replay_opens_at_the_fault_and_leads_to_the_pass():
    async with drive(replay(TOUR, plant="drop-retain@tail_calls")) as ui:
        assert "memory-fault" in ui.text
        assert "Project" in ui.screen.arc.current.text
        assert "bb" in ui.screen.llvm.current.text
        await ui.press("plus")
        assert "@ori_rc_alloc" in ui.text
        await ui.press("P")
        assert ui.screen.session.walk.step.phase == "tail_calls"
        assert ui.screen.session.state.selected.finding.kind in ("use-after-free", "double-free")
        await ui.press("escape", "escape", "space")
        await ui.until(lambda: ui.screen.session.time == ui.screen.session.end)


@pytest.mark.parametrize(
    ("trace", "tied"), [(ALLOC + FREE, True), (ALLOC + "[RC] inc     0x10 → rc=2 (live=1)\n", False)]
)
async def test_a_real_trace_is_tied_to_the_ir_only_where_it_lines_up(toolchain, trace, tied):
    toolchain.script(
        aot={"stdout": HELLO, "stderr": trace},
        llvm=LLVM,
        audit=["codegen audit: warning: [_ori_main] `ori_str_rc_dec` on `s`"],
    )
    async with drive(replay(toolchain.source)) as ui:
        await ui.press("left")
        assert ("RcDec" in ui.screen.arc.current.text, "0 of 2 events line up" in ui.text) == (tied, not tied)
        ui.screen.audit.focus()
        await ui.press("enter")
        assert "ori_str_rc_dec" in ui.screen.llvm.current.text


async def test_a_replay_keeps_the_chosen_function_until_time_moves():
    async with drive(lambda: ReplayScreen(DualRequest(Target(SAMPLES / "tour.ori", Options())))) as ui:
        await ui.press("left")
        at_event = ui.screen.arc.lines[0].text
        await ui.press("right_square_bracket", "t")
        assert ui.screen.arc.lines[0].text != at_event
        await ui.press("left", "right")
        assert ui.screen.arc.lines[0].text == at_event


async def test_a_wrong_result_leads_to_the_branch_in_the_replay_and_in_the_stepper(write):
    async with drive(replay(write("parcels.ori", PARCELS), plant="swap-branch"), (120, 35)) as ui:
        branch = ui.screen.arc.current.text
        assert "Branch" in branch
        assert "for grams in" in ui.screen.source.lines[0].text
        assert "only that LLVM accepts" in ui.screen.audit._view.lines[1].text
        await ui.press("left", "f")
        assert ui.screen.arc.current.text == branch
        await ui.press("P")
        walk = ui.screen.session.walk
        row = walk.row
        assert (walk.step.phase, walk.shown.row_text(row) in branch) == ("merge_blocks", True)
        assert "✗ wrong result" in ui.text
        await ui.press("g", "f")
        assert walk.row == row


LEAKS_IN_A_CALLEE = """\
@count (words: [str]) -> int = words[0].len()
@main () -> void = {
    let words = ["a word that is too long to be inline"];
    print(msg: `{count(words: words)}`);
    print(msg: words[0]);
}
"""


@pytest.mark.parametrize("is_recorded", [False, True])
async def test_a_leak_opens_where_the_release_is_missing(cli, write, tmp_path, is_recorded):
    source = write("a.ori", LEAKS_IN_A_CALLEE)
    screen = replay(source, plant="drop-release")
    if is_recorded:
        cli("dual", source, "--plant", "drop-release", "--save", tmp_path / "run.json")
        screen = replay(tmp_path / "run.json")
    async with drive(screen, (120, 35)) as ui:
        session = ui.screen.session
        assert "from realize_rc_reuse in @count: leak: a release of %" in ui.text
        assert "Final ARC IR @count · leaks here" in ui.text
        assert ui.screen.arc.current.text.endswith("◂ release missing above")
        assert session.replay.site(session.time)[0] == "count"
        assert session.history.sites[session.history.last_change(session.watched)][0] == "main"
        await ui.press("plus")
        assert ui.screen.arc.current.text.endswith(f"◂ #{session.watched} is born here")
        await ui.press("f")
        assert ui.screen.arc.current.text.endswith("◂ release missing above")


def test_the_text_of_a_dual_run_names_the_instruction(cli):
    printed = cli("dual", TOUR, "--plant", "early-release").out
    assert re.search(r"row \d+ of that pass.*  RcDec %\d+.*is in the wrong place", printed)


async def test_an_early_release_and_the_use_after_it_are_labelled():
    async with drive(replay(TOUR, plant="early-release")) as ui:
        subject = ui.screen.session.watched
        assert ui.screen.arc.current.text.endswith(f"◂ use-after-free of #{subject}")
        await ui.press("minus")
        assert re.search(r"RcDec .*◂ in the wrong place$", ui.screen.arc.current.text)
