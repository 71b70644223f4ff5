from arctui.engines.protocol import Options
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.stepper import Stepper
from tests.helpers import drive
from tests.samples import (
    MERGE_PROGRAM,
)


async def test_what_is_opened_from_home_keeps_the_engine(toolchain, write, monkeypatch):
    source = write("work/a.ori", MERGE_PROGRAM)
    monkeypatch.chdir(source.parent)
    async with drive(lambda: Stepper(Request(Target(source, Options(ori=str(toolchain.ori)))))) as ui:
        await ui.press("H", "down", "enter")
        assert ui.screen.session.walk.comparison.capture.origin.engine == "ori"
