import signal
import subprocess
from pathlib import Path

import pytest

from arctui.engines.protocol import Options
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import ARCTUI, tree, wait_for
from tests.standins import FINAL, LOWERED, SOURCE


def checkpoints(result):
    (function,) = result.json["functions"]
    return {point["phase"]: point["ir"] for point in function["checkpoints"]}, len(function["checkpoints"])


def alive(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip("Z \n")


@pytest.mark.parametrize(("era", "with_ir", "count"), [("april", [], 10), ("latest", ["class_ledger_emission"], 12)])
def test_one_build_gives_the_trace_and_the_dumps(cli, toolchain, monkeypatch, era, with_ir, count):
    monkeypatch.setenv("ORI_BLESS", "1")
    monkeypatch.setenv("ORI_LOG_TREE", "1")
    toolchain.script(era=era, extra_phases=["a_new_pass"])
    before = tree(toolchain.root)
    points, total = checkpoints(cli("step", toolchain.source, "--json"))
    assert [phase for phase, ir in points.items() if ir] == [*with_ir, "final"]
    assert (total, points["a_new_pass"], points["final"]) == (count, None, FINAL)
    assert len(toolchain.builds) == 1
    assert "ORI_BLESS" not in toolchain.builds[0]["env"]
    assert tree(toolchain.root) == before


def test_a_file_without_main_is_not_linked(cli, toolchain):
    toolchain.source.write_text("// no @main here\n@helper () -> int = 1;")
    assert cli("step", toolchain.source).code == 0


def test_a_compile_error_is_shown(cli, toolchain):
    toolchain.source.write_text("SYNTAX ERROR")
    result = cli("step", toolchain.source)
    assert result.code == 2
    assert "hello.ori:1:8" in result.err


def test_ir_that_arrives_before_a_failure_is_kept(cli, toolchain):
    toolchain.script(codegen_error="bad phi")
    result = cli("step", toolchain.source, "--json")
    assert (result.code, result.json["build_failed"], checkpoints(result)[0]["final"]) == (0, True, FINAL)
    assert "bad phi" in result.json["diagnostics"][0]


def test_a_failing_verifier_does_not_cost_the_dump(cli, toolchain):
    toolchain.script(verifier="DecOnBorrowed")
    result = cli("step", toolchain.source, "--env", "ORI_VERIFY_ARC=1", "--json")
    assert checkpoints(result)[0]["final"] == FINAL
    assert "DecOnBorrowed" in result.json["diagnostics"][0]


def test_engine_choice(cli, toolchain, write, monkeypatch):
    def chosen(*arguments):
        result = cli("doctor", *arguments, "--json")
        return result.json.get("engine") or result.json["error"]

    outside = write("outside/a.ori", SOURCE)
    write("outside/a.main.lowered.arc", LOWERED)
    assert (chosen(toolchain.source), chosen(outside), chosen(outside, "--ori", toolchain.ori)) == (
        "ori",
        "recorded",
        "ori",
    )
    assert "cargo build" in chosen(outside, "--ori", "/no/such/ori")
    write("checkout/arctui.toml", 'engine = "recorded"')
    assert chosen(toolchain.source) == "recorded"
    monkeypatch.setenv("ORI_BIN", str(toolchain.ori))
    assert (chosen(toolchain.source), chosen(toolchain.source, "--engine", "recorded")) == ("ori", "recorded")
    monkeypatch.delenv("ORI_BIN")
    write("checkout/arctui.toml", 'ori = "/bin/sh"')
    assert "unknown field `ori`" in chosen(toolchain.source)
    write("checkout/arctui.toml", "")
    toolchain.ori.unlink()
    assert "cargo build" in chosen(toolchain.source)


def test_another_program_called_ori_is_passed_over(cli, toolchain, write):
    write("tools/ori", "#!/bin/sh\necho Ori file system 0.8").chmod(0o755)
    write("a.main.lowered.arc", LOWERED)
    assert cli("doctor", write("a.ori", SOURCE), "--json").json["engine"] == "recorded"


def test_one_source_under_two_builds(cli, toolchain):
    toolchain.script(switches={"ORI_DISABLE_X": {"final": FINAL.replace("    RcDec %0 [FatPtr]\n", "")}})
    result = cli("diff", toolchain.source, "--env", "ORI_DISABLE_X=1", "--json")
    assert (result.code, result.json["summary"]["removed"]) == (1, 1)
    assert result.json["functions"][0]["first_differs_at"] == "realize_rc_reuse"
    assert cli("diff", toolchain.source, "--ori", toolchain.ori, "--ori", toolchain.ori).code == 0


@pytest.mark.parametrize("old_actuals", [False, True])
def test_full_fills_every_checkpoint_and_leaves_no_trace(cli, toolchain, write, old_actuals):
    if old_actuals:
        write("checkout/compiler/oric/target/test-harness/old.arc", "mine")
    before = tree(toolchain.root)
    points, _ = checkpoints(cli("step", toolchain.source, "--full", "--json"))
    assert all(points.values())
    assert (points["lowered"], points["realize_rc_reuse"]) == (LOWERED, FINAL)
    assert tree(toolchain.root) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_child_and_no_trace(cli, toolchain, write, stop):
    write("checkout/compiler/oric/target/test-harness/old.arc", "mine")
    toolchain.script(cargo={"hang": True})
    before, hanging = tree(toolchain.root), Path(toolchain.state / "hanging")
    with subprocess.Popen([*ARCTUI, "step", toolchain.source, "--full"], stderr=subprocess.PIPE) as process:
        wait_for(lambda: hanging.exists() and hanging.read_text())
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    wait_for(lambda: not alive(hanging.read_text()))
    if stop == signal.SIGKILL:
        assert cli("step", toolchain.source).code == 0
    assert tree(toolchain.root) == before


@pytest.mark.parametrize(("act", "message"), [({"hang": True}, "--timeout"), ({"signal": "SIGSEGV"}, "signal 11")])
def test_a_compiler_that_hangs_or_crashes(cli, toolchain, act, message):
    toolchain.script(build=act)
    result = cli("step", toolchain.source, "--timeout", "1")
    assert result.code == 2
    assert message in result.err


def test_a_compile_error_carries_its_place(toolchain):
    toolchain.source.write_text("SYNTAX ERROR")
    with pytest.raises(ArctuiError) as failure:
        Target(toolchain.source, Options()).capture(Job())
    assert failure.value.location == (toolchain.source, 1)
