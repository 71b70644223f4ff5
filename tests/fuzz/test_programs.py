"""The generator alone. `test_engine.py` runs its programs through every pass and LLVM."""

import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.census.model import digest_of
from arctui.ori.builtin.evaluator.evaluator import evaluate
from arctui.ori.builtin.front import check_source
from arctui.ori.fuzzing.aims import LEADS_TO
from arctui.ori.fuzzing.dice import Dice
from arctui.ori.fuzzing.forms import filled
from arctui.ori.fuzzing.operations import OPERATIONS
from arctui.ori.fuzzing.programs import FEATURES, program, sample
from arctui.ori.fuzzing.scope import Scope, Variable
from arctui.ori.fuzzing.types import STR
from arctui.ori.fuzzing.writer import Writer
from arctui.support.job import Job

PROGRAMS = [program(str(seed)) for seed in range(300)]


def run(source):
    return evaluate(check_source(source, Job()), [], 20, Job())


def test_every_program_is_well_typed_returns_and_prints_little():
    for source in PROGRAMS:
        ran = run(source)
        assert (ran.outcome, 0 < len(ran.stdout) < 100_000) == ("returned", True), source


@given(st.lists(st.sampled_from(FEATURES), max_size=3, unique=True), st.integers())
def test_any_features_can_be_wanted_together(wanted, seed):
    assert run(program(str(seed), (), wanted)).outcome == "returned"


def test_the_sample_of_each_feature_returns_and_shows_it():
    assert len(set(FEATURES)) == len(FEATURES)
    for feature in FEATURES:
        assert sample([feature]) != sample([])
        assert run(sample([feature])).outcome == "returned", feature


def test_a_seed_gives_the_same_text_in_any_process():
    script = (
        "from arctui.ori.fuzzing.programs import program; print(*map(program, map(str, range(300))), sep='', end='')"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stdout
    assert digest_of(printed) == digest_of("".join(PROGRAMS))


def test_the_dice_are_the_same_on_any_machine():
    dice = Dice("0/1")
    assert ([dice.between(0, 99) for _ in range(4)], dice.some("abcdef", 3)) == ([75, 44, 62, 39], ["e", "c", "f"])


@pytest.mark.parametrize(
    "sign",
    [
        r"let v\d+ = v\d+;",
        r"then v\d+ = ",
        "break",
        "continue",
        r": \[\[",
        r": \(\w+\) -> ",
        r"\| Many",
        r"catch\(",
        r"\?",
    ],
)
def test_each_way_to_move_a_value_is_in_some_programs_and_missing_from_most(sign):
    assert 3 <= sum(bool(re.search(sign, source)) for source in PROGRAMS) <= len(PROGRAMS) // 2


def test_most_strings_are_too_long_to_be_inline():
    lengths = [len(text) for source in PROGRAMS for text in re.findall(r': str = "([^"]*)";', source)]
    assert {0, 23, 24} < set(lengths)
    assert sum(length > 23 for length in lengths) > len(lengths) / 2


def test_a_feature_that_is_left_out_is_in_no_program_and_a_wanted_one_is_in_all():
    assert any("while" in source for source in PROGRAMS)
    assert not any("while" in program(str(seed), ["while"]) for seed in range(300))
    assert all("while" in program(str(seed), (), ["while"]) for seed in range(50))


def test_every_aim_names_features():
    assert {feature for ways in LEADS_TO.values() for way in ways for feature in way} <= set(FEATURES)


def test_a_loop_never_doubles_a_value():
    texts = []
    for seed in range(200):
        writer = Writer(Dice(str(seed)))
        writer.forms += OPERATIONS["string +"]
        variable = Variable("carried", STR, is_mutable=True)
        texts.append(writer.expression(STR, Scope((variable,)).carrying([variable]), 2))
    assert {text.count("carried") for text in texts} == {0, 1}


def test_a_hole_gets_brackets_only_where_it_needs_them():
    holes = ["a + b", 'f(x: "1 )")[0]', "{ c }", "d?"]
    assert filled("g(x: $0, y: $0.len() + $1.len() + $2.0, z: $3?)", holes, str) == (
        'g(x: a + b, y: (a + b).len() + f(x: "1 )")[0].len() + ({ c }).0, z: (d?)?)'
    )
