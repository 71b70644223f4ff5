"""What a user sees first, at the sizes of real terminals."""

import re
import shutil

import pytest

from tests.helpers import SAMPLES, arc, drive
from tests.samples import PARCELS
from tests.tui.screens import replay, review, stepper

SIZES = [(80, 24), (120, 35), (200, 50)]
TOUR = SAMPLES / "tour.ori"
FAULT = SAMPLES / "faults/one-arm-forgets.bad.arc"


@pytest.fixture
def corpus(tmp_path):
    return shutil.copytree(SAMPLES, tmp_path / "samples") / "snapshots"


def answer(app):
    return app.screen.query_one("#header").lines[-1].text


@pytest.mark.parametrize("size", SIZES)
async def test_the_stepper_opens_on_the_verdict_and_the_evidence(size):
    async with drive(stepper(FAULT), size) as app:
        assert " ✗ leak in @" in app.text
        assert "◂ release of" in app.text


@pytest.mark.parametrize("size", SIZES)
async def test_with_no_fault_it_opens_on_the_rc_ops(size):
    async with drive(stepper(TOUR, function="visit"), size) as app:
        assert answer(app).startswith(" ✓ clean")
        assert app.screen.session.walk.step.phase == "realize_rc_reuse"
        assert any("+" in row and "RcDec %" in row for row in app.text.splitlines())
        assert app.screen.session.walk.row == app.screen.view.after_row > 0


@pytest.mark.parametrize("size", SIZES)
async def test_a_changed_operand_is_visible_behind_a_long_type(write, size):
    ty = "(" + ", ".join(["int"] * 40) + ")"
    before, after = (
        write(f"{name}.arc", arc(f"%0: {ty} [Scalar] = Apply @{name}(); Return %0")) for name in ("older", "newer")
    )
    async with drive(stepper(after, before), size) as app:
        assert "= Apply @older()" in app.text
        assert "= Apply @newer()" in app.text
        assert "✗ different in 1 of 1 function" in app.text
        await app.press("X")
        assert "@newer()" not in "".join(row for row in app.text.splitlines() if "%0: (int" in row)


async def test_the_lists_can_be_resized_and_hidden_and_a_pane_zoomed():
    async with drive(stepper(TOUR, function="visit"), (120, 35)) as app:
        lists, view = app.screen.query_one("#lists"), app.screen.view
        width = lists.size.width
        assert not view.old.display
        await app.press(")")
        assert lists.size.width == width + 4
        await app.press("L")
        assert ("Passes" in app.text, view.old.display) == (False, True)
        await app.press("L", "M")
        assert ("Passes" in app.text, "Findings" in app.text, view.old.display) == (False, False, True)
        assert "tour.ori" in app.text.splitlines()[0]
        await app.press("escape")
        assert ("Passes" in app.text, view.old.display) == (True, False)


async def test_a_remark_leaves_the_keys_in_view():
    async with drive(stepper(TOUR), (120, 35)) as app:
        await app.press("b")
        *_, remark, keys = app.text.splitlines()
        assert ("No jump to return from." in remark, "? help" in keys) == (True, True)


async def test_enter_on_a_fault_follows_the_freed_value(write):
    body = '%0: str = "a string too long to be inline"; RcDec %0; %1: int = Apply @len(%0 [borrow]); Return %1'
    async with drive(stepper(write("a.arc", arc(body)))) as app:
        await app.answer("J", "5")
        await app.press("enter")
        assert app.screen.session.walk.value == 0
        assert "in bb0, leaving 0" in app.text


@pytest.mark.parametrize("size", SIZES)
async def test_a_replay_opens_on_its_cause(size):
    async with drive(replay(TOUR, plant="drop-release"), size) as app:
        assert "✗ memory-fault, from realize_rc_reuse in @visit: leak" in app.text
        assert app.screen.focused is app.screen.extra


async def test_differing_characters_stay_in_view(toolchain):
    start = "the same words, " * 20
    toolchain.script(interpreter={"stdout": f"{start}left\n"}, aot={"stdout": f"{start}right\n"})
    async with drive(replay(toolchain.source), (120, 35)) as app:
        assert "words, left" in app.text
        assert "words, right" in app.text


