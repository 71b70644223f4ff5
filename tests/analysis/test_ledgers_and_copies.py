import pytest

from tests.analysis.test_checker import checked
from tests.analysis.upstream_shapes import END, LIST, PAIR, SHOW, STEP, fn


@pytest.mark.parametrize(
    ("params", "body", "ledger"),
    [
        ("", "%0: str = S; RcInc %0 x2; RcDec %0", [(2, 1, 1), (3, 2, 3), (4, -1, 2)]),
        ("%0: str [own]", "RcDec %0; RcDec %0", [(0, 1, 1), (2, -1, 0), (3, -1, -1)]),
        ("%0: str [borrow]", "RcDec %0", [(2, -1, -1)]),
        ("%0: str [own]", f"RcDec %0; {SHOW(1, 0)}", [(0, 1, 1), (2, -1, 0)]),
        ("", f"{PAIR}; %3: str = Project %2.1; RcDec %2; {SHOW(4, 3)}", [(3, 1, 1), (6, -1, 0)]),
        ("%0: (str, int) [own]", "RcInc %0; %1: str = Project %0.0; RcDec %1", [(0, 1, 1), (2, 1, 2), (4, -1, 1)]),
        (
            "%0: str [own], %1: bool [own]",
            "Branch %1 ? bb1 : bb2; bb1:; RcDec %0; Jump bb3; bb2:; RcInc %0; RcDec %0; Jump bb3; bb3:",
            [(0, 1, 1), (7, 1, 2), (8, -1, 1)],
        ),
        (
            "%3: Iterator<str> [own]",
            f"{STEP}; RcDec %3; {SHOW(4, 55)}; Jump bb3; bb3:; Unreachable; bb4:",
            [(0, 1, 1), (10, -1, 0)],
        ),
    ],
)
def test_a_ledger_has_each_change_on_the_path(params, body, ledger):
    finding = checked(fn(f"{body}; {END}", params))["main"][0]
    assert [(entry.row, entry.delta, entry.held) for entry in finding.ledger] == ledger


def copies(body, params=""):
    text = fn(f"{body}; {END}", params)
    found = checked(text)["main"]
    assert not any(finding.is_fault for finding in found)
    lines = [line.strip() for line in text.split("\n")]
    return [(hint.var, hint.last and lines[hint.last], hint.in_loop) for hint in found if hint.kind == "copy"]


SORTS = "%3: [str] = Apply @sort(%2 [own]); RcDec %3"
COUNTS = "%4: int = Apply @len(%2 [borrow]); RcDec %2"
COUNTED = "%4: int [Scalar] = Apply @len(%2 [borrow])"


def test_a_copy_names_the_later_use_that_keeps_it_shared():
    assert copies(f"{LIST}; RcInc %2; {SORTS}; {COUNTS}") == [(2, COUNTED, False)]
    assert copies(f"{LIST}; RcInc %2; {SORTS}; RcDec %2") == [(2, "RcDec %2", False)]
    assert copies(f"{LIST}; {SORTS}") == []
    assert copies(f"{LIST}; %5: [str] = Construct List(); RcInc %2; %3: [str] = %2 + %5; RcDec %3; {COUNTS}") == [
        (2, COUNTED, False)
    ]


def test_a_field_is_kept_shared_by_its_whole_and_a_borrowed_parameter_by_its_caller():
    field = f"%2: [str] = Project %0.0; RcInc %2; {SORTS}; RcDec %0"
    assert copies(field, "%0: ([str], int) [own]") == [(2, "RcDec %0", False)]
    assert copies(f"RcInc %2; {SORTS}; %4: int = Apply @len(%2 [borrow])", "%2: [str] [borrow]") == [
        (2, COUNTED, False)
    ]


def test_a_value_that_is_shared_on_only_some_paths_gets_no_hint():
    body = f"""{LIST}; Branch %9 ? bb1 : bb2; bb1:; RcInc %2; Jump bb3(%2); bb2:; %5: [str] = Construct List()
        Jump bb3(%5); bb3: (%6: [str]); {SORTS}; RcDec %6"""
    assert copies(body, "%9: bool [own]") == []


def test_copies_in_loops_come_first():
    body = f"""{LIST}; RcInc %2; %5: [str] = Apply @reverse(%2 [own]); RcDec %5; Jump bb1
        bb1:; RcInc %2; {SORTS}; Branch %9 ? bb1 : bb2; bb2:; {COUNTS}"""
    assert [in_loop for _, _, in_loop in copies(body, "%9: bool [own]")] == [True, False]
