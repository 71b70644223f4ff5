import pytest

from arctui.engines.runs import Run
from arctui.machine.endings import Ending
from arctui.ori.driver.main_value import without_printed_unit


@pytest.mark.parametrize(
    ("interpreted", "compiled", "own"),
    [("a\n()\n", "a\n", "a\n"), ("()\n", "()\n", "()\n"), ("()\n()\n", "()\n", "()\n"), ("f()\n", "", "f()\n")],
)
def test_the_unit_that_a_void_main_gives_is_no_output(interpreted, compiled, own):
    assert without_printed_unit(Run(Ending.RETURNED, 0, interpreted), Run(Ending.RETURNED, 0, compiled)).stdout == own


@pytest.mark.parametrize("february", ["real"], indirect=True)
def test_a_main_that_ends_in_unit_matches(cli, february, write):
    assert (
        cli("dual", write("a.ori", '@main () -> void = { print(msg: "a"); () }'), "--json").json["verdict"] == "match"
    )
