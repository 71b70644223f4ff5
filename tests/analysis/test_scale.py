"""Large inputs. Growth is counted in function calls, which a busy machine does not change."""

import random
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.analysis import survey
from arctui.analysis.checker import Checker
from arctui.analysis.scope import Scope
from arctui.blame.judge import Judgement
from arctui.captures.model import Capture, Origin
from arctui.mutate.faults import Mutation, mutants
from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.rules import BUILTIN_RULES
from arctui.report.documents.check import check_document
from arctui.support.job import Job
from tests.analysis.test_checker import functions_in
from tests.correct_ir.program import correct_program
from tests.helpers import arc
from tests.work import counting_calls


def each(count, text):
    return ";".join(text.format(n=n, m=n + 10**6, before=n - 1) for n in range(2, count + 2))


def diamonds(count):
    return each(count, "Branch %0 ? bb{n}1 : bb{n}2; bb{n}1:; Jump bb{n}3; bb{n}2:; Jump bb{n}3; bb{n}3:")


def whole(*parts):
    return arc(";".join([*parts, "Return %0"]), "%0: bool [own], %1: str [borrow]")


BORN = '%{n}: str = "text"'


def one_handler(count, ending):
    calls = each(count, "%{m}: int = Invoke @len(%1 [borrow]) normal bb{n} unwind bb1; bb{n}:")
    return whole(each(count, BORN), calls, "Jump bb1; bb1:", each(count, "RcDec %{n}"), ending)


def one_list(count, ending):
    built = f"%999999: [str] = Construct List({each(count, '%{n}').replace(';', ', ')})"
    return whole(each(count, BORN + "; Jump bb{n}; bb{n}:"), built, ending)


LARGE = {
    "long-lived": (lambda n: whole(each(n, BORN), diamonds(n), each(n, "RcDec %{n}")), "clean"),
    "long-lived-in-a-loop": (
        lambda n: whole(
            each(n, BORN), "Jump bb1; bb1:", diamonds(n), "Branch %0 ? bb1 : bb2; bb2:", each(n, "RcDec %{n}")
        ),
        "clean",
    ),
    "long-lived-scalars": (
        lambda n: whole(each(n, "%{n}: int = 1"), diamonds(n), each(n, "%{m}: int = %{n}")),
        "clean",
    ),
    "one-handler": (lambda n: one_handler(n, ""), "clean"),
    "one-handler-and-a-fault": (lambda n: one_handler(n, "RcDec %2"), "fault"),
    "one-list": (lambda n: one_list(n, "RcDec %999999"), "clean"),
    "one-list-that-leaks": (lambda n: one_list(n, ""), "fault"),
    "one-list-and-a-fault": (lambda n: one_list(n, "RcDec %999999; RcDec %2"), "fault"),
    "leaks": (lambda n: whole(each(n, BORN), diamonds(n)), "fault"),
    "double-frees": (lambda n: whole(each(n, BORN + "; RcDec %{n}; RcDec %{n}; Jump bb{n}; bb{n}:")), "fault"),
    "undefined": (lambda n: whole(each(n, "RcDec %{n}; Jump bb{n}; bb{n}:")), "fault"),
}


def checked(text):
    with counting_calls() as calls:
        judgement = Judgement(Capture(Origin("recorded"), *read_log(text, "t.arc")), {}, Job())
        check_document([judgement], [lambda *_: ""])
    return judgement.verdict, sum(calls)


@pytest.mark.parametrize("name", LARGE)
def test_work_grows_with_the_input(name):
    write, verdict = LARGE[name]
    small = checked(write(120))
    large = checked(write(600))
    assert (small[0], large[0]) == (verdict, verdict)
    assert large[1] < 6 * small[1]


@given(st.integers())
def test_skipping_stretches_changes_no_finding(seed):
    functions = functions_in("\n".join(correct_program(seed, BUILTIN_RULES, steps=10)))
    rng = random.Random(seed)
    kinds = Mutation.DROP_RELEASE, Mutation.EARLY_RELEASE
    versions = [mutant for kind in kinds for mutant in mutants(kind, functions["f"])]
    for function in [functions["f"], *rng.sample(versions, min(4, len(versions)))]:
        results = []
        for short in (0, 10**6):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(survey, "SHORT", short)
                found = Checker(Scope(functions | {"f": function})).run()["f"]
            faults = [finding for finding in found if finding.severity == "fault"]
            results.append({finding.kind for finding in faults})
            for finding in faults:
                assert (finding.path[0], finding.path[-1]) == (function.entry, function.block_at(finding.row).id)
                assert all(b in function.by_id[a].terminator.targets for a, b in pairwise(finding.path))
        assert results[0] == results[1]


def test_a_leak_at_an_exit_inside_a_skipped_stretch(cli, write):
    unwinds = "%5: int = Invoke @abs(%0 [own]) normal bb1 unwind bb2; bb2:; Resume; bb1:"
    text = whole('%2: str = "text"', diamonds(50), unwinds, diamonds(50).replace("bb", "bb777"), "RcDec %2")
    (finding,) = cli("check", write("a.arc", text), "--json").json["findings"]
    assert (finding["kind"], finding["instruction"], len(finding["path"])) == ("leak", "Resume", 102)


@pytest.mark.parametrize(
    "start", ['AIMS phase checkpoint function="', 'ContractCoherenceViolation { func_name: "f", mismatches: [']
)
def test_a_line_of_unfinished_events_is_read_once(start):
    began = time.process_time()
    assert checked(whole() + "error[E5001]: " + start * 30_000)[0] == "unverified"
    assert time.process_time() - began < 5
