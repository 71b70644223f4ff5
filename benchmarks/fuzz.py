"""The fuzzer's three goals.

`python -m benchmarks.fuzz [planted|builtin|real]... [--seed N] [--keep DIR]` prints what each run finds, and exits 1 if
a goal is missed. `real` needs ARCTUI_ORI. It counts groups; whether they are distinct bugs takes reading their files.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from arctui.mutate.faults import Mutation

WITHIN = 50
QUIET_FOR = 5000
REAL_COUNT = 1000
BUGS = 8
LINES = 10


def fuzz(folder, seed, count, *more):
    before = os.times()
    command = [sys.executable, "-m", "arctui", "fuzz", "-o", folder, "--seed", seed, "--count", count, "--json", *more]
    found = json.loads(subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=False).stdout)
    if "error" in found:
        sys.exit(2)
    after = os.times()
    found["cpu"] = after.children_user + after.children_system - before.children_user - before.children_system
    return found


def planted(folder, seed):
    met = True
    for kind in Mutation:
        found = fuzz(folder / kind, seed, WITHIN, "--engine", "builtin", "--plant", kind)
        groups = found["groups"]
        numbers = [int(Path(program).stem) for group in groups for program in group["programs"]]
        lines = sorted(group["lines"] for group in groups)
        print(f"{kind:17} first in program {min(numbers, default=None)}; {len(numbers)} of {WITHIN} fail; ", end="")
        print(f"{len(groups)} groups, of {lines} lines; {found['cpu']:.0f} s of CPU")
        met &= bool(groups)
    return met


def builtin(folder, seed):
    found = fuzz(folder / "builtin", seed, QUIET_FOR, "--engine", "builtin")
    print(f"built-in engine: {found['buckets']}; {found['cpu']:.0f} s of CPU; unreached: {found['unreached']}")
    return found["buckets"] == {"agree-admit": QUIET_FOR}


def real(folder, seed):
    found = fuzz(folder / "real", seed, REAL_COUNT, "--ori", os.environ["ARCTUI_ORI"])
    for group in found["groups"]:
        print(f"{group['count']:4} {group['lines']:3} lines  {group['signature']}")
    short = sum(group["lines"] <= LINES and not group["not_reduced"] for group in found["groups"])
    print(f"{len(found['groups'])} groups, {short} reduced to {LINES} lines or fewer; {found['cpu']:.0f} s of CPU")
    return short >= BUGS


GOALS = {"planted": planted, "builtin": builtin, "real": real}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goals", nargs="*", choices=[[], *GOALS])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="keep the runs here, and resume them")
    arguments = parser.parse_args()
    goals = arguments.goals or [name for name in GOALS if name != "real" or "ARCTUI_ORI" in os.environ]
    with tempfile.TemporaryDirectory() as scratch:
        met = [GOALS[name](arguments.keep or Path(scratch), arguments.seed) for name in goals]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
