"""Which function is blamed, when a pass has broken several."""

import pytest

from tests.helpers import arc
from tests.samples import LEAK

TEXT = '%0: str [FatVal] = "a string that is too long to be inline"'
END = "%9: () [Scalar] = (); Return %9"
LEAKS = f"{TEXT}; {END}"
LEAKS_IF_FALSE = f"""{TEXT}; %1: int [Scalar] = 1; %2: int [Scalar] = %1 * %1; %3: bool [Scalar] = %1 == %2
Branch %3 ? bb1 : bb2
bb1:; RcDec %0 [FatPtr]; {END}
bb2:; %8: () [Scalar] = (); Return %8"""
LEAKS_NO_MEMORY = f'%0: str [FatVal] = "short"; {END}'
CALLS = "%1: () [Scalar] = Apply @other(); "


@pytest.mark.parametrize(
    ("other", "main", "blamed"),
    [
        (LEAKS, LEAKS, "main"),
        (LEAKS, CALLS + END, "other"),
        (LEAKS_IF_FALSE, CALLS + LEAKS, "main"),
        (LEAKS_NO_MEMORY, CALLS + LEAKS, "main"),
    ],
    ids=["never called", "called", "its faulty path is not taken", "its fault is latent"],
)
def test_the_function_whose_fault_the_run_met_is_blamed(cli, toolchain, other, main, blamed):
    final = arc(other, name="other") + "\n" + arc(main, name="main")
    lowered = final.replace("    RcDec %0 [FatPtr]\n", "")
    toolchain.script(lowered=lowered, final=final, interpreter={"stdout": ""}, aot=LEAK | {"stdout": ""})
    assert cli("dual", toolchain.source, "--json").json["cause"]["function"] == blamed
