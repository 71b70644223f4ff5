"""Findings and contracts as lines: compiler-style diagnostics, and rows for the app's tabs."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from arctui.analysis.findings import Finding, FindingKind, Severity, Verdict
from arctui.analysis.terms import ContractTerm, Level
from arctui.blame.judge import Blamed, FunctionJudgement, Judgement
from arctui.ir.model import Function
from arctui.report.highlight import ir_spans
from arctui.report.origin import origin_json
from arctui.report.steps import Place, notices
from arctui.report.styled import Line, Span, line
from arctui.support.text import plural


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


def landmarks(finding: Finding) -> dict[int, str]:
    """The rows that tell a finding's story, in the order in which they happen."""
    rows = {}
    if finding.born is not None:
        rows[finding.born] = "born here"
    if finding.last is not None:
        rows[finding.last] = _last_remark(finding)
    rows[finding.row] = finding.kind
    return rows


def _last_remark(finding: Finding) -> str:
    if finding.kind is FindingKind.LEAK:
        return "last owned here"
    if finding.severity is Severity.HINT:
        return "released here"
    return "given up here"


def witness_rows(function: Function, finding: Finding) -> list[int]:
    """The stops on the way to a finding: each branch that is taken, and each landmark."""
    marked = landmarks(finding)
    rows = [0] if finding.born == 0 else []
    for position, block in enumerate(finding.path, 1):
        label = function.label_rows[block]
        end = label + len(function.by_id[block].instrs)
        reached = finding.row if position == len(finding.path) else end
        rows += [row for row in range(label, reached + 1) if row in marked or row == end]
    return rows or list(marked)


def path_text(finding: Finding) -> str:
    blocks = [f"bb{block}" for block in finding.path]
    if len(blocks) > _LONGEST_PATH:
        blocks[_PATH_ENDS:-_PATH_ENDS] = [f"({len(blocks) - 2 * _PATH_ENDS} more)"]
    return " → ".join(blocks)


def story(blamed: Blamed) -> list[str]:
    finding = blamed.finding
    notes = []
    if finding.path:
        notes.append(f"path: {path_text(finding)}")
    if finding.latent:
        notes.append(LATENT)
    if blamed.introduced_by and len(blamed.history.checkpoints) > 1:
        notes.append(f"introduced by: {blamed.introduced_by}")
    if blamed.repaired_by:
        notes.append(f"repaired by: {blamed.repaired_by}")
    return notes


def location(blamed: Blamed) -> str:
    listing = blamed.listing
    return f"{listing.file}:{listing.file_line(blamed.finding.row)}" if listing else ""


def diagnostic(blamed: Blamed) -> Iterator[Line]:
    finding = blamed.finding
    listing = blamed.listing
    look = SEVERITIES[blamed.severity]
    if blamed.severity is Severity.DOUBT:
        yield line((look.word, look.role), (f": {finding.message}", "strong paths"))
    else:
        yield line((f"{look.word}[{finding.kind}]", look.role), (f": {finding.message}", "strong"))
    yield line(
        ("  --> ", "muted"), (location(blamed), "paths"), (f" in @{blamed.history.name} at {blamed.phase}", "muted")
    )
    if listing and listing.function and (finding.row or finding.born is not None):
        for row, remark in landmarks(finding).items():
            spans = ir_spans(listing.function, row)
            tail = (f"  ◂ {remark}", look.role if row == finding.row else "accent")
            yield line((f"{listing.file_line(row):>6} | ", "muted"), *spans, tail)
    for note in story(blamed):
        yield line(("       = ", "muted"), note)
    yield line()


def verdict_line(judgement: Judgement) -> Line:
    counts = Counter(function.verdict for function in judgement.functions)
    glyph, role = GLYPHS[judgement.verdict]
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in GLYPHS if counts[verdict])
    text = f": {plural(len(judgement.functions), 'function')} ({tally})"
    if judgement.left_out:
        text += f"; {judgement.left_out:,} more not checked"
    if judgement.gaps:
        text += f"; {plural(len(judgement.gaps), 'input')} not read whole"
    return line((f"{glyph} {judgement.verdict}", role), text)


def check_report(judgement: Judgement, hints: bool) -> Iterator[Line]:
    yield line(("origin: ", "muted"), judgement.capture.origin.label)
    yield from notices(judgement.capture)
    yield line()
    ranks = list(SEVERITIES)
    found = sorted(judgement.blamed, key=lambda blamed: ranks.index(blamed.severity))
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
        where = "" if blamed.history.name == current else f"@{blamed.history.name} "
        lines.append(
            line((f"{look.glyph} {finding.kind}: ", look.role), (where, "accent"), finding.message, link=blamed)
        )
        lines += [line((f"    {note}", "muted"), link=blamed) for note in reversed(story(blamed))]
    return lines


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


def finding_json(blamed: Blamed) -> dict[str, object]:
    finding = blamed.finding
    listing = blamed.listing

    def where(row: int | None) -> int | None:
        return listing.file_line(row) if listing and row is not None else None

    return {
        "kind": finding.kind,
        "function": blamed.history.name,
        "phase": blamed.phase,
        "file": listing.file if listing else None,
        "line": where(finding.row),
        "latent": finding.latent,
        "path": [f"bb{block}" for block in finding.path],
        "message": finding.message,
        "instruction": listing.function.row_text(finding.row) if listing and listing.function else None,
        "born_line": where(finding.born),
        "last_line": where(finding.last),
        "introduced_by": blamed.introduced_by or None,
        "repaired_by": blamed.repaired_by or None,
    }


def _function_json(judged: FunctionJudgement) -> dict[str, object]:
    files = (point.listing.file for point in judged.history.checkpoints if point.listing)
    return {"name": judged.history.name, "file": next(files, None), "verdict": judged.verdict}


def check_json(judgements: list[Judgement], verdict: Verdict) -> dict[str, object]:
    found = [blamed for judgement in judgements for blamed in judgement.blamed]

    def listed(severity: Severity) -> list[dict[str, object]]:
        return [finding_json(blamed) for blamed in found if blamed.severity is severity]

    return {
        "verdict": verdict,
        "findings": listed(Severity.FAULT),
        "unverified": listed(Severity.DOUBT),
        "notes": listed(Severity.NOTE),
        "hints": listed(Severity.HINT),
        "functions": [_function_json(judged) for judgement in judgements for judged in judgement.functions],
        "not_checked": sum(judgement.left_out for judgement in judgements),
        "problems": [gap for judgement in judgements for gap in judgement.gaps],
        "origins": [origin_json(judgement.capture.origin) for judgement in judgements],
    }
