"""What each screen and report must show at any size: its verdict, and the evidence for it."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from tests import suites
from tests.helpers import SAMPLES
from tests.samples import HELLO, LEAK, LLVM, PARCELS, TOUR


class Scene(NamedTuple):
    arguments: tuple
    verdict: str
    evidence: str
    """A pattern."""


def step(write, toolchain):
    return Scene(("step", TOUR, "--engine", "builtin", "--plant", "drop-release"), "✗ leak in @visit", "◂ release of")


def diff(write, toolchain):
    faults = SAMPLES / "faults"
    arguments = "diff", faults / "one-arm-forgets.good.arc", faults / "one-arm-forgets.bad.arc"
    return Scene(arguments, "differ", r"RcDec %\d")


def run(write, toolchain):
    arguments = "run", write("parcels.ori", PARCELS), "--engine", "builtin", "--plant", "drop-retain", "--debug"
    return Scene(arguments, "✗ ", r"stopped .*RcDec %\d")


def wrong_result(write, toolchain):
    arguments = "dual", write("parcels.ori", PARCELS), "--engine", "builtin", "--plant", "swap-branch"
    return Scene(arguments, "✗ mismatch, from merge_blocks", r"Branch %\d+ \? bb\d+ : bb\d+")


def leak(write, toolchain):
    arguments = "dual", TOUR, "--engine", "builtin", "--plant", "drop-release"
    return Scene(arguments, "✗ memory-fault, from realize_rc_reuse", "never freed")


def audit(write, toolchain):
    findings = ["codegen audit: error: [_ori_main] `ori_str_rc_dec` on `s` twice"]
    toolchain.script(aot={"stdout": HELLO + "more\n"}, llvm=LLVM, audit=findings)
    return Scene(("dual", toolchain.source), "✗ mismatch, from code generation", r"error +_ori_main")


def suite(write, toolchain):
    tests = [("fine", suites.PASSES), ("differs", suites.Body("()", {}, {"fails": "another total"}))]
    toolchain.script(**suites.script_of(tests))
    toolchain.source.write_text(suites.source_of(tests))
    return Scene(("dual", toolchain.source), "✗ mismatch", r"mismatch +differs")


def review(write, toolchain):
    corpus = shutil.copytree(SAMPLES / "snapshots", write("a", "").parent / "snapshots")
    return Scene(("review", corpus, "--engine", "builtin", "--plant", "drop-release"), "add a fault", "clean → fault")


def false_admission(write, toolchain):
    toolchain.script(aot=LEAK)
    corpus = write("checkout/corpus/a.ori", toolchain.source.read_text()).parent
    return Scene(("census", corpus), "✗ 1 of 1 case at fault", r"memory-fault: leak +1 case")


SCENES = [step, diff, run, wrong_result, leak, audit, suite, review, false_admission]


def picture_path(name):
    """Where to keep a picture of what was tested, if any is wanted."""
    folder = os.environ.get("ARCTUI_PICTURES")
    return Path(folder, name) if folder else None
