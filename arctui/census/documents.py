"""Which files of a corpus a census judges."""

from pathlib import Path

from msgspec import Struct

from arctui.engines.census import CensusSupport
from arctui.engines.compiler import Ability
from arctui.support.text import spell_bytes
from arctui.targets.inputs import find_inputs
from arctui.targets.target import Target


class Documents(Struct, frozen=True):
    by_id: dict[str, Path]
    unread: list[str]


def documents_in(corpus: Target) -> Documents:
    """A snapshot's baselines are parts of its program."""
    found = find_inputs(corpus.path)
    baselines = corpus.compiler.baselines()
    groups = baselines.group(found.ir_files, found.sources) if baselines else {}
    parts = {file.path for source in found.sources for file in groups.get(source, ())}
    files = [path for path in sorted(found.sources + found.ir_files) if path not in parts]
    return Documents({spell_bytes(str(path.relative_to(corpus.path))): path for path in files}, found.unread)


def support_for(target: Target) -> CensusSupport:
    support = target.compiler.census_support()
    if not support:
        raise target.refusal(Ability.CENSUS)
    return support
