"""A second compiler needs only its own code and a line in the registry."""

import ast
import re

import pytest

from arctui.engines.protocol import Options
from arctui.lean.dialect import phases as lean_phases
from arctui.ori.dialect import phases
from arctui.sessions.stepper import StepperSession
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets import registry
from arctui.targets.request import Request
from arctui.targets.target import Target
from tests.helpers import ROOT, drive
from tests.samples import LEAKY, PROGRAM
from tests.targets.toy import ToyCompiler, ir
from tests.tui.screens import stepper


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "COMPILERS", [*registry.COMPILERS, ToyCompiler()])


@pytest.fixture
def source(write):
    return write("work/a.toy", "tidy dec\n")


def test_step_shows_its_own_phases_and_text(cli, source):
    document = cli("step", source, "--json").json
    (function,) = document["functions"]
    assert [(point["phase"], point["ir"]) for point in function["checkpoints"]] == [
        ("written", ir("tidy")),
        ("counted", ir("tidy", "dec")),
    ]
    assert (document["engine"], document["command"].endswith("--engine toyc")) == ("toyc", True)
    assert cli("step", source, "--engine", "toyc").out.startswith("origin: the toy compiler\n")


async def test_the_stepper_opens_on_its_fault(write):
    async with drive(stepper(write("a.toy", "forgetful inc dec\n"))) as ui:
        await ui.press("f")
        assert all(text in ui.text for text in ("the toy compiler", "toy forgetful", "introduced by: counted"))


@pytest.mark.parametrize(("ops", "kinds"), [("dec", []), ("inc dec", ["leak"]), ("dec dec", ["double-free"])])
def test_check_blames_its_own_pass(cli, write, ops, kinds):
    result = cli("check", write("a.toy", f"f {ops}\n"), "--json")
    assert [(found["kind"], found["phase"]) for found in result.json["findings"]] == [
        (kind, "counted") for kind in kinds
    ]
    assert result.code == (1 if kinds else 0)


def test_diff(cli, source, write):
    result = cli("diff", source, write("b.toy", "tidy inc dec dec\n"), "--json")
    assert (result.code, result.json["summary"]["added"]) == (1, 2)
    assert result.json["functions"][0]["first_differs_at"] == "counted"
    assert cli("diff", source, write("c.tir", ir("tidy", "dec"))).code == 0


@pytest.mark.parametrize("name", ["a.toy", "."])
def test_doctor(cli, source, name):
    found = cli("doctor", source.parent / name, "--json").json
    assert [found[key] for key in ("engine", "version", "cannot")] == ["toyc", "toyc 1", ["anything that runs"]]


@pytest.mark.parametrize(
    ("arguments", "lacking"),
    [
        ("dual a.toy", "run programs"),
        ("test .", "test snapshots"),
        ("test . --actual .", "test snapshots"),
        ("census .", "take a census"),
        ("check a.toy --plant drop-release", "plant faults"),
    ],
)
def test_what_it_cannot_do_is_said_plainly(cli, source, monkeypatch, arguments, lacking):
    monkeypatch.chdir(source.parent)
    result = cli(*arguments.split())
    assert (result.code, result.err) == (2, f"arctui: arctui cannot {lacking} for Toy\n")


@pytest.mark.parametrize(("name", "label"), [("a.toy", "the toy compiler"), ("pasted.log", "recorded")])
def test_a_saved_capture_gets_its_dialect_and_its_label_back(cli, write, tmp_path, name, label):
    target = write(name, "f inc dec\n" if name == "a.toy" else ir("f", "inc", "dec"))
    cli("step", target, "--save", tmp_path / "saved.json")
    result = cli("check", tmp_path / "saved.json")
    assert (result.code, result.out.startswith(f"origin: {label} · saved in")) == (1, True)
    assert cli("check", tmp_path / "saved.json", "--html", tmp_path / "report.html").code == 1


def test_a_folder_has_the_ir_of_all_compilers_and_the_sources_of_one(cli, source, write):
    write("work/b.tir", ir("other", "dec"))
    write("work/c.arc", LEAKY)
    assert [found["name"] for found in cli("step", source.parent, "--json").json["functions"]] == [
        "tidy",
        "other",
        "main",
    ]
    write("work/d.ori", PROGRAM)
    (problem,) = cli("step", source.parent, "--json").json["problems"]
    assert problem == f"{source}: this folder is read as Ori; name this source on its own"


def test_another_compilers_engine_is_refused_by_flag_and_passed_over_in_settings(cli, source, write):
    assert "Toy has no engine named builtin" in cli("step", source, "--engine", "builtin").err
    write("work/arctui.toml", 'engine = "toyc"')
    assert cli("doctor", write("work/b.ori", PROGRAM), "--json").json["engine"] == "builtin"


def test_its_files_are_offered(cli, source, monkeypatch):
    monkeypatch.chdir(source.parent)
    assert "arctui step a.toy  # Toy source" in cli().out


def test_the_editor_opens_where_its_error_points(write):
    source = write("a.toy", "good dec\nbad jump\n")
    request = Request(Target(source, Options()))
    session = StepperSession(request)
    with pytest.raises(ArctuiError, match="no such op") as failure:
        session.load(request, Job())
    session.take_failure(failure.value)
    assert session.location() == (source, 2)


def test_only_oris_folder_names_its_phases_or_compares_with_its_engines():
    engines = "|".join(traits.name for traits in registry.COMPILERS[0].engines)
    comparison = re.compile(rf"(?:==|!=|\bin\b|\bcase\b) [({{\[]?[\"'](?:{engines})[\"']")
    found = []
    for path in (ROOT / "arctui").rglob("*.py"):
        if path.relative_to(ROOT).parts[1] not in ("ori", "lean"):
            text = path.read_text()
            constants = [node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant)]
            named = [constant for constant in constants if constant in phases.ORDER]
            found += [(path.name, word) for word in named + comparison.findall(text)]
    assert found == []


def test_only_leans_folder_names_its_phases_its_engine_or_its_library():
    words = {*lean_phases.TRACED, "lean", ".lean", "tobj", "Array.push"}
    outside = [path for path in (ROOT / "arctui").rglob("*.py") if not path.is_relative_to(ROOT / "arctui/lean")]
    nodes = [(path.name, node) for path in outside for node in ast.walk(ast.parse(path.read_text()))]
    assert [(name, node.value) for name, node in nodes if isinstance(node, ast.Constant) and node.value in words] == []
