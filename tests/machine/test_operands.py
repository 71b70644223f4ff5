"""IR is not type-checked. The machine refuses a wrong operand, and takes none of its own bugs for one."""

import random
import sys
from contextlib import suppress

import pytest

from arctui.ir.linker import Linker
from arctui.ir.receivers import Receiver
from arctui.machine.activation import Activation
from arctui.machine.builtins import ON_HEAP, ON_PLAIN_VALUES, CallSite
from arctui.machine.errors import Halt, Panic
from arctui.machine.heap import Heap
from arctui.machine.machine import Machine
from arctui.machine.objects import Value
from arctui.machine.operations import is_pending
from arctui.ori.builtin.front import check_source, lower
from arctui.ori.builtin.llvm import launch
from arctui.ori.builtin.llvm.emit import emit_module
from arctui.ori.builtin.pipeline import run_passes
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.types import read_type
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.process import run as run_process
from tests.helpers import function, parse_function
from tests.machine import ill_typed

WRONG_OPERAND = "an operand is not the kind of value that this instruction needs"


def run_text(text, **settings):
    functions = {found.name: found for found in (parse_function(f"fn @{part}") for part in text.split("fn @")[1:])}
    machine = Machine(Linker(functions), max_steps=2000, **settings)
    return machine, machine.run(functions["f"])


@pytest.mark.parametrize("first", range(0, 1200, 600))
def test_ill_typed_ir_never_raises(first):
    endings = set()
    for seed in range(first, first + 600):
        _, outcome = run_text(ill_typed.random_program(seed), counting=seed % 5 > 0, recording=seed % 2 == 0)
        endings.add(outcome.message if outcome.message == WRONG_OPERAND else outcome.outcome)
    assert endings >= {WRONG_OPERAND, "unsupported", "leak"}


def sample_values():
    machine, _ = run_text(ill_typed.program(["Unreachable"]), counting=False, recording=True)
    return list(machine.frames[0].registers.values())


def call_builtin(site, args, rng, values):
    """Each closure that it calls gives any value."""
    ty = read_type(rng.choice(["int", "{int}", "float", "byte", "size"]))
    result = site.start(Activation(Heap(counting=False, fuel=200), args, (), ty))
    if is_pending(result):
        result.send(None)
        while True:
            result.send(rng.choice(values))


@pytest.mark.parametrize("name", ill_typed.NAMES)
def test_no_operands_make_a_builtin_raise(name):
    rng = random.Random(name)
    values = sample_values()
    site = CallSite(name, ORI)
    operands = [[], *([first] for first in values), *([first, second] for first in values for second in values)]
    operands += ([first, rng.choice(values), rng.choice(values)] for first in values for _ in range(20))
    for args in operands:
        with suppress(Halt, Panic, StopIteration):
            call_builtin(site, args, rng, values)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('%0: str = "a"; %1: int = 1; %2: int = %1 + %0; Return %2', WRONG_OPERAND),
        ('%0: str = "a"; %1: int = 1; %2: bool = %0 < %1; Return %2', WRONG_OPERAND),
        ("%0: [int] = Construct List(); %1: int? = Apply @get(%0 [borrow], %0 [borrow]); Return %1", WRONG_OPERAND),
        ('%0: str = "a"; %1: int = Apply @len(%0 [borrow], %0 [borrow]); Return %1', WRONG_OPERAND),
        ("%0: (int) = Construct Tuple(); %1: int = Project %0.1; Return %1", WRONG_OPERAND),
        (
            "%0: int = 1; %1: int = Apply @len(%0 [own]); Return %1",
            "the machine has no function or builtin @len for a `int`",
        ),
        ("%0: int = 1; %1: int = %0 + %7; Return %1", "%7 is used before it is defined"),
    ],
)
def test_a_wrong_operand_is_unsupported(body, message):
    wrong = function(body)
    outcome = Machine(Linker({"f": wrong})).run(wrong)
    assert (outcome.outcome, outcome.message) == ("unsupported", message)


@pytest.mark.parametrize("bug", [TypeError, AttributeError, IndexError, ValueError, OverflowError, KeyError])
@pytest.mark.parametrize("body", ["%0: [int] = Construct List()", '%0: str = "a"'])
def test_a_bug_in_a_builtin_is_not_unsupported(monkeypatch, bug, body):
    def on_heap(call: Activation, whole: Value) -> int:
        raise bug(0)

    def on_plain(text: str) -> int:
        raise bug(0)

    monkeypatch.setitem(ON_HEAP.by_key, (Receiver.LIST, "len"), on_heap)
    monkeypatch.setitem(ON_PLAIN_VALUES.by_key, (Receiver.STR, "len"), on_plain)
    sound = function(f"{body}; %1: int = Apply @len(%0 [own]); Return %1")
    with pytest.raises(bug):
        Machine(Linker({"f": sound})).run(sound)


def native_job(functions):
    return launch.NativeJob(list(functions.values()), emit_module(functions), [])


def test_a_wrong_operand_is_unsupported_natively():
    main = function(
        "%0: [int] = Construct List(); %1: int? = Apply @get(%0 [own], %0 [borrow]); Return %1", name="main"
    )
    outcome = launch.run_native(native_job({"main": main}), 30, Job()).outcome
    assert (outcome.outcome, outcome.message) == ("unsupported", WRONG_OPERAND)


def test_a_bug_in_a_builtin_is_not_unsupported_natively(monkeypatch):
    planted = (
        "import runpy; from arctui.machine.objects import ListObj; ListObj.length = lambda self: None + 1;"
        "runpy.run_module('arctui.ori.builtin.llvm.native', run_name='__main__')"
    )

    def run_with_bug(command, **settings):
        return run_process([sys.executable, "-c", planted, *command[-2:]], **settings)

    monkeypatch.setattr(launch, "run", run_with_bug)
    functions = run_passes(lower(check_source("@main () -> int = [1].len();", Job())), Job()).functions
    with pytest.raises(ArctuiError, match="TypeError"):
        launch.run_native(native_job(functions), 30, Job())


def test_an_argument_that_is_not_utf8_is_mended(cli, write):
    path = write("a.ori", "@main (args: [str]) -> int = args[0].len();")
    assert cli("run", path, "--arg", "a\udcff", "--json").json["exit_code"] == 2
