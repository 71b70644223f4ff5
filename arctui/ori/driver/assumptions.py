"""What arctui takes for granted of a binary, beside what the binary was seen to do."""

from typing import assert_never

from arctui.engines.protocol import Assumption
from arctui.ori.driver.abilities import Abilities, Conventions, MainValue
from arctui.ori.driver.probe import LLVM_VARIABLES

_NOTHING_READ = "arctui read none"


def assumptions_of(abilities: Abilities, *, has_valgrind: bool) -> list[Assumption]:
    builds = _assumption("a small program builds and links", not abilities.build_failure, abilities.build_failure)
    interpreter = _of_back_end("`ori run`", abilities.interpreter)
    if abilities.build_failure:
        return [builds, *interpreter]
    without_check = "valgrind checks instead" if has_valgrind else "with no valgrind either, a match exits 3"
    return [
        builds,
        _assumption("ORI_DUMP_AFTER_ARC prints the final ARC IR", abilities.arc_dump, _NOTHING_READ),
        _assumption("ORI_LOG traces each checkpoint's RC counts", abilities.checkpoint_trace, _NOTHING_READ),
        _assumption("ORI_DUMP_AFTER_BURDEN prints ARC IR", abilities.burden_dump, _NOTHING_READ),
        _of_llvm(abilities.llvm_variable),
        _assumption("ORI_AUDIT_CODEGEN audits the LLVM IR", abilities.audit, _NOTHING_READ),
        _assumption("ORI_TRACE_RC traces the heap", abilities.rc_trace, _NOTHING_READ),
        _assumption("ORI_CHECK_LEAKS checks for leaks", abilities.leak_check, without_check),
        _assumption("--opt changes the code", abilities.heeds_levels, "levels 0 and 3 gave the same object"),
        *interpreter,
        *_of_back_end("a compiled program", abilities.compiled),
    ]


def _assumption(text: str, held: bool, otherwise: str) -> Assumption:
    return Assumption(text, held, "" if held else otherwise)


def _of_llvm(variable: str | None) -> Assumption:
    usual = LLVM_VARIABLES[0]
    otherwise = f"{variable} does, and is used instead" if variable else _NOTHING_READ
    return _assumption(f"{usual} prints LLVM IR", variable == usual, otherwise)


def _of_back_end(name: str, conventions: Conventions) -> list[Assumption]:
    exits = conventions.main_value is MainValue.EXIT_CODE
    panics = conventions.panic_is_read and conventions.panic_code == 1
    return [
        _assumption(f"{name} exits with the value of @main", exits, _value_instead(conventions.main_value)),
        _assumption(f"{name} reports a panic, and exits 1", panics, _panic_instead(conventions)),
    ]


def _value_instead(main_value: MainValue) -> str:
    match main_value:
        case MainValue.EXIT_CODE:
            return ""
        case MainValue.PRINTED:
            return "it prints the value, which is read instead"
        case MainValue.UNKNOWN:
            return "it was not found, so a difference is `unsupported` where @main has a value"
        case _:
            assert_never(main_value)


def _panic_instead(conventions: Conventions) -> str:
    code = conventions.panic_code
    if code is None:
        return "no panic was seen"
    if not conventions.panic_is_read:
        return "arctui does not know its words, so a difference is `unsupported` where it may have panicked"
    ending = f"dies of signal {-code}" if code < 0 else f"exits {code}"
    return f"it {ending}, which is allowed for"
