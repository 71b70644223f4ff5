"""The data behind a report's stepper. Each version of a function is stored once."""

from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlencode

from arctui.blame.judge import Blamed
from arctui.captures.comparison import Side, Step, Track
from arctui.captures.identity import Identities, diffs_along
from arctui.diff.changes import FunctionDiff, Status
from arctui.ir.dialect import Fragment
from arctui.ir.model import Function
from arctui.report.accounts import row_comments
from arctui.report.findings import remarks_of, witness_rows
from arctui.report.places import Place
from arctui.report.repairs import headline
from arctui.report.steps import blamed, deltas, detail_lines, maker_label, without_ir
from arctui.report.styled import Line, first_lines
from arctui.support.sharing import hide_home_in_message

FaultsOf = Callable[[Side], Iterable[Blamed]]
_STATUS_CODES = {Status.SAME: 0, Status.ADDED: 1, Status.REMOVED: 2, Status.CHANGED: 3, Status.MOVED: 4}
_SHOWN_CHANGES = 2000
_MISSING = -1


def anchor(number: int, function: str, phase: str, row: int) -> str:
    """`n` tells functions of one name apart."""
    return "#" + urlencode({"fn": function, "n": number, "pass": phase, "line": row + 1})


def without_row(link: str) -> str:
    return link.rpartition("&line=")[0]


def _shared_text(line: Line) -> str:
    return "".join(hide_home_in_message(text) if "paths" in roles else text for text, roles in line.spans)


def _runs(diff: FunctionDiff) -> list[list[int]]:
    """Aligned rows as [status, first old row, first new row, length], with -1 for a missing side."""
    runs: list[list[int]] = []
    continuation = None
    for row in diff.rows:
        status = _STATUS_CODES[row.status]
        old = _MISSING if row.before is None else row.before
        new = _MISSING if row.after is None else row.after
        if (status, old, new) == continuation:
            runs[-1][3] += 1
        else:
            runs.append([status, old, new, 1])
        continuation = status, _following(old), _following(new)
    return runs


def _following(row: int) -> int:
    return _MISSING if row == _MISSING else row + 1


def _fault_data(function: Function, fault: Blamed) -> dict[str, Any]:
    return {
        "text": f"{fault.finding.kind}: {headline(fault)}",
        "row": fault.row,
        "hint": not fault.finding.is_fault,
        "path": fault.finding.path,
        "marks": remarks_of(fault),
        "stops": witness_rows(function, fault.finding),
    }


def _spelt_out(function: Function) -> dict[str, Any]:
    """What the script needs of a dialect whose rows it cannot read by itself."""

    def piece(fragment: Fragment) -> tuple[object, ...]:
        if fragment.var is not None:
            return fragment.text, "variable", fragment.var
        if fragment.is_spare:
            return fragment.text, "detail"
        return (fragment.text, fragment.role) if fragment.role else (fragment.text,)

    rows = range(len(function.rows))
    return {
        "pieces": [list(map(piece, function.dialect.highlight_row(function, row))) for row in rows],
        "unwritten": sorted(function.unwritten_rows),
        "blockNames": {block.id: function.block_name(block.id) for block in function.blocks},
    }


class _TrackWriter:
    def __init__(self, track: Track, faults_of: FaultsOf) -> None:
        self.listings: list[dict[str, Any]] = []
        self._faults_of = faults_of
        self.identities = Identities(diffs_along(track))
        self._indexes: dict[int, int] = {}

    def listing(self, function: Function) -> int:
        if id(function) not in self._indexes:
            self._indexes[id(function)] = len(self.listings)
            self.listings.append(
                {
                    "rows": [function.dialect.print_row(function, row) for row in range(len(function.rows))],
                    "values": {var: self.identities.of(function, var) for var in function.definitions},
                    "entry": function.entry,
                    "blocks": [
                        [b.id, function.label_rows[b.id], len(b.instrs), b.terminator.targets] for b in function.blocks
                    ],
                    "notes": {row: instr.note for row, instr in function.instrs if instr.note},
                }
                | ({} if function.dialect.script_pattern else _spelt_out(function))
            )
        return self._indexes[id(function)]

    def step(self, step: Step) -> dict[str, Any]:
        diff = step.diff
        counts = step.side.checkpoint.counts
        data: dict[str, Any] = {
            "phase": step.phase,
            "from": step.before.checkpoint.phase if step.before else None,
            "by": blamed(step),
            "delta": "".join(text for text, _ in [*deltas(step), *maker_label(step)]),
            "changed": step.changed,
            "counts": step.adds_rc_ops,
            "rc": [counts.rc_incs, counts.rc_decs] if counts else [0, 0],
        }
        if not step.has_ir:
            return data | {"text": list(map(_shared_text, without_ir(step.side)))}
        old = self.listing(diff.before) if diff.before else None
        new = self.listing(diff.after) if diff.after else None
        for index, side in ((old, step.before), (new, step.after)):
            if index is not None:
                self.listings[index]["notes"] |= row_comments(side)
        changes = [(line.text, line.link or Place()) for line in first_lines(detail_lines(step), _SHOWN_CHANGES)]
        faults = []
        if step.after and diff.after:
            faults = [_fault_data(diff.after, fault) for fault in self._faults_of(step.after)]
        return data | {
            "old": None if step.alone else old,
            "new": new,
            "runs": _runs(diff),
            "changes": [[text, place.before, place.after] for text, place in changes],
            "faults": faults,
        }


def stepper_data(
    tracks: Iterable[Track], faults_of: FaultsOf, sides: tuple[str, str] | None = None
) -> list[dict[str, Any]]:
    """`sides` names the columns, where they are not before and after a pass."""
    data: list[dict[str, Any]] = []
    patterns = {""}
    for track in tracks:
        writer = _TrackWriter(track, faults_of)
        steps = list(map(writer.step, track.steps))
        data.append(
            {
                "name": track.name,
                "sigil": track.sigil,
                "short": track.short_title.removeprefix(track.sigil),
                "program": hide_home_in_message(track.program),
                "steps": steps,
                "sides": list(map(hide_home_in_message, sides)) if sides else None,
                "counted": writer.identities.counted,
                "listings": writer.listings,
            }
        )
        for pattern in {step.side.program.dialect.script_pattern for step in track.steps} - patterns:
            patterns.add(pattern)
            data[-1]["pattern"] = pattern
    return data


def add_fault(data: list[dict[str, Any]], function: str, phase: str, row: int, text: str) -> str:
    """One that a run found, and the checker cannot. Returns the link to it."""
    for number, track in enumerate(data):
        for step in track["steps"]:
            if (track["name"], step["phase"]) == (function, phase) and "faults" in step:
                step["faults"].append({"text": text, "row": row, "path": [], "marks": {row: text}, "stops": [row]})
                return anchor(number, function, phase, row)
    return ""
