import random
import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.diff import sequences
from arctui.diff.alias_changes import alias_changes
from arctui.diff.changes import FunctionDiff, summarise
from arctui.diff.sequences import common
from benchmarks.inputs import functions, pair, renumbered
from tests.helpers import arc, function, parse_function

TWINS = '%1: str = "a"; %2: str = "a"; %3: () = Apply @show(%1 [borrow], %2 [borrow])'


def kinds(before, after, params="%0: str [own]"):
    return [change.kind for change in FunctionDiff(function(before, params), function(after, params)).changes]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Return %0", "RcInc %0; Return %0", ["retain-added"]),
        ("RcDec %0; Resume", "Resume", ["release-removed"]),
        (f"{TWINS}; RcDec %1; Resume", f"{TWINS}; RcDec %2; Resume", ["release-retargeted"]),
        (f"RcDec %0; {TWINS}; Resume", f"{TWINS}; RcDec %0; Resume", ["release-moved"]),
        (f"{TWINS}; RcDec %1; RcDec %2; Resume", f"{TWINS}; RcDec %2; Resume", ["release-removed"]),
        ("RcInc %0; Resume", "RcInc %0 x2; Resume", ["count-changed"]),
        ("%1: () = Apply @g(%0 [own]); Resume", "%1: () = Apply @g(%0 [borrow]); Resume", ["own-to-borrow"]),
        ("%1: int = 1; Return %1", "%1: int = 2; Return %1", ["instruction-changed"]),
        ("Frob %0 fast; Resume", "Frob %0 slow; Resume", ["instruction-changed"]),
        ("%1: int = 1; Frob %1; Resume", "%7: int = 1; Frob %7; Resume", []),
        ("Resume; bb1:; RcDec %9; Jump bb7(%9)", "Resume; bb1:; RcDec %9; Jump bb7(%9)", []),
        ("%1: int = 1; Return %1", "%5: int = 1; %1: int = 1; Return %1", ["instruction-added"]),
        ("%1: int = 1; Return %1", "%1: int = 1; %5: int = 1; Return %1", ["instruction-added"]),
        ("Jump bb1; bb1:; Return %0", "Return %0", ["blocks-merged", "instruction-removed"]),
        (f"{TWINS}; Jump bb1; bb1:; Return %0", f"{TWINS}; Return %0", ["instruction-removed", "blocks-merged"]),
        (
            "Branch %0 ? bb1 : bb2; bb1:; Resume; bb2:; Return %0",
            "Branch %0 ? bb2 : bb1; bb1:; Resume; bb2:; Return %0",
            ["edge-changed"],
        ),
        (
            "RcDec %0; %1: N = Construct Struct(N)(); Return %1",
            "%2 = Reset %0; %1: N = Reuse %2 Struct(N)(); Return %1",
            ["release-removed", "reuse-introduced", "reuse-introduced"],
        ),
    ],
)
def test_changes_are_named(before, after, expected):
    assert kinds(before, after) == expected


def test_a_parameter_turning_borrowed_is_a_change():
    diff = FunctionDiff(function("Resume", "%0: str [own]"), function("Resume", "%0: str [borrow]"))
    assert [change.text for change in diff.changes] == ["parameter %0: own to borrow"]


def test_a_self_call_turned_into_a_jump():
    before = "%1: str = Apply @f(%0 [own]); Return %1"
    assert "call-to-jump" in kinds(before, "Jump bb1(%0); bb1: (%2: str); Jump bb1(%2)")


def test_a_new_entry_block_leaves_the_old_blocks_paired():
    body = "%2: bool = %0 < %1; Branch %2 ? bb1 : bb2; bb1:; Return %0; bb2:; %3: int = %0 - %1"
    params = "%0: int [own], %1: int [own]"
    before = function(f"{body}; %4: int = Apply @f(%3 [own], %1 [own]); Return %4", params)
    after = function(f"Jump bb9(%0); bb9: (%5: int); %0: int = %5; {body}; Jump bb9(%3)", params)
    assert FunctionDiff(before, after).alignment.blocks == {0: 9, 1: 1, 2: 2}


