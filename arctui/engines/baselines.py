"""Files that each record one function at one phase, beside the source that they came from."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from arctui.captures.model import EngineTraits, Program
from arctui.ir.dialect import Dialect
from arctui.ir.listing import Listing
from arctui.support.job import Job

SnapshotKey = tuple[str, str]
"""A function and a phase."""


class BaselineFile(Struct, frozen=True):
    path: Path
    function: str
    phase: str

    @property
    def key(self) -> SnapshotKey:
        return self.function, self.phase


class Pin(Struct, frozen=True):
    """Something that must hold of a function's IR at a phase, whatever its baseline says."""

    line: int
    phase: str
    function: str
    present: bool
    text: str | None
    """None if it is the checker that must find no fault."""

    @property
    def claim(self) -> str:
        if self.text is None:
            return f"@{self.function} has no fault at {self.phase}"
        return f"@{self.function} {'has' if self.present else 'lacks'} `{self.text}` at {self.phase}"


class SnapshotPlan(Struct):
    """What a source asks to have compared."""

    phases: list[str]
    pins: list[Pin]
    errors: list[str]


class Baselines(Protocol):
    """How a compiler names, groups and reads them."""

    dialect: Dialect
    default_owner: EngineTraits
    """Whose they are where no `arctui.toml` says."""
    actuals_folder: str
    """What `--actual` expects to be given."""

    def is_baseline(self, path: Path) -> bool: ...

    def path_of(self, source: Path, function: str, phase: str) -> Path: ...

    def short_name(self, path: Path) -> str:
        """Without the parts that every baseline's name has."""

    def group(
        self, files: Iterable[Path], sources: Collection[Path], anywhere: Collection[str] = ()
    ) -> dict[Path, list[BaselineFile]]:
        """By the program they belong to, which may be gone. Other files are left out.

        `anywhere` holds the stems of programs that may lie in another folder.
        """

    def beside(self, source: Path) -> list[BaselineFile]: ...

    def read_program(self, source: Path, files: list[BaselineFile]) -> Program:
        """The source may be gone. Raises if there are no files."""

    def read_listing(self, text: str, file: str) -> Listing:
        """The one function in a snapshot's text; a damaged listing if there is none."""

    def plan(self, source: Path, text: str) -> SnapshotPlan: ...

    def is_reserved(self, folder: Path) -> bool:
        """Whether it is the default owner's even while it holds no baseline."""


class Produced(Struct):
    """One program's actual IR."""

    texts: dict[SnapshotKey, bytes] = {}
    notes: dict[SnapshotKey, str] = {}
    """What the engine shows beside the IR."""
    error: str = ""


class SnapshotSource(Protocol):
    def produce(self, sources: Sequence[Path], job: Job) -> Iterable[Produced]:
        """One for each source, in order."""
