"""Run a census: find the documents, use what is cached, and judge the rest on every core."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from arctui.census.model import Case, Census, checker_version, code_digest
from arctui.census.store import RECORD_FOLDER
from arctui.sources.baselines import group_baselines
from arctui.sources.model import Origin
from arctui.sources.recorded import cannot_compile
from arctui.sources.target import Target
from arctui.support.errors import ArctuiError
from arctui.support.files import read_bytes, read_text, walk
from arctui.support.job import Job
from arctui.support.stored import Format
from arctui.support.watch import stamp

SHARD = Format("census", 1, Census)
_UNCACHED = ("timeout", "gate-fault")
"""These may be the machine's doing, so they are tried again."""


def documents_in(root: Path) -> dict[str, Path]:
    """By id. A snapshot's baselines are parts of its program, not documents."""
    files = [path for path in walk(root, ".ori", ".arc") if not path.is_relative_to(root / RECORD_FOLDER)]
    sources = {path for path in files if path.suffix == ".ori"}
    parts = {
        b.path for source, baselines in group_baselines(files, sources).items() if source in sources for b in baselines
    }
    return {
        os.fsencode(path.relative_to(root)).decode(errors="backslashreplace"): path
        for path in files
        if path not in parts
    }


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    """Only a cache: one that cannot be opened is replaced by one in memory."""
    from platformdirs import user_cache_path

    table = "create table if not exists cases (place text primary key, key text, cases blob)"
    try:
        database = sqlite3.connect(
            user_cache_path("arctui", ensure_exists=True) / "census.sqlite", isolation_level=None
        )
        database.execute("pragma journal_mode = wal")
        database.execute("pragma synchronous = off")
        database.execute(table)
    except (OSError, sqlite3.Error):
        database = sqlite3.connect(":memory:")
        database.execute(table)
    with closing(database):
        yield database


class CensusRun:
    def __init__(self, target: Target, name_filter: str = "", shard: tuple[int, int] | None = None) -> None:
        self.target, self.name_filter, self.shard = target, name_filter, shard

    def _documents(self) -> dict[str, Path]:
        def is_ours(name: str) -> bool:
            # By hash, so that adding a file moves no other to another shard.
            return not self.shard or int(sha256(name.encode()).hexdigest(), 16) % self.shard[1] == self.shard[0] - 1

        return {
            name: path
            for name, path in documents_in(self.target.path).items()
            if self.name_filter in name and is_ours(name)
        }

    def _origin(self) -> Origin:
        if not self.target.compiles:
            return Origin("recorded", "the corpus has only IR files")
        if (origin := self.target.engine.origin).engine == "recorded":
            raise cannot_compile()
        return origin

    def _setting(self, origin: Origin) -> bytes:
        """Everything besides a document that its result depends on."""
        from arctui.sources.ori import OriEngine

        tools: list[Path] = []
        if self.target.compiles and isinstance(engine := self.target.engine, OriEngine):
            library = [engine.checkout.root / "library"] if engine.checkout else []
            tools = [engine.binary, engine.binary.with_name("libori_rt.a"), *library]
        options = self.target.options
        return repr(
            (
                code_digest("."),
                origin.engine,
                origin.env,
                options.env,
                options.plant,
                options.full,
                self.target.config.builtins,
                stamp(tools),
            )
        ).encode()

    def run(self, job: Job, on_cases: Callable[[Census], object] = lambda _: None) -> Census:
        """Each result is cached as it arrives, so an interrupted run resumes."""
        origin, documents = self._origin(), self._documents()
        partial = f"shard {self.shard[0]} of {self.shard[1]}" if self.shard else ""
        census = Census(
            origin, checker_version(), partial="a filter was given" if self.name_filter else partial, shard=self.shard
        )
        setting, missing = self._setting(origin), {}
        with _cache() as cache:
            for name, path in documents.items():
                key = self._key(setting, name, path)
                place = sha256(
                    os.fsencode(os.path.abspath(path)) + repr((origin.engine, origin.env, origin.planted)).encode()
                ).hexdigest()
                if row := cache.execute("select cases from cases where place = ? and key = ?", (place, key)).fetchone():
                    census.cases += msgspec.json.decode(row[0], type=list[Case])
                else:
                    missing[name] = place, key
            on_cases(census)
            for done, (name, cases) in enumerate(self._judge({name: documents[name] for name in missing}, job), 1):
                census.cases += cases
                if not any(case.bucket in _UNCACHED for case in cases):
                    with suppress(sqlite3.Error):
                        cache.execute(
                            "replace into cases values (?, ?, ?)", (*missing[name], msgspec.json.encode(cases))
                        )
                on_cases(census)
                job.progress(f"judged {len(documents) - len(missing) + done:,} of {len(documents):,}")
        return _probed(census)

    def _key(self, setting: bytes, name: str, path: Path) -> str:
        key = sha256(setting + name.encode())
        for file in self.target.engine.inputs(path) if path.suffix == ".ori" else [path]:
            if file.suffix in (".ori", ".arc"):
                with suppress(ArctuiError):
                    key.update(sha256(read_bytes(file)).digest())
        return key.hexdigest()

    def _judge(self, documents: dict[str, Path], job: Job) -> Iterator[tuple[str, list[Case]]]:
        if not documents:
            return
        from arctui.census.cases import judge_document
        from arctui.support.pool import in_parallel

        tasks = [(self.target.document(path), name) for name, path in documents.items()]
        results = in_parallel(judge_document, tasks, job, seconds=60 + 5 * (self.target.options.timeout or 120))
        for name, result in zip(documents, results, strict=True):
            if isinstance(result, Exception):
                result = [
                    Case(name, "timeout" if isinstance(result, TimeoutError) else "gate-fault", evidence=[str(result)])
                ]
            yield name, result

    def merge(self, files: Sequence[Path]) -> Census:
        """One census from the saved shards of one run of this corpus."""
        from arctui.census.cases import digest_of

        shards = [SHARD.load(read_text(path), path) for path in files]
        numbers = sorted(shard.shard or (1, 1) for shard in shards)
        if numbers != [(number, numbers[0][1]) for number in range(1, numbers[0][1] + 1)]:
            raise ArctuiError(f"--merge needs each shard once, and got {', '.join(f'{i}/{n}' for i, n in numbers)}")
        if len({repr((s.checker_version, s.origin.engine, s.origin.env, s.origin.planted)) for s in shards}) > 1:
            raise ArctuiError("these shards come from different engines, settings or versions of arctui")
        if any("filter" in shard.partial for shard in shards):
            raise ArctuiError("a shard was run with a filter, so the shards do not cover the corpus")
        census = Census(shards[0].origin, shards[0].checker_version, [case for shard in shards for case in shard.cases])
        judged, documents = {case.document: case.digest for case in census.cases}, documents_in(self.target.path)
        for name in sorted(judged.keys() | documents.keys()):
            data = read_bytes(documents[name]) if name in documents else None
            is_case = data is not None and (name.endswith(".ori") or b"@main(" in data)
            if is_case != (name in judged) or (
                data is not None and judged.get(name) not in (None, "", digest_of(data))
            ):
                raise ArctuiError(f"the shards were made from another version of the corpus: {name} differs")
        return _probed(census)


def _probed(census: Census) -> Census:
    from arctui.census.probe import run_probe

    census.cases.sort(key=lambda case: case.id)
    census.probe = run_probe()
    return census
