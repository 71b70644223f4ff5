"""What a callee really does outranks the marks at its call."""

import pytest

from arctui.analysis.funding import funded_by_rule
from arctui.analysis.scope import Scope
from arctui.ori.dialect.rules import APRIL, BUILTIN_RULES, LATEST
from tests.analysis.test_checker import checked, functions_in, judge
from tests.analysis.upstream_shapes import DROP, END, LIST, PAIR, SHOW, called, fn

ITERATE = "%3: Iterator<str> = Apply @iter(%0 [own])"
LENGTH = "%8: int = Apply @len(%0 [borrow])"


def faulty(text, rules=LATEST):
    return [name for name, found in checked(text, rules).findings.items() if any(each.is_fault for each in found)]


@pytest.mark.parametrize(
    ("body", "is_funded"),
    [
        ("%2: [str] = Apply @reverse(%0 [own])", True),
        ("%2: [str] = Apply @reverse(%0 [own]); RcDec %0", True),
        (f"%2: [str] = Apply @reverse(%0 [own]); {LENGTH}", False),
        ("%2: str? = Apply @pop(%0 [borrow])", True),
        ("%1: [str] = Construct List(); %2: [str] = Apply @concat(%1 [own], %0 [own])", True),
        ("%1: [str] = Construct List(); %2: [str] = Apply @union(%1 [own], %0 [own])", False),
        ("%2: [[str]] = Construct List(%0)", False),
        (f"{ITERATE}; {LENGTH}", False),
        (f"{ITERATE}; {DROP}; {LENGTH}", True),
        ("Jump bb1; bb1:; %2: [str] = Apply @reverse(%0 [own]); Branch %1 ? bb1 : bb2; bb2:", False),
    ],
)
def test_the_funding_rule(body, is_funded):
    callee = fn(f"{body}; {END}", "%0: [str] [borrow]", name="g")
    relay = fn("%1: int = Apply @g(%0 [borrow]); Return %1", "%0: [str] [borrow]", name="relay")
    expected = {"g": {0}, "relay": {0}} if is_funded else {}
    assert funded_by_rule(Scope(functions_in(callee + relay))) == expected


def test_only_a_loop_funds_a_parameter_that_its_caller_goes_on_using():
    relay = fn(f"%1: int = Apply @g(%0 [borrow]); {LENGTH}; Return %1", "%0: [str] [borrow]", name="relay")
    for body, expected in ((f"{ITERATE}; {DROP}", True), ("%2: [str] = Apply @sort(%0 [own])", False)):
        callee = fn(f"{body}; {END}", "%0: [str] [borrow]", name="g")
        assert ("relay" in funded_by_rule(Scope(functions_in(callee + relay)))) == expected


@pytest.mark.parametrize(("iterates", "expected"), [("true", "clean"), ("false", "fault")])
def test_a_logged_contract_says_whether_a_callee_that_is_out_of_view_is_funded(cli, write, iterates, expected):
    log = (
        f'AIMS contract computed fn_name="g" params=1 param_dims=["Borrowed/Linear/Once/iter={iterates}/ralias=None"]\n'
        'AIMS phase checkpoint function="g" phase="ownership_applied" rc_incs=0 rc_decs=0 blocks=1 vars=1\n'
    )
    path = write("a.log", log + fn(f"{LIST}; %3: int = Apply @g(%2 [borrow]); Return %3"))
    assert cli("check", path, "--function", "main", "--json").json["verdict"] == expected


@pytest.mark.parametrize(
    ("retain", "after", "blamed"),
    [("", "", []), ("", "RcDec %2", ["main"]), ("RcInc %0", "RcDec %2", []), ("RcInc %0", "", ["g"])],
)
def test_the_one_who_departs_from_the_funding_rule_is_blamed_only_if_the_other_does_not(retain, after, blamed):
    body = f"{retain}; %2: [str] = Apply @reverse(%0 [own]); RcDec %2; {END}"
    assert faulty(called(LIST, "%2 [borrow]", body, "%0: [str] [borrow]", after)) == blamed


