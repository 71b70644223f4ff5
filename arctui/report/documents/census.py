"""`census`."""

from msgspec import Struct

from arctui.captures.model import OriginFacts
from arctui.census.buckets import is_passing
from arctui.census.ledgers import Figures
from arctui.census.model import CANNOT_ESTABLISH
from arctui.census.ordering import by_cause
from arctui.census.provenance import Share
from arctui.census.ratchet import Progress
from arctui.census.standing import Standing
from arctui.report.census import counted_passes
from arctui.report.documents.base import Document, origin_entry


class ProbeEntry(Struct):
    """Whether a planted failure would be noticed."""

    classified: bool
    dropped_by_record: bool
    fails_check: bool
    holds: bool


class CensusCause(Struct):
    """The cases of one bucket that fail in the same way."""

    signature: str | None
    """Null for those whose cause is not known."""
    bucket: str
    cases: list[str]
    """Their ids, the smallest program first."""


class CensusDocument(Document):
    n: int
    buckets: dict[str, list[str]]
    """Each bucket's case ids."""
    problems: list[str]
    engine: str
    origin: OriginFacts
    deleted: list[str]
    checker_version: str
    allowance: dict[str, list[str]]
    """The failing cases that the record allows, by bucket."""
    passing_with_rc: int
    probe: ProbeEntry | None
    reach: Figures | None
    provenance: list[Share]
    not_enforced: list[str]
    cannot_establish: list[str]
    progress: Progress | None
    evidence: dict[str, list[str]]
    """For each case that does not pass."""
    causes: list[CensusCause]


def census_document(standing: Standing, problems: list[str]) -> CensusDocument:
    census = standing.census
    probe = census.probe
    return CensusDocument(
        n=len(census.cases),
        buckets={bucket: [case.id for case in cases] for bucket, cases in standing.buckets.items()},
        problems=problems,
        engine=census.origin.engine,
        origin=origin_entry(census.origin),
        deleted=standing.deleted,
        checker_version=census.checker_version,
        allowance=standing.baseline.buckets if standing.baseline else {},
        passing_with_rc=counted_passes(standing)[0],
        probe=ProbeEntry(probe.classified, probe.dropped_by_record, probe.fails_check, probe.holds) if probe else None,
        reach=standing.figures,
        provenance=standing.shares,
        not_enforced=list(standing.unenforced),
        cannot_establish=list(CANNOT_ESTABLISH),
        progress=standing.progress,
        evidence={case.id: list(case.evidence) for case in census.cases if not is_passing(case.bucket)},
        causes=[
            CensusCause(signature or None, bucket, [case.id for case in cases])
            for bucket, members in standing.buckets.items()
            if not is_passing(bucket)
            for signature, cases in by_cause(members).items()
        ],
    )
