import json
from itertools import pairwise

import pytest

from arctui.blame.execution import Execution
from arctui.dual.parting import find_parting
from arctui.engines.protocol import Options
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import arc
from tests.samples import TOUR

COUNTING = """
%0: int [Scalar] = 0; Jump bb1(%0)
bb1: (%1: int)
%2: int [Scalar] = 3; %3: bool [Scalar] = %1 < %2; Branch %3 ? bb2 : bb3
bb2:
%4: int [Scalar] = 1; %5: int [Scalar] = %1 + %4; %6: int [Scalar] = %1 * %1; Jump bb1(%5)
bb3:
Return %1
"""
SIZED = """@size (n: int) -> str = if n > 2 then "big" else "small";
@main () -> void = for n in [1, 5] do print(msg: size(n: n));
"""


@pytest.fixture
def parting(write):
    def between(before, after):
        paths = write("a.arc", arc(before, returns="int", name="main")), write("b.arc", arc(after, "", "int", "main"))
        old, new = (Execution(Target(path, Options()).capture(Job()).programs[0]) for path in paths)
        return find_parting(old, new, ["main"], (), Job())

    return between


def test_a_value_parts_on_the_first_turn_on_which_it_differs(parting):
    found = parting(COUNTING, COUNTING.replace("%1 * %1", "%1 + %1"))
    assert (found.kind, found.turn, found.before, found.after) == ("value", 2, "1", "2")
    assert found.instruction.endswith("%1 + %1")


def test_a_branch_is_named_by_the_blocks_of_the_newer_side(parting):
    swapped = COUNTING.replace("bb2 : bb3", "bb3 : bb2").replace("bb2", "bb7").replace("bb3", "bb8")
    found = parting(COUNTING, swapped)
    assert (found.kind, found.turn, found.before, found.after) == ("branch", 1, "bb7", "bb8")


def test_what_a_pass_adds_or_reorders_is_no_parting(parting):
    product = "%6: int [Scalar] = %1 * %1; "
    moved = COUNTING.replace(product, "").replace("%4: int [Scalar] = 1; ", f"{product}%4: int [Scalar] = 1; ")
    assert parting(COUNTING, moved.replace("Return", "%9: int [Scalar] = 9; Return")) is None


def test_strings_are_compared_whole(write):
    def execution(name, ending):
        source = write(name, f'@main () -> void = print(msg: "{"long " * 20}{ending}");')
        return Execution(Target(source, Options(engine="builtin")).capture(Job()).programs[0])

    found = find_parting(execution("a.ori", "x"), execution("b.ori", "y"), ["main"], (), Job())
    assert found.kind == "value"


def test_no_sound_pass_parts_the_runs():
    program = Target(TOUR, Options()).capture(Job()).programs[0]
    executions = [Execution(program, "main", phase) for phase in program.phases_with_ir]
    for before, after in pairwise(executions):
        assert find_parting(before, after, before.functions.keys() & after.functions.keys(), (), Job()) is None


def test_dual_names_the_branch_and_a_recording_keeps_it(cli, write, tmp_path):
    source, saved = write("sized.ori", SIZED), tmp_path / "run.json"
    ran = cli("dual", source, "--engine", "builtin", "--plant", "swap-branch", "--json", "--save", saved)
    cause = json.loads(ran.out)["cause"]
    assert (cause["phase"], cause["parting"]["kind"]) == ("merge_blocks", "branch")
    assert cause["parting"]["instruction"] in cli("dual", saved).out
