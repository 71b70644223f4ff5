import pytest

from arctui.analysis.scope import Scope
from arctui.analysis.structure import check_structure
from arctui.ir.cfg import reverse_postorder
from tests.helpers import function

INVOKE = "%1: int = Invoke @g() normal bb1 unwind bb2"


@pytest.mark.parametrize(
    ("body", "undefined"),
    [
        ("%2: int = %1; %1: int = 1; Return %2", [1]),
        ("Branch %0 ? bb1 : bb2; bb1:; %1: int = 1; Jump bb2; bb2:; Return %1", [1]),
        ("Branch %0 ? bb1 : bb2; bb1:; %1: int = 1; Jump bb3; bb2:; %1: int = 2; Jump bb3; bb3:; Return %1", []),
        (f"{INVOKE}; bb1:; Return %1; bb2:; Resume", []),
        (f"{INVOKE}; bb1:; Resume; bb2:; Return %1", [1]),
        # A loop with two ways in, of which only one defines the variable.
        ("Branch %0 ? bb3 : bb1; bb1:; %1: int = 1; Jump bb2; bb2:; %2: int = %1; Jump bb3; bb3:; Jump bb2", [1]),
    ],
)
def test_every_way_to_a_use_must_pass_a_definition(body, undefined):
    parsed = function(body, "%0: bool [own]")
    assert [finding.var for finding in check_structure(parsed, reverse_postorder(parsed), Scope({}))] == undefined
