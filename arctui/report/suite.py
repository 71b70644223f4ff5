"""The tests of a dual run as lines."""

from collections import defaultdict
from collections.abc import Iterator

from arctui.dual.model import Results
from arctui.dual.suite_verdict import TestPair, TestVerdict, worst_first
from arctui.engines.suites import TestResult
from arctui.report.marks import OPEN, QUIET, marked, verdict_mark
from arctui.report.outputs import Transcript
from arctui.report.styled import Line, Span, first_lines, line, message
from arctui.support.text import plural

_SHOWN_OUTPUT = 6
_INDENT = "    "


def _mark(verdict: TestVerdict) -> Span:
    own_marks = {TestVerdict.BOTH_FAIL: OPEN, TestVerdict.SKIPPED: QUIET}
    return marked(own_marks.get(verdict) or verdict_mark(verdict.for_file), verdict, 15)


def _summary(result: TestResult) -> str:
    if result.ending and result.ending.is_memory_fault:
        return f"{result.status} ({result.ending})"
    return result.status


def _heading(pair: TestPair) -> Line:
    detail = f"interpreter: {_summary(pair.interpreter)}; LLVM: {_summary(pair.llvm)}"
    if pair.verdict is TestVerdict.BOTH_FAIL:
        detail = "fails alike on both sides"
    elif pair.verdict is TestVerdict.MATCH and pair.interpreter.compile_only:
        detail = "does not compile, as it asks"
    elif pair.verdict is TestVerdict.MISMATCH and pair.outputs_differ:
        detail += "; the output differs"
    return line(_mark(pair.verdict), pair.name, (f"  {detail}", "muted"), link=pair)


def _said(side: str, lines: list[Line]) -> Iterator[Line]:
    """The side's name, with its lines in a column beside it."""
    for at, entry in enumerate(lines):
        yield line((f"{_INDENT}{'' if at else side:<21}", "muted"), *entry.spans)


def _message_lines(pair: TestPair) -> Iterator[Line]:
    sides = {"interpreter:": pair.interpreter.message, "LLVM:": pair.llvm.message}
    if pair.interpreter.message == pair.llvm.message:
        sides = {"both:": pair.llvm.message}
    for side, text in sides.items():
        if text:
            yield from _said(side, message(text))


def _output_lines(pair: TestPair, verbose: bool) -> Iterator[Line]:
    for side, output in zip(("interpreter printed:", "LLVM printed:"), transcripts_of(pair), strict=True):
        start = 0 if verbose else pair.differing_line or 0
        lines = list(output.lines(pair.differing_line)[start:])
        if not verbose:
            lines = first_lines(lines, _SHOWN_OUTPUT)
        if start:
            lines.insert(0, line((f"  … {plural(start, 'earlier line')}", "muted")))
        yield from _said(side, lines)


def transcripts_of(pair: TestPair) -> list[Transcript]:
    """The interpreter's, then LLVM's."""
    interpreted, compiled = pair.interpreter.output or "", pair.llvm.output or ""
    return [Transcript(interpreted, compiled), Transcript(compiled, interpreted)]


def _blocker(pair: TestPair) -> str:
    """What kept it from compiling, which it shares with the rest of its file."""
    if pair.verdict is TestVerdict.BUILD_FAILED:
        return pair.interpreter.message
    return pair.llvm.message if pair.verdict is TestVerdict.LLVM_GAP else ""


def suite_lines(results: Results, verbose: bool = False) -> list[Line]:
    """The tests that differ come first."""
    groups: dict[tuple[TestVerdict, str], list[TestPair]] = defaultdict(list)
    for pair in worst_first(results.tests):
        groups[pair.verdict, _blocker(pair)].append(pair)
    lines = []
    for (_, blocker), pairs in groups.items():
        if blocker:
            lines.append(line((f"{plural(len(pairs), 'test')} could not be compiled:", "unverified")))
            lines += message("\n".join(_INDENT + row for row in blocker.split("\n")))
        for pair in pairs:
            lines.append(_heading(pair))
            if not blocker:
                lines += _message_lines(pair)
            if pair.outputs_differ:
                lines += _output_lines(pair, verbose)
    return lines
