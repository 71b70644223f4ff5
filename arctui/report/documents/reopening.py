"""The commands that open one finding's function."""

from pathlib import Path

from arctui.captures.model import Program
from arctui.support.shell import ShellCommand, quote
from arctui.targets.command import command_for
from arctui.targets.target import Target


class Reopener:
    """In a folder it names the one file, since every program may have a @main."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._openings: dict[str, str] = {}

    def __call__(self, program: Program, function: str, phase: str) -> str:
        if program.name not in self._openings:
            self._openings[program.name] = str(self._opening(Path(program.name)))
        return f"{self._openings[program.name]} --function {quote(function)} --at {quote(phase)}"

    def _opening(self, path: Path) -> ShellCommand:
        target = self._target
        return command_for("step", [target.document(path) if target.path.is_dir() else target])
