"""One function of one file, as a row of checkpoints with their findings."""

from collections.abc import Mapping

from arctui.analysis.findings import DoubtReason, Finding, doubt
from arctui.blame.judge import Blamed, FunctionJudgement
from arctui.history.blessings import Blessing, Evidence
from arctui.history.judgement import BlamedCommit
from arctui.history.model import Commit, CommitCheckpoint, FileHistory
from arctui.history.reading import Key, Member, Reading
from arctui.history.versions import Version


def lineage(tip: Version) -> list[Version]:
    """From its first version. At a merge it follows the parent whose file was taken, or else the first."""
    versions = [tip]
    while versions[-1].parents:
        versions.append(versions[-1].parents[0])
    return versions[::-1]


class TrackMaker:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._history = FileHistory("", [], complete=True)
        self._judged = FunctionJudgement(self._history)
        self._last: tuple[Version, Member] | None = None
        self._first_seen: dict[Blessing, tuple[int, Finding]] = {}
        self._open: dict[Blessing, Finding] = {}
        self._ends: dict[Blessing, tuple[Commit | None, str]] = {}

    def make(
        self,
        versions: list[Version],
        readings: Mapping[Version, Reading],
        known: Mapping[Version, Mapping[Key, Evidence]],
    ) -> FunctionJudgement:
        member = None
        for version in versions:
            reading = readings[version]
            member = reading.members.get(self._key)
            if member:
                self._add_checkpoint(version, member)
            elif not reading.problems and self._last:
                self._history.removed_by = version.commit
                self._last = None
            evidence = known[version].get(self._key)
            self._follow(version, evidence.faults if evidence else {})
        self._conclude(versions[-1], member)
        return self._judged

    def _add_checkpoint(self, version: Version, member: Member) -> None:
        if self._last:
            earlier, was = self._last
            if (earlier.path, earlier.blob, was.findings) == (version.path, version.blob, member.findings):
                return
        self._last = version, member
        history = self._history
        index = len(history.checkpoints)
        side = member.side
        commit = version.commit
        listing = side.checkpoint.listing
        history.checkpoints.append(
            CommitCheckpoint(commit.label, listing, commit=commit, verdict=member.verdict, recorded=side)
        )
        history.name = side.history.name
        history.removed_by = None
        self._judged.at[index] = member.findings
        if side.index in member.judged.checks:
            self._judged.checks[index] = member.judged.checks[side.index]

    def _follow(self, version: Version, faults: dict[Blessing, Finding]) -> None:
        for blessing in self._open.keys() - faults.keys():
            how = ", which removed the function" if self._history.removed_by else ""
            self._ends[blessing] = version.commit, version.commit.title + how
        for blessing, finding in faults.items():
            self._first_seen.setdefault(blessing, (len(self._history.checkpoints) - 1, finding))
            self._ends.pop(blessing, None)
        self._open = faults

    def _conclude(self, tip: Version, member: Member | None) -> None:
        judged = self._judged
        last = len(self._history.checkpoints) - 1
        if not member or not member.is_conclusive:
            self._ends |= dict.fromkeys(self._open, (None, f"perhaps {tip.commit.title}, which is unverified"))
        faults = [self._blamed(blessing, *seen) for blessing, seen in self._first_seen.items()]
        judged.blamed = sorted(faults, key=lambda blamed: bool(blamed.repaired_by))
        if member:
            judged.verdict = member.verdict
            others = [finding for finding in member.findings if not finding.is_fault]
        elif removed_by := self._history.removed_by:
            others = [doubt(DoubtReason.MISSING_CHECKPOINT, f"it was removed by {removed_by.title}")]
        else:
            others = [doubt(DoubtReason.DAMAGED_IR, f"its file cannot be read after {tip.commit.title}")]
        judged.blamed += [Blamed(finding, self._history, last) for finding in others]

    def _blamed(self, blessing: Blessing, index: int, finding: Finding) -> Blamed:
        commit = blessing.version.commit
        story = commit.title
        if blessing.doubt:
            story += f", or {blessing.doubt}"
        seen_at = self._history.checkpoints[index].phase
        if seen_at != commit.label:
            story += f", merged by {seen_at}"
        fixed_by, ending = self._ends.get(blessing, (None, ""))
        return BlamedCommit(
            finding,
            self._history,
            index,
            story,
            ending,
            blessed_by=commit,
            may_be_older=bool(blessing.doubt),
            fixed_by=fixed_by,
        )
