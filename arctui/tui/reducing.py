"""The key that reduces a screen's failure."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic

from arctui.sessions.session import View
from arctui.support.job import Job
from arctui.support.stamps import stamp
from arctui.targets.registry import watched_suffixes
from arctui.tui.workbench import Workbench

if TYPE_CHECKING:
    from arctui.reduce.model import ReduceRequest
    from arctui.sessions.reducing import Reduced


class ReduceAction(Generic[View]):
    """The last whole result is kept while its input is the same, since any stray key closes its sheet."""

    def __init__(self, screen: Workbench[View], request_of: "Callable[[], ReduceRequest]") -> None:
        self._screen = screen
        self._request_of = request_of
        self._kept: tuple[object, Reduced] | None = None

    async def __call__(self) -> None:
        screen = self._screen
        request = await screen.in_session(self._request_of)
        snapshot_key = screen.app.key_for("bless")

        def task(job: Job) -> None:
            from arctui.reduce.reducer import reduce  # noqa: PLC0415 - few runs reduce
            from arctui.sessions.reducing import Reduced  # noqa: PLC0415

            job.progress("reducing")
            target = request.target
            asked = request.command(target.path), stamp(target.inputs(), watched_suffixes())
            if self._kept and self._kept[0] == asked:
                reduced = self._kept[1]
            else:
                reduction = reduce(request, job)
                reduced = Reduced(request, reduction, snapshot_key)
                self._kept = None if reduction.interrupted else (asked, reduced)
            # Under a job of its own, so that the best so far is offered after Escape too.
            screen.jobs.post(Job(), screen.does(reduced.offer))

        screen.work("reduce", task, lambda _: None)
