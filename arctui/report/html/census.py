"""The report of a census."""

from arctui.census.buckets import Health, health_of, is_passing
from arctui.census.model import Case
from arctui.census.ordering import Order, by_cause
from arctui.census.standing import Standing
from arctui.report import census
from arctui.report.census_table import function_of
from arctui.report.html.page import Page, Section, Table, TableRow
from arctui.report.styled import line
from arctui.support.text import plural


def census_page(standing: Standing, problems: list[str], title: str, command: str) -> Page:
    if problems:
        verdict = f"✗ {len(problems):,} to resolve", "fault"
    else:
        verdict = None
    moved = [case for case in (*standing.census.cases, *standing.stale) if standing.drift_of(case)]
    reach = [census.reach_line(standing.figures)] if standing.figures else []
    largest = max(map(len, standing.buckets.values()), default=1)
    sections = [
        Section("Problems", [line((text, "fault paths")) for text in problems]),
        Section(
            "Against the record",
            [line(census.case_mark(standing, case), f"{case.id}: {case.bucket}") for case in moved],
        ),
        *(_bucket_section(standing, bucket, largest) for bucket in standing.buckets),
        Section("Summary", [*census.summary_lines(standing), *census.progress_lines(standing)]),
        Section(
            "Reach, and what was not reached",
            reach + [census.gap_line(standing, gap) for gap in standing.gaps],
            open=False,
        ),
        Section("Provenance", census.provenance_lines(standing), open=False),
    ]
    return Page(title, verdict, standing.census.origin.label, command, sections, answer=census.headline(standing))


def _bucket_section(standing: Standing, bucket: str, largest: int) -> Section:
    cases = standing.buckets[bucket]
    lines = [line((census.bucket_meaning(standing, bucket), "muted"))]
    if is_passing(bucket):
        for case in sorted(cases, key=lambda case: (case.lines, case.id)):
            size = f"  {plural(case.lines, 'line')}" if case.lines else ""
            lines.append(line(census.case_mark(standing, case), case.id, (size, "muted")))
    title = f"{len(cases):,} {bucket}"
    return Section(
        title,
        lines,
        open=health_of(bucket) is Health.FAULTY,
        share=len(cases) / largest,
        role=census.bucket_role(bucket),
        table=None if is_passing(bucket) else _table(standing, cases),
    )


def _table(standing: Standing, cases: list[Case]) -> Table:
    def row(case: Case) -> TableRow:
        drift, role = census.case_mark(standing, case)
        size = str(case.lines or ""), "muted"
        where = (case.phase, ""), (function_of(case), "callee")
        return TableRow([(drift.strip(), role), (case.id, ""), size, *where, (case.why, "")], case.evidence)

    groups = [
        (census.cause_line(signature, alike) if signature else None, list(map(row, alike)))
        for signature, alike in by_cause(cases).items()
    ]
    return Table(list(Order), groups)
