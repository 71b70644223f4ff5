"""Repairs in words, and as lines of a diff."""

from collections.abc import Iterator
from typing import assert_never

from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.blame.judge import Blamed
from arctui.ir import ops
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.repair.edits import Add, Edit, Recount, Relocate, Remove, alone, text_of
from arctui.repair.model import Failure, Mended
from arctui.report.highlight import ir_spans
from arctui.report.styled import Line, line
from arctui.support.text import plural

FAILURES = {
    Failure.NOT_FOUND: "no change to its RC ops was found that makes the checker pass this function",
    Failure.CUT_SHORT: "the search was cut short, so there may be one",
    Failure.OPEN_RULES: "the one that was found passes only under some of the rules; name them with --rules",
}


def _noun(edit: Edit) -> str:
    return "retain" if type(edit.instr) is ops.RcInc else "release"


def mistake(edit: Edit, function: Function) -> str:
    """What was wrong, going by the edit that puts it right."""
    what = f"{_noun(edit)} of {function.var_name(edit.instr.args[0])}"
    match edit:
        case Add():
            return f"a {what} is missing"
        case Remove():
            return f"a {what} is one too many"
        case Relocate():
            return f"a {what} is in the wrong place"
        case Recount():
            return f"a {what} adds {plural(edit.was, 'reference')} and not {edit.instr.count}"
        case _:
            assert_never(edit)


def headline(blamed: Blamed) -> str:
    """The mistake, then the fault that it leads to."""
    finding = blamed.finding
    function = blamed.listing.function if blamed.listing else None
    if not blamed.repair or not function or finding.kind is FindingKind.STRUCTURE:
        return finding.message
    mistakes = list(dict.fromkeys(mistake(edit, function) for edit in blamed.repair.edits))
    if len(mistakes) > 2:
        return f"{mistakes[0]}, among other mistakes, so {finding.message}"
    return f"{' and '.join(mistakes)}, so {finding.message}"


def edit_remarks(blamed: Blamed, *, named: bool = True) -> dict[int, str]:
    """For the rows that its repair touches."""
    function = blamed.listing.function if blamed.listing else None
    if not blamed.repair or not function:
        return {}
    remarks = {}
    for edit in blamed.repair.edits:
        match edit:
            case Add():
                whose = f" of {function.var_name(edit.instr.args[0])}" if named else ""
                remarks[function.written_row(edit.row)] = f"{_noun(edit)}{whose} missing above"
            case Remove():
                remarks[edit.row] = "one too many"
            case Relocate():
                remarks[function.written_row(edit.before)] = f"{_noun(edit)} belongs above"
                remarks[edit.row] = "in the wrong place"
            case Recount():
                remarks[edit.row] = f"should add {edit.instr.count}"
            case _:
                assert_never(edit)
    return remarks


def _place(function: Function, row: int) -> str:
    block = function.block_at(row)
    return f" in {function.block_name(block.id)}" if block else ""


def advice(edit: Edit, function: Function) -> str:
    new = text_of(edit.instr, function)
    old = function.row_text(edit.row)
    match edit:
        case Add():
            return f"add `{new}` before `{old}`{_place(function, edit.row)}"
        case Remove():
            return f"remove `{old}`{_place(function, edit.row)}"
        case Relocate():
            renamed = "" if new == old else f", as `{new}`"
            destination = f"`{function.row_text(edit.before)}`{_place(function, edit.before)}"
            return f"move `{old}`{_place(function, edit.row)} to before {destination}{renamed}"
        case Recount():
            return f"change `{old}`{_place(function, edit.row)} to `{new}`"
        case _:
            assert_never(edit)


def assurance(mended: Mended) -> str:
    others = len(mended.repairs) - 1
    company = f", together with this function's {plural(others, 'other repair')}" if others else ""
    result = "passes the result" if mended.is_clean else "finds no fault in the result, which stays unverified"
    return f"the checker {result}{company}"


def edit_lines(edit: Edit, listing: Listing, function: Function) -> Iterator[Line]:
    """As a diff, with the row that follows whatever is added."""

    def kept(row: int) -> Line:
        return line((f"{listing.file_line(row):>6} | ", "muted"), *ir_spans(function, function.written_row(row)))

    removed = line((f"{listing.file_line(edit.row):>6} - ", "removed"), *ir_spans(function, edit.row))
    added = line(("       + ", "added"), *ir_spans(*alone(edit.instr, function)))
    match edit:
        case Add():
            yield from (added, kept(edit.row))
        case Remove():
            yield removed
        case Relocate():
            yield from (removed, added, kept(edit.before))
        case Recount():
            yield from (removed, added)
        case _:
            assert_never(edit)


def consequence_text(finding: Finding, listing: Listing) -> str:
    where = f"line {listing.file_line(finding.row)}"
    if finding.severity is Severity.FAULT:
        return f"{finding.kind} at {where}: {finding.message}"
    return f"{where}: {finding.message}"
