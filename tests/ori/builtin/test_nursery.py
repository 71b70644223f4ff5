import os
import signal
import subprocess
import sys

import psutil
import pytest

from arctui.ori.builtin.front import check_source, lower
from arctui.ori.builtin.llvm import nursery
from arctui.ori.builtin.llvm.emit import emit_module
from arctui.ori.builtin.llvm.launch import NativeJob, run_native
from arctui.ori.builtin.pipeline import run_passes
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.process import Stop

PRINTS = '@main () -> int = { print(msg: "a string that lives on the heap" + "!"); 3 }'
SPINS = "@main () -> void = loop { () }"


def task(source, **changes):
    functions = run_passes(lower(check_source(source, Job())), Job()).functions
    return NativeJob(list(functions.values()), emit_module(functions), [], **{"in_bulk": True, **changes})


def nurseries():
    return [child for child in psutil.Process().children() if nursery.__name__ in child.cmdline()]


@pytest.fixture(autouse=True)
def none_left():
    nursery._stop_idle()
    yield
    nursery._stop_idle()


def test_one_process_starts_every_run_and_gives_what_a_fresh_one_does():
    alone = run_native(task(PRINTS, in_bulk=False), 30, Job()).outcome
    assert nurseries() == []
    assert [run_native(task(PRINTS), 30, Job()).outcome for _ in range(2)] == [alone, alone]
    assert (alone.exit_code, len(nurseries())) == (3, 1)


def test_a_run_that_is_stopped_takes_its_nursery_with_it():
    assert run_native(task(SPINS), 0.3, Job()) is Stop.TIMEOUT
    assert nurseries() == []
    assert run_native(task(PRINTS), 30, Job()).outcome.exit_code == 3


def test_an_error_in_one_run_is_told_and_spares_the_next():
    with pytest.raises(ArctuiError, match="KeyError"):
        run_native(task(PRINTS, entries=["absent"]), 30, Job())
    assert run_native(task(PRINTS), 30, Job()).outcome.exit_code == 3


def test_nothing_outlives_a_killed_arctui():
    script = f"from {__name__} import *; run_native(task(SPINS), 60, Job())"
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        descendants = []
        while len(descendants) < 2 and parent.poll() is None:
            psutil.wait_procs([psutil.Process(parent.pid)], 0.05)
            descendants = psutil.Process(parent.pid).children(recursive=True)
        os.kill(parent.pid, signal.SIGKILL)
    _, alive = psutil.wait_procs(descendants, 0.5)
    assert len(descendants) == 2
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
