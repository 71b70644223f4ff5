"""Findings and contracts as lines: compiler-style diagnostics, and rows for the app's tabs."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from arctui.analysis.findings import Finding, FindingKind, Severity, Verdict, faults_among
from arctui.analysis.terms import ContractTerm, Level
from arctui.blame.judge import Blamed, Judgement
from arctui.history.judgement import BlamedCommit
from arctui.ir import ops
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.repair.model import Failure, Mended
from arctui.report.commits import commit_section
from arctui.report.highlight import ir_spans
from arctui.report.ledgers import Waypoint, entry_text, row_remarks, stops_of
from arctui.report.notices import notices
from arctui.report.places import Place
from arctui.report.repairs import (
    FAILURES,
    advice,
    assurance,
    consequence_text,
    edit_lines,
    edit_remarks,
    headline,
)
from arctui.report.rules import rules_lines, short_rules
from arctui.report.styled import Line, Span, line
from arctui.support.text import first_of, plural


class SeverityLook(Struct, frozen=True):
    word: str
    glyph: str
    role: str


GLYPHS: dict[Verdict, Span] = {
    Verdict.CLEAN: ("✓", "clean"),
    Verdict.FAULT: ("✗", "fault"),
    Verdict.UNVERIFIED: ("?", "unverified"),
}
SEVERITIES = {
    Severity.FAULT: SeverityLook("error", "✗", "fault"),
    Severity.DOUBT: SeverityLook("unverified", "?", "unverified"),
    Severity.NOTE: SeverityLook("note", "·", "muted"),
    Severity.HINT: SeverityLook("hint", "·", "muted"),
}
"""In the order in which findings are listed."""
LATENT = "latent: this value owns no heap memory, but the same placement corrupts one that does"
_LONGEST_PATH = 24
_PATH_ENDS = 10
_LONGEST_LEDGER = 60
_SHOWN_CONSEQUENCES = 10
_SHOWN_COMMITS = 3
_LEDGER_WIDTH = 8


def in_order(found: Iterable[Blamed]) -> list[Blamed]:
    """The gravest first. Copies lead the hints, and those in loops lead the copies."""
    ranks = list(SEVERITIES)

    def rank(blamed: Blamed) -> tuple[int, bool, bool]:
        return ranks.index(blamed.severity), not blamed.finding.in_loop, blamed.finding.kind is not FindingKind.COPY

    return sorted(found, key=rank)


def remarks_of(blamed: Blamed) -> dict[int, str]:
    """What to say beside each row that has a part in a finding."""
    remarks = {finding.row: f"then {finding.kind}" for finding in faults_among(blamed.consequences)}
    remarks |= row_remarks(blamed.finding)
    for row, remark in edit_remarks(blamed).items():
        remarks[row] = f"{remark}; {remarks[row]}" if row in remarks else remark
    return remarks


def witness_rows(function: Function, finding: Finding) -> list[int]:
    """The stops on the way to a finding: each branch that is taken, each landmark, and each row of its ledger."""
    marked = row_remarks(finding)
    rows = [0] if finding.born == 0 else []
    for position, block in enumerate(finding.path, 1):
        label = function.label_rows[block]
        end = label + len(function.by_id[block].instrs)
        reached = finding.row if position == len(finding.path) else end
        rows += [row for row in range(label, reached + 1) if row in marked or row == end]
    return [row for row in rows if row not in function.unwritten_rows] or list(marked)


def path_text(finding: Finding, function: Function) -> str:
    blocks = function.path_names(finding.path)
    if len(blocks) > _LONGEST_PATH:
        blocks[_PATH_ENDS:-_PATH_ENDS] = [f"({len(blocks) - 2 * _PATH_ENDS} more)"]
    return " → ".join(blocks)


def _has_culprit(blamed: Blamed) -> bool:
    """A lone checkpoint says nothing of the passes before it."""
    return bool(blamed.introduced_by) and (len(blamed.history.checkpoints) > 1 or isinstance(blamed, BlamedCommit))


def story(blamed: Blamed) -> list[str]:
    finding = blamed.finding
    notes = []
    if finding.path and blamed.listing and blamed.listing.function:
        notes.append(f"path: {path_text(finding, blamed.listing.function)}")
    if blamed.is_latent:
        notes.append(LATENT)
    if _has_culprit(blamed):
        notes.append(f"{'blessed' if isinstance(blamed, BlamedCommit) else 'introduced'} by: {blamed.introduced_by}")
    if blamed.repaired_by:
        notes.append(f"repaired by: {blamed.repaired_by}")
    if isinstance(blamed.mending, Failure):
        notes.append(f"no repair: {FAILURES[blamed.mending]}")
    return notes


def location(blamed: Blamed) -> str:
    listing = blamed.listing
    return f"{listing.file}:{listing.file_line(blamed.row)}" if listing else ""


def title_of(blamed: Blamed) -> str:
    """A copy is for whoever wrote the source, so it goes under the definition that its function was made from."""
    history = blamed.history
    if blamed.finding.kind is not FindingKind.COPY or not blamed.listing:
        return history.title
    dialect = blamed.listing.dialect
    return dialect.sigil + dialect.written_as(history.name)


def diagnostic(blamed: Blamed, *, by_row: bool = False) -> Iterator[Line]:
    """`by_row` numbers IR as a stepper beside it does, and not by the lines of its file or source."""
    finding = blamed.finding
    listing = blamed.listing
    numbered = Listing(listing.dialect, listing.text, listing.file, 1) if listing and by_row else listing
    look = SEVERITIES[blamed.severity]
    if blamed.severity is Severity.DOUBT:
        yield line((look.word, look.role), (f": {finding.message}", "strong paths"))
    else:
        yield line((f"{look.word}[{finding.kind}]", look.role), (f": {headline(blamed)}", "strong"))
    yield line(("  --> ", "muted"), (location(blamed), "paths"), (f" in {title_of(blamed)} at {blamed.phase}", "muted"))
    if numbered and listing and listing.function and (finding.row or finding.born is not None):
        yield from _ledger_lines(blamed, numbered, listing.function)
    for note in story(blamed):
        yield _note(note)
    if numbered and listing and listing.function and blamed.repair and isinstance(blamed.mending, Mended):
        yield _note(f"repair ({assurance(blamed.mending)}):")
        for edit in blamed.repair.edits:
            yield from edit_lines(edit, numbered, listing.function)
        yield from map(_note, _also_cleared(blamed, listing))
    yield line()


def _note(text: str) -> Line:
    return line(("       = ", "muted"), text)


def _also_cleared(blamed: Blamed, listing: Listing) -> list[str]:
    texts = [f"also clears {consequence_text(finding, listing)}" for finding in blamed.consequences]
    return first_of(texts, _SHOWN_CONSEQUENCES)


def _ledger_lines(blamed: Blamed, listing: Listing, function: Function) -> list[Line]:
    """A ledger that is cut keeps both its ends."""
    finding = blamed.finding

    def stop_line(stop: Waypoint) -> Line:
        spans = ir_spans(function, stop.row)
        if finding.ledger:
            change = entry_text(stop.entry) if stop.entry else ""
            spans = [(f"{change:<{_LEDGER_WIDTH}}", "changed"), *spans]
        if stop.remark:
            spans.append(
                (f"  ◂ {stop.remark}", SEVERITIES[blamed.severity].role if stop.row == finding.row else "accent")
            )
        return line((f"{listing.file_line(stop.row):>6} | ", "muted"), *spans)

    stops = stops_of(finding, function)
    hidden = len(stops) - _LONGEST_LEDGER
    if hidden <= 0:
        return list(map(stop_line, stops))
    half = _LONGEST_LEDGER // 2
    gap = line((f"     … | {plural(hidden, 'more row')}; --json lists them", "muted"))
    return [*map(stop_line, stops[:half]), gap, *map(stop_line, stops[-half:])]


def fault_answer(faults: list[Blamed], position: int = 0) -> list[Span]:
    """One fault, its place and its cause, in a sentence."""
    blamed = faults[position]
    count = f" ({position + 1} of {len(faults):,})" if len(faults) > 1 else ""
    spans = [(f"✗ {blamed.finding.kind}{count}", "fault"), (" in ", ""), (blamed.history.title, "accent")]
    if isinstance(blamed, BlamedCommit):
        hedge = " or earlier" if blamed.may_be_older else ""
        spans += (", blessed by ", ""), (blamed.blessed_by.label + hedge, "strong")
    elif _has_culprit(blamed):
        spans += (", from ", ""), (blamed.introduced_by, "strong")
    return [*spans, (f": {headline(blamed)}", "")]


def copies_of(judgement: Judgement) -> list[Blamed]:
    """Those in loops first."""
    return in_order(each for each in judgement.blamed if each.finding.kind is FindingKind.COPY)


def copy_answer(verdict: Verdict, copies: list[Blamed], position: int = 0) -> list[Span]:
    """With no fault, a copy is what there is to tell."""
    blamed = copies[position]
    glyph, role = GLYPHS[verdict]
    count = f" ({position + 1} of {len(copies):,})" if len(copies) > 1 else ""
    return [
        (f"{glyph} {verdict}", role),
        (", but a ", ""),
        (f"copy{count}", "unverified"),
        (" in ", ""),
        (title_of(blamed), "accent"),
        (f": {blamed.finding.message}", ""),
    ]


def verdict_line(judgement: Judgement) -> Line:
    counts = judgement.counts
    glyph, role = GLYPHS[judgement.verdict]
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in GLYPHS if counts[verdict])
    text = f": {plural(counts.total(), 'function')} ({tally})"
    if hidden := judgement.unlisted.total() - judgement.unlisted[Verdict.CLEAN]:
        text += f"; {hidden:,} more that are not clean are not listed"
    if judgement.left_out:
        text += f"; {judgement.left_out:,} more not checked"
    if judgement.gaps:
        text += f"; {plural(len(judgement.gaps), 'input')} not read whole"
    if past := [each for each in judgement.blamed if isinstance(each, BlamedCommit) and each.repaired_by]:
        labels = first_of(list(dict.fromkeys(each.blessed_by.label for each in past)), _SHOWN_COMMITS)
        text += f"; {plural(len(past), 'earlier fault')}, blessed by {', '.join(labels)}"
    if copies := copies_of(judgement):
        text += f"; {plural(len(copies), 'copy hint')}"
    if judgement.rules:
        text += f"; rules: {short_rules(judgement.rules)}"
    return line((f"{glyph} {judgement.verdict}", role), text)


def check_report(judgement: Judgement, hints: bool) -> Iterator[Line]:
    yield line(("origin: ", "muted"), judgement.capture.origin.label)
    yield from rules_lines(judgement.rules)
    yield from notices(judgement.capture)
    yield from commit_section(judgement.capture)
    yield line()
    found = in_order(judgement.blamed)
    shown = [blamed for blamed in found if hints or not blamed.is_conservative_contract]
    for blamed in shown:
        yield from diagnostic(blamed)
    if len(shown) < len(found):
        yield line(
            (f"{plural(len(found) - len(shown), 'conservative contract')} not shown; --hints lists them", "muted")
        )
    yield verdict_line(judgement)


def finding_lines(found: list[Blamed], current: str) -> list[Line]:
    """For the Findings tab. Each row links to its finding."""
    lines = []
    for blamed in found:
        finding = blamed.finding
        look = SEVERITIES[blamed.severity]
        where = "" if blamed.history.name == current else f"{title_of(blamed)} "
        lines.append(
            line((f"{look.glyph} {finding.kind}: ", look.role), (where, "accent"), headline(blamed), link=blamed)
        )
        lines += [line((f"    {note}", "muted"), link=blamed) for note in _tab_notes(blamed)]
    return lines


def _tab_notes(blamed: Blamed) -> list[str]:
    listing = blamed.listing
    notes = story(blamed)[::-1]
    if not listing or not listing.function:
        return notes
    function = listing.function
    if blamed.finding.ledger:
        entries = [f"{entry_text(entry)} {_brief(function, entry.row)}" for entry in blamed.finding.ledger]
        notes.append(f"ledger: {'; '.join(first_of(entries, _LONGEST_LEDGER))}")
    edits = [f"repair: {advice(edit, function)}" for edit in blamed.repair.edits] if blamed.repair else []
    return [*edits, *notes, *_also_cleared(blamed, listing)]


def _brief(function: Function, row: int) -> str:
    instr = function.instr_at(row)
    block = function.block_at(row)
    if not instr or not block:
        return "on entry"
    dialect = function.dialect
    what = f"{dialect.sigil}{instr.callee}" if isinstance(instr, ops.DirectCall) else dialect.op_name(function, instr)
    return f"at {what} in {function.block_name(block.id)}"


def contract_lines(function: Function, terms: list[ContractTerm]) -> list[Line]:
    heading = line((f"  {'':<16}{'':<16}{'inferred':<14}{'realized':<14}evidence", "muted"))
    return [heading, *(_term_line(function, term) for term in terms)]


def _term_line(function: Function, term: ContractTerm) -> Line:
    glyph, role = _term_glyph(term)
    return line(
        (f"{glyph} ", role),
        (f"{term.subject:<16}", "accent"),
        (f"{term.dimension:<16}", ""),
        _level_span(term.inferred, role),
        _level_span(term.realized, role),
        "" if term.evidence is None else function.row_text(term.evidence),
        link=Place(after=term.evidence or 0),
    )


def _term_glyph(term: ContractTerm) -> Span:
    if term.is_broken:
        return "✗", "fault"
    if term.gap:
        return "·", "muted"
    return " ", ""


def _level_span(level: Level | None, role: str) -> Span:
    if level is None:
        return f"{'unknown':<14}", "muted"
    return f"{level:<14}", role
