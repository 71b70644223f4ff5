"""Run a census: find the documents, use what is cached, and judge the rest on every core."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from arctui.captures.model import Origin
from arctui.census.cache import Cache
from arctui.census.model import Case, Census, Judged, checker_version, code_digest, digest_of
from arctui.ori.recorded.baselines import group_baselines
from arctui.ori.recorded.engine import cannot_compile
from arctui.support.errors import ArctuiError
from arctui.support.files import read_bytes, read_text
from arctui.support.job import Job
from arctui.support.stored import Format
from arctui.support.text import spell_bytes
from arctui.targets.inputs import find_inputs
from arctui.targets.target import Target

SHARD = Format("census", 1, Census)


def documents_in(root: Path) -> tuple[dict[str, Path], list[str]]:
    """The documents by id, and what could not be looked at. A snapshot's baselines are parts of its program."""
    found = find_inputs(root)
    groups = group_baselines(found.ir_files, found.sources)
    parts = {baseline.path for source in found.sources for baseline in groups.get(source, ())}
    files = [path for path in sorted(found.sources + found.ir_files) if path not in parts]
    return {spell_bytes(str(path.relative_to(root))): path for path in files}, found.unread


class CensusRun:
    def __init__(self, target: Target, name_filter: str = "", shard: tuple[int, int] | None = None) -> None:
        self.target, self.name_filter, self.shard = target, name_filter, shard
        self._builtins: dict[Path, str] = {}

    def _is_wanted(self, name: str) -> bool:
        if self.name_filter not in name:
            return False
        # By hash, so that adding a file moves no other to another shard.
        return not self.shard or int(sha256(name.encode()).hexdigest(), 16) % self.shard[1] == self.shard[0] - 1

    def _origin(self) -> Origin:
        if not self.target.compiles:
            return Origin("recorded", "the corpus has only IR files")
        if (origin := self.target.engine.origin).engine == "recorded":
            raise cannot_compile()
        return origin

    def _partial(self) -> str:
        if self.name_filter:
            return "a filter was given"
        return f"shard {self.shard[0]} of {self.shard[1]}" if self.shard else ""

    def run(self, job: Job, on_cases: Callable[[Census], object] = lambda _: None) -> Census:
        """Each finished result is cached as it arrives, so an interrupted run resumes."""
        origin = self._origin()
        everything, unread = documents_in(self.target.path)
        documents = {name: path for name, path in everything.items() if self._is_wanted(name)}
        census = Census(
            origin, checker_version(), partial=self._partial(), shard=self.shard, unread=unread, static_cases=True
        )
        keys: dict[str, str | None] = {}
        with closing(Cache()) as cache:
            for name, path in documents.items():
                key = self._key(name, path)
                if key and (cases := cache.get(_place(path, origin), key)):
                    census.cases += cases
                else:
                    keys[name] = key
            on_cases(census)
            for done, (name, judged) in enumerate(self._judge({name: documents[name] for name in keys}, job), 1):
                census.cases += judged.cases
                census.unread += judged.unread
                key = keys[name]
                # A file that was edited meanwhile may have been judged in either state.
                if judged.finished and key and key == self._key(name, documents[name]):
                    cache.put(_place(documents[name], origin), key, judged.cases)
                on_cases(census)
                job.progress(f"judged {len(documents) - len(keys) + done:,} of {len(documents):,}")
        return _probed(census)

    def _key(self, name: str, path: Path) -> str | None:
        """It covers all that a document's result depends on. None if that cannot be known."""
        document = self.target.document(path)
        try:
            if document.is_source:
                files, setting = document.engine.sources_of(path), document.engine.fingerprint(path)
                builtins = repr(document.config.builtins)
            else:
                files, setting = [path], ""
                if path.parent not in self._builtins:
                    self._builtins[path.parent] = repr(document.config.builtins)
                builtins = self._builtins[path.parent]
            contents = [sha256(read_bytes(file)).hexdigest() if os.path.isfile(file) else None for file in files]
        except ArctuiError:
            return None
        if setting is None:
            return None
        described = ascii((code_digest("."), sys.version, name, document.options, setting, builtins, contents))
        return sha256(described.encode()).hexdigest()

    def _judge(self, documents: dict[str, Path], job: Job) -> Iterator[tuple[str, Judged]]:
        if not documents:
            return
        from arctui.census.cases import judge_document
        from arctui.support.pool import in_parallel

        tasks = [(self.target.document(path), name) for name, path in documents.items()]
        results = in_parallel(judge_document, tasks, job, seconds=60 + 5 * (self.target.options.timeout or 120))
        for name, result in zip(documents, results, strict=True):
            if isinstance(result, Exception):
                bucket = "timeout" if isinstance(result, TimeoutError) else "gate-fault"
                yield name, Judged([Case(name, bucket, evidence=[spell_bytes(str(result))])], finished=False)
            else:
                yield name, result

    def merge(self, files: Sequence[Path]) -> Census:
        """One census from the saved shards of one run of this corpus."""
        shards = [SHARD.load(read_text(path), path) for path in files]
        numbers = sorted(shard.shard or (1, 1) for shard in shards)
        if numbers != [(number, numbers[0][1]) for number in range(1, numbers[0][1] + 1)]:
            raise ArctuiError(f"--merge needs each shard once, and got {', '.join(f'{i}/{n}' for i, n in numbers)}")
        if len({repr((s.checker_version, s.origin.engine, s.origin.env, s.origin.planted)) for s in shards}) > 1:
            raise ArctuiError("these shards come from different engines, settings or versions of arctui")
        if any("filter" in shard.partial for shard in shards):
            raise ArctuiError("a shard was run with a filter, so the shards do not cover the corpus")
        documents, unread = documents_in(self.target.path)
        census = Census(shards[0].origin, shards[0].checker_version, static_cases=shards[0].static_cases)
        census.cases = [case for shard in shards for case in shard.cases]
        census.unread = list(dict.fromkeys([*(reason for shard in shards for reason in shard.unread), *unread]))
        if not census.unread:
            _require_same_corpus(census, documents)
        return _probed(census)


def _place(path: Path, origin: Origin) -> str:
    return sha256(ascii((os.path.abspath(path), origin.engine, origin.env, origin.planted)).encode()).hexdigest()


def _require_same_corpus(census: Census, documents: dict[str, Path]) -> None:
    judged = {case.document: case.digest for case in census.cases}
    for name in sorted(judged.keys() | documents.keys()):
        if name not in documents:
            differs = True
        elif name in judged:
            differs = judged[name] not in ("", digest_of(read_text(documents[name])))
        else:
            differs = census.static_cases or name.endswith(".ori") or "@main(" in read_text(documents[name])
        if differs:
            raise ArctuiError(f"the shards were made from another version of the corpus: {name} differs")


def _probed(census: Census) -> Census:
    from arctui.census.probe import run_probe

    census.cases.sort(key=lambda case: case.id)
    census.probe = run_probe()
    return census
