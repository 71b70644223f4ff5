import csv

import pytest

from arctui.analysis import explorer, landings
from arctui.analysis.aliases import Aliases
from arctui.analysis.checker import Checker, Subject
from arctui.analysis.conduct import Conduct
from arctui.analysis.convention import Convention
from arctui.analysis.demand import consumption_by_demand
from arctui.analysis.findings import DoubtReason, verdict_of
from arctui.analysis.held import held_counts
from arctui.analysis.oracle import contract_findings, contract_terms
from arctui.analysis.scope import Scope
from arctui.analysis.values import FollowedValue
from arctui.captures.comparison import Comparison
from arctui.captures.model import Capture, Origin
from arctui.ir.contract import Consumption, Contract, Era, ParamContract
from arctui.ir.rules import RuleChoice, Rules
from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.rules import LATEST
from arctui.report.side_by_side import Marks
from arctui.sessions.verdicts import Verdicts
from arctui.support.job import Job
from tests.helpers import SAMPLES, arc, function
from tests.standins import FINAL, LOWERED

LONG = '"a string that is too long for inline"'
UNIT = "%90: () = (); Return %90"


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def functions_in(text):
    return {name: listing.function for name, listing in read_log(text, "t.arc")[0][0].at().items()}


def checked(text, rules=None):
    """Under the rules that the text shows, unless others are named."""
    (program,), _ = read_log(text, "t.arc")
    choice = program.rules.settled(rules, "") if rules else program.rules
    return Checker(Scope(functions_in(text), rules=choice)).run()


def judge(*texts, rules=None):
    """The verdict, or the kind of the first fault."""
    findings = [f for found in checked("\n".join(texts), rules).findings.values() for f in found]
    return next((f.kind for f in findings if f.severity == "fault"), verdict_of(findings))


def reasons(text):
    """None stands for a finding that is no doubt."""
    return [finding.reason for finding in checked(text)["f"]]


@pytest.mark.parametrize("row", rows(SAMPLES / "faults/expected.tsv"), ids=lambda row: row["slug"])
def test_the_gallery(cli, row):
    bad = SAMPLES / f"faults/{row['slug']}.bad.arc"
    good = SAMPLES / f"faults/{row['slug']}.good.arc"
    checked = cli("check", bad, "--json")
    first = checked.json["findings"][0]
    assert (checked.code, first["kind"], first["function"]) == (1, row["check"], row["function"])
    assert first["instruction"] == bad.read_text().splitlines()[first["line"] - 1].strip()
    assert first["path"][0] == "bb0"
    assert cli("run", bad, "--json").json["outcome"] == row["run"]
    assert cli("check", good).code == 0
    ran = cli("run", good, "--json")
    assert (ran.code, ran.json["outcome"], ran.json["exit_code"]) == (0, "returned", int(row["good_returns"]))


def test_real_verdicts(cli, corpus):
    allowed = {"not-fault": ("clean", "unverified"), "either": ("clean", "unverified", "fault")}
    for row in rows(corpus / "ori/verdicts.tsv"):
        result = cli("check", corpus / "ori" / row["path"], "--json").json
        assert result["verdict"] in allowed.get(row["verdict"], (row["verdict"],)), row
        assert row["kind"] == "-" or result["findings"][0]["kind"] == row["kind"], row


