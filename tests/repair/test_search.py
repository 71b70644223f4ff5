"""Which edits are found. Each test's IR is checked again with them made."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from arctui.analysis.checker import Checker
from arctui.analysis.findings import verdict_of
from arctui.analysis.scope import Scope
from arctui.ir.vocabulary import Note
from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.rules import OF_SOME_VERSION, OF_THE_BUILTIN_ENGINE
from arctui.repair import effort
from arctui.repair.effort import Effort
from arctui.repair.model import Failure
from arctui.repair.program import mend
from arctui.report.repairs import advice
from arctui.support.job import Job
from benchmarks import repairs as benchmark
from tests.helpers import SAMPLES, arc
from tests.work import counting_calls

LEDGER = Path(__file__).parent / "ledger"
TEXT = '%1: str [FatVal] = "a text that is too long to be inline"'
READ = "%9: int [Scalar] = Apply @len(%1 [borrow])"
FLAG = "%0: bool [own]"


def functions_of(text):
    (program,), _ = read_log(text, "t.arc")
    return {name: listing.function for name, listing in program.at().items()}


def mended(functions, rules=OF_THE_BUILTIN_ENGINE, name="f"):
    return mend(Checker(Scope(functions, rules=rules)).run(), {}, [name], Effort(Job()))[name]


def repairs(body, params=FLAG, others=""):
    functions = functions_of(arc(body, params) + others)
    result = mended(functions)
    if isinstance(result, Failure):
        return result
    after = Checker(Scope(functions | {"f": result.function}, rules=OF_THE_BUILTIN_ENGINE)).run()
    assert verdict_of(after["f"]) == ("clean" if result.is_clean else "unverified")
    return [[advice(edit, functions["f"]) for edit in repair.edits] for repair in result.repairs]


ONE_EDIT = {
    "a missing release goes after the last use": (
        f"{TEXT}; {READ}; %2: int = 1; Return %0",
        "add `RcDec %1 [FatPtr]` before `%2: int = 1` in bb0",
    ),
    "or on the branch that has no use": (
        f"{TEXT}; Branch %0 ? bb1 : bb2; bb1:; RcDec %1 [FatPtr]; Return %0; bb2:; %2: int = 1; Return %0",
        "add `RcDec %1 [FatPtr]` before `%2: int = 1` in bb2",
    ),
    "one after a join does for two before it": (
        f"{TEXT}; Branch %0 ? bb1 : bb2; bb1:; {READ}; Jump bb3; bb2:; Jump bb3; bb3:; Return %0",
        "add `RcDec %1 [FatPtr]` before `Return %0` in bb3",
    ),
    "a view keeps its whole alive": (
        f"{TEXT}; %2: (str, int) [Aggregate] = Construct Tuple(%1, %0); %3: str [FatVal] = Project %2.0;"
        "%4: int [Scalar] = Apply @len(%3 [borrow]); Return %0",
        "add `RcDec %2 [AggFields]` before `Return %0` in bb0",
    ),
    "a second release goes": (f"{TEXT}; RcDec %1; RcDec %1; Return %0", "remove `RcDec %1` in bb0"),
    "a needless retain goes": (f"{TEXT}; RcInc %1; {READ}; RcDec %1; Return %0", "remove `RcInc %1` in bb0"),
    "an early release moves": (
        f"{TEXT}; RcDec %1; {READ}; Return %0",
        "move `RcDec %1` in bb0 to before `Return %0` in bb0",
    ),
    "so does one before its value's birth": (
        f"RcDec %1; {TEXT}; {READ}; Return %0",
        "move `RcDec %1` in bb0 to before `Return %0` in bb0",
    ),
    "a late retain moves": (
        f"{TEXT}; %2: [str] = Construct List(%1); RcDec %2; RcInc %1; Return %1",
        "move `RcInc %1` in bb0 to before `%2: [str] = Construct List(%1)` in bb0",
    ),
    "a count goes down": (f"{TEXT}; RcInc %1 x4; RcDec %1; Return %1", "change `RcInc %1 x4` in bb0 to `RcInc %1`"),
    "a count goes up": (
        f"{TEXT}; RcInc %1 x2; %2: [str] = Construct List(%1, %1, %1); RcDec %2; Return %1",
        "change `RcInc %1 x2` in bb0 to `RcInc %1 x3`",
    ),
    "a scalar needs no release": ("RcDec %0; Return %0", "remove `RcDec %0` in bb0"),
    "a moved field is left out": (
        f'{TEXT}; %2: str [FatVal] = "another"; %3: (str, str) [Aggregate] = Apply @pair(%1 [own], %2 [own]);'
        "%4: str [FatVal] = Project %3.0; Return %4",
        "add `rc_dec_partial %3 skip=[0]` before `Return %4` in bb0",
    ),
    "an iterator is dropped as others are": (
        "%1: [int] = Construct List(); %2: int [Scalar] = Apply @iter(%1 [own]);"
        "%3: int [Scalar] = Apply @__iter_next(%2 [own]); Branch %0 ? bb1 : bb2;"
        "bb1:; %4: () [Scalar] = Apply @ori_iter_drop(%2 [own]); Return %0; bb2:; Return %0",
        "add `%5: () [Scalar] = Apply @ori_iter_drop(%2 [own])` before `Return %0` in bb2",
    ),
}
PAIR = arc(
    "%2: (str, str) [Aggregate] = Construct Tuple(%0, %1); Return %2", "%0: str [own], %1: str [own]", name="pair"
)


@pytest.mark.parametrize("name", ONE_EDIT)
def test_one_edit(name):
    body, expected = ONE_EDIT[name]
    assert repairs(body, others=PAIR) == [[expected]]


@pytest.mark.parametrize(
    ("ty", "strategy"),
    [
        ("[int]", "HeapPtr"),
        ("str", "FatPtr"),
        ("(int) -> int", "Closure"),
        ("(str, int)", "AggFields"),
        ("str?", "InlineEnum"),
    ],
)
def test_a_new_op_has_the_strategy_of_its_type(ty, strategy):
    assert repairs("Return %0", f"{FLAG}, %1: {ty} [own]") == [
        [f"add `RcDec %1 [{strategy}]` before `Return %0` in bb0"]
    ]


def test_and_is_written_as_the_program_writes_its_own():
    other = arc("RcDec %1 [HeapPtr] [non-atomic]; Return %0", f"{FLAG}, %1: [int] [own]", name="g")
    ((edit,),) = repairs("Return %1", "%1: [int] [borrow]", other)
    assert edit.startswith("add `RcInc %1 [HeapPtr] [non-atomic]`")


def test_a_parameter_that_a_tail_call_redefines():
    body = (
        "Jump bb1(%1); bb1: (%5: str); %1: str [FatVal] = %5; %2: bool [Scalar] = Apply @is_empty(%1 [borrow]);"
        "Branch %2 ? bb2 : bb3; bb2:; Return %1;"
        f'bb3:; {READ}; %6: str [FatVal] = "another"; Jump bb1(%6)'
    )
    ((edit,),) = repairs(body, f"{FLAG}, %1: str [own]")
    assert edit.startswith("add `RcDec %1 [FatPtr]` before `%6")


def test_a_retarget_is_a_removal_and_an_addition():
    found = repairs(f'{TEXT}; %2: str [FatVal] = "another"; RcDec %2; RcDec %2; Return %0')
    assert [edit.split(" before")[0] for (edit,) in found] == ["remove `RcDec %2` in bb0", "add `RcDec %1 [FatPtr]`"]


def test_a_release_on_a_critical_edge_takes_two_ops():
    body = f"{TEXT}; Branch %0 ? bb1 : bb2; bb1:; %2: [str] = Construct List(%1); RcDec %2; Jump bb2; bb2:; Return %0"
    ((first, second),) = repairs(body)
    assert first == "add `RcDec %1 [FatPtr]` before `Return %0` in bb2"
    assert second == "add `RcInc %1 [FatPtr]` before `%2: [str] = Construct List(%1)` in bb1"


def test_each_independent_fault_of_one_value_has_its_own_repair():
    arms = "; ".join(f"bb{n}:; {READ.replace('%9', f'%1{n}')}; Return %0" for n in range(1, 6))
    switch = "Switch %0 [1 => bb1, 2 => bb2, 3 => bb3, 4 => bb4, default => bb5]"
    found = repairs(f"{TEXT}; {switch}; {arms}", "%0: int [own]")
    assert found == [[f"add `RcDec %1 [FatPtr]` before `Return %0` in bb{n}"] for n in range(1, 6)]


def test_a_fault_is_not_swapped_for_a_doubt():
    body = f"{TEXT}; RcDec %1; %2: int [Scalar] = Apply @mystery(%1 [borrow]); Return %0"
    assert repairs(body) is Failure.NOT_FOUND


def test_a_doubt_about_another_value_stays():
    body = f'{TEXT}; %2: str = "another"; %3: int [Scalar] = Apply @mystery(%2 [own]); Return %0'
    assert not mended(functions_of(arc(body, FLAG))).is_clean


def test_a_repair_must_pass_under_all_the_rules_that_are_open():
    call = "%3: int [Scalar] = Invoke @g(%1 [own]) normal bb1 unwind bb2; bb1:; Return %0; bb2:; Resume"
    text = arc(f'{TEXT}; %2: str = "another"; {call}', FLAG) + arc(
        "RcDec %0; %1: int = 1; Return %1", "%0: str [own]", name="g"
    )
    assert mended(functions_of(text), OF_SOME_VERSION) is Failure.OPEN_RULES


BOX = f"{TEXT}; %2: Box [RcPtr] = Construct Struct(Box)(%1, %0)"


def test_a_write_to_a_shared_value_is_not_made_to_look_unshared():
    body = f"{BOX}; RcInc %2; Set %2.1 = %0; %3: bool [Scalar] = Project %2.1; RcDec %2; RcDec %2; Return %3"
    assert repairs(body) is Failure.NOT_FOUND


def test_what_is_shared_answers_is_left_alone():
    ((edit,),) = repairs(f"{BOX}; RcInc %2; %3: bool [Scalar] = IsShared %2; RcDec %2; Return %3")
    assert edit.startswith("add `RcDec %2 [HeapPtr]`")


def test_a_new_retain_takes_away_the_note_that_a_write_is_unshared():
    body = "%1: [int] [RcPtr] = Construct List(); %2: [int] [RcPtr] = Apply @push(%1 [own], %0 [own]);"
    function = functions_of(arc(f"{body} {READ}; RcDec %1; Return %2", "%0: int [own]"))["f"]
    (block,) = function.blocks
    built, write, *rest = block.instrs
    noted = replace(block, instrs=(built, replace(write, note=Note.UNIQUE_WRITE), *rest))
    result = mended({"f": replace(function, blocks=(noted,))})
    assert [instr.note for _, instr in result.function.instrs if instr.note] == []


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(effort, "_FREE_TRIES", 1)
    monkeypatch.setattr(effort, "_SPARE_ROWS", 0)
    assert repairs(f"{TEXT}; RcDec %1; {READ}; Return %0") is Failure.CUT_SHORT


def each(count, text):
    return ";".join(text.format(n=n) for n in range(2, count + 2))


FLOODS = {
    "in-one-block": lambda n: each(n, '%{n}: str = "text"'),
    "in-a-chain": lambda n: each(n, '%{n}: str = "text"; RcDec %{n}; RcDec %{n}; Jump bb{n}; bb{n}:'),
    "long-lived": lambda n: (
        each(n, '%{n}: str = "text"') + ";" + each(n, "Branch %0 ? bb{n}1 : bb{n}2; bb{n}1:; Jump bb{n}2; bb{n}2:")
    ),
    "undefined": lambda n: each(n, "RcDec %{n}; Jump bb{n}; bb{n}:"),
}


@pytest.mark.parametrize("name", FLOODS)
def test_a_flood_of_faults_is_repaired_in_linear_work(name):
    def work(count):
        functions = functions_of(arc(f"{FLOODS[name](count)}; Return %0", FLAG))
        with counting_calls() as calls:
            result = mended(functions)
        assert len(result.repairs) == count
        return sum(calls)

    assert work(500) < 6 * work(100)


def test_a_sample_of_single_slips_is_repaired_to_run_as_before():
    programs = benchmark.subjects([LEDGER / "ledger.ori", *sorted(SAMPLES.rglob("*.ori"))])
    trials = [
        trial for trial in benchmark.trials(programs, 60, seed=1) if trial.result is not benchmark.Result.HARMLESS
    ]
    assert [(trial.result, trial.edits) for trial in trials] == [(benchmark.Result.RESTORED, 1) for _ in range(60)]
