"""Cases that generated programs found, cut down to a few lines."""

import pytest

from arctui.analysis.findings import faults_among
from arctui.machine.machine import Machine
from arctui.ori.dialect.rules import APRIL, LATEST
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


SLOT = "Slot [RcPtr]"


def released_by_two_tests(before="", between=""):
    """%1 is released once if the tag of %0 stays as it is. %5 is another value of that type."""
    return fn(
        f"%1: str = S; %4: int = 0; %5: {SLOT} = Construct Variant(Slot.0)(%4);"
        f"%6: {SLOT} = Construct Variant(Slot.1)(%4); RcDec %6; {before};"
        "%2: int = Project %0.0; Switch %2 [0 => bb1, default => bb2]; bb1:; RcDec %1; Jump bb2;"
        f"bb2:; {between}; %3: int = Project %0.0; Switch %3 [0 => bb4, default => bb3]; bb3:; RcDec %1; Jump bb4;"
        "bb4:; RcDec %0; RcDec %5; END",
        "%0: Slot [own], %9: bool [own]",
    )


@pytest.mark.parametrize(
    ("before", "between", "expected"),
    [
        ("", "SetTag %5.tag = 1", "clean"),
        ("%7: Slot = Select %9 ? %0 : %5; rc_dec_variant(%7); SetTag %7.tag = 1", "", "clean"),
        ("", "rc_dec_variant(%0); SetTag %0.tag = 1", "double-free"),
        ("", "%7: Slot = Select %9 ? %0 : %5; rc_dec_variant(%7); SetTag %7.tag = 1", "double-free"),
    ],
)
def test_only_a_write_between_two_tests_of_a_tag_can_part_them(before, between, expected):
    assert judge(released_by_two_tests(before, between)) == expected


@pytest.mark.parametrize(("stored", "expected"), [("true", "clean"), ("false", "leak")])
def test_a_flag_is_followed_through_set(stored, expected):
    text = fn(
        f"%1: bool = {stored}; %2: Outer [RcPtr] = Construct Struct(Outer)(%0); %3: Inner [RcPtr] = Project %2.0;"
        "%4: str = S; Set %3.0 = %1; %5: bool = Project %3.0; Branch %5 ? bb1 : bb2;"
        "bb1:; RcDec %4; Jump bb2; bb2:; RcDec %2; END",
        "%0: Inner [own]",
    )
    maker = fn("%1: Inner [RcPtr] = Construct Struct(Inner)(%0); RcDec %1; END", "%0: bool [own]", name="g")
    assert judge(text, maker) == expected


def test_the_ledger_of_a_field_that_was_never_projected():
    text = fn(
        f"%1: {SLOT} = Construct Variant(Slot.0)(%0); Jump bb1; bb1:; RcDec %1; rc_dec_variant(%1); END",
        "%0: str [own]",
    )
    assert counts_in_ledger(text) == ("double-free", [1, 0, -1])


def test_the_ledger_of_a_value_that_one_call_takes_and_borrows():
    callee = fn("RcDec %0; END", "%0: str [own], %1: str [borrow]", name="g")
    caller = fn("%0: str = S; %1: () = Apply @g(%0 [own], %0 [borrow]); END")
    assert counts_in_ledger(caller + callee) == ("use-after-free", [1, 0])


def test_the_result_of_a_loop_with_holes_can_be_stored():
    chain = "Chain [RcPtr]"
    text = fn(
        f"%1: {chain} = null; %2: bool = false; %3: bool = true; Jump bb1(%2, %1, %1);"
        "bb1: (%4: bool, %5: Chain, %6: Chain); Branch %4 ? bb3 : bb2;"
        f"bb2:; %7: {chain} = Construct Variant(Chain.1)(%0, %5); Jump bb1(%3, %7, %7);"
        f"bb3:; %8: {chain} = Construct Variant(Chain.0)(); Set %6.1 = %8;"
        f"%9: {chain} = Construct Variant(Chain.1)(%0, %5); RcDec %9; END",
        "%0: int [own]",
    )
    assert (judge(text), ran(text, 1)) == ("clean", "returned")


def test_a_payload_under_a_variant_that_is_never_built_is_not_forgotten():
    text = fn(
        f"%0: str = S; %1: {SLOT} = Construct Variant(Slot.0)(%0); Jump bb1;"
        "bb1:; %2: str = S; SetTag %1.tag = 1; Set %1.0 = %2; RcDec %1; END"
    )
    assert (judge(text), ran(text)) == ("unverified", "leak")


