"""A dual run as lines and as JSON."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from arctui.dual.model import Cause, DualRun, TestPair, describe
from arctui.dual.sweep import Trial
from arctui.engines.runs import Run
from arctui.ir.model import Counts
from arctui.ori.llvm_dump import CLASSES
from arctui.report.llvm import llvm_lines
from arctui.report.origin import origin_json
from arctui.report.styled import LazyLines, Line, Span, line, message, paragraph
from arctui.support.text import and_more, shortened

_GOOD, _BAD = (
    ("match", "fixed", "clean", "pass"),
    ("mismatch", "memory-fault", "build-failed", "broke", "error", "fail"),
)
_SHOWN_LINES = 12


def judged(word: str, width: int = 0) -> Span:
    glyph, role = ("✓", "clean") if word in _GOOD else ("✗", "fault") if word in _BAD else ("?", "unverified")
    return f"{glyph} {word:<{width}}", role


def run_title(run: Run | None) -> list[Span]:
    if not run:
        return [(" not run", "muted")]
    return [(f" {describe(run)}", "" if run.ending == "returned" else "fault"), (f" in {run.seconds:.2f} s", "muted")]


class Output:
    """One side's output, split once."""

    def __init__(self, run: Run | None) -> None:
        self.printed = run.stdout.removesuffix("\n").split("\n") if run and run.stdout else []
        self.ending: list[Line] = []
        if run and (said := run.stderr.rstrip() or run.message):
            is_diagnostic = run.ending in ("compile-error", "unsupported")
            self.ending = message(said, "unverified") if is_diagnostic else paragraph(said, "unverified")

    def lines(self, differing: int | None, upto: int | None = None) -> Sequence[Line]:
        """`upto` hides what has not been printed yet."""
        count = len(self.printed) if upto is None else min(upto, len(self.printed))
        missing = [line(("≠ (nothing more)", "fault"))] * (differing == len(self.printed))
        tail = missing + self.ending if upto is None else []

        def make(at: int) -> Line:
            if at >= count:
                return tail[at - count]
            text = shortened(self.printed[at], 2000)
            return line(("≠ ", "fault"), text, tone="removed_row") if at == differing else line("  ", text)

        return LazyLines(count + len(tail), make)


def audit_lines(run: DualRun) -> list[Line]:
    """Each finding links to its line of LLVM IR."""
    if not (audit := run.results.audit):
        return []
    if audit.state != "findings":
        head = judged("clean") if audit.state == "clean" else ("? could not run", "unverified")
        return [line(head), *(paragraph(audit.reason, "muted paths", "  ") if audit.reason else ())]
    return [
        line(
            judged(f.severity, 8),
            (f"{f.symbol} ", "callee"),
            f.text,
            link=run.llvm and run.llvm.line_of_finding(f.symbol, f.text),
        )
        for f in audit.findings
    ]


def rc_counts(run: DualRun) -> list[dict[str, object]]:
    """Static counts for each function, in ARC IR and in LLVM IR."""
    rows: list[dict[str, object]] = []
    natives = dict(run.llvm.functions) if run.llvm else {}
    for name, listing in run.program.at().items():
        counts, native = listing.function and Counts.of(listing.function), run.llvm and run.llvm.for_arc(name)
        arc = {"rc_incs": counts.rc_incs, "rc_decs": counts.rc_decs} if counts else {}
        rows.append({"function": f"@{name}", **arc, **(native.counts if native else {})})
        natives.pop(native.symbol if native else "", None)
    return rows + [{"function": native.name, **native.counts} for native in natives.values()]


def count_lines(run: DualRun) -> list[Line]:
    columns = {"rc_incs": "RcInc", "rc_decs": "RcDec"} | {kind: kind for kind in CLASSES}
    head = line(("".join(f"{title:>6}" for title in columns.values()) + "  (ARC ops, then LLVM calls)", "muted"))
    rows = [
        line("".join(f"{row.get(key, '·')!s:>6}" for key in columns), (f"  {row['function']}", "callee"))
        for row in rc_counts(run)
    ]
    return [head, *rows] if rows else []


