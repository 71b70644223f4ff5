"""Judge compiled modules with all that they import, holding one module at a time."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from arctui.analysis.checker import Checker
from arctui.analysis.findings import Verdict, verdict_of
from arctui.analysis.scope import Scope
from arctui.blame.judge import Judgement
from arctui.captures.model import Capture, Origin, Program
from arctui.ir.table import FunctionTable
from arctui.support.collector import collector_paused
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job

MAX_KEPT = 1000
"""Of the imported functions that have one verdict other than `clean`. The rest are only counted."""


def judge_modules(
    modules: Iterable[Program], named: Collection[str], origin: Origin, builtins: Mapping[str, BuiltinEffect], job: Job
) -> Judgement:
    """The named modules are kept whole, with their hints. Of an import, only what is not clean is kept."""
    kept = []
    kept_counts: Counter[Verdict] = Counter()
    unlisted: Counter[Verdict] = Counter()
    for module in modules:
        if module.name in named:
            kept.append(module)
            continue
        with collector_paused():
            verdicts = verdicts_in(module, builtins, job)
        troubled = []
        for history in module.functions:
            verdict = verdicts.get(history.name, Verdict.UNVERIFIED)
            if verdict is Verdict.CLEAN or kept_counts[verdict] >= MAX_KEPT:
                unlisted[verdict] += 1
            else:
                kept_counts[verdict] += 1
                troubled.append(history)
        if troubled:
            kept.append(replace(module, functions=troubled))
    judgement = Judgement(Capture(origin, kept), builtins, job)
    judgement.unlisted = unlisted
    return judgement


def verdicts_in(module: Program, builtins: Mapping[str, BuiltinEffect], job: Job) -> dict[str, Verdict]:
    """A damaged function has none."""
    scope = Scope(FunctionTable(module.at()), builtins, rules=module.rules)
    check = Checker(scope, job=job, gives_hints=False).run()
    return {name: verdict_of(findings) if findings else Verdict.CLEAN for name, findings in check.findings.items()}
