"""The tally and the other cores are only quicker ways to the explorer's answer."""

import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import to_builtins

from arctui.analysis import landings, parallel
from arctui.analysis.checker import Checker
from arctui.analysis.scope import Scope
from arctui.blame.judge import Judgement
from arctui.captures.model import Capture, Origin
from arctui.ir.rules import RuleChoice
from arctui.mutate.faults import Mutation, mutants
from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.rules import NAMED_RULES
from arctui.report.documents.check import check_document
from arctui.support.job import Job
from tests.analysis.test_cases import CASES
from tests.analysis.test_checker import functions_in
from tests.analysis.upstream_shapes import SHAPES
from tests.helpers import SAMPLES

TEXTS = [
    *SHAPES.values(),
    *(path.read_text() for path in sorted([*CASES.glob("*.arc"), *SAMPLES.glob("faults/*.arc")])),
]


def findings(functions, rules):
    return Checker(Scope(functions, rules=RuleChoice((rules,)))).run().findings


@given(st.integers())
def test_the_tally_passes_only_what_the_explorer_passes(seed):
    rng = random.Random(seed)
    for text in rng.sample(TEXTS, 12):
        functions = functions_in(text)
        rules = rng.choice(NAMED_RULES)
        name = rng.choice(list(functions))
        versions = [mutant for kind in Mutation for mutant in mutants(kind, functions[name])]
        for version in [functions[name], *rng.sample(versions, min(3, len(versions)))]:
            quick = findings(functions | {name: version}, rules)
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(landings, "suspects_of", lambda *_: None)
                assert findings(functions | {name: version}, rules) == quick


def judged(texts):
    programs = [program for at, text in enumerate(texts) for program in read_log(text, f"{at}.arc")[0]]
    judgement = Judgement(Capture(Origin("recorded"), programs), {}, Job())
    return to_builtins(check_document([judgement], [lambda *_: ""]))


@pytest.fixture
def three_cores(monkeypatch):
    def begin():
        monkeypatch.setattr(parallel, "usable_cores", lambda: 3)
        monkeypatch.setattr(parallel, "TEXT_FOR_A_CORE", 50)

    return begin


def test_a_program_that_is_divided_among_cores_gets_the_same_findings(three_cores):
    damaged = SHAPES["funded"].replace("Return %90", "")
    texts = [text for text in [*TEXTS, damaged] if text.count("fn @") > 1]
    alone = [judged([text]) for text in texts]
    three_cores()
    assert [judged([text]) for text in texts] == alone


def test_programs_that_are_shared_among_cores_get_the_same_findings(three_cores):
    alone = judged(TEXTS)
    three_cores()
    assert judged(TEXTS) == alone


@pytest.mark.parametrize("step", ["learn_together", "aliases"])
def test_the_work_of_a_process_that_dies_is_done_again(three_cores, monkeypatch, step):
    text = (CASES / "returned-field-view.bad.arc").read_text()
    alone = judged([text])
    three_cores()
    parent = os.getpid()
    original = getattr(Scope, step)
    monkeypatch.setattr(Scope, step, lambda *args: original(*args) if os.getpid() == parent else os._exit(1))
    assert judged([text]) == alone
