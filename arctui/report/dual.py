"""A dual run as lines."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from arctui.dual.model import NO_DEVIATION, Cause, CauseKind, DualRun, Parting
from arctui.dual.sweep import SweepEffect, Trial
from arctui.dual.verdict import DualVerdict, describe
from arctui.engines.llvm_dump import COUNTED_CALLS, LlvmFunction
from arctui.engines.runs import Artifact, AuditFinding, AuditSeverity, AuditState, Run
from arctui.ir.model import Counts
from arctui.machine.endings import Ending
from arctui.report import native
from arctui.report.llvm import llvm_lines
from arctui.report.marks import BAD, GOOD, OPEN, QUIET, marked, verdict_mark
from arctui.report.styled import LazyLines, Line, Span, line, message, paragraph
from arctui.report.suite import suite_lines
from arctui.support.exit_codes import ExitCode
from arctui.support.text import and_more, left_out, shortened

_SHOWN_LINES = 12
_LONGEST_LINE = 2000
_CONTEXT = 16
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
        spans.append((f": {parting_text(cause.parting)}", ""))
    elif reason := run.results.reason.partition("\n")[0]:
        spans.append((f": {reason}", "paths" if run.program.failed or run.results.crash else ""))
    return spans


def parting_text(parting: Parting) -> str:
    return f"row {parting.row + 1} {parting.text}"


def run_title(run: Run | None) -> list[Span]:
    if not run:
        return [(" not run", "muted")]
    role = "" if run.ending is Ending.RETURNED else "fault"
    return [(f" {describe(run)}", role), (f" in {run.seconds:.2f} s", "muted")]


class Transcript:
    """What one side printed, split once."""

    def __init__(self, run: Run | None, other: Run | None = None) -> None:
        self._printed = _printed_lines(run)
        self._other = other
        self._last_words = _last_words(run) if run else []

    @property
    def height(self) -> int:
        """With a row to say that there is nothing more."""
        return len(self._printed) + len(self._last_words) + 1

    def lines(self, differing: int | None, upto: int | None = None) -> Sequence[Line]:
        """`upto` hides what has not been printed yet."""
        count = len(self._printed)
        if upto is not None:
            count = min(upto, count)
            tail = []
        elif differing == count:
            tail = [line(("≠ (nothing more)", "fault")), *self._last_words]
        else:
            tail = self._last_words

        def make(at: int) -> Line:
            if at >= count:
                return tail[at - count]
            if at != differing:
                return line("  ", shortened(self._printed[at], _LONGEST_LINE))
            other = "".join(_printed_lines(self._other)[at : at + 1])
            return line(("≠ ", "fault"), *_difference(self._printed[at], other), tone="removed_row")

        return LazyLines(count + len(tail), make)

    def brief(self, differing: int | None, limit: int, advice: str = "") -> list[Line]:
        """The output and the last words are cut apart, so that a backtrace cannot push the output out."""
        lines = self.lines(differing)
        printed = LazyLines(len(lines) - len(self._last_words), lambda at: lines[at])
        if differing is None:
            shown = _ends(printed, limit, advice)
        else:
            shown = excerpt(printed, max(0, differing - limit // 4), limit, indent="  ", advice=advice)
        return shown + _ends(self._last_words, limit, advice)


def _printed_lines(run: Run | None) -> list[str]:
    return run.stdout.removesuffix("\n").split("\n") if run and run.stdout else []


def _shared_length(text: str, other: str) -> int:
    differing = (at for at, (left, right) in enumerate(zip(text, other, strict=False)) if left != right)
    return next(differing, min(len(text), len(other)))


def _difference(text: str, other: str) -> list[Span]:
    """Marks the characters that differ. What comes well before them gives way, so that they stay in view."""
    start = _shared_length(text, other)
    end = len(text) - _shared_length(text[start:][::-1], other[start:][::-1])
    near = max(0, start - _CONTEXT)
    return [
        (shortened(text[:near], _LONGEST_LINE), "spare"),
        (text[near:start], ""),
        (shortened(text[start:end], _LONGEST_LINE), "word fault"),
        (shortened(text[end:], _LONGEST_LINE), ""),
    ]


def _ends(lines: Sequence[Line], limit: int, advice: str) -> list[Line]:
    if len(lines) <= limit + 1:
        return list(lines)
    gap = line((f"  {left_out(len(lines) - limit, 'line')}{advice}", "muted"))
    return [*lines[: limit // 2], gap, *lines[limit // 2 - limit :]]


def _last_words(run: Run) -> list[Line]:
    said = run.stderr.strip("\n").rstrip()
    if not said and not run.faults:
        said = run.message
    if not said:
        return []
    return message(said, "unverified") if run.has_diagnostics else paragraph(said, "unverified")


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


def cause_lines(cause: Cause) -> list[Line]:
    where = f", in @{cause.function}" if cause.function else ""
    lines = [line((cause.text, "strong"), (where, "accent"), link=cause)]
    if parting := cause.parting:
        row = (f"  row {parting.row + 1}  ", "muted")
        lines.append(line(row, parting.instruction, (f"  {parting.text}", "fault"), link=cause))
    for phase, deviation in cause.behaviours.items():
        glyph, role = GOOD if deviation is None else BAD
        link = Cause(CauseKind.PASS, "", phase, cause.function)
        lines.append(line((f"  {glyph} ", role), f"{phase:<22}", (deviation or NO_DEVIATION, "muted"), link=link))
    return lines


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


def excerpt(lines: Sequence[Line], start: int, count: int, *, indent: str = "", advice: str = "") -> list[Line]:
    """It says how many lines are left out before it and after it. `advice` follows the second."""
    shown = list(lines[start : start + count])
    later = len(lines) - start - len(shown)
    if start:
        shown.insert(0, line((f"{indent}… {start:,} earlier lines", "muted")))
    if later > 0:
        shown.append(line((indent + and_more(later) + advice, "muted")))
    return shown


def _output_lines(run: DualRun, ran: Run | None, verbose: bool) -> Sequence[Line]:
    differing = run.differing_line
    other = run.results.interpreter if ran is run.results.aot else run.results.aot
    if verbose:
        return Transcript(ran, other).lines(differing)
    if run.results.has_only_tests or run.verdict is DualVerdict.BUILD_FAILED or run.program.refused:
        return []
    return Transcript(ran, other).brief(differing, _SHOWN_LINES, "; --verbose shows all")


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
        "memory": native.memory_lines(run, verbose),
        "ARC IR": _arc_lines(run, verbose) if with_ir else [],
        "LLVM IR": llvm_lines(run.llvm) if with_ir and verbose and run.llvm else [],
        "RC counts": count_lines(run),
        "audit": audit_lines(run),
        "cause": cause_lines(results.cause) if results.cause else [],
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
