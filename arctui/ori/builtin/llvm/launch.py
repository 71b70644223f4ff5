"""Starting the native run. llvmlite is imported only by the child."""

import pickle
import sys
import tempfile
from collections.abc import Sequence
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
    entries: Sequence[str] = ("main",)
    """The functions to run, each on a fresh heap."""
    traced: bool = True
    """False to keep no history."""
    in_bulk: bool = False
    """More will follow, so a process is kept to start them."""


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
    """For a task with one entry."""
    results, stopped = run_entries(task, seconds, job, memory_mib)
    return stopped or results[0]


def run_entries(
    task: NativeJob, seconds: float, job: Job, memory_mib: int | None = None
) -> tuple[list[NativeResult], Stop | None]:
    """The results of the first few entries, and any limit that ended the child. A fault or a refusal ends it too."""
    with tempfile.TemporaryDirectory(prefix="arctui-") as name:
        folder = Path(name)
        given = folder / "job"
        # Only arctui's own child loads this, from a private folder. What comes back is plain data.
        given.write_bytes(pickle.dumps(task))
        if task.in_bulk:
            from arctui.ori.builtin.llvm.nursery import run_forked  # noqa: PLC0415 - it loads multiprocessing

            finished = run_forked(given, folder, seconds, job, memory_mib)
        else:
            # -P keeps the working folder, which may hold anything, off the import path.
            command: list[str | Path] = [sys.executable, "-P", "-m", "arctui.ori.builtin.llvm.native", given, folder]
            finished = run(command, timeout=seconds, job=job, memory_mib=memory_mib)
        results: list[NativeResult] = []
        while (taken := result_file(folder, len(results))).exists():
            results.append(msgspec.msgpack.decode(taken.read_bytes(), type=NativeResult))
        if not results and not finished.stopped:
            raise ArctuiError(f"the native run ended with code {finished.code}: {decode(finished.stderr)[-500:]}")
        return results, finished.stopped


def result_file(folder: Path, entry: int) -> Path:
    return folder / f"result-{entry}"
