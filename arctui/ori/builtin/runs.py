"""How the built-in engine's runs ended, in the shape that every engine gives."""

import time
from collections.abc import Sequence
from typing import assert_never

from arctui.engines.protocol import Options
from arctui.engines.runs import OUT_OF_TIME, RUN_SECONDS, Run
from arctui.machine.endings import Ending
from arctui.ori.builtin.check.program import CoreProgram
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.evaluator.evaluator import evaluate
from arctui.ori.builtin.llvm.launch import NativeResult
from arctui.ori.builtin.sources import Sources
from arctui.support.job import Job
from arctui.support.memory import over_limit
from arctui.support.process import Stop

_START_SECONDS = 5.0
"""Starting Python and compiling are not the program's time."""


def not_compiled(error: CompileError, sources: Sources) -> Run:
    ending = Ending.UNSUPPORTED if error.unsupported else Ending.COMPILE_ERROR
    return Run(ending, None, message=error.render(sources))


def evaluated(
    program: CoreProgram, entry: str, arguments: Sequence[str], options: Options, job: Job, started: float
) -> Run:
    """`started` is when the work began, on the monotonic clock."""
    ran = evaluate(program, arguments, options.timeout or RUN_SECONDS, job, options.memory_mib, entry)
    return Run(ran.outcome, ran.exit_code, ran.stdout, message=ran.message, seconds=time.monotonic() - started)


def native_seconds(options: Options) -> float:
    seconds = options.timeout or RUN_SECONDS
    return seconds + min(seconds, _START_SECONDS)


def native_finished(result: NativeResult, seconds: float) -> Run:
    outcome = result.outcome
    if not outcome:
        return Run(Ending.COMPILE_ERROR, None, message=f"LLVM refused the module: {result.invalid}")
    return Run(outcome.outcome, outcome.exit_code, outcome.stdout, message=outcome.message, seconds=seconds)


def native_stopped(stop: Stop, seconds: float, options: Options) -> Run:
    match stop:
        case Stop.MEMORY_LIMIT:
            return Run(Ending.LIMIT, None, message=over_limit(options.memory_mib), seconds=seconds)
        case Stop.TIMEOUT | Stop.OUTPUT_LIMIT:
            return Run(Ending.TIMEOUT, None, message=OUT_OF_TIME, seconds=seconds)
        case _:
            assert_never(stop)
