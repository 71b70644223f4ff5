"""What must hold of the checker and the machine on a generated program and its mutants."""

import random
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from arctui.analysis.checker import Checker
from arctui.analysis.findings import FindingKind, Verdict, faults_among, verdict_of
from arctui.analysis.scope import Scope
from arctui.ir.rules import RuleChoice
from arctui.machine.endings import Ending
from arctui.machine.machine import Machine
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.rules import NAMED_RULES, OF_ANY_ENGINE
from tests.correct_ir.body import INPUT_BITS
from tests.correct_ir.mutants import mutant
from tests.correct_ir.program import ENTRY, STEPS, correct_program

MUTANTS = 2
_MAX_STEPS = 50_000
_ALL_BITS = 2**INPUT_BITS - 1
_OPEN_EVERY = 4
"""Checking with the rules left open takes several checks' time."""


class Failure(NamedTuple):
    seed: int
    rules: str
    claim: str
    """The property that does not hold."""
    detail: str
    text: str

    def __str__(self):
        return f"// seed {self.seed}, {self.rules} rules: {self.claim}: {self.detail}\n{self.text}"


def rules_for(seed):
    return NAMED_RULES[seed % len(NAMED_RULES)]


def _parsed(texts):
    functions = [ORI.read_function(text).function for text in texts]
    return {function.name: function for function in functions}


def _all_findings(check):
    return [finding for findings in check.findings.values() for finding in findings]


def _ledger_flaw(function, finding):
    entries = finding.ledger
    if not entries:
        return "it is empty"
    if [entry.held for entry in entries] != list(accumulate(entry.delta for entry in entries)):
        return "held is not the running sum"
    if any(entry.row and function.block_at(entry.row).id not in finding.path for entry in entries):
        return "a row is off the path"
    held = entries[-1].held
    ends_rightly = {
        FindingKind.LEAK: held > 0,
        FindingKind.DOUBLE_FREE: held < 0,
        FindingKind.USE_AFTER_FREE: held == 0,
    }
    return None if ends_rightly[finding.kind] else "it ends at the wrong count"


class Trial:
    """Tries programs, and keeps count."""

    def __init__(self, steps=STEPS, mutants=MUTANTS):
        self.counts = Counter()
        self.failures = []
        self._steps = steps
        self._mutants = mutants
        self._seed = 0

    def run(self, seed):
        self._seed = seed
        rng = random.Random(seed)
        texts = correct_program(seed, rules_for(seed), self._steps)
        functions = _parsed(texts)
        self.counts["programs"] += 1
        self.counts["lines"] += sum(text.count("\n") for text in texts)
        self._try_correct(rng, texts, functions)
        for _ in range(self._mutants):
            position, changed = mutant(rng, texts)
            self._try_mutant([*texts[:position], changed, *texts[position + 1 :]], functions | _parsed([changed]))

    def _fail(self, claim, detail, texts):
        self.failures.append(Failure(self._seed, rules_for(self._seed).name, claim, detail, "\n".join(texts)))

    def _check(self, functions):
        return Checker(Scope(functions, rules=RuleChoice((rules_for(self._seed),)))).run()

    def _outcome(self, check, bits, unwind_from=()):
        self.counts["runs"] += 1
        scope = check.scope
        machine = Machine(
            scope.linker,
            conduct=check.convention.conduct,
            summaries=check.convention.summaries,
            max_steps=_MAX_STEPS,
            unwind_from=unwind_from,
        )
        return machine.run(scope.functions[ENTRY], [bits])

    def _try_correct(self, rng, texts, functions):
        check = self._check(functions)
        findings = _all_findings(check)
        self.counts[f"correct: {verdict_of(findings)}"] += 1
        for reason in {finding.reason for finding in findings if finding.reason}:
            self.counts[f"correct: unverified: {reason.name.lower()}"] += 1
        for fault in faults_among(findings)[:1]:
            self._fail("a correct program raises an alarm", fault.message, texts)
        bits = rng.randrange(_ALL_BITS + 1)
        for inputs in ((bits,), (_ALL_BITS - bits,), (bits, [rng.randint(1, 30)])):
            outcome = self._outcome(check, *inputs)
            if outcome.outcome is not Ending.RETURNED:
                self._fail("a correct program does not return", f"on {inputs}, {outcome.message} {outcome.at}", texts)
                break
        if self._seed % _OPEN_EVERY == 0:
            self._try_open_rules(texts, functions)

    def _try_open_rules(self, texts, functions):
        findings = _all_findings(Checker(Scope(functions, rules=OF_ANY_ENGINE)).run())
        self.counts[f"correct, rules open: {verdict_of(findings)}"] += 1
        for fault in faults_among(findings)[:1]:
            self._fail("a correct program raises an alarm with the rules open", fault.message, texts)

    def _try_mutant(self, texts, functions):
        check = self._check(functions)
        verdict = verdict_of(_all_findings(check))
        self.counts[f"mutants: {verdict}"] += 1
        self._try_ledgers(texts, check)
        if verdict is not Verdict.CLEAN:
            return
        for bits in range(_ALL_BITS + 1):
            outcome = self._outcome(check, bits)
            if outcome.outcome.is_memory_fault:
                self._fail("a clean program has a fault", f"on {bits}, {outcome.message} {outcome.at}", texts)
            if not outcome.outcome.is_normal:
                break

    def _try_ledgers(self, texts, check):
        for name, findings in check.findings.items():
            for fault in faults_among(findings):
                if fault.kind not in (FindingKind.LEAK, FindingKind.DOUBLE_FREE, FindingKind.USE_AFTER_FREE):
                    continue
                self.counts["ledgers"] += 1
                flaw = _ledger_flaw(check.scope.functions[name], fault)
                if flaw:
                    detail = f"@{name} row {fault.row}, {fault.message}: {fault.ledger}"
                    self._fail(f"the ledger of a {fault.kind} is wrong, as {flaw}", detail, texts)
