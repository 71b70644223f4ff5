"""Lean's `Compiler`: the one way into this folder. Every command loads it, so each part is loaded when asked for."""

from pathlib import Path
from typing import assert_never

from arctui.captures.model import Program
from arctui.engines.compiler import Ability, Compiler, FileSigns
from arctui.engines.protocol import Engine, Options
from arctui.lean.dialect.definition import LEAN
from arctui.lean.traits import DRIVER
from arctui.support.config import Config

_INSTEAD = "`step`, `diff` and `check` work on it"


class LeanCompiler(Compiler):
    name = "Lean"
    dialect = LEAN
    signs = FileSigns(
        ir_suffix=".lcnf",
        ir_name="Lean IR",
        ir=(
            "[Compiler.",
            "  ret x_",
            "\tret x_",
            "\nret x_",
            " let x_",
            " let _x.",
            " (x_1 : ",
            " : obj :=",
            " : tobj :=",
        ),
        output=("[Compiler.", " ret x_"),
        project=("lakefile.toml", "lakefile.lean", "lean-toolchain"),
    )
    engines = (DRIVER,)
    runs_programs = False

    def choose_engine(self, target: Path, options: Options, config: Config) -> Engine:
        from arctui.lean.driver.engine import LeanEngine  # noqa: PLC0415 - a trace needs no engine

        return LeanEngine(target, options)

    def read_ir(self, text: str, path: Path) -> tuple[list[Program], list[str]]:
        from arctui.lean.trace import read_trace  # noqa: PLC0415 - most commands read none

        return read_trace(text, path)

    def has_modules(self) -> bool:
        return True

    def refusal(self, lacking: Ability) -> str:
        match lacking:
            case Ability.COMPILE_TWICE:
                return "comparing two toolchains needs a `.lean` source, and --env to set PATH or ELAN_TOOLCHAIN for B"
            case Ability.FILL_IN:
                return "--full fills in nothing for Lean: a `.lean` source has IR at every pass, and a trace cannot"
            case Ability.PLANT | Ability.PLANT_AND_RUN:
                return "arctui plants no faults in Lean's passes; edit a trace, and check that"
            case Ability.RUN | Ability.SWITCH:
                return f"arctui does not run Lean programs or their IR, and compares no back ends; {_INSTEAD}"
            case Ability.SNAPSHOT:
                return "arctui keeps no snapshot baselines for Lean; use `step --save`, and `diff` that with the source"
            case Ability.CENSUS:
                return "arctui takes no census of Lean, since it runs none; `check` takes a folder, or --module NAME"
            case Ability.REDUCE:
                return f"arctui does not reduce Lean programs; {_INSTEAD}"
            case Ability.FUZZ:
                return "arctui does not generate Lean programs; `check --module Lean` checks Lean's whole library"
            case _:
                assert_never(lacking)
