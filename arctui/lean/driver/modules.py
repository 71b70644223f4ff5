"""The final IR of compiled modules, read one module at a time as `print_modules.lean` prints it."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO

from arctui.captures.model import Checkpoint, History, Program
from arctui.ir.listing import Listing
from arctui.lean.dialect.declarations import Declarations
from arctui.lean.dialect.definition import RULES, LeanDialect
from arctui.lean.dialect.statements import NAME
from arctui.lean.driver.toolchain import Toolchain, what_it_said
from arctui.lean.view_wrappers import ViewWrappers
from arctui.support.errors import ArctuiError
from arctui.support.job import Job

PHASE = "result"
_START = b"-- module "
_END = b"-- end\n"
_CHUNK = 1 << 20
_FUNCTION = re.compile(rf"(?m)^def ({NAME})(.*) :=\n(?:  .*\n)*")


def stream_modules(toolchain: Toolchain, names: Sequence[str], job: Job) -> Iterator[Program]:
    """If arctui ends first, the pipe closes and `lean` ends on its next write."""
    command = toolchain.running("print_modules.lean", *names)
    with tempfile.TemporaryFile() as stderr:
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=toolchain.folder,
                env={**os.environ, **toolchain.env},
            )
        except OSError as error:
            raise ArctuiError(f"cannot run {command[0]}: {error.strerror}") from error
        with child:
            assert child.stdout
            try:
                yield from read_modules(child.stdout, job)
            except EOFError as error:
                child.wait()
                stderr.seek(0)
                said = what_it_said(str(error).encode() + stderr.read(), child.returncode)
                hint = "; has `lake build` been run?" if toolchain.is_lake else ""
                raise ArctuiError(f"Lean could not print {', '.join(names)}{hint}\n{said}") from None
            finally:
                child.kill()


def read_modules(stream: IO[bytes], job: Job) -> Iterator[Program]:
    """Raises `EOFError`, with whatever was no module, if the printout is not whole."""
    known = Declarations()
    dialect = LeanDialect(known)
    wrappers = ViewWrappers()
    for text in _sections(stream):
        name = text[len(_START) : text.index("\n")]
        job.progress(f"checking {name}")
        # Its other lines are few, and searching only those saves two passes over all of it.
        rest = []
        histories = []
        line = 1
        end = 0
        for found in _FUNCTION.finditer(text):
            rest.append(text[end : found.start()])
            line += rest[-1].count("\n")
            known.declare(found[1], found[2])
            histories.append(History(found[1], [Checkpoint(PHASE, Listing(dialect, found[0], name, line))]))
            line += found[0].count("\n")
            end = found.end()
        known.learn("".join(rest) + text[end:])
        wrappers.read(histories, text)
        yield Program(name, dialect, histories, rules=RULES)


def _sections(stream: IO[bytes]) -> Iterator[str]:
    pending = bytearray()
    while chunk := stream.read(_CHUNK):
        searched = max(0, len(pending) - len(_START))
        pending += chunk
        while (cut := pending.find(b"\n" + _START, searched) + 1) > 0:
            if pending.startswith(_START):
                yield pending[:cut].decode(errors="replace")
            del pending[:cut]
            searched = 0
    if not pending.startswith(_START):
        raise EOFError(pending.decode(errors="replace"))
    if not pending.endswith(_END):
        raise EOFError("")
    yield pending.decode(errors="replace")
