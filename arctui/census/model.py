"""A census and its cases."""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import assert_never

from msgspec import Struct

from arctui import __version__
from arctui.captures.model import Origin
from arctui.census.buckets import BucketFamily, family_of, is_passing, rank
from arctui.targets.registry import source_suffixes

CANNOT_ESTABLISH = (
    "that either back end is right: they can agree on a wrong result, unless the program states what it expects",
    "anything about paths that no case executed",
    "that the corpus is representative, or independent of whoever wrote the checker",
)


class Coverage(Struct, frozen=True, array_like=True):
    instructions: int
    unexecuted: int
    rc_ops: int
    unexecuted_rc_ops: int


class Case(Struct, omit_defaults=True):
    id: str
    bucket: str
    digest: str = ""
    """Of the document, so that an edit is not taken for a fix."""
    evidence: list[str] = []
    counts_references: bool = False
    constructs: list[str] = []
    coverage: dict[str, Coverage] = {}
    lines: int = 0
    """Of the document. Like the fields after it, a record may lack it."""
    signature: str = ""
    """What cases with one cause share. A passing case has none."""
    reason: str = ""
    phase: str = ""
    function: str = ""

    @property
    def family(self) -> BucketFamily | None:
        return family_of(self.bucket)

    @property
    def why(self) -> str:
        """A record with no reasons may still have evidence."""
        if self.reason or is_passing(self.bucket):
            return self.reason
        return next(iter(self.evidence), "")

    @property
    def document(self) -> str:
        return document_of(self.id)


class Judged(Struct):
    """What came of one document."""

    cases: list[Case]
    finished: bool = True
    """False if another try might go otherwise."""
    unread: list[str] = []


def digest_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def document_of(case_id: str) -> str:
    """A test's id is its file's, two colons, and its name."""
    if "::" in case_id:
        for suffix in source_suffixes():
            file, marker, _ = case_id.rpartition(f"{suffix}::")
            if marker:
                return file + suffix
    return case_id


class Probe(Struct, frozen=True):
    classified: bool
    dropped_by_record: bool
    fails_check: bool

    @property
    def holds(self) -> bool:
        return self.classified and self.dropped_by_record and self.fails_check


class Incomplete(Enum):
    """Why a census is not of the whole corpus."""

    FILTERED = auto()
    SHARDED = auto()
    RUNNING = auto()

    def describe(self, shard: tuple[int, int] | None) -> str:
        match self:
            case Incomplete.FILTERED:
                return "a filter was given"
            case Incomplete.SHARDED:
                number, count = shard or (1, 1)
                return f"shard {number} of {count}"
            case Incomplete.RUNNING:
                return "still working"
            case _:
                assert_never(self)


class Census(Struct):
    origin: Origin
    checker_version: str
    cases: list[Case] = []
    probe: Probe | None = None
    partial: Incomplete | None = None
    shard: tuple[int, int] | None = None
    foreign: bool = False
    """Another project's published census, with its own buckets."""
    unread: list[str] = []
    static_cases: bool = False
    """False for a census from before an `.arc` file with no @main was a case."""

    def known_to(self, has_static_cases: bool) -> list[Case]:
        """The cases that a record can be held to. A fault counts even against one that never looked for it."""
        if has_static_cases:
            return self.cases
        unrecorded = BucketFamily.STATIC_CLEAN, BucketFamily.STATIC_UNVERIFIED
        return [case for case in self.cases if case.family not in unrecorded]

    @property
    def why_partial(self) -> str:
        return self.partial.describe(self.shard) if self.partial else ""


def by_bucket(cases: Iterable[Case]) -> dict[str, list[Case]]:
    buckets: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        buckets[case.bucket].append(case)
    ordered = sorted(buckets, key=lambda bucket: (rank(bucket), bucket))
    return {bucket: sorted(buckets[bucket], key=lambda case: case.id) for bucket in ordered}


@cache
def code_digest(*packages: str) -> str:
    root = Path(__file__).parent.parent
    files = sorted(path for package in packages for path in (root / package).rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def checker_version() -> str:
    return f"{__version__}+{code_digest('ir', 'analysis', 'blame')}"
