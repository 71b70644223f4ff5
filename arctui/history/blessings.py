"""Follow each fault back through renames and merges, to the commit that blessed it."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from arctui.analysis.findings import Finding, faults_among
from arctui.blame.tracing import trace_faults
from arctui.captures.model import History
from arctui.diff.changes import FunctionDiff
from arctui.history.reading import Key, Member, Reading
from arctui.history.versions import Version


class Blessing(Struct, eq=False):
    """One fault, through all the versions that have it."""

    version: Version
    """The first."""
    member: Member
    finding: Finding
    doubt: str
    """Why it may be older."""


class Evidence(Struct):
    """The last that is known of a function. A version that cannot be verified says nothing, and repairs nothing."""

    member: Member
    faults: dict[Blessing, Finding]


def trace_blessings(
    versions: Sequence[Version], readings: Mapping[Version, Reading]
) -> dict[Version, dict[Key, Evidence]]:
    """`versions` come after their parents."""
    known: dict[Version, dict[Key, Evidence]] = {}
    for version in versions:
        reading = readings[version]
        earlier = known[version.parents[0]] if version.parents else {}
        known[version] = dict(earlier) if reading.problems else {}
        for key, member in reading.members.items():
            if member.is_conclusive:
                older = [known[parent][key] for parent in version.parents if key in known[parent]]
                known[version][key] = _evidence(version, member, older, _doubt(version, key, readings))
            elif key in earlier:
                known[version][key] = earlier[key]
    return known


def _doubt(version: Version, key: Key, readings: Mapping[Version, Reading]) -> str:
    if version.commit.is_boundary:
        return "an earlier commit, which this shallow clone lacks"
    for parent in version.parents:
        member = readings[parent].members.get(key)
        if not member.is_conclusive if member else readings[parent].problems:
            return f"an earlier commit, since the version of {parent.commit.label} is unverified"
    return ""


def _evidence(version: Version, member: Member, older: list[Evidence], doubt: str) -> Evidence:
    faults = faults_among(member.findings)
    blessings: dict[int, Blessing] = {}
    for evidence in older:
        taken = set(blessings.values())
        for position, blessing in _inherited(evidence, member, faults).items():
            if blessing not in taken:
                blessings.setdefault(position, blessing)
    traced = {blessings.get(at) or Blessing(version, member, fault, doubt): fault for at, fault in enumerate(faults)}
    return Evidence(member, traced)


def _inherited(evidence: Evidence, member: Member, faults: list[Finding]) -> dict[int, Blessing]:
    """By position in `faults`. Two commits are paired as two passes are."""
    if not faults or not evidence.faults:
        return {}
    older = list(evidence.faults.values())
    before = evidence.member.side.checkpoint
    after = member.side.checkpoint
    if before.listing is after.listing and older == faults:
        return dict(enumerate(evidence.faults))
    by_finding = {id(finding): blessing for blessing, finding in evidence.faults.items()}
    traced = trace_faults(History("", [before, after]), {0: older, 1: faults})[: len(faults)]
    partners = FunctionDiff(before.function, after.function).partners
    return {
        at: by_finding[id(old.finding)]
        for at, old in enumerate(traced)
        if old.index == 0 and not _is_traded(old.finding, faults[at], partners)
    }


def _is_traded(old: Finding, new: Finding, partners: Mapping[int, int]) -> bool:
    """Whether they are about two values that both versions have, as two leaks at one `Return` are."""
    became = None if old.born is None else partners.get(old.born)
    return became not in (None, new.born) and new.born in partners.values()
