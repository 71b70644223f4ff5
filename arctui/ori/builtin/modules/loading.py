"""Find and parse a source and all that it imports."""

import os
from pathlib import Path

from msgspec import Struct

from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.sources import SourceFile, Sources, read_source
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.declarations import parse_module
from arctui.ori.driver.imports import files_meant
from arctui.support.errors import ArctuiError
from arctui.support.job import Job

MAX_SOURCE = 2 * 2**20


class LoadedModule(Struct, eq=False):
    file: SourceFile
    syntax: tree.Module
    imported: "dict[str, LoadedModule]" = {}
    """By the path as it is written."""


def load_modules(sources: Sources, job: Job) -> list[LoadedModule]:
    """Each comes after those that it imports, so the root is last. Their files are added to `sources`."""
    loader = _Loader(sources, job)
    loader.load(sources.root)
    return list(loader.loaded.values())


class _Loader:
    def __init__(self, sources: Sources, job: Job) -> None:
        self._sources = sources
        self._job = job
        self._size = 0
        self._open: dict[str, Path] = {}
        """The chain of imports that is being followed. Files are known by their real paths."""
        self.loaded: dict[str, LoadedModule] = {}

    def load(self, file: SourceFile) -> LoadedModule:
        self._job.check()
        self._size += len(file.text)
        if self._size > MAX_SOURCE:
            message = "the source is larger than the built-in engine's limit of 2 MiB"
            raise CompileError(message, (file.lines_before + 1, 1, 1), unsupported=True)
        module = LoadedModule(file, parse_module(file.text, file.lines_before))
        identity = os.path.realpath(file.path)
        self._open[identity] = file.path
        for use in module.syntax.imports:
            if use.is_relative:
                module.imported[use.path] = self._follow(use, file.path.parent)
        del self._open[identity]
        self.loaded[identity] = module
        return module

    def _follow(self, use: tree.Import, folder: Path) -> LoadedModule:
        path = _find(use, folder)
        identity = os.path.realpath(path)
        if identity in self._open:
            chain = list(self._open.values())[list(self._open).index(identity) :]
            names = " -> ".join(str(link) for link in (*chain, chain[0]))
            raise CompileError(f"these modules import each other: {names}", use.span)
        if identity in self.loaded:
            return self.loaded[identity]
        try:
            text = read_source(path)
        except ArctuiError as error:
            raise CompileError(f"cannot import {error}", use.span) from None
        return self.load(self._sources.add(path, text))


def _find(use: tree.Import, folder: Path) -> Path:
    if not use.path or "\0" in use.path:
        raise CompileError("this is not the path of a module", use.span)
    candidates = files_meant(folder / use.path)
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    raise CompileError(f"cannot find `{use.path}`: there is no {' or '.join(map(str, candidates))}", use.span)
