"""`--full`: IR at every checkpoint, from the checkout's snapshot harness."""

import re

from arctui.captures.model import Checkpoint, Diagnostic, History, Maker, Program
from arctui.engines.protocol import Options
from arctui.ir.listing import Listing
from arctui.ir.model import Counts
from arctui.ori.dialect import phases
from arctui.ori.driver.harness import Harness
from arctui.ori.recorded.names import baseline_name
from arctui.ori.recorded.text import listing_of
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.support.text import last_of

_STEM = "program"
# The harness fails a file on any comment that looks like a mistyped directive.
_DIRECTIVE_LIKE = re.compile(r"^(\s*//)(?=\s*(?:@|CHECK|CHEKC|CHCK|CEHCK))", re.MULTILINE)


def fill_in(program: Program, harness: Harness, options: Options, job: Job) -> None:
    """Give IR to the checkpoints that have only counts, and add what the user should know about it."""
    directives = "".join(f"// @test-arc-pass: {phase}\n" for phase in _shared_phases(program))
    with harness.borrowed(job):
        harness.scratch.mkdir()
        copy = _DIRECTIVE_LIKE.sub(r"\1 .", program.source) + "\n" + directives
        (harness.scratch / f"{_STEM}.ori").write_text(copy, encoding="utf-8")
        _, output = harness.run(options, job)
        actuals = {path.name: read_text(path) for path in harness.actuals_for(harness.scratch).glob("*.arc")}
    if not actuals:
        lines = output.splitlines()
        about_it = [line for line in lines if harness.scratch.name in line]
        said = "\n".join(about_it or last_of(lines, 12))
        lack = f"the snapshot harness wrote no IR for this program:\n{said}"
        if not program.failed:
            raise ArctuiError(lack)
        # What stopped the build stops the harness too, and must not cost what the build did print.
        program.diagnostics.append(Diagnostic(lack, error=False))
        return
    for history in program.functions:
        if remark := _merge(history, actuals):
            program.diagnostics.append(Diagnostic(f"@{history.name}: {remark}", error=False))


def _shared_phases(program: Program) -> list[str]:
    """The harness stops at a phase that any function lacks."""
    traced = [[point.phase for point in history.checkpoints if point.traced] for history in program.functions]
    if not any(traced):
        raise ArctuiError("--full needs the checkpoint trace to learn the phase names, and this build printed none")
    longest = max(traced, key=len)
    return [phase for phase in dict.fromkeys(longest) if all(phase in run for run in traced if run)]


def _merge(history: History, actuals: dict[str, str]) -> str | None:
    """Returns a remark, if there is one to make."""
    lowered = baseline_name(_STEM, history.name, phases.LOWERED)
    if lowered not in actuals:
        return "the harness lowers no generic instances, methods or imports"
    history.checkpoints.insert(
        0, Checkpoint(phases.LOWERED, listing_of(actuals[lowered], lowered), maker=Maker.HARNESS)
    )
    differing = []
    # A repeated phase keeps only its last occurrence in the harness.
    for point in {point.phase: point for point in history.checkpoints}.values():
        name = baseline_name(_STEM, history.name, point.phase)
        if point.listing:
            twin = _twin_of(point, history, actuals)
            if twin and twin.function and point.function and twin.function.text() == point.function.text():
                point.maker = Maker.BOTH
            continue
        if name not in actuals:
            continue
        point.listing = listing_of(actuals[name], name)
        point.maker = Maker.HARNESS
        if point.function:
            seen = Counts.of(point.function)
            if point.traced and (seen.rc_incs, seen.rc_decs) != (point.traced.rc_incs, point.traced.rc_decs):
                differing.append(point.phase)
            point.traced = seen
    if differing:
        return f"from {differing[0]} on, the harness placed other RC ops than `ori build` did"
    if unlike := [point.phase for point in history.checkpoints if point.listing and point.maker is Maker.BUILD]:
        return f"the harness's IR is not the build's at {', '.join(unlike)}"
    return None


def _twin_of(point: Checkpoint, history: History, actuals: dict[str, str]) -> Listing | None:
    """The harness's IR for a checkpoint that the build dumped. It has no final dump, so its last stands for that."""
    traced = [other.phase for other in history.checkpoints if other.traced]
    phase = traced[-1] if traced and point.phase == phases.FINAL else point.phase
    name = baseline_name(_STEM, history.name, phase)
    return listing_of(actuals[name], name) if name in actuals else None
