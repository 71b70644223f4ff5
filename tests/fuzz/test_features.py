import pytest

from arctui.engines.runs import Crash, Run
from arctui.fuzz.features import refused_features
from arctui.machine.endings import Ending
from arctui.ori.fuzzing.support import OriFuzzSupport
from arctui.support.errors import ArctuiError
from arctui.support.job import Job


class Interpreter:
    def __init__(self, endings):
        self.endings = endings
        self.runs = 0

    def interpret(self, source, settings, job):
        self.runs += 1
        text = source.read_text()
        return next((run for word, run in self.endings.items() if word in text), Run(Ending.RETURNED, 0))


def refused(interpreter):
    return refused_features(OriFuzzSupport(), interpreter, ".ori", Job())


def test_a_compiler_that_takes_everything_is_asked_once():
    interpreter = Interpreter({})
    assert (refused(interpreter), interpreter.runs) == ([], 1)


def test_what_is_refused_is_left_out_and_what_crashes_is_kept():
    endings = {
        "while": Run(Ending.COMPILE_ERROR, None),
        ".reverse()": Run(Ending.PANICKED, 1),
        "recurse(": Run(Ending.CRASHED, 101, crash=Crash("it fell over")),
    }
    assert refused(Interpreter(endings)) == ["while", "list reverse"]


def test_a_compiler_that_runs_nothing_is_an_error():
    with pytest.raises(ArctuiError, match="only prints: no library"):
        refused(Interpreter({"@main": Run(Ending.COMPILE_ERROR, None, message="no library")}))
