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
from arctui.support.text import ends_of, first_of

_NAMED_FUNCTIONS = 4
_CRASH_LINES = 24
RUN_SECONDS = 10.0
OUT_OF_TIME = "it ran past the time limit; raise --timeout if it needs more"
FAILED_BEFORE_AUDIT = "the build failed before the audit"
STACK_OVERFLOW = "it overflowed its stack"
SEGFAULT_EXIT = 139
HANG_FACTOR = 100
"""A side that is still running after this many times as long as the other took has hung."""


class CodePlace(Struct, frozen=True, omit_defaults=True):
    function: str
    """Demangled."""
    symbol: str
    callee: str | None = None
    """What it had called, if it happened in there."""

    def __str__(self) -> str:
        return f"{self.function} (through {self.callee})" if self.callee else self.function


class MemoryFault(Struct, frozen=True, omit_defaults=True):
    kind: Ending
    text: str
    at: CodePlace | None = None
    made: CodePlace | None = None
    freed: CodePlace | None = None
    address: str = ""
    """Where the access lay, as against the block."""
    count: int = 1

    @property
    def headline(self) -> str:
        parts = [f"{self.text} in {self.at}" if self.at else self.text, self.address]
        return ", ".join(filter(None, parts))

    @property
    def history(self) -> dict[str, CodePlace]:
        """Of the block."""
        return {event: place for event, place in (("made", self.made), ("freed", self.freed)) if place}

    @property
    def summary(self) -> str:
        return "; ".join([self.headline, *(f"{event} in {place}" for event, place in self.history.items())])


class MemoryChecker(StrEnum):
    RUNTIME = "runtime"
    VALGRIND = "valgrind"


class Limit(StrEnum):
    """Those that are no matter of time."""

    OUTPUT = "output"
    STACK = "stack"


class Crash(Struct, frozen=True, omit_defaults=True):
    """Of the compiler itself."""

    message: str
    site: str = ""
    """In the compiler's source."""
    frame: str | None = None
    """The compiler's function."""
    symbols: tuple[str, ...] = ()
    """The program's functions that it is about, as LLVM names them."""

    def told(self, who: str, names: LlvmSymbols) -> str:
        functions = ", ".join(first_of([names.demangle(symbol) for symbol in self.symbols], _NAMED_FUNCTIONS))
        heading = f"{who} crashed on {functions}" if functions else f"{who} crashed"
        lines = ends_of(self.message.splitlines(), _CRASH_LINES)
        if self.site:
            lines.append(f"at {self.site}, under {self.frame}" if self.frame else f"at {self.site}")
        return f"{heading}: " + "\n".join(lines)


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
    limit: Limit | None = None
    crash: Crash | None = None
    """Where the interpreter itself crashed."""
    doubt: str = ""
    """Why its ending or its output may have been misread."""
    checked_by: MemoryChecker | None = None
    unchecked: str = ""
    """Why nothing checked its memory."""
    faults: list[MemoryFault] = []
    plain_ending: Ending | None = None
    """How it ended by itself, where `ending` is what valgrind found."""
    may_have_returned: bool = False
    """It told of a panic that it may have caught, and its exit code may be the value of `@main`."""

    @property
    def has_diagnostics(self) -> bool:
        """A run that never started, or whose interpreter crashed, has the compiler's words for the program's."""
        return self.ending in (Ending.COMPILE_ERROR, Ending.UNSUPPORTED) or self.crash is not None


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
    seconds: float = RUN_SECONDS
    """The limit on a run, unless the user gave one."""
    in_bulk: bool = False
    """It is one file of a corpus, so nothing is made only to be looked at, and slow checks must be asked for."""
    skips_valgrind: bool = False
    """Only how the program ends and what it prints are wanted."""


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


class Artifact(StrEnum):
    """What a binary may have no way to print."""

    ARC = "ARC IR"
    LLVM = "LLVM IR"
    AUDIT = "audit"
    TRACE = "RC trace"


class Build(Struct):
    program: Program
    audit: Audit
    executable: Executable | None = None
    """None if the build failed."""
    interrupted: bool = False
    crash: Crash | None = None
    lacks: tuple[Artifact, ...] = ()


class BackEnds(Protocol):
    """An interpreter, and a compiler to native code."""

    ignored_arguments: str | None
    """What to say if the interpreter turns out to drop a program's arguments. None if it is known to pass them on."""

    def interpret(self, source: Path, settings: RunSettings, job: Job) -> Run: ...

    def build(self, source: Path, settings: RunSettings, job: Job) -> Build:
        """Like a capture, with LLVM IR, the audit and something to run."""

    def own_part(self, interpreted: Run, compiled: Run) -> Run:
        """The interpreter's run without what it added, where only the compiled run can tell that from output."""
        return interpreted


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
