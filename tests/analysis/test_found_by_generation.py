"""Cases that generated programs found, cut down to a few lines."""

import pytest

from arctui.analysis.findings import faults_among
from arctui.machine.machine import Machine
from arctui.ori.dialect.rules import LATEST
from tests.analysis.test_checker import LONG, UNIT, checked, judge
from tests.helpers import arc


def fn(body, params="", name="f"):
    """`S` stands for a string on the heap, and `END` returns."""
    return arc(body.replace("= S;", f"= {LONG};").replace("END", UNIT), params, name=name)


def ran(text, *args, rules=LATEST, unwind_from=()):
    check = checked(text, rules)
    convention = check.convention
    machine = Machine(
        check.scope.linker, conduct=convention.conduct, summaries=convention.summaries, unwind_from=unwind_from
    )
    return machine.run(check.scope.functions["f"], args).outcome


def counts_in_ledger(text):
    (fault,) = faults_among(checked(text, LATEST)["f"])
    return fault.kind, [entry.held for entry in fault.ledger]


@pytest.mark.parametrize(
    ("header", "body", "mark", "afterwards"),
    [
        ("[own]", "RcDec %0", "[borrow]", ""),
        ("[borrow]", "", "[own]", "RcDec %0"),
        ("[borrow]", "%1: [int] = Apply @reverse(%0 [own]); RcDec %1", "[borrow]", ""),
        ("[borrow]", "RcInc %0; %1: [int] = Apply @reverse(%0 [own]); RcDec %1", "[borrow]", "RcDec %0"),
    ],
)
def test_forced_unwinding_spends_what_the_callee_would(header, body, mark, afterwards):
    callee = fn(f"{body}; END", f"%0: [int] {header}", name="g")
    call = f"%1: () = Invoke @g(%0 {mark}) normal bb1 unwind bb1"
    caller = fn(f"%2: int = 1; %0: [int] = Construct List(%2); {call}; bb1:; {afterwards}; END")
    assert ran(caller + callee, unwind_from=[0]) == "returned"
