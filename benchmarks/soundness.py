"""Try the checker and the machine on seeded programs that are right by construction, and on their mutants.

    python -m benchmarks.soundness 100000 --first-seed 0 --keep failures/

Exits 1 if any property fails. A seed gives the same program every time.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from tests.correct_ir.program import STEPS
from tests.correct_ir.properties import MUTANTS, Trial


def _arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int, help="how many programs")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=STEPS, help="the size of each program")
    parser.add_argument("--mutants", type=int, default=MUTANTS, help="how many of each program")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write each failing program here")
    return parser.parse_args()


def _keep(failures, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for number, failure in enumerate(failures):
        (folder / f"{failure.seed}-{number}.arc").write_text(str(failure))


def main():
    arguments = _arguments()
    trial = Trial(arguments.steps, arguments.mutants)
    started = time.process_time()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        try:
            trial.run(seed)
        except Exception as error:
            error.add_note(f"The seed was {seed}.")
            raise
    for name, count in sorted(trial.counts.items()):
        print(f"{count:>10,}  {name}")
    print(f"{time.process_time() - started:>10.1f}  seconds of CPU")
    print(f"{len(trial.failures):>10,}  failures")
    for (claim, rules), count in sorted(Counter((each.claim, each.rules) for each in trial.failures).items()):
        print(f"{count:>10,}  {rules}: {claim}")
    if arguments.keep:
        _keep(trial.failures, arguments.keep)
    return 1 if trial.failures else 0


if __name__ == "__main__":
    sys.exit(main())