def cause_lines(cause: Cause) -> list[Line]:
    lines = [line((cause.text, "strong"), (f", in @{cause.function}" * bool(cause.function), "accent"), link=cause)]
    for phase, said in cause.behaviours.items():
        glyph = ("  ✓ ", "clean") if said == "as the interpreter" else ("  ✗ ", "fault")
        lines.append(line(glyph, f"{phase:<22}", (said, "muted"), link=Cause("pass", "", phase, cause.function)))
    return lines


def test_line(pair: TestPair) -> Line:
    sides = (("interpreter", pair.interpreter), ("LLVM", pair.llvm))
    detail = "; ".join(
        f"{side}: {result.status}" + f" ({result.message})" * bool(result.message) for side, result in sides
    )
    return line(judged(pair.verdict, 13), pair.name, (f"  {detail}", "muted"))


def trial_line(trial: Trial) -> Line:
    effect = (f"· {trial.effect:<11}", "muted") if trial.effect == "no-effect" else judged(trial.effect, 11)
    changes = f", {trial.changes:,} changed" * bool(trial.changes)
    return line(effect, trial.switch, (f"  {trial.verdict}{changes}", "muted"), link=trial)


def no_arc(run: DualRun) -> str:
    return "ARC IR is unavailable: " + (
        "the build failed before lowering" if run.program.failed else "none was printed"
    )


def dual_report(run: DualRun, trials: list[Trial], verbose: bool) -> Iterator[Line]:
    results = run.results
    yield line(("origin: ", "muted"), run.capture.origin.label)
    yield from (line((d.text, "unverified")) for d in run.program.diagnostics if not d.error)
    differing = run.differing_line
    for side, ran in (("interpreter", results.interpreter), ("compiled", results.aot)):
        yield line((f"── {side}:", "label"), *run_title(ran))
        lines = Output(ran).lines(differing) if verbose or not (results.tests or run.program.failed) else []
        start = 0 if verbose else max(0, (len(lines) - _SHOWN_LINES if differing is None else differing - 3))
        shown = lines[start : None if verbose else start + _SHOWN_LINES]
        yield from [line((f"  … {start:,} earlier lines", "muted"))] * bool(start)
        yield from shown
        if hidden := len(lines) - start - len(shown):
            yield line((f"  {and_more(hidden)}; --verbose shows all", "muted"))
    arc = run.arc_text if verbose or results.verdict == "build-failed" else None
    sections: dict[str, Sequence[Line]] = {
        "tests": list(map(test_line, results.tests)),
        "ARC IR": paragraph(arc.rstrip("\n")) if arc else [line(no_arc(run))] * (not run.program.at()),
        "LLVM IR": llvm_lines(run.llvm) if verbose and run.llvm else [],
        "RC counts": count_lines(run),
        "audit": audit_lines(run),
        "cause": cause_lines(results.cause) if results.cause else [],
        "sweep": list(map(trial_line, trials)),
    }
    for title, lines in sections.items():
        yield from [line((f"── {title}", "label")), *lines] if lines else ()
    if run.kept_in:
        yield line(("temporary files are kept in ", "muted"), run.kept_in)
    first, _, rest = results.reason.partition("\n")
    yield line(judged(results.verdict), f": {first}")
    yield from paragraph(rest) if rest else ()


def dual_json(run: DualRun, trials: list[Trial]) -> dict[str, object]:
    results = run.results
    runs = {"interpreter": results.interpreter, "aot": results.aot}
    return {
        "verdict": results.verdict,
        "reason": results.reason,
        "engine": run.capture.origin.engine,
        "origin": origin_json(run.capture.origin),
        "runs": {side: asdict(ran or Run("not-run", None)) for side, ran in runs.items()},
        "artifacts": {
            "arc": run.arc_text,
            "llvm": run.program.llvm,
            "audit": results.audit,
            "rc_counts": rc_counts(run),
        },
        "cause": results.cause and asdict(results.cause),
        "tests": [{**asdict(pair), "verdict": pair.verdict} for pair in results.tests],
        "sweep": trials,
        "kept_in": run.kept_in or None,
    }
