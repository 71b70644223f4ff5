"""Where a census stands against everything that its corpus has recorded."""

from pathlib import Path

from arctui.census import ledgers, provenance, ratchet
from arctui.census.model import AGREE, Case, Census, by_bucket
from arctui.census.store import read_baseline


class Standing:
    def __init__(self, census: Census, folder: Path, *, live: bool = True) -> None:
        """`live` is false for a recording, which has buckets and provenance but no measured reach."""
        self.census, self.folder, self.live = census, folder, live
        self.buckets = by_bucket(census.cases)
        self.baseline = read_baseline(folder)
        self.ledgers = {name: ledgers.read_ledger(folder, name) for name in ledgers.LEDGERS}
        self.manifest = provenance.read_manifest(folder)
        self.documents = list(dict.fromkeys(case.document for case in census.cases))
        self.gaps = ledgers.gaps(census) if live else self._recorded_gaps()
        self.figures = ledgers.figures(census)
        self.shares = provenance.shares(self.manifest or provenance.Manifest(), self.documents)
        self.progress: ratchet.Progress | None = None
        new, stale = ratchet.drift(census, self.baseline) if self.baseline else ([], [])
        self.new = {case_id for _, case_id in new}
        passing = {case.id for case in self.buckets.get(AGREE, ())}
        self.stale = [] if census.partial else [Case(case_id, bucket) for bucket, case_id in stale]
        self.fixed = {case.id for case in self.stale} & passing

    def _recorded_gaps(self) -> list[ledgers.Gap]:
        listed = ((name, ledger.entries) for name, ledger in self.ledgers.items() if ledger)
        return [ledgers.Gap(name, entry, found.budget) for name, entries in listed for entry, found in entries.items()]

    @property
    def unenforced(self) -> list[str]:
        parts = {f"the {name} ledger": ledger for name, ledger in self.ledgers.items()} | {"provenance": self.manifest}
        return [part for part, adopted in parts.items() if adopted is None]

    def problems(self, *, checking: bool) -> list[str]:
        """A false admission, a failed probe and an empty corpus are problems even without --check."""
        census = self.census
        problems = ["the corpus is empty, and an empty corpus never passes"] * (not census.cases and not census.shard)
        if census.probe and not census.probe.holds:
            problems.append("the probe failed: a false admission could be hidden, so this census proves nothing")
        if not checking:
            return problems + ratchet.false_admissions(census)
        if self.baseline:
            problems += ratchet.baseline_problems(census, self.baseline)
        else:
            problems += [*ratchet.false_admissions(census), "there is no baseline; make one with --record"]
        for name, ledger in self.ledgers.items():
            problems += ledgers.ledger_problems(name, ledger, self.gaps) if ledger else ()
        return problems + (provenance.manifest_problems(self.manifest, self.documents) if self.manifest else [])
