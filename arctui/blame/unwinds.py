"""Make chosen calls of a run panic, so that their cleanup paths run."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.machine.history import Site
from arctui.machine.machine import Machine
from arctui.support.errors import ArctuiError
from arctui.support.text import first_of

_PLACE = re.compile(r"@?(.+):bb([0-9]{1,9})(?::([1-9][0-9]{0,8}))?")
_SHOWN_PLACES = 30


class Unwind(Struct, frozen=True):
    """One run of a call that has an unwind edge."""

    site: Site
    turn: int
    """From 1."""


def _calls_with_edges(functions: Mapping[str, Function]) -> dict[str, Site]:
    return {
        f"{name}:bb{block.id}": (name, function.label_rows[block.id] + len(block.instrs))
        for name, function in functions.items()
        for block in function.blocks
        if isinstance(block.terminator, ops.Invoke | ops.InvokeIndirect)
    }


def parse_unwind(text: str, functions: Mapping[str, Function]) -> Unwind:
    """From `FUNCTION:bbN`, or `FUNCTION:bbN:TURN`."""
    calls = _calls_with_edges(functions)
    found = _PLACE.fullmatch(text)
    site = calls.get(f"{found[1]}:bb{int(found[2])}") if found else None
    if found and site:
        return Unwind(site, int(found[3] or 1))
    if not calls:
        raise ArctuiError(f"--unwind {text}: no call in this IR has an unwind edge")
    choices = ", ".join(first_of(list(calls), _SHOWN_PLACES))
    raise ArctuiError(f"--unwind {text}: name a block that ends in an Invoke; there is {choices}")


class SteeredMachine(Machine):
    """It unwinds at places, as well as at steps."""

    def steer(self, unwinds: Collection[Unwind]) -> None:
        self.unwound: list[tuple[int, Site]] = []
        """The step and the place of each call that was made to panic."""
        self.missed = set(unwinds)
        self._turns: Counter[Site] = Counter()

    def forces_unwind(self) -> bool:
        is_forced = super().forces_unwind()
        site = self.heap.site
        if not self.missed or not site:
            return is_forced
        self._turns[site] += 1
        unwind = Unwind(site, self._turns[site])
        if unwind not in self.missed:
            return is_forced
        self.missed.remove(unwind)
        self.unwound.append((self.heap.now, site))
        if not is_forced:
            self.forced.append(self.heap.now)
        return True
