"""Whether blessing a snapshot would bless a fault."""

from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.findings import Finding, Verdict, faults_among, verdict_of
from arctui.blame.judge import Judgement
from arctui.captures.model import Capture, Checkpoint, History, Program
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.support.job import Job

_judged: WeakKeyDictionary[ProgramResult, dict[tuple[str, bool], dict[str, list[Finding]]]] = WeakKeyDictionary()


class Assessment(Struct):
    before: list[Finding] | None
    after: list[Finding] | None
    objections: list[str]
    """Why no bulk action may bless it."""
    adds_fault: bool = False

    @property
    def verdicts(self) -> list[Verdict | None]:
        return [None if findings is None else verdict_of(findings) for findings in (self.before, self.after)]


def _findings(snapshot: Snapshot, *, actual: bool) -> list[Finding] | None:
    known = _judged.setdefault(snapshot.program, {})
    key = snapshot.phase, actual
    if key not in known:
        known[key] = _judge_together(snapshot.program, snapshot.phase, actual=actual)
    return known[key].get(snapshot.function)


def _judge_together(program: ProgramResult, phase: str, *, actual: bool) -> dict[str, list[Finding]]:
    """A function is judged with its program's others at the same phase."""
    histories = []
    for snapshot in program.snapshots:
        if snapshot.phase != phase:
            continue
        listing = snapshot.actual_listing if actual else snapshot.expected_listing
        if listing:
            histories.append(History(snapshot.function, [Checkpoint(phase, listing)]))
    # Sibling baselines may have been blessed at different commits.
    rules = replace(program.rules, exact_calls=actual)
    together = Program("", program.baselines.dialect, histories, rules=rules)
    judgement = Judgement(Capture(program.origin, [together]), program.builtins, Job())
    return {judged.history.name: judged.at.get(0, []) for judged in judgement.functions}


def actual_faults(snapshot: Snapshot) -> list[Finding]:
    return faults_among(_findings(snapshot, actual=True) or ())


def assess(snapshot: Snapshot) -> Assessment:
    before = _findings(snapshot, actual=False)
    after = _findings(snapshot, actual=True)
    objections = list(snapshot.broken_pins)
    if snapshot.actual_listing and snapshot.actual_listing.damage:
        objections.append(snapshot.actual_listing.damage)
    planted_at = snapshot.program.origin.planted_at
    rank = snapshot.program.baselines.dialect.phase_rank
    added = []
    if faults := faults_among(after or ()):
        # Fixing one leak and adding another must not pass as no new fault, so faults are matched by place.
        partners = snapshot.step.diff.partners
        known = {(old.kind, partners.get(old.row), partners.get(old.born or 0)) for old in faults_among(before or ())}
        added = [new for new in faults if (new.kind, new.row, new.born or 0) not in known]
        objections += (f"{new.kind}: {new.message}" for new in added)
    elif planted_at and rank(snapshot.phase) >= rank(planted_at):
        objections.append(f"a fault was planted in {planted_at}")
    return Assessment(before, after, objections, bool(added))
