"""What Lean's IR means, on functions that are written here."""

import pytest

from arctui.analysis.aliases import Aliases
from arctui.analysis.conduct import Conduct
from arctui.analysis.convention import Convention
from arctui.analysis.held import held_counts
from arctui.analysis.ownership import OwnershipCheck
from arctui.analysis.scope import Scope
from arctui.analysis.tally import suspects_of
from arctui.lean.dialect.definition import LEAN, RULES
from tests.lean.helpers import KNOWN, SWAP, function

OWNED = "(x_1 : tobj)"
LENT = "(x_1 : @& tobj)"
VIEW = "let x_2 : tobj := Array.ugetBorrowed ◾ x_1 ◾ ◾;"
RESET = "let x_2 : tobj := proj[0] x_1;|inc x_2;|let x_3 : tobj := reset[1] x_1;"
REUSE = "let x_4 : obj := reuse x_3 in ctor_1[Option.some] x_2;|ret x_4"
PAIR = "let x_2 : obj := ctor_0[Prod.mk] x_1 x_1;"
RIGHT = {
    "a constant needs no ops": function("", "let x_1 : obj := table;|" + PAIR + "|ret x_2").replace("f  :", "f :"),
    "a scalar arm needs none": function(OWNED, f"case x_1 : tobj of|List.nil →|  {PAIR}|  ret x_2|default →|  ret x_1"),
    "a view is retained": function(OWNED, f"{VIEW}|inc x_2;|dec x_1;|ret x_2"),
    "a join point borrows": function(LENT, "block_2 (x_3 : @& tobj) :=|  inc x_3;|  ret x_3;|jmp block_2 x_1"),
    "a tagged parameter shows a scalar": function(OWNED, "block_2 (x_3 : tagged) :=|  ret x_3;|jmp block_2 x_1"),
    "a closure call takes all": function(OWNED, "inc x_1;|let x_2 : tobj := app x_1 x_1;|ret x_2"),
    "nothing is owed at ⊥": function(OWNED, "⊥"),
    "a token is reused": function(OWNED, f"{RESET}|{REUSE}"),
    "a cell is reused in place": SWAP,
}
IN_PLACE = function(
    OWNED,
    "let x_2 : u8 := isShared x_1;|case x_2 : u8 of|Bool.false →|  let x_3 : obj := proj[0] x_1;"
    "|  let x_4 : tagged := take x_3;|  set x_1[0] := x_4;|  ret x_1|Bool.true →|  ret x_1",
)
"""As versions before `expandResetReuse` wrote it, with no join point."""
WRONG = {
    "an empty string leaks": ("leak", function(OWNED, 'let x_2 : obj := "";|ret x_1')),
    "a large number leaks": ("leak", function(OWNED, "let x_2 : tobj := 4294967296;|ret x_1")),
    "a box leaks": ("leak", function("(x_1 : float)", "let x_2 : obj := box x_1;|ret ◾")),
    "a boxed arm is used twice": ("double-free", function(OWNED, f"case x_1 : tobj of|List.cons →|  {PAIR}|  ret x_2")),
    "a view outlives its array": ("use-after-free", function(OWNED, f"{VIEW}|dec x_1;|inc x_2;|ret x_2")),
    "a callee takes what it borrows": ("use-after-free", function(OWNED, "let x_2 : tagged := both x_1 x_1;|ret x_2")),
    "one cell is reset twice": ("double-free", function(OWNED, f"{RESET}|let x_5 : tobj := reset[1] x_1;|{REUSE}")),
    "a field outlives a reset": ("use-after-free", function(OWNED, f"{RESET}|{REUSE}".replace("inc x_2;|", ""))),
    "a field is given away and kept": ("use-after-free", IN_PLACE.replace("    set x_1[0] := x_4;\n", "")),
    "an overwritten field leaks": ("leak", SWAP.replace("    dec x_12;\n", "")),
    "a freed cell's field leaks": ("leak", SWAP.replace("x_3 x_2;\n      ret x_7", "x_2 x_2;\n      ret x_7")),
    "a cell is not freed": ("leak", SWAP.replace("      del x_5;\n", "")),
    "a cell is freed twice": ("double-free", SWAP.replace("del x_5;", "del x_5;\n      del x_5;")),
    "a cell is released with its fields": ("double-free", SWAP.replace("del x_5", "dec x_5")),
    "a shared cell's field is not retained": ("use-after-free", SWAP.replace("    inc x_3;\n", "")),
    "a shared cell is written": ("contract", SWAP.replace("    dec x_1;\n    jmp block_4 ◾", "    jmp block_4 x_1")),
    "a field is written twice": (
        "leak",
        SWAP.replace("set x_5[1] := x_2;", "set x_5[1] := x_2;\n        set x_5[1] := ◾;"),
    ),
}


