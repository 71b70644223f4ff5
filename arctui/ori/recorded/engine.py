"""The baselines beside a source, in place of compiling it."""

from pathlib import Path

from arctui.captures.model import RECORDED, Origin, Program
from arctui.engines.protocol import Engine, EngineDescription, Options
from arctui.ori.recorded.baselines import OriBaselines
from arctui.support.job import Job

_BASELINES = OriBaselines()


class RecordedEngine(Engine):
    def __init__(self, options: Options, reason: str) -> None:
        self.options = options
        self._reason = reason

    @property
    def origin(self) -> Origin:
        return Origin.of(RECORDED, self._reason)

    def capture(self, source: Path, job: Job) -> Program:
        return _BASELINES.read_program(source, _BASELINES.beside(source))

    def describe(self) -> EngineDescription:
        return EngineDescription(
            can=["the IR in baselines, dumps, logs and saved captures"],
            cannot=["the effect of an edit: nothing is compiled", "checkpoints that were not recorded"],
        )

    def inputs(self, source: Path) -> list[Path]:
        return [source, source.with_name(f"{source.stem}.*.arc")]
