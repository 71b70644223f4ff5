import pytest

from arctui.census.request import CensusRequest
from arctui.engines.protocol import Options
from arctui.targets.target import Target
from arctui.tui.census import CensusScreen
from tests.corpora import ir_corpus
from tests.helpers import drive
from tests.samples import (
    LEAKY,
    REASON,
)


@pytest.fixture
def folder(write):
    return ir_corpus(write)


async def test_the_walk(cli, folder):
    cli("census", folder, "--record", "--adopt", "lines")
    (folder / "new.arc").write_text(LEAKY)
    async with drive(lambda: CensusScreen(CensusRequest(Target(folder, Options())))) as ui:
        assert "new   new.arc" in ui.text
        assert "still held at Return" in ui.text
        await ui.press("enter")
        assert "◂ release of %0 missing above" in ui.text
        await ui.press("escape", "escape", "t", "end")
        assert "∅" in ui.text
        await ui.answer("enter", REASON)
        assert REASON in (folder / "census/lines.json").read_text()
