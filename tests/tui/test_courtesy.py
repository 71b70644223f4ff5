from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from arctui.engines.protocol import Options
from arctui.sessions.stepper import StepperSession
from arctui.support import courtesy
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.targets.target import Target
from benchmarks.inputs import pair
from tests.helpers import drive
from tests.samples import TOUR
from tests.tui.screens import stepper
from tests.work import counting_calls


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


def test_the_check_of_one_large_faulty_function_often_looks_for_a_key(tmp_path):
    _, faulty, _ = pair(1_000, function_size=1_000)
    (tmp_path / "large.arc").write_text(faulty)
    request = Request(Target(tmp_path / "large.arc", Options()))
    comparison = request.load(Job())
    # The first check also imports the checker.
    StepperSession(request).check(request.load(Job()), Job())
    with counting_calls(split_at=courtesy.give_way) as stretches:
        StepperSession(request).check(comparison, Job())
    long_stretches = [calls for calls in stretches if calls > 5_000]
    assert sum(long_stretches) < sum(stretches) / 20
