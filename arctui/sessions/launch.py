"""From a checkpoint in the stepper to a run in the debugger."""

import shlex
from pathlib import Path

from arctui.blame.execution import RunRequest, prepare
from arctui.captures.comparison import Comparison, Side
from arctui.history.model import HistoryCapture
from arctui.machine.arguments import parse_arguments
from arctui.sessions.routes import ToDebugger
from arctui.sessions.session import Question, Remark, Reply
from arctui.support.errors import ArctuiError
from arctui.targets.registry import require_runnable
from arctui.targets.request import Request


def launch(request: Request, comparison: Comparison, side: Side) -> Reply:
    """A function that takes arguments is asked about first."""
    capture, target = comparison.capture, request.target
    if isinstance(capture, HistoryCapture):
        return Remark("A commit's IR cannot be run from here. Check it out, and use `arctui run`.")
    program = side.program
    require_runnable(program.dialect)
    phase = side.checkpoint.phase
    name = side.history.name
    # A function that only the older side of a comparison has runs as that side's.
    if comparison.other and request.other and not any(other is program for other in capture.programs):
        capture, target = comparison.other, request.other
    if target.path.is_dir() and Path(program.name).is_file():
        target = target.document(Path(program.name))
    has_main = "main" in program.at(phase)

    def start(entry: str, arguments: list[str]) -> ToDebugger:
        execution = prepare(capture, program, entry, phase, target.config.builtins)
        parse_arguments(execution.function, arguments)
        return ToDebugger(RunRequest(target, entry, phase, tuple(arguments)), capture.origin, execution)

    def answer(text: str) -> ToDebugger:
        try:
            arguments = shlex.split(text)
        except ValueError as error:
            raise ArctuiError(f"cannot read the arguments: {error}") from error
        return start("main" if has_main and not arguments else name, arguments)

    function = side.checkpoint.function
    if not function or not function.params or name == "main":
        return start(name, [])
    types = " ".join(f"<{param.ty}>" for param in function.params)
    opening = "Enter runs @main; or type" if has_main else "Type"
    return Question(f"{opening} arguments for @{name}, quoted as in a shell: {types}", answer)
