"""Look for the fewest edits that clear one family's faults.

A search only proposes edits and is told what came of them, so that one check of a function can serve the searches of
all its families.
"""

from collections import deque
from collections.abc import Generator, Hashable, Iterable

from msgspec import Struct

from arctui.analysis.findings import Finding, FindingKind
from arctui.repair.candidates import candidates_for
from arctui.repair.combining import combined
from arctui.repair.edits import Add, Edit, Relocate, Remove, rows_of
from arctui.repair.making import OpMaker, is_release
from arctui.repair.terrain import Terrain

_MAX_EDITS = 24
_MAX_CANDIDATES = 24
"""For one fault."""
_MAX_COMPLETIONS = 5
"""How many ways are tried to make one edit into a move, for each fault that it leaves."""
_MAX_HALVES = 8
"""How many edits are tried as one half of a move."""
_BRANCHES = 3
"""How many of the edits that help, but are not enough, are gone on from."""
_MAX_DETOURS = 2
"""How many edits of a repair may bring a fault of their own, for a later edit to clear."""


class Remainder(Struct, frozen=True):
    """What the checker says of one family."""

    faults: tuple[Finding, ...] = ()
    unlisted: tuple[Finding, ...] = ()
    """The notes that say there are more."""
    is_spoilt: bool = False
    """There is a new doubt, or a fault of structure."""

    @property
    def passes(self) -> bool:
        return not self.faults and not self.is_spoilt


class Attempt(Struct, frozen=True):
    edits: tuple[Edit, ...]
    outcome: Remainder
    previous: "Attempt | None" = None
    """If this has an edit more, it was aimed at the first fault of that."""
    detours: int = 0


Trials = Generator[tuple[Edit, ...], Remainder, None]
_Results = Generator[tuple[Edit, ...], Remainder, list[Attempt]]


def identity(fault: Finding) -> Hashable:
    """What stays the same of a fault for as long as edits do nothing for it."""
    closing = (fault.ledger[-1].delta, fault.ledger[-1].held) if fault.ledger else None
    return fault.kind, fault.row, fault.var, fault.path, closing


def _stands_for(fault: Finding, aim: Finding, edits: tuple[Edit, ...]) -> bool:
    """Whether it is the fault that was aimed at, or a new release that fails on the way there."""
    is_on_the_way = bool(fault.path) and fault.path == aim.path[: len(fault.path)]
    is_at_a_new_op = isinstance(edits[-1], Add) and edits[-1].row == fault.row != aim.row
    return identity(fault) == identity(aim) or (is_on_the_way and is_at_a_new_op and is_release(edits[-1].instr))


class FamilySearch:
    def __init__(self, terrain: Terrain, maker: OpMaker) -> None:
        self.best: Attempt | None = None
        self._terrain = terrain
        self._maker = maker
        self._tried: set[frozenset[Edit]] = set()

    def trials(self, start: Attempt) -> Trials:
        if start.outcome.passes:
            self.best = start
        elif start.outcome.faults:
            yield from self._go_on(start)

    def lies_on_path(self, edit: Edit, fault: Finding) -> bool:
        return not fault.path or any(self._terrain.block_of(row).id in fault.path for row in rows_of(edit))

    def _go_on(self, attempt: Attempt) -> Trials:
        """Single edits first, then the moves that they begin, and only then a second edit."""
        aim = attempt.outcome.faults[0]
        helpful = yield from self._extend(attempt, aim, self._extensions(attempt, aim)[:_MAX_CANDIDATES])
        if aim.kind is FindingKind.CONTRACT:
            # With two edits any write can be made to look unshared, and the holder would then see it.
            return
        helpful += yield from self._complete([attempt, *helpful] if attempt.edits else helpful)
        for further in sorted(helpful, key=self._promise)[:_BRANCHES]:
            if self._is_worth_trying(len(further.edits) + 1) and further.detours <= _MAX_DETOURS:
                yield from self._go_on(further)

    def _complete(self, halves: list[Attempt]) -> _Results:
        """Make an edit into a move, or change its count again."""
        pending = deque(halves)
        helpful: list[Attempt] = []
        tried = 0
        while pending and tried < _MAX_HALVES:
            half = pending.popleft()
            completions = [(fault, self._completions(half, fault)) for fault in half.outcome.faults]
            if any(extensions for _, extensions in completions):
                tried += 1
            for fault, extensions in completions:
                further = yield from self._extend(half, fault, extensions)
                helpful += further
                pending.extendleft(
                    each for each in further if not any(isinstance(edit, Relocate) for edit in each.edits)
                )
        return helpful

    def _completions(self, half: Attempt, fault: Finding) -> list[tuple[Edit, ...]]:
        """The extensions that make no further edit."""
        if fault.kind is FindingKind.CONTRACT or not self._is_worth_trying(len(half.edits)):
            return []
        return [edits for edits in self._extensions(half, fault) if len(edits) == len(half.edits)][:_MAX_COMPLETIONS]

    def _is_worth_trying(self, size: int) -> bool:
        return size < len(self.best.edits) if self.best else size <= _MAX_EDITS

    def _extensions(self, attempt: Attempt, aim: Finding) -> list[tuple[Edit, ...]]:
        """Those that could clear every fault come first, and before them any that make no further edit."""
        if aim.var is None:
            return []
        removed = {edit.row for edit in attempt.edits if isinstance(edit, Remove | Relocate)}
        candidates = candidates_for(aim, aim.var, self._terrain, self._maker, removed)
        candidates.sort(key=lambda candidate: self._missed(candidate, attempt.outcome.faults))
        extensions = (combined(attempt.edits, candidate, self._terrain) for candidate in candidates)
        return sorted((edits for edits in extensions if edits), key=len)

    def _missed(self, edit: Edit, faults: Iterable[Finding]) -> bool:
        return not all(self.lies_on_path(edit, fault) for fault in faults)

    def _extend(self, attempt: Attempt, aim: Finding, extensions: list[tuple[Edit, ...]]) -> _Results:
        """Try each. Returns those that clear the fault that they are aimed at, and leave others."""
        before = set(map(identity, attempt.outcome.faults))
        helpful = []
        for edits in extensions:
            if not self._is_worth_trying(len(edits)) or frozenset(edits) in self._tried:
                continue
            self._tried.add(frozenset(edits))
            outcome = yield edits
            if outcome.passes:
                self.best = Attempt(edits, outcome, attempt)
            elif not outcome.is_spoilt and not any(_stands_for(fault, aim, edits) for fault in outcome.faults):
                newest = next(edit for edit in edits if edit not in attempt.edits)
                new_faults = [fault for fault in outcome.faults if identity(fault) not in before]
                is_detour = any(self.lies_on_path(newest, fault) for fault in new_faults)
                helpful.append(Attempt(edits, outcome, attempt, attempt.detours + 1 if is_detour else attempt.detours))
                if not is_detour and self._missed(newest, attempt.outcome.faults):
                    # The edits that could have cleared more came before this one.
                    break
        return [each for each in helpful if each.outcome.faults[0].kind is not FindingKind.CONTRACT]

    @staticmethod
    def _promise(attempt: Attempt) -> tuple[int, int]:
        """The lower the better."""
        outcome = attempt.outcome
        return len(attempt.edits) + len(outcome.faults) + len(outcome.unlisted), attempt.detours
