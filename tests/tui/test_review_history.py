"""Undo, the filter and errors, in a corpus that has been blessed before."""

import os

import pytest

from tests.corpora import edited_corpus
from tests.helpers import drive, tree
from tests.samples import (
    EDITED,
)
from tests.tui.screens import review


@pytest.fixture
def folder(cli, write):
    return edited_corpus(cli, write)


async def test_the_keys_name_what_they_take_back_and_ask_before_reaching_further(folder):
    before = tree(folder)
    async with drive(review(folder)) as ui:
        await ui.press("r", "u")
        assert "Took back the rejection of a.main.lowered.arc." in ui.text
        await ui.press("u")
        assert "no decision to take back" in ui.text
        await ui.press("Z")
        assert "6 files" in ui.text
        assert "delete   deep/c.main.lowered.arc" in ui.text
        await ui.press("n")
        assert tree(folder) == before
        await ui.press("Z", "y")
        assert not list(folder.rglob("*.arc"))
        await ui.press("u")
    assert tree(folder) == before


async def test_the_filter_takes_the_typing_and_bounds_the_bulk_keys(folder):
    before = tree(folder)
    async with drive(review(folder)) as ui:
        await ui.press("F", *"c.main", "enter")
        assert (len(ui.screen.session.queue.items), tree(folder)) == (2, before)
        await ui.press("A")
    assert {os.path.dirname(name) for name, content in tree(folder).items() if content != before[name]} == {"deep"}


async def test_a_filter_does_not_pass_for_the_end_of_the_queue(folder):
    async with drive(review(folder)) as ui:
        hidden = len(ui.screen.session.queue.items) - 2
        await ui.press("F", *"c.main", "enter", "R")
        assert f"0 to decide, {hidden} more filtered out" in ui.text
        assert f"The filter hides {hidden} still to decide" in ui.text
        await ui.press("F", "ctrl+u", "enter", "R")
        assert "All decided" in ui.text


async def test_an_item_shows_only_its_own_programs_errors(folder, write):
    write("corpus/b.ori", EDITED + "// @arctui-expect: realize_rc_reuse @main lacks RcDec\n")
    async with drive(review(folder)) as ui:
        assert "lacks `RcDec`" not in ui.text
        await ui.press("t")
        assert "b.ori:3" in "".join(entry.text for entry in ui.screen.details.lines)
