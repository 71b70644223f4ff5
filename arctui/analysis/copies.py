"""Hints about collections that are changed while they are shared, and so are copied."""

from collections import deque
from collections.abc import Mapping

from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.analysis.moment import Write
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.cfg import search_tree
from arctui.ir.model import Block, Function
from arctui.support.text import plural

_MAX_LISTED = 50
"""For one function. Each costs a search of it."""


def copy_hints(survey: Survey, copies: Mapping[int, Write]) -> list[Finding]:
    rows = sorted(copies)
    return _listed([_hint(survey, row, copies[row]) for row in rows[:_MAX_LISTED]], rows)


def most_telling(hints: list[Finding]) -> list[Finding]:
    hints = sorted(hints, key=lambda hint: hint.row)
    return _listed(hints[:_MAX_LISTED], [hint.row for hint in hints])


def _listed(hints: list[Finding], rows: list[int]) -> list[Finding]:
    """Those in loops come first. `rows` has those of the hints that are left out too."""
    hints.sort(key=lambda hint: not hint.in_loop)
    if len(rows) > _MAX_LISTED:
        message = f"{plural(len(rows) - _MAX_LISTED, 'more collection')} copied from here on, not listed"
        hints.append(Finding(Severity.HINT, FindingKind.COPY, message, rows[_MAX_LISTED]))
    return hints


def _hint(survey: Survey, row: int, write: Write) -> Finding:
    function = survey.function
    block = function.block_at(row)
    assert block
    targets = {each.id: each.terminator.targets for each in survey.order}
    in_loop = block.id in search_tree(block.terminator.targets, targets)
    names = {name for holder in write.holders for name in survey.aliases.reached(holder)}
    use = later_use(function, block, row, names)
    how_often = ", in a loop," if in_loop else ""
    if use is None:
        why = "the caller or a container still holds it"
    else:
        holder = next(var for var in function.vars_at(use) if var in names)
        why = f"{function.var_name(holder)} is still held for `{function.row_text(use)}`"
    message = f"{function.var_name(write.var)} is copied{how_often} to be changed, because {why}"
    return Finding(Severity.HINT, FindingKind.COPY, message, row, write.var, last=use, in_loop=in_loop)


def later_use(function: Function, block: Block, row: int, names: set[int]) -> int | None:
    """The nearest use of any of the names or, if they are only released, the nearest release."""
    release = None
    seen = set()
    queue = deque([(block, row + 1)])
    while queue:
        block, start = queue.popleft()
        for at, instr in function.instrs_of(block):
            if at < start or names.isdisjoint(instr.args) or isinstance(instr, ops.Copy | ops.Jump):
                continue
            if not isinstance(instr, ops.RcOp):
                return at
            if release is None and isinstance(instr, ops.Release):
                release = at
        for target in block.terminator.targets:
            if target not in seen:
                seen.add(target)
                queue.append((function.by_id[target], 0))
    return release
