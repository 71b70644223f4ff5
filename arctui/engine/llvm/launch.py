"""Starting the native run. llvmlite is imported only by the child."""

import sys
import tempfile
from pathlib import Path

import msgspec

from arctui.engine.llvm.emit import NativeModule
from arctui.ir.model import Function
from arctui.machine.history import FrozenHistory, Site
from arctui.machine.machine import Outcome
from arctui.support.errors import ArctuiError
from arctui.support.files import decode
from arctui.support.job import Job
from arctui.support.process import run


class NativeJob(msgspec.Struct):
    functions: list[Function]
    module: NativeModule
    arguments: list[str]
    run: bool = True
    """False to verify only."""


class NativeResult(msgspec.Struct):
    outcome: Outcome | None = None
    history: FrozenHistory | None = None
    output: list[tuple[int, str, Site]] = []
    """Each piece of output, with how many heap events came before it."""
    complete: bool = True
    """False if the history stops before the run does."""
    invalid: str = ""
    """What LLVM's verifier objected to."""


def run_native(task: NativeJob, seconds: float, job: Job) -> NativeResult | None:
    """None if the time ran out."""
    with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
        given, taken = Path(folder, "job"), Path(folder, "result")
        given.write_bytes(msgspec.msgpack.encode(task))
        # -P keeps the working folder, which may hold anything, off the import path.
        finished = run(
            [sys.executable, "-P", "-m", "arctui.engine.llvm.native", given, taken], timeout=seconds, job=job
        )
        if finished.stopped:
            return None
        if not taken.exists():
            raise ArctuiError(f"the native run ended with code {finished.code}: {decode(finished.stderr)[-500:]}")
        return msgspec.msgpack.decode(taken.read_bytes(), type=NativeResult)
