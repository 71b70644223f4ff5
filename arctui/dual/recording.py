"""A dual run in a file. docs/formats.md describes it."""

from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import RECORDED, Capture, Origin
from arctui.captures.saved import RECORDED_CAPTURE, WithCapture, freeze
from arctui.dual.model import DualRun, Results
from arctui.dual.verdict import DualVerdict
from arctui.engines.compiler import Ability, Compiler
from arctui.engines.runs import Crash, NativeFormats, Run
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.sharing import hide_home_in_message
from arctui.support.stored import Format
from arctui.targets.registry import compiler_of_engine, compiler_of_text
from arctui.targets.stored import capture_of_recording
from arctui.targets.target import Target


class _Recording(WithCapture):
    results: Results


RECORDING = Format(RECORDED_CAPTURE.kind, RECORDED_CAPTURE.version, _Recording)


def formats_of(compiler: Compiler) -> NativeFormats:
    formats = compiler.native_formats()
    if not formats:
        raise ArctuiError(compiler.refusal(Ability.RUN))
    return formats


def save_recording(path: Path, run: DualRun) -> None:
    run.load_trace()
    results = run.results
    shared = replace(results, interpreter=_shared(results.interpreter), aot=_shared(results.aot))
    shared.crash = _shared_crash(results.crash)
    if run.program.failed or results.crash or results.verdict is DualVerdict.BUILD_FAILED:
        shared.reason = hide_home_in_message(results.reason)
    shared.tests = [pair.shared() for pair in results.tests]
    if results.main and (run.program.failed or results.crash):
        shared.main = replace(results.main, reason=hide_home_in_message(results.main.reason))
    if results.audit:
        shared.audit = replace(results.audit, reason=hide_home_in_message(results.audit.reason))
    if results.cause:
        shared.cause = results.cause.spelt_out()
    RECORDING.save(path, _Recording(freeze(run.capture), shared))


def _shared(run: Run | None) -> Run | None:
    if not run or not run.has_diagnostics:
        return run
    return replace(
        run,
        message=hide_home_in_message(run.message),
        stderr=hide_home_in_message(run.stderr),
        crash=_shared_crash(run.crash),
    )


def _shared_crash(crash: Crash | None) -> Crash | None:
    if not crash:
        return None
    return replace(crash, message=hide_home_in_message(crash.message), site=hide_home_in_message(crash.site))


def open_recorded(target: Target) -> DualRun:
    """A recording or, with nothing to compare, the IR in a compiler log or an LLVM file."""
    path = target.path
    text = read_text(path)
    if RECORDING.recognises(text):
        return _load(text, path)
    formats = formats_of(compiler_of_text(text, target.compiler))
    log = formats.read_build_log(text, str(path))
    if not log.program.llvm and "\ndefine " in f"\n{text}":
        log.program.llvm = text
    if not log.program.llvm:
        raise ArctuiError(
            f"{path}: `dual` takes an `{target.source_suffix}` source, a recording made with --save, or an LLVM dump"
        )
    results = Results(DualVerdict.UNSUPPORTED, "this file has IR to look at, and no program to run", audit=log.audit)
    return DualRun(Capture(Origin.of(RECORDED), [log.program], log.problems), results, formats)


def _load(text: str, path: Path) -> DualRun:
    recording = RECORDING.load(text, path)
    results = recording.results
    has_bad_trace = results.trace is not None and not results.trace.history.is_sound()
    if not results.verdict or not recording.capture.programs or has_bad_trace:
        raise ArctuiError(f"{path}: damaged recording")
    if results.cause:
        results.cause = results.cause.read_back()
    capture = capture_of_recording(recording.capture, path)
    return DualRun(capture, results, formats_of(compiler_of_engine(capture.origin.engine)))
