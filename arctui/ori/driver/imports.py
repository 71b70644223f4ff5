"""The files that the real compiler may read for a source, after `oric/src/imports/mod.rs`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from arctui.support.errors import ArctuiError
from arctui.support.files import read_text

# With `\b` in front, the search would try every position.
_IMPORT = re.compile(r'(?:use(?<!\wuse)|extension(?<!\wextension))\s+"([^"\n\0]+)"')
_SYSTEM_LIBRARIES = ("/usr/local/lib/ori/stdlib", "/usr/lib/ori/stdlib")


def imported_files(source: Path) -> list[Path]:
    """A source and the files it may import by relative path, at any depth. Some do not exist."""
    files = {os.path.realpath(source): source}
    pending = [source]
    while pending:
        path = pending.pop()
        try:
            names = _IMPORT.findall(read_text(path))
        except ArctuiError:
            continue
        for name in names:
            for candidate in files_meant(path.parent / name):
                if files.setdefault(os.path.realpath(candidate), candidate) is candidate:
                    pending.append(candidate)
    return list(files.values())


def files_meant(named: Path) -> list[Path]:
    """A name with a dot in it is the file's own. The other two are kept for it too, since too many does no harm."""
    # `..` after a link leads to the parent of its target, so only the system can shorten the path.
    base = Path(os.path.realpath(named)) if ".." in named.parts else named
    candidates = [Path(f"{base}.ori"), base / "mod.ori"]
    return [base, *candidates] if named.suffix and not base.is_dir() else candidates


def library_folders(folder: Path, env: Mapping[str, str]) -> list[Path]:
    """Where the prelude and modules such as `std.testing` may be found, for the sources in a folder."""
    folders = []
    if named := env.get("ORI_STDLIB"):
        folders.append(Path(named).parent if Path(named).name == "std" else Path(named))
    absolute = Path(os.path.abspath(folder))
    folders += (above / "library" for above in (absolute, *absolute.parents, Path.cwd()))
    folders += Path(env.get("HOME", "/"), ".local/share/ori/library"), *map(Path, _SYSTEM_LIBRARIES)
    return [found for found in dict.fromkeys(folders) if os.path.isdir(found)]
