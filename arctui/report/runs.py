"""A machine run, as text."""

from collections.abc import Iterator, Mapping, Sequence

from arctui.blame.aftermath import Biography
from arctui.blame.execution import Execution
from arctui.ir.listing import Listing
from arctui.machine.endings import Ending
from arctui.machine.history import Site
from arctui.machine.machine import Outcome
from arctui.machine.objects import Obj
from arctui.report.findings import LATENT
from arctui.report.heap import site_text
from arctui.report.rules import rules_of_run
from arctui.report.styled import Line, Span, first_lines, line, paragraph
from arctui.support.text import left_out, plural

_SHOWN_OBJECTS = 10


def outcome_span(outcome: Outcome) -> Span:
    if outcome.outcome.is_memory_fault:
        return f"✗ {outcome.outcome}", "fault"
    if outcome.outcome is Ending.RETURNED:
        return f"✓ {outcome.outcome}", "clean"
    return f"? {outcome.outcome}", "unverified"


def outcome_line(outcome: Outcome) -> Line:
    return line(outcome_span(outcome), f": {outcome.message}" if outcome.message else f" {outcome.result}")


def sites_of(outcome: Outcome) -> dict[str, Site]:
    ended = "changed" if outcome.outcome is Ending.SHARED_MUTATION else "freed"
    stopped = None if outcome.outcome in (Ending.RETURNED, Ending.LEAK) else outcome.at
    sites = {"born": outcome.born, ended: outcome.ended, "stopped": stopped}
    return {word: site for word, site in sites.items() if site}


def _place(listings: Mapping[str, Listing], site: Site | None, *, by_row: bool = False) -> list[Span]:
    listing = listings.get(site[0]) if site else None
    if not site or not listing or not listing.function:
        return []
    name, row = site
    where = site_text(site) if by_row else f"{listing.file}:{listing.file_line(row)} in @{name}"
    return [(where, "paths"), (f"  {listing.function.row_text(row)}", "muted")]


def outcome_story(outcome: Outcome, listings: Mapping[str, Listing], *, by_row: bool = False) -> Iterator[Line]:
    """`by_row` is for a screen that shows the IR, and names the file elsewhere."""
    yield outcome_line(outcome)
    for word, site in sites_of(outcome).items():
        yield line((f"  {word:<8}", "muted"), *_place(listings, site, by_row=by_row))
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


def unwind_lines(execution: Execution, unwound: Sequence[tuple[int, Site]], unreleased: Sequence[Obj]) -> list[Line]:
    """Where a run was made to panic, and what its cleanup then left."""
    listings = execution.listings
    forced = [line(("  unwound ", "muted"), *_place(listings, site)) for _, site in unwound]
    held = [
        line((f"  never released: object #{obj.id} ({obj.label}), born ", "unverified"), *_place(listings, obj.born))
        for obj in unreleased
    ]
    return forced + first_lines(held, _SHOWN_OBJECTS)


def life_report(execution: Execution, life: Biography) -> list[Line]:
    rows = [
        line(f"  {event.kind.label:<8}rc={event.count:<3} ", *_place(execution.listings, event.site))
        for event in life.events
    ]
    if life.left_out:
        rows.insert(len(rows) // 2, line((f"  {left_out(life.left_out, 'event')}", "muted")))
    return [line((f"── object #{life.subject} ({life.label})", "label")), *rows]
