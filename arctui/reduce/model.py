"""What is asked of a reduction, and what comes of it."""

from pathlib import Path

from msgspec import Struct

from arctui.captures.model import Origin
from arctui.engines.runs import Run
from arctui.support.errors import ArctuiError
from arctui.targets.command import command_for
from arctui.targets.target import Target


class NothingToKeep(ArctuiError):
    """The target shows no failure, or not the one that was asked for."""

    def __init__(self, message: str, origin: Origin | None = None) -> None:
        super().__init__(message)
        self.origin = origin


class ReduceRequest(Struct, frozen=True):
    target: Target
    signature: str | None = None
    """The failure to keep, or a part of its signature. By default, the first that `check` or `dual` would report."""
    function: str | None = None
    """Only the checker's faults in this function count."""
    as_ir: bool = False
    """Reduce a source's IR, and not the source."""
    test: str | None = None
    """A shell command that exits 0 for as long as the failure remains, in place of a signature."""
    arguments: tuple[str, ...] = ()
    """The program's."""
    cores: int | None = None
    """All by default. With one, no worker is started. The result is the same."""

    def command(self, out: Path, *, snapshot: bool = False) -> str:
        command = command_for("reduce", [self.target])
        command.option("-o", out)
        command.option("--keep", self.signature)
        command.option("--function", self.function)
        command.option("--test", self.test)
        command.flag("--snapshot", snapshot)
        command.program_arguments(self.arguments)
        return str(command)


class Size(Struct, frozen=True):
    lines: int
    tokens: int


class Reduction(Struct, frozen=True):
    text: str
    signature: str
    before: Size
    after: Size
    attempts: int
    origin: Origin | None
    """None if no engine ran, as for a source under the user's own test."""
    is_ir: bool
    interrupted: bool = False
    """The text is the best so far. It shows the failure all the same."""
    phase: str | None = None
    function: str | None = None
    """Where the checker finds the fault in `text`, if it is one of the checker's."""
    interpreted: Run | None = None
    """What the interpreter does with `text`, if it was run."""
    imports: tuple[str, ...] = ()
    """The files that `text` still imports, by paths that start where the target lies."""
    others: tuple[str, ...] = ()
    """The signatures of the target's other failures."""
