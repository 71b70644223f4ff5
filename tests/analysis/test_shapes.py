import pytest

from arctui.ori.dialect.rules import LATEST
from tests.analysis.test_checker import checked, judge
from tests.analysis.upstream_shapes import DROP, END, LIST, ONLY_IN_APRIL, SHAPES, called, fn


@pytest.mark.parametrize("name", SHAPES)
def test_correct_code_is_clean_and_no_fault_that_runs_is_missed(cli, write, name):
    def both(lines):
        path = write("a.arc", "\n".join(lines))
        pin = ["--rules", "april"] if name in ONLY_IN_APRIL else []
        return cli("check", path, *pin).code, cli("run", path, *pin).code

    lines = SHAPES[name].split("\n")
    assert both(lines) == (0, 0)
    for at, line in enumerate(lines):
        if line.lstrip().startswith(("Rc", "rc_")):
            for copies in (0, 2):
                checked, ran = both([*lines[:at], *[line] * copies, *lines[at + 1 :]])
                assert ran != 1 or checked == 1, (at, copies)


@pytest.mark.parametrize(
    ("params", "lent"),
    [("%0: (str, int) [own]", "%1: (str, int) = %0"), ("%0: (str, int) [own]", "%1: str = Project %0.0")],
)
def test_a_lent_argument_must_outlive_one_that_is_given_away(params, lent):
    callee = fn(f"RcDec %0; {END}", f"{params}, {lent.partition(' =')[0]} [borrow]", name="g")
    call = "%2: int = Apply @g(%0 [own], %1 [borrow])"
    assert judge(callee, fn(f"{lent}; {call}; Return %2", params)) == "use-after-free"
    assert judge(callee, fn(f"{lent}; RcInc %1; {call}; RcDec %1; Return %2", params)) == "clean"


def test_a_fault_on_another_parameter_does_not_cancel_funding(cli, write):
    body = f"%3: int = Apply @iter(%0 [own]); {DROP}; {END}"
    text = called(f"{LIST}; %3: str = S", "%2 [borrow], %3 [own]", body, "%0: [str] [borrow], %1: str [own]")
    (finding,) = cli("check", write("a.arc", text), "--json").json["findings"]
    assert (finding["function"], finding["message"]) == (
        "g",
        "a release of %1 is missing, so %1 is still held at Return",
    )


def test_a_scalar_placeholder_does_not_make_its_type_scalar():
    text = fn(f"%1: str = 0; RcDec %0; {END}", "%0: str [own]").replace("[FatVal]", "[Scalar]")
    assert (judge(text), judge(text.replace("    RcDec %0\n", ""))) == ("clean", "leak")


def test_the_normal_edge_of_a_panic_is_never_taken():
    body = (
        f"%1: str = S; %2: () = Invoke @ori_panic(%1 [own]) normal bb1 unwind bb2; bb1:; {END}; bb2:; RcDec %0; Resume"
    )
    assert judge(fn(body, "%0: str [own]"), rules=LATEST) == "clean"


@pytest.mark.parametrize(("ending", "expected"), [("RcDec %22", "clean"), ("", "leak")])
def test_a_long_chain_of_selects(ending, expected):
    step = "%1{n}0: str = S; %{n}: str = Select %0 ? %1{n}0 : %{before}; RcInc %{n}; RcDec %1{n}0; RcDec %{before}"
    steps = [step.format(n=n, before=n - 1) for n in range(2, 23)]
    assert judge(fn(";".join([*steps, ending, END]), "%0: bool [own], %1: str [own]")) == expected


def test_a_value_may_pass_through_many_containers_in_one_block():
    step = "RcInc %0; %{n}: (str, bool) = Construct Tuple(%0, %1); %{n}000: str = Project %{n}.0; RcDec %{n}000"
    steps = [step.format(n=n) for n in range(100, 700)]
    assert judge(fn(";".join([*steps, "RcDec %0", END]), "%0: str [own], %1: bool [own]")) == "clean"


@pytest.mark.parametrize(
    ("mark", "test", "fast", "expected"),
    [
        ("own", "%1 = IsShared %0", "RcDec %0", "clean"),
        ("own", "%1 = IsShared %0", "", "leak"),
        ("own", "%1 = IsShared %0", "RcDec %0; RcDec %0", "double-free"),
        ("borrow", "RcInc %0; %1 = IsShared %0", "SetTag %0.tag = 1; RcDec %0", "clean"),
        ("borrow", "%1 = IsShared %0; RcInc %0", "SetTag %0.tag = 1; RcDec %0", "contract"),
    ],
)
def test_the_fast_path_is_checked_for_a_parameter_with_no_printed_representation(mark, test, fast, expected):
    body = f"{test}; Branch %1 ? bb1 : bb2; bb1:; RcDec %0; Jump bb3; bb2:; {fast}; Jump bb3; bb3:; {END}"
    assert judge(fn(body, f"%0: Box [{mark}]")) == expected


def test_a_boxed_parameter_cannot_be_read_after_its_release():
    assert judge(fn("RcDec %0 [HeapPtr]; %1: int = Project %0.0; Return %1", "%0: Box [own]")) == "use-after-free"


def test_a_type_that_is_released_anywhere_is_counted():
    body = f"Branch %1 ? bb1 : bb2; bb1:; RcDec %0; Jump bb2; bb2:; {END}"
    assert judge(fn(body, "%0: Person [own], %1: bool [own]")) == "leak"


@pytest.mark.parametrize(("release", "expected"), [("RcDec %0 [InlineEnum]", "clean"), ("", "leak")])
def test_a_variant_whose_payload_is_read_must_be_released(release, expected):
    body = f"""%1: int = Project %0.0; Switch %1 [0 => bb1, default => bb2]; bb2:; RcDec %0 [InlineEnum]; Return %1
        bb1:; %2: str = Project %0.1; %3: int = Apply @len(%2 [borrow]); {release}; Return %3"""
    assert judge(fn(body, "%0: E [own]")) == expected


def test_no_caller_pays_for_a_borrowed_element_that_is_stored():
    body = "%2: [str] = Construct List(%0); Return %2"
    assert judge(fn(body, "%0: str [borrow]")) == "double-free"


@pytest.mark.parametrize("option", ["[int]?", "Option<[int]>"])
@pytest.mark.parametrize(("some", "expected"), [("RcDec %2", "clean"), ("", "leak")])
def test_an_option_of_a_list_holds_nothing_on_its_none_arm(option, some, expected):
    body = f"""%1: int = Project %0.0; Switch %1 [0 => bb1, default => bb2]; bb2:; Return %1
        bb1:; %2: [int] = Project %0.1; {some}; Return %1"""
    assert judge(fn(body, f"%0: {option} [own]")) == expected


def test_two_parameters_that_leak_at_one_exit_are_both_listed():
    body = f"%3: str = Select %2 ? %0 : %1; %4: int = Apply @len(%3 [borrow]); {END}"
    findings = checked(fn(body, "%0: str [own], %1: str [own], %2: bool [own]"))["main"]
    assert sorted(finding.var for finding in findings) == [0, 1]
