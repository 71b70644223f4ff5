import pytest

from arctui.report.snapshots import summary_lines
from tests.corpora import blessed_corpus
from tests.helpers import drive, tree
from tests.samples import (
    AFTER,
    LEAKY,
    PROGRAM,
)
from tests.standins import LOWERED
from tests.tui.screens import review, stepper


@pytest.fixture
def folder(cli, write):
    return blessed_corpus(cli, write)


async def test_review_keys_and_undo_after_a_restart(folder, write):
    for name in "ab":
        write(f"corpus/{name}.ori", PROGRAM.replace("greeting", "farewell"))
    write("corpus/gone.main.lowered.arc", LOWERED)
    before = tree(folder)
    async with drive(review(folder)) as ui:
        await ui.press("r", "s", "V")
        assert "+++ actual" in ui.text
        await ui.press("a", "A")
        assert [item.decision or "" for item in ui.screen.session.queue.items] == [
            "rejected",
            "skipped",
            "blessed",
            "blessed",
            "",
        ]
        await ui.press("a", "n")
        assert (folder / "gone.main.lowered.arc").exists()
        await ui.press("a", "y")
        assert "2 blessed, 1 deleted" in summary_lines(ui.screen.session.queue.results, [])[0].text
    async with drive(review(folder)) as ui:
        await ui.press("Z", "y", "Z", "y", "Z", "y")
        assert len(ui.screen.session.queue.items) == 5
    assert tree(folder) == before


async def test_a_fault_needs_its_own_confirmation(folder):
    before = tree(folder)
    async with drive(review(folder, plant="drop-release")) as ui:
        assert "clean → fault" in ui.text
        await ui.press("A", "a", "a")
        assert tree(folder) == before
        await ui.press("a", "y", "P")
        assert "RcDec" not in (folder / AFTER).read_text()
        assert "Passes" in ui.text


async def test_renumbered_snapshots_and_a_conflict(folder):
    text = (folder / AFTER).read_text()
    (folder / AFTER).write_text(text.replace("%0", "%9"))
    (other := folder / AFTER.replace("a.", "b.", 1)).write_text(LEAKY)
    async with drive(review(folder)) as ui:
        await ui.press("number_sign")
        assert ((folder / AFTER).read_text(), other.read_text()) == (text, LEAKY)
        other.write_text(LOWERED)
        await ui.press("a")
        assert (other.read_text(), ui.screen.session.queue.current.expected) == (LOWERED, LOWERED.encode())


async def test_blessing_from_the_stepper(folder):
    text = (folder / AFTER).read_text()
    (folder / AFTER).write_text(LEAKY)
    async with drive(stepper(folder / "a.ori")) as ui:
        await ui.press("a", "a")
    assert (folder / AFTER).read_text() == text
