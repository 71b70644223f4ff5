from arctui.ir import ops
from arctui.mutate.faults import Mutation, mutants
from tests.helpers import function


def test_an_early_release_stays_above_a_call_that_leads_to_its_own_block():
    loop = "Jump bb1; bb1:; RcDec %0; %1: int = Invoke @g(%0 [borrow]) normal bb1 unwind bb2; bb2:; Resume"
    (mutant,) = mutants(Mutation.EARLY_RELEASE, function(loop, "%0: str [own]"))
    assert [type(instr) for instr in mutant.by_id[1].instrs] == [ops.RcDec, ops.Invoke]
