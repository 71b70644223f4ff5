"""A build of several modules, and a log of one."""

import os
import subprocess

import pytest

from arctui.engines.protocol import Options
from arctui.ori.dialect.names import declaration, is_user_drop
from arctui.ori.driver.builder import DUMPS
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.standins import FINAL

RELEASE = "    RcDec %0 [FatPtr]\n"


def printing(name, words, *, leaks=False):
    text = FINAL.replace("@main", f"@{name}").replace("a greeting", words)
    return text.replace(RELEASE, "") if leaks else text


def calling(name, *callees):
    calls = "".join(f"    %{at}: () [Scalar] = Apply @{callee}()\n" for at, callee in enumerate(callees))
    return f"fn @{name}() -> () [entry: bb0]\n  bb0:\n{calls}    Return %0\n"


def llvm(*symbols):
    return "; ModuleID = 'm'\n" + "\n".join(f'define void @"{symbol}"() {{\n  ret void\n}}' for symbol in symbols)


@pytest.fixture
def project(toolchain, write):
    def script(use='use "./sub/shelf" { show }', callee="show", *, leaks=False, shelf=None, **root):
        write("checkout/sub/shelf.ori", "// the shelf\n@helper () -> void = ();\npub @show () -> void = helper();\n")
        toolchain.source.write_text(f"{use}\n@helper () -> void = ();\n@main () -> void = ();\n")
        module = {
            "final": printing("helper", "shelf", leaks=leaks) + calling("show", "helper"),
            "llvm": llvm("_ori_sub$24shelf$helper", "_ori_sub$24shelf$show"),
        }
        ir = printing("helper", "root") + calling("main", callee, "helper")
        modules = {"sub/shelf.ori": module | (shelf or {})}
        toolchain.script(modules=modules, lowered=ir, final=ir, llvm=llvm("_ori_hello$helper", "_ori_main"), **root)
        return toolchain.source

    return script


@pytest.fixture
def log_of(toolchain, write):
    def build(source):
        env = {name: value for name, value in DUMPS.items() if value}
        env |= {"ORI_DUMP_AFTER_LLVM": "1", "ORI_AUDIT_CODEGEN": "1"}
        command = [toolchain.ori, "build", source, "-o", toolchain.state / "out"]
        return write("build.log", subprocess.run(command, env=os.environ | env, capture_output=True, text=True).stderr)

    return build


def printed(result):
    return [line.split()[0] for line in result.out.splitlines() if "too long" in line]


def names(result):
    return [function["name"] for function in result.json["functions"]]


@pytest.mark.parametrize("era", ["april", "latest"])
def test_a_dependencys_leak_is_found_beside_a_clean_namesake(cli, project, log_of, era):
    source = project(leaks=True, era=era)
    for target in (source, log_of(source)):
        assert names(cli("step", target, "--json")) == ["helper", "main", "sub.shelf.helper", "sub.shelf.show"]
        result = cli("check", target)
        assert (result.code, "@sub.shelf.helper" in result.out, "in @helper" in result.out) == (1, True, False)


@pytest.mark.parametrize(
    ("use", "callee"),
    [
        ('use "./sub/shelf" { show }', "show"),
        ('use "./sub/shelf" {\n  // show as other,\n  show as display,\n}', "display"),
        ('use "./sub/shelf" as s', "s.show"),
        ('use "./sub/shelf" { ::helper as inner }', "inner"),
    ],
)
def test_each_call_reaches_its_own_modules_function(cli, project, log_of, toolchain, use, callee):
    source = project(use, callee)
    saved = toolchain.state / "saved.json"
    cli("step", source, "--save", saved)
    for target in (source, log_of(source), saved):
        assert (cli("check", target).code, printed(cli("run", target))) == (0, ["shelf", "root"])


@pytest.mark.parametrize("callee", ["show", "s.show", "shelf.helper"])
def test_a_log_runs_without_its_sources(cli, project, log_of, callee):
    source = project(callee=callee)
    log = log_of(source)
    source.unlink()
    assert printed(cli("run", log)) == ["shelf", "root"]


