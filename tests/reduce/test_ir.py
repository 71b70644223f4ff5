"""Reducing IR: it stays well formed, and its fault stays the same one."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arctui.blame.judge import Judgement
from arctui.engines.protocol import Options
from arctui.mutate.faults import Mutation, mutants
from arctui.ori.dialect.log import read_log
from arctui.reduce.ir_probe import IrProbe
from arctui.reduce.model import NothingToKeep, ReduceRequest
from arctui.reduce.reducer import reduce
from arctui.reduce.scratch import Scratch
from arctui.reduce.search import Trial
from arctui.reduce.signature import signatures_of
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import SAMPLES, arc

LONG = '"a string that is too long to be inline"'


def reduced(path, options=None, **asked):
    return reduce(ReduceRequest(Target(path, options or Options()), cores=1, **asked), Job())


def judged(path):
    return Judgement(Target(path, Options()).capture(Job()), {}, Job())


@pytest.mark.parametrize("path", sorted((SAMPLES / "faults").glob("*.bad.arc")), ids=lambda path: path.name)
def test_each_sample_keeps_its_fault_and_gains_no_other(path, write):
    found = reduced(path)
    after = signatures_of(judged(write("out.arc", found.text)))
    assert found.signature in after
    assert set(after) <= set(signatures_of(judged(path)))
    assert found.after.tokens <= found.before.tokens


@pytest.mark.parametrize("plant", ["drop-retain", "double-release", "early-release"])
def test_a_sources_ir_is_cut_to_a_few_lines_at_the_same_pass(plant, write):
    found = reduced(SAMPLES / "tour.ori", Options(engine="builtin", plant=f"{plant}@merge_blocks"), as_ir=True)
    assert found.before.lines > 100
    assert found.after.lines < 30
    assert " in merge_blocks: " in found.signature
    assert signatures_of(judged(write("out.arc", found.text)))[0] == found.signature
    assert found.text.startswith("// arctui rules: builtin\n// reduced by arctui, from IR of: builtin")


def test_ir_that_is_already_small_keeps_the_phase_that_its_name_gave(write):
    leaks = arc("%1: () [Scalar] = (); Return %1", "%0: str [own]")
    found = reduced(write("a.f.merge_blocks.after.arc", leaks))
    assert found.signature == "leak in merge_blocks: string at Return"
    assert signatures_of(judged(write("out.arc", found.text))) == [found.signature]


def test_a_leak_is_not_traded_for_one_that_dropping_a_release_would_make(write):
    balanced = f"%1: str [FatVal] = {LONG}; RcInc %1 [FatPtr]; RcDec %1 [FatPtr]; RcDec %1 [FatPtr]"
    text = arc(f"{balanced}; RcInc %0 [FatPtr]; %2: () [Scalar] = (); Return %2", "%0: str [borrow]")
    found = reduced(write("a.arc", text))
    assert "RcInc %0" in found.text
    assert "[borrow]" in found.text
    assert LONG not in found.text


def test_a_try_fails_if_the_original_repair_no_longer_mends_it():
    path = SAMPLES / "faults/one-arm-forgets.bad.arc"
    leaks = arc("%1: () [Scalar] = (); Return %1", "%0: str [own]")
    sound = arc("RcDec %0 [FatPtr]; %1: () [Scalar] = (); Return %1", "%0: str [own]")
    probe = IrProbe("leak in final: string at Return", "f", False, Scratch(Path("a.arc")), Target(path, Options()), {})
    assert probe.holds(Trial(leaks, mended=sound), Job())
    assert not probe.holds(Trial(leaks, mended=leaks), Job())


def test_a_fault_with_no_repair_is_kept(write):
    text = arc(
        f"%0: str [FatVal] = {LONG}; %1: int [Scalar] = 1; RcDec %0 [FatPtr]; %2: int [Scalar] = %1 + %9; Return %2",
        returns="int",
    )
    found = reduced(write("a.arc", text))
    assert found.signature == "structure in final: _ is never defined"
    assert " + " in found.text
    assert LONG not in found.text


def test_a_function_or_a_signature_chooses_among_faults(write):
    leaks = arc("%1: () [Scalar] = (); Return %1", "%0: str [own]", name="leaks")
    twice = arc("RcDec %0 [FatPtr]; RcDec %0 [FatPtr]; %1: () [Scalar] = (); Return %1", "%0: str [own]", name="twice")
    path = write("a.arc", f"{leaks}\n{twice}")
    assert reduced(path).others == ("double-free in final: string at RcDec",)
    for asked in ({"function": "@twice"}, {"signature": "double-free"}):
        assert "@leaks" not in reduced(path, **asked).text
    with pytest.raises(NothingToKeep, match="it shows:\n  leak in final"):
        reduced(path, signature="use-after-free")


def test_a_long_chain_of_branches_takes_few_tries(write):
    def diamond(at):
        first = 3 * at
        arms = (f"bb{first + arm}:; RcInc %0 [FatPtr]; RcDec %0 [FatPtr]; Jump bb{first + 3}" for arm in (1, 2))
        return f"Branch %1 ? bb{first + 1} : bb{first + 2}; {'; '.join(arms)}; bb{first + 3}:"

    text = arc("; ".join([*map(diamond, range(60)), "Return %1"]), "%0: str [own], %1: bool [own]", "bool")
    found = reduced(write("a.arc", text))
    assert found.after.lines < 8
    assert found.attempts < 40


def test_a_log_gives_bare_ir():
    found = reduced(SAMPLES / "rename.log")
    assert (found.signature, found.function) == ("use-after-free in final: string at Return", "rename")
    assert found.after.lines <= 6


@pytest.fixture(scope="module")
def tour():
    capture = Target(SAMPLES / "tour.ori", Options(engine="builtin")).capture(Job())
    return [listing.function for listing in capture.programs[0].at().values()]


@settings(max_examples=12)
@given(seed=st.integers(0, 2**32))
def test_any_planted_fault_ends_small_and_well_formed(tour, tmp_path_factory, seed):
    planted = [(at, mutant) for at, each in enumerate(tour) for kind in Mutation for mutant in mutants(kind, each)]
    at, mutant = random.Random(seed).choice(planted)
    path = tmp_path_factory.mktemp("ir") / "a.arc"
    path.write_text(
        "// arctui rules: builtin\n" + "\n".join(each.text() for each in [*tour[:at], mutant, *tour[at + 1 :]])
    )
    if not judged(path).faults:
        return
    found = reduced(path)
    path.write_text(found.text)
    after = signatures_of(judged(path))
    assert found.signature in after
    assert not any(each.startswith("structure") for each in after)
    assert found.after.lines < 30
    assert not read_log(found.text, "a.arc")[1]