@pytest.mark.parametrize(
    ("params", "body", "expected"),
    [
        ("", f'%0: str = ""; %1: str? = Construct Variant(Option.1)(); {UNIT}', "clean"),
        ("%0: str [own]", "Unreachable", "clean"),
        ("%0: str [borrow]", f"RcInc %0; RcDec %0; {UNIT}", "clean"),
        ("%0: str [borrow]", "Return %0", "double-free"),
        ("%0: str [own]", f"burden_inc %1; %1: str = %0; burden_dec %1; {UNIT}", "leak"),
        ("%0: str [own]", f"Frob %0; {UNIT}", "unverified"),
        ("%0: str [own]", f"%1: int = Apply @mystery(%0 [borrow]); {UNIT}", "unverified"),
        ("%0: Colour [own]", UNIT, "unverified"),
        ("%0: (str, int) [own]", "%1: str = Project %0.0; Return %1", "clean"),
        ("%0: (str, str) [own]", "%1: str = Project %0.0; Return %1", "leak"),
        ("%0: Person [own]", "%1: str = Project %0.0; Return %1", "unverified"),
        ("%0: (str, int) [own]", "RcDec %0; %1: int = Project %0.1; Return %1", "clean"),
        ("%0: [int] [own]", "RcDec %0; %1: int = Project %0.0; Return %1", "use-after-free"),
        ("%0: str [own]", "%1: [str] = Construct List(%0); %2: int = Apply @len(%0 [borrow]); Return %1", "clean"),
        (
            "%0: str [own]",
            """%1: [str] = Construct List(%0); %2: [[str]] = Construct List(%1)
            %3: int = Apply @len(%0 [borrow]); Return %2""",
            "clean",
        ),
        ("%0: [int] [own], %1: [int] [own]", "%2: [int] = %0 + %1; Return %2", "clean"),
        (
            "%0: bool [own], %1: str [borrow], %2: str [borrow]",
            "%3: str = Select %0 ? %1 : %2; RcInc %3; Return %3",
            "clean",
        ),
        ("%0: bool [own], %1: str [own], %2: str [own]", "%3: str = Select %0 ? %1 : %2; Return %3", "leak"),
        (
            "%0: Iterator<int> [own]",
            f"RcInc %0 [Iterator]; RcDec %0 [Iterator]; RcDec %0 [Iterator]; {UNIT}",
            "double-free",
        ),
        ("", "Return %4", "structure"),
        ("", "Jump bb4", "structure"),
        ("", "Jump bb1; bb1: (%0: int); Return %0", "structure"),
        ("%0: int [own]", "RcDec %0 [HeapPtr]; Return %0", "structure"),
        ("%0: int [own]", "%1: int = Apply @f(); Return %1", "structure"),
        ("", "%0: int = Invoke @f() normal bb1 unwind bb2; bb1:; Return %0; bb2:; Return %0", "structure"),
        ("", f"{UNIT}; bb1:; Jump bb9(%77)", "clean"),
    ],
)
def test_rules(params, body, expected):
    assert judge(arc(body, params)) == expected


def test_a_borrowed_parameter_may_be_funded_by_its_callers():
    walk = arc(
        f"%1: int = Apply @iter(%0 [own]); %2: () = Apply @ori_iter_drop(%1 [own]); {UNIT}", "%0: [int] [borrow]"
    )
    relay = arc("%1: () = Apply @f(%0 [borrow]); Return %1", "%0: [int] [borrow]", name="relay")
    caller = "%0: [int] = Construct List(); %1: () = Apply @relay(%0 [borrow]); {} Return %1"
    assert judge(walk) == judge(walk, relay) == "unverified"
    assert judge(walk, relay, arc(caller.format(""), name="main")) == "clean"
    assert judge(walk, relay, arc(caller.format("RcDec %0;"), name="main")) == "double-free"


def test_an_iterator_may_be_held_at_resume_only_before_unwind_cleanup(cli, write):
    text = arc(
        """%1: int = Apply @iter(%0 [own]); %2: int = Invoke @abs(%1 [borrow]) normal bb1 unwind bb2
        bb1:; %3: () = Apply @ori_iter_drop(%1 [own]); Return %3; bb2:; Resume""",
        "%0: [int] [own]",
    )
    codes = [
        cli("check", write(f"a.f.{phase}.after.arc", text)).code for phase in ("tail_calls", "merge_blocks", "novel")
    ]
    assert codes == [0, 1, 3]


