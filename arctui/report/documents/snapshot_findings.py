"""The faults in the actual IR of snapshots, with their repairs."""

from collections.abc import Mapping
from functools import cache

from arctui.blame.judge import Judgement
from arctui.blame.repairs import Mender
from arctui.report.documents.finding_writer import FindingWriter, Listings
from arctui.report.documents.findings import FindingEntry, ListingEntry
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.support.job import Job


def findings_of(
    commands: Mapping[Snapshot, str], job: Job
) -> tuple[dict[Snapshot, list[FindingEntry]], list[ListingEntry]]:
    """`commands` has the one that opens each snapshot's program."""
    listings = Listings()

    @cache
    def by_function(result: ProgramResult, phase: str, command: str) -> dict[str, list[FindingEntry]]:
        capture = result.as_comparison().capture
        judgement = Mender(result.builtins, job).explain(Judgement(capture, result.builtins, job, phase))
        writer = FindingWriter(capture, lambda *_: command, listings)
        return {judged.history.name: list(map(writer.entry, judged.faults)) for judged in judgement.functions}

    found = {each: by_function(each.program, each.phase, command)[each.function] for each, command in commands.items()}
    return found, listings.entries
