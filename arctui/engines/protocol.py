"""The one protocol behind which `ori`, `builtin` and `recorded` stand."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from arctui.captures.model import Origin, Program
from arctui.support.config import EngineName
from arctui.support.job import Job
from arctui.support.memory import DEFAULT_MIB

if TYPE_CHECKING:
    from arctui.engines.runs import Build, CompiledRun, Run, RunSettings


class Options(Struct, frozen=True):
    """What the user asked of the engine."""

    engine: EngineName | None = None
    ori: str | None = None
    env: dict[str, str] = {}
    full: bool = False
    timeout: float | None = None
    plant: str | None = None
    max_memory: int | None = None
    """In MiB."""

    @property
    def memory_mib(self) -> int:
        return self.max_memory or DEFAULT_MIB

    def limits_only(self) -> "Options":
        """For IR that is taken as it is, to which no choice of engine applies."""
        return Options(timeout=self.timeout, max_memory=self.max_memory)


class Engine(Protocol):
    @property
    def origin(self) -> Origin: ...

    def capture(self, source: Path, job: Job) -> Program:
        """A program that does not compile comes back `failed`, with whatever arrived first."""

    def inputs(self, source: Path) -> list[Path]:
        """The files on which the capture depends."""

    def sources_of(self, source: Path) -> list[Path]:
        """A source, and those that it may import."""

    def fingerprint(self, source: Path) -> str | None:
        """Covers all that a source's results depend on, besides those sources and the options. None if nothing can."""

    def interpret(self, source: Path, settings: "RunSettings", job: Job) -> "Run": ...

    def build(self, source: Path, settings: "RunSettings", job: Job) -> "Build":
        """Like `capture`, with LLVM IR, the audit and something to run."""

    def run_compiled(self, build: "Build", settings: "RunSettings", job: Job) -> "CompiledRun":
        """Leak-checked and traced."""
