"""`--full`: IR at every checkpoint, from the checkout's snapshot harness."""

import re
from collections.abc import Mapping

from arctui.captures.model import Checkpoint, Program
from arctui.ir.model import Counts
from arctui.ori.dialect import phases
from arctui.ori.driver.checkout import Checkout
from arctui.ori.recorded.baselines import baseline_name
from arctui.ori.recorded.engine import listing_of
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.support.text import last_of

_STEM = "program"
# The harness fails a file on any comment that looks like a mistyped directive.
_DIRECTIVE_LIKE = re.compile(r"^(\s*//)(?=\s*(?:@|CHECK|CHEKC|CHCK|CEHCK))", re.MULTILINE)


def fill_in(program: Program, checkout: Checkout, env: Mapping[str, str], timeout: float | None, job: Job) -> list[str]:
    """Give IR to the checkpoints that have only counts. Returns what the user should know about it."""
    traced = [[point.phase for point in history.checkpoints if point.traced] for history in program.functions]
    if not any(traced):
        raise ArctuiError("--full needs the checkpoint trace to learn the phase names, and this build printed none")
    # The harness stops at a phase that any function lacks.
    longest = max(traced, key=len)
    wanted = [phase for phase in dict.fromkeys(longest) if all(phase in run for run in traced if run)]
    directives = "".join(f"// @test-arc-pass: {phase}\n" for phase in wanted)
    with checkout.borrowed(job):
        checkout.scratch.mkdir()
        copy = _DIRECTIVE_LIKE.sub(r"\1 .", program.source) + "\n" + directives
        (checkout.scratch / f"{_STEM}.ori").write_text(copy, encoding="utf-8")
        _, output = checkout.run_harness(env, timeout, job)
        actuals = {path.name: read_text(path) for path in checkout.actuals_for(checkout.scratch).glob("*.arc")}
    if not actuals:
        said = [line for line in output.splitlines() if checkout.scratch.name in line] or last_of(
            output.splitlines(), 12
        )
        raise ArctuiError("the snapshot harness wrote no IR for this program:\n" + "\n".join(said))
    return _merge(program, actuals)


def _merge(program: Program, actuals: dict[str, str]) -> list[str]:
    remarks = []
    for history in program.functions:
        if (lowered := baseline_name(_STEM, history.name, phases.LOWERED)) not in actuals:
            remarks.append(f"@{history.name}: the harness lowers no generic instances, methods or imports")
            continue
        history.checkpoints.insert(0, Checkpoint(phases.LOWERED, listing_of(actuals[lowered], lowered)))
        differs = ""
        # A repeated phase keeps only its last occurrence in the harness.
        for point in {point.phase: point for point in history.checkpoints}.values():
            name = baseline_name(_STEM, history.name, point.phase)
            if not point.listing and name in actuals:
                point.listing = listing_of(actuals[name], name)
                seen = point.function and Counts.of(point.function)
                if (
                    seen
                    and point.traced
                    and (seen.rc_incs, seen.rc_decs) != (point.traced.rc_incs, point.traced.rc_decs)
                ):
                    differs = differs or point.phase
                point.traced = seen or point.traced
        if differs:
            remarks.append(f"@{history.name}: from {differs} on, the harness placed other RC ops than `ori build` did")
    return remarks
