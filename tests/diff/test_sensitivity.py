"""Equal means equal: no change to one token of a function may pass for a renumbering."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arctui.diff.changes import FunctionDiff
from arctui.ir.dialect import IrError
from benchmarks.inputs import functions, renumbered
from tests.helpers import SAMPLES, arc, parse_function

TOKEN = re.compile(r"%\d+|\bbb\d+|\w+|(?<= )[-+*<>=!]{1,2}(?= %)")
NAME = re.compile(r"%\d+|\bbb\d+")
SAMPLE_FUNCTIONS = [
    parse_function(text).text()
    for path in sorted(SAMPLES.rglob("*.arc"))
    for text in re.findall(r"(?ms)^fn @.*?(?=^fn @|\Z)", path.read_text())
]


def canonical(text):
    numbers = {}
    return NAME.sub(lambda found: f"{found[0][0]}{numbers.setdefault(found[0], len(numbers))}", text)


def replacement(token, text, rng):
    if NAME.fullmatch(token):
        return rng.choice([name for name in NAME.findall(text) if name[0] == token[0]] + [token + "99"])
    if token.isdecimal():
        return str(int(token) + 1)
    swaps = {"own": "borrow", "borrow": "own", "RcInc": "RcDec", "RcDec": "RcInc", "true": "false", "false": "true"}
    swaps |= {"Scalar": "RcPtr", "RcPtr": "FatVal", "Resume": "Unreachable", "Unreachable": "Resume", "+": "-"}
    return swaps.get(token, token + "x" if token[0].isalpha() else "+")


def mutants(text, rng, count):
    """Each differs in one token, still parses, and is not the same function under other numbers."""
    body = text.index("(")
    tokens = [found for found in TOKEN.finditer(text) if found.start() > body]
    header = [found for found in tokens if found.start() < text.index("\n")]
    for found in [*header, *rng.choices(tokens, k=count)]:
        changed = text[: found.start()] + replacement(found[0], text, rng) + text[found.end() :]
        try:
            mutant = parse_function(changed).text()
        except IrError:
            continue
        if canonical(mutant) != canonical(text):
            yield mutant


@settings(max_examples=max(150, settings().max_examples))
@given(st.integers(), st.booleans())
def test_a_change_to_any_one_token_is_seen(seed, generated):
    rng = random.Random(seed)
    text = "\n".join(functions(1, seed)[0]) + "\n" if generated else rng.choice(SAMPLE_FUNCTIONS)
    original = parse_function(text)
    for mutant in mutants(text, rng, 12):
        shuffled = parse_function("\n".join(renumbered(mutant.rstrip("\n").split("\n"), rng)) + "\n")
        assert FunctionDiff(original, shuffled).changes, mutant
        assert FunctionDiff(shuffled, original).changes, mutant


def test_a_moved_entry_is_a_difference(cli, write):
    text = arc("%0: int = 1; Jump bb1; bb1:; %1: int = 2; Return %1", returns="int")
    result = cli("diff", write("a.arc", text), write("b.arc", text.replace("entry: bb0", "entry: bb1")), "--json")
    assert (result.code, result.json["equal"]) == (1, False)


def test_literals_that_differ_past_the_printed_part(cli, write):
    program = '@main () -> void = print(msg: "forty bytes of this text are printed, and then comes {}");'
    result = cli("diff", write("a.ori", program.format("this")), write("b.ori", program.format("that")))
    assert (result.code, "literal changed past the part that is printed" in result.out) == (1, True)


@pytest.mark.parametrize("order", [1, -1])
def test_an_extra_function_differs_at_any_checkpoint(cli, write, order):
    program = "@main () -> int = 1;\n"
    paths = [write("a.ori", program), write("b.ori", program + "@extra () -> int = 2;\n")][::order]
    result = cli("diff", *paths, "--at", "merge_blocks", "--json")
    assert (result.code, [function["name"] for function in result.json["functions"]]) == (1, ["extra"])


def test_what_was_not_compared_is_not_called_equal(cli, write):
    text = arc("Resume")
    for side, phases in (("a", ["lowered"]), ("b", ["lowered", "merge_blocks.after"])):
        for phase in phases:
            folder = write(f"{side}/p.f.{phase}.arc", text).parent
    for flags in ([], ["--at", "merge_blocks"]):
        result = cli("diff", folder.with_name("a"), folder, "--json", *flags)
        assert (result.code, result.json["equal"]) == (3, False)
        assert "@f was not compared" in result.json["problems"][0]
    assert cli("diff", folder.with_name("a"), folder, "--at", "lowered").code == 0
