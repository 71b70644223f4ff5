"""`step` and `diff` as JSON."""

from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from arctui.captures.account import RetainRemark
from arctui.captures.comparison import Comparison, Side, Step, Track
from arctui.captures.model import Capture
from arctui.diff.alias_changes import alias_changes
from arctui.report.accounts import account_of, remarks_by_row
from arctui.report.origin import origin_json
from arctui.report.steps import blamed

Json = dict[str, Any]


def capture_json(capture: Capture) -> Json:
    return _capture_json(capture, capture.problems + capture.damage())


def _capture_json(capture: Capture, problems: list[str]) -> Json:
    diagnostics = [diagnostic.text for program in capture.programs for diagnostic in program.diagnostics]
    return {
        "engine": capture.origin.engine,
        "origin": origin_json(capture.origin),
        "problems": problems,
        "build_failed": any(program.failed for program in capture.programs),
        "diagnostics": diagnostics,
    }


def step_json(comparison: Comparison, chosen: list[int], at: str | None) -> Json:
    functions = [
        {
            "name": track.name,
            "program": track.program,
            "checkpoints": [_checkpoint(step) for step in track.steps if at in (None, step.phase)],
        }
        for track in map(comparison.__getitem__, chosen)
    ]
    return {**capture_json(comparison.capture), "functions": functions}


def diff_json(comparison: Comparison, chosen: list[int]) -> Json:
    functions = comparison.describe(chosen, _function_diff)
    assert comparison.other
    gaps = comparison.gaps(chosen)
    summary = comparison.summary(chosen)
    return {
        "equal": not functions and not gaps,
        "summary": summary,
        "problems": gaps,
        "a": _capture_json(comparison.other, comparison.problems(comparison.other)),
        "b": _capture_json(comparison.capture, comparison.problems(comparison.capture)),
        "functions": functions,
    }


def _function_diff(track: Track) -> list[Json]:
    parted = [step for step in track.steps if step.changed]
    if not parted:
        return []
    steps = [{"phase": step.phase, **changes_json(step)} for step in parted]
    return [{"name": track.name, "first_differs_at": parted[0].phase, "checkpoints": steps}]


def _checkpoint(step: Step) -> Json:
    point = step.side.checkpoint
    counts = point.counts
    return {
        "phase": point.phase,
        "ir": point.listing.text if point.listing and point.function else None,
        "ir_from": point.maker if point.listing else None,
        "rc_incs": counts.rc_incs if counts else None,
        "rc_decs": counts.rc_decs if counts else None,
        "blocks": counts.blocks if counts else None,
        "changed_by": blamed(step) if step.changed else None,
        "notes": {row + 1: instr.note for row, instr in point.function.instrs if instr.note} if point.function else {},
        **changes_json(step),
        **_account_json(step.side),
    }


def _account_json(side: Side) -> Json:
    account = account_of(side)
    by_row = remarks_by_row(side)
    placed = set(by_row.values())
    remarks = [_remark_json(remark, row + 1) for row, remark in by_row.items()]
    remarks += (_remark_json(remark, None) for remark in account.remarks if remark not in placed)
    return {
        "burden_sites": to_builtins(account.burden_sites),
        "ledger_events": to_builtins([asdict(event) for event in account.ledger]),
        "remarks": remarks,
    }


def _remark_json(remark: RetainRemark, ir_line: int | None) -> Json:
    position = None
    if remark.position:
        number, column, end_column = remark.position.span
        position = {"file": remark.position.file, "line": number, "column": column, "end_column": end_column}
    return {**asdict(remark), "position": position, "ir_line": ir_line}


def changes_json(step: Step) -> Json:
    def where(side: Side | None, row: int | None) -> int | None:
        return side.checkpoint.listing.file_line(row) if side and side.checkpoint.listing and row is not None else None

    changes = [
        {
            "status": change.status,
            "kind": change.kind,
            "text": change.text,
            "before_line": where(step.before, change.before),
            "after_line": where(step.after, change.after),
        }
        for change in step.diff.changes
    ]
    aliases = [{"kind": change.kind, "text": change.text} for change in alias_changes(step.diff)]
    return {"changes": changes, "alias_changes": aliases}
