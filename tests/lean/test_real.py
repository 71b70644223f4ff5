"""With a real Lean."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from arctui.analysis.findings import Verdict
from arctui.analysis.ownership import OwnershipCheck
from arctui.blame.imports import judge_modules
from arctui.captures.model import RECORDED, Origin
from arctui.lean.dialect.library import ALWAYS_KNOWN
from arctui.lean.dialect.phases import TRACED
from arctui.lean.driver.modules import stream_modules
from arctui.lean.driver.toolchain import find_toolchain
from arctui.support.job import Job
from tests.lean import confirming, harmless, mutants
from tests.lean.helpers import TOUR, needs_lean
from tests.lean.test_rules import surveyed

pytestmark = needs_lean

BASE = """\
module
public section
inductive Shape | dot | line (xs : Array Nat)
@[noinline] def grow (xs : Array Nat) : Array Nat := xs.push 0
"""
USE = """\
module
public import Demo.Base
private def use (s : Shape) (p q : Nat × Nat) : Nat × Shape × Shape := match s with
  | .dot => (p.1 + q.1, s, s)
  | .line xs =>
    let ys := grow xs
    (ys.size + xs[ys.size % 2]!, .dot, .dot)
#eval 1 + 1
def needsAnOption (x : α) := x
"""


def test_each_checkpoint_is_leans_own_text_and_a_capture_keeps_all_that_the_checker_needs(cli, tmp_path, monkeypatch):
    saved = tmp_path / "tour.json"
    document = cli("step", TOUR, "--json", "--save", saved).json
    options = [f"-Dweak.trace.Compiler.{phase}=true" for phase in TRACED]
    command = ["lean", *options, "-Dpp.letVarTypes=true", "-Dpp.funBinderTypes=true", TOUR]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    printed = re.findall(r"\[Compiler\.(\w+)\] size: \d+\n((?:    .*\n)+)", trace)
    points = [point for function in document["functions"] for point in function["checkpoints"]]
    shown = [(point["phase"], textwrap.indent(point["ir"], "    ")) for point in points if point["phase"] in TRACED]
    assert sorted(shown) == sorted(printed)
    assert (document["engine"], document["functions"][0]["name"]) == ("lean", "Tree.insert")

    monkeypatch.setenv("PATH", "")
    report = cli("check", saved, "--json").json
    assert (report["verdict"], report["notes"]) == ("clean", [])
    (hint,) = report["hints"]
    assert (hint["function"], hint["in_loop"]) == ("rise", True)
    assert "samples.set! i" in hint["source"]["text"]


def test_a_lake_project_gives_its_imports_and_its_options(cli, write):
    write("lakefile.toml", 'name = "demo"\n[leanOptions]\nautoImplicit = false\n[[lean_lib]]\nname = "Demo"\n')
    write("Demo.lean", "import Demo.Use\n")
    write("Demo/Base.lean", BASE)
    assert "Use.lean:1: Lake cannot read past" in cli("check", write("Demo/Use.lean", "\ufeff" + USE)).err
    result = cli("check", write("Demo/Use.lean", USE.replace("\n", "\r\n")), "--json")
    assert (result.code, result.json["unverified"], result.json["findings"]) == (2, [], [])
    assert not any("_eval" in function["name"] for function in result.json["functions"])
    (hint,) = result.json["hints"]
    assert (hint["function"], hint["line"], hint["in_loop"]) == ("use", 6, False)
    assert "if grow gets to Array.push" in hint["message"]


def test_a_toolchain_that_cannot_run_the_script_is_read_by_its_trace(cli, write):
    older = write("bin/lean", f'#!/bin/sh\n[ "$1" = --run ] && exit 1\nexec {shutil.which("lean")} "$@"\n')
    older.chmod(0o755)
    source = write("A.lean", "def f (n : Nat) := n + n\n")
    result = cli("diff", source, "--env", f"PATH={older.parent}{os.pathsep}{os.environ['PATH']}")
    assert f"B: {source} · lean · {older}" in result.out
    assert "cannot run arctui's script" in result.out
    assert "instructions marked" not in result.out


def test_a_file_that_ends_lean_midway_is_not_clean(cli, write):
    source = write("A.lean", "def f (n : Nat) := n + n\n#eval (IO.Process.exit 0 : IO Unit)\ndef g := f 1\n")
    result = cli("check", source)
    assert result.code == 2
    assert "Lean stopped before the end of the file" in result.err


def test_a_definition_whose_compiling_is_postponed_is_checked(cli, write):
    source = write("A.lean", "module\nset_option compiler.postponeCompile true in\npublic def f (n : Nat) := n + n\n")
    assert "f" in [function["name"] for function in cli("check", source, "--json").json["functions"]]


@pytest.mark.parametrize("program", confirming.PROGRAMS, ids=lambda program: program.stem)
def test_each_copy_is_found_on_its_line_and_no_hint_is_wrong(program, write):
    outcomes = confirming.tally(write(program.name, confirming.unwatched(program)), confirming.copies_made(program))
    assert outcomes.pop("right")
    known = {"missed": ["replicated"], "unreached": ["guardedCallee"] * 2} if program.stem == "programs" else {}
    assert {outcome: cases for outcome, cases in outcomes.items() if cases} == known


def test_part_of_the_library_is_clean_and_its_mutants_are_found():
    modules = list(stream_modules(find_toolchain(Path(), {}), ["Init.Data.Array.Basic"], Job()))
    judgement = judge_modules(modules, [], Origin.of(RECORDED), {}, Job())
    assert judgement.counts.keys() == {Verdict.CLEAN}
    assert judgement.counts.total() > 10_000
    wrappers = {blamed.history.name for blamed in judgement.blamed}
    assert wrappers == {f"Array.{name}Borrowed._boxed" for name in ("getInternal", "get!Internal", "uget")}

    signatures = re.findall(r"(?m)^extern (\S+)(.*)", modules[-1].dialect.declarations)
    for name, signature in [(name, signature) for name, signature in signatures if name in ALWAYS_KNOWN]:
        types = re.findall(r" : ([^()]+)\)", signature)
        assert ALWAYS_KNOWN[name].consumes == tuple(at for at, ty in enumerate(types) if ty in ("obj", "tobj")), name

    drawn = mutants.draw(modules, 400, seed=1)
    score = mutants.score(drawn)
    assert score.found > 390
    assert None not in score.reasons
    for mutant in drawn:
        assert OwnershipCheck(*surveyed(mutant.listing.raw, mutant.module.dialect)).findings() == []
    # The account of harmless mutants must not excuse those that do harm.
    missed = [mutant for mutant, _ in score.missed]
    assert not any(harmless.why_harmless(*mutant.site()) for mutant in drawn[:100] if mutant not in missed)


def test_the_fault_in_a_view_wrapper_is_leans_own():
    program = Path(__file__).with_name("view_closure.lean")
    done = subprocess.run(["lean", "--run", program], capture_output=True, text=True, check=True)
    assert done.stdout == "uget: #[kept 0]\nugetBorrowed: #[kept 0!]\n"


def test_a_module_that_is_not_there_is_an_error(cli):
    result = cli("check", "--module", "No.Such")
    assert result.code == 2
    assert "Lean could not print No.Such" in result.err


def test_an_update_that_may_have_nothing_to_do_says_so(cli, write):
    source = "def joined (a b : Array Nat) := (a ++ b, a)\ndef pushed (a : Array Nat) := (a.push 1, a)\n"
    hints = [
        hint["message"].partition(", because")[0]
        for hint in cli("check", write("A.lean", source), "--json").json["hints"]
    ]
    assert hints == ["a is copied if Array.append has anything to change", "a is copied by Array.push"]