@pytest.mark.parametrize("drop", [False, True])
def test_forty_merges_that_all_stay_live(drop):
    body = []
    for n in range(40):
        a, b, c = range(3 * n + 1, 3 * n + 4)
        body.append(f"Branch %2 ? bb{a} : bb{b}; bb{a}:; RcInc %0; Jump bb{c}(%0); bb{b}:; RcInc %1; Jump bb{c}(%1)")
        body.append(f"bb{c}: (%{n + 3}: str)")
    body += [f"RcDec %{n}" for n in range(43) if n != 2 and not (drop and n == 20)]
    text = arc(";".join([*body, UNIT]), "%0: str [own], %1: str [own], %2: bool [own]")
    assert judge(text) == ("leak" if drop else "clean")


def test_a_walk_down_a_linked_list_terminates():
    body = """Jump bb1(%0); bb1: (%1: Node); %2: int = Project %1.0; Switch %2 [1 => bb2, default => bb3]
        bb2:; %3: Node [RcPtr] = Project %1.1; Jump bb1(%3); bb3:; Return %2"""
    assert judge(arc(body, "%0: Node [borrow]")) == "clean"


def test_latent_faults_and_hints(cli, write):
    short = cli("check", write("a.arc", arc(f'%0: str = "short"; {UNIT}')), "--json").json
    long = cli("check", write("b.arc", arc(f"%0: str = {LONG}; {UNIT}")), "--json").json
    assert (short["findings"][0]["latent"], long["findings"][0]["latent"]) == (True, False)
    pair = cli(
        "check",
        write("c.arc", arc("RcInc %0; %1: int = Apply @len(%0 [borrow]); RcDec %0; Return %0", "%0: str [own]")),
        "--json",
    )
    assert (pair.code, [hint["kind"] for hint in pair.json["hints"]]) == (0, ["redundant-pair"])


def test_users_can_describe_a_builtin(cli, write):
    path = write("a.arc", arc("%1: str = Apply @peek(%0 [borrow]); RcDec %0; RcInc %1; Return %1", "%0: [str] [own]"))
    assert cli("check", path).code == 3
    write("arctui.toml", '[builtins]\npeek = { result = "view" }')
    assert cli("check", path, "--json").json["findings"][0]["kind"] == "use-after-free"


def test_the_pass_to_blame_and_the_pass_that_repairs(cli, write):
    leaky = FINAL.replace("    RcDec %0 [FatPtr]\n", "")
    source = write("a.ori", "")
    write("a.main.lowered.arc", LOWERED)
    write("a.main.realize_rc_reuse.after.arc", FINAL)
    write("a.main.tail_calls.after.arc", leaky)
    write("a.main.merge_blocks.after.arc", leaky.replace("%0", "%7"))
    (finding,) = cli("check", source, "--json").json["findings"]
    assert (finding["phase"], finding["introduced_by"]) == (
        "tail_calls",
        "a pass after realize_rc_reuse, up to tail_calls",
    )
    write("a.main.merge_blocks.after.arc", FINAL)
    result = cli("check", source, "--json")
    assert (result.code, result.json["findings"], result.json["notes"][0]["phase"]) == (0, [], "tail_calls")
    assert cli("check", source, "--at", "tail_calls").code == 1


@pytest.mark.parametrize(
    ("body", "access", "consumption", "demand"),
    [
        (UNIT, "Borrowed", "Dead", "Dead"),
        (f"%1: T = %0; RcDec %1; {UNIT}", "Owned", "Affine", "Dead"),
        ("%1: int = Apply @len(%0 [borrow]); Return %1", "Borrowed", "Linear", "Linear"),
        ("Jump bb1(%0); bb1: (%1: T); Return %1", "Owned", "Linear", "Linear"),
        ("RcInc %0 x2; Return %0", "Owned", "Unrestricted", "Linear"),
        ("%1: int [Scalar] = Project %0.1; Return %1", "Borrowed", "Linear", "Affine"),
        ("%1: int = Apply @len(%0 [borrow]); Return %0", "Owned", "Linear", "Unrestricted"),
        ("Jump bb1; bb1:; %1: int = Apply @len(%0 [borrow]); Jump bb1", "Borrowed", "Linear", "Unrestricted"),
    ],
)
def test_realized_contracts(body, access, consumption, demand):
    subject = function(body, "%0: T [own]")
    assert [term.realized for term in contract_terms(Aliases(subject), None, [])[:2]] == [access, consumption]
    assert consumption_by_demand(subject) == [demand]


