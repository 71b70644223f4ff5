"""Starting the native run. llvmlite is imported only by the child."""

import pickle
import sys
import tempfile
from pathlib import Path

import msgspec

from arctui.ir.model import Function
from arctui.machine.history import FrozenHistory, Site
from arctui.machine.machine import Outcome
from arctui.ori.builtin.llvm.emit import NativeModule
from arctui.support.errors import ArctuiError
from arctui.support.files import decode
from arctui.support.job import Job
from arctui.support.process import Stop, run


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


def run_native(task: NativeJob, seconds: float, job: Job, memory_mib: int | None = None) -> NativeResult | Stop:
    with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
        given = Path(folder, "job")
        taken = Path(folder, "result")
        # Only arctui's own child loads this, from a private folder. What comes back is plain data.
        given.write_bytes(pickle.dumps(task))
        # -P keeps the working folder, which may hold anything, off the import path.
        command: list[str | Path] = [sys.executable, "-P", "-m", "arctui.ori.builtin.llvm.native", given, taken]
        finished = run(command, timeout=seconds, job=job, memory_mib=memory_mib)
        if finished.stopped:
            return finished.stopped
        if not taken.exists():
            raise ArctuiError(f"the native run ended with code {finished.code}: {decode(finished.stderr)[-500:]}")
        return msgspec.msgpack.decode(taken.read_bytes(), type=NativeResult)
