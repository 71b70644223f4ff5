import pytest

from arctui.mutate.faults import Mutation
from tests.helpers import tree
from tests.samples import (
    ALLOC,
    FREE,
    HELLO,
    LEAK,
    LEAKY,
    LLVM,
    TOUR,
)
from tests.standins import FINAL, LOWERED

FATAL = "ori: FATAL — ori_rc_dec called on already-freed allocation at 0x10\n"


@pytest.mark.parametrize(
    ("script", "verdict", "code"),
    [
        ({}, "match", 0),
        ({"aot": {"stdout": "other\n"}}, "mismatch", 1),
        ({"interpreter": {"code": 3}, "aot": {"code": 4}}, "mismatch", 1),
        ({"interpreter": {"code": 2}, "aot": {"code": 2}}, "match", 0),
        ({"interpreter": {"code": 1}, "aot": {"code": 1, "stderr": "ori panic: no\n"}}, "mismatch", 1),
        (
            {
                "interpreter": {"code": 1, "stderr": "error[E6051]: no\n"},
                "aot": {"code": 1, "stderr": "ori panic: no\n"},
            },
            "match",
            0,
        ),
        ({"aot": LEAK}, "memory-fault", 1),
        ({"aot": {"stderr": ALLOC + FREE + FATAL, "signal": "SIGABRT"}}, "memory-fault", 1),
        ({"aot": {"stdout": HELLO, "signal": "SIGABRT"}}, "mismatch", 1),
        ({"codegen_error": "bad phi"}, "build-failed", 2),
        ({"interpreter": {"hang": True}, "aot": {"hang": True}}, "timeout", 3),
        ({"interpreter": {"flood": True}, "aot": {"flood": True}}, "unsupported", 3),
        ({"aot": {"flood": True}}, "mismatch", 1),
        ({"interpreter": {"stdout": "\xff", "latin1": True}, "aot": {"stdout": "\xff", "latin1": True}}, "match", 0),
        ({"interpreter": {"stdout": "\xff", "latin1": True}, "aot": {"stdout": "\\xff"}}, "mismatch", 1),
    ],
)
def test_verdicts(cli, toolchain, script, verdict, code):
    toolchain.script(**script)
    before = tree(toolchain.root)
    result = cli("dual", toolchain.source, "--json", "--timeout", 2 if verdict == "timeout" else 30)
    assert (result.json["verdict"], result.code, result.json["artifacts"]["arc"]) == (verdict, code, FINAL)
    assert len(toolchain.builds) <= 1 + (verdict == "build-failed")
    assert tree(toolchain.root) == before


def test_a_parse_failure_has_no_arc_ir(cli, toolchain):
    toolchain.source.write_text("@main SYNTAX ERROR")
    result = cli("dual", toolchain.source)
    assert (result.code, len(toolchain.builds)) == (2, 1)
    assert "ARC IR is unavailable" in result.out


@pytest.mark.parametrize(
    ("audit", "state", "builds"),
    [
        ([], "clean", 1),
        ("crash", "could-not-run", 2),
        (["codegen audit: error: [_ori_main] `s` reused"], "findings", 2),
    ],
)
def test_the_audit_never_costs_the_run(cli, toolchain, audit, state, builds):
    toolchain.script(audit=audit, llvm=LLVM)
    result = cli("dual", toolchain.source, "--json").json
    assert (result["verdict"], result["artifacts"]["audit"]["state"], len(toolchain.builds)) == ("match", state, builds)
    assert result["artifacts"]["rc_counts"] == [
        {"function": "@main", "rc_incs": 0, "rc_decs": 1, "alloc": 1, "inc": 0, "dec": 1, "free": 0, "cow": 0}
    ]


def test_the_cause_is_a_range_of_passes_or_code_generation(cli, toolchain):
    toolchain.script(aot=LEAK)
    assert cli("dual", toolchain.source, "--json").json["cause"]["kind"] == "codegen"
    toolchain.script(aot=LEAK, final=LEAKY)
    assert "after class_ledger_emission, up to final" in cli("dual", toolchain.source, "--json").json["cause"]["text"]
    assert cli("dual", toolchain.source, "--json", "--full").json["cause"]["phase"] == "realize_rc_reuse"


def test_a_sweep_tries_each_switch_in_the_checkout(cli, toolchain, write):
    write(
        "checkout/compiler/oric/src/debug_flags.rs",
        'ORI_DISABLE_A, ORI_DISABLE_B, "ORI_DISABLE_C" ORI_DISABLE_D // ORI_DISABLE_*',
    )
    switches = {
        "ORI_DISABLE_A": {"aot": {"stdout": HELLO}},
        "ORI_DISABLE_B": {"codegen_error": "no"},
        "ORI_DISABLE_C": {"final": LOWERED},
    }
    toolchain.script(aot=LEAK, switches=switches)
    trials = cli("dual", toolchain.source, "--sweep", "--json").json["sweep"]
    assert [(trial["switch"][-1], trial["effect"]) for trial in trials if "ORI" in trial["switch"]] == [
        ("A", "fixed"),
        ("B", "broke"),
        ("C", "ir-changed"),
        ("D", "no-effect"),
    ]


def test_recorded_baselines_cannot_be_run(cli, write):
    write("a.main.lowered.arc", LOWERED)
    result = cli("dual", write("a.ori", "@main () -> void = ();"))
    assert result.code == 2
    assert "--engine" in result.err


def test_the_builtin_engine_with_arguments_and_a_recording(cli, write, tmp_path):
    source = write("a.ori", "@main (args: [str]) -> int = { for a in args do print(msg: a); args.len() }")
    first = cli("dual", source, "--save", tmp_path / "run.json", "--json", "--", "x", "-y").json
    assert (first["verdict"], first["runs"]["aot"]["stdout"], first["artifacts"]["audit"]["state"]) == (
        "match",
        "x\n-y\n",
        "clean",
    )
    source.unlink()
    again = cli("dual", tmp_path / "run.json", "--json").json
    assert (again["runs"], again["artifacts"]) == (first["runs"], first["artifacts"])
    assert cli("check", tmp_path / "run.json").code == 0


@pytest.mark.parametrize("kind", sorted(set(Mutation) - {"wrong-contract"}))
@pytest.mark.parametrize("phase", ["realize_rc_reuse", "merge_blocks"])
def test_a_planted_fault_is_traced_to_its_pass(cli, kind, phase):
    result = cli("dual", TOUR, "--plant", f"{kind}@{phase}", "--json")
    assert (result.code, result.json["cause"]["phase"]) == (1, phase)


def test_the_function_is_named_even_when_the_checker_sees_nothing(cli):
    result = cli("dual", TOUR, "--plant", "swap-branch")
    planted = result.out.partition("was planted in ")[2].split()[0]
    assert f"first changes in merge_blocks, in {planted}" in result.out


def test_real_llvm_dumps(cli, corpus):
    def counts(name):
        rows = cli("dual", corpus / "ori/outputs" / name, "--json").json["artifacts"]["rc_counts"]
        return {row["function"]: [row[kind] for kind in ("alloc", "inc", "dec", "free")] for row in rows}

    assert counts("llvm-10-lists-excerpt.ll") == {"@check_iteration": [1, 1, 1, 0], "@check_passing": [1, 0, 0, 2]}
    assert counts("llvm-dump-wrap_nested.txt")["@main"] == [0, 0, 1, 0]
    for path in (corpus / "ori/outputs").glob("*.ll"):
        calls = [line for line in path.read_text().splitlines() if "call " in line and "_rc_dec(" in line]
        assert sum(row[2] for row in counts(path.name).values()) == len(calls)
