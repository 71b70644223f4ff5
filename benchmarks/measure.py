"""Medians of wall time, and peak memory, for commands with and without a terminal."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.terminal import Pane

ARCTUI = str(Path(sys.executable).with_name("arctui"))
RUNS, PRESSES, PATIENCE = 3, 15, 60


class Cost(NamedTuple):
    seconds: float
    mib: float = 0


def _words(command):
    return [ARCTUI, *command.split()] if isinstance(command, str) else [str(word) for word in command]


def headless(command, runs=RUNS, before=lambda: None):
    """A string is arctui's arguments; a list is any command."""
    costs = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        process = subprocess.Popen(_words(command), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1, 3):
            raise RuntimeError(f"{command} failed")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return Cost(*map(median, zip(*costs, strict=True)))


def _open(command, ready):
    pane = Pane(_words(command))
    try:
        return pane, pane.press("Enter", re.compile(ready).search, PATIENCE) / 1000
    except TimeoutError:
        screen = pane.screen()
        pane.close()
        raise TimeoutError(f"{command} never showed {ready}:\n{screen}") from None


def first_paint(command, ready, runs=5, before=lambda: None):
    costs = []
    for _ in range(runs):
        before()
        pane, seconds = _open(command, ready)
        pane.sample_memory()
        pane.close()
        costs.append(Cost(seconds, pane.peak_kib / 1024))
    return Cost(*map(median, zip(*costs, strict=True)))


def after_opening(command, ready, *acts, setup="", settle=1.0):
    """The time from each act to the next change on screen. An act is keys taken in turn, or a function."""
    pane, _ = _open(command, ready)
    try:
        pane.settle(settle)
        if setup:
            pane.ask(f"send-keys {setup}")
            pane.settle(settle)
        timings = [median(_time(pane, act, turn) for turn in range(PRESSES)) for act in acts]
        pane.sample_memory()
        return [Cost(seconds, pane.peak_kib / 1024) for seconds in timings]
    finally:
        pane.close()


def _time(pane, act, turn):
    if callable(act):
        painted = act(turn)
        start = time.perf_counter()
        pane.wait(painted, PATIENCE)
        seconds = time.perf_counter() - start
    else:
        keys = act.split()
        seconds = pane.press(keys[turn % len(keys)], pane.screen().__ne__, PATIENCE) / 1000
    pane.settle(0.6 if callable(act) else 0.1)
    return seconds