def test_a_funded_parameter_must_be_spent_on_every_path():
    body = f"Branch %1 ? bb1 : bb2; bb1:; %2: [str] = Apply @reverse(%0 [own]); RcDec %2; Jump bb2; bb2:; {END}"
    text = called(f"{LIST}; %3: bool = true", "%2 [borrow], %3 [own]", body, "%0: [str] [borrow], %1: bool [own]")
    assert (judge(text, rules=LATEST), faulty(text)) == ("leak", ["g"])


FIRST = fn("%1: str = Project %0.0; Return %1", "%0: P [borrow]", "str", "first")
TAKE = f"{PAIR}; %3: str = Apply @first(%2 [borrow])"


def test_a_returned_view_is_blamed_where_the_fewest_changes_put_it_right():
    allows = fn(f"{TAKE}; {SHOW(4, 3)}; RcDec %2; {END}")
    releases = [fn(f"{TAKE}; RcDec %2; RcDec %3; {END}", name=name) for name in ("a", "b")]
    assert faulty(FIRST + allows) == []
    assert faulty(FIRST + allows + releases[0]) == ["a"]
    assert faulty(FIRST + "".join(releases)) == faulty(FIRST) == ["first"]
    assert faulty(FIRST + allows, BUILTIN_RULES) == ["first", "main"]


def test_a_returned_parameter_is_blamed_on_the_callee():
    text = fn("Return %0", "%0: str [borrow]", "str", "g")
    assert faulty(text + fn(f"%0: str = S; %1: str = Apply @g(%0 [borrow]); RcDec %0; RcDec %1; {END}")) == ["g"]


@pytest.mark.parametrize(
    ("mark", "release", "under_latest", "under_april"),
    [("own", "", "clean", "clean"), ("borrow", "RcDec %1", "double-free", "clean"), ("borrow", "", "clean", "leak")],
)
def test_a_default_is_taken_by_the_latest_compiler_whatever_its_mark(mark, release, under_latest, under_april):
    body = f"%2: str = Apply @unwrap_or(%0 [borrow], %1 [{mark}]); {release}; Return %2"
    text = fn(body, "%0: str? [borrow], %1: str [own]")
    assert (judge(text, rules=LATEST), judge(text, rules=APRIL)) == (under_latest, under_april)


ADAPTED = """%3: Iterator<str> = Apply @iter(%0 [own]); %4: Iterator<int> = Apply @map(%3 [own], %1 [{}]); {}
    %5: Iterator<int> = Apply @rev(%4 [own]); %6: int = Apply @count(%5 [own]); {}; Return %6"""


@pytest.mark.parametrize(
    ("parts", "verdicts"),
    [
        (("own", "", ""), ("clean", "clean", "clean")),
        (("borrow", "", "RcDec %1"), ("clean", "clean", "clean")),
        (("borrow", "RcDec %1", ""), ("use-after-free", "unverified", "clean")),
    ],
)
def test_a_lazy_adapter_and_its_closure(parts, verdicts):
    text = fn(ADAPTED.format(*parts), "%0: [str] [own], %1: (str) -> int [own]")
    assert tuple(judge(text, rules=rules) for rules in (APRIL, LATEST, BUILTIN_RULES)) == verdicts


def test_a_closure_of_unknown_origin_goes_by_the_closures_of_its_type():
    calls = fn("%2: int = ApplyIndirect %0(%1 [own]); Return %2", "%0: (str) -> int [borrow], %1: str [own]", name="g")
    bodies = fn(END, "%0: str [borrow]", name="reads") + fn(f"RcDec %0; {END}", "%0: str [own]", name="eats")

    def making(*names):
        return fn(
            ";".join(
                [*(f"%{at}: (str) -> int = PartialApply @{name}(); RcDec %{at}" for at, name in enumerate(names)), END]
            )
        )

    verdicts = [judge(calls, bodies, making(*names)) for names in (["eats"], ["reads"], ["eats", "reads"])]
    assert verdicts == ["clean", "leak", "unverified"]


