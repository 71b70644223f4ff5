"""An engine: one way to get IR from a compiler's sources.

What only some engines can do is in parts. An engine hands out a part, or None, when it is asked, so it may first
look at what its binary does, and need not load the code of a part that is never used.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from arctui.captures.model import Origin, Program
from arctui.support.config import EngineName
from arctui.support.job import Job
from arctui.support.memory import DEFAULT_MIB

if TYPE_CHECKING:
    from arctui.engines.baselines import SnapshotSource
    from arctui.engines.runs import BackEnds
    from arctui.engines.suites import TestRunner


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
    rules: str | None = None
    build_flags: tuple[str, ...] = ()
    valgrind: bool = False
    """Whether to use it even where the binary checks memory itself."""

    @property
    def memory_mib(self) -> int:
        return self.max_memory or DEFAULT_MIB

    def limits_only(self) -> "Options":
        """For IR that is taken as it is, to which no choice of engine applies."""
        return Options(timeout=self.timeout, max_memory=self.max_memory, rules=self.rules)


class Assumption(Struct, frozen=True):
    """Something that a binary is expected to do, and whether a probe saw it."""

    text: str
    held: bool
    instead: str = ""


class EngineDescription(Struct, frozen=True):
    """What `doctor` says of an engine."""

    can: list[str]
    cannot: list[str]
    binary: str | None = None
    version: str | None = None
    checkout: str | None = None
    assumptions: list[Assumption] = []


class Engine(Protocol):
    """Inherit from it to get no parts by default."""

    options: Options

    @property
    def origin(self) -> Origin:
        """It carries the engine's traits. An engine that has planted a fault says so here."""

    def capture(self, source: Path, job: Job) -> Program:
        """A program that does not compile comes back `failed`, with whatever arrived first."""

    def describe(self) -> EngineDescription: ...

    def inputs(self, source: Path) -> list[Path]:
        """The files on which the capture depends."""
        return [source]

    def sources_of(self, source: Path) -> list[Path]:
        """A source, and those that it may import."""
        return [source]

    def fingerprint(self, source: Path) -> str | None:
        """Covers all that a source's results depend on, besides those sources and the options. None if nothing can."""
        return None

    @property
    def is_slow(self) -> bool:
        """Whether a capture takes long enough to need a progress line."""
        return False

    def back_ends(self) -> "BackEnds | None":
        return None

    def test_runner(self) -> "TestRunner | None":
        return None

    def modules(self) -> "Modules | None":
        return None

    def switches(self) -> "Switches | None":
        return None

    def snapshot_source(self) -> "SnapshotSource | None":
        return None


Modules = Callable[[Sequence[str], Job], Iterator[Program]]
"""Gives the compiled modules that are named and all that they import, each as a program, and each after its imports."""


class Switches(Protocol):
    """Each switch turns one part of the compiler off, or sets how much it optimises."""

    def switch_names(self) -> list[str]: ...

    def with_switch(self, name: str) -> Engine:
        """The same engine, with that switch set and without `--full`."""


class IrPasses(Protocol):
    """An engine's passes, run on recorded IR in place of a source."""

    @property
    def origin(self) -> Origin: ...

    def continue_from(self, recorded: Program, job: Job) -> Program: ...
