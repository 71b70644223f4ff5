"""`check --module`, on a `lean` that prints what the real script does."""

import os

import pytest

from tests.lean.helpers import SWAP

WRAPPER = """\
extern Array.ugetBorrowed (x_1 : ◾) (x_2 : @& obj) (x_3 : usize) (x_4 : ◾) : tobj
def Array.ugetBorrowed._boxed (x_1 : obj) (x_2 : usize) : tobj :=
  let x_3 : tobj := Array.ugetBorrowed ◾ x_1 x_2 ◾;
  dec x_1;
  ret x_3
"""
CALLER = "def use (x_1 : obj) : obj :=\n  let x_2 : obj := swap x_1 ◾;\n  ret x_2\n"
CLOSURE = "def use : obj :=\n  let x_1 : obj := pap Array.ugetBorrowed._boxed;\n  ret x_1\n"


@pytest.fixture
def check(cli, write, monkeypatch):
    def run(base, top, end="-- end\n"):
        printout = write("printout", f"-- module Base\n{base}-- module Top\n{top}{end}")
        lean = write("bin/lean", f"#!/bin/sh\ncat {printout}\n")
        lean.chmod(0o755)
        monkeypatch.setenv("PATH", f"{lean.parent}{os.pathsep}{os.environ['PATH']}")
        return cli("check", "--module", "Top", "--json")

    return run


def test_imports_are_counted_and_their_faults_are_reported(check):
    clean = check(SWAP, CALLER)
    assert (clean.code, clean.json["counts"]["clean"], len(clean.json["functions"])) == (0, 2, 1)
    (finding,) = check(SWAP.replace("    dec x_1;\n", ""), CALLER).json["findings"]
    assert (finding["kind"], finding["function"], finding["file"]) == ("leak", "swap", "Base")
    assert finding["command"].endswith("--module Base")
    assert finding["repair"]["edits"][0]["instruction"] == "dec x_1;"


def test_a_flood_of_faults_is_counted_and_not_kept(check, monkeypatch):
    monkeypatch.setattr("arctui.blame.imports.MAX_KEPT", 2)
    leaks = "".join(f"def f{number} (x_1 : obj) : tobj :=\n  ret ◾\n" for number in range(5))
    report = check(SWAP + leaks, CALLER).json
    assert (len(report["findings"]), report["counts"]["fault"]) == (2, 5)


def test_a_view_wrapper_is_at_fault_only_if_a_closure_is_made_of_it(check):
    unused = check(WRAPPER + SWAP, CALLER)
    assert (unused.code, [note["kind"] for note in unused.json["notes"]]) == (0, ["use-after-free"])
    assert check(WRAPPER, CLOSURE).code == 1


def test_a_view_wrapper_in_a_trace_is_held_to_the_same_rule_and_no_other_wrapper_is(cli, write):
    assert cli("check", write("a.lcnf", WRAPPER)).code == 0
    assert cli("check", write("a.lcnf", WRAPPER + CLOSURE)).code == 1
    assert cli("check", write("a.lcnf", WRAPPER.replace("def Array.uget", "def Array.my"))).code == 1


def test_a_printout_that_stops_short_is_an_error(check):
    assert check(SWAP, CALLER, end="").code == 2
