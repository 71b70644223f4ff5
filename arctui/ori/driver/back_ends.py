"""`ori run`, and a compiled program."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import DiagnosticCode, Program
from arctui.engines.protocol import Options
from arctui.engines.runs import (
    FAILED_BEFORE_AUDIT,
    RUN_SECONDS,
    Artifact,
    Audit,
    AuditState,
    BackEnds,
    Build,
    CompiledRun,
    Executable,
    MemoryChecker,
    Run,
    RunSettings,
)
from arctui.machine.endings import Ending
from arctui.machine.plain import MAX_OUTPUT
from arctui.ori.dialect.definition import ORI
from arctui.ori.driver.abilities import Abilities, Conventions, MainValue
from arctui.ori.driver.audit import read_audit
from arctui.ori.driver.build_warnings import read_warnings
from arctui.ori.driver.builder import BuildOutput, OriBuilder, Variables, as_argument
from arctui.ori.driver.crash import read_crash
from arctui.ori.driver.imports import imported_files
from arctui.ori.driver.main_value import without_printed_unit, without_printed_value
from arctui.ori.driver.memory_check import wants_valgrind, with_report, without_valgrind
from arctui.ori.driver.probe import LLVM_VARIABLES, abilities_of
from arctui.ori.driver.rc_trace import TRACE_LINE
from arctui.ori.driver.runs import read_run
from arctui.ori.driver.runtime_checks import reported_fault
from arctui.ori.driver.traced_run import UNTRACED, run_traced
from arctui.ori.driver.valgrind import SLOWDOWN, check_memory, find_valgrind
from arctui.ori.source import has_main, main_value_type, may_catch
from arctui.support.errors import ArctuiError
from arctui.support.files import decode, read_text
from arctui.support.job import Job
from arctui.support.process import Finished, run


class OriBackEnds(BackEnds):
    ignored_arguments = "this `ori run` does not pass arguments on to the program"

    def __init__(self, builder: OriBuilder) -> None:
        self._builder = builder
        self._options = builder.options
        self._known: Abilities | None = None

    def _abilities(self, job: Job) -> Abilities:
        if not self._known:
            self._known = abilities_of(self._builder, job)
        return self._known

    def interpret(self, source: Path, settings: RunSettings, job: Job) -> Run:
        if taken := {"-c", "--compile", "--profile"}.intersection(settings.arguments):
            raise ArctuiError(f"`ori run` would take the argument {taken.pop()} for itself")
        conventions = self._abilities(job).interpreter
        command: list[str | Path] = [self._builder.binary, "run", as_argument(source), *settings.arguments]
        finished = execute(command, logging_for(settings), self._options, job)
        ran = _read_main(finished, decode(finished.stderr), source, conventions, self._options)
        if ran.ending in (Ending.CRASHED, Ending.CORRUPTION) and (crash := read_crash(finished, ran.stderr)):
            return replace(ran, ending=Ending.CRASHED, message=crash.message, crash=crash)
        return ran

    def own_part(self, interpreted: Run, compiled: Run) -> Run:
        prints_values = self._known and self._known.interpreter.main_value is MainValue.PRINTED
        return without_printed_unit(interpreted, compiled) if prints_values else interpreted

    def build(self, source: Path, settings: RunSettings, job: Job) -> Build:
        abilities = self._abilities(job)
        if settings.in_bulk and Artifact.ARC in _lacks(abilities) and not has_main(text := read_text(source)):
            # There would be no IR to judge and nothing to run. The test runner compiles any tests itself.
            return Build(
                Program(str(source), ORI, source=text), Audit(AuditState.COULD_NOT_RUN), lacks=_lacks(abilities)
            )
        output = settings.folder / "program"
        compiled, audit, interrupted = self._build_and_audit(source, output, abilities, job)
        program = compiled.program
        program.diagnostics += read_warnings(compiled.stderr, program.diagnostics)
        self._builder.fill_in_if_asked(program, job)
        is_linked = not program.failed and has_main(program.source)
        executable = _LinkedProgram(source, output, abilities, self._options) if is_linked else None
        return Build(program, audit, executable, interrupted, compiled.crash, _lacks(abilities))

    def _build_and_audit(
        self, source: Path, output: Path, abilities: Abilities, job: Job
    ) -> tuple[BuildOutput, Audit, bool]:
        """Also whether a build was interrupted."""
        dumps = {abilities.llvm_variable or LLVM_VARIABLES[0]: "1"}
        compiled = self._builder.build(source, output, {**dumps, "ORI_AUDIT_CODEGEN": "1"}, job)
        program = compiled.program
        audit = read_audit(compiled.stderr)
        timed_out = program.has_diagnostic(DiagnosticCode.TIMED_OUT)
        interrupted = timed_out or program.has_diagnostic(DiagnosticCode.INTERRUPTED)
        if Artifact.AUDIT in _lacks(abilities) and audit.state is AuditState.COULD_NOT_RUN:
            return compiled, replace(audit, reason="this binary has no audit"), interrupted
        if program.failed and audit.state is not AuditState.CLEAN and not program.refused and not timed_out:
            # An audit that finds an error, or breaks, stops the build; it must not cost the binary or the dumps.
            audit.reason = program.errors if audit.state is AuditState.COULD_NOT_RUN else ""
            compiled = self._builder.build(source, output, {**dumps, "ORI_AUDIT_CODEGEN": None}, job)
        if compiled.program.failed and audit.state is AuditState.COULD_NOT_RUN:
            audit.reason = FAILED_BEFORE_AUDIT
        return compiled, audit, interrupted


def _lacks(abilities: Abilities) -> tuple[Artifact, ...]:
    if abilities.build_failure:
        return ()
    seen = {
        Artifact.ARC: abilities.arc_dump,
        Artifact.LLVM: abilities.llvm_variable is not None,
        Artifact.AUDIT: abilities.audit,
        Artifact.TRACE: abilities.rc_trace,
    }
    return tuple(artifact for artifact, is_printed in seen.items() if not is_printed)


def _read_main(finished: Finished, stderr: str, source: Path, conventions: Conventions, options: Options) -> Run:
    """With the value of `@main` as its exit code, however this binary gives it."""
    main_type = main_value_type(read_text(source))
    has_ended_well = not finished.code and not finished.stopped
    if main_type and has_ended_well and conventions.main_value is MainValue.PRINTED:
        finished, exit_code = without_printed_value(finished, main_type)
        return replace(read_run(finished, stderr, options.memory_mib), exit_code=exit_code)
    ran = read_run(finished, stderr, options.memory_mib, conventions)
    if main_type and ran.ending is Ending.RETURNED and conventions.main_value is MainValue.UNKNOWN:
        ran.doubt = "arctui could not learn how this binary reports the value of @main"
    return ran


def _may_return_after_a_panic(source: Path) -> bool:
    texts = map(read_text, filter(Path.is_file, imported_files(source)))
    return main_value_type(read_text(source)) is not None and any(map(may_catch, texts))


class _LinkedProgram(Executable):
    def __init__(self, source: Path, path: Path, abilities: Abilities, options: Options) -> None:
        self._source = source
        self._path = path
        self._abilities = abilities
        self._options = options

    def run(self, settings: RunSettings, job: Job) -> CompiledRun:
        options = self._options
        command = [str(self._path), *settings.arguments]
        env = {**logging_for(settings), "ORI_CHECK_LEAKS": "1"}
        finished, trace = run_traced(
            lambda more: execute(command, {**env, **more}, options, job, settings.seconds),
            names_functions=not settings.in_bulk,
        )
        stderr = TRACE_LINE.sub("", decode(finished.stderr))
        ran = _read_main(finished, stderr, self._source, self._abilities.compiled, options)
        if finished.code and not finished.stopped and (fault := reported_fault(trace)):
            ran = replace(ran, ending=fault.kind, message=fault.summary, faults=[fault])
        if ran.ending is Ending.PANICKED and finished.code > 0 and _may_return_after_a_panic(self._source):
            ran.may_have_returned = True
        if not settings.skips_valgrind:
            ran = self._checked(ran, command, {**env, **UNTRACED}, job)
        return CompiledRun(ran, raw_trace=trace if TRACE_LINE.search(trace) else "")

    def _checked(self, ran: Run, command: list[str], env: Variables, job: Job) -> Run:
        options = self._options
        if self._abilities.leak_check:
            ran.checked_by = MemoryChecker.RUNTIME
        if not wants_valgrind(ran, forced=options.valgrind):
            return ran
        valgrind = find_valgrind(options.env)
        if not valgrind:
            return without_valgrind(ran)
        job.progress("checking its memory with valgrind")
        seconds = max(options.timeout or 0, RUN_SECONDS) + SLOWDOWN * ran.seconds
        report = check_memory(valgrind, command, {**options.env, **env}, seconds, options.memory_mib, job)
        if options.valgrind:
            # Whoever asks for valgrind is not content with the runtime's check.
            ran.checked_by = None
        return with_report(ran, report)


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
