"""What the user asked to see, in a form that can be loaded again."""

import shlex
from pathlib import Path

from msgspec import Struct

from arctui.sources.comparison import Comparison
from arctui.sources.engine import assignment
from arctui.sources.target import Target
from arctui.support.job import Job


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
        return any(
            target.path.is_dir() or (target.is_source and target.engine.origin.engine == "ori")
            for target in self.targets
        )

    def load(self, job: Job) -> Comparison:
        other = self.other.capture(job) if self.other else None
        return Comparison(self.target.capture(job), other)

    def inputs(self) -> list[Path]:
        return [path for target in self.targets for path in target.inputs()]

    def command(self, *extra: str, verb: str = "step", engine: bool = True) -> str:
        """A shell command that loads the same thing, wherever its engine came from."""
        arguments = ["diff" if self.other else verb, *(str(target.path) for target in self.targets)]
        inherited: dict[str, str] = {}
        for target in self.targets:
            if (engine and target.compiles) or target.options.engine == "builtin":
                origin = target.engine.origin
                inherited = {name: value for name, value in origin.env.items() if name not in target.options.env}
                if origin.binary:
                    arguments += "--ori", origin.binary if "/" in origin.binary else f"./{origin.binary}"
                elif target is self.target:
                    arguments += "--engine", origin.engine
        prefix = [assignment(name, value) for name, value in inherited.items()]
        flags = self.target.options.shell_words()
        return " ".join([*prefix, "arctui", *map(shlex.quote, arguments), *flags, *map(shlex.quote, extra)])
