"""The steps of a dual run."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import UNSUPPORTED, Capture, Origin, Program
from arctui.dual.model import RECORDING, DualRun, Results, TestPair, compare, load_recording
from arctui.engines.runs import MEMORY_FAULTS, UNFINISHED, Audit, Run, RunSettings
from arctui.ori.dialect.definition import ORI
from arctui.ori.driver.engine import OriEngine, declared_tests, has_main
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text, write_atomic
from arctui.support.job import Job
from arctui.targets.command import command_for
from arctui.targets.target import Target


class DualRequest(Struct, frozen=True):
    target: Target
    arguments: tuple[str, ...] = ()
    verbose: bool = False
    keep_temp: bool = False
    sweep: bool = False

    @property
    def command(self) -> str:
        command = command_for("dual", [self.target])
        command.flag("--verbose", self.verbose)
        command.flag("--sweep", self.sweep)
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


def open_recorded(path: Path) -> DualRun:
    """A recording or, with nothing to compare, the IR in a compiler log or an LLVM file."""
    from arctui.ori.dialect.log import read_log
    from arctui.ori.driver.runs import read_audit

    text = read_text(path)
    if RECORDING.recognises(text):
        return load_recording(text, path)
    programs, problems = read_log(text, str(path))
    program = programs[-1]
    program.llvm = program.llvm or (text if "\ndefine " in f"\n{text}" else None)
    if not program.llvm:
        raise ArctuiError(f"{path}: `dual` takes an `.ori` source, a recording made with --save, or an LLVM dump")
    results = Results("unsupported", "this file has IR to look at, and no program to run", audit=read_audit(text))
    return DualRun(Capture(Origin("recorded"), [program], problems), results)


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
        return open_recorded(target.path)
    text, engine, source = read_text(target.path), target.engine, target.path
    if target.options.plant and not engine.origin.planted:
        raise ArctuiError("only the built-in engine plants faults; add --engine builtin")
    run = DualRun(
        Capture(engine.origin, [Program(str(source), ORI, source=text)]), Results(arguments=request.arguments)
    )
    results, runnable = run.results, has_main(text)

    def publish() -> None:
        on_step(replace(run, results=replace(results)))

    with _folder(request.keep_temp) as folder:
        settings = RunSettings(folder, request.arguments, request.verbose)
        if runnable:
            job.progress("running the interpreter")
            results.interpreter = interpreted or engine.interpret(source, settings, job)
            publish()
        job.progress("building")
        build = engine.build(source, settings, job)
        run.capture, results.audit = Capture(engine.origin, [build.program]), build.audit
        run.interrupted = build.interrupted
        publish()
        if build.artifact and results.interpreter:
            job.progress("running the compiled program")
            compiled = engine.run_compiled(build, settings, job)
            results.aot, results.trace, run.raw_trace, results.audit = (
                compiled.run,
                compiled.trace,
                compiled.raw_trace,
                build.audit,
            )
            results.verdict, results.reason = compare(results.interpreter, compiled.run)
            if results.verdict == "mismatch" and request.arguments and isinstance(engine, OriEngine):
                bare = engine.run_compiled(build, replace(settings, arguments=()), job).run
                if compare(results.interpreter, bare)[0] == "match":
                    results.verdict, results.reason = (
                        "unsupported",
                        "this `ori run` does not pass arguments on to the program",
                    )
        elif build.program.failed:
            refused = build.program.has_diagnostic(UNSUPPORTED)
            results.verdict, results.reason = "unsupported" if refused else "build-failed", build.program.errors
        else:
            results.verdict, results.reason = "unsupported", "there is no @main to run"
        if isinstance(engine, OriEngine) and declared_tests(text) and (not runnable or results.verdict == "match"):
            _compare_tests(engine, source, settings, run, job)
        run.interrupted |= any(ran.interrupted for ran in (results.interpreter, results.aot) if ran)
        if request.keep_temp:
            _keep(run, folder)
    publish()
    has_reference = results.interpreter and results.interpreter.ending in ("returned", "panicked") and not results.tests
    if explain and has_reference and results.verdict in ("mismatch", "memory-fault", "timeout"):
        from arctui.dual.cause import find_cause

        results.cause = find_cause(run, target.config, job)
    return run


def _compare_tests(engine: OriEngine, source: Path, settings: RunSettings, run: DualRun, job: Job) -> None:
    results = run.results
    job.progress("running the tests in the interpreter")
    interpreter, left = engine.run_tests(source, settings, job, llvm=False)
    job.progress("running the tests through LLVM")
    aot, right = engine.run_tests(source, settings, job, llvm=True)
    run.interrupted |= interpreter.interrupted or aot.interrupted
    results.tests = [
        TestPair(name, result, right.get(name, replace(result, status="blocked"))) for name, result in left.items()
    ]
    results.interpreter, results.aot = results.interpreter or interpreter, results.aot or aot
    verdicts = [pair.verdict for pair in results.tests]
    tally = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in dict.fromkeys(verdicts))
    if aot.ending in MEMORY_FAULTS:
        results.verdict, results.reason, results.aot = "memory-fault", f"{aot.ending}: {aot.message}", aot
    elif "mismatch" not in verdicts and (
        stopped := next((ran for ran in (interpreter, aot) if ran.ending in UNFINISHED), None)
    ):
        results.verdict, results.reason = "timeout", stopped.message
    else:
        ranked = (verdict for verdict in ("mismatch", "build-failed", "unsupported", "match") if verdict in verdicts)
        results.verdict, results.reason = next(ranked, "unsupported"), f"tests: {tally}"


def _keep(run: DualRun, folder: Path) -> None:
    results, audit = run.results, run.results.audit or Audit("could-not-run")
    files = {"arc.txt": run.arc_text, "llvm.ll": run.program.llvm, "rc-trace.txt": run.raw_trace}
    files["audit.txt"] = "".join(
        [f"{audit.state}\n", *(f"{f.severity}: [{f.symbol}] {f.text}\n" for f in audit.findings)]
    )
    for side, ran in (("interpreter", results.interpreter), ("aot", results.aot)):
        files |= {f"{side}.stdout": ran.stdout, f"{side}.stderr": ran.stderr} if ran else {}
    for name, text in files.items():
        if text:
            write_atomic(folder / name, text)
    run.kept_in = str(folder)


def complete_trace(run: DualRun, request: DualRequest, job: Job) -> None:
    """Parse a real trace and tie it to the IR. Only a replay needs this."""
    from arctui.dual.cause import tie_to_ir

    trace = run.load_trace()
    if trace and request.target.is_source and run.capture.origin.engine == "ori":
        run.results.trace = tied = replace(trace, history=replace(trace.history, places=list(trace.history.places)))
        tie_to_ir(run, tied, request.target.config, job)
