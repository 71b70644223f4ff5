"""What all screens share: drawing, the session thread, and the order of keys."""

import gc
import threading
from pathlib import Path
from random import Random

import pytest
from textual import events

from arctui.analysis.aliases import Aliases
from arctui.analysis.ownership import OwnershipCheck
from arctui.diff.align import Alignment
from arctui.engines.protocol import Options
from arctui.ir.listing import Listing
from arctui.machine.machine import Machine
from arctui.sessions.views import Memo
from arctui.snapshots.runner import Corpus
from arctui.targets.target import Target
from arctui.tui.bars import Header
from arctui.tui.home import Home
from arctui.tui.pane import Pane
from arctui.tui.review import Review
from arctui.tui.strips import Strips
from tests.helpers import SAMPLES, drive
from tests.samples import (
    MERGE_PROGRAM,
    TOUR,
)
from tests.tui.screens import stepper


@pytest.mark.parametrize(
    "route",
    [["down", "enter"], ["down", "enter", "x", "enter"], ["down", "D"], ["enter"]],
    ids=["step", "run", "dual", "census"],
)
async def test_no_pane_is_left_showing_an_earlier_state(write, monkeypatch, route):
    monkeypatch.chdir(write("work/tour.ori", (SAMPLES / "tour.ori").read_text()).parent)
    write("work/zero.ori", MERGE_PROGRAM)
    moves = "forward forward backward next_item previous_item next select next_tab down page_down fault compare"

    def contents():
        return {pane.id: [entry.text for entry in pane.lines] for pane in screen.query(Pane)}

    def painted():
        return [list(strip.simplify()) for strip in screen._compositor.render_strips()]

    async with drive(lambda: Home(Path(), Options())) as ui:
        await ui.press(*route)
        screen = ui.screen
        for action in Random(1).choices([move for move in moves.split() if move in screen.actions], k=40):
            await screen.action_perform(action)
            await ui.settle()
            while ui.screen is not screen:
                await ui.press("escape")
            shown, picture = contents(), painted()
            for pane in screen.query(Strips):
                pane.redraw()
            await ui.settle()
            assert picture == painted(), action
            for memo in (found for found in gc.get_objects() if isinstance(found, Memo)):
                memo._latest.clear()
            await screen.update()
            await ui.settle()
            assert shown == contents(), action


@pytest.mark.parametrize(
    "route", [["down", "enter"], ["down", "down", "enter"], ["down", "down", "enter", "x"], ["down", "down", "D"]]
)
async def test_nothing_is_computed_on_the_ui_thread(cli, write, monkeypatch, route):
    monkeypatch.chdir(write("work/a.ori", MERGE_PROGRAM).parent)
    cli("test", ".", "--bless")
    write("work/a.ori", MERGE_PROGRAM.replace("greeting", "farewell"))
    threads = set()
    for worker in (Alignment, Aliases, OwnershipCheck, Machine, Listing):

        def recording(self, *arguments, original=worker.__init__, **options):
            threads.add(threading.current_thread())
            original(self, *arguments, **options)

        monkeypatch.setattr(worker, "__init__", recording)
    async with drive(lambda: Home(Path(), Options())) as ui:
        await ui.press(*route)
        screen = ui.screen
        for action in (
            "down",
            "down",
            "select",
            "forward",
            "backward",
            "compare",
            "layout",
            "next_tab",
            "next_tab",
            "fault",
        ):
            await screen.action_perform(action)
            await ui.settle()
    assert threads
    assert threading.main_thread() not in threads


async def test_keys_that_come_at_once_keep_their_order(cli, write):
    for name in "abc":
        root = write(f"work/{name}.ori", MERGE_PROGRAM).parent
    async with drive(lambda: Review(Corpus(Target(root, Options())))) as ui:
        await ui.press("shift+tab")
        for key in ("down", "r", "down", "s", "a"):
            ui.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await ui.until(lambda: "blessed" in ui.text)
        assert [item.decision or "" for item in ui.screen.session.queue.items] == [
            "",
            "rejected",
            "",
            "skipped",
            "blessed",
            "",
        ]


async def test_only_a_planted_fault_makes_the_origin_stand_out(cli, tmp_path):
    def stands_out():
        spans = [span for line in ui.screen.query_one(Header).lines for span in line.spans]
        return any("fault" in roles for text, roles in spans if "builtin engine" in text)

    cli("step", TOUR, "--save", tmp_path / "PLANTED.json")
    cli("step", TOUR, "--plant", "drop-release", "--save", tmp_path / "faulty.json")
    for name, expected in (("PLANTED.json", False), ("faulty.json", True)):
        async with drive(stepper(tmp_path / name, function="main")) as ui:
            assert stands_out() == expected
            await ui.press("x")
            assert (type(ui.screen).__name__, stands_out()) == ("Debugger", expected)
