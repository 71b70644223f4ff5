"""The compilers that arctui knows, and which of them a file or a name belongs to.

This is the only module that imports from a compiler's folder.
"""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from arctui.captures.model import RECORDED, EngineTraits
from arctui.engines.compiler import Ability, Compiler
from arctui.ir.dialect import Dialect
from arctui.lean.compiler import LeanCompiler
from arctui.ori.compiler import OriCompiler
from arctui.support.config import EngineName
from arctui.support.errors import ArctuiError

COMPILERS: list[Compiler] = [
    OriCompiler(),
    LeanCompiler(),
]
"""The first takes whatever no other claims."""
_MAX_FOLDERS = 2000


def compilers() -> list[Compiler]:
    return COMPILERS


def source_suffixes() -> tuple[str, ...]:
    return tuple(compiler.dialect.source_suffix for compiler in COMPILERS)


def ir_suffixes() -> tuple[str, ...]:
    return tuple(compiler.signs.ir_suffix for compiler in COMPILERS)


def watched_suffixes() -> tuple[str, ...]:
    """Of the files in a watched folder whose edits count."""
    return (*source_suffixes(), *ir_suffixes(), ".toml")


def known_engines() -> dict[EngineName, EngineTraits]:
    listed = (traits for compiler in COMPILERS for traits in compiler.engines)
    return {traits.name: traits for traits in (*listed, RECORDED)}


def known_rules() -> list[str]:
    return list(dict.fromkeys(rules.name for compiler in COMPILERS for rules in compiler.dialect.named_rules))


def has_engine(compiler: Compiler, name: EngineName) -> bool:
    return any(traits.name == name for traits in compiler.engines)


def compiler_of_engine(name: EngineName) -> Compiler:
    return next((compiler for compiler in COMPILERS if has_engine(compiler, name)), COMPILERS[0])


def compiler_of_dialect(dialect: Dialect) -> Compiler:
    return next(compiler for compiler in COMPILERS if compiler.dialect.source_suffix == dialect.source_suffix)


def require_runnable(dialect: Dialect) -> None:
    compiler = compiler_of_dialect(dialect)
    if not compiler.runs_programs:
        raise ArctuiError(compiler.refusal(Ability.RUN))


def compiler_of_project(folder: Path) -> Compiler | None:
    """The one whose project file is in that folder itself."""
    return next((each for each in COMPILERS if any((folder / name).exists() for name in each.signs.project)), None)


def compiler_of_file(path: Path) -> Compiler | None:
    """By its name alone, so None for a log."""
    suffix = path.suffix
    owners = (each for each in COMPILERS if suffix in (each.dialect.source_suffix, each.signs.ir_suffix))
    return next(owners, None)


def compiler_of_text(text: str, likely: Compiler) -> Compiler:
    """`likely` is asked first, and is the answer if no compiler knows the text."""
    knowing = (each for each in (likely, *COMPILERS) if any(sign in text for sign in each.signs.ir))
    return next(knowing, likely)


def compiler_among(files: Iterable[Path]) -> Compiler:
    """The first that has a source among them or, with no sources, a file of IR."""
    suffixes = {path.suffix for path in files}
    with_sources = [compiler for compiler in COMPILERS if compiler.dialect.source_suffix in suffixes]
    with_ir = [compiler for compiler in COMPILERS if compiler.signs.ir_suffix in suffixes]
    return [*with_sources, *with_ir, *COMPILERS][0]


def compiler_of_target(path: Path, engine: EngineName | None = None) -> Compiler:
    """Where no file tells, as in an empty folder, the engine that was asked for does."""
    files = list(_telling_files(path)) if path.is_dir() else [path] if compiler_of_file(path) else []
    return compiler_among(files) if files or not engine else compiler_of_engine(engine)


def _telling_files(folder: Path) -> Iterator[Path]:
    """It ends at a source of the first compiler, which settles it, and is bounded, since the folder may be a home."""
    first = COMPILERS[0].dialect.source_suffix
    endings = (*source_suffixes(), *ir_suffixes())
    for above, folders, files in islice(os.walk(folder), _MAX_FOLDERS):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            if name.endswith(endings):
                yield Path(above, name)
                if name.endswith(first):
                    return
