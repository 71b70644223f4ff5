import random
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.dialect import IrError
from arctui.ir.model import Counts
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Blank, Operator, Quantity, Strategy, Unit, Unrecognised, VariantOf
from arctui.ori.dialect.instructions import parse_instr
from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.printer import print_instr
from arctui.ori.dialect.templates import TEMPLATES
from arctui.ori.dialect.types import read_type
from benchmarks.inputs import functions, renumbered
from tests.helpers import arc, function, parse_function

SPELLINGS = [
    ("Copy", "%1: {str: [int]} [RcPtr] = %0"),
    ("Copy", "%1: (int, str) -> int? = %0"),
    ("String", '%1: str [FatVal] = "say "%2" to bb3 {x} = y"'),
    ("String", '%1: str [FatVal] = ""'),
    *(("Literal", f"%1: <error> [Scalar] = {text}") for text in ("-7", "0.5", "NaN", "-inf", "true", "()", "null")),
    *(("Literal", f"%1: T = {text}") for text in ("5Seconds", "4Kilobytes", "'''", "'%'", "' '", "1" + "0" * 308)),
    *(("Binary", f"%1: int = %2 {op} %3") for op in ("+", "%", "div", "<=", "&&", "<<", "..=", "??", "**", "@")),
    *(("Unary", f"%1: int = {sign}%2") for sign in "-!~?"),
    ("Primitive", "%1: int = PrimOp(+%1, %2, %3)"),
    ("Primitive", "%1: int = PrimOp(%%1, %2, %3)"),
    ("Apply", "%1: () [Scalar] = Apply @identity$m$3_int(%2 [own], %3 [borrow], %4)"),
    ("ApplyIndirect", "%1: int [Scalar] = ApplyIndirect %2(%3)"),
    ("ApplyIndirect", "%1: int [Scalar] = ApplyIndirect %2(%3 [own])"),
    ("PartialApply", "%1: () -> () [FatVal] = PartialApply @__lambda_f_0()"),
    ("Project", "%1: str [FatVal] = Project %0.12"),
    *(("Construct", f"%1: T = Construct {c}(%2, %3)") for c in ("Struct(P)", "Variant(E.1)", "Set", "Closure(@f)")),
    ("Select", "%1: int [Scalar] = Select %2 ? %3 : %4"),
    ("IsShared", "%1 = IsShared %0"),
    ("Reset", "%1 = Reset %0"),
    ("Reuse", "%2: Node [RcPtr] = Reuse %1 Variant(Node.1)(%3)"),
    ("CollectionReuse", "%2: [int] [RcPtr] = CollectionReuse %1 List()"),
    ("Set", "Set %0.1 = %2"),
    ("SetTag", "SetTag %0.tag = 3"),
    ("RcInc", "RcInc %0 [HeapPtr] x3 [non-atomic]"),
    ("RcInc", "RcInc %0"),
    ("RcDec", "RcDec %0 [UserDrop] [non-atomic]"),
    ("RcDecPartial", "rc_dec_partial %0 skip=[0, 2]"),
    ("RcDecField", "rc_dec_field %0.1"),
    ("RcDecVariant", "rc_dec_variant(%0)"),
    ("BurdenInc", "burden_inc %0"),
    ("BurdenDec", "burden_dec %0"),
    ("BurdenDecPartial", "burden_dec_partial %0 skip=[]"),
    ("BurdenDecField", "burden_dec_field %0.1"),
    ("BurdenDecVariant", "burden_dec_variant(%0)"),
    ("Return", "Return %0"),
    ("Jump", "Jump bb3"),
    ("Jump", "Jump bb3(%1, %2)"),
    ("Branch", "Branch %0 ? bb1 : bb2"),
    ("Switch", "Switch %0 [0 => bb1, 18446744073709551615 => bb2, default => bb3]"),
    ("Switch", "Switch %0 [, default => bb3]"),
    ("Invoke", "%1: int [Scalar] = Invoke @f(%0 [borrow]) normal bb1 unwind bb2"),
    ("InvokeIndirect", "%1: int [Scalar] = InvokeIndirect %0(%2 [own]) normal bb1 unwind bb2"),
    ("Resume", "Resume"),
    ("Unreachable", "Unreachable"),
    ("Unknown", "%4: int [Scalar] = Teleport %1 via bb2"),
]


@pytest.mark.parametrize(("op", "text"), SPELLINGS)
def test_every_spelling_round_trips(op, text):
    instr = parse_instr(text)
    assert (instr.mnemonic, print_instr(instr)) == (op, text)


def test_every_template_has_a_spelling():
    assert {op.__name__ for op in TEMPLATES} <= {op for op, _ in SPELLINGS}


def test_every_instruction_has_a_template():
    assert {*TEMPLATES, ops.Unknown, ops.Free} == set(get_args(ops.Instr))


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("RcDec %0 [HeapPtr]", "strategy", Strategy.HEAP_POINTER),
        ("RcDec %0 [Arena]", "strategy", Unrecognised("Arena")),
        ("%1: int = %2 div %3", "operator", Operator.FLOOR_DIVIDE),
        ("%1: int = %2 <=> %3", "operator", Unrecognised("<=>")),
        ("%1: T = Construct Variant(a.E.12)()", "constructor", VariantOf("a.E", 12)),
        ("%1: T = Construct Variant(E.012)()", "constructor", Unrecognised("Variant(E.012)")),
        ("%1: T = Construct Deque{4}(%2)", "constructor", Unrecognised("Deque{4}")),
        ("%1: float = 3", "value", 3.0),
        ("%1: int = 007", "value", 7),
        ("%1: T = null", "value", Blank.NULL),
        ("%1: duration = 5Seconds", "value", Quantity(5, Unit.SECONDS)),
        ("%1: size = 4Kilobytes", "value", Quantity(4, Unit.KILOBYTES)),
        ("%1: duration = 2Fortnights", "value", Unrecognised("2Fortnights")),
    ],
)
def test_words_become_values_and_new_ones_survive(text, field, value):
    instr = parse_instr(text)
    assert (repr(getattr(instr, field)), print_instr(instr)) == (repr(value), text)


