"""Reading any Ori source, printing it, and shrinking it, with a function in the compiler's place."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.ori.builtin.front import check_source, lower
from arctui.ori.fuzzing.programs import program
from arctui.ori.reducing.declarations import read_file
from arctui.ori.reducing.printing import print_file
from arctui.ori.reducing.support import OriReducingSupport
from arctui.ori.reducing.tree import Kind
from arctui.ori.reducing.validity import Validity, validity_of
from arctui.reduce.search import Tries, improvements
from arctui.reduce.sighting import Sighting
from arctui.support.job import Job
from tests.helpers import SAMPLES

SUPPORT = OriReducingSupport()
SOURCES = sorted(SAMPLES.rglob("*.ori"))
TOUR = (SAMPLES / "tour.ori").read_text()


class Asking:
    def __init__(self, question):
        self.question = question
        self.asked = []

    def sight(self, trial, job):
        self.asked.append(trial.text)
        return Sighting() if self.question(trial.text) else None


def draft_of(text, *, typed=True):
    return next(iter(SUPPORT.drafts(Path("a.ori"), text, stays_well_typed=typed)))


def shrunk(text, question, *, typed=True):
    draft = draft_of(text, typed=typed)
    probe = Asking(question)
    *_, last = draft, *improvements(draft, Tries(probe, Job(), 1), lambda: None)
    assert len(set(probe.asked)) == len(probe.asked)
    return " ".join(last.text.split())


def lowered(text):
    return [function.text() for function in lower(check_source(text, Job()))]


def main(body):
    return f"@main () -> void = {body};"


@pytest.mark.parametrize("path", SOURCES[::4], ids=lambda path: path.name)
def test_laying_a_program_out_anew_keeps_its_ir(path):
    text = print_file(read_file(path.read_text()))
    assert print_file(read_file(text)) == text
    if validity_of(path.read_text()) > Validity.ILL_TYPED:
        assert lowered(text) == lowered(path.read_text())


def test_a_generated_program_is_read_whole_and_prints_as_the_same_program():
    for seed in range(150):
        source = program(f"x{seed}")
        text = print_file(read_file(source))
        assert lowered(text) == lowered(source), source
        assert print_file(read_file(text)) == text, source
        blocks = [node for node in read_file(text).walk() if node.kind is Kind.BLOCK]
        assert Kind.WORDS not in {statement.kind for block in blocks for statement in block.kids}, source


@pytest.mark.parametrize(
    "expression",
    [
        "(a + b) * c - (d - e)",
        "-(a + b) ** c",
        "(a ?? b) ?? c ?? d",
        "(t.0).1",
        "(a?)? ?? b",
        "match a { _ -> b }.len() + match c { _ -> d }[0]",
        "(x -> x)(1)",
        "(a: int, b) -> int = a >> b",
        "if (P { x: 1 }.x == 1) then { if a then b } else c",
        "for:outer (k, v) in (0..n by 2).map(f) if k >= 1 do break:outer",
        "match v { Some([h, ..t]) if h > 0 -> 1, _ -> 2 }",
        "`a {f(x: `{y}`):>8} {{b}}`",
        'f(x:, y: P { ...p, z }, m: { "k": (1,) })?[# - 1] as float',
        "with Log = quiet in x.match(0 -> a, _ -> b)",
    ],
)
def test_only_the_brackets_that_are_needed_are_printed(expression):
    written = main(f"(({expression})) // why\n")
    assert print_file(read_file(written)).strip().rstrip(";") == main(expression).rstrip(";")


@pytest.mark.parametrize(
    ("before", "needs", "after"),
    [
        # Declarations, statements and imports
        (
            "use std.testing { assert }\ntype P = { x: int }\n@f () -> int = 1;\n" + main('{ f(); print(msg: "k"); }'),
            ['print(msg: "k")'],
            main('print(msg: "k")'),
        ),
        ("@f () -> int = 1 << 2;\n" + main("{ f(); }"), ["@f", "<<"], "@f () -> int = 1 << 2;"),
        # Parameters with their arguments, and fields with their values
        (
            "@f (a: int, b: int) -> int = a + b;\n@main () -> int = f(a: 7, b: 8);",
            ["@f", "b: 8)"],
            "@f (b: int) -> int = 7; @main () -> int = f(b: 8);",
        ),
        (
            "type P = { x: int, y: int }\n@main () -> int = P { x: 7, y: 8 }.y;",
            ["}.y"],
            "type P = { y: int } @main () -> int = P { y: 8 }.y;",
        ),
        (
            "type P = { x: int, y: int }\n@main () -> int = { let { x: a, y: b } = P { x: 7, y: 8 }; -b }",
            ["let {", "-b", "8"],
            "type P = { y: int } @main () -> int = { let { y: b } = P { y: 8 }; -b }",
        ),
        (
            "type P = { x: int }\n@f (ps: [P]) -> int = (ps + [P { x: 7 }]).len();",
            ["(ps + [", "len"],
            "@f (ps: [int]) -> int = (ps + []).len();",
        ),
        # Variants with their arms, and payloads with their patterns
        (
            "type T = A | B(n: int, m: int) | C;\n@f (t: T) -> int = match t { A -> 1, B(n, m) -> m, C -> 3 }",
            ["A -> 1", "-> m"],
            "type T = A | B(m: int); @f (t: T) -> int = match t { A -> 1, B(m) -> m }",
        ),
        # Inlining, with statements brought to the front
        (
            "@f (n: int) -> int = { let s = 0; for i in 0..n do s += i; s }\n" + main("print(msg: str(f(n: 7)))"),
            ["0..", "7", "s += i", "print(msg: str("],
            "@main () -> void = { let s = 0; for i in 0..7 do s += i; print(msg: str(0)) }",
        ),
        (
            "type P = { x: int }\nimpl P { @big (self) -> int = self.x << 9; }\n@main () -> int = P { x: 7 }.big();",
            ["<< 9", "7"],
            "@main () -> int = 7 << 9;",
        ),
        (
            "@main () -> int = { let (a, b) = (7, 8); let f = x -> x << b; f(a) }",
            ["<<", "7", "8"],
            "@main () -> int = 7 << 8;",
        ),
        ("@main () -> int = { let a = 7; a = a << 8; a }", ["<<", "7", "8"], "@main () -> int = 7 << 8;"),
        (
            "@main () -> int = match Some(7) { Some(n) -> n << 8, None -> 0 }",
            ["<<", "7", "8"],
            "@main () -> int = 7 << 8;",
        ),
        (main("for s in [7, 9] do print(msg: str(s << 8))"), ["<<", "7", "8"], "@main () -> int = 7 << 8;"),
        (
            "type P = { x: int, y: int }\n@main () -> int = P { ...P { x: 7, y: 9 }, y: 8 }.x << 8;",
            ["7", "<< 8"],
            "@main () -> int = 7 << 8;",
        ),
        (
            "type P = {}\nimpl P { @idle (self) -> int = 7 << 9; }\n" + main('print(msg: "k")'),
            ["7 << 9", 'print(msg: "k")'],
            '@main () -> void = { 7 << 9; print(msg: "k") }',
        ),
        # Hoisting, items and literals
        ("@main () -> int = if 1 < 2 then [4, 5, 6].len() + 30 else 0;", ["5", "len"], "@main () -> int = [5].len();"),
        (main('print(msg: `a {1} b {"some words".len()} c`)'), ["len"], '@main () -> int = "a".len();'),
        # A part for what it does, and not for what it gives
        ("@main () -> int = if [7].pop() == None then 0 else 1;", ["7].pop"], "@main () -> void = { [7].pop(); }"),
        (
            "@main () -> int = if [7].pop() == None then 0 else 1;",
            ["7].pop", "int"],
            "@main () -> int = { [7].pop(); 0 }",
        ),
        (main("{ let a = 1; todo(); }"), ["todo"], main("todo()")),
        # One variable for another
        (
            "@main () -> int = { let i = 0; let n = 0; while i < 7 do { n += 2; i += 1 }; n }",
            ["while i < 7", "n += 2; i += 1 }; n }|i += 1; i }"],
            "@main () -> int = { let i = 0; while i < 7 do i += 1; i }",
        ),
        # A generic parameter is given no constant
        (
            "@same<T> (x: T) -> T = x;\n@main () -> int = same(x: 7);",
            ["@same<T>", "-> T", "= same("],
            "@same<T> (x: T) -> T = x; @main () -> int = same(x: 7);",
        ),
        # Numbered names
        (main("loop:v2 { break:v2 }"), ["loop:", "break:"], "@main () -> void = loop:a { break:a }"),
        ("@work7 (v12: int) -> int = v12 << v12;", ["<<", ": int"], "@a (b: int) -> int = 0 << 0;"),
    ],
)
def test_each_kind_of_edit(before, needs, after):
    def has_lost_an_operand(text):
        return "7 << 8" in after and re.search(r"\b[012] <<|<< [012]\b|\([012]\)", text)

    def has_all_it_needs(text):
        return all(any(choice in " ".join(text.split()) for choice in need.split("|")) for need in needs)

    assert shrunk(before, lambda text: has_all_it_needs(text) and not has_lost_an_operand(text)) == after


def test_colour_codes_are_no_part_of_a_source():
    assert draft_of("\x1b[1m@main\x1b[0m () -> int = 1;").text == "@main () -> int = 1;\n"


def test_a_string_that_must_be_on_the_heap_says_so():
    def has_a_long_string(text):
        return any(len(part) > 23 for part in text.split('"')[1::2])

    before = main('print(msg: "Galvanised anchor, twelve kilograms")')
    assert '"long enough for the heap"' in shrunk(before, has_a_long_string)


def test_what_is_not_recognised_is_reduced_by_its_brackets():
    before = (
        "capset Net = Http, Dns;\n@f () -> int uses Net = { let a = 1; spawn:all <- [1, (2, nursery!{ 3, 4 })] ~> a }"
    )
    assert shrunk(before, lambda text: "nursery!{" in text and "@f" in text) == "@f () -> int = nursery!{}"


def test_a_well_typed_program_stays_so_unless_that_is_not_asked_for():
    before = '@main () -> int = "key".len();'
    assert shrunk(before, lambda text: '-> int = "key"' in text) == before
    assert shrunk(before, lambda text: '-> int = "key"' in text, typed=False) == '@main () -> int = "key";'


def test_no_try_has_a_loop_that_cannot_end():
    probe = Asking(lambda text: "loop" in text)
    draft = draft_of(main("{ let i = 0; loop { i += 1; if i > 3 then break } }"))
    assert list(improvements(draft, Tries(probe, Job(), 1), lambda: None))
    assert all("break" in text for text in probe.asked if "loop" in text)


def test_the_tries_grow_with_the_logarithm_of_a_programs_size():
    def tries(count):
        lines = "".join(f"    let v{at} = {at} << 1;\n    print(msg: str(v{at}));\n" for at in range(count))
        probe = Asking(lambda text: " 7 <<" in text or "(7 <<" in text)
        list(improvements(draft_of(f"@main () -> void = {{\n{lines}}}"), Tries(probe, Job(), 1), lambda: None))
        return len(probe.asked)

    assert tries(160) <= tries(10) + 20


def test_a_text_nested_too_deeply_has_no_draft_but_can_be_counted():
    text = main("[" * 500 + "]" * 500)
    assert not list(SUPPORT.drafts(Path("a.ori"), text, stays_well_typed=True))
    assert SUPPORT.count_tokens(text) > 1000


@given(st.integers(0, 2**32))
def test_any_text_can_be_edited_and_no_edit_adds_a_token(seed):
    chance = random.Random(seed)
    start = chance.randrange(len(TOUR))
    text = TOUR[start : start + 500]
    for _ in range(chance.randrange(4)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice([*'(){}[],;`:="|@#é', "let ", "->"]) + text[at:]
    draft = draft_of(text)
    moves = list(draft.moves())
    for move in chance.sample(moves, min(len(moves), 8)):
        if new := move.make():
            assert SUPPORT.count_tokens(new.text) <= SUPPORT.count_tokens(draft.text)
            assert new.text != draft.text
