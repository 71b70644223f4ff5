"""Each screen, opened by its command, at the sizes of real terminals."""

import re
import sys
from itertools import combinations

import pytest

from arctui.cli.main import run
from arctui.cli.output import Output
from arctui.tui.bars import RemarkBar
from arctui.tui.pane import Pane
from arctui.tui.strips import Strips
from tests.helpers import drive
from tests.samples import LEAKY
from tests.scenes import SCENES, Scene, picture_path


def home(write, toolchain):
    write("leaky.arc", LEAKY)
    return Scene((), "✗ 1 with a fault", "✗ leak in @main")


@pytest.fixture
def screen_of(monkeypatch, tmp_path):
    """What a command would open in a terminal."""
    opened = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(Output, "open", lambda _, make_screen, config: opened.append(make_screen))

    def find(arguments):
        with monkeypatch.context() as patch:
            patch.setattr(sys.stdout, "isatty", lambda: True)
            run(list(map(str, arguments)))
        return opened.pop()

    return find


@pytest.mark.parametrize("size", [(80, 24), (120, 35), (200, 50)], ids=str)
@pytest.mark.parametrize("make_scene", [*SCENES, home])
async def test_the_verdict_and_the_evidence_show_and_nothing_overlaps(screen_of, write, toolchain, make_scene, size):
    scene = make_scene(write, toolchain)
    async with drive(screen_of(scene.arguments), size) as ui:
        if path := picture_path(f"{make_scene.__name__}-{size[0]}.svg"):
            path.write_text(ui.app.export_screenshot(simplify=True))
        header = ui.screen.query_one("#header")
        assert scene.verdict in "".join(entry.text for entry in header.lines[-2:])
        assert re.search(scene.evidence, "\n".join(ui.text.splitlines()[header.size.height :]))
        shown = [part for part in ui.screen.query(Strips) if part.region and not isinstance(part, RemarkBar)]
        assert [(a.id, b.id) for a, b in combinations(shown, 2) if a.region.overlaps(b.region)] == []
        assert [part.id for part in shown if not ui.screen.region.contains_region(part.region)] == []
        assert [part.id for part in shown if isinstance(part, Pane) and not part.page_height] == []
