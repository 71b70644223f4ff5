"""What a native build and its memory check found, as lines. A line that is about code links to its LLVM IR."""

from msgspec import Struct

from arctui.captures.model import Diagnostic, DiagnosticCode
from arctui.dual.model import DualRun
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import CodePlace, MemoryChecker, MemoryFault
from arctui.report.marks import BAD, GOOD, OPEN, marked
from arctui.report.outputs import printed_line
from arctui.report.styled import Line, Span, first_lines, line, message
from arctui.support.text import shortened

_SHOWN = 8
_QUOTED = 40


class LlvmLink(Struct, frozen=True):
    line: int


def ranked_warnings(run: DualRun) -> list[Diagnostic]:
    """The log may explain a failure. A compiler's ordinary warnings come with good programs too."""
    ranks: dict[str, int] = {DiagnosticCode.LOGGED: 0, DiagnosticCode.WARNING: 2}
    warnings = (said for said in run.program.diagnostics if not said.error)
    return sorted(warnings, key=lambda said: ranks.get(said.code, 1))


def warning_lines(run: DualRun, verbose: bool = True) -> list[Line]:
    lines = []
    for said in ranked_warnings(run):
        text = f"{said.text} (×{said.count:,})" if said.count > 1 else said.text
        lines += message(text, "muted" if said.code == DiagnosticCode.WARNING else "unverified")
    return lines if verbose else first_lines(lines, _SHOWN)


def llvm_line_of(run: DualRun, place: CodePlace | None) -> int | None:
    return run.llvm.line_of_call(place.symbol, place.callee) if run.llvm and place else None


def _linked(run: DualRun, place: CodePlace | None, *parts: Span | str) -> Line:
    number = llvm_line_of(run, place)
    return line(*parts) if number is None else _leading_to(number, *parts)


def _leading_to(number: int, *parts: Span | str) -> Line:
    return line(*parts, (f"  → LLVM line {number + 1}", "muted"), link=LlvmLink(number))


def _fault_lines(run: DualRun, fault: MemoryFault) -> list[Line]:
    repeats = f" (×{fault.count:,})" if fault.count > 1 else ""
    lines = [_linked(run, fault.at, marked(BAD, f"{fault.kind}: "), fault.headline + repeats)]
    for event, place in fault.history.items():
        lines.append(_linked(run, place, (f"    {event} in ", "muted"), (str(place), "callee")))
    return lines


def memory_lines(run: DualRun, verbose: bool = True) -> list[Line]:
    aot = run.results.aot
    if not aot:
        return []
    if aot.unchecked:
        return [line(marked(OPEN, "not checked: "), aot.unchecked)]
    lines = [entry for fault in aot.faults for entry in _fault_lines(run, fault)]
    if not lines and aot.checked_by is MemoryChecker.VALGRIND and aot.ending.is_normal:
        return [line(marked(GOOD, "valgrind found nothing"))]
    if lines and has_wrong_result(run):
        lines.insert(0, line(("It also leaks, which does not change its result:", "muted")))
    return lines if verbose else first_lines(lines, 2 * _SHOWN)


def crashed_on(run: DualRun) -> list[CodePlace]:
    symbols = run.results.crash.symbols if run.results.crash else ()
    return [CodePlace(run.formats.symbols.demangle(symbol), symbol) for symbol in symbols]


def crash_lines(run: DualRun) -> list[Line]:
    lines = (_linked(run, place, ("crashed on ", "muted"), (place.function, "callee")) for place in crashed_on(run))
    return [entry for entry in lines if entry.link]


def printing_lines(run: DualRun) -> list[Line]:
    """With no pass to blame for a wrong line of output, the code that has its text is the place to start."""
    expected = run.results.interpreter
    if not has_wrong_result(run) or run.results.cause or not run.llvm or not expected or run.differing_line is None:
        return []
    use = run.llvm.only_use_of_part(printed_line(expected.stdout, run.differing_line) or "")
    if not use:
        return []
    said = f"line {run.differing_line + 1} should have “{shortened(use.text, _QUOTED)}”, which is used in "
    return [_leading_to(use.line, said, (use.function.name, "callee"))]


def has_wrong_result(run: DualRun) -> bool:
    """Its memory faults are then only leaks, which change no result."""
    return run.results.verdict is not None and run.main.verdict is DualVerdict.MISMATCH


def first_link(run: DualRun) -> LlvmLink | None:
    """To the code that is most to blame."""
    evidence = printing_lines(run) if has_wrong_result(run) else crash_lines(run) + memory_lines(run)
    return next((entry.link for entry in evidence if isinstance(entry.link, LlvmLink)), None)


def lack_lines(run: DualRun) -> list[Line]:
    lacks = run.results.lacks
    return [line((f"this binary prints no {', no '.join(lacks)}; see `arctui doctor`", "muted"))] if lacks else []
