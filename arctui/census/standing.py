"""Where a census stands against everything that its corpus has recorded."""

from pathlib import Path

from msgspec.structs import replace

from arctui.census import ledgers, provenance, ratchet
from arctui.census.model import PASSING, Case, Census, by_bucket
from arctui.census.store import has_static_cases, read_baseline, recorded_but_gone


class Standing:
    def __init__(self, census: Census, folder: Path, *, live: bool = True) -> None:
        """`live` is false for a recording, which has buckets and provenance but no measured reach."""
        self.census, self.folder, self.live = census, folder, live
        self.buckets = by_bucket(census.cases)
        self.baseline = read_baseline(folder)
        self.ledgers = {name: ledgers.read_ledger(folder, name) for name in ledgers.LEDGERS}
        self.manifest = provenance.read_manifest(folder)
        self._recordable = replace(census, cases=census.known_to(has_static_cases(folder)))
        self.newer_than_record = len(census.cases) - len(self._recordable.cases)
        """How many cases are of a kind that the record is too old to hold."""
        declared = self.manifest.declared if self.manifest else {}
        excused = {case.id for case in census.cases} - {case.id for case in self._recordable.cases} - declared.keys()
        self.documents = list(dict.fromkeys(case.document for case in census.cases if case.id not in excused))
        self.deleted = recorded_but_gone(folder, census) if live and not census.partial and not census.unread else []
        self.gaps = ledgers.gaps(census) if live else self._recorded_gaps()
        self.figures = ledgers.figures(census)
        self.shares = provenance.shares(self.manifest or provenance.Manifest(), self.documents)
        self.progress: ratchet.Progress | None = None
        new, stale = ratchet.drift(self._recordable, self.baseline) if self.baseline else ([], [])
        self.new = {case_id for _, case_id in new}
        passing = {case.id for case in census.cases if case.bucket in PASSING}
        self.stale = [] if census.partial else [Case(case_id, bucket) for bucket, case_id in stale]
        self.fixed = {case.id for case in self.stale} & passing

    def _recorded_gaps(self) -> list[ledgers.Gap]:
        listed = ((name, ledger.entries) for name, ledger in self.ledgers.items() if ledger)
        return [ledgers.Gap(name, entry, found.budget) for name, entries in listed for entry, found in entries.items()]

    @property
    def unenforced(self) -> list[str]:
        parts = {f"the {name} ledger": ledger for name, ledger in self.ledgers.items()} | {"provenance": self.manifest}
        return [part for part, adopted in parts.items() if adopted is None]

    def exit_code(self, *, checking: bool) -> int:
        problems = self.problems(checking=checking)
        wrong = ratchet.false_admissions(self.census) or (self.census.probe and not self.census.probe.holds)
        if wrong or (checking and problems) or (self.progress and self.progress.verdict == "regressed"):
            return 1
        return 3 if problems else 0

    def problems(self, *, checking: bool) -> list[str]:
        """A false admission, a failed probe, an unread input and an empty corpus are problems even without --check."""
        census = self.census
        problems = [f"not read: {reason}" for reason in census.unread]
        if not census.cases and not census.shard:
            problems.append("the corpus is empty, and an empty corpus never passes")
        if census.probe and not census.probe.holds:
            problems.append("the probe failed: a false admission could be hidden, so this census proves nothing")
        if not checking:
            return problems + ratchet.false_admissions(census)
        if self.baseline:
            problems += ratchet.baseline_problems(self._recordable, self.baseline)
        else:
            problems += [*ratchet.false_admissions(census), "there is no baseline; make one with --record"]
        for name, ledger in self.ledgers.items():
            problems += ledgers.ledger_problems(name, ledger, self.gaps) if ledger else ()
        return problems + (provenance.manifest_problems(self.manifest, self.documents) if self.manifest else [])
