"""Only possible paths count."""

import pytest

from arctui.analysis import refinement
from arctui.analysis.findings import DoubtReason
from tests.analysis.test_checker import checked, judge
from tests.analysis.upstream_shapes import END, fn

PARAMS = "%0: str [own], %1: bool [own], %2: bool [own], %3: int [own], %4: int [own], %5: int? [own]"


def twice(first, second, setup=""):
    """It releases %0 if `first` holds, and later unless `second` does."""
    body = f"""{setup}; {first}; Branch %10 ? bb1 : bb2; bb1:; RcDec %0; Jump bb2
        bb2:; {second}; Branch %20 ? bb4 : bb3; bb3:; RcDec %0; Jump bb4; bb4:; {END}"""
    return fn(body, PARAMS)


@pytest.mark.parametrize(
    ("setup", "first", "same", "other"),
    [
        ("", "%10: bool = %1", "%20: bool = %1", "%20: bool = %2"),
        ("", "%10: bool = !%1", "%19: bool = false; %20: bool = %1 == %19", "%20: bool = %1"),
        ("", "%10: bool = %1 && %2", "%20: bool = %2 && %1", "%20: bool = %2 || %1"),
        ("", "%10: bool = %3 < %4", "%19: bool = %3 >= %4; %20: bool = !%19", "%20: bool = %4 < %3"),
        ("%8: int = 5; %9: int = 4", "%10: bool = %3 < %8", "%20: bool = %9 >= %3", "%20: bool = %3 < %9"),
        (
            "%8: int = %3 & %4; %9: int = %3 & %4",
            "%10: bool = %8 == %4",
            "%20: bool = %9 == %4",
            "%20: bool = %9 == %3",
        ),
        (
            "%8: (bool, bool) = Construct Tuple(%1, %2)",
            "%10: bool = %2",
            "%20: bool = Project %8.1",
            "%20: bool = Project %8.0",
        ),
        (
            "%8: int = Project %5.0; %9: int = 0",
            "%10: bool = %8 == %9",
            "%20: bool = Apply @is_some(%5 [borrow])",
            "%20: bool = Apply @is_none(%5 [borrow])",
        ),
        (
            "%8: bool = true; %9: bool = false",
            "%10: bool = %1",
            "%20: bool = Select %1 ? %8 : %9",
            "%20: bool = Select %1 ? %9 : %8",
        ),
        (
            "",
            "%10: bool = Apply @is_even(%3 [borrow])",
            "%20: bool = Apply @is_even(%3 [borrow])",
            "%20: bool = Apply @is_even(%4 [borrow])",
        ),
    ],
)
def test_two_branches_on_one_condition_go_the_same_way(setup, first, same, other):
    assert judge(twice(first, same, setup)) == "clean"
    assert judge(twice(first, other, setup)) in ("double-free", "leak")


@pytest.mark.parametrize(
    ("released", "kept", "expected"), [("true", "false", "clean"), ("false", "true", "double-free")]
)
def test_a_flag_through_a_block_parameter(released, kept, expected):
    body = f"""Branch %1 ? bb1 : bb2; bb1:; RcDec %0; %10: bool = {released}; Jump bb3(%10)
        bb2:; %11: bool = {kept}; Jump bb3(%11)
        bb3: (%12: bool); Branch %12 ? bb5 : bb4; bb4:; RcDec %0; Jump bb5; bb5:; {END}"""
    assert judge(fn(body, PARAMS)) == expected


@pytest.mark.parametrize(("test", "expected"), [("is_none", "clean"), ("is_some", "leak")])
def test_a_tag_test_narrows_its_value_through_a_block_parameter(test, expected):
    body = f"""Branch %1 ? bb1 : bb2; bb1:; %10: bool = Apply @{test}(%0 [borrow]); Jump bb3(%10)
        bb2:; %11: bool = false; Jump bb3(%11)
        bb3: (%12: bool); Branch %12 ? bb5 : bb4; bb4:; RcDec %0; Jump bb5; bb5:; {END}"""
    assert judge(fn(body, "%0: str? [own], %1: bool [own]")) == expected


