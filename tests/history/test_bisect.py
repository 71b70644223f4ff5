"""The manual's recipe, as it is printed."""

import json
import re
import subprocess

from tests.helpers import ROOT
from tests.repositories import Repo, needs_git
from tests.samples import LEAK
from tests.standins import FINAL, LOWERED, SOURCE

BUILDS = {
    "oldest": {},
    "does not build": None,
    "refuses the program": {"build": {"stderr": "error[E2001]: type mismatch\n", "code": 1}},
    "verifies nothing": {"interpreter": {"flood": True}, "aot": {"flood": True}},
    "last good": {},
    "first bad": {"aot": LEAK},
}


def test_the_recipe_finds_the_first_bad_build_and_skips_those_that_say_nothing(toolchain, write, monkeypatch):
    needs_git(monkeypatch)
    (recipe,) = re.findall(r"(?s)```sh\n(#!/bin/sh.*?)```", (ROOT / "docs/history.md").read_text())
    script = write("bisect.sh", recipe)
    program = write("program.ori", SOURCE)
    repo = Repo(toolchain.root)
    ids = {}
    for subject, behaviour in BUILDS.items():
        usual = {"era": "latest", "lowered": LOWERED, "final": FINAL}
        text = None if behaviour is None else json.dumps(usual | behaviour)
        ids[subject] = repo.commit(subject, {"behaviour.json": text})
    command = ["sh", script, program, "cp", "behaviour.json", toolchain.state / "script.json"]
    repo.git("bisect", "start", ids["first bad"], ids["oldest"])
    repo.git("bisect", "run", *command)
    marks = {subject: mark for mark, subject in re.findall(r"(?m)^# (.*?): \[\w+\] (.*)", repo.git("bisect", "log"))}
    assert (marks["first bad"], marks["last good"]) == ("first bad commit", "good")
    # The search need not visit each of them.
    for subject in ("does not build", "refuses the program", "verifies nothing"):
        if marks.get(subject) != "skip":
            repo.git("checkout", ids[subject])
            assert subprocess.run(command, cwd=repo.root, capture_output=True).returncode == 125
    repo.git("checkout", ids["first bad"])
    assert subprocess.run(command, cwd=repo.root, capture_output=True).returncode == 1