@pytest.mark.parametrize(
    "change", ["RcDec %2; Set %2.0 = %3; RcDec %4", "RcInc %2; Set %2.0 = %3; RcDec %4; RcDec %2; RcDec %2"]
)
def test_an_inline_value_that_is_changed_without_exactly_one_reference(change):
    text = fn(
        "%0: str = S; %1: int = 1; %2: (str, int) = Construct Tuple(%0, %1); %3: str = S; %4: str = Project %2.0;"
        f"{change}; END"
    )
    assert (judge(text), ran(text)) == ("unverified", "double-free")


def test_a_released_payload_is_gone_under_a_variant_that_is_never_built():
    text = fn(
        f"%0: str = S; %1: {SLOT} = Construct Variant(Slot.0)(%0); rc_dec_variant(%1); SetTag %1.tag = 1; RcDec %1; END"
    )
    assert ran(text) == "returned"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("rc_dec_variant(%0); SetTag %0.tag = 1; Set %0.0 = %1", "clean"),
        ("rc_dec_variant(%0); Set %0.0 = %1; SetTag %0.tag = 1", "clean"),
        ("SetTag %0.tag = 1; Set %0.0 = %1", "unverified"),
        ("rc_dec_variant(%0); rc_dec_variant(%0); SetTag %0.tag = 1; Set %0.0 = %1", "double-free"),
        ("rc_dec_variant(%0); SetTag %0.tag = 1; RcDec %1", "double-free"),
        ("rc_dec_variant(%0); %4: str = Project %0.1; RcInc %4; SetTag %0.tag = 1; Set %0.0 = %1", "use-after-free"),
    ],
)
def test_refilling_an_enum_whose_variant_is_unknown(change, expected):
    shown = f"%2: str = S; %3: {SLOT} = Construct Variant(Slot.1)(%2); RcDec %3"
    assert judge(fn(f"{shown}; %1: str = S; {change}; RcDec %0; END", "%0: Slot [own]")) == expected


@pytest.mark.parametrize(
    ("mark", "cleanup", "expected"),
    [
        ("[own]", "", ("clean", "returned")),
        ("[own]", "RcDec %0", ("unverified", "double-free")),
        ("[own]", "RcInc %0", ("leak", "leak")),
        ("[borrow]", "RcInc %0", ("leak", "leak")),
    ],
)
def test_a_callee_unwinds_with_the_reference_that_its_caller_releases(mark, cleanup, expected):
    panics = "%1: str = S; %2: () = Invoke @ori_panic(%1 [own]) normal bb1 unwind bb2; bb1:; Unreachable"
    callee = fn(f"{panics}; bb2:; RcDec %1; {cleanup}; Resume", f"%0: str {mark}", name="g")
    call = f"%0: str = S; %1: () = Invoke @g(%0 {mark}) normal bb1 unwind bb2; bb1:; Unreachable"
    text = fn(f"{call}; bb2:; RcDec %0; END") + callee
    assert (judge(text, rules=APRIL), ran(text, rules=APRIL)) == expected


@pytest.mark.parametrize("misuse", ["RcDec %1; RcInc %1; RcDec %0", "rc_dec_partial %0 skip=[0]; RcDec %1"])
def test_no_field_is_moved_out_of_a_borrowed_box(misuse):
    callee = fn(f"RcInc %0; %1: str = Project %0.0; {misuse}; END", "%0: Node [borrow]", name="g")
    caller = fn(
        "%0: str = S; %1: Node [RcPtr] = Construct Struct(Node)(%0); %2: () = Apply @g(%1 [borrow]); RcDec %1; END"
    )
    assert judge(caller, callee) == "double-free"
    assert ran(caller + callee).is_memory_fault


@pytest.mark.parametrize("release", ["rc_dec_variant(%1)", "rc_dec_field %1.0"])
def test_a_part_of_a_freed_box_is_released(release):
    text = fn(f"%0: str = S; RcInc %0; %1: {SLOT} = Construct Variant(Slot.0)(%0); RcDec %1; {release}; END")
    assert (judge(text), ran(text)) == ("use-after-free", "use-after-free")


@pytest.mark.parametrize(
    ("retains", "arms", "expected"),
    [
        (True, "bb1 : bb2", "clean"),
        (True, "bb2 : bb1", "leak"),
        (False, "bb2 : bb1", "clean"),
        (False, "bb1 : bb2", "leak"),
    ],
)
def test_a_certain_is_shared_steers_another_value(retains, arms, expected):
    retain, release = ("RcInc %2", "RcDec %2") if retains else ("", "")
    text = fn(
        f"%1: str = S; %2: Node [RcPtr] = Construct Struct(Node)(%0); {retain}; %3: bool = IsShared %2;"
        f"Branch %3 ? {arms};"
        f"bb1:; RcDec %1; Jump bb2; bb2:; {release}; RcDec %2; END",
        "%0: int [own]",
    )
    assert judge(text) == expected
