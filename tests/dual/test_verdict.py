import pytest

from arctui.dual.verdict import compare
from arctui.engines.runs import Limit, MemoryFault, Run
from arctui.machine.endings import Ending
from arctui.report.outputs import Transcript

QUICK = Run(Ending.RETURNED, 0, seconds=0.1)
SLOW = Run(Ending.RETURNED, 0, seconds=0.11)
HUNG = Run(Ending.TIMEOUT, None, seconds=10)
SEGFAULT = Run(Ending.CORRUPTION, 139, "garbage\n")
OVERFLOWED = Run(Ending.LIMIT, 139, limit=Limit.STACK)
WROTE_PAST = Run(Ending.CORRUPTION, 0, "other\n", faults=[MemoryFault(Ending.CORRUPTION, "invalid write")])


@pytest.mark.parametrize(
    ("interpreter", "aot", "verdict"),
    [
        (QUICK, HUNG, "mismatch"),
        (HUNG, QUICK, "mismatch"),
        (SLOW, HUNG, "timeout"),
        (HUNG, HUNG, "timeout"),
        (HUNG, SEGFAULT, "timeout"),
        (QUICK, SEGFAULT, "memory-fault"),
        (QUICK, OVERFLOWED, "mismatch"),
        (OVERFLOWED, OVERFLOWED, "unsupported"),
        (QUICK, WROTE_PAST, "memory-fault"),
    ],
)
def test_sides_that_do_not_end_well(interpreter, aot, verdict):
    assert compare(interpreter, aot)[0] == verdict


def test_long_output_keeps_both_ends_of_both_streams():
    def numbered(word):
        return "".join(f"{word} {number}\n" for number in range(100))

    lines = Transcript.of(Run(Ending.PANICKED, 1, numbered("out"), numbered("err"))).brief(None, 2)
    shown = [entry.text.strip() for entry in lines]
    assert shown == ["out 0", "… 98 lines left out", "out 99", "err 0", "… 98 lines left out", "err 99"]