def test_only_an_optimistic_contract_is_an_error():
    aliases = Aliases(function("RcInc %0; Return %0", "%0: str [borrow]"))

    def errors(*params):
        return [f.message for f in contract_findings(aliases, Contract(params, Era.APRIL), []) if f.severity == "fault"]

    assert errors(ParamContract(consumption=Consumption.LINEAR)) == [
        "param 0 (%0): consumption inferred=Linear, realized=Unrestricted"
    ]
    assert errors(ParamContract(consumption=Consumption.UNRESTRICTED)) == errors(ParamContract()) == []
    assert errors() == ["parameter arity: function=1, inferred=0"]


def test_the_compilers_own_reports_become_findings(cli, write):
    log = FINAL + (
        "\nerror[E5001]: LLVM module verification failed\n  = note: LLVM says: produced 1 problem(s): "
        '[ContractCoherenceViolation { func_name: "main", mismatches: [ParamAccess { param_index: 0, '
        "param_var: ArcVarId(0), inferred: Borrowed, realized: Owned }] }]\n"
    )
    (finding,) = cli("check", write("a.log", log), "--json").json["findings"]
    assert finding["message"].endswith("param 0 (%0): access inferred=Borrowed, realized=Owned")


def test_a_contract_event_is_compared_under_the_latest_rule(cli, write):
    event = (
        'DEBUG x: AIMS contract computed fn_name="f" params=1 param_dims=["Borrowed/{}/Once/iter=false/ralias=None"]\n'
    )
    text = arc("%1: int = Apply @len(%0 [borrow]); RcInc %0; Return %0", "%0: str [borrow]")
    assert [cli("check", write("a.log", event.format(level) + text)).code for level in ("Unrestricted", "Linear")] == [
        0,
        1,
    ]


def test_an_exhausted_budget_is_never_clean(cli, write, monkeypatch):
    monkeypatch.setattr(explorer, "MAX_STATES", 1)
    arms = "Branch %1 ? bb1 : bb2; bb1:; Jump bb3; bb2:; RcInc %0; Jump bb3"
    text = arc(f"{arms}; bb3:; RcDec %0; Return %1", "%0: str [own], %1: bool [own]", "bool")
    result = cli("check", write("a.arc", text), "--json").json
    assert (result["verdict"], "budget" in result["unverified"][0]["message"]) == ("unverified", True)


def test_too_many_choices_in_one_block_are_never_clean(monkeypatch):
    monkeypatch.setattr(explorer, "MAX_STATES", 1)
    body = "%3: str = Select %2 ? %0 : %1; %4: int = Apply @len(%3 [borrow]); RcDec %0; RcDec %1; Return %4"
    assert reasons(arc(body, "%0: str [own], %1: str [own], %2: bool [own]")) == [DoubtReason.BUDGET_EXHAUSTED]


def test_choices_that_multiply_with_no_join_are_never_clean():
    choices = [f"%{n}: str = Select %2 ? %0 : %1; Jump bb{n}; bb{n}:" for n in range(3, 15)]
    uses = [f"%{n}00: int = Apply @len(%{n} [borrow])" for n in range(3, 15)]
    text = arc(";".join([*choices, *uses, "Return %2"]), "%0: str [borrow], %1: str [borrow], %2: bool [own]")
    assert reasons(text) == [DoubtReason.BUDGET_EXHAUSTED]


