from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from arctui.support import courtesy
from arctui.support.job import Job
from tests.helpers import drive
from tests.samples import TOUR
from tests.tui.screens import stepper


async def test_a_key_pauses_once_the_work_that_was_under_way_and_nothing_else(monkeypatch):
    pauses = []
    async with drive(stepper(TOUR)) as ui:
        monkeypatch.setattr(courtesy, "time", SimpleNamespace(monotonic=courtesy.time.monotonic, sleep=pauses.append))
        with ThreadPoolExecutor(1) as earlier, ThreadPoolExecutor(1) as later:
            earlier.submit(courtesy.begin_background_work).result()
            await ui.press("down")
            later.submit(courtesy.begin_background_work).result()
            Job().check()
            later.submit(Job().check).result()
            assert pauses == []
            for _ in range(2):
                earlier.submit(Job().check).result()
            assert len(pauses) == 1