def test_alias_classes_join_and_split():
    branch = '%1: str = "x"; Branch %0 ? bb1 : bb2; bb1:; Jump bb3(%0); bb2:; Jump bb3({}); bb3: (%2: str); Return %2'
    apart = function(branch.format("%1"), "%0: str [own]")
    together = function(branch.format("%0"), "%0: str [own]")
    assert [change.kind for change in alias_changes(FunctionDiff(apart, together))] == ["joined"]
    assert [change.kind for change in alias_changes(FunctionDiff(together, apart))] == ["split"]
    plain, copied = function("Return %0", "%0: str [own]"), function("%1: str = %0; Return %1", "%0: str [own]")
    assert [change.kind for change in alias_changes(FunctionDiff(plain, copied))] == ["created"]
    assert [change.kind for change in alias_changes(FunctionDiff(copied, plain))] == ["lost"]


def parse(lines):
    return parse_function("\n".join(lines) + "\n")


@given(st.integers())
def test_renumbering_and_block_order_are_no_change(seed):
    (lines,) = functions(1, seed)
    assert FunctionDiff(parse(lines), parse(renumbered(lines, random.Random(seed)))).changes == []


@given(st.integers())
def test_inserted_instructions_are_all_that_is_marked(seed):
    rng = random.Random(seed)
    (lines,) = functions(1, seed)
    edited = list(lines)
    literals = [
        row for row, text in enumerate(lines) if text.startswith("    %") and text[-1].isdigit() and "bb" not in text
    ]
    rows = rng.sample(literals, min(3, len(literals)))
    for number, row in enumerate(sorted(rows, reverse=True)):
        edited.insert(row, f"    %{9000 + number}:{lines[row].partition(':')[2]}")
    diff = FunctionDiff(parse(lines), parse(renumbered(edited, rng)))
    assert summarise([diff]) == {"added": len(rows), "removed": 0, "changed": 0, "moved": 0}


@given(st.integers(), st.integers())
def test_rows_cover_both_sides_once(left, right):
    before, after = parse(functions(1, left)[0]), parse(functions(1, right)[0])
    rows = FunctionDiff(before, after).rows
    assert [row.after for row in rows if row.after is not None] == list(range(len(after.rows)))
    assert sorted(row.before for row in rows if row.before is not None) == list(range(len(before.rows)))


def test_a_renumbered_pair_marks_only_its_real_changes(cli, write):
    before, after, changes = pair(20_000, seed=7)
    result = cli("diff", write("a.arc", before), write("b.arc", after), "--json")
    assert (result.code, sum(result.json["summary"].values()), changes) == (1, 965, 965)


def test_exit_codes_and_lone_functions(cli, write):
    one = write("a.arc", arc("Resume"))
    assert cli("diff", one, one).code == 0
    result = cli("diff", one, write("b.arc", arc("Resume") + arc("Resume", name="g")))
    assert result.code == 1
    assert "@g  only in B" in result.out
    assert cli("diff", one).code == 2


UNREACHABLE = """%1: str = "a"; Branch %0 ? bb1 : bb2; bb1:; Jump bb2; bb2:; Return %0
    bb3:; RcDec %0; Resume; bb4:; RcDec %1; Resume; bb5:; Resume; bb6:; %2: () = (); Jump bb1; bb7:; %3: () = ()
    Jump bb2
    bb8:; Jump bb10(%0); bb9:; Jump bb10(%1); bb10: (%4: str); Return %4
    bb11:; Jump bb13; bb12:; Jump bb14; bb13:; Return %0; bb14:; Return %1"""


