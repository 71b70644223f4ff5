"""A compiler: its files, its dialect and its engines. All that is its own lies in one folder, behind this."""

from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from arctui.captures.model import EngineTraits, Program
from arctui.engines.protocol import Engine, IrPasses, Options
from arctui.ir.dialect import Dialect
from arctui.support.config import Config

if TYPE_CHECKING:
    from arctui.engines.baselines import Baselines
    from arctui.engines.census import CensusSupport
    from arctui.engines.fuzzing import FuzzSupport
    from arctui.engines.reducing import ReducingSupport
    from arctui.engines.runs import NativeFormats


class Ability(Enum):
    """What a command may need, and an engine may lack."""

    COMPILE_TWICE = "compare two builds"
    FILL_IN = "fill in checkpoints"
    PLANT = "plant faults"
    PLANT_AND_RUN = "run a program with a planted fault"
    RUN = "run programs"
    SWITCH = "turn passes off"
    SNAPSHOT = "test snapshots"
    CENSUS = "take a census"
    REDUCE = "reduce programs"
    FUZZ = "generate programs"


class FileSigns(Struct, frozen=True, kw_only=True):
    """How to tell a compiler's files without reading them whole."""

    ir_suffix: str
    """How the name of a file of bare IR ends, with the dot."""
    ir_name: str
    ir: tuple[str, ...]
    """A file with any of these has IR, or counts, to step through."""
    output: tuple[str, ...]
    """A text file with any of these may be the compiler's output, and has to be read."""
    failure: tuple[str, ...] = ()
    """So does a file that is named as a log and has any of these."""
    project: tuple[str, ...] = ()
    """A folder with a file of one of these names is a project of its own."""


class Compiler(Protocol):
    """Inherit from it to get no parts by default."""

    name: str
    dialect: Dialect
    signs: FileSigns
    engines: Sequence[EngineTraits]
    """Those that `--engine` may name. A stored file names one too, and gets its rules and its label from here."""
    runs_programs: bool = True
    """If not, neither a program nor its IR is ever run."""

    def choose_engine(self, target: Path, options: Options, config: Config) -> Engine:
        """For a source or a folder. `options` and `config` name one of `engines`, or none."""

    def read_ir(self, text: str, path: Path) -> tuple[list[Program], list[str]]:
        """The programs in a file of IR or a log, and what is wrong with it. Raises if no function can be shown."""

    def refusal(self, lacking: Ability) -> str:
        """What to tell a user who asked for it, with a way out if there is one."""
        return f"arctui cannot {lacking.value} for {self.name}"

    def has_modules(self) -> bool:
        """Whether its engines can give the IR of compiled modules."""
        return False

    def has_main(self, source: str) -> bool:
        return False

    def declared_tests(self, source: str) -> list[str]:
        return []

    def passes_for_ir(self, options: Options) -> IrPasses | None:
        """The engine that the options ask to continue from a file of IR."""
        return None

    def baselines(self) -> "Baselines | None":
        return None

    def native_formats(self) -> "NativeFormats | None":
        return None

    def reducing_support(self) -> "ReducingSupport | None":
        return None

    def census_support(self) -> "CensusSupport | None":
        return None

    def fuzz_support(self) -> "FuzzSupport | None":
        return None
