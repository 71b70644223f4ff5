"""Repair the functions of one program, and keep what the whole checker then passes."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from arctui.analysis.checker import Checker, ProgramCheck
from arctui.analysis.findings import DoubtReason, Finding, Verdict, faults_among, verdict_of
from arctui.analysis.parallel import run_checks
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.vocabulary import Note
from arctui.repair.edits import Edited
from arctui.repair.effort import Effort
from arctui.repair.function import doubts_among, find_repairs, is_about_counts
from arctui.repair.making import Examples
from arctui.repair.model import Failure, Mended, Repair
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job

_MAX_AUDITS = 3


def mend(
    check: ProgramCheck, builtins: Mapping[str, BuiltinEffect], names: Collection[str], effort: Effort
) -> dict[str, Mended | Failure]:
    """For each of the functions that has a fault in its counts. `builtins` are those that the check was made with."""
    examples = Examples(check.scope)
    results: dict[str, Mended | Failure] = {}
    found: dict[str, list[Repair]] = {}
    for name in names:
        function = check.scope.functions.find(name)
        if function and any(is_about_counts(finding, function) for finding in check[name]):
            effort.job.progress(f"looking for a repair of {function.dialect.sigil}{name}")
            repairs = find_repairs(check, name, examples, effort)
            if isinstance(repairs, Failure):
                results[name] = repairs
            else:
                found[name] = repairs
    for _ in range(_MAX_AUDITS):
        if not found:
            break
        audit = _Audit(check, builtins, found, effort.job)
        refused = audit.refusals()
        if not refused:
            return results | {name: audit.mended(name) for name in found}
        results |= refused
        found = {name: repairs for name, repairs in found.items() if name not in refused}
    return results | dict.fromkeys(found, Failure.CUT_SHORT)


class _Audit:
    """A repair can change what a function's callers are held to, which contracts hold, and which rules fit."""

    def __init__(
        self, check: ProgramCheck, builtins: Mapping[str, BuiltinEffect], found: Mapping[str, list[Repair]], job: Job
    ) -> None:
        scope = check.scope
        self._before = check
        self._found = found
        self._edited = {
            name: Edited(scope.functions[name], [edit for repair in repairs for edit in repair.edits])
            for name, repairs in found.items()
        }
        functions = {**scope.functions, **{name: edited.function for name, edited in self._edited.items()}}
        repaired = Scope(functions, builtins, known=scope.known, rules=scope.rules, contracts=scope.contracts)
        (self._after,) = run_checks([Checker(repaired, check.subjects, job)])

    def refusals(self) -> dict[str, Failure]:
        refused = {name: failure for name in self._found if (failure := self._objection(name))}
        for name, findings in self._before.findings.items():
            if name not in self._found and self._is_harmed(findings, self._after[name]):
                called = [callee for callee in self._found if name in self._before.scope.callers(callee)]
                refused |= dict.fromkeys(called, Failure.NOT_FOUND)
        return refused

    def _objection(self, name: str) -> Failure | None:
        findings = list(map(self._edited[name].in_the_original, self._after[name]))
        if any(finding.reason is DoubtReason.OPEN_RULES for finding in findings):
            return Failure.OPEN_RULES
        if faults_among(findings) or doubts_among(findings) - doubts_among(self._before[name]):
            return Failure.NOT_FOUND
        return None

    @staticmethod
    def _is_harmed(before: list[Finding], after: list[Finding]) -> bool:
        return verdict_of(after) is Verdict.FAULT and verdict_of(before) is not Verdict.FAULT

    def mended(self, name: str) -> Mended:
        """A broken contract that is now kept goes with the repair of the fault that showed it."""
        repairs = list(self._found[name])
        for breach in faults_among(self._before[name]):
            if breach.term:
                rows = [[fault.row for fault in repair.cleared] + [repair.row] for repair in repairs]
                at = next((at for at, theirs in enumerate(rows) if breach.row in theirs), 0)
                repairs[at] = replace(repairs[at], cleared=(*repairs[at].cleared, breach))
        function = _without_stale_notes(self._edited[name].function, repairs)
        return Mended(function, tuple(repairs), is_clean=verdict_of(self._after[name]) is Verdict.CLEAN)


def _without_stale_notes(function: Function, repairs: list[Repair]) -> Function:
    """That a value is never shared was worked out from the old retains. With no note, its count is looked at."""
    if not any(type(edit.instr) is ops.RcInc for repair in repairs for edit in repair.edits):
        return function

    def plain(instr: Instr) -> Instr:
        return replace(instr, note="") if instr.note in (Note.UNIQUE_WRITE, Note.UNIQUE_DROP) else instr

    blocks = [replace(block, instrs=tuple(map(plain, block.instrs))) for block in function.blocks]
    return replace(function, blocks=tuple(blocks))
