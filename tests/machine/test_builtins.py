"""Every row of the builtin table runs, whichever operands a compiler hands over."""

from itertools import combinations

import pytest

from arctui.analysis.checker import Checker
from arctui.analysis.scope import Scope
from arctui.ir.linker import Linker
from arctui.machine.arguments import parse_arguments
from arctui.machine.machine import Machine
from arctui.ori.dialect.builtin_row import Panics
from arctui.ori.dialect.builtin_table import BUILTINS
from arctui.ori.dialect.builtins import row_called
from arctui.ori.dialect.rules import OF_THE_BUILTIN_ENGINE
from arctui.ori.dialect.types import read_type
from arctui.support.config import BuiltinEffect, CallResult
from arctui.support.errors import ArctuiError
from tests.helpers import function
from tests.machine.calling import LAMBDAS, caller, counted_positions, gives
from tests.machine.examples import CALLS, NOT_RUN, SPAN, A, a, byte, duration, entry, error, size
from tests.ori.builtin.examples import EXAMPLES, IR_EXAMPLES

STATED = [row for row in BUILTINS if row.key in CALLS]


def row_id(row):
    return f"{row.receiver}.{row.name}"


def subsets(positions):
    return [chosen for count in range(len(positions) + 1) for chosen in combinations(positions, count)]


def assert_runs(main, call, builtins=None):
    ran = Machine(Linker({"f": main, **LAMBDAS}, builtins)).run(main)
    assert (ran.outcome, ran.notes) == ("returned", []), (call, ran.message)
    if call.panic:
        assert call.panic in ran.stdout, call
    else:
        assert (ran.result, ran.stdout) == (call.value, ""), call


def test_every_row_has_a_stated_value_or_a_reason():
    stated = EXAMPLES.keys() | IR_EXAMPLES.keys() | CALLS.keys()
    assert stated.isdisjoint(NOT_RUN)
    assert stated | NOT_RUN.keys() == {row.key for row in BUILTINS}


def test_every_row_on_which_versions_differ_is_called_in_ir():
    assert {row.key for row in BUILTINS if row.effect.may_consume} <= CALLS.keys() | NOT_RUN.keys()


@pytest.mark.parametrize("row", STATED, ids=row_id)
def test_a_call_runs_and_is_clean_in_every_version(row):
    """The built-in engine's rules leave to the marks what only some versions take."""
    calls = CALLS[row.key]
    if not row.signature:
        assert any(call.panic for call in calls) == (row.panics is Panics.CAN)
    for call in calls:
        for also in subsets(row.effect.may_consume):
            main = caller(row.name, call, row.effect.consumes + also, gives_view=row.effect.result is CallResult.VIEW)
            assert_runs(main, call)
            found = Checker(Scope({"f": main, **LAMBDAS}, rules=OF_THE_BUILTIN_ENGINE)).run().findings["f"]
            assert [finding for finding in found if finding.severity != "note"] == [], call


@pytest.mark.parametrize("row", STATED, ids=row_id)
def test_the_examples_of_a_row_call_that_row(row):
    def row_of(call):
        main = caller(row.name, call, ())
        invoke = main.blocks[0].instrs[-1]
        return row_called(row.name, main.type_of(invoke.args[0]) if invoke.args else read_type(""))

    assert row in map(row_of, CALLS[row.key])


@pytest.mark.parametrize("row", [row for row in STATED if row.effect.result is CallResult.OWNED], ids=row_id)
def test_an_implementation_leaks_nothing_whatever_it_is_given(row):
    """A user's own row may hand over any operand."""
    for call in CALLS[row.key]:
        for spent in subsets(counted_positions(call)):
            assert_runs(caller(row.name, call, spent), call, {row.name: BuiltinEffect(spent)})


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("to_str", gives("str", '"0x0f"', byte(15))),
        ("debug", gives("str", '"15"', byte(15))),
        ("to_str", gives("str", '"[90s, 2h]"', [duration("90Seconds"), duration("120Minutes")])),
        ("debug", gives("str", '"4kb"', size("4Kilobytes"))),
        ("equals", gives("bool", "true", duration("60Seconds"), duration("1Minutes"))),
        ("compare", gives("ordering", "Ordering.2", size("1Kilobytes"), size("999Bytes"))),
        ("hash", gives("int", "15", byte(15))),
        ("clone", gives("duration", "5s", duration("5Seconds"))),
        ("contains", gives("bool", "true", SPAN._replace(parts=(0, 2**62, 1, 0)), size("4Terabytes"))),
        ("int", gives("int", "15", byte(15))),
        ("ori_format_int", gives("str", '"0f"', byte(15), "02x")),
        ("__cast", gives("byte", "97", 97)),
        ("__cast", gives("char", "'a'", byte(97))),
        ("to_str", gives("str", a, error())),
        ("debug", gives("str", '"m\\ntrace:\\n  f at f.ori:3:4"', error()._replace(parts=("m", [entry("f")])))),
        ("message", gives("str", a, error()._replace(parts=(A,)))),
    ],
)
def test_the_general_rows_know_the_types_that_only_upstream_has(name, call):
    assert_runs(caller(name, call, ()), call)


def outcome_of(body):
    main = function(body)
    ran = Machine(Linker({"f": main})).run(main)
    return ran.result if ran.outcome == "returned" else ran.outcome


@pytest.mark.parametrize(
    ("left", "right", "calculation", "outcome"),
    [
        ("duration = 5Seconds", "duration = 500Milliseconds", "duration = %0 + %1", "5500ms"),
        ("duration = 5Seconds", "int = 12", "duration = %0 * %1", "1m"),
        ("int = 12", "duration = 5Seconds", "duration = %0 * %1", "1m"),
        ("duration = 5Seconds", "duration = 2Seconds", "int = %0 / %1", "2"),
        ("duration = 5Seconds", "duration = 1Minutes", "bool = %0 < %1", "true"),
        ("duration = 5Seconds", "int = 0", "duration = -%0", "-5s"),
        ("size = 1Kilobytes", "size = 1Megabytes", "size = %0 - %1", "panicked"),
        ("int = -1", "size = 1Megabytes", "size = %0 * %1", "panicked"),
        ("byte = 200", "byte = 56", "byte = %0 + %1", "panicked"),
        ("byte = 200", "int = 0", "byte = ~%0", "55"),
        ("byte = 256", "int = 0", "byte = %0", "unsupported"),
        ("size = 99999999999Terabytes", "int = 0", "size = %0", "unsupported"),
        ("duration = 2Fortnights", "int = 0", "duration = %0", "unsupported"),
        ("int = 0", "int = 0", "Point = Apply @default()", "unsupported"),
    ],
)
def test_literals_and_operators_of_bytes_durations_and_sizes(left, right, calculation, outcome):
    assert outcome_of(f"%0: {left}; %1: {right}; %2: {calculation}; Return %2") == outcome


def test_a_byte_is_given_as_a_number():
    main = function("%1: str = Apply @to_str(%0 [borrow]); Return %1", "%0: byte [own]")
    assert Machine(Linker({"f": main})).run(main, parse_arguments(main, ["15"])).result == '"0x0f"'
    with pytest.raises(ArctuiError):
        parse_arguments(main, ["256"])
