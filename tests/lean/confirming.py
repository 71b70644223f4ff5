"""Hold the copy hints for the programs in `copies/` against what `dbgTraceIfShared` says when they run.

Each namespace is one case. Its update is watched by a `dbgTraceIfShared` with the case's name, and `main` gives it
values that nothing else holds. Its hint belongs on the line that ends in `-- here`.
"""

import re
import subprocess
from collections import Counter
from pathlib import Path

from arctui.analysis.findings import FindingKind
from arctui.blame.judge import Judgement
from arctui.engines.protocol import Options
from arctui.support.job import Job
from arctui.targets.target import Target

PROGRAMS = sorted(Path(__file__).with_name("copies").glob("*.lean"))
OUTCOMES = ("right", "wrong", "misplaced", "unreached", "missed")
_UNREACHED = {"guardedCallee"}
"""Its callee is given a shared array, and updates it only for data that this run does not have."""
_WATCH = re.compile(r'dbgTraceIfShared "(\w+)" ')


def cases(program):
    return set(_WATCH.findall(program.read_text()))


def unwatched(program):
    """As a user would write it."""
    return _WATCH.sub("", program.read_text()).replace("simp [dbgTraceIfShared]", "simp")


def copies_made(program):
    """How often each case's update finds its value shared."""
    done = subprocess.run(["lean", "--run", program], capture_output=True, text=True, check=True)
    return Counter(re.findall(r"(?m)^shared RC (\w+)", done.stderr))


def tally(path, made):
    """The cases with each outcome. A hint must say "in a loop" just if its case copies more than once."""
    lines = path.read_text().split("\n")
    outcomes = {outcome: [] for outcome in OUTCOMES}
    unhinted = set(made)
    for hint in Judgement(Target(path, Options()).capture(Job()), {}, Job()).blamed:
        if hint.finding.kind is not FindingKind.COPY:
            continue
        case = hint.listing.dialect.written_as(hint.history.name).partition(".")[0]
        unhinted.discard(case)
        if not made[case] or hint.finding.in_loop != (made[case] > 1):
            outcome = "unreached" if case in _UNREACHED else "wrong"
        else:
            outcome = "right" if lines[hint.listing.file_line(hint.row) - 1].endswith("-- here") else "misplaced"
        outcomes[outcome].append(case)
    return {**outcomes, "missed": sorted(unhinted)}
