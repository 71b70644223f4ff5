"""Running a program, and what that gives, whichever engine does it."""

from enum import StrEnum
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from arctui.captures.model import Program
from arctui.engines.llvm_dump import LlvmSymbols
from arctui.machine.endings import Ending
from arctui.machine.history import FrozenHistory, Site
from arctui.support.job import Job

RUN_SECONDS = 10.0
OUT_OF_TIME = "it ran past the time limit; raise --timeout if it needs more"
FAILED_BEFORE_AUDIT = "the build failed before the audit"


class Run(Struct, omit_defaults=True):
    ending: Ending
    exit_code: int | None
    stdout: str = ""
    stderr: str = ""
    message: str = ""
    seconds: float = 0.0
    digest: str = ""
    """Of the output's bytes, where they are not UTF-8 and `stdout` only spells them."""
    interrupted: bool = False
    """A limit, or a signal from outside, ended it."""

    @property
    def has_diagnostics(self) -> bool:
        """A run that never started has the compiler's words in place of the program's."""
        return self.ending in (Ending.COMPILE_ERROR, Ending.UNSUPPORTED)


class AuditSeverity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class AuditFinding(Struct, frozen=True):
    severity: AuditSeverity
    symbol: str
    text: str


class AuditState(StrEnum):
    CLEAN = "clean"
    FINDINGS = "findings"
    COULD_NOT_RUN = "could-not-run"


class Audit(Struct):
    state: AuditState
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


class RunSettings(Struct, frozen=True):
    folder: Path
    """For the binary and any other temporary file."""
    arguments: tuple[str, ...] = ()
    verbose: bool = False


class CompiledRun(Struct):
    run: Run
    trace: Trace | None = None
    raw_trace: str = ""
    """A real runtime's trace, which is parsed only if someone looks, and names no instruction."""
    audit: Audit | None = None
    """Replaces the build's, where part of the audit happens with the run."""


class Executable(Protocol):
    def run(self, settings: RunSettings, job: Job) -> CompiledRun:
        """Leak-checked and traced."""


class Build(Struct):
    program: Program
    audit: Audit
    executable: Executable | None = None
    """None if the build failed."""
    interrupted: bool = False


class BackEnds(Protocol):
    """An interpreter, and a compiler to native code."""

    ignored_arguments: str | None
    """What to say if the interpreter turns out to drop a program's arguments. None if it is known to pass them on."""

    def interpret(self, source: Path, settings: RunSettings, job: Job) -> Run: ...

    def build(self, source: Path, settings: RunSettings, job: Job) -> Build:
        """Like a capture, with LLVM IR, the audit and something to run."""


class BuildLog(Struct, frozen=True):
    program: Program
    audit: Audit
    problems: list[str]


class NativeFormats(Protocol):
    """How to read what a compiler's native back end and its runtime print."""

    symbols: LlvmSymbols

    def read_trace(self, text: str, *, leaked: bool) -> Trace: ...

    def read_build_log(self, text: str, file: str) -> BuildLog:
        """The last build in a log."""
