"""What the source of the latest compiler says that it does."""

import pytest

from arctui.engines.llvm_dump import LlvmDump
from arctui.ori.symbols import OriSymbols
from tests.samples import HELLO, LEAK, LEAKY
from tests.standins import FINAL, LOWERED

CAUGHT = "ori panic: caught\n"
CATCHES = '@main () -> int = { catch(expr: panic(msg: "caught")); 1 }\n'
CRASH = "\nthread 'ori-main' (5705) panicked at compiler/oric/src/lib.rs:4:5:\nARC IR verification failed: no entry\n"
OTHER_IR = {"lowered": LOWERED.replace("a greeting", "a welcome"), "final": FINAL.replace("a greeting", "a welcome")}


def test_the_library_is_found_from_a_subfolder(cli, toolchain, write, monkeypatch):
    write("checkout/library/std/prelude.ori", "")
    monkeypatch.chdir(write("checkout/sub/a.ori", "use std.testing { assert }\n@main () -> void = ();").parent)
    assert cli("check", "a.ori").code == 0


@pytest.mark.parametrize(
    ("source", "interpreter", "code", "verdict"),
    [
        (CATCHES, {"code": 0}, 0, "match"),
        (CATCHES, {"code": 3}, 3, "match"),
        (CATCHES, {"code": 1}, 1, "match"),
        (CATCHES, {"code": 1, "stderr": "error[E6051]: caught\n"}, 1, "match"),
        (CATCHES, {"code": 1, "stderr": "error[E6051]: caught\n"}, 3, "mismatch"),
        (CATCHES, {"code": 3}, 1, "mismatch"),
        (CATCHES.replace("catch", "other"), {"code": 1}, 1, "mismatch"),
    ],
)
def test_a_caught_panic_is_no_ending(cli, toolchain, source, interpreter, code, verdict):
    toolchain.source.write_text(source)
    toolchain.script(interpreter=interpreter, aot={"stderr": CAUGHT, "code": code})
    assert cli("dual", toolchain.source, "--json").json["verdict"] == verdict


def test_the_last_panic_is_the_one_that_ended_the_run(cli, toolchain):
    toolchain.script(aot={"stdout": HELLO, "stderr": CAUGHT + "ori panic: fatal\n", "code": 1})
    assert "(ori panic: fatal)" in cli("dual", toolchain.source, "--json").json["reason"]


@pytest.mark.parametrize(
    "script", [{"crash": "no entry"}, {"declined": "main"}, {"interpreter": {"stderr": CRASH, "code": 101}}]
)
def test_a_crash_is_the_compilers(cli, toolchain, script):
    toolchain.script(**script)
    result = cli("dual", toolchain.source, "--json").json
    assert (result["verdict"], result["cause"]) == ("compiler-crash", None)


@pytest.mark.parametrize("flags", [[], ["--full"]])
def test_a_decline_opens_on_what_there_is(cli, toolchain, flags):
    ir = FINAL.replace("@main", "@first") + FINAL
    toolchain.script(lowered=ir, final=ir, declined="main")
    result = cli("step", toolchain.source, "--json", *flags)
    last = {function["name"]: function["checkpoints"][-1]["phase"] for function in result.json["functions"]}
    assert (result.code, last) == (0, {"first": "merge_blocks", "main": "analyze_function"})
    assert "crashed on @main: class-ledger replacement declined" in result.json["diagnostics"][0]
    assert cli("check", toolchain.source, *flags).code == 2


def test_a_log_that_ends_in_a_crash_is_not_clean(cli, write):
    log = write("a.log", f"=== ARC IR after class_ledger_emission ===\n{FINAL}{CRASH.replace('ARC IR', 'a')}")
    assert cli("check", log).code == 2
    assert "no entry" in cli("step", log, "--json").json["diagnostics"][0]


@pytest.mark.parametrize(
    ("function", "symbol"),
    [
        ("id$m$3_int", "_ori_id$24m$243_int"),
        ("id$m$3_int", "_ori_id$m$3_int"),
        ("eq$derived$0", "_ori_eq$24derived$240"),
        ("s.id$m$3_int", "_ori_app$s$2eid$24m$243_int"),
        ("shelf.id$m$3_int", "_ori_shelf$id$24m$243_int"),
        ("my-shelf.helper", "_ori_my$2dshelf$helper"),
        ("shelf.helper", "_ori_shelf$helper"),
        ("shelf.other", "_ori_shelf.other"),
        ("helper", "_ori_app$helper"),
    ],
)
def test_a_function_is_linked_to_its_llvm(function, symbol):
    symbols = dict.fromkeys(["_ori_shelf$helper", "_ori_drop$241", symbol, "_ori_app$helper"])
    dump = LlvmDump("".join(f'define void @"{each}"() {{\n}}\n' for each in symbols), OriSymbols())
    assert dump.for_arc(function).symbol == symbol
    assert dump.functions["_ori_drop$241"].name == "drop #241"


def test_full_says_whose_ir_each_checkpoint_has(cli, toolchain):
    toolchain.script(harness=OTHER_IR)
    saved = toolchain.state / "saved.json"
    assert "harness's IR" in cli("step", toolchain.source, "--full", "--save", saved).out + cli("step", saved).out
    points = {point["phase"]: point for point in cli("step", saved, "--json").json["functions"][0]["checkpoints"]}
    assert [phase for phase in points if points[phase]["ir_from"] == "build"] == ["class_ledger_emission", "final"]
    for phase in ("class_ledger_emission", "realize_rc_reuse", "final"):
        assert points[phase]["changed_by"].startswith("the difference between the harness's IR and the build's")


def test_no_pass_is_blamed_for_what_only_the_build_has(cli, toolchain):
    toolchain.script(aot=LEAK, final=LEAKY, harness={"final": FINAL})
    assert "introduced by: the difference between the harness's" in cli("check", toolchain.source, "--full").out
    cause = cli("dual", toolchain.source, "--full", "--json").json["cause"]
    assert "after class_ledger_emission, up to final" in cause["text"]


def test_no_pass_is_blamed_for_what_only_the_harness_does(cli, toolchain):
    toolchain.script(aot=LEAK, final=LEAKY, harness=OTHER_IR)
    assert cli("dual", toolchain.source, "--full", "--json").json["cause"]["phase"] == "final"
