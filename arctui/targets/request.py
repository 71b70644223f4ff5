"""What the user asked to see, in a form that can be loaded again."""

from pathlib import Path

from msgspec import Struct

from arctui.captures.comparison import Comparison
from arctui.support.job import Job
from arctui.targets.command import command_for
from arctui.targets.target import Target


class Request(Struct, frozen=True):
    target: Target
    other: Target | None = None
    """The older side of a two-way comparison."""

    @property
    def targets(self) -> list[Target]:
        return [self.other, self.target] if self.other else [self.target]

    @property
    def is_slow(self) -> bool:
        """Whether loading is long enough to need a progress line."""
        return any(target.path.is_dir() or (target.is_source and target.engine.is_slow) for target in self.targets)

    def load(self, job: Job) -> Comparison:
        other = self.other.capture(job) if self.other else None
        return Comparison(self.target.capture(job), other)

    def inputs(self) -> list[Path]:
        return [path for target in self.targets for path in target.inputs()]

    def command(self, function: str | None = None, at: str | None = None) -> str:
        command = command_for("diff" if self.other else "step", self.targets)
        command.option("--function", function)
        command.option("--at", at)
        return str(command)
