"""Where versions of the compiler differ, the rules are named, shown by evidence, or open."""

import pytest

from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.rules import APRIL, BUILTIN_RULES, LATEST
from tests.analysis.test_checker import checked, judge
from tests.analysis.upstream_shapes import END, SHAPES, fn

REVERSES = "%2: [int] = Invoke @reverse(%0 [own]) normal bb1 unwind bb2; bb1:; Return %2; bb2:; {}; Resume"
CALLEE_SPENDS = fn(REVERSES.format(""), "%0: [int] [own]", name="f")
CALLER_SPENDS = fn(REVERSES.format("RcDec %0"), "%0: [int] [own]", name="g")
ADDS = "%2: [int] = %0 + %1; Return %2"
CHECKED_ADDITION = "%1: int = Invoke @__add(%0, %0) normal bb1 unwind bb2; bb1:; Return %1; bb2:; Resume"


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        (CALLEE_SPENDS, ("leak", "clean", "clean")),
        (CALLER_SPENDS, ("clean", "double-free", "double-free")),
        (fn(ADDS, "%0: [int] [borrow], %1: [int] [own]"), ("clean", "double-free", "double-free")),
        (fn(f"RcInc %0; {ADDS}", "%0: [int] [borrow], %1: [int] [own]"), ("leak", "clean", "clean")),
    ],
)
def test_a_verdict_that_depends_on_open_rules_is_unverified(text, verdicts):
    assert tuple(judge(text, rules=rules) for rules in (APRIL, LATEST, BUILTIN_RULES)) == verdicts
    ((finding,),) = checked(text).findings.values()
    assert f"under latest, {verdicts[1]}" in finding.message
    assert f"under april, {verdicts[0]}" in finding.message


def test_only_the_latest_rules_let_callers_pay():
    verdicts = [judge(SHAPES["funded-push"], rules=rules) for rules in (APRIL, LATEST, BUILTIN_RULES)]
    assert verdicts == ["leak", "clean", "leak"]


def test_a_program_that_no_rules_fit_is_at_fault():
    assert judge(CALLEE_SPENDS, CALLER_SPENDS) in ("leak", "double-free")


def test_a_fault_under_all_rules_stands_beside_a_doubt():
    found = checked(CALLEE_SPENDS + fn(END, "%0: str [own]", name="h")).findings
    assert {name: findings[0].kind for name, findings in found.items()} == {"f": "unverified", "h": "leak"}


def test_ir_that_only_the_builtin_rules_allow_is_not_called_faulty():
    lends = fn("%2: str = Apply @unwrap_or(%0 [borrow], %1 [borrow]); Return %2", "%0: str? [borrow], %1: str [borrow]")
    assert judge(CALLEE_SPENDS, lends) == "unverified"
    assert judge(f"=== ARC IR after lowering: a ===\n{CALLEE_SPENDS}{lends}=== END ARC IR ===\n") != "unverified"


def trace(*phases):
    event = 'AIMS phase checkpoint function="f" phase="{}" rc_incs=0 rc_decs=0 blocks=1 vars=1\n'
    return "".join(map(event.format, phases))


@pytest.mark.parametrize(
    ("before", "names"),
    [
        ("", ["latest", "april"]),
        (trace("analyze_function", "realize_rc_reuse"), ["april"]),
        (trace("analyze_function", "class_ledger_emission", "realize_rc_reuse"), ["latest"]),
        (trace("analyze_function", "emit_burden_ops", "realize_rc_reuse"), ["latest", "april"]),
        (f"=== ARC IR after class_ledger_emission ===\n{CALLEE_SPENDS}\n", ["latest"]),
        (f"=== ARC IR (emit path, prepared) ===\n{CALLEE_SPENDS}\n", ["latest"]),
        (fn(f"%1: step<int> = Apply @__iter_next(%0 [borrow]); {END}", "%0: Iterator<int> [borrow]"), ["builtin"]),
        (fn('%1: str = "%2: step<int>"; Return %1'), ["latest", "april"]),
        (fn(CHECKED_ADDITION, "%0: int [own]"), ["builtin"]),
        (fn('%1: str = "%2: int [Scalar] = Invoke @__add(%0)"; Return %1'), ["latest", "april"]),
        (fn(f'%3: str = "Invoke @__add("; {CHECKED_ADDITION}', "%0: int [own]"), ["builtin"]),
    ],
)
def test_evidence_in_a_log(before, names):
    (program,), _ = read_log(before + CALLEE_SPENDS, "a.log")
    assert [rules.name for rules in program.rules.candidates] == names


@pytest.mark.parametrize("shape", ["funded-push", "catch"])
def test_two_functions_that_agree_are_evidence_unless_a_third_disagrees(shape):
    assert checked(SHAPES[shape] + CALLEE_SPENDS).rules.candidates == (LATEST,)
    assert checked(SHAPES[shape] + CALLER_SPENDS).rules.is_open


def test_a_callee_that_keeps_its_argument_on_unwinding_shows_aprils_rules():
    keeps = fn(
        "%1: int = Invoke @len(%0 [borrow]) normal bb1 unwind bb2; bb1:; Return %0; bb2:; Resume",
        "%0: [int] [own]",
        name="k",
    )
    assert checked(keeps + CALLER_SPENDS.replace("@reverse", "@k")).rules.candidates == (APRIL,)


def test_the_flag_outranks_the_setting_which_outranks_evidence(cli, write):
    path = write("a.log", trace("class_ledger_emission") + CALLEE_SPENDS)
    assert cli("check", path).code == 0
    write("arctui.toml", 'rules = "april"')
    assert (cli("check", path).code, cli("check", path, "--rules", "builtin").code) == (1, 0)
    assert "--rules builtin" in cli("check", path, "--rules", "builtin", "--json").json["command"]
    write("arctui.toml", 'rules = "may"')
    assert (cli("check", path).code, cli("check", path, "--rules", "may").code) == (2, 2)


def test_a_setting_does_not_apply_to_what_the_builtin_engine_has_just_made(cli, write):
    source = (
        "@at (xs: [int]) -> [int] = catch(expr: xs.remove(3)).unwrap_or([]);\n@main () -> int = at(xs: [1]).len();\n"
    )
    write("arctui.toml", 'engine = "builtin"\nrules = "april"')
    path = write("a.ori", source)
    assert (cli("check", path).code, cli("check", path, "--rules", "april").code) == (0, 1)


def test_baselines_are_held_to_the_rules_of_their_engine(cli, write):
    path = write("a.f.merge_blocks.after.arc", CALLEE_SPENDS)
    assert cli("check", path).code == 3
    write("arctui.toml", 'baselines_by = "builtin"')
    assert cli("check", path).code == 0


@pytest.mark.parametrize(
    ("before", "pin"), [("=== ARC IR (emit path) ===\n" + CALLEE_SPENDS, ()), ("", ("--rules", "latest"))]
)
def test_a_saved_capture_keeps_its_rules(cli, write, tmp_path, before, pin):
    cli("step", write("a.log", before + CALLEE_SPENDS), "--save", tmp_path / "a.json", *pin)
    assert cli("check", tmp_path / "a.json").code == 0


def test_a_run_says_when_it_had_to_pick_the_rules(cli, write):
    path = write("a.arc", SHAPES["old-panic"])
    assert "april rules" in cli("run", path, "--json").json["notes"][0]
    assert cli("run", path, "--rules", "april", "--json").json["notes"] == []
    assert cli("run", path, "--rules", "latest", "--json").json["outcome"] == "double-free"
