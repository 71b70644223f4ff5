"""The files below a folder, and whatever kept part of it from being seen."""

import os
from collections import deque
from pathlib import Path

from msgspec import Struct

HARNESS_SCRATCH = "arctui-scratch"
"""The folder in which programs are lent to a checkout's harness. It is never part of a corpus."""
_PASSED_OVER = ("target", HARNESS_SCRATCH)


class Tree(Struct):
    files: list[Path] = []
    folders: list[Path] = []
    unread: dict[Path, str] = {}
    """Folders that could not be listed, and links that lead nowhere, each with the reason."""


def is_passed_over(name: str) -> bool:
    return name.startswith(".") or name in _PASSED_OVER


def survey(root: Path, *, hidden: bool = False) -> Tree:
    """Like upstream's harness, this passes over hidden names and `target`.

    Each folder is visited once. Links come last, so a folder that is inside the root keeps its real name.
    """
    tree = Tree()
    visited: set[tuple[int, int]] = set()
    pending = deque([root])
    while pending:
        folder = pending.pop()
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in visited:
                continue
            visited.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            tree.unread[folder] = str(error.strerror)
            continue
        tree.folders.append(folder)
        for entry in entries:
            if hidden or not is_passed_over(entry.name):
                _take(entry, folder / entry.name, tree, pending)
    tree.files.sort(key=lambda path: path.parts)
    return tree


def _take(entry: os.DirEntry[str], path: Path, tree: Tree, pending: deque[Path]) -> None:
    try:
        if entry.is_file():
            tree.files.append(path)
        elif entry.is_dir(follow_symlinks=False):
            pending.append(path)
        elif entry.is_dir():
            pending.appendleft(path)
        elif entry.is_symlink():
            tree.unread[path] = "the link leads to no file or folder"
        else:
            tree.unread[path] = "not a regular file"
    except OSError as error:
        tree.unread[path] = str(error.strerror)


def walk(folder: Path, *suffixes: str, hidden: bool = False) -> list[Path]:
    """Only the files, for a search in which one that is missed cannot pass for a good result."""
    return [path for path in survey(folder, hidden=hidden).files if path.name.endswith(suffixes)]
