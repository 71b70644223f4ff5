"""Every key has one meaning, and does something or says why not, on every screen."""

from collections import Counter
from pathlib import Path

import pytest

from arctui.engines.protocol import Options
from arctui.tui.actions import ACTIONS
from arctui.tui.home import Home
from tests.helpers import ROOT, drive
from tests.samples import (
    MERGE_PROGRAM,
)


def test_a_key_has_one_meaning():
    keys = Counter(key for action in ACTIONS.values() for key in action.keys.split(","))
    assert max(keys.values()) == 1


def test_the_manual_lists_every_action():
    manual = (ROOT / "docs/commands.md").read_text()
    assert [name for name in ACTIONS if f"`{name}`" not in manual] == []


async def test_every_screen_opens_exports_takes_every_key_and_leads_back(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(write("work/a.ori", MERGE_PROGRAM).parent)
    cli("test", ".", "--bless")
    write("work/a.ori", MERGE_PROGRAM.replace("greeting", "farewell"))
    routes = {"CensusScreen": ["enter"], "Review": ["down", "enter"], "Stepper": ["down", "down", "enter"]}
    routes |= {"Debugger": [*routes["Stepper"], "x"], "ReplayScreen": ["down", "down", "D"]}
    async with drive(lambda: Home(Path(), Options()), size=(80, 24)) as ui:
        for name, keys in routes.items():
            await ui.press("home", *keys)
            screen = ui.screen
            assert type(screen).__name__ == name
            await ui.answer("e", str(tmp_path / f"{name}.html"))
            assert "reproduce" in (tmp_path / f"{name}.html").read_text()
            for action in sorted(set(screen.actions) - {"quit", "escape", "sweep", "dual", "palette"}):
                await screen.action_perform(action)
                await ui.settle()
                while ui.screen is not screen:
                    await ui.press("escape")
            while not isinstance(ui.screen, Home):
                await ui.press("escape")


QUIET = {"down", "up", "page_down", "page_up", "top", "bottom", "pan_right", "pan_left", "next_pane", "previous_pane"}


@pytest.mark.parametrize(
    "route",
    [
        [],
        ["enter"],
        ["down", "enter"],
        ["down", "down", "enter"],
        ["down", "down", "enter", "x"],
        ["down", "down", "D"],
    ],
    ids=["home", "census", "review", "step", "run", "dual"],
)
async def test_every_key_acts_or_says_why_not(cli, write, monkeypatch, route):
    monkeypatch.chdir(write("work/a.ori", MERGE_PROGRAM).parent)
    cli("test", ".", "--bless")
    write("work/a.ori", MERGE_PROGRAM.replace("greeting", "farewell"))
    async with drive(lambda: Home(Path(), Options())) as ui:
        await ui.press(*route)
        screen, silent = ui.screen, []
        for name, action in ACTIONS.items():
            if name in QUIET | {"quit", "escape", "reload", "palette", "sweep"}:
                continue
            await ui.press("f12")
            before = [list(strip.simplify()) for strip in screen._compositor.render_strips()]
            await ui.press(action.keys.split(",")[0])
            after = [list(strip.simplify()) for strip in screen._compositor.render_strips()]
            if ui.screen is screen and before == after:
                silent.append(name)
            while ui.screen is not screen:
                await ui.press("escape")
        assert silent == []