def test_namesakes_that_no_argument_tells_apart_are_unverified(cli, write):
    twins = fn(END, "%0: str [borrow]", name="size") + fn(f"RcDec %0; {END}", "%0: str [own]", name="size")
    main = fn("%0: str = S; %1: int = Apply @size(%0 [borrow]); RcDec %0; Return %1")
    path = write("a.log", f"=== ARC IR after lowering: a.ori ===\n{twins}{main}=== END ARC IR ===\n")
    result = cli("check", path, "--json").json
    assert (len(result["functions"]), result["verdict"], cli("run", path).code) == (3, "unverified", 3)


GUARD = "%0: int = 1; %1: Guard = Construct Struct(Guard)(%0)"
USER_DROP = fn(f"%1: str = S; {SHOW(2, 1)}; RcDec %1; Return %2", "%0: Guard [borrow]", "()", "__impl_7_drop")


@pytest.mark.parametrize(
    ("body", "verdict", "outcome", "drops"),
    [
        ("RcDec %1 [UserDrop]", "clean", "returned", 1),
        ("", "leak", "leak", 0),
        ("RcInc %1 [UserDrop]; RcDec %1 [UserDrop]; RcDec %1 [UserDrop]", "double-free", "double-free", 1),
    ],
)
def test_a_users_drop_runs_once(cli, write, body, verdict, outcome, drops):
    text = USER_DROP + fn(f"{GUARD}; {body}; {END}")
    ran = cli("run", write("a.arc", text), "--json").json
    assert (judge(text), ran["outcome"], ran["stdout"].count("\n")) == (verdict, outcome, drops)


CATCH = """%0: str = S; %2: int = 1; %3: int = 0; %4: int = %2 / %3
    %5: result<int, str> = Construct Variant(Result.0)(%4)
    Jump bb2(%5); bb1:; {}; %6: str = Apply @ori_catch_recover(); %7: result<int, str> = Construct Variant(Result.1)(%6)
    Jump bb2(%7); bb2: (%1: result<int, str>); %8: int = Project %1.0; RcDec %1; RcDec %0; Return %8; {}"""


@pytest.mark.parametrize(
    ("handler", "landings", "verdict", "outcome"),
    [
        ("", "bb3:; Jump bb1", "clean", "returned"),
        ("", "", "clean", "returned"),
        ("", "bb3:; RcDec %0; Jump bb1", "double-free", "double-free"),
        ("RcInc %0", "", "leak", "leak"),
        ("", "bb3:; Jump bb1; bb4:; Jump bb1", "unverified", "unsupported"),
    ],
)
def test_checked_arithmetic_unwinds_to_its_catch(cli, write, handler, landings, verdict, outcome):
    text = fn(CATCH.format(handler, landings))
    ran = cli("run", write("a.arc", text), "--rules", "latest", "--json").json
    assert (judge(text, rules=LATEST), ran["outcome"]) == (verdict, outcome)
    assert ran["exit_code"] == (1 if outcome in ("returned", "leak") else None)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("rc_dec_variant(%0); SetTag %0.tag = 1; RcDec %1; Return %0", "clean"),
        ("SetTag %0.tag = 1; RcDec %1; Return %0", "leak"),
        ("rc_dec_variant(%0); SetTag %0.tag = 0; Set %0.0 = %1; Return %0", "clean"),
        ("%2: str? = Construct Variant(Option.1)(); SetTag %2.tag = 0; Set %2.0 = %1; RcDec %0; Return %2", "clean"),
        ("%2: str? = Construct Variant(Option.1)(); SetTag %2.tag = 0; Set %2.0 = %1; Return %0", "leak"),
        (
            "%2: str? = Construct Variant(Option.1)(); SetTag %2.tag = 0; RcDec %0; RcDec %1; Return %2",
            "use-after-free",
        ),
    ],
)
def test_set_tag_changes_which_fields_a_release_reaches(body, expected):
    assert judge(fn(body, "%0: str? [own], %1: str [own]")) == expected
