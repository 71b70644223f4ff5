"""`--history`, as the stepper and the reports ask for it."""

from pathlib import Path

from arctui.captures.comparison import Comparison
from arctui.captures.model import RECORDED, Program
from arctui.history.loading import load_history
from arctui.history.repository import reflog_of
from arctui.support.errors import ArctuiError
from arctui.support.files import STDIN
from arctui.support.job import Job
from arctui.support.shell import ShellCommand
from arctui.targets.command import add_settings
from arctui.targets.request import Request
from arctui.targets.target import Target


def require_history(target: Target) -> None:
    """Stop if the options ask for what no commit holds."""
    options = target.options
    if target.path == STDIN:
        raise ArctuiError("--history needs a file or a folder in a git repository, and stdin is neither")
    compiling = options.ori or options.env or options.full or options.plant or options.build_flags
    if compiling or options.engine not in (None, RECORDED.name):
        raise ArctuiError(
            "--history reads the IR that was committed, and compiles nothing; drop the options for a compiler, "
            "or use `git bisect run` to search its builds"
        )


def history_command(verb: str, targets: list[Target]) -> ShellCommand:
    command = ShellCommand(verb, *(target.path for target in targets))
    command.flag("--history", True)
    add_settings(command, targets[-1].options)
    return command


class HistoryRequest(Request, frozen=True):
    @property
    def is_slow(self) -> bool:
        """It is loaded before the app opens, since `--at` may name a commit in several ways."""
        return False

    def load(self, job: Job) -> Comparison:
        return Comparison(load_history(self.target, job))

    def inputs(self) -> list[Path]:
        path = self.target.path
        files = [path] if path.is_dir() else [path, path.with_name(f"*{self.target.compiler.signs.ir_suffix}")]
        reflog = reflog_of(path)
        return [*files, reflog] if reflog else files

    def command(self, function: str | None = None, at: str | None = None) -> str:
        command = history_command("step", [self.target])
        command.option("--function", function)
        command.option("--at", at)
        return str(command)

    def reopen(self, program: Program, function: str, at: str) -> str:
        """It names the one file, which need not exist any more."""
        return HistoryRequest(Target(Path(program.name), self.target.options)).command(function, at)
