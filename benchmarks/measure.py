"""Medians of wall time, and peak memory, for commands with and without a terminal."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.terminal import Terminal

ARCTUI = str(Path(sys.executable).with_name("arctui"))
RUNS = 3
PRESSES = 15
PATIENCE = 60
# A child's peak memory starts from its parent's, so the parent has to be small.
_LAUNCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, code)
"""


class Cost(NamedTuple):
    seconds: float
    mib: float = 0


def median_cost(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def _words(command):
    return [ARCTUI, *command.split()] if isinstance(command, str) else [str(word) for word in command]


def headless(command, runs=RUNS, before=lambda: None):
    """A string is arctui's arguments; a list is any command."""
    costs = []
    for _ in range(runs):
        before()
        report = subprocess.run([sys.executable, "-S", "-c", _LAUNCH, *_words(command)], capture_output=True, text=True)
        seconds, kib, code = map(float, report.stdout.split())
        if code not in (0, 1, 3):
            raise RuntimeError(f"{command} failed: {report.stderr}")
        costs.append(Cost(seconds, kib / 1024))
    return median_cost(costs)


def _open(command, ready):
    pane = Terminal(_words(command))
    try:
        return pane, pane.press("Enter", re.compile(ready).search, PATIENCE) / 1000
    except TimeoutError:
        screen = pane.screen()
        pane.close()
        raise TimeoutError(f"{command} never showed {ready}:\n{screen}") from None


def first_paint(command, ready, runs):
    costs = []
    for _ in range(runs):
        pane, seconds = _open(command, ready)
        pane.sample_memory()
        pane.close()
        costs.append(Cost(seconds, pane.peak_kib / 1024))
    return median_cost(costs)


def after_opening(command, ready, *acts, setup="", settle=1.0):
    """The time from each act to the next change on screen. An act is keys taken in turn, or a function."""
    pane, _ = _open(command, ready)
    try:
        pane.settle(settle)
        if setup:
            pane.ask(f"send-keys {setup}")
            pane.settle(settle)
        pane.with_colour = True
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


def growth_over_saves(command, ready, save, saves):
    """MiB resident after a tenth of the saves, and after all of them."""
    pane, _ = _open(command, ready)
    try:
        sizes = []
        for turn in range(1, saves + 1):
            pane.wait(save(turn), PATIENCE)
            if turn in (saves // 10, saves):
                pane.settle(0.5)
                sizes.append(_program_in(pane).memory_info().rss / 2**20)
        return sizes
    finally:
        pane.close()


def idle_share(command, ready, seconds=5):
    """The part of one core that a command takes once it has nothing to do."""
    pane, _ = _open(command, ready)
    try:
        program = _program_in(pane)
        while program.cpu_percent(1) > 50:
            pass
        pane.settle(2)
        return program.cpu_percent(seconds) / 100
    finally:
        pane.close()


def _program_in(pane):
    return psutil.Process(pane.pid).children()[0]


def in_browser(report):
    """From asking Chromium for a report until its first pass is drawn."""
    from playwright.sync_api import sync_playwright  # noqa: PLC0415 - it may not be installed

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        timings = []
        for page in (browser.new_page() for _ in range(RUNS)):
            start = time.perf_counter()
            page.goto(Path(report).resolve().as_uri())
            page.wait_for_selector("#code .row")
            timings.append(time.perf_counter() - start)
    return Cost(median(timings))
