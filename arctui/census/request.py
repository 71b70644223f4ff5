"""What the user asked of the census: a run, a merge of shards, or a recording."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from arctui.census.documents import documents_in, support_for
from arctui.census.ledgers import all_constructs
from arctui.census.model import Census
from arctui.census.ratchet import progress
from arctui.census.shards import load_shard
from arctui.census.standing import Standing
from arctui.census.store import RECORD_FOLDER, is_recording, read_census
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.command import command_for
from arctui.targets.registry import known_engines
from arctui.targets.target import Target


def load_older(path: Path, job: Job) -> Census:
    if path.is_file():
        folder = path.parent
        if path.name != "baseline.json":
            return load_shard(path)
    else:
        folder = path if is_recording(path) else path / RECORD_FOLDER
    if not is_recording(folder):
        raise ArctuiError(
            f"{path}: no recorded census here; --against takes a corpus, its census folder, or a --save file"
        )
    return read_census(folder, job)


class CensusRequest(Struct, dict=True):
    target: Target
    name_filter: str = ""
    shard: tuple[int, int] | None = None
    merge: tuple[Path, ...] = ()
    against: Path | None = None
    check: bool = False

    @cached_property
    def recording(self) -> Path | None:
        """The recorded census to open, if nothing is to be run."""
        root = self.target.path
        if is_recording(root):
            return root
        if self.merge or not is_recording(root / RECORD_FOLDER):
            return None
        engine = self.target.options.engine
        wants_no_compiling = engine is not None and not known_engines()[engine].compiles
        if wants_no_compiling or not documents_in(self.target).by_id:
            return root / RECORD_FOLDER
        return None

    @property
    def folder(self) -> Path:
        return self.recording or self.target.path / RECORD_FOLDER

    @property
    def command(self) -> str:
        command = command_for("census", [self.target], compiles=not (self.recording or self.merge))
        command.option("--filter", self.name_filter or None)
        command.option("--shard", "/".join(map(str, self.shard)) if self.shard else None)
        for path in self.merge:
            command.option("--merge", path)
        command.option("--against", self.against)
        command.flag("--check", self.check)
        return str(command)

    def census(self, job: Job, on_cases: Callable[[Census], object] = lambda _: None) -> Census:
        if self.recording:
            return read_census(self.recording, job)
        from arctui.census.run import CensusRun  # noqa: PLC0415 - a recording opens without the checker and the machine

        run = CensusRun(self.target, self.name_filter, self.shard)
        return run.merge(self.merge) if self.merge else run.run(job, on_cases)

    def constructs(self, census: Census) -> list[str]:
        """All that a run of this corpus could have executed."""
        return all_constructs(support_for(self.target), census.origin.traits)

    def standing(self, census: Census, older: Census | None = None) -> Standing:
        standing = Standing(census, self.folder, None if self.recording else self.constructs(census))
        if older:
            if partial := census.why_partial or older.why_partial:
                raise ArctuiError(f"--against compares whole runs, and {partial}")
            standing.progress = progress(older, census)
        return standing