@pytest.mark.parametrize(("arms", "expected"), [("bb4 : bb3", "clean"), ("bb3 : bb4", "contract")])
def test_is_shared_is_remembered_through_a_block_parameter(arms, expected):
    body = f"""Branch %1 ? bb1 : bb5; bb1:; %2 = IsShared %0; Jump bb2(%2); bb5:; %5: bool = true; Jump bb2(%5)
        bb2: (%3: bool); Branch %3 ? {arms}; bb3:; %4: int = 1; Set %0.0 = %4; Jump bb4; bb4:; Return %0"""
    assert judge(fn(body, "%0: Box [own], %1: bool [own]")) == expected


def test_a_new_value_is_not_shared_until_it_is_passed_on():
    body = """%0: int = 1; %1: Box = Construct Struct(Box)(%0); {}; %2 = IsShared %1; Branch %2 ? bb1 : bb2
        bb1:; Return %0; bb2:; RcDec %1; Return %0"""
    assert judge(fn(body.format(""))) == "clean"
    assert judge(fn(body.format("%5: Box = Apply @clone(%1 [borrow]); RcDec %5"))) == "leak"


def test_a_tag_that_was_read_before_it_changed_says_nothing_of_the_value_now():
    body = f"""%0: str = S; %1: str? = Construct Variant(Option.0)(%0); %2: int = Project %1.0; rc_dec_variant(%1)
        SetTag %1.tag = 1; Switch %2 [0 => bb1, default => bb2]; bb1:; RcDec %0; Jump bb2; bb2:; {END}"""
    assert judge(fn(body)) == "double-free"


def test_two_selects_on_one_condition_choose_together():
    body = "%3: str = Select %0 ? %1 : %2; %4: str = Select {} ? %2 : %1; RcDec %3; RcDec %4; " + END
    params = "%0: bool [own], %1: str [own], %2: str [own], %9: bool [own]"
    assert (judge(fn(body.format("%0"), params)), judge(fn(body.format("%9"), params))) == ("clean", "double-free")


def test_a_value_need_not_be_released_on_a_path_that_can_only_panic():
    body = f"""Branch %1 ? bb2 : bb1; bb1:; RcDec %0; Jump bb2; bb2:; Branch {{}} ? bb3 : bb4
        bb3:; Unreachable; bb4:; {END}"""
    assert (judge(fn(body.format("%1"), PARAMS)), judge(fn(body.format("%2"), PARAMS))) == ("clean", "leak")


def many_flags(count, own_value):
    def value(n):
        return n if own_value else 0

    params = ", ".join(f"%{n}: str [own], %{n + 100}: bool [own]" for n in range(count))
    arm = "Branch %{flag} ? bb{at}1 : bb{at}2; bb{at}1:; {yes}; Jump bb{at}3; bb{at}2:; {no}; Jump bb{at}3; bb{at}3:"
    first = [arm.format(flag=n + 100, at=n + 1, yes=f"RcInc %{value(n)}", no="") for n in range(count)]
    second = [arm.format(flag=n + 100, at=n + 101, yes=f"RcDec %{value(n)}", no="") for n in range(count)]
    return fn(";".join([*first, *second, *(f"RcDec %{n}" for n in range(count)), "%999: int = 0; Return %999"]), params)


def test_forty_flags_that_each_guard_their_own_value():
    assert judge(many_flags(40, own_value=True)) == "clean"


def test_flags_past_the_budget_give_no_alarm_and_no_clean_verdict():
    (finding,) = checked(many_flags(14, own_value=False))["main"]
    assert finding.reason is DoubtReason.UNPROVEN_PATH


def test_with_no_allowance_left_a_doubtful_path_is_unverified(monkeypatch):
    monkeypatch.setattr(refinement, "_VISITS", 0)
    monkeypatch.setattr(refinement, "_VISITS_PER_BLOCK", 0)
    assert judge(twice("%10: bool = %1", "%20: bool = %1")) == "unverified"


