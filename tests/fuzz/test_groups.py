"""Splitting by what a reduced program needs, over a reducer that keeps one line."""

import pytest

from arctui.engines.protocol import Options
from arctui.fuzz import groups
from arctui.fuzz.model import Result
from arctui.fuzz.request import FuzzRequest
from arctui.ori.fuzzing.ingredients import ingredients
from arctui.support.job import Job
from arctui.targets.target import Target

WRONG = "mismatch: the compiled program prints another number"
STEP = "for i in 0..4 by 2 do f()"
BREAK = "for i in xs do break"


@pytest.fixture
def reduced(monkeypatch):
    numbers = []

    def first_line(request, examples, job):
        problems = {}
        for example in examples:
            numbers.append(example.number)
            line = request.folder.program(example.number).read_text().partition("\n")[0]
            if line == "flaky":
                problems[example.number] = "it did not come again"
            else:
                request.folder.reduced(example).parent.mkdir(exist_ok=True)
                request.folder.reduced(example).write_text(line)
        return problems

    monkeypatch.setattr(groups, "reduce_all", first_line)
    return numbers


@pytest.fixture
def group(tmp_path, reduced):
    request = FuzzRequest(Target(tmp_path, Options(engine="builtin")), 0, 0)

    def grouped(*texts, signatures=None, phase=None):
        results = []
        for number, text in enumerate(texts, 1):
            request.folder.write_program(number, text)
            signature = (signatures or {}).get(number, WRONG)
            results.append(Result(number, "divergence", len(text), signature, WRONG, phase))
        return groups.groups_of(request, results, Job())

    return grouped


def numbers(found):
    return {group.signature: [member.number for member in group.members] for group in found}


def test_a_program_that_lacks_what_the_reduced_one_needs_is_another_group(group, reduced):
    texts = f"{STEP}\nmatch x", BREAK, f"{STEP}\n{BREAK}", f"{BREAK}\ncatch(expr: 1)"
    expected = {f"{WRONG}; with a step": [1, 3], f"{WRONG}; with `break`": [2, 4]}
    assert numbers(group(*texts)) == expected
    assert (numbers(group(*texts)), reduced) == (expected, [1, 2])


def test_a_bug_that_needs_nothing_is_one_group(group):
    assert numbers(group("f()\nmatch x", STEP, BREAK)) == {WRONG: [1, 2, 3]}


def test_what_one_example_kept_by_chance_makes_no_group(group):
    assert numbers(group(f"{BREAK}; {STEP}", STEP)) == {WRONG: [2, 1]}


@pytest.mark.parametrize(("phase", "count"), [("a_pass", 1), (None, 2)])
def test_one_mistake_of_a_pass_is_one_group_though_it_shows_otherwise_with_less(group, phase, count):
    assert len(group(STEP, "f()", signatures={2: "another symptom"}, phase=phase)) == count


def test_two_mistakes_of_one_pass_that_need_other_things_are_two_groups(group):
    assert len(group(STEP, BREAK, phase="a_pass")) == 2


def test_a_program_that_hangs_is_the_last_to_be_reduced(group, reduced):
    group("f()", "f()", signatures={1: "mismatch: the interpreter returned, the compiled program does not end"})
    assert reduced == [2]


def test_a_cause_has_at_most_four_groups_and_loses_no_program(group):
    found = group("break", "continue", "match", "yield", "loop", "while")
    assert sorted(numbers(found).values()) == [[1], [2], [3], [4, 5, 6]]
    assert numbers(found)[WRONG] == [4, 5, 6]


def test_the_last_group_shows_its_commonest_symptom(group, reduced):
    group("break", "continue", "match", "yield", "loop", "while", signatures={4: "rare"})
    assert reduced == [1, 2, 3, 5]


def test_a_short_program_is_the_one_to_reduce(group, reduced):
    group("f()\n" * 400, "f()")
    assert reduced == [2]


def test_a_group_that_cannot_be_reduced_keeps_its_program_and_says_why(group):
    [found] = group("flaky\nf()", STEP)
    assert (found.file.name, found.lines, found.not_reduced) == ("00001.ori", 2, "it did not come again")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('@main () -> void = { let a: [str] = ["break, by ?"]; for b in a do print(msg: str(b.len())) }', set()),
        ("@main () -> void = {\n    let a = 1;\n    a = 2\n}", {"an assignment"}),
        ("@main () -> int = [1].iter().map(a -> a).count();", {"a closure", "`.map`", "`.count`"}),
        ("@main () -> int = { let f = (a: int) -> a; f(1) }", {"a closure"}),
        ("@main () -> bool = [1].any(predicate: a -> a == 1);", {"a closure", "`.any`"}),
        ("@main () -> void = loop:a { let m = { 1: 2 }; break:a }", {"`loop`", "a label", "a map", "`break`"}),
        ("@f (a: Option<int>) -> Option<int> = Some(a?);", {"`?`"}),
        ("type A = B | C;\n@main () -> int = None ?? 1;", {"a sum type", "`??`"}),
        ("type A = { b: int }\n@f<T> (a: T) -> T = a;", {"a struct", "a generic function"}),
    ],
)
def test_ingredients(source, expected):
    assert ingredients(source) == expected
