"""Who or what wrote each document, and how much of the corpus predates the loop that it tests."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from arctui.census.store import read_json, write_json

WHOLE = "."
_FILE = "provenance.json"


class Manifest(msgspec.Struct):
    generations: dict[Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,9}$")], list[str]] = {}
    """Generation 0 is older than any model's work on the compiler. It is declared, not measured."""
    human_authored: list[str] = []
    floors: dict[str, Annotated[int, msgspec.Meta(ge=0, le=100)]] = {}
    """The least independent percentage, for `.` (the whole corpus) or for a folder in it."""
    version: Literal[1] = 1

    @property
    def declared(self) -> dict[str, int]:
        return {name: int(generation) for generation, names in self.generations.items() for name in names}


class Share(msgspec.Struct):
    corpus: str
    total: int
    independent: int
    human_authored: int
    undeclared: int
    floor: int | None

    @property
    def below_floor(self) -> bool:
        return self.floor is not None and (not self.total or 100 * self.independent < self.floor * self.total)


def read_manifest(folder: Path) -> Manifest | None:
    return read_json(folder / _FILE, Manifest) if (folder / _FILE).exists() else None


def shares(manifest: Manifest, documents: Collection[str]) -> list[Share]:
    """An undeclared document counts against independence, so adding a file never raises it."""
    declared = manifest.declared
    human = set(manifest.human_authored)
    found = []
    for corpus in sorted({WHOLE, *manifest.floors}):
        names = [name for name in documents if corpus == WHOLE or name.startswith(f"{corpus.rstrip('/')}/")]
        generations = Counter(declared.get(name) for name in names)
        by_people = sum(1 for name in names if name in human and name in declared)
        found.append(
            Share(corpus, len(names), generations[0], by_people, generations[None], manifest.floors.get(corpus))
        )
    return found


def manifest_problems(manifest: Manifest, documents: Collection[str]) -> list[str]:
    listed = Counter(name for names in manifest.generations.values() for name in names)
    problems = [
        f"{name} is undeclared; declare it with --adopt provenance --generation N"
        for name in documents
        if name not in listed
    ]
    problems += (f"{name} is in two generations" for name, count in listed.items() if count > 1)
    problems += (
        f"{name} is listed but is not in the corpus" for name in {*listed, *manifest.human_authored} - set(documents)
    )
    for share in shares(manifest, documents):
        if share.floor is None:
            problems.append(f"the corpus `{share.corpus}` has no floor")
        elif share.below_floor:
            problems.append(f"`{share.corpus}` has {share.independent} independent of {share.total}, below its floor")
    return [f"provenance: {problem}" for problem in sorted(problems)]


def declare(folder: Path, documents: Collection[str], generation: int) -> None:
    """Give the undeclared documents a generation, and forget those that are gone."""
    manifest = read_manifest(folder) or Manifest(floors={WHOLE: 0})
    declared = manifest.declared
    generations: dict[str, list[str]] = {}
    for name in sorted(documents):
        generations.setdefault(str(declared.get(name, generation)), []).append(name)
    write_json(
        folder / _FILE, Manifest(generations, sorted(set(manifest.human_authored) & set(documents)), manifest.floors)
    )
