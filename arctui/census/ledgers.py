"""Reach: two shrink-only ledgers of what no case executed, each entry with a written reason."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Literal

from msgspec import Struct

from arctui.captures.model import EngineTraits
from arctui.census.model import Census
from arctui.census.store import read_json, write_json
from arctui.engines.census import CensusSupport
from arctui.ir import ops
from arctui.support.errors import ArctuiError
from arctui.support.files import locked

_BOILERPLATE = re.compile(
    r"never entered|partially exercised|not triaged|undeclared gap|\b(?:todo|tbd|fixme|n/a|xxx)\b"
    r"|^\W*(?:this is |it is |is )?(?:not|never) (?:yet )?(?:executed|covered|reached|tested|run)"
    r"(?: yet| by any \w+)?\W*$",
    re.IGNORECASE,
)


class LedgerName(StrEnum):
    CONSTRUCTS = "constructs"
    LINES = "lines"

    def path_in(self, folder: Path) -> Path:
        return folder / f"{self}.json"


class Entry(Struct):
    disposition: str = ""
    budget: tuple[int, int] | None = None
    """In the lines ledger: how many instructions, and how many RC ops, may go unexecuted."""


class Ledger(Struct):
    entries: dict[str, Entry]
    version: Literal[1] = 1


class Gap(Struct, frozen=True):
    """Something that no case executed."""

    ledger: LedgerName
    name: str
    size: tuple[int, int] | None = None
    document: str = ""
    function: str = ""


class Figures(Struct):
    """Each is what was executed, and what there is."""

    constructs: tuple[int, int]
    instructions: tuple[int, int]
    rc_ops: tuple[int, int]


def instruction_construct(mnemonic: str) -> str:
    return f"instruction {mnemonic}"


def strategy_construct(strategy: str) -> str:
    return f"strategy {strategy}"


def pass_construct(phase: str) -> str:
    return f"pass {phase}"


def all_constructs(support: CensusSupport, engine: EngineTraits) -> list[str]:
    """From the compiler's tables, never from the corpus, or no gap could show."""
    instructions = [instruction_construct(op.__name__) for op in support.instructions() if op is not ops.Unreachable]
    strategies = map(strategy_construct, support.strategies())
    return sorted([*instructions, *strategies, *map(pass_construct, engine.ledger_passes)])


def _reached(census: Census) -> set[str]:
    return {construct for case in census.cases for construct in case.constructs}


def gaps(census: Census, constructs: list[str]) -> list[Gap]:
    reached = _reached(census)
    found = [Gap(LedgerName.CONSTRUCTS, name) for name in constructs if name not in reached]
    for case in census.cases:
        for function, lines in sorted(case.coverage.items()):
            if lines.unexecuted:
                size = lines.unexecuted, lines.unexecuted_rc_ops
                found.append(Gap(LedgerName.LINES, f"{case.document} @{function}", size, case.document, function))
    return found


def figures(census: Census, constructs: list[str]) -> Figures | None:
    lines = [coverage for case in census.cases for coverage in case.coverage.values()]
    if not lines:
        return None
    instructions = sum(each.instructions for each in lines)
    rc_ops = sum(each.rc_ops for each in lines)
    return Figures(
        (len(_reached(census).intersection(constructs)), len(constructs)),
        (instructions - sum(each.unexecuted for each in lines), instructions),
        (rc_ops - sum(each.unexecuted_rc_ops for each in lines), rc_ops),
    )


def objection(disposition: str) -> str:
    if not disposition.strip():
        return "has no disposition"
    is_thin = len(set(re.findall(r"\w+", disposition.lower()))) < 3
    return "has a disposition that is only boilerplate" if is_thin or _BOILERPLATE.search(disposition) else ""


def read_ledger(folder: Path, name: LedgerName) -> Ledger | None:
    """None until the corpus adopts it."""
    path = name.path_in(folder)
    return read_json(path, Ledger) if path.exists() else None


def ledger_problems(name: LedgerName, ledger: Ledger, found: list[Gap]) -> list[str]:
    measured = {gap.name: gap.size for gap in found if gap.ledger is name}
    problems = [f"{entry} is reached now, or gone; record again" for entry in ledger.entries.keys() - measured.keys()]
    for entry, size in measured.items():
        listed = ledger.entries.get(entry)
        if not listed:
            problems.append(f"{entry} is never executed, and is not in the ledger")
            continue
        if reason := objection(listed.disposition):
            problems.append(f"{entry} {reason}")
        if size and size != listed.budget:
            problems.append(f"{entry} leaves {list(size)} (instructions, RC ops) unexecuted; {_advice(size, listed)}")
    return [f"{name} ledger: {problem}" for problem in sorted(problems)]


def _advice(size: tuple[int, int], entry: Entry) -> str:
    budget = list(entry.budget) if entry.budget else "not set"
    if entry.budget and size[0] <= entry.budget[0] and size[1] <= entry.budget[1]:
        return f"its budget is {budget}: record again"
    return f"its budget is {budget}: exercise it, or write that budget yourself"


def record_ledger(folder: Path, name: LedgerName, found: list[Gap], *, adopt: bool = False) -> None:
    """Drops what is reached and lowers budgets. A new entry gets no reason, and a budget only on adoption."""
    old = read_ledger(folder, name)
    if old is None and not adopt:
        return
    entries = {}
    for gap in found:
        if gap.ledger is not name:
            continue
        entry = old.entries.get(gap.name, Entry()) if old else Entry(budget=gap.size)
        if gap.size and entry.budget:
            entry.budget = min(gap.size[0], entry.budget[0]), min(gap.size[1], entry.budget[1])
        entries[gap.name] = entry
    write_json(name.path_in(folder), Ledger(entries))


def dispose(folder: Path, gap: Gap, disposition: str) -> None:
    """A person gives the reason for a gap. That also sets its budget, if it has none."""
    if reason := objection(disposition):
        raise ArctuiError(f"Not saved: the entry {reason}. Say why nothing executes it.")
    path = gap.ledger.path_in(folder)
    if not path.exists():
        raise ArctuiError(
            f"This corpus has not adopted the {gap.ledger} ledger; run `arctui census DIR --adopt {gap.ledger}`."
        )
    with locked(folder):
        ledger = read_json(path, Ledger)
        entry = ledger.entries.setdefault(gap.name, Entry())
        entry.disposition = disposition.strip()
        if not entry.budget:
            entry.budget = gap.size
        write_json(path, ledger)
