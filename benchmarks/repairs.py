"""Drop, double or move one RC op in the built-in engine's IR, and count how often the repair restores the program.

python -m benchmarks.repairs FOLDER [--count 1000] [--seed 1] [--verbose]
"""

import argparse
import random
import statistics
import time
from collections import Counter
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from arctui.analysis.checker import Checker
from arctui.analysis.findings import Verdict, verdict_of, worst
from arctui.analysis.scope import Scope
from arctui.diff.changes import FunctionDiff
from arctui.engines.protocol import Options
from arctui.ir import ops
from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.linker import Linker
from arctui.machine.machine import Machine
from arctui.ori.dialect.rules import OF_THE_BUILTIN_ENGINE
from arctui.repair.edits import Add, Edited, Relocate, Remove
from arctui.repair.effort import Effort
from arctui.repair.model import Mended
from arctui.repair.program import mend
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target

KINDS = ("dropped", "doubled", "moved")


class Result(StrEnum):
    RESTORED = "repaired, and runs as the original did"
    ALTERED = "repaired, but runs otherwise"
    UNREPAIRED = "not repaired"
    UNVERIFIED = "unverified, so not repaired"
    MISSED = "called clean, but runs otherwise"
    HARMLESS = "clean, and runs as the original did"


class Trial(Struct):
    program: str
    function: str
    kind: str
    slip: object
    result: Result
    edits: int = 0
    is_exact: bool = False
    """Whether the repaired function is the original, by `diff`."""
    seconds: float = 0


class Subject:
    def __init__(self, path):
        (program,) = Target(path, Options(engine="builtin")).capture(Job()).programs
        self.name = path.name
        self.functions = {name: listing.function for name, listing in program.at().items()}
        self.known = {program.dialect.called_as(name) for name in self.functions}
        self.contracts = {history.name: history.contract for history in program.functions if history.contract}
        self.behaviour = behaviour(self.functions)
        self.sites = [
            (name, row)
            for name, function in self.functions.items()
            for block in reverse_postorder(function)
            for row, instr in function.instrs_of(block)
            if isinstance(instr, ops.RcInc | ops.RcDec)
        ]


def subjects(paths):
    """Those that compile, have a `@main` and have an RC op."""
    found = []
    for path in paths:
        try:
            found.append(Subject(path))
        except (ArctuiError, KeyError):
            continue
    return [subject for subject in found if subject.sites]


def behaviour(functions):
    main = functions["main"]
    ran = Machine(Linker(functions), counting=True).run(main, [() for _ in main.params])
    return ran.outcome, ran.exit_code, ran.stdout


def slip(kind, function, row, rng):
    """A move goes to any other row of the op's block, or of a block before or after it."""
    instr = function.instr_at(row)
    if kind == "dropped":
        return Remove(row, instr)
    if kind == "doubled":
        return Add(row, instr)
    block = function.block_at(row)
    near = [block.id, *block.terminator.targets, *predecessors(function.blocks)[block.id]]
    rows = [at for each in dict.fromkeys(near) for at, _ in function.instrs_of(function.by_id[each])]
    return Relocate(row, instr, rng.choice([at for at in rows if at not in (row, row + 1)] or [row]))


def attempt(subject, name, kind, edit):
    original = subject.functions[name]
    functions = {**subject.functions, name: Edited(original, [edit]).function}
    scope = Scope(functions, known=subject.known, rules=OF_THE_BUILTIN_ENGINE, contracts=subject.contracts)
    check = Checker(scope).run()
    trial = Trial(subject.name, name, kind, edit, Result.UNREPAIRED)
    verdict = worst(map(verdict_of, check.findings.values()))
    if verdict is Verdict.UNVERIFIED:
        trial.result = Result.UNVERIFIED
    elif verdict is Verdict.CLEAN:
        trial.result = Result.HARMLESS if behaviour(functions) == subject.behaviour else Result.MISSED
    else:
        began = time.process_time()
        mended = mend(check, {}, list(functions), Effort(Job())).get(name)
        trial.seconds = time.process_time() - began
        if isinstance(mended, Mended):
            runs_alike = behaviour({**functions, name: mended.function}) == subject.behaviour
            trial.result = Result.RESTORED if runs_alike else Result.ALTERED
            trial.edits = sum(len(repair.edits) for repair in mended.repairs)
            trial.is_exact = not FunctionDiff(original, mended.function).changes
    return trial


def trials(programs, count, seed):
    """Until `count` different mutants have done harm. Each RC op of each program is as likely as any other."""
    rng = random.Random(seed)
    sites = [(subject, *site) for subject in programs for site in subject.sites]
    seen = set()
    harmful = 0
    for _ in range(count * 20):
        subject, name, row = rng.choice(sites)
        kind = KINDS[harmful % len(KINDS)]
        edit = slip(kind, subject.functions[name], row, rng)
        if (subject.name, name, edit) in seen:
            continue
        seen.add((subject.name, name, edit))
        trial = attempt(subject, name, kind, edit)
        yield trial
        if trial.result is not Result.HARMLESS:
            harmful += 1
        if harmful == count:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list each mutant that one edit did not restore")
    arguments = parser.parse_args()
    programs = subjects(sorted(arguments.folder.rglob("*.ori")))
    done = list(trials(programs, arguments.count, arguments.seed))
    print(f"{len(programs)} programs, {sum(len(subject.sites) for subject in programs):,} RC ops")
    for result in Result:
        kinds = Counter(trial.kind for trial in done if trial.result is result)
        print(f"{kinds.total():>6,}  {result}  ({', '.join(f'{kinds[kind]} {kind}' for kind in KINDS)})")
    print(f"{sum(trial.edits == 1 for trial in done):>6,}  repairs are one edit")
    print(f"{sum(trial.is_exact for trial in done):>6,}  give back the original IR")
    times = sorted(1000 * trial.seconds for trial in done if trial.seconds)
    high = times[len(times) * 95 // 100]
    print(
        f"CPU time for a repair: median {statistics.median(times):.0f} ms, 95% {high:.0f} ms, most {times[-1]:.0f} ms"
    )
    for trial in done:
        is_usual = trial.result in (Result.HARMLESS, Result.RESTORED) and trial.edits <= 1
        if arguments.verbose and not is_usual:
            print(trial.program, trial.function, trial.result.name, trial.edits, describe(trial.slip))


def describe(edit):
    where = f" to row {edit.before}" if isinstance(edit, Relocate) else ""
    return f"{type(edit).__name__} {edit.instr.mnemonic} %{edit.instr.var} at row {edit.row}{where}"


if __name__ == "__main__":
    main()
