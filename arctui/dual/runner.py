"""The steps of a dual run."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Capture, DiagnosticCode, Program
from arctui.dual.model import CauseKind, DualRun, Results, first_logged
from arctui.dual.recording import formats_of, open_recorded
from arctui.dual.suite import add_tests
from arctui.dual.verdict import DualVerdict, compare
from arctui.engines.compiler import Ability
from arctui.engines.runs import (
    HANG_FACTOR,
    RUN_SECONDS,
    Audit,
    AuditState,
    BackEnds,
    Build,
    Executable,
    Run,
    RunSettings,
)
from arctui.support.exit_codes import ExitCode
from arctui.support.files import read_text, write_atomic
from arctui.support.job import Job
from arctui.targets.command import command_for
from arctui.targets.target import Target

_LONGEST_WAIT = 60.0


class DualRequest(Struct, frozen=True):
    target: Target
    arguments: tuple[str, ...] = ()
    verbose: bool = False
    keep_temp: bool = False
    sweep: bool = False
    in_bulk: bool = False
    skips_valgrind: bool = False
    brief: bool = False

    @property
    def command(self) -> str:
        command = command_for("dual", [self.target])
        command.flag("--verbose", self.verbose)
        command.flag("--sweep", self.sweep)
        command.flag("--brief", self.brief)
        command.program_arguments(self.arguments)
        return str(command)


@contextmanager
def _folder(keep: bool) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="arctui-"))
    try:
        yield folder
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)


def require_back_ends(target: Target) -> BackEnds:
    back_ends = target.engine.back_ends()
    if not back_ends:
        raise target.refusal(Ability.RUN)
    return back_ends


def run_dual(
    request: DualRequest,
    job: Job,
    on_step: Callable[[DualRun], object] = lambda _: None,
    *,
    explain: bool = True,
    interpreted: Run | None = None,
) -> DualRun:
    """`explain` looks for the cause of a difference. `interpreted` stands in for running the interpreter again."""
    target = request.target
    if not target.is_source:
        return _reopened(target, job)
    text = read_text(target.path)
    if target.options.plant and not target.engine.origin.planted:
        raise target.refusal(Ability.PLANT_AND_RUN)
    with _folder(request.keep_temp) as folder:
        settings = RunSettings(
            folder, request.arguments, request.verbose, in_bulk=request.in_bulk, skips_valgrind=request.skips_valgrind
        )
        steps = _Steps(target, text, settings, job)
        run = steps.run
        steps.perform(interpreted, lambda: on_step(_copy_of(run)))
        if request.keep_temp:
            _keep(run, folder)
    on_step(_copy_of(run))
    if explain and run.program.functions and _has_difference_to_explain(run.results):
        from arctui.dual.cause import find_cause  # noqa: PLC0415 - it loads the checker, which a match never needs

        run.results.cause = find_cause(run, target.config, job)
    return run


def _reopened(target: Target, job: Job) -> DualRun:
    run = open_recorded(target)
    if run.results.cause and run.results.cause.kind is CauseKind.PASS:
        from arctui.dual.cause import judged  # noqa: PLC0415 - it loads the checker, which a match never needs

        judged(run, target.config, job)
    return run


def _copy_of(run: DualRun) -> DualRun:
    """One that the later steps leave alone."""
    return replace(run, results=replace(run.results))


def _has_difference_to_explain(results: Results) -> bool:
    if not results.interpreter or not results.interpreter.ending.is_normal or results.has_only_tests:
        return False
    verdict = results.main.verdict if results.main else results.verdict
    return verdict in (DualVerdict.MISMATCH, DualVerdict.MEMORY_FAULT, DualVerdict.TIMEOUT)


class _Steps:
    """Fills `run` in."""

    def __init__(self, target: Target, text: str, settings: RunSettings, job: Job) -> None:
        self._target = target
        self._text = text
        self._settings = settings
        self._job = job
        self._back_ends = require_back_ends(target)
        self._results = Results(arguments=settings.arguments)
        unbuilt = Program(str(target.path), target.compiler.dialect, source=text)
        self.run = DualRun(Capture(target.engine.origin, [unbuilt]), self._results, formats_of(target.compiler))

    def perform(self, interpreted: Run | None, on_step: Callable[[], object]) -> None:
        results = self._results
        compiler = self._target.compiler
        has_main = compiler.has_main(self._text)
        if has_main:
            self._job.progress("running the interpreter")
            results.interpreter = interpreted or self._back_ends.interpret(self._target.path, self._settings, self._job)
            on_step()
        build = self._build()
        on_step()
        results.verdict, results.reason = self._judge(build)
        if results.verdict.exit_code is ExitCode.FAULT or results.verdict is DualVerdict.TIMEOUT:
            results.reason = _with_first_logged(results.reason, build.program)
        add_tests(self.run, self._target, self._settings, self._job)
        self.run.interrupted |= any(ran.interrupted for ran in (results.interpreter, results.aot) if ran)

    def _judge(self, build: Build) -> tuple[DualVerdict, str]:
        results = self._results
        interpreted = results.interpreter
        if build.executable and interpreted:
            judged = self._run_compiled(build.executable, interpreted)
        else:
            judged = _why_not_run(build.program)
        crashes = {"the interpreter": interpreted.crash if interpreted else None, "the compiler": build.crash}
        told = [crash.told(who, self.run.formats.symbols) for who, crash in crashes.items() if crash]
        results.crash = next(filter(None, crashes.values()), None)
        return (DualVerdict.COMPILER_CRASH, "\n".join(told)) if told else judged

    def _build(self) -> Build:
        self._job.progress("building")
        build = self._back_ends.build(self._target.path, self._settings, self._job)
        build.program.rules = self._target.pinned(build.program.rules, build.program.dialect)
        self.run.capture = Capture(self._target.engine.origin, [build.program])
        self.run.interrupted = build.interrupted
        self._results.audit = build.audit
        self._results.lacks = build.lacks
        return build

    def _run_compiled(self, executable: Executable, interpreted: Run) -> tuple[DualVerdict, str]:
        self._job.progress("running the compiled program")
        compiled = executable.run(replace(self._settings, seconds=_time_to_tell_a_hang(interpreted)), self._job)
        interpreted = self._results.interpreter = self._back_ends.own_part(interpreted, compiled.run)
        self._results.aot = compiled.run
        self._results.trace = compiled.trace
        if compiled.audit:
            self._results.audit = compiled.audit
        self.run.raw_trace = compiled.raw_trace
        self.run.trace_is_untied = compiled.trace is None
        verdict, reason = compare(interpreted, compiled.run)
        excuse = self._back_ends.ignored_arguments
        if verdict is DualVerdict.MISMATCH and self._settings.arguments and excuse:
            without_arguments = executable.run(replace(self._settings, arguments=()), self._job)
            bare_verdict, _ = compare(interpreted, without_arguments.run)
            if bare_verdict is DualVerdict.MATCH:
                return DualVerdict.UNSUPPORTED, excuse
        return verdict, reason


def _time_to_tell_a_hang(interpreted: Run) -> float:
    needed = HANG_FACTOR * interpreted.seconds
    return needed if interpreted.ending.is_normal and RUN_SECONDS < needed <= _LONGEST_WAIT else RUN_SECONDS


def _with_first_logged(reason: str, program: Program) -> str:
    first = first_logged(program)
    return f"{reason}\nthe build logged: {first.text}" if first else reason


def _why_not_run(program: Program) -> tuple[DualVerdict, str]:
    if not program.failed:
        return DualVerdict.UNSUPPORTED, "there is no @main to run"
    if program.has_diagnostic(DiagnosticCode.UNSUPPORTED):
        return DualVerdict.UNSUPPORTED, program.errors
    return DualVerdict.BUILD_FAILED, program.errors


def _keep(run: DualRun, folder: Path) -> None:
    results = run.results
    audit = results.audit or Audit(AuditState.COULD_NOT_RUN)
    findings = "".join(f"{finding.severity}: [{finding.symbol}] {finding.text}\n" for finding in audit.findings)
    files = {
        "arc.txt": run.arc_text,
        "llvm.ll": run.program.llvm,
        "rc-trace.txt": run.raw_trace,
        "audit.txt": f"{audit.state}\n{findings}",
    }
    for side, ran in (("interpreter", results.interpreter), ("aot", results.aot)):
        if ran:
            files[f"{side}.stdout"] = ran.stdout
            files[f"{side}.stderr"] = ran.stderr
    for name, text in files.items():
        if text:
            write_atomic(folder / name, text)
    run.kept_in = str(folder)


def complete_trace(run: DualRun, request: DualRequest, job: Job) -> None:
    """Parse a real trace and tie it to the IR. Only a replay needs this."""
    trace = run.load_trace()
    if trace and run.trace_is_untied:
        from arctui.dual.tying import tied_to_ir  # noqa: PLC0415 - it loads the checker and the machine

        run.results.trace = tied_to_ir(run, trace, request.target.config, job)
        run.trace_is_untied = False
