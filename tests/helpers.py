import asyncio
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

from arctui.ori.dialect.definition import ORI
from arctui.support.config import Config
from arctui.tui.app import ArctuiApp
from arctui.tui.router import screen_for

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample-ir"
ARCTUI = [sys.executable, "-m", "arctui"]


def arc(body, params="", returns="()", name="f"):
    """The text of a function. `body` starts inside bb0, and `;` separates lines."""
    lines = [line.strip() for line in body.replace(";", "\n").split("\n") if line.strip()]
    indented = "".join(f"{'  ' if line.startswith('bb') else '    '}{line}\n" for line in lines)
    return f"fn @{name}({params}) -> {returns} [entry: bb0]\n  bb0:\n{indented}"


def parse_function(text):
    return ORI.read_function(text).function


def function(*args, **kwargs):
    return parse_function(arc(*args, **kwargs))


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


class Driver:
    """A running app, seen as its user sees it."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        return self.app.screen

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.01)
        await self.pilot.pause()

    async def settle(self):
        await self.until(lambda: not getattr(self.screen, "busy", False))

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            if self.app.is_running and not self.app._exit:
                await self.settle()

    async def answer(self, key, text):
        await self.press(key)
        self.screen.query_one("Input").value = text
        await self.press("enter")


@asynccontextmanager
async def drive(make_screen, size=(180, 45), config=None):
    app = ArctuiApp(make_screen, screen_for, config or Config())
    async with app.run_test(size=size, notifications=True) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
