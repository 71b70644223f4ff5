"""What running a program gives, whichever engine ran it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from arctui.captures.model import Program
from arctui.machine.history import FrozenHistory, Site

RUN_SECONDS = 10.0
MEMORY_FAULTS = ("leak", "double-free", "use-after-free", "shared-mutation", "corruption")
UNFINISHED = ("timeout", "limit")


class Run(Struct, omit_defaults=True):
    ending: str
    """returned, panicked, crashed, a memory fault, timeout, limit, unsupported or compile-error."""
    exit_code: int | None
    stdout: str = ""
    stderr: str = ""
    message: str = ""
    seconds: float = 0.0
    digest: str = ""
    """Of the output's bytes, where they are not UTF-8 and `stdout` only spells them."""
    interrupted: bool = False
    """A limit, or a signal from outside, ended it."""


class AuditFinding(Struct, frozen=True):
    severity: str
    symbol: str
    text: str


class Audit(Struct):
    state: Literal["clean", "findings", "could-not-run"]
    findings: list[AuditFinding] = []
    reason: str = ""


class Trace(Struct):
    """The heap events of a compiled run."""

    history: FrozenHistory
    output: list[tuple[int, str, Site]] = []
    """Each piece of output, with how many events came before it and where it was printed, if that is known."""
    culprit: int | None = None
    stopped_at: Site | None = None
    remark: str = ""


class Build(Struct):
    program: Program
    audit: Audit
    artifact: object = None
    """What the engine needs to run it; None if the build failed."""
    interrupted: bool = False


class CompiledRun(Struct):
    run: Run
    trace: Trace | None = None
    raw_trace: str = ""
    """The real runtime's trace, which is parsed only if someone looks."""


class TestResult(Struct, frozen=True):
    __test__ = False

    status: str
    """pass, fail, skip, or blocked for a test that did not compile."""
    message: str = ""


class RunSettings(Struct, frozen=True):
    folder: Path
    """For the binary and any other temporary file."""
    arguments: tuple[str, ...] = ()
    verbose: bool = False
