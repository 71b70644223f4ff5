"""A verdict for each commit, with the faults that it blessed and those that it fixed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec import Struct

from arctui.analysis.findings import Verdict, worst
from arctui.history.blessings import Blessing, Evidence
from arctui.history.model import CommitVerdict, FaultName, FileChange, FileEvent
from arctui.history.reading import Key, Reading
from arctui.history.versions import Files, Turn, Version


class Findings(Struct):
    """For the versions that the target is about, and no others."""

    readings: Mapping[Version, Reading]
    known: Mapping[Version, Mapping[Key, Evidence]]
    shown: Callable[[str], str]
    is_one_file: bool

    def among(self, programs: Mapping[str, Files]) -> list[Version]:
        return [each for files in programs.values() for each in files.values() if each.blob and each in self.readings]

    def verdict(self, version: Version) -> Verdict:
        return self.readings[version].verdict(alone=self.is_one_file)

    def faults(self, version: Version) -> list[Blessing]:
        return [blessing for evidence in self.known[version].values() for blessing in evidence.faults]


def commit_verdicts(turns: Iterable[Turn], findings: Findings) -> list[CommitVerdict]:
    """Of the commits that changed anything."""
    tallies: dict[str, Counter[Verdict]] = {}
    verdicts = []
    for turn in turns:
        commit = turn.commit
        tally = tallies[commit.parents[0]] if commit.parents else Counter()
        if turn.after:
            before = findings.among(turn.before)
            after = findings.among(turn.after)
            tally = tally + Counter(map(findings.verdict, after)) - Counter(map(findings.verdict, before))
            entry = _entry(turn, worst(tally) if tally else None, findings)
            if entry.files or _states(before, findings) != _states(after, findings):
                verdicts.append(entry)
        tallies[commit.id] = tally
    return verdicts


def _states(versions: Collection[Version], findings: Findings) -> set[tuple[str, str | None, Verdict]]:
    return {(version.path, version.blob, findings.verdict(version)) for version in versions}


def _entry(turn: Turn, verdict: Verdict | None, findings: Findings) -> CommitVerdict:
    entry = CommitVerdict(turn.commit, verdict, [], [], [])
    for version in sorted(turn.made, key=lambda version: version.path):
        if version not in findings.readings or version.moved_to in findings.readings:
            continue
        event = _event(version, findings)
        if not event:
            continue
        path = findings.shown(version.path)
        reading = findings.readings[version]
        renamed_from = findings.shown(version.parents[0].path) if event is FileEvent.RENAMED else ""
        own = reading.verdict(alone=True) if version.blob else None
        entry.files.append(FileChange(path, event, own, renamed_from, "\n".join(reading.problems)))
        faults = findings.faults(version)
        kept = set(faults)
        earlier = findings.faults(version.parents[0]) if version.parents else []
        entry.blessed += _names((fault for fault in faults if fault.version is version), path)
        entry.fixed += _names((fault for fault in earlier if fault not in kept), path)
    return entry


def _names(faults: Iterable[Blessing], path: str) -> list[FaultName]:
    named = ((fault.finding.kind, fault.member.side.history) for fault in faults)
    return list(dict.fromkeys(FaultName(kind, history.name, path, history.title) for kind, history in named))


def _event(version: Version, findings: Findings) -> FileEvent | None:
    """None if it is as a parent had it."""
    parent = version.parents[0] if version.parents else None
    if not parent or not parent.blob:
        return FileEvent.ADDED if version.blob else None
    if not version.blob:
        return FileEvent.DELETED
    if version.path != parent.path:
        return FileEvent.RENAMED
    if version.blob != parent.blob:
        return FileEvent.CHANGED
    old, new = ([each.findings for each in findings.readings[side].members.values()] for side in (parent, version))
    return None if old == new else FileEvent.AFFECTED
