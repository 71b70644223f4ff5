import pytest

from arctui.captures.comparison import Comparison
from arctui.captures.model import RECORDED, Capture, Origin
from arctui.engines.protocol import Options
from arctui.ori.dialect.log import read_log
from arctui.sessions.stepper_view import StepperPresenter, StepperState
from arctui.sessions.walk import Walk
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.targets.target import Target
from tests.standins import FINAL, LOWERED
from tests.standins.accounts import ledger_line, readiness_line, remark_line

PLANNED = LOWERED.replace("    %1:", "    burden_inc %0\n    %1:").replace(
    "    Return", "    burden_dec %0\n    Return"
)
RETAINED = FINAL.replace("    %1:", "    RcInc %0 [FatPtr]\n    RcDec %0 [FatPtr]\n    %1:")
SOURCE = "// é\r\n@other () -> int = 1;\r\n@main () -> void = {\r\n  /* é */ print(msg: text)\r\n}\r\n".encode()
COMMENT = "kept: cardinality, near hello.ori:4:22"


@pytest.fixture
def remarked(toolchain):
    toolchain.source.write_bytes(SOURCE)
    start = SOURCE.index(b"text")
    toolchain.script(planned=PLANNED, final=RETAINED, span=f"{start}:{start + 4}")
    return toolchain


def points(result):
    return {point["phase"]: point for point in result.json["functions"][0]["checkpoints"]}


def traced(function, phase, sites=""):
    counts = f"rc_incs=0 rc_decs=0 blocks=2 vars=3 burden_sites={sites}"
    return f' INFO ori_arc::aims::pipeline: AIMS phase checkpoint function="{function}" phase="{phase}" {counts}\n'


def test_a_remark_is_on_its_retain_and_is_saved(cli, remarked, tmp_path):
    saved = tmp_path / "saved.json"
    cli("step", remarked.source, "--save", saved)
    (build,) = remarked.builds
    assert "ORI_VERIFY_ARC" not in build["env"]
    assert "--emit-rc-remarks" not in build["args"]
    for target in (remarked.source, saved):
        found = points(cli("step", target, "--json"))
        for phase in ("class_ledger_emission", "final"):
            (remark,) = found[phase]["remarks"]
            assert (remark["ir_line"], remark["dimension"]) == (4, "cardinality")
            assert remark["position"] == {"file": "hello.ori", "line": 4, "column": 22, "end_column": 26}
        assert found["class_ledger_emission"]["ledger_events"][0]["fields"]["mode"] == "replaced"
        assert found["analyze_function"]["remarks"] == []
        text = cli("step", target).out
        assert f"RcInc %0 [FatPtr]  ‹{COMMENT}›" in text
        assert "cardinality=Many" in text
    cli("step", saved, "--html", tmp_path / "report.html")
    assert f'"3":"{COMMENT}"' in (tmp_path / "report.html").read_text()


def test_the_stepper_shows_a_remark_and_its_source(remarked):
    target = Target(remarked.source, Options())
    walk = Walk(Comparison(target.capture(Job())), phase="final")
    walk.row = 3
    assert walk.source_span() == (4, 22, 26)
    view = StepperPresenter(str).view(StepperState(Request(target), walk), 200, None)
    assert any(COMMENT in line.text and "RcInc" in line.text for line in view.diff.new.lines)
    assert any("cardinality=Many" in line.text and line.link.after == 3 for line in view.details.lines)


@pytest.mark.parametrize("span", ["25:26", "900:904"])
def test_offsets_outside_the_function_get_no_line(cli, remarked, span):
    remarked.script(planned=PLANNED, final=RETAINED, span=span)
    assert f"source bytes {span.replace(':', '..')}" in cli("step", remarked.source).out


def test_a_log_of_counts_shows_sites_and_no_ir(cli, write, tmp_path):
    log = traced("f", "analyze_function") + traced("f", "emit_burden_ops", "bb0.3:binc%2 bb1.0:bdec%2")
    path = write("build.log", log + traced("f", "realize_rc_reuse") + traced("f", "tail_calls"))
    cli("step", path, "--save", tmp_path / "saved.json")
    for target in (path, tmp_path / "saved.json"):
        point = points(cli("step", target, "--json"))["emit_burden_ops"]
        assert point["ir"] is None
        assert point["burden_sites"][1] == {"block": 1, "index": 0, "var": 2, "retains": False}
        assert "block 0, instruction 3: retain of %2" in cli("step", target).out
    walk = Walk(Comparison(Capture(Origin.of(RECORDED), read_log(path.read_text(), "")[0])))
    assert not walk.is_quiet(1)


def test_a_decline_stays_with_the_last_checkpoint_of_its_build(cli, write):
    entry = "ClassEvent { site: Body(2), kind: Consume, var: Some(ArcVarId(7)), delta: -1, floor: 1 }"
    unclean = ledger_line("class not clean (run ORI_LOG=x=trace)", verdict="Unprovable", events=f"[[], [{entry}]]")
    log = traced("f", "analyze_function") + traced("f", "emit_arg_ownership_prelude")
    log += unclean + readiness_line("f", "no plan=yet") + traced("g", "ownership_applied")
    text = cli("step", write("build.log", log)).out.partition("@g")[0]
    assert "ledger: class not clean (run ORI_LOG=x=trace)" in text
    assert "block 1, Body(2): Consume of %7, -1, needs 1 held" in text
    assert "fallback_reason: no plan=yet" in text


def test_with_no_trace_a_remark_goes_by_name_unless_that_is_shared():
    dump = f"=== ARC IR after lowering: a.ori ===\n{RETAINED}\n=== END ARC IR ===\n"
    remarks = remark_line("main", 0) + remark_line("main", 1)[:60] + "\n"
    (program,), _ = read_log(remarks + dump, "")
    assert [remark.var for remark in program.functions[0].checkpoints[0].account.remarks] == [0]
    programs, _ = read_log(remarks + dump + dump, "")
    assert not any(history.checkpoints[0].account for program in programs for history in program.functions)


def test_a_live_decline_shows_the_ledger(cli, toolchain):
    toolchain.script(declined="main")
    *_, last = points(cli("step", toolchain.source, "--json")).values()
    assert (last["ir"], last["ledger_events"][0]["fields"]["fallback_reason"]) == (None, "not-clean")


def test_the_ir_of_the_harness_gets_no_remark(cli, remarked):
    remarked.script(lowered=PLANNED, final=RETAINED)
    found = points(cli("step", remarked.source, "--full", "--json")).values()
    by_maker = {point["ir_from"]: point["remarks"] for point in found}
    assert by_maker["harness"] == []
    assert list(found)[-1]["remarks"]


def test_a_remark_stays_with_its_module(cli, toolchain, write):
    text = 'pub @show () -> void = print(msg: "x");\n'
    write("checkout/shelf.ori", text)
    toolchain.source.write_text('use "./shelf" { show as other }\n@main () -> void = ();\n@show () -> void = ();\n')
    planned, final = (ir.replace("@main", "@show") for ir in (PLANNED, RETAINED))
    module = {"planned": planned, "final": final, "span": f"{text.index('print')}:{text.index('(msg')}"}
    toolchain.script(modules={"shelf.ori": module}, lowered=LOWERED + final, final=FINAL + final)
    functions = cli("step", toolchain.source, "--json").json["functions"]
    remarks = {function["name"]: function["checkpoints"][-1]["remarks"] for function in functions}
    assert remarks["show"] == []
    assert remarks["shelf.show"][0]["position"] == {"file": "shelf.ori", "line": 1, "column": 24, "end_column": 29}
