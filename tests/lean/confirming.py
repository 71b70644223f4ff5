"""Hold the copy hints for `copies.lean` against what `dbgTraceIfShared` says when it runs."""

import re
import subprocess
from collections import Counter
from pathlib import Path

from arctui.analysis.findings import FindingKind
from arctui.blame.judge import Judgement
from arctui.engines.protocol import Options
from arctui.support.job import Job
from arctui.targets.target import Target

PROGRAM = Path(__file__).with_name("copies.lean")
_WATCH = re.compile(r'dbgTraceIfShared "(\w+)" ')


def cases():
    return set(_WATCH.findall(PROGRAM.read_text()))


def unwatched():
    """The programs as a user would write them."""
    return _WATCH.sub("", PROGRAM.read_text()).replace("simp [dbgTraceIfShared]", "simp")


def copies_made():
    """How often each case's update finds its value shared."""
    done = subprocess.run(["lean", "--run", PROGRAM], capture_output=True, text=True, check=True)
    return Counter(re.findall(r"(?m)^shared RC (\w+)", done.stderr))


def hints_in(path):
    """Each with its case."""
    blamed = Judgement(Target(path, Options()).capture(Job()), {}, Job()).blamed
    hints = [each for each in blamed if each.finding.kind is FindingKind.COPY]
    return [(each.listing.dialect.written_as(each.history.name).partition(".")[0], each) for each in hints]


def tally(hints, made):
    """A hint is right if its case copies, and does so more than once just if the hint says that it is in a loop."""
    right = [case for case, hint in hints if made[case] and hint.finding.in_loop == (made[case] > 1)]
    wrong = [case for case, hint in hints if not made[case] or hint.finding.in_loop != (made[case] > 1)]
    return {"right": sorted(right), "wrong": sorted(wrong), "missed": sorted(made.keys() - set(right))}
