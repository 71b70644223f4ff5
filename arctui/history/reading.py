"""Read and check each program as it stood after each change to it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.findings import DoubtReason, Finding, Severity, Verdict, verdict_of, worst
from arctui.blame.judge import FunctionJudgement, Judgement
from arctui.captures.comparison import Side
from arctui.captures.model import RECORDED, Capture, Checkpoint, History, Origin, Program
from arctui.history.repository import LINK
from arctui.history.selection import Selection
from arctui.history.versions import Contents, Version
from arctui.ir.listing import Listing
from arctui.support.errors import ArctuiError
from arctui.support.files import text_of
from arctui.support.job import Job
from arctui.targets.target import Target

Key = tuple[str, int]
"""Tells the functions of one file apart: a name, and how many namesakes came before."""
_ONLY_FUNCTION: Key = "", 0
"""A baseline's, whatever it is called."""


class Member(Struct):
    """One function in one version of a file."""

    side: Side
    judged: FunctionJudgement

    @property
    def findings(self) -> list[Finding]:
        return self.judged.at[self.side.index]

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)

    @property
    def is_conclusive(self) -> bool:
        """Whether a fault that is not found here can be said to be absent."""
        doubts = (finding.reason for finding in self.findings if finding.severity is Severity.DOUBT)
        return self.verdict is Verdict.FAULT or all(reason is DoubtReason.BEFORE_RC_INSERTION for reason in doubts)

    @property
    def is_superseded(self) -> bool:
        """Whether it has no counts to check, and a later baseline of the same function has."""
        is_last = self.side.index == len(self.side.history.checkpoints) - 1
        return not is_last and self.verdict is Verdict.UNVERIFIED and self.is_conclusive


class Reading(Struct):
    """One version of one file."""

    members: dict[Key, Member] = {}
    problems: list[str] = []

    def verdict(self, *, alone: bool) -> Verdict:
        """A file that is named `alone` cannot leave its verdict to another."""
        verdicts = [member.verdict for member in self.members.values() if alone or not member.is_superseded]
        return worst([*verdicts, Verdict.UNVERIFIED] if self.problems else verdicts)


class Reader:
    def __init__(
        self,
        target: Target,
        selection: Selection,
        blobs: Mapping[str, bytes | ArctuiError],
        names: Mapping[tuple[str, str], str],
    ) -> None:
        """`names` has what to call each path and blob."""
        self._target = target
        self._places = selection.places
        self._blobs = blobs
        self._names = names
        self._listings: dict[tuple[str, str], Listing] = {}
        self._programs: list[Program] = []
        self._sides: list[tuple[Reading, Key, Side]] = []

    def read(self, versions: Sequence[Version], job: Job) -> dict[Version, Reading]:
        """All are checked in one go, which shares the work among the cores."""
        by_contents = {}
        for contents in dict.fromkeys(version.contents for version in versions if version.blob):
            job.check()
            by_contents[contents] = self._read_program(contents)
        for program in self._programs:
            program.rules = self._target.pinned(program.rules, program.dialect)
        judgement = Judgement(Capture(Origin.of(RECORDED), self._programs), self._target.config.builtins, job)
        for reading, key, side in self._sides:
            judged = judgement.of(side.history)
            assert judged
            reading.members[key] = Member(side, judged)
        return {each: by_contents[each.contents][each.path] if each.blob else Reading() for each in versions}

    def _text(self, path: str, blob: str) -> str:
        name = self._names[path, blob]
        if blob == LINK:
            raise ArctuiError(f"{name}: git has only a link here; name the file that it leads to")
        content = self._blobs.get(blob, ArctuiError(f"{name}: this clone lacks the file's content"))
        if isinstance(content, ArctuiError):
            raise content
        return text_of(content, Path(name))

    def _read_program(self, contents: Contents) -> dict[str, Reading]:
        readings = {path: Reading() for path, _ in contents}
        baselines = {}
        for path, blob in sorted(contents):
            try:
                if self._places[path].phase:
                    baselines[path] = self._listing(path, blob)
                else:
                    self._read_whole(path, blob, readings[path])
            except ArctuiError as error:
                readings[path].problems.append(str(error))
        if baselines:
            self._put_together(baselines, readings)
        return readings

    def _listing(self, path: str, blob: str) -> Listing:
        if (path, blob) not in self._listings:
            baselines = self._target.compiler.baselines()
            assert baselines
            self._listings[path, blob] = baselines.read_listing(self._text(path, blob), self._names[path, blob])
        return self._listings[path, blob]

    def _put_together(self, listings: Mapping[str, Listing], readings: Mapping[str, Reading]) -> None:
        dialect = self._target.compiler.dialect
        places = {path: self._places[path] for path in listings}
        text = "".join(listing.raw for listing in listings.values())
        # Sibling baselines may have been blessed at different commits.
        rules = replace(dialect.rules_of_text(text, {place.phase for place in places.values()}, ()), exact_calls=False)
        program = Program("", dialect, rules=rules)
        histories: dict[str, History] = {}
        for path, place in sorted(places.items(), key=lambda item: dialect.phase_rank(item[1].phase)):
            history = histories.setdefault(place.function, History(place.function, []))
            self._sides.append((readings[path], _ONLY_FUNCTION, Side(program, history, len(history.checkpoints))))
            history.checkpoints.append(Checkpoint(place.phase, listings[path]))
        program.functions = list(histories.values())
        self._programs.append(program)

    def _read_whole(self, path: str, blob: str, reading: Reading) -> None:
        _, programs, reading.problems = self._target.read_ir(self._text(path, blob), Path(self._names[path, blob]))
        self._programs += programs
        seen: Counter[str] = Counter()
        for program in programs:
            if program.failed:
                reading.problems.append(f"{self._names[path, blob]}: the build failed")
            for history in program.functions:
                index = history.with_ir()
                if index is None:
                    reading.problems.append(f"{self._names[path, blob]}: only counts are known of {history.title}")
                else:
                    self._sides.append((reading, (history.name, seen[history.name]), Side(program, history, index)))
                    seen[history.name] += 1
