"""Regenerate the README's screenshot from the running app: `python -m docs.screenshot`."""

import asyncio
import re
from pathlib import Path

from arctui.engines.protocol import Options
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.stepper import Stepper
from tests.helpers import drive


async def picture():
    target = Target(Path("sample-ir/tour.ori"), Options(plant="drop-release"))
    async with drive(lambda: Stepper(Request(target, None)), size=(160, 40)) as ui:
        await ui.press("f")
        # Rich would load its font from the network.
        return re.sub(r"@font-face \{.*?\}", "", ui.app.export_screenshot(title="arctui", simplify=True), flags=re.S)


Path(__file__).with_name("stepper.svg").write_text(asyncio.run(picture()))
