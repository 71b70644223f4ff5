"""Hints about the copies in a program of uniform objects: where each belongs, and what to say of it."""

from collections import defaultdict
from collections.abc import Callable

from arctui.analysis.copies import later_use, most_telling
from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.analysis.loops import Loops
from arctui.analysis.object_dialect import dialect_of
from arctui.analysis.outline import Copy, Hold, Keeper, Site
from arctui.analysis.outliner import Outliner
from arctui.analysis.scope import Scope
from arctui.analysis.shapes import holder_of
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.types import UNTYPED


class ObjectCopies:
    def __init__(self, scope: Scope, first: Function, is_counted: Callable[[str], bool]) -> None:
        """`first` is any function of the program."""
        self._scope = scope
        self._dialect = dialect = dialect_of(first)
        self._loops = Loops(scope)
        self._outlines = Outliner(scope, is_counted, dialect.imports)
        self._made_for: dict[str, list[str]] = defaultdict(list)
        """The functions of each definition whose hints are not found yet."""
        for name in scope.functions.names:
            self._made_for[dialect.written_as(name)].append(name)
        self._hints: dict[str, dict[int, Finding]] = defaultdict(dict)

    def hints(self, function: str) -> list[Finding]:
        """A copy in a loop or a closure may be made certain by another function of the same definition."""
        for name in self._made_for.pop(self._dialect.written_as(function), ()):
            for copy in self._outlines.copies_in(name):
                self._add(copy)
        return most_telling(list(self._hints[function].values()))

    def _add(self, copy: Copy) -> None:
        step = self._step_to_show(copy)
        site, subject = copy.update.steps[step]
        in_loop = self._is_in_loop(copy)
        known = self._hints[site.function.name].get(site.row)
        if known and known.in_loop >= in_loop:
            return
        position = holder_of(subject, site.operands) or 0
        var = site.instr.args[position]
        is_whole = site.operands[position] is subject
        what = site.function.var_name(var) if is_whole else f"a part of {site.function.var_name(var)}"
        if copy.is_carried:
            when = ", in a loop from its second turn on,"
        elif in_loop:
            when = ", in a loop,"
        else:
            when = ", the first time," if step and self._repeats(site) else ""
        why, use = self._reason(copy, site, var, is_whole=is_whole)
        message = f"{what} is copied{when} {self._how(copy, site)}, because {why}"
        hint = Finding(Severity.HINT, FindingKind.COPY, message, site.row, var, last=use, in_loop=in_loop)
        self._hints[site.function.name][site.row] = hint

    def _step_to_show(self, copy: Copy) -> int:
        """The call nearest to the update, of those that are written in the definition which makes the copy certain."""
        sites = [site for site, _ in copy.update.steps]
        first = sites[0].function
        written_as = self._dialect.written_as
        shown = int(copy.is_carried)
        for step, site in enumerate(sites[shown + 1 :], shown + 1):
            if site.function is first:
                break
            if written_as(site.function.name) == written_as(first.name) and _has_its_own_place(site):
                shown = step
        return shown

    def _is_in_loop(self, copy: Copy) -> bool:
        """A loop further in copies only once, unless it keeps what it hands to a closure."""
        update = copy.update
        again = [keeper.shape for keeper in update.keepers if _lends_to_closure(keeper) and self._repeats(keeper.site)]
        return self._repeats(update.steps[0][0]) or holder_of(update.subject, again) is not None

    def _repeats(self, site: Site) -> bool:
        block = site.function.block_at(site.row)
        assert block
        return self._loops.repeats(site.function.name, block.id)

    def _how(self, copy: Copy, site: Site) -> str:
        builtin = self._dialect.made_from(copy.update.builtin)
        if site is copy.update.steps[-1][0]:
            is_certain = not self._dialect.call_habits(copy.update.builtin, UNTYPED).may_do_nothing
            return f"by {builtin}" if is_certain else f"if {builtin} has anything to change"
        callee = self._dialect.made_from(site.instr.callee.name) if type(site.instr) is ops.Apply else "the closure"
        return f"if {callee} gets to {builtin}"

    def _reason(self, copy: Copy, shown: Site, var: int, *, is_whole: bool) -> tuple[str, int | None]:
        """With the row of the use that it names, if that is in the function that is shown."""
        keeper = copy.keeper
        function = keeper.site.function
        who = function.var_name(keeper.var)
        if keeper.site is shown and keeper.shape is copy.update.subject and is_whole:
            who = "it"
        elif keeper.shape is not copy.update.subject and (keeper.site, keeper.var) != (shown, var):
            who = f"{who}, which has it,"
        why, use = self._hold(keeper, who)
        if function is shown.function:
            return why, use
        owner = self._dialect.written_as(function.name)
        return why if owner == self._dialect.written_as(shown.function.name) else f"in {owner}, {why}", None

    def _hold(self, keeper: Keeper, who: str) -> tuple[str, int | None]:
        site = keeper.site
        function = site.function
        if keeper.hold is Hold.IN_A_CELL:
            born = function.definitions[keeper.var]
            return f"the reference that `{_quote(function, born)}` read still holds it", born
        if keeper.hold is Hold.BORROWED:
            return f"{who} is only borrowed, so the caller still holds it", None
        use = self._later_use(keeper) if keeper.hold is Hold.OWNED else None
        if use is not None and not isinstance(function.instr_at(use), ops.Release):
            return f"{who} is still held for `{_quote(function, use)}`", use
        if site.operands.count(keeper.shape) > 1:
            return f"`{_quote(function, site.row)}` is given {function.var_name(keeper.var)} twice", None
        if use is None or keeper.var in site.instr.args:
            return f"{who} is still held for `{_quote(function, site.row)}`", None
        return f"{who} is still held for `{_quote(function, use)}`", use

    def _later_use(self, keeper: Keeper) -> int | None:
        function = keeper.site.function
        block = function.block_at(keeper.site.row)
        assert block
        aliases = self._scope.aliases_of(function)
        names = {name for var in _reads_of_same_field(function, keeper.var) for name in aliases.reached(var)}
        return later_use(function, block, keeper.site.row, names)


def _has_its_own_place(site: Site) -> bool:
    """What cannot be placed in the source lies where its function does, as the first instruction always does."""
    return site.instr.span != site.function.blocks[0].instrs[0].span


def _lends_to_closure(keeper: Keeper) -> bool:
    return type(keeper.site.instr) is ops.ApplyIndirect and keeper.var in keeper.site.instr.args


def _reads_of_same_field(function: Function, var: int) -> list[int]:
    reads = {instr.dst: (instr.whole, instr.field) for _, instr in function.instrs if type(instr) is ops.Project}
    return [other for other, field in reads.items() if field == reads.get(var)] or [var]


def _quote(function: Function, row: int) -> str:
    """A callee goes by the name of what it was made from."""
    instr = function.instr_at(row)
    text = function.row_text(row)
    if type(instr) is ops.Apply:
        return text.replace(instr.callee.name, function.dialect.made_from(instr.callee.name), 1)
    return text
