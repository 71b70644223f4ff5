"""Drop or double one RC op in compiled functions, and account for each mutant that the checker passes."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

from msgspec.structs import replace

from arctui.analysis.findings import Verdict
from arctui.blame.imports import verdicts_in
from arctui.captures.model import Checkpoint, History
from arctui.ir.listing import Listing
from arctui.support.job import Job
from tests.lean.harmless import why_harmless

_RC_OP = re.compile(r" +(?:inc|dec|del)\S* (x_\d+);")
_CONSTANT = re.compile(r"let (x_\d+) : \S+ := [^\s\"\d][^ \n]*;")


@dataclass
class Mutant:
    module: object
    """A program with no functions, for its dialect and its rules."""
    listing: Listing
    name: str
    line: int
    """From 0, at the header."""
    copies: int

    def __str__(self):
        op = self.listing.raw.split("\n")[self.line].strip()
        return f"{self.name}, line {self.line + 1}: `{op}` {'doubled' if self.copies else 'dropped'}"

    def site(self):
        """The function as Lean made it, and the row of the op."""
        function = self.listing.function
        row = next(row for row, _ in function.instrs if function.line_of(row) > self.line)
        return function, function.written_row(row)

    def program(self):
        lines = self.listing.raw.split("\n")
        lines[self.line : self.line + 1] = [lines[self.line]] * self.copies
        listing = Listing(self.module.dialect, "\n".join(lines))
        return replace(self.module, functions=[History(self.name, [Checkpoint("result", listing)])])


@dataclass
class Score:
    found: int = 0
    missed: list = field(default_factory=list)
    """Each with why it is harmless, or None."""

    @property
    def reasons(self):
        return Counter(why for _, why in self.missed)


def counting_lines(text):
    """An op on a global constant is left out: Lean emits no code for one."""
    constants = {found[1] for found in _CONSTANT.finditer(text) if ":= ctor_" not in found[0]}
    ops = (_RC_OP.fullmatch(line) for line in text.split("\n"))
    return [at for at, op in enumerate(ops) if op and op[1] not in constants]


def draw(modules, count, seed):
    """Each function with an op is as likely as any other, and so is each of its ops."""
    chance = random.Random(seed)
    drawn = []
    met = 0
    for module in modules:
        empty = replace(module, functions=[])
        for name, listing in module.at().items():
            lines = counting_lines(listing.raw)
            if not lines or name.endswith("Borrowed._boxed"):
                continue
            met += 1
            slot = len(drawn) if len(drawn) < count else chance.randrange(met)
            if slot < count:
                drawn[slot : slot + 1] = [Mutant(empty, listing, name, chance.choice(lines), chance.choice((0, 2)))]
    return drawn


def score(mutants):
    result = Score()
    for mutant in mutants:
        verdict = verdicts_in(mutant.program(), {}, Job())[mutant.name]
        if verdict is Verdict.FAULT:
            result.found += 1
        else:
            result.missed.append((mutant, why_harmless(*mutant.site())))
    return result
