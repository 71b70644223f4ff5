"""The file that `census --save` writes, and one census from many of them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from arctui.captures.model import OriginFacts
from arctui.census.documents import documents_in, support_for
from arctui.census.model import Case, Census, Incomplete, Probe, digest_of
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.sharing import hide_home_in_message
from arctui.support.stored import Format, unknown_value
from arctui.targets.stored import traits_of
from arctui.targets.target import Target


class _SavedCensus(Struct):
    origin: OriginFacts
    checker_version: str
    cases: list[Case] = []
    probe: Probe | None = None
    partial: str = ""
    shard: tuple[int, int] | None = None
    foreign: bool = False
    unread: list[str] = []
    static_cases: bool = False


SHARD = Format("census", 1, _SavedCensus)


def save_shard(path: Path, census: Census) -> None:
    saved = _SavedCensus(
        origin=census.origin.shared(),
        checker_version=census.checker_version,
        cases=census.cases,
        probe=census.probe,
        partial=census.why_partial,
        shard=census.shard,
        foreign=census.foreign,
        unread=list(map(hide_home_in_message, census.unread)),
        static_cases=census.static_cases,
    )
    SHARD.save(path, saved)


def load_shard(path: Path) -> Census:
    saved = SHARD.load(read_text(path), path)
    reasons = {reason.describe(saved.shard): reason for reason in Incomplete}
    if saved.partial and saved.partial not in reasons:
        raise SHARD.damaged(path, unknown_value(saved.partial, "partial"))
    for at, case in enumerate(saved.cases):
        if not saved.foreign and not case.family:
            raise SHARD.damaged(path, unknown_value(case.bucket, f"cases[{at}].bucket"))
    return Census(
        origin=saved.origin.with_traits(traits_of(saved.origin, path, SHARD.kind)),
        checker_version=saved.checker_version,
        cases=saved.cases,
        probe=saved.probe,
        partial=reasons.get(saved.partial),
        shard=saved.shard,
        foreign=saved.foreign,
        unread=saved.unread,
        static_cases=saved.static_cases,
    )


def merge_shards(corpus: Target, files: Sequence[Path]) -> Census:
    """One census from the saved shards of one run of this corpus."""
    shards = list(map(load_shard, files))
    _require_one_run(shards)
    documents = documents_in(corpus)
    census = Census(shards[0].origin, shards[0].checker_version, static_cases=shards[0].static_cases)
    census.cases = [case for shard in shards for case in shard.cases]
    census.unread = list(dict.fromkeys([*(reason for shard in shards for reason in shard.unread), *documents.unread]))
    if not census.unread:
        _require_same_corpus(census, corpus, documents.by_id)
    return census


def _require_one_run(shards: list[Census]) -> None:
    numbers = sorted(shard.shard or (1, 1) for shard in shards)
    _, count = numbers[0]
    if numbers != [(number, count) for number in range(1, count + 1)]:
        raise ArctuiError(f"--merge needs each shard once, and got {', '.join(f'{i}/{n}' for i, n in numbers)}")
    settings = [(each.checker_version, each.origin.engine, each.origin.env, each.origin.planted) for each in shards]
    if any(setting != settings[0] for setting in settings):
        raise ArctuiError("these shards come from different engines, settings or versions of arctui")
    if any(shard.partial is Incomplete.FILTERED for shard in shards):
        raise ArctuiError("a shard was run with a filter, so the shards do not cover the corpus")


def _require_same_corpus(census: Census, corpus: Target, documents: dict[str, Path]) -> None:
    judged = {case.document: case.digest for case in census.cases}
    for name in sorted(judged.keys() | documents.keys()):
        if name not in documents:
            differs = True
        elif name in judged:
            differs = judged[name] not in ("", digest_of(read_text(documents[name])))
        elif census.static_cases or name.endswith(corpus.source_suffix):
            differs = True
        else:
            differs = support_for(corpus).ir_has_main(read_text(documents[name]))
        if differs:
            raise ArctuiError(f"the shards were made from another version of the corpus: {name} differs")
