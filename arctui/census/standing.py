"""Where a census stands against everything that its corpus has recorded."""

from enum import Enum, auto
from pathlib import Path

from msgspec.structs import replace

from arctui.census import ledgers, provenance, ratchet
from arctui.census.buckets import is_passing
from arctui.census.model import Case, Census, by_bucket
from arctui.census.store import has_static_cases, read_baseline, recorded_but_gone
from arctui.support.exit_codes import ExitCode


class StaleCase(Case):
    """An entry that only the baseline still has."""


class Drift(Enum):
    """How a case differs from what the baseline has."""

    NEW = auto()
    STALE = auto()
    FIXED = auto()


class Standing:
    def __init__(self, census: Census, folder: Path, constructs: list[str] | None) -> None:
        """`constructs` are all that a case could execute. A recording has none, since it has no measured reach."""
        self.census = census
        self.folder = folder
        self.live = constructs is not None
        self.buckets = by_bucket(census.cases)
        self.baseline = read_baseline(folder)
        self.ledgers = {name: ledgers.read_ledger(folder, name) for name in ledgers.LedgerName}
        self.manifest = provenance.read_manifest(folder)
        self._recordable = replace(census, cases=census.known_to(has_static_cases(folder)))
        self.newer_than_record = len(census.cases) - len(self._recordable.cases)
        """How many cases are of a kind that the record is too old to hold."""
        self.documents = self._documents_to_declare()
        is_whole_run = self.live and not census.partial and not census.unread
        self.deleted = recorded_but_gone(folder, census) if is_whole_run else []
        self.gaps = self._recorded_gaps() if constructs is None else ledgers.gaps(census, constructs)
        self.figures = None if constructs is None else ledgers.figures(census, constructs)
        self.shares = provenance.shares(self.manifest or provenance.Manifest(), self.documents)
        self.progress: ratchet.Progress | None = None
        new, stale = ratchet.drift(self._recordable, self.baseline) if self.baseline else ([], [])
        self.stale = [] if census.partial else [StaleCase(case_id, bucket) for bucket, case_id in stale]
        self._new = {case_id for _, case_id in new}
        passing = {case.id for case in census.cases if is_passing(case.bucket)}
        self._fixed = {case.id for case in self.stale} & passing

    def _documents_to_declare(self) -> list[str]:
        cases = self.census.cases
        declared = self.manifest.declared if self.manifest else {}
        excused = {case.id for case in cases} - {case.id for case in self._recordable.cases} - declared.keys()
        return list(dict.fromkeys(case.document for case in cases if case.id not in excused))

    def _recorded_gaps(self) -> list[ledgers.Gap]:
        listed = ((name, ledger.entries) for name, ledger in self.ledgers.items() if ledger)
        return [ledgers.Gap(name, entry, found.budget) for name, entries in listed for entry, found in entries.items()]

    @property
    def drifts(self) -> dict[Drift, int]:
        stale = sum(case.id not in self._fixed and case.id not in self._new for case in self.stale)
        return {Drift.NEW: len(self._new), Drift.FIXED: len(self._fixed), Drift.STALE: stale}

    def drift_of(self, case: Case) -> Drift | None:
        if case.id in self._fixed:
            return Drift.FIXED
        if isinstance(case, StaleCase):
            return Drift.STALE
        return Drift.NEW if case.id in self._new else None

    @property
    def unenforced(self) -> list[str]:
        parts = [f"the {name} ledger" for name, ledger in self.ledgers.items() if ledger is None]
        if self.manifest is None:
            parts.append("provenance")
        return parts

    @property
    def _probe_failed(self) -> bool:
        return self.census.probe is not None and not self.census.probe.holds

    def exit_code(self, *, checking: bool) -> ExitCode:
        if ratchet.false_admissions(self.census) or self._probe_failed:
            return ExitCode.FAULT
        if self.progress and self.progress.verdict is ratchet.ProgressVerdict.REGRESSED:
            return ExitCode.FAULT
        if not self.problems(checking=checking):
            return ExitCode.CLEAN
        return ExitCode.FAULT if checking else ExitCode.UNVERIFIED

    def problems(self, *, checking: bool) -> list[str]:
        """A false admission, a failed probe, an unread input and an empty corpus are problems even without --check."""
        census = self.census
        problems = [f"not read: {reason}" for reason in census.unread]
        if not census.cases and not census.shard:
            problems.append("the corpus is empty, and an empty corpus never passes")
        if self._probe_failed:
            problems.append("the probe failed: a false admission could be hidden, so this census proves nothing")
        if not checking:
            return problems + ratchet.false_admissions(census)
        if self.baseline:
            problems += ratchet.baseline_problems(self._recordable, self.baseline)
        else:
            problems += [*ratchet.false_admissions(census), "there is no baseline; make one with --record"]
        for name, ledger in self.ledgers.items():
            if ledger:
                problems += ledgers.ledger_problems(name, ledger, self.gaps)
        if self.manifest:
            problems += provenance.manifest_problems(self.manifest, self.documents)
        return problems
