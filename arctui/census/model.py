"""Cases and their buckets."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from arctui import __version__
from arctui.sources.model import Origin

AGREE, FALSE_ADMISSION = "agree-admit", "false-admission"
FAMILIES = {
    FALSE_ADMISSION: "the gate called it clean, and it has a memory fault",
    "wrong-agreement": "both back ends agree on a result that the program says is wrong",
    "divergence": "the back ends differ, with no memory fault",
    "false-admit": "the gate could not tell, and it has a memory fault",
    "tag-mismatch": "the run hit one fault, and the gate found another",
    "agree-refuse": "the gate found the fault that the run hit",
    "unconfirmed-alarm": "the gate found a fault that this run did not hit",
    "gate-fault": "arctui itself failed on it",
    "build-failed": "it did not build",
    "timeout": "it did not finish",
    "unverified": "it ran cleanly, and the gate could not tell",
    "unsupported": "it could not be run",
    "no-main": "it has nothing to run",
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


@cache
def code_digest(*packages: str) -> str:
    root = Path(__file__).parent.parent
    files = sorted(path for package in packages for path in (root / package).rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def checker_version() -> str:
    return f"{__version__}+{code_digest('ir', 'analysis', 'blame')}"
