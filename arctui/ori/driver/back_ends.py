"""`ori run`, and a compiled program."""

from collections.abc import Sequence
from pathlib import Path

from arctui.captures.model import DiagnosticCode
from arctui.engines.protocol import Options
from arctui.engines.runs import (
    FAILED_BEFORE_AUDIT,
    RUN_SECONDS,
    AuditState,
    BackEnds,
    Build,
    CompiledRun,
    Executable,
    Run,
    RunSettings,
)
from arctui.machine.plain import MAX_OUTPUT
from arctui.ori.driver.audit import read_audit
from arctui.ori.driver.builder import OriBuilder, Variables, as_argument
from arctui.ori.driver.rc_trace import TRACE_LINE
from arctui.ori.driver.runs import read_run
from arctui.support.errors import ArctuiError
from arctui.support.files import decode
from arctui.support.job import Job
from arctui.support.process import Finished, Stop, run

_HEAVY_TRACE_EVENTS = 10_000


class OriBackEnds(BackEnds):
    ignored_arguments = "this `ori run` does not pass arguments on to the program"

    def __init__(self, builder: OriBuilder) -> None:
        self._builder = builder
        self._options = builder.options

    def interpret(self, source: Path, settings: RunSettings, job: Job) -> Run:
        if taken := {"-c", "--compile", "--profile"}.intersection(settings.arguments):
            raise ArctuiError(f"`ori run` would take the argument {taken.pop()} for itself")
        command: list[str | Path] = [self._builder.binary, "run", as_argument(source), *settings.arguments]
        finished = execute(command, logging_for(settings), self._options, job)
        return read_run(finished, decode(finished.stderr), self._options.memory_mib)

    def build(self, source: Path, settings: RunSettings, job: Job) -> Build:
        output = settings.folder / "program"
        dumps = {"ORI_DUMP_AFTER_LLVM": "1"}
        program, stderr = self._builder.build(source, output, {**dumps, "ORI_AUDIT_CODEGEN": "1"}, job)
        audit = read_audit(stderr)
        timed_out = program.has_diagnostic(DiagnosticCode.TIMED_OUT)
        interrupted = timed_out or program.has_diagnostic(DiagnosticCode.INTERRUPTED)
        if program.failed and audit.state is not AuditState.CLEAN and not program.refused and not timed_out:
            # An audit that finds an error, or breaks, stops the build; it must not cost the binary or the dumps.
            audit.reason = program.errors if audit.state is AuditState.COULD_NOT_RUN else ""
            program, _ = self._builder.build(source, output, {**dumps, "ORI_AUDIT_CODEGEN": None}, job)
        if program.failed and audit.state is AuditState.COULD_NOT_RUN:
            audit.reason = FAILED_BEFORE_AUDIT
        self._builder.fill_in_if_asked(program, job)
        executable = None if program.failed else _LinkedProgram(output, self._options)
        return Build(program, audit, executable, interrupted)


class _LinkedProgram(Executable):
    def __init__(self, path: Path, options: Options) -> None:
        self._path = path
        self._options = options

    def run(self, settings: RunSettings, job: Job) -> CompiledRun:
        command = [str(self._path), *settings.arguments]
        env = {**logging_for(settings), "ORI_CHECK_LEAKS": "1"}
        finished = execute(command, {**env, "ORI_TRACE_RC": "1"}, self._options, job)
        may_be_the_trace = finished.stopped in (Stop.TIMEOUT, Stop.OUTPUT_LIMIT)
        if may_be_the_trace and finished.stderr.count(b"[RC] ") > _HEAVY_TRACE_EVENTS:
            # Tracing slows a program and swells its output, so it gets a chance without.
            finished = execute(command, {**env, "ORI_TRACE_RC": None}, self._options, job)
        stderr = decode(finished.stderr)
        return CompiledRun(read_run(finished, TRACE_LINE.sub("", stderr), self._options.memory_mib), raw_trace=stderr)


def execute(
    command: Sequence[str | Path], env: Variables, options: Options, job: Job, seconds: float = RUN_SECONDS
) -> Finished:
    return run(
        command,
        timeout=options.timeout or seconds,
        job=job,
        env={**options.env, **env},
        stdout_limit=MAX_OUTPUT,
        memory_mib=options.memory_mib,
    )


def logging_for(settings: RunSettings) -> Variables:
    return {"ORI_LOG": "debug"} if settings.verbose else {}
