"""Reach: two shrink-only ledgers of what no case executed, each entry with a written reason."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from arctui.census.model import Census
from arctui.census.store import read_json, write_json
from arctui.ir import ops
from arctui.ir.vocabulary import Strategy
from arctui.ori.dialect.templates import TEMPLATES
from arctui.support.errors import ArctuiError
from arctui.support.files import locked

LEDGERS = ("constructs", "lines")
_PASSES = {
    "ori": ("normalize_function", "realize_rc_reuse", "tail_calls", "unwind_cleanup", "merge_blocks"),
    "builtin": (
        "normalize_function",
        "analyze_function",
        "realize_rc_reuse",
        "tail_calls",
        "merge_blocks",
        "realize_annotations",
    ),
}
_BOILERPLATE = re.compile(
    r"never entered|partially exercised|not triaged|undeclared gap|\b(?:todo|tbd|fixme|n/a|xxx)\b"
    r"|^\W*(?:this is |it is |is )?(?:not|never) (?:yet )?(?:executed|covered|reached|tested|run)"
    r"(?: yet| by any \w+)?\W*$",
    re.IGNORECASE,
)


class Entry(Struct):
    disposition: str = ""
    budget: tuple[int, int] | None = None
    """In the lines ledger: how many instructions, and how many RC ops, may go unexecuted."""


class Ledger(Struct):
    entries: dict[str, Entry]
    version: Literal[1] = 1


class Gap(Struct, frozen=True):
    """Something that no case executed."""

    ledger: str
    name: str
    size: tuple[int, int] | None = None
    document: str = ""
    function: str = ""


class Figures(Struct):
    """Each is what was executed, and what there is."""

    constructs: tuple[int, int]
    instructions: tuple[int, int]
    rc_ops: tuple[int, int]


def _universe(census: Census) -> list[str]:
    """From the tables, never from the corpus, or no gap could show."""
    instructions = [f"instruction {op.__name__}" for op in TEMPLATES if op is not ops.Unreachable]
    passes = [f"pass {phase}" for phase in _PASSES.get(census.origin.engine, ())]
    return sorted([*instructions, *(f"strategy {strategy}" for strategy in Strategy), *passes])


def gaps(census: Census) -> list[Gap]:
    reached = {construct for case in census.cases for construct in case.constructs}
    return [Gap("constructs", name) for name in _universe(census) if name not in reached] + [
        Gap(
            "lines",
            f"{case.document} @{function}",
            (lines.unexecuted, lines.unexecuted_rc_ops),
            case.document,
            function,
        )
        for case in census.cases
        for function, lines in sorted(case.coverage.items())
        if lines.unexecuted
    ]


def figures(census: Census) -> Figures | None:
    if not (lines := [coverage for case in census.cases for coverage in case.coverage.values()]):
        return None
    universe, reached = _universe(census), {construct for case in census.cases for construct in case.constructs}
    instructions, counting = sum(each.instructions for each in lines), sum(each.rc_ops for each in lines)
    return Figures(
        (len(reached.intersection(universe)), len(universe)),
        (instructions - sum(each.unexecuted for each in lines), instructions),
        (counting - sum(each.unexecuted_rc_ops for each in lines), counting),
    )


def objection(disposition: str) -> str:
    if not disposition.strip():
        return "has no disposition"
    is_thin = len(set(re.findall(r"\w+", disposition.lower()))) < 3
    return "has a disposition that is only boilerplate" if is_thin or _BOILERPLATE.search(disposition) else ""


def read_ledger(folder: Path, name: str) -> Ledger | None:
    """None until the corpus adopts it."""
    return read_json(folder / f"{name}.json", Ledger) if (folder / f"{name}.json").exists() else None


def ledger_problems(name: str, ledger: Ledger, found: list[Gap]) -> list[str]:
    measured = {gap.name: gap.size for gap in found if gap.ledger == name}
    problems = [f"{entry} is reached now, or gone; record again" for entry in ledger.entries.keys() - measured.keys()]
    for entry, size in measured.items():
        if not (listed := ledger.entries.get(entry)):
            problems.append(f"{entry} is never executed, and is not in the ledger")
            continue
        if reason := objection(listed.disposition):
            problems.append(f"{entry} {reason}")
        if size and size != listed.budget:
            shrank = listed.budget and size[0] <= listed.budget[0] and size[1] <= listed.budget[1]
            advice = "record again" if shrank else "exercise it, or write that budget yourself"
            budget = list(listed.budget) if listed.budget else "not set"
            problems.append(
                f"{entry} leaves {list(size)} (instructions, RC ops) unexecuted; its budget is {budget}: {advice}"
            )
    return [f"{name} ledger: {problem}" for problem in sorted(problems)]


def record_ledger(folder: Path, name: str, found: list[Gap], *, adopt: bool = False) -> None:
    """Drops what is reached and lowers budgets. A new entry gets no reason, and a budget only on adoption."""
    old = read_ledger(folder, name)
    if old is None and not adopt:
        return
    entries = {}
    for gap in (gap for gap in found if gap.ledger == name):
        entry = entries[gap.name] = old.entries.get(gap.name, Entry()) if old else Entry(budget=gap.size)
        if gap.size and entry.budget:
            entry.budget = min(gap.size[0], entry.budget[0]), min(gap.size[1], entry.budget[1])
    write_json(folder / f"{name}.json", Ledger(entries))


def dispose(folder: Path, gap: Gap, disposition: str) -> None:
    """A person gives the reason for a gap. That also sets its budget, if it has none."""
    if reason := objection(disposition):
        raise ArctuiError(f"Not saved: the entry {reason}. Say why nothing executes it.")
    if not (folder / f"{gap.ledger}.json").exists():
        raise ArctuiError(
            f"This corpus has not adopted the {gap.ledger} ledger; run `arctui census DIR --adopt {gap.ledger}`."
        )
    with locked(folder):
        ledger = read_json(folder / f"{gap.ledger}.json", Ledger)
        entry = ledger.entries.setdefault(gap.name, Entry())
        entry.disposition, entry.budget = disposition.strip(), entry.budget or gap.size
        write_json(folder / f"{gap.ledger}.json", ledger)
