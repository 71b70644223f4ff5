import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.diff.changes import FunctionDiff
from arctui.ir.dialect import IrError
from arctui.ori.dialect.skim import are_renumberings, is_whole
from tests.diff.test_sensitivity import SAMPLE_FUNCTIONS, mutants
from tests.helpers import arc, parse_function

PIECES = ["", "\n", " ", "//", '"', "'", "%", "%1", ", %2", "bb0", "bb00", ": ", "= ", "Invoke", " [own]", "9" * 21]
LINES = ["", "  bb0:", "  bb99:", "    Resume", "    %90: int = 1", '    %91: str = "open', "stray"]


def shifted(text):
    return re.sub(r"(%|\bbb)(\d+)", lambda found: f"{found[1]}{int(found[2]) + 7}", text)


def damaged(text, rng):
    if rng.random() < 0.5:
        at = rng.randrange(len(text))
        return text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 1, 2, 9, len(text)]) :]
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    lines[at : at + rng.randrange(2)] = [rng.choice(LINES + lines)]
    return "\n".join(lines)


def test_what_the_compiler_prints_is_known_to_be_whole():
    assert sum(map(is_whole, SAMPLE_FUNCTIONS)) > 0.95 * len(SAMPLE_FUNCTIONS)


@given(st.integers())
def test_no_damaged_text_passes_for_whole(seed):
    rng = random.Random(seed)
    for text in rng.sample(SAMPLE_FUNCTIONS, 50):
        text = damaged(text, rng)
        if is_whole(text):
            parse_function(text)


@given(st.integers())
def test_only_a_renumbering_passes_for_one(seed):
    rng = random.Random(seed)
    text = rng.choice(SAMPLE_FUNCTIONS)
    for mutant in mutants(text, rng, 12):
        assert not are_renumberings(text, shifted(mutant))
    other = damaged(shifted(text), rng)
    with suppress(IrError):
        assert not (are_renumberings(text, other) and FunctionDiff(parse_function(text), parse_function(other)).changes)


def test_a_renumbering_is_known():
    text = arc('%1: str = "a"; Jump bb1(%1); bb1: (%2: str); Return %2', "%0: int [own]")
    assert are_renumberings(text, shifted(text))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('%1: str = "%1"; Return %1', '%2: str = "%2"; Return %2'),
        ('%1: str = "to bb5"; Return %1', '%1: str = "to bb6"; Return %1'),
        ("%1: int = 1; Return %01", "%2: int = 1; Return %01"),
        ("%1: int = Apply @bb5(); Return %1", "%1: int = Apply @bb6(); Return %1"),
        ("Leap(bb1); bb1:; Resume; bb2:; Unreachable", "Leap(bb1); bb2:; Resume; bb1:; Unreachable"),
    ],
)
def test_what_only_looks_like_a_renumbering(old, new):
    assert not are_renumberings(arc(old), arc(new))
