"""Gather the evidence for a dual run's cause, from the checker, the machine and the compiled run."""

from msgspec.structs import asdict

from arctui.blame.aftermath import biography
from arctui.blame.judge import Blamed
from arctui.captures.comparison import Side
from arctui.dual.cause import execution_of_main, judged
from arctui.dual.model import Cause, CauseKind, DualRun, Parting
from arctui.dual.replay import Replay
from arctui.dual.runner import DualRequest, complete_trace
from arctui.machine.endings import Ending
from arctui.machine.history import HeapEvent
from arctui.report.documents.cause import CauseEntry, PartingEntry
from arctui.report.documents.finding_writer import FindingWriter, Listings
from arctui.report.documents.findings import ListingEntry
from arctui.report.documents.lives import life_entry
from arctui.report.documents.reopening import Reopener
from arctui.report.documents.spots import Locator
from arctui.report.runs import sites_of
from arctui.support.job import Job


def explain(
    cause: Cause, run: DualRun, request: DualRequest, job: Job, *, with_ir: bool
) -> tuple[CauseEntry, list[ListingEntry]]:
    listings = Listings(with_ir=with_ir)
    return _entry(cause, run, request, listings, job), listings.entries


def _entry(cause: Cause, run: DualRun, request: DualRequest, listings: Listings, job: Job) -> CauseEntry:
    behaviours = {phase: said or "" for phase, said in cause.spelt_out().behaviours.items()}
    reopen = Reopener(request.target)
    has_place = cause.kind is CauseKind.PASS and cause.phase
    command = reopen(run.program, cause.function or "main", cause.phase or "") if has_place else request.command
    entry = CauseEntry(cause.kind, cause.text, cause.phase, cause.function, behaviours, command)
    faults = _faults(cause, run, request, job)
    writer = FindingWriter(run.capture, reopen, listings)
    entry.findings = list(map(writer.entry, faults))
    side = _side_of(cause, run)
    entry.listing = listings.index_of(side.program, side.history, side.index) if side else None
    if has_place:
        _add_machine_fault(entry, run, request, job)
    if cause.parting and side:
        _add_parting(entry, cause.parting, side)
    if faults and cause.is_about(faults[0]):
        first = entry.findings[0]
        entry.instruction = first.instruction
        entry.source = first.source
        entry.born = first.born or entry.born
        entry.freed = first.freed or entry.freed
        entry.fault = first.fault
        entry.ledger = first.ledger
        entry.repair = first.repair
    if not entry.instruction:
        _add_compiled_run(entry, run, request, job)
    return entry


def _add_compiled_run(entry: CauseEntry, run: DualRun, request: DualRequest, job: Job) -> None:
    """Where the IR runs well or cannot be run, the trace of the compiled program is all that there is."""
    complete_trace(run, request, job)
    replay = Replay(run)
    trouble = replay.trouble()
    if not trouble:
        return
    time, subject = trouble
    locator = Locator(run.program)
    listings = run.program.at()
    entry.fault = locator.site(listings, replay.site(time))
    if subject is not None:
        entry.life = life_entry(run.program, listings, biography(replay.history, subject), is_timed=False)
        spots = {event.event: event.at for event in entry.life.events}
        entry.born = spots.get(HeapEvent.ALLOC.label)
        entry.freed = spots.get(HeapEvent.FREE.label)
    _quote_the_fault(entry)


def _quote_the_fault(entry: CauseEntry) -> None:
    """A leak may have no place but its birth."""
    if here := entry.fault or entry.born:
        entry.instruction = here.instruction
        entry.source = here.source


def _add_parting(entry: CauseEntry, parting: Parting, side: Side) -> None:
    spot = Locator(side.program).spot(parting.function, side.checkpoint.listing, parting.row)
    entry.parting = PartingEntry(**asdict(parting), text=parting.text, at=spot)
    entry.instruction = parting.instruction
    entry.source = spot.source if spot else None
    entry.fault = spot


def _faults(cause: Cause, run: DualRun, request: DualRequest, job: Job) -> list[Blamed]:
    faults = judged(run, request.target.config, job).faults
    return sorted(faults, key=lambda fault: (not cause.is_about(fault), fault.is_latent))


def _side_of(cause: Cause, run: DualRun) -> Side | None:
    for history in run.program.functions:
        if history.name == cause.function and cause.phase in history.phases:
            return Side(run.program, history, history.phases.index(cause.phase))
    return None


def _add_machine_fault(entry: CauseEntry, run: DualRun, request: DualRequest, job: Job) -> None:
    execution = execution_of_main(run, entry.phase, request.target.config)
    if not execution or not _is_memory_fault(entry.behaviours.get(entry.phase or "", "")):
        return
    arguments = run.results.arguments
    _, outcome = execution.run(arguments, job)
    locator = Locator(run.program)
    spots = {word: locator.site(execution.listings, site) for word, site in sites_of(outcome).items()}
    entry.born = spots.get("born")
    entry.freed = spots.get("freed") or spots.get("changed")
    entry.fault = spots.get("stopped")
    _quote_the_fault(entry)
    if outcome.culprit is not None:
        life = execution.life_of(outcome.culprit, arguments, job)
        entry.life = life_entry(run.program, execution.listings, life) if life else None


def _is_memory_fault(behaviour: str) -> bool:
    """Any other run may be a long one, with no object to tell of."""
    return any(behaviour.startswith(f"{ending}:") for ending in Ending if ending.is_memory_fault)
