import gc
import os
import subprocess
import threading
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from arctui.analysis.aliases import Aliases
from arctui.analysis.ownership import OwnershipCheck
from arctui.diff.align import Alignment
from arctui.dual.runner import DualRequest
from arctui.engines.protocol import Options
from arctui.ir.listing import Listing
from arctui.machine.machine import Machine
from arctui.report.styled import line, wrapped
from arctui.sessions.views import Memo
from arctui.snapshots.runner import Corpus
from arctui.support.editor import editor_command
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.actions import ACTIONS
from arctui.tui.home import Home
from arctui.tui.pane import Pane
from arctui.tui.replay import ReplayScreen
from arctui.tui.review import Review
from arctui.tui.stepper import Stepper
from arctui.tui.strips import Strips
from benchmarks.inputs import dump, functions
from tests.helpers import ARCTUI, ROOT, SAMPLES, drive

PROGRAM = '// @test-arc-pass: merge_blocks\n@main () -> void = print(msg: "a greeting too long to be inline");\n'


def test_a_key_has_one_meaning():
    keys = Counter(key for action in ACTIONS.values() for key in action.keys.split(","))
    assert max(keys.values()) == 1


def test_the_manual_lists_every_action():
    manual = (ROOT / "docs/commands.md").read_text()
    assert [name for name in ACTIONS if f"`{name}`" not in manual] == []


async def test_every_screen_opens_exports_takes_every_key_and_leads_back(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(write("work/a.ori", PROGRAM).parent)
    cli("test", ".", "--bless")
    write("work/a.ori", PROGRAM.replace("greeting", "farewell"))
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


@pytest.mark.parametrize(
    "route",
    [["down", "enter"], ["down", "enter", "x", "enter"], ["down", "D"], ["enter"]],
    ids=["step", "run", "dual", "census"],
)
async def test_no_pane_is_left_showing_an_earlier_state(write, monkeypatch, route):
    monkeypatch.chdir(write("work/tour.ori", (SAMPLES / "tour.ori").read_text()).parent)
    write("work/zero.ori", PROGRAM)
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


def test_a_bare_command_offers_what_it_finds(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(SAMPLES)
    assert all(
        command in cli().out
        for command in ("arctui step tour.ori", "arctui step rename.log", "arctui review snapshots")
    )
    monkeypatch.chdir(tmp_path)
    assert "arctui demo" in cli().out


@pytest.mark.parametrize(
    ("editor", "expected"),
    [("vim -u 'my rc'", ["vim", "-u", "my rc", "+7", "/w/+x"]), ("code", ["code", "--goto", "/w/+x:7"])],
)
def test_the_editor_opens_at_the_line(monkeypatch, editor, expected):
    monkeypatch.setenv("VISUAL", editor)
    assert editor_command(Path("/w/+x"), 7) == expected


def test_shell_completion(cli):
    assert "complete -o nosort" in cli("completion", "bash").out
    words = {"_ARCTUI_COMPLETE": "bash_complete", "COMP_WORDS": "arctui ce", "COMP_CWORD": "1"}
    assert "census" in subprocess.run(ARCTUI, env=os.environ | words, capture_output=True, text=True).stdout


def test_a_broken_pipe_is_silent(write):
    command = [*ARCTUI, "step", write("a.arc", dump(functions(20_000)))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_mixed_folder_names_both_origins(cli, write):
    write("mixed/a.ori", PROGRAM)
    folder = write("mixed/b.arc", dump(functions(20))).parent
    assert "builtin engine (not the Ori compiler) · and 1 recorded file" in cli("check", folder).out


def test_an_unknown_switch_is_refused(cli):
    result = cli("check", SAMPLES / "tour.ori", "--env", "ORI_DISABLE_MERGE_BLOKS=1")
    assert (result.code, "ORI_DISABLE_MERGE_BLOCKS" in result.err) == (2, True)


def test_the_census_is_offered_where_the_programs_are(cli, write, tmp_path, monkeypatch):
    write("corpus/deep/a.ori", PROGRAM)
    write("corpus/b.ori", PROGRAM)
    monkeypatch.chdir(tmp_path)
    assert "arctui census corpus" in cli().out


@given(st.lists(st.text("ab ", max_size=30), max_size=6), st.integers(0, 60))
def test_wrapping_loses_no_word(texts, width):
    rows = wrapped(line(*texts, link=1), width)
    assert "".join("".join(row.text for row in rows).split()) == "".join("".join(texts).split())
    assert {row.link for row in rows} == {1}


def test_a_leak_is_last_owned_where_it_is_last_used(cli):
    report = cli("check", SAMPLES / "tour.ori", "--plant", "drop-release").out
    assert "= %20 + %21  ◂ last owned here" in report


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
    monkeypatch.chdir(write("work/a.ori", PROGRAM).parent)
    cli("test", ".", "--bless")
    write("work/a.ori", PROGRAM.replace("greeting", "farewell"))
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


async def test_what_is_opened_from_home_keeps_the_engine(toolchain, write, monkeypatch):
    source = write("work/a.ori", PROGRAM)
    monkeypatch.chdir(source.parent)
    async with drive(lambda: Stepper(Request(Target(source, Options(ori=str(toolchain.ori)))))) as ui:
        await ui.press("H", "down", "enter")
        assert ui.screen.session.walk.comparison.capture.origin.engine == "ori"


async def test_a_replay_keeps_the_chosen_function_until_time_moves():
    async with drive(lambda: ReplayScreen(DualRequest(Target(SAMPLES / "tour.ori", Options())))) as ui:
        await ui.press("left")
        at_event = ui.screen.arc.lines[0].text
        await ui.press("right_square_bracket", "t")
        assert ui.screen.arc.lines[0].text != at_event
        await ui.press("left", "right")
        assert ui.screen.arc.lines[0].text == at_event


@pytest.mark.parametrize(
    "route", [["down", "enter"], ["down", "down", "enter"], ["down", "down", "enter", "x"], ["down", "down", "D"]]
)
async def test_nothing_is_computed_on_the_ui_thread(cli, write, monkeypatch, route):
    monkeypatch.chdir(write("work/a.ori", PROGRAM).parent)
    cli("test", ".", "--bless")
    write("work/a.ori", PROGRAM.replace("greeting", "farewell"))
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
        root = write(f"work/{name}.ori", PROGRAM).parent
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


async def test_the_mouse_moves_follows_and_switches_tabs():
    async with drive(lambda: Stepper(Request(Target(SAMPLES / "tour.ori", Options())))) as ui:

        async def click(pane, text):
            region = ui.screen.query_one(pane).region
            rows = [row[region.x : region.right] for row in ui.text.split("\n")[region.y : region.bottom]]
            y = next(y for y, row in enumerate(rows) if text in row)
            await ui.pilot.click(pane, offset=(rows[y].index(text), y))
            await ui.settle()

        await click("#functions", "visit")
        await click("#after", "%0")
        assert (ui.screen.session.walk.track.name, ui.screen.session.walk.value) == ("visit", 0)
        await click("#details", "Source")
        assert "[Source]" in ui.text
