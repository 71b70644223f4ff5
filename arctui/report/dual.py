"""A dual run as lines."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, assert_never

from arctui.dual.model import NO_DEVIATION, Cause, CauseKind, DualRun, first_logged
from arctui.dual.sweep import SweepEffect, Trial
from arctui.dual.verdict import DualVerdict, describe, ends_differently
from arctui.engines.llvm_dump import COUNTED_CALLS, LlvmFunction
from arctui.engines.runs import Artifact, AuditFinding, AuditSeverity, AuditState, Run
from arctui.ir.model import Counts
from arctui.machine.endings import Ending
from arctui.report import native
from arctui.report.llvm import llvm_lines
from arctui.report.marks import BAD, GOOD, OPEN, QUIET, marked, verdict_mark
from arctui.report.outputs import Transcript, contrast
from arctui.report.styled import Line, Span, line, paragraph
from arctui.report.suite import suite_lines
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.blame.judge import Blamed

_SHOWN_LINES = 12
_UNBUILT = (DualVerdict.BUILD_FAILED, DualVerdict.COMPILER_CRASH)


def _effect_mark(effect: SweepEffect) -> Span:
    match effect:
        case SweepEffect.FIXED:
            return GOOD
        case SweepEffect.BROKE:
            return BAD
        case SweepEffect.RUN_CHANGED | SweepEffect.IR_CHANGED:
            return OPEN
        case SweepEffect.NO_EFFECT:
            return QUIET
        case _:
            assert_never(effect)


def _severity_mark(severity: AuditSeverity) -> Span:
    match severity:
        case AuditSeverity.ERROR:
            return BAD
        case AuditSeverity.WARNING | AuditSeverity.NOTE:
            return OPEN
        case _:
            assert_never(severity)


def verdict_span(run: DualRun) -> Span:
    return marked(OPEN if run.exit_code is ExitCode.UNVERIFIED else verdict_mark(run.verdict), run.verdict)


def answer_spans(run: DualRun) -> list[Span]:
    """The verdict and its cause, in a sentence."""
    spans = [verdict_span(run)]
    cause = run.results.cause
    if cause and cause.kind is CauseKind.CODEGEN:
        spans += (", from ", ""), ("code generation", "strong")
    elif cause and cause.phase:
        spans += (", from ", ""), (cause.phase, "strong")
        if cause.function:
            spans += (" in ", ""), (f"@{cause.function}", "accent")
    if cause and cause.parting:
        spans.append((f": {cause.parting.sentence}", ""))
    elif fault := run.fault_of_cause:
        spans.append((f": {fault.finding.kind}: {_mistake(fault)}", ""))
    elif reason := run.results.reason.partition("\n")[0]:
        spans.append((f": {reason}", "paths" if run.program.failed or run.results.crash else ""))
        spans += _detail_of_mismatch(run)
    return spans


def _detail_of_mismatch(run: DualRun) -> list[Span]:
    """The line that the build logged, which is most often the cause, or else the two lines that differ."""
    results = run.results
    if run.verdict is not DualVerdict.MISMATCH or results.tests or not results.aot or not results.interpreter:
        return []
    if logged := first_logged(run.program):
        return [("; the build logged ", ""), (logged.text, "paths unverified")]
    if run.differing_line is None or ends_differently(results.interpreter, results.aot):
        return []
    return contrast(results.aot.stdout, results.interpreter.stdout, run.differing_line)


def run_title(run: Run | None) -> list[Span]:
    if not run:
        return [(" not run", "muted")]
    role = "" if run.ending is Ending.RETURNED else "fault"
    return [(f" {describe(run)}", role), (f" in {run.seconds:.2f} s", "muted")]


def audit_lines(run: DualRun) -> list[Line]:
    audit = run.results.audit
    if not audit or (Artifact.AUDIT in run.results.lacks and audit.state is AuditState.COULD_NOT_RUN):
        return []
    reason = paragraph(audit.reason, "muted paths", "  ") if audit.reason else []
    match audit.state:
        case AuditState.CLEAN:
            return [line(marked(GOOD, "clean")), *reason]
        case AuditState.COULD_NOT_RUN:
            return [line(marked(OPEN, "could not run")), *reason]
        case AuditState.FINDINGS:
            return [_finding_line(run, finding) for finding in audit.findings]
        case _:
            assert_never(audit.state)


def _finding_line(run: DualRun, finding: AuditFinding) -> Line:
    """It links to its line of LLVM IR."""
    link = run.llvm.line_of_finding(finding.symbol, finding.text) if run.llvm else None
    severity = marked(_severity_mark(finding.severity), finding.severity, 8)
    return line(severity, (f"{finding.symbol} ", "callee"), finding.text, link=link)


def rc_counts(run: DualRun) -> list[dict[str, object]]:
    """Static counts for each function, in ARC IR and in LLVM IR."""
    rows = []
    unpaired = dict(run.llvm.functions) if run.llvm else {}
    for name, listing in run.program.at().items():
        row: dict[str, object] = {"function": f"@{name}"}
        if listing.function:
            counts = Counts.of(listing.function)
            row.update(rc_incs=counts.rc_incs, rc_decs=counts.rc_decs)
        compiled = run.llvm.for_arc(name) if run.llvm else None
        if compiled:
            row.update(_call_counts(compiled))
            unpaired.pop(compiled.symbol, None)
        rows.append(row)
    return rows + [{"function": other.name, **_call_counts(other)} for other in unpaired.values()]


def _call_counts(function: LlvmFunction) -> dict[str, int]:
    return {kind.value: count for kind, count in function.counts.items()}


def count_lines(run: DualRun) -> list[Line]:
    columns = {"rc_incs": "RcInc", "rc_decs": "RcDec"} | {kind.value: kind.value for kind in COUNTED_CALLS}
    head = line(("".join(f"{title:>6}" for title in columns.values()) + "  (ARC ops, then LLVM calls)", "muted"))
    rows = [
        line("".join(f"{row.get(key, '·')!s:>6}" for key in columns), (f"  {row['function']}", "callee"))
        for row in rc_counts(run)
        if Artifact.ARC not in run.results.lacks or any(row.get(key) for key in columns)
    ]
    return [head, *rows] if rows else []


def _mistake(fault: "Blamed") -> str:
    from arctui.report.repairs import headline  # noqa: PLC0415 - it loads the checker, which a match never needs

    return headline(fault)


def cause_lines(run: DualRun) -> list[Line]:
    cause = run.results.cause
    if not cause:
        return []
    where = f", in @{cause.function}" if cause.function else ""
    lines = [line((cause.text, "strong"), (where, "accent"), link=cause)]
    if parting := cause.parting:
        lines.append(_blamed_row(run, parting.row, parting.instruction, parting.text))
    elif (fault := run.fault_of_cause) and fault.listing and fault.listing.function:
        lines.append(_blamed_row(run, fault.row, fault.listing.function.row_text(fault.row), _mistake(fault)))
    for deviation, alike in groupby(cause.behaviours, cause.behaviours.get):
        phases = list(alike)
        glyph, role = GOOD if deviation is None else BAD
        span = phases[0] if len(phases) == 1 else f"{phases[0]} to {phases[-1]}"
        link = Cause(CauseKind.PASS, "", phases[0], cause.function)
        lines.append(line((f"  {glyph} ", role), f"{span}  ", (deviation or NO_DEVIATION, "muted"), link=link))
    return lines


def _blamed_row(run: DualRun, row: int, instruction: str, wrong: str) -> Line:
    """Later passes may move the row, and a replay shows the final IR."""
    site = run.cause_site()
    moved = f" of that pass, {site[1] + 1} of the final IR" if site and site[1] != row else ""
    return line((f"  row {row + 1}{moved}  ", "muted"), instruction, (f"  {wrong}", "fault"), link=run.results.cause)


def trial_line(trial: Trial) -> Line:
    effect = marked(_effect_mark(trial.effect), trial.effect, 12)
    changes = f", {trial.changes:,} changed" if trial.changes else ""
    return line(effect, trial.switch, (f"  {trial.verdict}{changes}", "muted"), link=trial)


def no_arc(run: DualRun) -> str:
    if Artifact.ARC in run.results.lacks:
        why = "this binary prints none"
    elif run.program.refused:
        why = "the build failed before lowering"
    elif run.program.failed:
        why = "the build ended before printing any"
    else:
        why = "none was printed"
    return f"ARC IR is unavailable: {why}"


def _output_lines(run: DualRun, ran: Run | None, verbose: bool) -> Sequence[Line]:
    differing = run.differing_line
    other = run.results.interpreter if ran is run.results.aot else run.results.aot
    if verbose:
        return Transcript.of(ran, other).lines(differing)
    if run.results.has_only_tests or run.verdict is DualVerdict.BUILD_FAILED or run.program.refused:
        return []
    return Transcript.of(ran, other).brief(differing, _SHOWN_LINES, "; --verbose shows all")


def _arc_lines(run: DualRun, verbose: bool) -> list[Line]:
    if not run.program.at():
        return [] if Artifact.ARC in run.results.lacks else [line(no_arc(run))]
    text = run.arc_text if verbose or run.verdict in _UNBUILT else None
    return paragraph(text.rstrip("\n")) if text else []


def dual_report(run: DualRun, trials: list[Trial], verbose: bool, *, with_ir: bool = True) -> Iterator[Line]:
    results = run.results
    yield line(("origin: ", "muted"), run.capture.origin.label)
    yield from native.lack_lines(run)
    yield from native.warning_lines(run, verbose)
    for side, ran in (("interpreter", results.interpreter), ("compiled", results.aot)):
        yield line((f"── {side}:", "label"), *run_title(ran))
        yield from _output_lines(run, ran, verbose)
    sections: dict[str, Sequence[Line]] = {
        "tests": suite_lines(results, verbose),
        "where it is printed": native.printing_lines(run),
        "memory": native.memory_lines(run, verbose),
        "ARC IR": _arc_lines(run, verbose) if with_ir else [],
        "LLVM IR": llvm_lines(run.llvm) if with_ir and verbose and run.llvm else [],
        "RC counts": count_lines(run),
        "audit": audit_lines(run),
        "cause": cause_lines(run),
        "sweep": list(map(trial_line, trials)),
    }
    for title, lines in sections.items():
        if lines:
            yield line((f"── {title}", "label"))
            yield from lines
    if run.kept_in:
        yield line(("temporary files are kept in ", "muted"), run.kept_in)
    first, _, rest = results.reason.partition("\n")
    yield line(verdict_span(run), f": {first}")
    if rest:
        yield from paragraph(rest)
