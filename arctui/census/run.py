"""Run a census: find the documents, use what is cached, and judge the rest on every core."""

import os
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from arctui.captures.model import RECORDED, Origin
from arctui.census.buckets import BucketFamily
from arctui.census.cache import Cache
from arctui.census.documents import documents_in, support_for
from arctui.census.model import Case, Census, Incomplete, Judged, checker_version, code_digest
from arctui.census.probe import run_probe
from arctui.census.shards import merge_shards
from arctui.engines.compiler import Ability
from arctui.engines.protocol import Options
from arctui.support.errors import ArctuiError
from arctui.support.files import read_bytes
from arctui.support.job import Job
from arctui.support.text import spell_bytes
from arctui.targets.target import Target


class CensusRun:
    def __init__(self, target: Target, name_filter: str = "", shard: tuple[int, int] | None = None) -> None:
        self.target = target
        self.name_filter = name_filter
        self.shard = shard
        self._support = support_for(target)
        self._builtins: dict[Path, str] = {}

    def _is_wanted(self, name: str) -> bool:
        if self.name_filter not in name:
            return False
        if not self.shard:
            return True
        number, count = self.shard
        # By hash, so that adding a file moves no other to another shard.
        return int(sha256(name.encode()).hexdigest(), 16) % count == number - 1

    def _origin(self) -> Origin:
        if not self.target.compiles:
            return Origin.of(RECORDED, "the corpus has only IR files")
        origin = self.target.engine.origin
        if not origin.traits.compiles:
            raise self.target.refusal(Ability.CENSUS)
        return origin

    def _partial(self) -> Incomplete | None:
        if self.name_filter:
            return Incomplete.FILTERED
        return Incomplete.SHARDED if self.shard else None

    def run(self, job: Job, on_cases: Callable[[Census], object] = lambda _: None) -> Census:
        """Each finished result is cached as it arrives, so an interrupted run resumes."""
        origin = self._origin()
        found = documents_in(self.target)
        documents = {name: path for name, path in found.by_id.items() if self._is_wanted(name)}
        census = Census(
            origin, checker_version(), partial=self._partial(), shard=self.shard, unread=found.unread, static_cases=True
        )
        keys: dict[str, str | None] = {}
        with closing(Cache()) as cache:
            for name, path in documents.items():
                key = self._key(name, path)
                cases = cache.get(_place(path, origin), key) if key else None
                if cases:
                    census.cases += cases
                else:
                    keys[name] = key
            on_cases(census)
            uncached = {name: self.target.document(documents[name]) for name in keys}
            for done, (name, judged) in enumerate(judge_all(uncached, self.target.options, job), 1):
                census.cases += judged.cases
                census.unread += judged.unread
                key = keys[name]
                # A file that was edited meanwhile may have been judged in either state.
                if judged.finished and key and key == self._key(name, documents[name]):
                    cache.put(_place(documents[name], origin), key, judged.cases)
                on_cases(census)
                job.progress(f"judged {len(documents) - len(keys) + done:,} of {len(documents):,}")
        return self._probed(census)

    def _key(self, name: str, path: Path) -> str | None:
        """It covers all that a document's result depends on. None if that cannot be known."""
        document = self.target.document(path)
        try:
            if document.is_source:
                files = document.engine.sources_of(path)
                setting = document.engine.fingerprint(path)
                builtins = _checker_settings(document)
            else:
                files = [path]
                setting = ""
                if path.parent not in self._builtins:
                    self._builtins[path.parent] = _checker_settings(document)
                builtins = self._builtins[path.parent]
            contents = [sha256(read_bytes(file)).hexdigest() if os.path.isfile(file) else None for file in files]
        except ArctuiError:
            return None
        if setting is None:
            return None
        described = ascii((code_digest("."), sys.version, name, document.options, setting, builtins, contents))
        return sha256(described.encode()).hexdigest()

    def merge(self, files: Sequence[Path]) -> Census:
        return self._probed(merge_shards(self.target, files))

    def _probed(self, census: Census) -> Census:
        census.cases.sort(key=lambda case: case.id)
        census.probe = run_probe(self._support.probe_ir, self.target.compiler.signs.ir_suffix)
        return census


def judge_all(documents: dict[str, Target], options: Options, job: Job) -> Generator[tuple[str, Judged], None, None]:
    """On every core, and in the order given. `documents` are by id."""
    if not documents:
        return
    from arctui.census.cases import judge_document  # noqa: PLC0415 - a census that is all cached judges nothing
    from arctui.support.pool import in_parallel  # noqa: PLC0415 - and starts no process

    tasks = [(document, name) for name, document in documents.items()]
    results = in_parallel(judge_document, tasks, job, seconds=60 + 5 * (options.timeout or 120))
    for name, result in zip(documents, results, strict=True):
        if isinstance(result, Exception):
            family = BucketFamily.TIMEOUT if isinstance(result, TimeoutError) else BucketFamily.GATE_FAULT
            yield name, Judged([Case(name, family.bucket(), evidence=[spell_bytes(str(result))])], finished=False)
        else:
            yield name, result


def _place(path: Path, origin: Origin) -> str:
    return sha256(ascii((os.path.abspath(path), origin.engine, origin.env, origin.planted)).encode()).hexdigest()


def _checker_settings(document: Target) -> str:
    return repr((document.config.builtins, document.config.rules))
