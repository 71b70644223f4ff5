"""`normalize_function`: tail recursion modulo constructor.

`Cons(x, self(rest))` becomes a loop that builds each cell with a `null` hole and fills the hole
on the next turn. The body is copied once: the original makes the first cell and the copy loops.
"""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.vocabulary import Blank, Representation, VariantOf
from arctui.ori.builtin.passes.editing import (
    Aftermath,
    after_call,
    compact,
    fresh_blocks,
    fresh_vars,
    is_self_call,
    with_blocks,
)


class _Site(Struct):
    """A self call whose result goes straight into a returned constructor or, with no `cell`, is itself returned."""

    index: int
    call: Instr
    prelude: list[Instr]
    cell: ops.Construct | None

    @property
    def hole(self) -> int | None:
        return self.cell.args.index(self.call.dst) if self.cell else None


def normalize_function(function: Function) -> Function:
    sites = dict(_sites(function))
    hole = next((site.hole for site in sites.values() if site.cell), None)
    if hole is None:
        return function
    # One loop fills one field, so a site with its hole elsewhere stays a call.
    sites = {block: site for block, site in sites.items() if site.hole in (hole, None)}
    if not _has_base_case(function, sites):
        return function
    return compact(_HoleRewrite(function, sites, hole).result())


def _has_base_case(function: Function, sites: dict[int, _Site]) -> bool:
    """A loop that can never return would leave its first cell dead, and so released, while holes are still filled."""
    reached = reverse_postorder(function, lambda block: () if block.id in sites else block.terminator.targets)
    return any(type(block.terminator) is ops.Return and block.id not in sites for block in reached)


def _sites(function: Function) -> Iterator[tuple[int, _Site]]:
    for block in function.blocks:
        for index, call in enumerate(block.instrs):
            aftermath = after_call(function, block, index) if is_self_call(call, function) else None
            site = _site(index, call, aftermath) if aftermath else None
            if site:
                yield block.id, site


def _site(index: int, call: Instr, aftermath: Aftermath) -> _Site | None:
    users = [instr for instr in aftermath.between if call.dst in instr.args]
    if not users:
        return _Site(index, call, [], None) if aftermath.returned == call.dst else None
    cell = users[0]
    if len(users) > 1 or cell.dst != aftermath.returned or cell.args.count(call.dst) > 1:
        return None
    if type(cell) is not ops.Construct or not isinstance(cell.constructor, VariantOf):
        return None
    if cell.rep is not Representation.POINTER or cell.ty != call.ty:
        return None
    return _Site(index, call, aftermath.between[: aftermath.between.index(cell)], cell)


class _HoleRewrite:
    def __init__(self, function: Function, sites: dict[int, _Site], hole: int) -> None:
        self.function = function
        self.sites = sites
        self.field = hole
        self.fresh = fresh_vars(function)
        labels = fresh_blocks(function)
        self.vars = {var: next(self.fresh) for var in sorted(function.definitions)} | {NO_VAR: NO_VAR}
        self.head = next(labels)
        self.labels = {block.id: next(labels) for block in function.blocks}
        self.root = next(self.fresh)
        """The first cell, which is what the function returns."""
        self.hole = next(self.fresh)
        """The cell whose field is still to be filled."""

    def result(self) -> Function:
        function = self.function
        params = [Param(self.vars[param.var], param.ty) for param in function.params]
        params += Param(self.root, function.returns), Param(self.hole, function.returns)
        head = Block(self.head, tuple(params), (ops.Jump(targets=(self.labels[function.entry],)),))
        return with_blocks(
            function, [*map(self._first_turn, function.blocks), head, *map(self._later_turn, function.blocks)]
        )

    def _open_cell(self, block: Block, site: _Site, names: dict[int, int]) -> tuple[list[Instr], int]:
        """The block up to its call, then the constructor with a hole in it."""
        assert site.cell
        call = site.call
        null = ops.Literal(dst=call.dst, ty=call.ty, rep=call.rep, value=Blank.NULL, spelling="null", span=call.span)
        # What followed the call may be shared with other paths, so its copy gets new names.
        moved = [*site.prelude, null, site.cell]
        local = names | {instr.dst: next(self.fresh) for instr in moved}
        instrs = [_renamed(instr, names) for instr in block.instrs[: site.index]]
        instrs += [_renamed(instr, local) for instr in moved]
        return instrs, local[site.cell.dst]

    def _again(self, site: _Site, names: dict[int, int], root: int, hole: int) -> Instr:
        args = (*(names.get(arg, arg) for arg in site.call.args), root, hole)
        return ops.Jump(args=args, targets=(self.head,), span=site.call.span)

    def _fill(self, value: int, beside: Instr) -> Instr:
        return ops.Set(args=(self.hole, value), field=self.field, span=beside.span)

    def _first_turn(self, block: Block) -> Block:
        site = self.sites.get(block.id)
        if not site or not site.cell:
            return block
        instrs, cell = self._open_cell(block, site, {})
        return Block(block.id, block.params, (*instrs, self._again(site, {}, cell, cell)))

    def _later_turn(self, block: Block) -> Block:
        names = self.vars
        site = self.sites.get(block.id)
        if site and site.cell:
            instrs, cell = self._open_cell(block, site, names)
            instrs += self._fill(cell, site.cell), self._again(site, names, self.root, cell)
        elif site:
            instrs = [_renamed(instr, names) for instr in block.instrs[: site.index]]
            instrs.append(self._again(site, names, self.root, self.hole))
        else:
            instrs = [_renamed(instr, names) for instr in block.instrs]
            last = instrs.pop()
            if type(last) is ops.Return:
                instrs += self._fill(last.result, last), replace(last, args=(self.root,))
            else:
                instrs.append(replace(last, targets=tuple(self.labels[target] for target in last.targets)))
        params = tuple(Param(names[param.var], param.ty) for param in block.params)
        return Block(self.labels[block.id], params, tuple(instrs))


def _renamed(instr: Instr, names: dict[int, int]) -> Instr:
    return replace(instr, dst=names.get(instr.dst, instr.dst), args=tuple(names.get(arg, arg) for arg in instr.args))
