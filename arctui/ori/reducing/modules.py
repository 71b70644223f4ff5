"""A program in several files as one."""

import os
from pathlib import Path

from arctui.ori.driver.imports import files_meant
from arctui.ori.reducing.declarations import read_file
from arctui.ori.reducing.reach import is_entry
from arctui.ori.reducing.tree import Kind, Node
from arctui.support.files import read_text


def with_imports_inlined(file: Node, source: Path, seen: set[str] | None = None) -> Node:
    """Each `use "./module"` gives way to that module's declarations, without its tests."""
    seen = {os.path.realpath(source)} if seen is None else seen
    declarations: list[Node] = []
    for declaration in file.kids:
        module = _module_named(declaration, source)
        if not module:
            declarations.append(declaration)
        elif os.path.realpath(module) not in seen:
            seen.add(os.path.realpath(module))
            inlined = with_imports_inlined(read_file(read_text(module)), module, seen)
            declarations += [kid for kid in inlined.kids if not is_entry(kid)]
    return file.with_kids(sorted(declarations, key=lambda kid: not _is_import(kid)))


def _is_import(declaration: Node) -> bool:
    return declaration.kind is Kind.WORDS and "use" in declaration.names


def is_relative_import(declaration: Node) -> bool:
    return _is_import(declaration) and _quoted_in(declaration) is not None


def _quoted_in(declaration: Node) -> str | None:
    texts = (word.text.strip() for word in declaration.kids)
    return next((text.strip('"') for text in texts if text.startswith('"')), None)


def _module_named(declaration: Node, source: Path) -> Path | None:
    name = _quoted_in(declaration) if _is_import(declaration) else None
    return next(filter(os.path.isfile, files_meant(source.parent / name)), None) if name else None