def test_the_path_of_a_fault_is_one_that_its_flags_allow():
    body = f"""Branch %1 ? bb1 : bb2; bb1:; Jump bb3; bb2:; Jump bb3; bb3:; Branch %1 ? bb4 : bb5
        bb4:; RcDec %0; {END}; bb5:; Return %3"""
    (finding,) = checked(fn(body, PARAMS))["main"]
    assert finding.path == (0, 2, 3, 5)


TRMC = """%1: bool = false; %2: Node = null; Jump bb1(%0, %1, %2, %2)
    bb1: (%3: int, %4: bool, %5: Node, %6: Node); %7: int = 0; %8: bool = %3 == %7; Branch %8 ? bb2 : bb3
    bb2:; %9: Node = Construct Variant(Node.0)(); Branch %4 ? bb7 : bb8
    bb3:; %10: str = S; %11: int = 1; %12: int = %3 - %11; %13: Node = Construct Variant(Node.1)(%10, {placeholder})
    Branch %4 ? bb4 : bb5; bb4:; {link}; Jump bb6(%5); bb5:; Jump bb6(%13)
    bb6: (%14: Node); %15: bool = true; Jump bb1(%12, %15, %14, %13); bb7:; {close}; Return %5; bb8:; Return %9"""
BUILDS_THREE = fn(f"%0: int = 3; %1: Node = Apply @build(%0 [own]); RcDec %1; {END}")


@pytest.mark.parametrize(
    ("placeholder", "link", "close", "expected"),
    [
        ("%5", "Set %6.1 = %13", "Set %6.1 = %9", "clean"),
        ("%2", "Set %6.1 = %13", "Set %6.1 = %9", "clean"),
        ("%5", "RcInc %13; Set %6.1 = %13", "Set %6.1 = %9", "fault"),
        ("%5", "Set %6.1 = %13; RcDec %13", "Set %6.1 = %9", "fault"),
        ("%2", "", "Set %6.1 = %9", "fault"),
    ],
)
def test_flag_based_trmc(cli, write, placeholder, link, close, expected):
    build = fn(TRMC.format(placeholder=placeholder, link=link, close=close), "%0: int [own]", "Node", "build")
    path = write("a.arc", build + BUILDS_THREE)
    assert cli("check", path, "--json").json["verdict"] == expected
    assert cli("run", path).code == (0 if expected == "clean" else 1)


def test_a_placeholder_that_is_never_overwritten():
    build = fn(TRMC.format(placeholder="%5", link="Set %6.1 = %13", close=""), "%0: int [own]", "Node", "build")
    assert judge(build, BUILDS_THREE) == "use-after-free"


@pytest.mark.parametrize(("arms", "expected"), [("bb3 : bb4", "clean"), ("bb4 : bb3", "double-free")])
def test_the_sharing_of_one_value_may_steer_the_release_of_another(arms, expected):
    body = f"""%2: str = S; %3: Node = Construct Struct(Node)(%0); Branch %1 ? bb1 : bb2; bb1:; RcInc %3; RcDec %2
        Jump bb2; bb2:; %4: bool = IsShared %3; Branch %4 ? {arms}; bb3:; RcDec %3; Jump bb5; bb4:; RcDec %2; Jump bb5
        bb5:; RcDec %3; Return %0"""
    assert judge(fn(body, "%0: int [own], %1: bool [own]")) == expected


def test_a_write_to_one_result_leaves_the_field_of_another_alone():
    made = fn("%0: bool = true; %1: Box = Construct Struct(Box)(%0); Return %1", returns="Box", name="made")
    body = f"""%0: Box = Apply @made(); %1: Box = Apply @made(); %2: str = S; %3: bool = Project %0.0
        Branch %3 ? bb1 : bb2; bb1:; RcDec %2; Jump bb2
        bb2:; Set %1.0 = %3; %4: bool = Project %0.0; Branch %4 ? bb4 : bb3; bb3:; RcDec %2; Jump bb4
        bb4:; RcDec %0; RcDec %1; {END}"""
    assert judge(made, fn(body)) == "clean"