def test_a_fault_that_only_widening_shows_is_not_reported(monkeypatch):
    monkeypatch.setattr(landings, "suspects_of", lambda *_: None)
    monkeypatch.setattr(explorer, "MAX_STATES", 1)
    body = f"""Branch %0 ? bb1 : bb2; bb1:; %1: str = ""; Jump bb3(%1); bb2:; %2: str = {LONG}; Jump bb3(%2)
        bb3: (%3: str); %4: str = ""; Branch %0 ? bb4 : bb4; bb4:; %5: (str, str) = Construct Tuple(%3, %4)
        %6: int = Apply @len(%4 [borrow]); RcDec %5; {{}}; Return %6"""
    assert reasons(arc(body.format(""), "%0: bool [own]")) == []
    assert reasons(arc(body.format("RcDec %4"), "%0: bool [own]")) == [DoubtReason.BUDGET_EXHAUSTED]


@pytest.mark.parametrize(
    ("params", "body", "subject", "reason"),
    [
        ("", UNIT, Subject(counted=False), DoubtReason.BEFORE_RC_INSERTION),
        ("", UNIT, Subject(counted=None), DoubtReason.UNKNOWN_PHASE),
        ("%0: str [own]", f"Frob %0; {UNIT}", Subject(), DoubtReason.UNKNOWN_INSTRUCTION),
        ("%0: str [own]", "%1: int = Apply @mystery(%0 [borrow]); Return %1", Subject(), DoubtReason.UNKNOWN_CALLEE),
        ("%0: Colour [own]", UNIT, Subject(), DoubtReason.UNKNOWN_LAYOUT),
        (
            "%0: [int] [borrow]",
            "%1: [int] = Apply @sort(%0 [own]); Return %1",
            Subject(),
            DoubtReason.NO_CALLER_IN_VIEW,
        ),
    ],
)
def test_a_doubt_carries_its_reason(params, body, subject, reason):
    (finding,) = Checker(Scope({"f": function(body, params)}, rules=RuleChoice((LATEST,))), {"f": subject}).run()["f"]
    assert finding.reason is reason


def test_twin_faults_on_one_row_are_not_called_repaired(cli, write):
    source = write("a.ori", "")
    for phase in ("tail_calls", "merge_blocks"):
        write(f"a.f.{phase}.after.arc", arc("Branch %0 ? bb9 : bb9", "%0: bool [own]"))
    result = cli("check", source, "--json").json
    assert ([finding["phase"] for finding in result["findings"]], result["notes"]) == (["tail_calls"] * 2, [])


def test_the_references_held_after_each_row():
    body = function("RcInc %0 x2; %1: str = %0; RcDec %1; RcDec %0; Return %0", "%0: str [own]", "str")
    held = held_counts(Aliases(body), Convention(Conduct(Scope({"f": body}), Rules())), 0)
    assert {row: held[row] for row in (0, 2, 4, 5, 6)} == {0: {1}, 2: {3}, 4: {2}, 5: {1}, 6: {0}}


def test_the_gutter_shows_a_range_where_paths_differ():
    text = arc("Branch %1 ? bb1 : bb2; bb1:; RcInc %0; Jump bb2; bb2:; Return %0", "%0: str [own], %1: bool [own]")
    comparison = Comparison(Capture(Origin("recorded"), *read_log(text, "t.arc")))
    side = comparison[0].steps[-1].side
    marks = Marks(value=FollowedValue(Aliases(side.checkpoint.function), 0))
    Verdicts(comparison, {}, Job()).annotate(marks, side, None)
    assert marks.held == {0: " 1", 4: " 2", 7: " 0–1"}


def test_a_caller_may_fund_a_list_that_is_prepended_to(cli, write):
    callee = arc(
        "%2: [str] [RcPtr] = Apply @prepend(%0 [own], %1 [own]); Return %2",
        "%0: [str] [borrow], %1: str [own]",
        "[str]",
        "g",
    )
    caller = arc(
        "%2: [str] [RcPtr] = Apply @g(%0 [borrow], %1 [own]); Return %2", "%0: [str] [own], %1: str [own]", "[str]"
    )
    assert cli("check", write("a.arc", callee + caller), "--json").json["verdict"] == "clean"
