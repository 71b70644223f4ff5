"""A census as lines."""

import math
from collections.abc import Iterator, Sequence
from typing import assert_never

from arctui.census.buckets import BucketFamily, Health, family_of, health_of, is_passing
from arctui.census.ledgers import Figures, Gap, objection
from arctui.census.model import CANNOT_ESTABLISH, Case
from arctui.census.ordering import by_cause
from arctui.census.provenance import WHOLE, Manifest, Share
from arctui.census.ratchet import ProgressVerdict
from arctui.census.standing import Drift, Standing
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.support.text import and_more, first_of, plural

_EXAMPLES = 4
_CAUSES = 10
_ALLOWED_IDS = 6


def bucket_role(bucket: str) -> str:
    health = health_of(bucket)
    match health:
        case Health.PASSING:
            return "clean"
        case Health.FAULTY:
            return "fault"
        case Health.OPEN:
            return "unverified"
        case _:
            assert_never(health)


def bucket_meaning(standing: Standing, bucket: str) -> str:
    family = family_of(bucket)
    return family.meaning if family and not standing.census.foreign else ""


def bucket_line(bucket: str, count: int, largest: int, bar_width: int = 12) -> Line:
    filled = math.ceil(count * bar_width / max(1, largest))
    role = bucket_role(bucket)
    bar = ("█" * filled).ljust(bar_width)
    return line((f"{count:>6,} ", "strong"), (f"{bar} ", role), (bucket, role), link=bucket)


def case_mark(standing: Standing, case: Case) -> Span:
    drift = standing.drift_of(case)
    match drift:
        case None:
            return "      ", ""
        case Drift.NEW:
            return "new   ", "fault"
        case Drift.STALE:
            return "stale ", "unverified"
        case Drift.FIXED:
            return "fixed ", "clean"
        case _:
            assert_never(drift)


def percent(part: int, whole: int) -> str:
    return f"{1000 * part // whole / 10}% ({part:,}/{whole:,})" if whole else "none to execute"


def reach_line(figures: Figures) -> Line:
    parts = (("constructs", figures.constructs), ("instructions", figures.instructions), ("RC ops", figures.rc_ops))
    return line(("reach: ", "muted"), " · ".join(f"{name} {percent(*counts)}" for name, counts in parts))


def disposition_of(standing: Standing, gap: Gap) -> str:
    ledger = standing.ledgers[gap.ledger]
    return ledger.entries[gap.name].disposition if ledger and gap.name in ledger.entries else ""


def gap_line(standing: Standing, gap: Gap) -> Line:
    disposition = disposition_of(standing, gap)
    if not standing.ledgers[gap.ledger]:
        mark = "  ", ""
    elif objection(disposition):
        mark = "✗ ", "fault"
    else:
        mark = "✓ ", "clean"
    size = f"  {plural(gap.size[0], 'instruction')}, {plural(gap.size[1], 'RC op')}" if gap.size else ""
    return line(mark, gap.name, (size, "unverified"), (f"  {disposition}", "muted"), link=gap)


def share_line(share: Share) -> Line:
    floor = "no floor" if share.floor is None else f"floor {share.floor}%"
    counts = f"independent {percent(share.independent, share.total)}, human-authored {share.human_authored:,}"
    corpus = "provenance" if share.corpus == WHOLE else f"provenance of {share.corpus}"
    role = "fault" if share.below_floor else ""
    return line((f"{corpus}: ", "muted"), f"{counts}, undeclared {share.undeclared:,}, ", (floor, role))


def provenance_lines(standing: Standing, wanted: str = "") -> LazyLines:
    manifest = standing.manifest or Manifest()
    head = list(map(share_line, standing.shares))
    declared = manifest.declared
    human = set(manifest.human_authored)
    names = [name for name in standing.documents if wanted in name]

    def make(at: int) -> Line:
        if at < len(head):
            return head[at]
        name = names[at - len(head)]
        generation = (f"generation {declared[name]:<3}", "muted") if name in declared else ("undeclared    ", "fault")
        author = "unknown"
        if name in declared and name in human:
            author = "human"
        elif declared.get(name):
            author = "model"
        return line(generation, (f"{author:<9}", "muted"), name)

    return LazyLines(len(head) + len(names), make)


def counted_passes(standing: Standing) -> tuple[int, int]:
    passing = standing.buckets.get(BucketFamily.AGREE.bucket(), [])
    return sum(1 for case in passing if case.counts_references), len(passing)


