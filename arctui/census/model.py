"""Cases and their buckets."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui import __version__
from arctui.captures.model import Origin
from arctui.support.sharing import hide_home_in_message

AGREE, FALSE_ADMISSION = "agree-admit", "false-admission"
STATIC_FAULT, STATIC_UNVERIFIED, STATIC_CLEAN = "static-fault", "static-unverified", "static-clean"
PASSING = (AGREE, STATIC_CLEAN)
FAMILIES = {
    FALSE_ADMISSION: "the gate called it clean, and it has a memory fault",
    "wrong-agreement": "both back ends agree on a result that the program says is wrong",
    "divergence": "the back ends differ, with no memory fault",
    "false-admit": "the gate could not tell, and it has a memory fault",
    "tag-mismatch": "the run hit one fault, and the gate found another",
    "agree-refuse": "the gate found the fault that the run hit",
    "unconfirmed-alarm": "the gate found a fault that this run did not hit",
    STATIC_FAULT: "the gate found a fault in IR that has no @main to run",
    "gate-fault": "arctui itself failed on it",
    "build-failed": "it did not build",
    "timeout": "it did not finish",
    "unverified": "it ran cleanly, and the gate could not tell",
    STATIC_UNVERIFIED: "it has no @main to run, and the gate could not tell",
    "unsupported": "it could not be run",
    "no-main": "it has nothing to run",
    STATIC_CLEAN: "it has no @main to run, and the gate called it clean",
    AGREE: "the gate called it clean, and both back ends agree",
}
"""Most dangerous first."""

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
    file, marker, _ = case_id.rpartition(".ori::")
    return f"{file}.ori" if marker else case_id


class Probe(Struct, frozen=True):
    classified: bool
    dropped_by_record: bool
    fails_check: bool

    @property
    def holds(self) -> bool:
        return self.classified and self.dropped_by_record and self.fails_check


class Census(Struct):
    origin: Origin
    checker_version: str
    cases: list[Case] = []
    probe: Probe | None = None
    partial: str = ""
    """Why this is not the whole corpus."""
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
        return [case for case in self.cases if case.bucket not in (STATIC_CLEAN, STATIC_UNVERIFIED)]

    def shared(self) -> "Census":
        return replace(self, origin=self.origin.shared(), unread=list(map(hide_home_in_message, self.unread)))


def family(bucket: str) -> str:
    return bucket.partition("/")[0]


def by_bucket(cases: Iterable[Case]) -> dict[str, list[Case]]:
    buckets: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        buckets[case.bucket].append(case)
    ranks = {name: rank for rank, name in enumerate(FAMILIES)}
    ordered = sorted(buckets, key=lambda bucket: (ranks.get(family(bucket), len(ranks) - 1.5), bucket))
    return {bucket: sorted(buckets[bucket], key=lambda case: case.id) for bucket in ordered}


def classify(gate: str, gate_kinds: Collection[str], memory_fault: str | None, diverges: bool, expected: bool) -> str:
    """For a case that could be judged. `gate` is a verdict; `gate_kinds` are its faults, the first first."""
    kind = next(iter(gate_kinds), "")
    if memory_fault and gate != "fault":
        return f"{FALSE_ADMISSION if gate == 'clean' else 'false-admit'}/{memory_fault}"
    if memory_fault:
        return f"agree-refuse/{memory_fault}" if memory_fault in gate_kinds else f"tag-mismatch/{memory_fault}->{kind}"
    if diverges or not expected:
        return "divergence" if diverges else "wrong-agreement"
    return {"clean": AGREE, "unverified": "unverified"}.get(gate, f"unconfirmed-alarm/{kind}")


def static_bucket(gate: str, gate_kinds: Sequence[str]) -> str:
    if gate == "fault":
        return f"{STATIC_FAULT}/{gate_kinds[0]}"
    return STATIC_CLEAN if gate == "clean" else STATIC_UNVERIFIED


@cache
def code_digest(*packages: str) -> str:
    root = Path(__file__).parent.parent
    files = sorted(path for package in packages for path in (root / package).rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def checker_version() -> str:
    return f"{__version__}+{code_digest('ir', 'analysis', 'blame')}"