@given(st.integers(), st.sampled_from(["", "RcDec %0;", "RcDec %1;"]))
def test_unreachable_twins_are_told_apart(seed, dropped):
    after = arc(UNREACHABLE.replace(dropped, ""), "%0: str [own]").splitlines()
    diff = FunctionDiff(function(UNREACHABLE, "%0: str [own]"), parse(renumbered(after, random.Random(seed))))
    assert [change.kind for change in diff.changes] == (["release-removed"] if dropped else [])


@pytest.mark.parametrize(("seed", "size"), [*((seed, 200) for seed in range(20)), (0, 20_000)])
def test_a_literal_that_becomes_its_neighbours_twin_is_one_change(seed, size):
    rng = random.Random(seed)
    (lines,) = functions(1, seed, size)
    edited = [re.sub(r"= \d+$", f"= {rng.randrange(4)}", line) if rng.random() < 0.5 else line for line in lines]
    changed = sum(old != new for old, new in zip(lines, edited, strict=True))
    diff = FunctionDiff(parse(lines), parse(renumbered(edited, rng)))
    assert summarise([diff]) == {"added": 0, "removed": 0, "changed": changed, "moved": 0}


def test_short_sequences_are_paired_as_long_ones_are(monkeypatch):
    words = [word for size in range(5) for word in product("abc", repeat=size)]
    by_table = [common(old, new) for old, new in product(words, words)]
    monkeypatch.setattr(sequences, "_FEW_CELLS", 0)
    assert by_table == [common(old, new) for old, new in product(words, words)]


def test_long_sequences_keep_all_that_they_share():
    old = [n if n % 50 == 0 else -(n % 7) for n in range(30_000)]
    new = [key for n, key in enumerate(old) if n % 11]
    assert [old[left] for left, _ in common(old, new)] == new


@pytest.mark.parametrize("flip", [False, True])
def test_dead_code_that_names_a_removed_value_is_unchanged_in_both_directions(flip):
    dead = "Return %0; bb1:; Return %1"
    sides = [function(body, "%0: int [own]", "int") for body in (dead, f"%1: int [Scalar] = 7; {dead}")]
    if flip:
        sides.reverse()
    assert [change.status for change in FunctionDiff(*sides).changes] == ["removed" if flip else "added"]


def test_the_first_block_stays_when_a_call_loses_or_gains_its_unwind_edge():
    rest = "%2: () = Invoke @h(%1 [own]) normal bb3 unwind bb4; bb3:; Return %2; bb4:; RcDec %0; Resume"
    split = f"%1: int = Invoke @g(%0 [borrow]) normal bb1 unwind bb2; bb2:; Resume; bb1:; {rest}"
    fused = f"%1: int = Apply @g(%0 [borrow]); {rest}"
    assert kinds(split, fused) == ["instruction-changed", "block-removed", "instruction-removed", "blocks-merged"]
    assert kinds(fused, split) == ["instruction-changed", "block-added", "instruction-added", "block-added"]


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        (
            "Jump bb1; bb1:; Branch %0 ? bb2 : bb3; bb2:; %1: int = 1; Jump bb4; bb4:; Return %1; bb3:; Resume",
            "Jump bb1; bb1:; Branch %0 ? bb4 : bb3; bb4:; %1: int = 1; Return %1; bb3:; Resume",
            "blocks merged: the old bb4 is now part of the new bb4",
        ),
        (
            '%1: str = "a"; %2: [int] = Construct List(); RcDec %1; Resume',
            "%1: [int] = Construct List(); RcDec %1; Resume",
            "release retargeted from the old %1 to %1",
        ),
        (
            '%1: str = "a"; %2: str = "b"; RcDec %1; Resume',
            '%2: str = "a"; %1: str = "b"; RcDec %1; Resume',
            "release retargeted from %2 (%1 before) to %1",
        ),
    ],
)
def test_a_change_that_names_both_sides_says_whose_each_number_is(before, after, told):
    diff = FunctionDiff(function(before, "%0: bool [own]"), function(after, "%0: bool [own]"))
    assert told in [change.text for change in diff.changes]