def summary_lines(standing: Standing) -> Iterator[Line]:
    census = standing.census
    why_partial = f" ({census.why_partial})" if census.partial else ""
    yield line(("n: ", "muted"), (f"{len(census.cases):,}", "strong"), why_partial)
    yield line(("engine: ", "muted"), (census.origin.label, "paths"), ("  checker: ", "muted"), census.checker_version)
    if census.foreign:
        return
    allowance = standing.baseline.buckets if standing.baseline else {}
    yield line(("standing allowance: ", "muted"), plural(sum(map(len, allowance.values())), "case"))
    yield from (
        line((f"  {bucket}: ", bucket_role(bucket)), ", ".join(first_of(ids, _ALLOWED_IDS)))
        for bucket, ids in allowance.items()
    )
    yield line(("passing programs that exercised reference counting: ", "muted"), percent(*counted_passes(standing)))
    if standing.figures:
        yield reach_line(standing.figures)
    yield from map(share_line, standing.shares)
    if standing.deleted:
        yield line(("recorded, and now gone: ", "unverified"), ", ".join(first_of(standing.deleted, 20)))
    if standing.newer_than_record:
        count = plural(standing.newer_than_record, "file")
        yield line((f"the record is too old to hold {count} with no @main; --record adds them", "unverified"))
    if standing.unenforced:
        yield line((f"not enforced: {', '.join(standing.unenforced)}; --adopt starts that", "unverified"))
    if census.probe:
        yield line(("probe: ", "muted"), ("holds", "clean") if census.probe.holds else ("FAILED", "fault"))
    yield line(("this census cannot establish:", "muted"))
    yield from (line((f"  · {limit}", "muted")) for limit in CANNOT_ESTABLISH)


def _progress_role(verdict: ProgressVerdict) -> str:
    match verdict:
        case ProgressVerdict.IMPROVED:
            return "clean"
        case ProgressVerdict.REGRESSED:
            return "fault"
        case ProgressVerdict.UNCHANGED:
            return "unverified"
        case _:
            assert_never(verdict)


def progress_lines(standing: Standing) -> Iterator[Line]:
    if progress := standing.progress:
        yield line(("progress: ", "muted"), (progress.verdict, _progress_role(progress.verdict)))
        for move in progress.moves:
            effect = f"  {move.effect}: {move.reason}" if move.reason else f"  {move.effect}"
            yield line(f"  {move.id}: {move.old or 'absent'} → {move.new or 'absent'}", (effect, "muted"))


def headline(standing: Standing) -> list[Span]:
    """What changed against the record or the older census. With neither, how many cases are at fault."""
    cases = plural(len(standing.census.cases), "case")
    if standing.progress:
        verdict = standing.progress.verdict
        return [(verdict, _progress_role(verdict)), (f": {len(standing.progress.moves):,} of {cases} moved", "")]
    if standing.baseline:
        drifts = standing.drifts
        told = ", ".join(f"{count:,} {drift.name.lower()}" for drift, count in drifts.items() if count)
        if drifts[Drift.NEW]:
            return [(f"✗ {told}", "fault"), (f" against the record, among {cases}", "")]
        if told:
            return [(f"? {told}", "unverified"), (f" against the record, among {cases}", "")]
        return [(f"No case has moved against the record, among {cases}", "strong")]
    faulty = {name: found for name, found in standing.buckets.items() if health_of(name) is Health.FAULTY}
    if not faulty:
        return [(f"No fault was found among {cases}", "strong")]
    largest = max(faulty, key=lambda name: len(faulty[name]))
    count = sum(map(len, faulty.values()))
    return [(f"✗ {count:,} of {cases} at fault", "fault"), (f"; {len(faulty[largest]):,} in {largest}", "")]


def cause_line(signature: str, cases: Sequence[Case]) -> Line:
    """It leads to its smallest case."""
    count = f"  {plural(len(cases), 'case')}", "muted"
    return line((signature, f"strong {bucket_role(cases[0].bucket)}"), count, link=cases[0])


def _example_lines(standing: Standing, cases: list[Case]) -> Iterator[Line]:
    causes = list(by_cause(cases).items())
    for signature, alike in causes[:_CAUSES]:
        if signature:
            yield line("       ", *cause_line(signature, alike).spans)
        for case in alike[:_EXAMPLES]:
            size = f"  {plural(case.lines, 'line')}" if case.lines else ""
            yield line("       ", case_mark(standing, case), case.id, (size, "muted"))
        if len(alike) > _EXAMPLES:
            yield line((f"             {and_more(len(alike) - _EXAMPLES)}", "muted"))
    if hidden := causes[_CAUSES:]:
        count = sum(len(alike) for _, alike in hidden)
        yield line((f"       … and {plural(count, 'case')} with {plural(len(hidden), 'other cause')}", "muted"))


def census_report(standing: Standing, problems: list[str]) -> Iterator[Line]:
    largest = max(map(len, standing.buckets.values()), default=0)
    for bucket, cases in standing.buckets.items():
        yield bucket_line(bucket, len(cases), largest, 24)
        if not is_passing(bucket):
            yield from _example_lines(standing, cases)
    yield line()
    yield from summary_lines(standing)
    yield from progress_lines(standing)
    yield Line(headline(standing))
    yield from (line(("✗ ", "fault"), problem) for problem in problems)
