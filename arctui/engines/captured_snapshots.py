"""Snapshots from an engine whose captures have IR at every checkpoint."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from arctui.engines.baselines import Produced, SnapshotSource
from arctui.engines.protocol import Engine
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.pool import in_parallel

_SECONDS = 120
_FEW_SOURCES = 40


class CapturedSnapshots(SnapshotSource):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def produce(self, sources: Sequence[Path], job: Job) -> Iterator[Produced]:
        seconds = self._engine.options.timeout or _SECONDS
        for result in in_parallel(self.capture, sources, job, seconds=seconds, quick=_FEW_SOURCES):
            yield Produced(error=str(result)) if isinstance(result, Exception) else result

    def capture(self, source: Path) -> Produced:
        try:
            program = self._engine.capture(source, Job())
        except ArctuiError as error:
            return Produced(error=str(error))
        produced = Produced(error=program.errors)
        for history in program.functions:
            for point in history.checkpoints:
                assert point.listing and point.function
                key = history.name, point.phase
                produced.texts[key] = point.listing.text.encode()
                produced.notes[key] = "\n".join(instr.note for _, instr in point.function.instrs if instr.note)
        return produced
