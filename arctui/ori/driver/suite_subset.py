"""Making `ori test` run only some of a file's tests."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from arctui.ori.declared_tests import DeclaredTest, read_declarations
from arctui.ori.driver.imports import imported_files, library_folders
from arctui.support.files import read_text

MARK = "_picked_by_arctui"


class Subset(Struct, frozen=True):
    source: Path
    name_filter: str


@contextmanager
def subset_of(source: Path, wanted: Collection[DeclaredTest], env: Mapping[str, str]) -> Iterator[Subset]:
    """`--filter` takes any name that contains its text. Where that is too many, a copy gives the tests a mark."""
    text = read_text(source)
    name = min(test.name for test in wanted)
    if {test for test in read_declarations(text) if name in test.name} == set(wanted):
        yield Subset(source, name)
        return
    for end in sorted((test.name_end for test in wanted), reverse=True):
        text = text[:end] + MARK + text[end:]
    with tempfile.TemporaryDirectory(prefix="arctui-") as root:
        yield Subset(_mirror(source, text, Path(root), env), MARK)


def _mirror(source: Path, text: str, root: Path, env: Mapping[str, str]) -> Path:
    """The copy has the source's own path below `root`, and finds the same imports and library from there."""
    source = source.parent.resolve() / source.name
    copy = _place_for(source, root)
    copy.write_text(text, encoding="utf-8", errors="surrogateescape")
    libraries = [folder for folder in library_folders(source.parent, env) if folder.parent in source.parents]
    modules = [path for folder in libraries for path in folder.rglob("*.ori")]
    for path in filter(Path.is_file, [*imported_files(source), *modules]):
        place = _place_for(path, root)
        if not os.path.lexists(place):
            place.symlink_to(path)
    return copy


def _place_for(path: Path, root: Path) -> Path:
    place = root / os.path.abspath(path).lstrip(os.sep)
    place.parent.mkdir(parents=True, exist_ok=True)
    return place
