import json
from pathlib import Path

import pytest

from arctui.engines.protocol import Options
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.home import Home
from arctui.tui.stepper import Stepper
from tests.helpers import drive
from tests.samples import (
    LEAKY,
    MERGE_PROGRAM,
    TOUR,
)
from tests.tui.screens import replay


async def test_what_is_opened_from_home_keeps_the_engine(toolchain, write, monkeypatch):
    source = write("work/a.ori", MERGE_PROGRAM)
    monkeypatch.chdir(source.parent)
    async with drive(lambda: Stepper(Request(Target(source, Options(ori=str(toolchain.ori)))))) as ui:
        await ui.press("H", "enter")
        assert ui.screen.session.walk.comparison.capture.origin.engine == "ori"


@pytest.fixture
def folder(write, monkeypatch):
    write("work/leaky.arc", LEAKY)
    write("work/broken.ori", "@main (")
    source = write("work/sound.ori", MERGE_PROGRAM)
    monkeypatch.chdir(source.parent)
    return source.parent


def home(**options):
    return lambda: Home(Path(), Options(**options))


def row_of(ui, name):
    return next(entry.text for entry in ui.screen.offers.lines if name in entry.text)


async def test_it_shows_the_engine_and_each_verdict_and_previews_the_fault(folder):
    async with drive(home(), (120, 35)) as ui:
        assert "no compiler and no baselines found" in ui.text
        assert "✗ 1 with a fault  ! 1 not loaded  ✓ 1 clean" in ui.text
        assert "✓ clean" in row_of(ui, "sound.ori")
        await ui.press("f")
        assert "✗ leak in @" in ui.screen.offers.current.text
        assert ui.screen.preview.lines[0].text.startswith("error[leak]")


async def test_it_starts_a_compiler_only_when_asked(toolchain, folder):
    async with drive(home(ori=str(toolchain.ori))) as ui:
        assert "2 files not checked" in ui.text
        assert "✗ leak" in row_of(ui, "leaky.arc")
        assert {call["args"][1] for call in toolchain.calls} == {"--version"}
        await ui.press("space")
        assert "not checked" not in ui.text
        assert toolchain.builds


async def test_what_was_opened_is_listed_newest_first_while_it_exists(folder, write):
    paths = [write(f"elsewhere/{name}.arc", LEAKY) for name in ("old", "gone", "new")]
    for path in paths:
        async with drive(lambda path=path: Stepper(Request(Target(path, Options())))):
            pass
    paths[1].unlink()
    async with drive(home()) as ui:
        assert [offer.path for offer in ui.screen.session._found.recent] == [paths[2], paths[0]]
        await ui.press("up", "enter")
        assert ui.screen.session.state.request.target.path == paths[2]


async def test_a_list_from_a_newer_release_is_left_alone(folder, isolated):
    stored = isolated / "state/arctui/recent.json"
    stored.parent.mkdir(parents=True)
    text = json.dumps({"format": "arctui-recent", "version": 2, "body": {}}, separators=(",", ":"))
    stored.write_text(text)
    async with drive(home()) as ui:
        await ui.press("f", "enter")
    assert stored.read_text() == text


def test_printed_json_is_not_offered_as_a_log(cli, folder):
    (folder / "steps.json").write_text(cli("step", "leaky.arc", "--json").out)
    assert "steps.json" not in cli().out


async def test_a_recent_target_opens_with_its_options_and_is_not_counted_as_the_folders(folder, write):
    outside = write("elsewhere/leaky.arc", LEAKY)
    for target in (Target(outside, Options()), Target(folder / "sound.ori", Options(plant="swap-branch"))):
        async with drive(lambda target=target: Stepper(Request(target))):
            pass
    async with drive(home()) as ui:
        assert "✗ 1 with a fault" in ui.text
        assert ui.screen.offers.current.text.endswith("--plant swap-branch")
        await ui.press("enter")
        assert "PLANTED FAULT swap-branch" in ui.text


async def test_a_recording_and_a_dangling_link_get_verdicts(cli, folder):
    cli("dual", TOUR, "--plant", "drop-release", "--save", folder / "run.json")
    (folder / "gone.arc").symlink_to("nowhere.arc")
    async with drive(home(), (120, 35)) as ui:
        assert "✗ memory-fault, from realize_rc_reuse in @visit" in row_of(ui, "run.json")
        assert "No such file" in row_of(ui, "gone.arc")
        assert "✗ 2 with a fault" in ui.text


async def test_a_recent_dual_run_does_not_take_the_checkers_verdict(folder):
    async with drive(replay(Path("sound.ori"))) as ui:
        await ui.press("H")
        recent, listed = (entry.text for entry in ui.screen.offers.lines if "sound.ori" in entry.text)
        assert ("dual" in recent, "✓" in recent, "✓" in listed) == (True, False, True)


async def test_each_file_is_shown_with_the_engine_that_judged_it(folder, write):
    async with drive(home(), (120, 35)) as ui:
        assert "builtin engine" in ui.text
        await ui.press("f")
        assert ("builtin engine" in ui.text, "recorded" in ui.text) == (False, True)
