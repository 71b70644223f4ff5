import pytest

from arctui.dual.replay import Replay
from arctui.dual.runner import DualRequest, complete_trace, run_dual
from arctui.engines.protocol import Options
from arctui.ori.driver.backtraces import with_backtraces
from arctui.ori.driver.runtime_checks import is_false_alarm, reported_fault
from arctui.report.heap import life_lines
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.standins.heap_runtime import backtrace

LIFE = ["alloc 0x10 _ori_make _ori_main", "dec 0x10 _ori_drop$7 _ori_text$consume _ori_main"]
MADE = "[RC] alloc   0x10 size=40 align=8 → rc=1 (live=1)\n"
DYING = MADE + "[RC] dec     0x10 → rc=0 FREE (live=1)\n"
MOVED = MADE + "[RC] realloc 0x10 → 0x20 size=80 (live=1)\n"
ALREADY = "pointer was already freed (use-after-free)"


def implausible(count):
    return f"implausible refcount {count} (expected 1..999999, likely use-after-free or corruption)"


def runs_of(toolchain):
    return [call["env"] for call in toolchain.calls if call["args"][0] == "binary"]


@pytest.mark.parametrize(("verb", "kind"), [("inc", "use-after-free"), ("dec", "double-free"), ("free", "double-free")])
def test_a_report_is_a_memory_fault_with_its_history(cli, toolchain, verb, kind):
    toolchain.script(heap=[*LIFE, f"{verb} 0x10 _ori_main"])
    result = cli("dual", toolchain.source, "--json")
    (fault,) = result.json["memory_faults"]
    assert (result.code, result.json["verdict"], fault["kind"]) == (1, "memory-fault", kind)
    assert (fault["made"]["function"], fault["freed"]["function"]) == ("@make", "text.@consume")
    assert "_start" not in result.out


def test_an_older_runtime_that_takes_a_reused_address_for_freed_is_not_believed(cli, toolchain):
    toolchain.script(heap=LIFE + LIFE, forgets_reused=False)
    assert cli("dual", toolchain.source, "--json").json["verdict"] == "match"
    assert [env.get("ORI_RT_DEBUG") for env in runs_of(toolchain)] == ["1", None, None]


@pytest.mark.parametrize(
    ("trace", "report", "kind"),
    [
        (MADE + "[RC] inc     0x10 → rc=1000000 (live=1)\n", f"ori_rc_inc on 0x10: {implausible(1000000)}", None),
        ("", f"ori_rc_inc on 0x10: {implausible(2**63 - 1)}", None),
        (DYING, "ori_rc_free on 0x10: double-free detected", None),
        (MOVED, f"ori_rc_inc on 0x20: {ALREADY}", None),
        (MOVED, f"ori_rc_inc on 0x10: {ALREADY}", "use-after-free"),
        (DYING, f"ori_buffer_rc_dec on 0x10: {implausible(0)}", "double-free"),
        (MADE, f"ori_rc_inc on 0x10: {implausible(7000000)}", "corruption"),
        (MADE, f"ori_rc_dec on 0x99: {implausible(-4)}", "corruption"),
    ],
)
def test_a_report_is_held_against_the_trace(trace, report, kind):
    stderr = f"{trace}ori: ORI_RT_DEBUG — {report}\n"
    assert (None if is_false_alarm(stderr) else reported_fault(stderr).kind) == kind


def test_a_warning_is_no_fault(cli, toolchain):
    warning = "ori: ORI_RT_DEBUG — ori_list_set_cow: index 4 out of bounds (len=2)\n"
    toolchain.script(interpreter={"code": 3}, aot={"code": 3, "stderr": warning})
    assert cli("dual", toolchain.source).code == 0


def test_a_negative_leak_count_is_a_double_free(cli, toolchain):
    said = "ori: -1 RC allocation(s) not freed (memory leak)\n"
    toolchain.script(interpreter={"code": 2}, aot={"code": 2, "stderr": said})
    assert cli("dual", toolchain.source, "--json").json["verdict"] == "memory-fault"


def test_an_event_that_is_tied_to_no_row_still_has_its_function(toolchain):
    toolchain.script(heap=[*LIFE, "alloc 0x20 _ori_make _ori_main", "dec 0x20 _ori_text$consume"])
    request = DualRequest(Target(toolchain.source, Options()))
    run = run_dual(request, Job())
    complete_trace(run, request, Job())
    history = Replay(run).history
    assert [line.text.split()[-1] for line in life_lines(history, 1, 0)] == ["@make", "@text.consume"]


def test_a_corpus_takes_no_backtraces(toolchain):
    toolchain.script(heap=LIFE)
    run_dual(DualRequest(Target(toolchain.source, Options()), in_bulk=True), Job())
    assert [env["ORI_TRACE_RC"] for env in runs_of(toolchain)] == ["1"]


def test_backtraces_stop_where_the_two_runs_part():
    frames = backtrace("ori_rc_alloc", ["_ori_main"])
    verbose = MADE.replace("0x10", "0x70") + frames + "[RC] inc     0x70 → rc=2 (live=1)\n" + frames
    assert with_backtraces(DYING, verbose) == MADE + frames.removesuffix("\n") + DYING.removeprefix(MADE)
