"""What tells apart two failures with one signature, such as two wrong numbers.

Unlike a signature it is in the program's own terms, so it is compared only from one draft to the next.
"""

import re

from msgspec import Struct

from arctui.dual.model import DualRun
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import Run
from arctui.reduce.signature import of_main, of_test

_WORD = re.compile(r"[^\W\d]\w*")


class Sighting(Struct, frozen=True):
    """Where a text shows the signature."""

    first: str = ""
    """The first line that is printed wrongly, as it should be, or the name of the first test that fails."""
    count: int = 1
    """Of such lines or tests."""

    def follows(self, earlier: "Sighting") -> bool:
        """An edit may change the first, or take others away. If it did both, one of those might now be the first."""
        return self.first == earlier.first or self.count == earlier.count


def sighting_of(run: DualRun, signature: str) -> Sighting:
    if signature == of_main(run) and run.main.verdict is DualVerdict.MISMATCH:
        places = _wrong_lines(run.results.interpreter, run.results.aot)
    else:
        places = [pair.name for pair in run.results.tests if of_test(run, pair) == signature]
    return Sighting(places[0], len(places)) if places else Sighting()


def _wrong_lines(interpreter: Run | None, aot: Run | None) -> list[str]:
    """None where lines are missing or added, since it is then not known which stands for which."""
    if not interpreter or not aot:
        return []
    expected, actual = interpreter.stdout.split("\n"), aot.stdout.split("\n")
    if len(expected) != len(actual):
        return []
    return [right for right, printed in zip(expected, actual, strict=True) if right != printed]


def complaint_of(run: Run, source: str = "") -> frozenset[str]:
    """The words in which an interpreter says why it stopped, without those that it may have from `source`."""
    return frozenset(_WORD.findall(run.message.partition("\n")[0])).difference(_WORD.findall(source))