def test_unrelated_builds_in_one_log_stay_apart(cli, write):
    frames = {"a": printing("helper", "a"), "b": printing("helper", "b") + calling("main", "helper")}
    text = "".join(
        f"=== ARC IR after lowering: {name}.ori ===\n{ir}=== END ARC IR ===\n" for name, ir in frames.items()
    )
    assert not any("a.helper" in name for name in names(cli("step", write("two.log", text), "--json")))


@pytest.mark.parametrize("use", ['use "./sub/shelf" { len }', 'use "./sub/shelf" { show }'])
def test_a_dependencys_function_does_not_take_a_builtins_calls(cli, project, toolchain, use):
    own = "fn @len(%0: int [own]) -> int [entry: bb0]\n  bb0:\n    Return %0\n"
    main = FINAL.replace(RELEASE, "    %2: int [Scalar] = Apply @len(%0 [borrow])\n" + RELEASE)
    source = project(use)
    toolchain.script(modules={"sub/shelf.ori": {"final": own}}, lowered=main, final=main)
    assert "Apply @len(" in cli("step", source, "--json").json["functions"][0]["checkpoints"][-1]["ir"]


def test_a_dependencys_function_is_shown_with_its_own_source(project):
    (program,) = Target(project(), Options()).capture(Job()).programs
    assert program.source_behind(program.at()["sub.shelf.helper"])[1].startswith("// the shelf")
    assert program.source_behind(program.at()["helper"])[1].startswith("use")


def test_a_closure_is_of_its_own_module(cli, project):
    show = (
        "fn @show() -> () [entry: bb0]\n  bb0:\n    %0: () -> () [FatVal] = PartialApply @helper()\n"
        "    %1: () [Scalar] = ApplyIndirect %0()\n    RcDec %0 [Closure]\n    Return %1\n"
    )
    assert printed(cli("run", project(shelf={"final": printing("helper", "shelf") + show}))) == ["shelf", "root"]


def test_a_log_of_several_modules_is_repaired(cli, project, log_of, toolchain):
    out = toolchain.state / "repaired.arc"
    cli("check", log_of(project(leaks=True)), "--repair", out)
    assert (cli("check", out).code, printed(cli("run", out))) == (0, ["shelf", "root"])


def test_every_modules_llvm_and_audit_are_kept(cli, project, log_of):
    source = project(shelf={"audit": ["codegen audit: warning: [_ori_sub$24shelf$helper] a leak"]})
    for target in (source, log_of(source)):
        artifacts = cli("dual", target, "--json").json["artifacts"]
        assert (artifacts["audit"]["state"], len(artifacts["audit"]["findings"])) == ("findings", 1)
        assert [("rc_decs" in row, "dec" in row) for row in artifacts["rc_counts"]] == [(True, True)] * 4


def test_a_dependencys_clean_audit_does_not_speak_for_the_root(cli, project):
    assert cli("dual", project(codegen_error="no"), "--json").json["artifacts"]["audit"]["state"] == "could-not-run"


def test_a_root_that_is_declined_is_not_merged_into_its_dependency(cli, project):
    result = cli("step", project(declined="main"), "--json")
    assert names(result) == ["helper", "main", "sub.shelf.helper", "sub.shelf.show"]


def test_names_made_by_the_compiler_are_known_in_a_module():
    assert is_user_drop("shelf.__impl_3_drop")
    assert declaration("\n@show () -> int = 1;", "shelf.__lambda_show_0") == (2, 1, 6)


@pytest.mark.parametrize(
    ("named", "leaks", "meant"),
    [("show", False, "sub.shelf.show"), ("helper", True, "sub.shelf.helper"), ("helper", False, "helper")],
)
def test_a_verifiers_report_goes_to_the_function_that_it_names(cli, project, log_of, named, leaks, meant):
    log = log_of(project(leaks=leaks))
    report = f'WARN ori_arc: ARC IR verification failed: use before definition function="{named}"\n'
    log.write_text(report + log.read_text())
    findings = cli("check", log, "--json").json["findings"]
    assert [found["function"] for found in findings if "the compiler reports" in found["message"]] == [meant]
