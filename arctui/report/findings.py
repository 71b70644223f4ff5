"""Findings and contracts as lines: compiler-style diagnostics, and rows for the app's tabs."""

from collections import Counter
from collections.abc import Iterator

from arctui.analysis.findings import LEAK, Finding, Verdict
from arctui.analysis.oracle import Cell
from arctui.blame.judge import Blamed, Judgement
from arctui.ir.model import Function
from arctui.report.highlight import ir_spans
from arctui.report.origin import origin_json
from arctui.report.steps import Place, notices
from arctui.report.styled import Line, Span, line
from arctui.support.text import plural

GLYPHS: dict[Verdict, Span] = {"clean": ("✓", "clean"), "fault": ("✗", "fault"), "unverified": ("?", "unverified")}
SEVERITIES: dict[str, tuple[str, str, str]] = {
    "fault": ("error", "✗", "fault"),
    "doubt": ("unverified", "?", "unverified"),
    "note": ("note", "·", "muted"),
    "hint": ("hint", "·", "muted"),
}
LATENT = "latent: this value owns no heap memory, but the same placement corrupts one that does"


def landmarks(finding: Finding) -> dict[int, str]:
    """The rows that tell a finding's story, in the order in which they happen."""
    last = (
        "last owned here"
        if finding.kind == LEAK
        else "released here"
        if finding.severity == "hint"
        else "given up here"
    )
    rows = {finding.born: "born here", finding.last: last, finding.row: finding.kind}
    return {row: word for row, word in rows.items() if row is not None}


def witness_rows(function: Function, finding: Finding) -> list[int]:
    """The stops on the way to a finding: each branch that is taken, and each landmark."""
    marked, rows = landmarks(finding), [0] if finding.born == 0 else []
    for position, block in enumerate(finding.path):
        label = function.label_rows[block]
        end = label + len(function.by_id[block].instrs)
        last = position == len(finding.path) - 1
        rows += (row for row in range(label, (finding.row if last else end) + 1) if row in marked or row == end)
    return rows or list(marked)


def path_text(finding: Finding) -> str:
    blocks = [f"bb{block}" for block in finding.path]
    return " → ".join(blocks if len(blocks) <= 24 else [*blocks[:10], f"({len(blocks) - 20} more)", *blocks[-10:]])


def story(blamed: Blamed) -> list[str]:
    finding = blamed.finding
    notes = [f"path: {path_text(finding)}"] * bool(finding.path) + [LATENT] * finding.latent
    if blamed.introduced_by and len(blamed.history.checkpoints) > 1:
        notes.append(f"introduced by: {blamed.introduced_by}")
    return notes + [f"repaired by: {blamed.repaired_by}"] * bool(blamed.repaired_by)


def location(blamed: Blamed) -> str:
    listing = blamed.listing
    return f"{listing.file}:{listing.file_line(blamed.finding.row)}" if listing else ""


def diagnostic(blamed: Blamed) -> Iterator[Line]:
    finding, listing = blamed.finding, blamed.listing
    word, _, role = SEVERITIES[blamed.severity]
    kind = "" if blamed.severity == "doubt" else f"[{finding.kind}]"
    yield line(
        (word + kind, role), (f": {finding.message}", "strong paths" if blamed.severity == "doubt" else "strong")
    )
    yield line(
        ("  --> ", "muted"), (location(blamed), "paths"), (f" in @{blamed.history.name} at {blamed.phase}", "muted")
    )
    if listing and listing.function and (finding.row or finding.born is not None):
        for row, remark in landmarks(finding).items():
            spans = ir_spans(listing.function, row)
            tail = (f"  ◂ {remark}", role if row == finding.row else "accent")
            yield line((f"{listing.file_line(row):>6} | ", "muted"), *spans, tail)
    yield from (line(("       = ", "muted"), note) for note in story(blamed))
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
        _, glyph, role = SEVERITIES[blamed.severity]
        where = f"@{blamed.history.name} " * (blamed.history.name != current)
        lines.append(
            line((f"{glyph} {blamed.finding.kind}: ", role), (where, "accent"), blamed.finding.message, link=blamed)
        )
        lines += (line((f"    {note}", "muted"), link=blamed) for note in reversed(story(blamed)))
    return lines


def contract_lines(function: Function, cells: list[Cell]) -> list[Line]:
    lines = [line((f"  {'':<16}{'':<16}{'inferred':<14}{'realized':<14}evidence", "muted"))]
    for cell in cells:
        glyph, role = ("✗", "fault") if cell.gap > 0 and cell.binding else ("·", "muted") if cell.gap else (" ", "")
        evidence = "" if cell.evidence is None else function.row_text(cell.evidence)
        values = [(f"{value or 'unknown':<14}", role if value else "muted") for value in (cell.inferred, cell.realized)]
        spans = [(f"{glyph} ", role), (f"{cell.subject:<16}", "accent"), (f"{cell.dimension:<16}", ""), *values]
        lines.append(line(*spans, evidence, link=Place(after=cell.evidence or 0)))
    return lines


def finding_json(blamed: Blamed) -> dict[str, object]:
    finding, listing = blamed.finding, blamed.listing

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


def check_json(judgements: list[Judgement], verdict: Verdict) -> dict[str, object]:
    found = [blamed for judgement in judgements for blamed in judgement.blamed]
    groups = {"findings": "fault", "unverified": "doubt", "notes": "note", "hints": "hint"}
    return {
        "verdict": verdict,
        **{key: [finding_json(b) for b in found if b.severity == severity] for key, severity in groups.items()},
        "functions": [
            {
                "name": f.history.name,
                "file": next((c.listing.file for c in f.history.checkpoints if c.listing), None),
                "verdict": f.verdict,
            }
            for judgement in judgements
            for f in judgement.functions
        ],
        "not_checked": sum(judgement.left_out for judgement in judgements),
        "problems": [gap for judgement in judgements for gap in judgement.gaps],
        "origins": [origin_json(judgement.capture.origin) for judgement in judgements],
    }
