"""Whether blessing a snapshot would bless a fault."""

from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.findings import Finding, Verdict, verdict_of
from arctui.blame.judge import Judgement
from arctui.captures.model import Capture, Checkpoint, History, Origin, Program
from arctui.ori.dialect.definition import ORI
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.support.job import Job

_judged: WeakKeyDictionary[ProgramResult, dict[tuple[str, bool], dict[str, list[Finding]]]] = WeakKeyDictionary()


class Assessment(Struct):
    before: list[Finding] | None
    after: list[Finding] | None
    objections: list[str]
    """Why no bulk action may bless it."""

    @property
    def verdicts(self) -> tuple[Verdict | None, ...]:
        return tuple(None if findings is None else verdict_of(findings) for findings in (self.before, self.after))


def _findings(snapshot: Snapshot, *, candidate: bool) -> list[Finding] | None:
    """A function is judged together with its program's others at the same phase."""
    program, known = snapshot.program, _judged.setdefault(snapshot.program, {})
    if (key := (snapshot.phase, candidate)) not in known:
        siblings = [
            (other.function, other.listings[candidate]) for other in program.snapshots if other.phase == snapshot.phase
        ]
        histories = [History(name, [Checkpoint(snapshot.phase, listing)]) for name, listing in siblings if listing]
        together = Program("", ORI, histories, rules=replace(program.rules, exact_calls=candidate))
        judgement = Judgement(Capture(Origin("recorded"), [together]), program.builtins, Job())
        known[key] = {judged.history.name: judged.at.get(0, []) for judged in judgement.functions}
    return known[key].get(snapshot.function)


def assess(snapshot: Snapshot) -> Assessment:
    before, after = _findings(snapshot, candidate=False), _findings(snapshot, candidate=True)
    objections = list(snapshot.broken_pins)
    if (listing := snapshot.listings[1]) and listing.damage:
        objections.append(listing.damage)
    faults = [finding for finding in after or () if finding.severity == "fault"]
    if faults:
        # Fixing one leak and adding another must not pass as no new fault, so faults are matched by place.
        partners = snapshot.step.diff.partners
        known = {
            (f.kind, partners.get(f.row), partners.get(f.born or 0)) for f in before or () if f.severity == "fault"
        }
        objections += (f"{f.kind}: {f.message}" for f in faults if (f.kind, f.row, f.born or 0) not in known)
    elif (planted_at := snapshot.program.planted_at) and ORI.phase_rank(snapshot.phase) >= ORI.phase_rank(planted_at):
        objections.append(f"a fault was planted in {planted_at}")
    return Assessment(before, after, objections)
