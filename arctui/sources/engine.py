"""The one protocol behind which `ori`, `builtin` and `recorded` stand."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from arctui.sources.model import Origin, Program
from arctui.support.config import EngineName
from arctui.support.job import Job

if TYPE_CHECKING:
    from arctui.sources.runs import Build, CompiledRun, Run, RunSettings


class Options(Struct, frozen=True):
    """What the user asked of the engine."""

    engine: EngineName | None = None
    ori: str | None = None
    env: dict[str, str] = {}
    full: bool = False
    timeout: float | None = None
    plant: str | None = None

    def arguments(self) -> list[str]:
        """The flags, other than the choice of engine, that change what is captured."""
        arguments = [word for name, value in self.env.items() for word in ("--env", f"{name}={value}")]
        return arguments + ["--full"] * self.full + (["--plant", self.plant] if self.plant else [])


class Engine(Protocol):
    @property
    def origin(self) -> Origin: ...

    def capture(self, source: Path, job: Job) -> Program:
        """A program that does not compile comes back `failed`, with whatever arrived first."""

    def inputs(self, source: Path) -> list[Path]:
        """The files on which the capture depends."""

    def interpret(self, source: Path, settings: "RunSettings", job: Job) -> "Run": ...

    def build(self, source: Path, settings: "RunSettings", job: Job) -> "Build":
        """Like `capture`, with LLVM IR, the audit and something to run."""

    def run_compiled(self, build: "Build", settings: "RunSettings", job: Job) -> "CompiledRun":
        """Leak-checked and traced."""
