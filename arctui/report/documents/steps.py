"""`step` and `diff`."""

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from arctui.analysis.findings import Verdict
from arctui.captures.account import BurdenSite, ClassUse, RetainRemark
from arctui.captures.comparison import Comparison, Side, Step, Track
from arctui.captures.model import Capture, Maker, OriginFacts
from arctui.history.model import CommitCheckpoint, FileHistory
from arctui.report.accounts import account_of, remarks_by_row
from arctui.report.documents.base import Document, origin_entry
from arctui.report.documents.changes import AliasChangeEntry, ChangeEntry, alias_change_entries, change_entries
from arctui.report.documents.commits import CommitEntry, JudgedCommit, commit_entry, judged_commits
from arctui.report.steps import blamed


class CaptureEntry(Struct):
    engine: str
    origin: OriginFacts
    problems: list[str]
    """What could not be read or built."""
    build_failed: bool
    diagnostics: list[str]


class RemarkPosition(Struct):
    file: str
    line: int
    column: int
    end_column: int


class RemarkEntry(Struct):
    """Why the compiler kept the retains of a variable."""

    var: int
    failure: str
    dimension: str
    detail: str
    offsets: tuple[int, int] | None
    """In bytes."""
    position: RemarkPosition | None
    ir_line: int | None


class LedgerEventEntry(Struct):
    message: str
    fields: dict[str, str]
    entries: list[ClassUse]


class CheckpointEntry(Struct):
    phase: str
    ir: str | None
    """Null if only counts are known."""
    ir_from: Maker | None
    rc_incs: int | None
    rc_decs: int | None
    blocks: int | None
    changed_by: str | None
    """The pass, or the range of passes, behind `changes`."""
    notes: dict[int, str]
    """By line of `ir`."""
    changes: list[ChangeEntry]
    alias_changes: list[AliasChangeEntry]
    burden_sites: list[BurdenSite]
    ledger_events: list[LedgerEventEntry]
    remarks: list[RemarkEntry]
    commit: CommitEntry | UnsetType = UNSET
    """Only under `--history`, as are the next two."""
    verdict: Verdict | UnsetType = UNSET
    recorded_phase: str | UnsetType = UNSET
    """The phase that the file records."""


class SteppedFunction(Struct):
    name: str
    program: str
    checkpoints: list[CheckpointEntry]
    removed_by: CommitEntry | UnsetType = UNSET
    """Only under `--history`, for a function that is gone."""


class StepDocument(Document):
    engine: str
    origin: OriginFacts
    problems: list[str]
    """What could not be read or built."""
    build_failed: bool
    diagnostics: list[str]
    functions: list[SteppedFunction]
    commits: list[JudgedCommit] | UnsetType = UNSET
    """Only under `--history`. Each comes after its parents."""


class DifferingCheckpoint(Struct):
    phase: str
    changes: list[ChangeEntry]
    alias_changes: list[AliasChangeEntry]


class DifferingFunction(Struct):
    name: str
    program: str
    """In B, or else in A. It tells apart the namesakes of a folder."""
    first_differs_at: str
    checkpoints: list[DifferingCheckpoint]


class DiffDocument(Document):
    equal: bool
    summary: dict[str, int]
    """How many instructions are `added`, `removed`, `changed` and `moved`."""
    problems: list[str]
    """What was not compared."""
    a: CaptureEntry
    b: CaptureEntry
    functions: list[DifferingFunction]
    path: str | UnsetType = UNSET
    """Only when git calls it."""


class TextDiffDocument(Document):
    """What git gets for a file that is not IR."""

    path: str
    text: list[str]


class UnmergedDocument(Document):
    """What git gets for a file that is not merged yet."""

    path: str
    unmerged: bool


def _capture_entry(capture: Capture, problems: list[str]) -> CaptureEntry:
    return CaptureEntry(
        engine=capture.origin.engine,
        origin=origin_entry(capture.origin),
        problems=problems,
        build_failed=any(program.failed for program in capture.programs),
        diagnostics=[diagnostic.text for program in capture.programs for diagnostic in program.diagnostics],
    )


def step_document(comparison: Comparison, chosen: list[int], at: str | None) -> StepDocument:
    functions = [_stepped_function(comparison[index], at) for index in chosen]
    capture = comparison.capture
    entry = _capture_entry(capture, capture.problems + capture.damage())
    return StepDocument(**asdict(entry), functions=functions, commits=judged_commits([capture]))


def _stepped_function(track: Track, at: str | None) -> SteppedFunction:
    checkpoints = [_checkpoint(step) for step in track.steps if at in (None, step.phase)]
    function = SteppedFunction(track.name, track.program, checkpoints)
    history = track.steps[0].side.history if track.steps else None
    if isinstance(history, FileHistory) and history.removed_by:
        function.removed_by = commit_entry(history.removed_by)
    return function


def diff_document(comparison: Comparison, chosen: list[int]) -> DiffDocument:
    functions = comparison.describe(chosen, _function_diff)
    assert comparison.other
    gaps = comparison.gaps(chosen)
    return DiffDocument(
        equal=not functions and not gaps,
        summary=comparison.summary(chosen),
        problems=gaps,
        a=_capture_entry(comparison.other, comparison.problems(comparison.other)),
        b=_capture_entry(comparison.capture, comparison.problems(comparison.capture)),
        functions=functions,
    )


def _function_diff(track: Track) -> list[DifferingFunction]:
    parted = [step for step in track.steps if step.changed]
    if not parted:
        return []
    steps = [DifferingCheckpoint(step.phase, change_entries(step), alias_change_entries(step)) for step in parted]
    return [DifferingFunction(track.name, track.program, parted[0].phase, steps)]


def _checkpoint(step: Step) -> CheckpointEntry:
    point = step.side.checkpoint
    counts = point.counts
    account = account_of(step.side)
    entry = CheckpointEntry(
        phase=point.phase,
        ir=point.listing.text if point.listing and point.function else None,
        ir_from=point.maker if point.listing else None,
        rc_incs=counts.rc_incs if counts else None,
        rc_decs=counts.rc_decs if counts else None,
        blocks=counts.blocks if counts else None,
        changed_by=blamed(step) if step.changed else None,
        notes={row + 1: instr.note for row, instr in point.function.instrs if instr.note} if point.function else {},
        changes=change_entries(step),
        alias_changes=alias_change_entries(step),
        burden_sites=account.burden_sites,
        ledger_events=[LedgerEventEntry(event.message, event.fields, event.entries) for event in account.ledger],
        remarks=_remarks(step.side),
    )
    if isinstance(point, CommitCheckpoint):
        entry.commit = commit_entry(point.commit)
        entry.verdict = point.verdict
        entry.recorded_phase = point.recorded.checkpoint.phase
    return entry


def _remarks(side: Side) -> list[RemarkEntry]:
    by_row = remarks_by_row(side)
    placed = set(by_row.values())
    unplaced = [_remark(remark, None) for remark in account_of(side).remarks if remark not in placed]
    return [_remark(remark, row + 1) for row, remark in by_row.items()] + unplaced


def _remark(remark: RetainRemark, ir_line: int | None) -> RemarkEntry:
    position = RemarkPosition(remark.position.file, *remark.position.span) if remark.position else None
    return RemarkEntry(remark.var, remark.failure, remark.dimension, remark.detail, remark.offsets, position, ir_line)
