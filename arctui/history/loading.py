"""From a target to its history."""

from collections.abc import Container
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from arctui.blame.judge import FunctionJudgement
from arctui.captures.model import RECORDED, Origin, Program
from arctui.history.blessings import trace_blessings
from arctui.history.model import HistoryCapture
from arctui.history.reading import Reader, Reading
from arctui.history.repository import LINK, Repository
from arctui.history.revisions import Revisions
from arctui.history.selection import Selection
from arctui.history.timeline import Timeline, mainline
from arctui.history.tracks import TrackMaker, lineage
from arctui.history.verdicts import Findings, commit_verdicts
from arctui.history.versions import Files, Turn, Version, replay
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.targets.target import Target

_SHALLOW = "this clone is shallow, so the commits before {} were not read; `git fetch --unshallow` gets them"


def load_history(target: Target, job: Job, until: str | None = None) -> HistoryCapture:
    """`until` names the commit to stop at. Without it, the history runs to the files as they are on disk."""
    return _Loader(target, job).load(until)


class _Loader:
    def __init__(self, target: Target, job: Job) -> None:
        self._target = target
        self._job = job
        self._repository = Repository(target.path, job, target.options.timeout)
        self._selection = Selection(target, self._repository.root)
        self._timeline = Timeline(self._repository, self._selection)
        self._selection.settle(self._timeline.entries)

    def load(self, until: str | None) -> HistoryCapture:
        selection = self._selection
        every_turn = replay(self._timeline.entries, selection.places)
        wanted = _with_ancestors([each for turn in every_turn for each in turn.made if each.path in selection.own])
        revisions = Revisions(self._repository, (turn.commit for turn in every_turn))
        reached = revisions.with_ancestors(until) if until else None
        turns = [turn for turn in every_turn if reached is None or turn.commit.id in reached]
        versions = [version for turn in turns for version in turn.made if version in wanted]
        if not versions:
            raise ArctuiError("\n".join([self._nothing_found(until), *selection.unread]))
        readings = self._read(versions, _tips(every_turn))
        findings = Findings(readings, trace_blessings(versions, readings), selection.shown, selection.is_one_file)
        end = turns[-1].commit
        traits = replace(
            RECORDED, label=f"recorded in git, up to {end.label if end.id else 'the files on disk'}", has_all_ir=True
        )
        path = self._target.path
        commits = commit_verdicts(turns, findings)
        label_of = partial(revisions.label_of, {entry.commit for entry in commits})
        capture = HistoryCapture(
            Origin.of(traits), [], target=str(path), commits=commits, label_of=label_of, judged=[], standing=[]
        )
        if path.is_dir():
            capture.folder = str(path).removesuffix(".")
        boundaries = dict.fromkeys(version.commit.label for version in versions if version.commit.is_boundary)
        capture.problems += [_SHALLOW.format(", ".join(boundaries))] if boundaries else []
        capture.problems += selection.unread
        for tip in _tips(turns):
            # An earlier commit may have had the files under other names.
            if tip in readings and tip.moved_to not in readings and (until or tip.path in selection.own):
                self._add_file(capture, tip, findings)
        if not capture.functions:
            raise ArctuiError("\n".join(capture.problems) or self._nothing_found(until))
        return capture

    def _nothing_found(self, until: str | None) -> str:
        target = self._target
        when = f"up to {until}" if until else "in any commit or on disk"
        if target.is_source:
            return f"{target.path}: it has no baselines {when}, and --history compiles nothing"
        what = f"no `{target.compiler.signs.ir_suffix}` files in here" if target.path.is_dir() else "no IR by this name"
        return f"{target.path}: there {'are' if target.path.is_dir() else 'is'} {what}, {when}"

    def _read(self, versions: list[Version], present: list[Version]) -> dict[Version, Reading]:
        """A version that is no longer on disk is called as `git show` takes it."""
        names = {(tip.path, tip.blob): self._selection.shown(tip.path) for tip in present if tip.blob}
        seen = set()
        for version in versions:
            if version.contents not in seen:
                seen.add(version.contents)
                for path, blob in version.contents:
                    names.setdefault((path, blob), f"{version.commit.label}:{path}")
        uncommitted = self._timeline.uncommitted
        stored = {blob for contents in seen for _, blob in contents} - uncommitted.keys() - {LINK}
        blobs = {**self._repository.contents(stored), **uncommitted}
        return Reader(self._target, self._selection, blobs, names).read(versions, self._job)

    def _add_file(self, capture: HistoryCapture, tip: Version, findings: Findings) -> None:
        versions = lineage(tip)
        keys = {key: None for version in reversed(versions) for key in findings.readings[version].members}
        reading = findings.readings[tip]
        capture.problems += reading.problems
        tracks: list[FunctionJudgement] = []
        for key in keys:
            tracks.append(TrackMaker(key).make(versions, findings.readings, findings.known))
            member = reading.members.get(key)
            if member and (findings.is_one_file or not member.is_superseded):
                capture.standing.append(tracks[-1])
        if tracks:
            capture.judged += tracks
            capture.programs.append(self._program(tip.path, tracks))

    def _program(self, path: str, tracks: list[FunctionJudgement]) -> Program:
        """Its source is the one on disk."""
        listing = tracks[0].history.checkpoints[0].listing
        assert listing
        program = Program(self._selection.shown(path), listing.dialect, [judged.history for judged in tracks])
        place = self._selection.places[path]
        if place.phase:
            source = self._selection.shown(place.program)
            with suppress(ArctuiError):
                program.source = read_text(Path(source))
                program.source_path = source
        return program


def _with_ancestors(versions: list[Version]) -> Container[Version]:
    found = set(versions)
    pending = list(versions)
    while pending:
        for parent in pending.pop().parents:
            if parent not in found:
                found.add(parent)
                pending.append(parent)
    return found


def _tips(turns: list[Turn]) -> list[Version]:
    """Each path's version after the last turn."""
    programs: dict[str, Files] = {}
    for turn in mainline({turn.commit: turn for turn in turns}):
        for program, files in turn.after.items():
            programs.setdefault(program, files)
    return sorted((tip for files in programs.values() for tip in files.values()), key=lambda tip: tip.path)
