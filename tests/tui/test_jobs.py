from threading import Event

from tests.helpers import drive
from tests.samples import TOUR
from tests.tui.screens import stepper


async def test_a_quiet_job_that_ends_leaves_anothers_progress_in_view():
    release = Event()

    def slow(job):
        job.progress("loading")
        release.wait(20)

    async with drive(stepper(TOUR)) as ui:
        screen = ui.screen
        screen.work("slow", slow, lambda _: None)
        await ui.until(lambda: screen.status.progress)
        screen.work("quiet", lambda _: None, lambda _: None)
        await ui.until(lambda: not screen.jobs.is_running("quiet"))
        shown = screen.status.progress
        release.set()
        await ui.settle()
        assert (shown, screen.status.progress) == ("loading", "")
