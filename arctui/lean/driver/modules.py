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
from arctui.lean.dialect.library import VIEW_WRAPPERS
from arctui.lean.dialect.statements import NAME
from arctui.lean.driver.toolchain import Toolchain, script
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.text import cut_in_middle

PHASE = "result"
_START = b"-- module "
_END = b"-- end\n"
_CHUNK = 1 << 20
_FUNCTION = re.compile(rf"(?m)^def ({NAME})(.*) :=\n(?:  .*\n)*")
_VIEW_CLOSURE = re.compile(r":= pap (Array\.\S*Borrowed\._boxed)")
_NO_CLOSURE = "that harms only a closure of this wrapper, and none of these modules makes one"
_SHOWN_CHARACTERS = 4000


def stream_modules(toolchain: Toolchain, names: Sequence[str], job: Job) -> Iterator[Program]:
    """If arctui ends first, the pipe closes and `lean` ends on its next write."""
    command = [*toolchain.lean, "--run", script("print_modules.lean"), *names]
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
                said = f"{error}{stderr.read().decode(errors='replace')}".strip() or f"it ended with {child.returncode}"
                hint = "; has `lake build` been run?" if toolchain.is_lake else ""
                message = f"Lean could not print {', '.join(names)}{hint}\n{cut_in_middle(said, _SHOWN_CHARACTERS)}"
                raise ArctuiError(message) from None
            finally:
                child.kill()


def read_modules(stream: IO[bytes], job: Job) -> Iterator[Program]:
    """Raises `EOFError`, with whatever was no module, if the printout is not whole."""
    known = Declarations()
    dialect = LeanDialect(known)
    wrappers: dict[str, History] = {}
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
        for history in histories:
            if history.name in VIEW_WRAPPERS:
                history.out_of_reach = _NO_CLOSURE
                wrappers[history.name] = history
        for wrapper in wrappers.keys() & _VIEW_CLOSURE.findall(text):
            wrappers[wrapper].out_of_reach = ""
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