def surveyed(text, dialect=None):
    function = (dialect or LEAN.knowing(KNOWN)).read_function(text).function
    return Aliases(function), Convention(Conduct(Scope({}, rules=RULES), RULES.candidates[0]))


@pytest.mark.parametrize("name", RIGHT)
def test_the_tally_and_the_explorer_both_clear_right_code(name):
    assert suspects_of(*surveyed(RIGHT[name])) == set()
    assert OwnershipCheck(*surveyed(RIGHT[name])).findings() == []


def test_a_cell_is_changed_in_place_as_earlier_versions_did_it(cli, write):
    assert cli("check", write("f.log", f"{KNOWN}[result]\n{IN_PLACE}")).code == 0


@pytest.mark.parametrize("name", WRONG)
def test_each_rule_can_be_broken(name, cli, write):
    kind, text = WRONG[name]
    report = cli("check", write("f.lcnf", KNOWN + text), "--json").json
    found = [each["kind"] for finding in report["findings"] for each in (finding, *finding["consequences"])]
    assert report["verdict"] == "fault"
    assert kind in found


def test_every_dropped_or_doubled_op_of_an_expanded_reuse_is_repaired_by_one_edit(cli, write):
    lines = SWAP.split("\n")
    for at in [at for at, line in enumerate(lines) if line.split()[:1] in (["inc"], ["dec"], ["del"])]:
        for copies in (0, 2):
            path = write("f.lcnf", "\n".join(lines[:at] + [lines[at]] * copies + lines[at + 1 :]))
            (finding,) = cli("check", path, "--json").json["findings"]
            (edit,) = finding["repair"]["edits"]
            assert (edit["action"], edit["instruction"]) == ("remove" if copies else "add", lines[at].strip())


def test_the_counts_of_a_followed_value_are_those_of_possible_paths():
    aliases, convention = surveyed(SWAP)
    held = {aliases.function.row_text(row): counts for row, counts in held_counts(aliases, convention, 2).items()}
    assert held["set x_5[1] := x_2;"] == {1}
    assert held["inc x_3;"] == {1}


def test_an_unknown_callee_or_constructor_is_unverified_until_it_is_declared(cli, write):
    text = function(OWNED, "case x_1 : tobj of|Tree.leaf →|  ret ◾|default →|  let x_2 : tagged := eat x_1;|  ret x_2")
    doubts = [each["message"] for each in cli("check", write("f.log", text), "--json").json["unverified"]]
    assert len(doubts) == 2
    assert "nothing is known of eat" in doubts[0] + doubts[1]
    assert "unless its constructor has no fields" in doubts[0] + doubts[1]
    assert cli("check", write("f.log", f"extern eat (x_1 : tobj) : tagged\n-- scalar Tree.leaf\n{text}")).code == 0
    assert cli("check", write("f.log", f"extern eat (x_1 : tobj) : tagged\n-- boxed Tree.leaf\n{text}")).code == 1
    assert cli("check", write("f.log", f"extern eat (x_1 : @& tobj) : tagged\n-- scalar Tree.leaf\n{text}")).code == 1


def test_a_copy_is_found_in_a_pasted_trace(cli, write):
    body = "inc x_1;|let x_2 : obj := Array.uset ◾ x_1 ◾ ◾ ◾;|let x_3 : tagged := Array.uget ◾ x_1 ◾ ◾;"
    looping = function(OWNED, f"{body}|dec x_1;|let x_4 : tobj := f x_2;|ret x_4")
    text = looping.replace(" f ", " Array.go._at._private.M.0.mine._spec_1 ")
    (hint,) = cli("check", write("f.log", text), "--json").json["hints"]
    assert (hint["function"], hint["line"], hint["last_line"], hint["in_loop"]) == ("mine", 3, 4, True)
    assert hint["compiled_as"] == "Array.go._at._private.M.0.mine._spec_1"
