"""The one protocol behind which `ori`, `builtin` and `recorded` stand."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from arctui.sources.model import Origin, Program
from arctui.support.config import EngineName
from arctui.support.job import Job
from arctui.support.text import is_secret

if TYPE_CHECKING:
    from arctui.sources.runs import Build, CompiledRun, Run, RunSettings


def assignment(name: str, value: str) -> str:
    """NAME=VALUE for a shell. Commands get shared, so a secret is left for the reader's own environment to give."""
    if is_secret(name):
        value = f'"${name}"' if name.isidentifier() else ""
        return f"{shlex.quote(name)}={value}"
    return f"{shlex.quote(name)}={shlex.quote(value)}"


class Options(Struct, frozen=True):
    """What the user asked of the engine."""

    engine: EngineName | None = None
    ori: str | None = None
    env: dict[str, str] = {}
    full: bool = False
    timeout: float | None = None
    plant: str | None = None

    def shell_words(self) -> list[str]:
        """The flags, other than the choice of engine, that change what is captured. They are quoted already."""
        words = [f"--env {assignment(name, value)}" for name, value in self.env.items()]
        return words + ["--full"] * self.full + ([f"--plant {shlex.quote(self.plant)}"] if self.plant else [])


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
