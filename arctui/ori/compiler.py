"""Ori's `Compiler`: the one way into this folder. Every command loads it, so each part is loaded when asked for."""

from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from arctui.captures.model import RECORDED, Program
from arctui.engines.compiler import Ability, Compiler, FileSigns
from arctui.engines.protocol import Engine, IrPasses, Options
from arctui.ori.dialect.definition import ORI
from arctui.ori.source import declared_tests, has_main
from arctui.ori.traits import BUILTIN, DRIVER
from arctui.support.config import Config

if TYPE_CHECKING:
    from arctui.engines.baselines import Baselines
    from arctui.engines.census import CensusSupport
    from arctui.engines.fuzzing import FuzzSupport
    from arctui.engines.reducing import ReducingSupport
    from arctui.engines.runs import NativeFormats

_CANNOT_COMPILE = "recorded baselines cannot be compiled or run; choose --engine ori or --engine builtin"
_CANNOT_PLANT = "only the built-in engine plants faults; add --engine builtin"


class OriCompiler(Compiler):
    name = "Ori"
    dialect = ORI
    signs = FileSigns(
        ir_suffix=".arc",
        ir_name="ARC IR",
        ir=("=== ARC IR", "AIMS phase checkpoint", "[entry: bb"),
        output=("fn @", "=== ARC IR", "AIMS phase checkpoint", "error[E"),
        failure=("error: ", " panicked at "),
    )
    engines = (DRIVER, BUILTIN, RECORDED)

    def choose_engine(self, target: Path, options: Options, config: Config) -> Engine:
        from arctui.ori.choose import choose_engine  # noqa: PLC0415 - a file of IR needs no engine

        return choose_engine(target, options, config)

    def read_ir(self, text: str, path: Path) -> tuple[list[Program], list[str]]:
        from arctui.ori.recorded.text import read_ir  # noqa: PLC0415 - the built-in engine reads no log

        return read_ir(text, path)

    def refusal(self, lacking: Ability) -> str:
        match lacking:
            case Ability.COMPILE_TWICE:
                return "comparing two builds needs an `.ori` source and a compiler; name one with --ori"
            case Ability.FILL_IN:
                return "--full needs an `.ori` source and the real compiler; recorded IR cannot be filled in"
            case Ability.PLANT:
                return f"{_CANNOT_PLANT}, on a source or lowered IR"
            case Ability.PLANT_AND_RUN:
                return _CANNOT_PLANT
            case Ability.RUN | Ability.SWITCH | Ability.CENSUS | Ability.REDUCE | Ability.FUZZ:
                return _CANNOT_COMPILE
            case Ability.SNAPSHOT:
                return f"{_CANNOT_COMPILE}, or give --actual DIR"
            case _:
                assert_never(lacking)

    def has_main(self, source: str) -> bool:
        return has_main(source)

    def declared_tests(self, source: str) -> list[str]:
        return declared_tests(source)

    def passes_for_ir(self, options: Options) -> IrPasses | None:
        if options.engine != BUILTIN.name:
            return None
        from arctui.ori.builtin.engine import BuiltinEngine  # noqa: PLC0415 - it is a whole compiler

        return BuiltinEngine(options, "named by --engine, and run on recorded IR")

    def baselines(self) -> "Baselines":
        from arctui.ori.recorded.baselines import OriBaselines  # noqa: PLC0415 - one file of IR has none

        return OriBaselines()

    def native_formats(self) -> "NativeFormats":
        from arctui.ori.native import OriNativeFormats  # noqa: PLC0415 - only a dual run needs it

        return OriNativeFormats()

    def reducing_support(self) -> "ReducingSupport":
        from arctui.ori.reducing.support import OriReducingSupport  # noqa: PLC0415 - only a reduction needs it

        return OriReducingSupport()

    def census_support(self) -> "CensusSupport":
        from arctui.ori.census import OriCensusSupport  # noqa: PLC0415 - only a census needs it

        return OriCensusSupport()

    def fuzz_support(self) -> "FuzzSupport":
        from arctui.ori.fuzzing.support import OriFuzzSupport  # noqa: PLC0415 - only the fuzzer needs it

        return OriFuzzSupport()
