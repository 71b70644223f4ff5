"""Regenerate the README's animated tour from the running app: `python -m docs.tour`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from arctui.engines.protocol import Options
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.stepper import Stepper
from tests.helpers import SAMPLES, drive

SECONDS_EACH = 4
STOPS = [
    # The keys, the caption, and what must then be on screen.
    ((), "It opens on the pass, the instruction and the value at fault", "✗ leak in @visit"),
    (("w", "w", "w", "w", "w"), "w walks the path to the fault", "Witness 5/"),
    (("m",), "m previews a repair that the checker has passed", "RcDec %18"),
    (("escape", "x", "enter"), "x executes the IR, backwards and forwards", "Call stack"),
    (("+",), "+ goes to where the leaked object was born", "is born here"),
    (("D",), "D runs the interpreter beside the compiled program", "✗ memory-fault"),
]


async def frames():
    target = Target(SAMPLES / "tour.ori", Options(engine="builtin", plant="drop-release"))
    pictures = []
    async with drive(lambda: Stepper(Request(target)), size=(120, 35)) as ui:
        for keys, caption, expected in STOPS:
            await ui.press(*keys)
            await ui.until(lambda expected=expected: expected in ui.text)
            pictures.append(ui.app.export_screenshot(title=caption, simplify=True))
    return pictures


def animated(pictures):
    """One picture that shows each in turn, or the first alone to a reader who asks for less motion."""
    box = re.search(r'viewBox="[^"]*"', pictures[0])[0]
    style = (
        f"@keyframes turn {{ 0% {{ opacity: 1 }} {100 / len(pictures):.2f}%, 100% {{ opacity: 0 }} }}"
        f" .frame {{ opacity: 0; animation: turn {SECONDS_EACH * len(pictures)}s step-end infinite }}"
        " @media (prefers-reduced-motion) { .frame { animation: none } .frame:first-of-type { opacity: 1 } }"
    )
    body = "".join(
        f'<g class="frame" style="animation-delay: {SECONDS_EACH * at}s">{picture}</g>'
        for at, picture in enumerate(pictures)
    )
    # Rich would load its font from the network.
    body = re.sub(r"@font-face \{.*?\}", "", body, flags=re.DOTALL)
    # Each row is clipped to itself, which changes nothing here and is a quarter of the file.
    body = re.sub(
        r' clip-path="[^"]*-line-\d+\)"|<clipPath id="[^"]*-line-\d+">.*?</clipPath>', "", body, flags=re.DOTALL
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" {box}><style>{style}</style>{body}</svg>\n'


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        # The tour is not one of the user's recent targets.
        os.environ["XDG_STATE_HOME"] = state
        Path(__file__).with_name("tour.svg").write_text(animated(asyncio.run(frames())))
