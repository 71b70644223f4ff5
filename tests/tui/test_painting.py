import asyncio
import time

from textual import events

from arctui.sessions.stepper import StepperSession
from tests.helpers import SAMPLES, drive
from tests.tui.screens import stepper


async def test_a_cursor_that_moved_during_a_slow_command_is_painted(monkeypatch):
    monkeypatch.setattr(StepperSession, "move_to_row", lambda *_: time.sleep(0.1))
    async with drive(stepper(SAMPLES / "tour.ori")) as ui:
        await asyncio.sleep(0.3)
        opened_at = ui.screen.view.new.cursor
        ui.app.post_message(events.Key("down", None))
        # The pilot's own waits would wake the screen, and hide a paint that never came.
        await asyncio.sleep(0.2)
        for _ in range(100):
            if not ui.screen.busy and not ui.screen._dirty_widgets:
                break
            await asyncio.sleep(0.02)
        assert (ui.screen.view.new.cursor, ui.screen._dirty_widgets) == (opened_at + 1, set())
