"""What git says of some files. Each question is one process, however long the history."""

import hashlib
import os
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import IO

from msgspec import Struct

from arctui.history.model import Commit
from arctui.support import process
from arctui.support.errors import ArctuiError
from arctui.support.files import MAX_BYTES, ancestors, decode, read_bytes, read_if_present
from arctui.support.job import Job

SECONDS = 600.0
LINK = "link"
"""Stands for the content of a symbolic link or a submodule, which git does not keep."""
_SHORTEST_LABEL = 7
_FIELDS = ("%H", "%P", "%an", "%aI", "%s")
# Each is spelt out, since the user's settings may say otherwise.
_RAW = ("--raw", "-z", "--no-abbrev", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv")
_EVERY_COMMIT = ("--full-history", "--sparse", "--topo-order", "--reverse", "--root", "--diff-merges=first-parent")
_ONLY_FIELDS = ("--no-follow", "--no-show-signature", "--no-notes", "--encoding=UTF-8")
# A hook is run with the first three set for its own folder, and the rest change what a pattern means.
_UNSET = dict.fromkeys(
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]
    + [f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")]
)


class Change(Struct):
    path: str
    """From the top of the repository."""
    blob: str | None
    """None if the file was deleted."""
    renamed_from: str | None = None
    is_new: bool = False


class LogEntry(Struct):
    commit: Commit
    changes: list[Change]
    """Against its first parent."""


class Repository:
    def __init__(self, target: Path, job: Job, seconds: float | None = None) -> None:
        """The target itself may be gone, and so may its folder."""
        self._job = job
        self._seconds = seconds or SECONDS
        self.root = next(folder for folder in ancestors(Path(os.path.realpath(target))) if folder.is_dir())
        asked = self._run(["rev-parse", "--show-toplevel", "--git-path", "shallow", "--verify", "--quiet", "HEAD"])
        if not asked.stdout:
            raise ArctuiError(f"{target}: --history needs a git repository, and git says: {_complaint(asked)}")
        if asked.code:
            raise ArctuiError(f"{target}: its git repository has no commits yet")
        rest, _, self.head = os.fsdecode(asked.stdout).removesuffix("\n").rpartition("\n")
        # Both are paths, and either may have a line end in it.
        top = next((folder for folder in ancestors(self.root) if rest.startswith(f"{folder}\n")), None)
        if not top:
            raise ArctuiError(f"{target}: it lies outside the working tree of its git repository")
        shallow = read_if_present(self.root / rest.removeprefix(f"{top}\n"))
        self._boundary = frozenset(decode(shallow or b"").split())
        self.root = top

    def _run(self, arguments: Sequence[str], stdin: IO[bytes] | None = None) -> process.Finished:
        command = ["git", "--no-optional-locks", *arguments]
        return process.run(command, timeout=self._seconds, job=self._job, env=_UNSET, cwd=self.root, stdin=stdin)

    def _output(self, arguments: Sequence[str], stdin: IO[bytes] | None = None) -> bytes:
        finished = self._run(arguments, stdin)
        if finished.stopped is process.Stop.TIMEOUT:
            raise ArctuiError(f"git {arguments[0]} ran past the time limit; raise --timeout if it needs more")
        if finished.stopped:
            raise ArctuiError(f"this history is larger than the limit of {MAX_BYTES // 2**20} MiB; name a part of it")
        if finished.code:
            raise ArctuiError(f"git {arguments[0]} failed in {self.root}: {_complaint(finished)}")
        return finished.stdout

    def log(self, patterns: Sequence[str]) -> list[LogEntry]:
        """Every commit up to HEAD, each after its parents, with its changes to the files that match."""
        self._job.progress("reading the git log")
        form = "--format=tformat:" + "%x00".join(_FIELDS)
        output = self._output(["log", *_EVERY_COMMIT, *_ONLY_FIELDS, *_RAW, form, self.head, "--", *patterns])
        words = _words(output)
        records: list[tuple[list[str], list[Change]]] = []
        for word in words:
            if word.lstrip("\n").startswith(":"):
                records[-1][1].append(_change(word, words))
            else:
                records.append(([word.strip(), *(next(words) for _ in _FIELDS[1:])], []))
        length = _label_length([fields[0] for fields, _ in records])
        return [LogEntry(self._commit(fields, length), changes) for fields, changes in records]

    def _commit(self, fields: list[str], length: int) -> Commit:
        name, parents, author, date, subject = fields
        return Commit(name, name[:length], author, date, subject, tuple(parents.split()), name in self._boundary)

    def edits(self, patterns: Sequence[str]) -> list[Change]:
        """From HEAD to the working tree, staged or not. Their blobs are not to be trusted."""
        words = _words(self._output(["diff", *_RAW, self.head, "--", *patterns]))
        return [_change(word, words) for word in words]

    def commit_named(self, revision: str) -> str | None:
        """Its id, if git knows it."""
        asked = self._run(["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"])
        return None if asked.code else decode(asked.stdout).strip()

    def blob_of(self, content: bytes) -> str:
        """The id that git would give it."""
        algorithm = "sha1" if len(self.head) == 40 else "sha256"
        return hashlib.new(algorithm, b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()

    def contents(self, blobs: Collection[str]) -> dict[str, bytes]:
        """Of those that the repository has."""
        self._job.progress(f"reading {len(blobs):,} versions from git")
        with tempfile.TemporaryFile() as wanted:
            wanted.write("".join(f"{blob}\n" for blob in blobs).encode())
            wanted.seek(0)
            output = self._output(["cat-file", "--batch", "--buffer"], wanted)
        contents = {}
        at = 0
        while at < len(output):
            start = output.index(b"\n", at) + 1
            name, kind, *size = output[at:start].decode().split()
            at = start
            if kind != "missing":
                contents[name] = output[start : start + int(size[0])]
                at += int(size[0]) + 1
        return contents


def top_of(path: Path) -> Path | None:
    """Of the working tree that a path lies in, found without running git."""
    return next((folder for folder in ancestors(path) if (folder / ".git").exists()), None)


def reflog_of(path: Path) -> Path | None:
    """git adds to it at each commit and checkout."""
    top = top_of(Path(os.path.realpath(path)))
    if not top:
        return None
    home = top / ".git"
    if home.is_file():
        # A linked worktree or a submodule has only a pointer here.
        home = top / os.fsdecode(read_bytes(home)).removeprefix("gitdir: ").rstrip("\r\n")
    reflog = Path(os.path.realpath(home / "logs/HEAD"))
    return reflog if reflog.is_file() else None


def _complaint(finished: process.Finished) -> str:
    return decode(finished.stderr).strip().removeprefix("fatal: ") or f"it ended with code {finished.code}"


def _words(output: bytes) -> Iterator[str]:
    return iter(os.fsdecode(output).split("\0")[:-1])


def _change(heading: str, words: Iterator[str]) -> Change:
    """The heading is `:MODE MODE BLOB BLOB STATUS`. One path follows it, or two for a rename."""
    _, mode, _, blob, status = heading.split()
    renamed_from = next(words) if status.startswith("R") else None
    if status == "D":
        return Change(next(words), None)
    return Change(next(words), blob if mode.startswith("100") else LINK, renamed_from, status == "A")


def _label_length(ids: list[str]) -> int:
    length = _SHORTEST_LABEL
    while len({name[:length] for name in ids}) < len(ids):
        length += 1
    return length
