"""`run`."""

from msgspec import UNSET, Struct, UnsetType

from arctui.blame.aftermath import Biography, callers_of, unreleased_by
from arctui.blame.execution import Execution
from arctui.blame.unwinds import SteeredMachine
from arctui.captures.model import Capture, OriginFacts
from arctui.machine.endings import Ending
from arctui.machine.machine import Outcome
from arctui.report.documents.base import Document, origin_entry
from arctui.report.documents.lives import LifeEntry, life_entry
from arctui.report.documents.spots import Locator, Spot
from arctui.report.runs import sites_of

_LONGEST_STACK = 50
_LISTED_OBJECTS = 50


class HeldObject(Struct):
    object: int
    """`--object` takes it."""
    label: str
    count: int
    born: Spot | None


class ForcedUnwind(Struct):
    step: int
    at: Spot | None


class RunDocument(Document):
    outcome: Ending
    exit_code: int | None
    """The program's."""
    stdout: str
    message: str
    result: str | None
    latent: bool
    steps: int
    allocations: int
    notes: list[str]
    function: str
    phase: str
    counting: bool
    """False before RC insertion, where nothing is freed."""
    rules: str
    """Those that it followed, even where they are open."""
    rules_basis: str | None
    life: LifeEntry | None
    """Of the object at fault, or of the one that `--object` names."""
    callers: list[Spot]
    """The calls in progress where it stopped, from the innermost."""
    callers_left_out: int
    unwinds: list[ForcedUnwind]
    """The calls that `--unwind` made panic."""
    unreleased: list[HeldObject]
    """After a leak, or a panic that nothing caught: the objects that no cleanup released."""
    unreleased_left_out: int
    problems: list[str]
    origin: OriginFacts
    born: Spot | UnsetType = UNSET
    freed: Spot | UnsetType = UNSET
    changed: Spot | UnsetType = UNSET
    """In place of `freed`, for a shared mutation."""
    stopped: Spot | UnsetType = UNSET


def run_document(
    capture: Capture, execution: Execution, machine: SteeredMachine, outcome: Outcome, life: Biography | None
) -> RunDocument:
    locator = Locator(execution.program)
    listings = execution.listings
    spots = {word: locator.site(listings, site) for word, site in sites_of(outcome).items()}
    callers = callers_of(machine)
    unreleased = unreleased_by(machine, outcome)
    return RunDocument(
        outcome=outcome.outcome,
        exit_code=outcome.exit_code,
        stdout=outcome.stdout,
        message=outcome.message,
        result=outcome.result,
        latent=outcome.latent,
        steps=outcome.steps,
        allocations=outcome.allocations,
        notes=outcome.notes,
        function=execution.entry,
        phase=execution.phase,
        counting=execution.counting,
        rules=execution.convention.rules.name,
        rules_basis=execution.program.rules.basis or None,
        life=life_entry(execution.program, listings, life) if life else None,
        callers=[spot for site in callers[:_LONGEST_STACK] if (spot := locator.site(listings, site))],
        callers_left_out=max(0, len(callers) - _LONGEST_STACK),
        unwinds=[ForcedUnwind(step, locator.site(listings, site)) for step, site in machine.unwound],
        unreleased=[
            HeldObject(held.id, held.label, held.count, locator.site(listings, held.born))
            for held in unreleased[:_LISTED_OBJECTS]
        ],
        unreleased_left_out=max(0, len(unreleased) - _LISTED_OBJECTS),
        problems=capture.problems,
        origin=origin_entry(capture.origin),
        born=spots.get("born") or UNSET,
        freed=spots.get("freed") or UNSET,
        changed=spots.get("changed") or UNSET,
        stopped=spots.get("stopped") or UNSET,
    )