def test_a_jump_names_its_target_first():
    text = arc("Jump bb1(%1); bb1: (%2: int); Jump bb2(%7); bb2: (%3: int); Return %3")
    jumps = [instr for _, instr in parse_function(text).instrs if instr.mnemonic == "Jump"]
    assert [(jump.targets, jump.args) for jump in jumps] == [((1,), (1,)), ((2,), (7,))]


@pytest.mark.parametrize(
    "content", ["a\nb", "\n", 'x"\ny', "a\n\n  b ", "%1 bb2", "\0%3", "\x1b[31mred", "fn @f(%0", "a\xa0b", "a\n\xa0"]
)
def test_unescaped_literals_survive(content):
    text = arc('%0: str [FatVal] = @; %1: str [FatVal] = "z"; Return %0').replace("= @", f'= "{content}"')
    listing = read_log(text, "f.arc")[0][0].at()["f"]
    assert listing.function.rows[2].text == content
    assert listing.text == text
    assert listing.file_line(4) == 5 + content.count("\n")


def test_a_long_literal_is_cut_only_in_print():
    printed = print_instr(ops.String(dst=0, ty=read_type("str"), text="é" * 30))
    assert printed == f'%0: str = "{"é" * 18}..."'
    assert parse_instr(f'%0: str = "{"x" * 37}..."').cut
    assert not parse_instr('%0: str = "wait..."').cut


def test_attributes_and_unknown_terminators_are_kept():
    text = arc("Suspend %0 resume bb1; bb1:; Abort", "%0: str [own]").replace("  bb0", "  #fbip\n  captures: 1\n  bb0")
    parsed = parse_function(text)
    assert (parsed.captures, parsed.blocks[0].terminator.targets, parsed.text()) == (1, (1,), text)


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        (arc("%0: int = 1"), 2, "cut off"),
        (arc("%0: int = 1") + "    Retu", 3, "cut off"),
        (arc("%0: int = 1; bb1:; Return %0"), 3, "bb0 has no terminator"),
        (arc("Resume; Resume"), 3, "follows the terminator"),
        (arc("Resume; bb0:; Resume"), 3, "defined twice"),
        ("fn @f(%0: int", 0, "header"),
    ],
)
def test_damage_is_located(text, line, reason):
    with pytest.raises(IrError, match=reason) as caught:
        parse_function(text)
    assert caught.value.line == line


def test_counts_follow_the_compilers_rules():
    counted = function("RcInc %0 [HeapPtr] x3; RcDec %0 [HeapPtr]; burden_dec %0; rc_dec_field %0.1; Resume")
    assert Counts.of(counted) == Counts(3, 1, 1, 0)


def test_types():
    types = ["int", "(int, bool)?", "range<int>", "result<int, str>", "(int) -> int", "{int}", "Point", "(int, Point)"]
    assert [read_type(ty).counted for ty in types] == [False, False, False, True, True, True, None, None]


def test_a_type_is_read_into_its_parts():
    ty = read_type("(int) -> {str: [Pair<int, T>]?}")
    key, value = ty.args[1].args
    pair = value.args[0].args[0]
    assert [part.kind for part in (ty, key, value)] == [TypeKind.FUNCTION, TypeKind.STRING, TypeKind.OPTION]
    assert (pair.name, pair.args[0], f"{pair}") == ("Pair", read_type("int"), "Pair<int, T>")


@pytest.mark.parametrize(("opening", "closing", "counted"), [("[", "]", True), ("(", ")", None), ("", "?", None)])
def test_a_type_may_be_nested_to_any_depth(opening, closing, counted):
    assert read_type(opening * 5000 + "str" + closing * 5000).counted is counted


def test_aliases_see_through_loops_but_not_through_real_merges():
    aliases = Aliases(
        function(
            """Jump bb1(%0, %0); bb1: (%2: str, %3: str); %4: str = %2; Branch %1 ? bb2 : bb3
            bb2:; %5: str = "x"; Jump bb1(%4, %5); bb3:; Return %3""",
            "%0: str [own], %1: bool [own]",
        )
    )
    assert (aliases.same(0), aliases.same(3), aliases.reached(5)) == ([0, 2, 4], [3], {3, 5})


@given(st.integers())
def test_generated_functions_round_trip(seed):
    text = "\n".join(renumbered(functions(1, seed)[0], random.Random(seed))) + "\n"
    assert parse_function(text).text() == text


def test_real_files_round_trip(corpus):
    paths = sorted((corpus / "ori").rglob("*.arc"))
    assert len(paths) > 50
    for path in paths:
        text = path.read_bytes().decode()
        listings = read_log(text, path.name)[0][0].at().values()
        printed = "\n".join(listing.text for listing in listings)
        assert printed == text or f"\n\n{printed}\n=== END" in text, path
        assert all(instr.mnemonic != "Unknown" for listing in listings for _, instr in listing.function.instrs)
