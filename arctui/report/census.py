"""A census as lines and as JSON."""

from collections.abc import Iterator

from msgspec.structs import asdict

from arctui.census.ledgers import Figures, Gap, objection
from arctui.census.model import AGREE, CANNOT_ESTABLISH, FAMILIES, PASSING, STATIC_FAULT, Case, family
from arctui.census.provenance import Manifest, Share
from arctui.census.standing import Standing
from arctui.report.origin import origin_json
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.support.text import first_of, plural

_DANGEROUS = [*list(FAMILIES)[: list(FAMILIES).index("unconfirmed-alarm")], STATIC_FAULT]
_EXAMPLES = 4


def bucket_role(bucket: str) -> str:
    return "clean" if bucket in PASSING else "fault" if family(bucket) in _DANGEROUS else "unverified"


def bucket_line(bucket: str, count: int, largest: int, width: int, bar: int = 12) -> Line:
    filled, role = -(-count * bar // max(1, largest)), bucket_role(bucket)
    return line(
        (f"{count:>6,} ", "strong"), (f"{'█' * filled:<{bar}} ", role), (f"{bucket:<{width}}", role), link=bucket
    )


def case_mark(standing: Standing, case: Case) -> Span:
    if case.id in standing.fixed:
        return "fixed ", "clean"
    if not case.digest and case in standing.stale:
        return "stale ", "unverified"
    return ("new   ", "fault") if case.id in standing.new else ("      ", "")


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
    mark = (
        ("  ", "")
        if not standing.ledgers[gap.ledger]
        else ("✗ ", "fault")
        if objection(disposition)
        else ("✓ ", "clean")
    )
    size = f"  {plural(gap.size[0], 'instruction')}, {plural(gap.size[1], 'RC op')}" if gap.size else ""
    return line(mark, gap.name, (size, "unverified"), (f"  {disposition}", "muted"), link=gap)


def share_line(share: Share) -> Line:
    floor = "no floor" if share.floor is None else f"floor {share.floor}%"
    counts = f"independent {percent(share.independent, share.total)}, human-authored {share.human_authored:,}"
    corpus = "provenance" if share.corpus == "." else f"provenance of {share.corpus}"
    return line(
        (f"{corpus}: ", "muted"), f"{counts}, undeclared {share.undeclared:,}, ", (floor, "fault" * share.below_floor)
    )


def provenance_lines(standing: Standing, wanted: str = "") -> LazyLines:
    manifest = standing.manifest or Manifest()
    head, declared, human = list(map(share_line, standing.shares)), manifest.declared, set(manifest.human_authored)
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
    passing = standing.buckets.get(AGREE, [])
    return sum(case.counts_references for case in passing), len(passing)


def summary_lines(standing: Standing) -> Iterator[Line]:
    census = standing.census
    yield line(("n: ", "muted"), (f"{len(census.cases):,}", "strong"), f" ({census.partial})" * bool(census.partial))
    yield line(("engine: ", "muted"), (census.origin.label, "paths"), ("  checker: ", "muted"), census.checker_version)
    if census.foreign:
        return
    allowance = [(bucket, ids) for bucket, ids in standing.baseline.buckets.items()] if standing.baseline else []
    yield line(("standing allowance: ", "muted"), plural(sum(len(ids) for _, ids in allowance), "case"))
    yield from (line((f"  {bucket}: ", bucket_role(bucket)), ", ".join(ids)) for bucket, ids in allowance)
    yield line(("passing programs that exercised reference counting: ", "muted"), percent(*counted_passes(standing)))
    yield from [reach_line(standing.figures)] if standing.figures else ()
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


def progress_lines(standing: Standing) -> Iterator[Line]:
    if progress := standing.progress:
        role = {"improved": "clean", "regressed": "fault"}.get(progress.verdict, "unverified")
        yield line(("progress: ", "muted"), (progress.verdict, role))
        for move in progress.moves:
            effect = f"  {move.effect}" + f": {move.reason}" * bool(move.reason)
            yield line(f"  {move.id}: {move.old or 'absent'} → {move.new or 'absent'}", (effect, "muted"))


def census_report(standing: Standing, problems: list[str]) -> Iterator[Line]:
    largest = max(map(len, standing.buckets.values()), default=0)
    for bucket, cases in standing.buckets.items():
        yield bucket_line(bucket, len(cases), largest, 0, 24)
        shown = cases[:_EXAMPLES] if bucket not in PASSING else []
        yield from (line("       ", case_mark(standing, case), (case.id, "muted")) for case in shown)
        yield from [line((f"             … and {len(cases) - len(shown):,} more", "muted"))] * (
            0 < len(shown) < len(cases)
        )
    yield line()
    yield from summary_lines(standing)
    yield from progress_lines(standing)
    yield from (line(("✗ ", "fault"), problem) for problem in problems)


def census_json(standing: Standing, problems: list[str]) -> dict[str, object]:
    census = standing.census
    return {
        "n": len(census.cases),
        "buckets": {bucket: [case.id for case in cases] for bucket, cases in standing.buckets.items()},
        "problems": problems,
        "engine": census.origin.engine,
        "origin": origin_json(census.origin),
        "deleted": standing.deleted,
        "checker_version": census.checker_version,
        "allowance": standing.baseline.buckets if standing.baseline else {},
        "passing_with_rc": counted_passes(standing)[0],
        "probe": census.probe and {**asdict(census.probe), "holds": census.probe.holds},
        "reach": standing.figures,
        "provenance": standing.shares,
        "not_enforced": standing.unenforced,
        "cannot_establish": CANNOT_ESTABLISH,
        "progress": standing.progress,
        "evidence": {case.id: case.evidence for case in census.cases if case.bucket not in PASSING},
    }
