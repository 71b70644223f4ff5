"""Lean's library, its mutants, and the copy hints: `python -m benchmarks.lean [library|mutants|copies]...`.

It needs `lean` on PATH. Each part exits with 1 if it misses its bar.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arctui.blame.judge import Judgement
from arctui.blame.repairs import Mender
from arctui.captures.model import RECORDED, Capture, Origin
from arctui.lean.driver.modules import stream_modules
from arctui.lean.driver.toolchain import find_toolchain
from arctui.support.job import Job
from tests.lean import confirming, mutants

_OWN_COST = """
import resource, sys
from arctui.__main__ import main
def tell():
    own = resource.getrusage(resource.RUSAGE_SELF)
    print(own.ru_utime + own.ru_stime, own.ru_maxrss, file=sys.stderr)
from arctui.cli import check
run = check._Check.run
check._Check.run = lambda self: (run(self), tell())[0]
main()
"""


def _timed(command, **streams):
    """With its wall time, and the CPU time of it and its children."""
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(command, text=True, check=False, **streams)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return done, time.perf_counter() - started, cpu


def library(options):
    printing = find_toolchain(Path(), {}).running("print_modules.lean", options.module)
    _, lean_wall, lean_cpu = _timed(printing, stdout=subprocess.DEVNULL)
    checking = [sys.executable, "-c", _OWN_COST, "check", "--module", options.module, "--json"]
    done, wall, cpu = _timed(checking, capture_output=True)
    document = json.loads(done.stdout)
    own_cpu, own_kib = map(float, done.stderr.split()[-2:])
    counts = document["counts"]
    print(f"{sum(counts.values()):,} functions: {counts}")
    for finding in (*document["findings"], *document["unverified"], *document["notes"]):
        print(f"  {finding['kind']} in {finding['function']}: {finding['message']}")
    print(f"Lean alone: {lean_cpu:.1f} s of CPU, {lean_wall:.1f} s of wall time")
    print(f"check, with Lean: {cpu:.1f} s of CPU, {wall:.1f} s of wall time")
    print(f"ratios: {cpu / lean_cpu:.2f}x by CPU time, {wall / lean_wall:.2f}x by wall time")
    print(f"arctui's own process: {own_cpu:.1f} s of CPU, {own_kib / 1024:.0f} MiB")
    is_sound = not counts["fault"] and counts["unverified"] <= sum(counts.values()) / 1000
    return is_sound and cpu <= 4 * lean_cpu and own_kib < 2**20


def mutated(options):
    modules = stream_modules(find_toolchain(Path(), {}), [options.module], Job())
    drawn = mutants.draw(modules, options.count, options.seed)
    score = mutants.score(drawn)
    for mutant, why in score.missed:
        print(f"  {mutant}: {why or 'NOT SHOWN TO BE HARMLESS'}")
    print(f"{len(drawn):,} mutants: {score.found:,} found, {len(score.missed):,} passed")
    for why, count in score.reasons.most_common():
        print(f"  {count:>5} {why or 'NOT SHOWN TO BE HARMLESS'}")
    _repair(drawn[: options.count // 10])
    return None not in score.reasons


def _repair(drawn):
    sizes = []
    for mutant in drawn:
        judgement = Judgement(Capture(Origin.of(RECORDED), [mutant.program()]), {}, Job())
        faults = Mender({}, Job()).explain(judgement).faults
        if faults:
            sizes.append(sum(len(fault.repair.edits) for fault in faults if fault.repair))
    print(f"of {len(sizes):,} faulty ones, {sizes.count(1):,} are repaired by one edit, and {sizes.count(0):,} by none")


def copies(_options):
    wrong = 0
    for program in confirming.PROGRAMS:
        made = confirming.copies_made(program)
        print(f"{program.name}: {len(confirming.cases(program))} cases, of which {len(made)} copy when they run")
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, program.name)
            plain.write_text(confirming.unwatched(program))
            outcomes = confirming.tally(plain, made)
        for outcome, cases in outcomes.items():
            print(f"  {len(cases):>3} {outcome} {'' if outcome == 'right' else ' '.join(cases)}")
        wrong += len(outcomes["wrong"])
    return not wrong


def main():
    parts = {"library": library, "mutants": mutated, "copies": copies}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--module", default="Lean")
    parser.add_argument("--count", type=int, default=10_000, help="how many mutants")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no part is named {min(unknown)}")
    results = [parts[name](options) for name in options.parts or parts]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
