"""A machine run, as text and as JSON."""

from collections.abc import Iterator, Mapping

from arctui.blame.execution import Execution
from arctui.ir.listing import Listing
from arctui.machine.endings import Ending
from arctui.machine.history import Site
from arctui.machine.machine import Outcome
from arctui.report.findings import LATENT
from arctui.report.heap import site_text
from arctui.report.rules import rules_of_run
from arctui.report.styled import Line, Span, line, paragraph
from arctui.support.text import plural


def outcome_span(outcome: Outcome) -> Span:
    if outcome.outcome.is_memory_fault:
        return f"✗ {outcome.outcome}", "fault"
    if outcome.outcome is Ending.RETURNED:
        return f"✓ {outcome.outcome}", "clean"
    return f"? {outcome.outcome}", "unverified"


def outcome_line(outcome: Outcome) -> Line:
    return line(outcome_span(outcome), f": {outcome.message}" if outcome.message else f" {outcome.result}")


def _sites(outcome: Outcome) -> dict[str, Site]:
    ended = "changed" if outcome.outcome is Ending.SHARED_MUTATION else "freed"
    stopped = None if outcome.outcome in (Ending.RETURNED, Ending.LEAK) else outcome.at
    sites = {"born": outcome.born, ended: outcome.ended, "stopped": stopped}
    return {word: site for word, site in sites.items() if site}


def _place(listings: Mapping[str, Listing], site: Site) -> dict[str, object]:
    listing = listings[site[0]]
    assert listing.function
    instruction = listing.function.row_text(site[1])
    return {"function": site[0], "file": listing.file, "line": listing.file_line(site[1]), "instruction": instruction}


def outcome_story(outcome: Outcome, listings: Mapping[str, Listing], *, by_row: bool = False) -> Iterator[Line]:
    """`by_row` is for a screen that shows the IR, and names the file elsewhere."""
    yield outcome_line(outcome)
    for word, site in _sites(outcome).items():
        place = _place(listings, site)
        where = site_text(site) if by_row else f"{place['file']}:{place['line']} in @{site[0]}"
        yield line((f"  {word:<8}", "muted"), (where, "paths"), (f"  {place['instruction']}", "muted"))
    notes = [LATENT, *outcome.notes] if outcome.latent else outcome.notes
    for note in notes:
        yield line(("  = ", "muted"), note)


def run_report(execution: Execution, outcome: Outcome, origin: str) -> Iterator[Line]:
    if outcome.stdout:
        yield from paragraph(outcome.stdout.removesuffix("\n"))
    counting = "" if execution.counting else ", counting off"
    totals = f"{plural(outcome.steps, 'step')}, {plural(outcome.allocations, 'allocation')}{counting}"
    yield line((f"── @{execution.entry} at {execution.phase}: {totals} · {origin}", "muted"))
    if execution.counting:
        yield line((f"   rules: {rules_of_run(execution.program.rules, execution.convention.rules)}", "muted"))
    yield from outcome_story(outcome, execution.listings)


def run_json(execution: Execution, outcome: Outcome) -> dict[str, object]:
    return {
        "outcome": outcome.outcome,
        "exit_code": outcome.exit_code,
        "stdout": outcome.stdout,
        "message": outcome.message,
        "result": outcome.result,
        "latent": outcome.latent,
        "steps": outcome.steps,
        "allocations": outcome.allocations,
        "notes": outcome.notes,
        "function": execution.entry,
        "phase": execution.phase,
        "counting": execution.counting,
        "rules": execution.convention.rules.name,
        "rules_basis": execution.program.rules.basis or None,
        **{word: _place(execution.listings, site) for word, site in _sites(outcome).items()},
    }