@pytest.mark.parametrize("size", SIZES)
async def test_a_review_puts_faults_first(corpus, size):
    async with drive(review(corpus, plant="drop-release"), size) as app:
        faulty = [item.assessment.adds_fault for item in app.screen.session.queue.items]
        assert faulty == sorted(faulty, reverse=True)
        assert f"✗ {sum(faulty)} of {len(faulty)} snapshots to review add a fault" in app.text
        assert "clean → fault" in app.text
        await app.press("C")
        assert not any(item.is_written for item in app.screen.session.queue.items if item.assessment.adds_fault)


async def test_one_key_blesses_a_group_and_one_takes_it_back(corpus):
    async with drive(review(corpus, env={"ORI_DISABLE_MERGE_BLOCKS": "1"})) as app:
        queue = app.screen.session.queue
        alike = max(map(queue.undecided_like, queue.items), key=len)
        assert 1 < len(alike) < len(queue.items)
        await app.screen.act(queue.go, queue.items.index(alike[0]))
        await app.settle()
        assert f"{len(alike)} differ only by" in app.text
        await app.press("C")
        assert [item for item in queue.items if item.is_written] == [
            item for item in alike if not item.assessment.objections
        ]
        await app.press("u")
        assert not any(item.is_written for item in queue.items)


async def test_faults_come_before_harmless_changes_that_were_found_earlier(corpus):
    async with drive(review(corpus, plant="drop-release", env={"ORI_DISABLE_MERGE_BLOCKS": "1"})) as app:
        queue = app.screen.session.queue
        as_found = [item.assessment.adds_fault for item in queue.pending]
        as_queued = [item.assessment.adds_fault for item in queue.items]
        assert as_found != as_queued == sorted(as_found, reverse=True)


@pytest.mark.parametrize("size", SIZES)
async def test_a_row_is_gone_to_by_the_number_beside_it(write, size):
    before = write("a.arc", arc("%0: int = 1; %1: int = 2; %2: int = %0 + %1; Return %2"))
    after = write("b.arc", arc("%0: int = 1; %2: int = %0 - %0; Return %2"))
    async with drive(stepper(after, before), size) as app:
        await app.answer("J", "5")
        assert re.match(r" 5 .*Return %2", app.screen.view.new.current.text)
        await app.answer("J", "6")
        assert "This pane has rows 1 to 5." in app.text


@pytest.mark.parametrize("width", range(100, 110))
async def test_a_long_answer_goes_on_in_a_second_row_and_loses_no_letter(width):
    async with drive(stepper(TOUR, plant="early-release"), (width, 35)) as app:
        said = "".join(text for text, _ in app.screen.session.answer())
        assert len(said) > width
        assert said in " ".join(app.text.split())


async def test_a_swapped_branch_is_shown_in_both_irs_and_told_in_both_numberings(write):
    async with drive(replay(write("parcels.ori", PARCELS), plant="swap-branch"), (120, 35)) as app:
        assert re.search(r"not bb\d+ \(the old bb\d+\) as before", " ".join(app.text.split()))
        assert re.search(r"br i1 ", app.screen.llvm.current.text)
        await app.press("P")
        assert app.screen.functions.current.text.endswith("≠ ")


async def test_both_of_two_swapped_operands_are_marked(write):
    body = "%0: int = 1; %1: int = 2; %2: int = %0 - %1; Return %2"
    before, after = write("a.arc", arc(body)), write("b.arc", arc(body.replace("%0 - %1", "%1 - %0")))
    async with drive(stepper(after, before)) as app:
        await app.answer("J", "5")
        assert [text for text, roles in app.screen.view.new.current.spans if "word" in roles] == ["%1", "%0"]


async def test_a_row_that_later_passes_move_is_given_by_both_its_numbers():
    async with drive(replay(TOUR, plant="drop-release"), (120, 35)) as app:
        assert re.search(rf"row \d+ of that pass, {app.screen.arc.cursor + 1} of the final IR", app.text)


async def test_a_review_shows_a_whole_error_and_counts_only_what_is_left(corpus):
    async with drive(review(corpus, env={"ORI_DISABLE_MERGE_BLOCKS": "1"}), (120, 35)) as app:
        queue = app.screen.session.queue
        waiting = len(queue.undecided)
        await app.press("r")
        assert f"{waiting - 1} snapshots to review" in app.text
        await app.press("t")
        error = next(error for result in queue.results for error in result.errors)
        assert error.split()[-1] in app.text
