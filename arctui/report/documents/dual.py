"""`dual`."""

from msgspec import UNSET, Struct, UnsetType, convert
from msgspec.structs import asdict

from arctui.captures.model import Diagnostic, OriginFacts
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest
from arctui.dual.suite_verdict import TestVerdict
from arctui.dual.sweep import Trial
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import Artifact, Audit, CodePlace, Limit, MemoryFault, Run
from arctui.engines.suites import TestResult, TestStatus
from arctui.machine.endings import Ending
from arctui.report import native
from arctui.report.documents.base import Document, origin_entry
from arctui.report.documents.cause import CauseEntry
from arctui.report.documents.findings import ListingEntry
from arctui.report.documents.spots import Locator, SourceLine
from arctui.report.dual import rc_counts
from arctui.support.job import Job


class RunEntry(Run, omit_defaults=False):
    """One side's run. For a file with only tests, `stdout` is what they printed."""


class Runs(Struct):
    interpreter: RunEntry
    aot: RunEntry


class RcCounts(Struct, forbid_unknown_fields=True):
    """Static counts for one function: its RC ops in ARC IR, then its calls in LLVM IR."""

    function: str
    rc_incs: int | UnsetType = UNSET
    rc_decs: int | UnsetType = UNSET
    alloc: int | UnsetType = UNSET
    inc: int | UnsetType = UNSET
    dec: int | UnsetType = UNSET
    free: int | UnsetType = UNSET
    cow: int | UnsetType = UNSET


class Artifacts(Struct):
    arc: str | None
    """Null if there is none, and under `--brief`."""
    llvm: str | None
    """Null if there is none, and under `--brief`."""
    audit: Audit | None
    rc_counts: list[RcCounts]


class NativePlace(Struct):
    function: str
    callee: str | None
    llvm_line: int | None
    instruction: str | None
    """That line of LLVM IR. It is the function's `define` if the place is known no better."""
    source: SourceLine | None
    """Where the function is declared."""


class MemoryFaultEntry(Struct):
    """What a memory checker saw the compiled program do."""

    kind: Ending
    text: str
    count: int
    at: NativePlace | None
    made: NativePlace | None
    freed: NativePlace | None


class CrashEntry(Struct):
    """Of the compiler itself."""

    functions: list[str]
    message: str
    site: str
    frame: str | None
    sources: list[SourceLine]
    """Where `functions` are declared."""


class OutputDifference(Struct):
    """The first line at which the two outputs part. A side that has ended by then is null."""

    line: int
    interpreter: str | None
    aot: str | None


class TestSide(Struct):
    status: TestStatus
    message: str
    output: str | None
    """Null unless it was separated from that of the other tests."""
    ending: Ending | None
    limit: Limit | None
    in_compiler: bool
    compile_only: bool
    line: int
    seconds: float


class TestEntry(Struct):
    name: str
    """`NAME#2` for a repeated one."""
    interpreter: TestSide
    llvm: TestSide
    verdict: TestVerdict


class DualDocument(Document):
    verdict: DualVerdict
    reason: str
    engine: str
    origin: OriginFacts
    runs: Runs
    difference: OutputDifference | None
    artifacts: Artifacts
    diagnostics: list[Diagnostic]
    crash: CrashEntry | None
    memory_faults: list[MemoryFaultEntry]
    lacks: list[Artifact]
    """What the binary cannot show."""
    cause: CauseEntry | None
    listings: list[ListingEntry]
    """The functions that `cause` and its findings are about."""
    tests: list[TestEntry]
    sweep: list[Trial]
    kept_in: str | None
    brief: bool


def dual_document(run: DualRun, trials: list[Trial], request: DualRequest, job: Job) -> DualDocument:
    brief = request.brief
    results = run.results
    counts = convert(rc_counts(run), list[RcCounts])
    document = DualDocument(
        verdict=run.verdict,
        reason=results.reason,
        engine=run.capture.origin.engine,
        origin=origin_entry(run.capture.origin),
        runs=Runs(_run_entry(results.interpreter), _run_entry(results.aot)),
        difference=_difference(run),
        artifacts=Artifacts(
            None if brief else run.arc_text, None if brief else run.program.llvm, results.audit, counts
        ),
        diagnostics=[*(said for said in run.program.diagnostics if said.error), *native.ranked_warnings(run)],
        crash=_crash(run),
        memory_faults=[_memory_fault(run, fault) for fault in results.aot.faults] if results.aot else [],
        lacks=list(results.lacks),
        cause=None,
        listings=[],
        tests=[
            TestEntry(pair.name, _test_side(pair.interpreter), _test_side(pair.llvm), pair.verdict)
            for pair in results.tests
        ],
        sweep=trials,
        kept_in=run.kept_in or None,
        brief=brief,
    )
    if results.cause:
        from arctui.report.documents.cause_writer import explain  # noqa: PLC0415 - a match needs no checker

        document.cause, document.listings = explain(results.cause, run, request, job, with_ir=not brief)
    return document


def _run_entry(ran: Run | None) -> RunEntry:
    return RunEntry(**asdict(ran or Run(Ending.NOT_RUN, None)))


def _test_side(result: TestResult) -> TestSide:
    return convert(result, TestSide, from_attributes=True)


def _crash(run: DualRun) -> CrashEntry | None:
    crash = run.results.crash
    if not crash:
        return None
    places = native.crashed_on(run)
    sources = [source for place in places if (source := _declaration(run, place))]
    return CrashEntry([place.function for place in places], crash.message, crash.site, crash.frame, sources)


def _difference(run: DualRun) -> OutputDifference | None:
    at = run.differing_line
    if at is None:
        return None

    def printed(ran: Run | None) -> str | None:
        lines = ran.stdout.removesuffix("\n").split("\n") if ran and ran.stdout else []
        return lines[at] if at < len(lines) else None

    return OutputDifference(at + 1, printed(run.results.interpreter), printed(run.results.aot))


def _declaration(run: DualRun, place: CodePlace) -> SourceLine | None:
    """A name with an owner is another module's, or a method, and may have a namesake in this source."""
    owner, is_compiled, name = place.function.partition("@")
    return Locator(run.program).declaration(name) if is_compiled and not owner else None


def _memory_fault(run: DualRun, fault: MemoryFault) -> MemoryFaultEntry:
    at, made, freed = (_place(run, place) if place else None for place in (fault.at, fault.made, fault.freed))
    return MemoryFaultEntry(fault.kind, fault.summary, fault.count, at, made, freed)


def _place(run: DualRun, place: CodePlace) -> NativePlace:
    number = native.llvm_line_of(run, place)
    source = _declaration(run, place)
    if number is None or not run.llvm:
        return NativePlace(place.function, place.callee, None, None, source)
    return NativePlace(place.function, place.callee, number + 1, run.llvm.lines[number].strip(), source)
