"""Every row of the builtin table, held to its implementations and to a stated value."""

import re

import pytest

from arctui.analysis.checker import Checker
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.linker import Linker
from arctui.ir.types import UNTYPED
from arctui.machine.builtins import ON_HEAP, ON_PLAIN_VALUES
from arctui.machine.history import HeapEvent
from arctui.machine.machine import Machine
from arctui.machine.methods import METHODS
from arctui.ori.builtin.check.signatures import declaration_of
from arctui.ori.builtin.evaluator.evaluator import evaluate
from arctui.ori.builtin.evaluator.iterables import METERED
from arctui.ori.builtin.evaluator.operations import UNMETERED
from arctui.ori.builtin.front import check_source, lower
from arctui.ori.builtin.pipeline import run_passes
from arctui.ori.dialect.builtin_row import CalledBy, Panics
from arctui.ori.dialect.builtin_table import BUILTINS
from arctui.ori.dialect.builtins import row_called, rows_meant
from arctui.ori.dialect.rules import OF_SOME_VERSION, OF_THE_BUILTIN_ENGINE
from arctui.support.job import Job
from tests.helpers import function
from tests.ori.builtin.examples import DECLARATIONS, EXAMPLES, IR_EXAMPLES, Fails, Gives

OFFERED = [row for row in BUILTINS if row.signature]
ON_THE_MACHINE = [*ON_HEAP.by_key, *ON_PLAIN_VALUES.by_key]
ONLY_ON_THE_MACHINE = [row for row in BUILTINS if not row.signature and row.key in ON_THE_MACHINE]


def row_id(row):
    return f"{row.receiver}.{row.name}"


def with_strings(text):
    return re.sub(r"\$([a-z])\b", r'"\1, too long to be kept inline"', text)


def row_run(name, receiver):
    """A row that only restates an effect is run by the more general one."""
    row = row_called(name, receiver)
    meant = rows_meant(name, row.receiver) if row else []
    return next((candidate for candidate in meant if candidate.key in ON_THE_MACHINE), None)


def calls(functions, row):
    for caller in functions.values():
        for _, instr in caller.instrs:
            if isinstance(instr, ops.DirectCall) and instr.callee.name == row.name:
                receiver = caller.type_of(instr.args[0]) if instr.args else UNTYPED
                if row_run(row.name, receiver) is row:
                    return True
    return False


def findings(functions, rules):
    return [finding for found in Checker(Scope(functions, rules=rules)).run().findings.values() for finding in found]


def test_the_evaluator_implements_just_what_a_program_can_call():
    wanted = [row.key for row in OFFERED if row.called_by is not CalledBy.LOWERING]
    implemented = [*UNMETERED.by_key, *METERED.by_key]
    # The methods that it shares with the machine include a few that only upstream's IR calls.
    shared = [row.key for row in ONLY_ON_THE_MACHINE if row.key in METHODS.by_key]
    assert sorted(implemented) == sorted(wanted + shared)


def test_the_machine_implements_every_signature_and_nothing_undeclared():
    assert sorted(ON_THE_MACHINE) == sorted(row.key for row in [*OFFERED, *ONLY_ON_THE_MACHINE])


def test_every_example_has_a_row():
    assert EXAMPLES.keys() <= {row.key for row in OFFERED}
    assert IR_EXAMPLES.keys() <= {row.key for row in ONLY_ON_THE_MACHINE}


def run_example(row, example):
    """What it prints, once the evaluator, the machine and the checker are seen to agree, and the machine."""
    expression = f"catch(expr: {example.expression})" if isinstance(example, Fails) else example.expression
    source = f"{DECLARATIONS}@main () -> void = print(msg: ({with_strings(expression)}).debug());"
    program = check_source(source, Job())
    functions = run_passes(lower(program), Job()).functions
    assert calls(functions, row), expression
    assert [found for found in findings(functions, OF_THE_BUILTIN_ENGINE) if found.kind != "copy"] == [], expression
    evaluated = evaluate(program, [], 20, Job())
    machine = Machine(Linker(functions), tracing=True)
    ran = machine.run(functions["main"])
    assert (evaluated.outcome, ran.outcome, ran.notes) == ("returned", "returned", []), expression
    assert ran.stdout == evaluated.stdout, expression
    return ran.stdout.removesuffix("\n"), machine


@pytest.mark.parametrize("row", OFFERED, ids=row_id)
def test_a_builtin_gives_its_stated_value(row):
    assert declaration_of(row).name == row.name
    examples = EXAMPLES.get(row.key, [])
    assert examples, "this row needs an example"
    assert any(isinstance(example, Fails) for example in examples) == (row.panics is Panics.CAN)
    for example in examples:
        printed, _ = run_example(row, example)
        if isinstance(example, Gives):
            assert printed == with_strings(example.value), example.expression
        else:
            assert printed.startswith('Err("') and example.message in printed, example.expression


@pytest.mark.parametrize("row", [row for row in OFFERED if row.copies_on_write], ids=row_id)
def test_a_unique_receiver_is_changed_in_place(row):
    _, machine = run_example(row, EXAMPLES[row.key][0])
    history = machine.heap.history
    changed = [site for kind, site in zip(history.kinds, history.sites, strict=True) if kind == HeapEvent.MUTATE]
    assert row.name in [machine.linker.functions[name].instr_at(at).callee.name for name, at in changed]


@pytest.mark.parametrize("row", [row for row in BUILTINS if row.key in IR_EXAMPLES], ids=row_id)
def test_a_callee_of_upstreams_gives_its_stated_value(row):
    example = IR_EXAMPLES[row.key]
    functions = {"f": function(with_strings(example.body))}
    assert calls(functions, row)
    ran = Machine(Linker(functions)).run(functions["f"])
    if example.panic:
        assert (ran.outcome, ran.message) == ("panicked", example.panic)
    else:
        assert (ran.outcome, ran.result, ran.stdout) == ("returned", with_strings(example.result), example.stdout)
    assert [finding for finding in findings(functions, OF_SOME_VERSION) if finding.severity != "note"] == []
