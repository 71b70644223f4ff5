"""`normalize_function`: tail recursion modulo constructor.

`Cons(x, self(rest))` becomes a loop that builds each cell with a `null` hole and fills the hole
on the next turn. The body is copied once: the original makes the first cell and the copy loops.
"""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import NO_VAR, POINTER, Block, Function, Instr, Param
from arctui.ori.builtin.passes.editing import after_call, compact, fresh_blocks, fresh_vars, is_self_call, with_blocks


class _Site(Struct):
    """A self call whose result goes straight into a returned constructor or, with no `cell`, is itself returned."""

    index: int
    call: Instr
    prelude: list[Instr]
    cell: Instr | None

    @property
    def hole(self) -> int:
        return self.cell.args.index(self.call.dst) if self.cell else -1


def normalize_function(function: Function) -> Function:
    sites = dict(_sites(function))
    if not (first := next((site for site in sites.values() if site.cell), None)):
        return function
    # One loop fills one field, so a site with its hole elsewhere stays a call.
    sites = {block: site for block, site in sites.items() if site.hole in (first.hole, -1)}
    if not _has_base_case(function, sites):
        return function
    return compact(_Rewrite(function, sites, first.hole).result())


def _has_base_case(function: Function, sites: dict[int, _Site]) -> bool:
    """A loop that can never return would leave its first cell dead, and so released, while holes are still filled."""
    reached = reverse_postorder(function, lambda block: () if block.id in sites else block.terminator.targets)
    return any(block.terminator.op == "Return" and block.id not in sites for block in reached)


def _sites(function: Function) -> Iterator[tuple[int, _Site]]:
    for block in function.blocks:
        for index, call in enumerate(block.instrs):
            if not is_self_call(call, function) or not (rest := after_call(function, block, index)):
                continue
            between, _, returned = rest
            users = [instr for instr in between if call.dst in instr.args]
            if returned == call.dst and not users:
                yield block.id, _Site(index, call, [], None)
            elif len(users) == 1 and (cell := users[0]).dst == returned and cell.args.count(call.dst) == 1:
                is_cell = cell.rep == POINTER and cell.name.startswith("Variant(") and cell.ty == call.ty
                if is_cell:
                    yield block.id, _Site(index, call, between[: between.index(cell)], cell)


class _Rewrite:
    def __init__(self, function: Function, sites: dict[int, _Site], hole: int) -> None:
        self.function, self.sites, self.field = function, sites, hole
        self.fresh, labels = fresh_vars(function), fresh_blocks(function)
        self.vars = {var: next(self.fresh) for var in sorted(function.definitions)} | {NO_VAR: NO_VAR}
        self.head = next(labels)
        self.labels = {block.id: next(labels) for block in function.blocks}
        self.root, self.hole = next(self.fresh), next(self.fresh)

    def result(self) -> Function:
        function = self.function
        params = [Param(self.vars[param.var], param.ty) for param in function.params]
        params += Param(self.root, function.returns), Param(self.hole, function.returns)
        head = Block(self.head, tuple(params), (Instr("Jump", targets=(self.labels[function.entry],)),))
        return with_blocks(
            function, [*map(self._first_turn, function.blocks), head, *map(self._later_turn, function.blocks)]
        )

    def _open_cell(self, block: Block, site: _Site, names: dict[int, int]) -> tuple[list[Instr], int]:
        """The block up to its call, then the constructor with a hole in it."""
        assert site.cell
        # What followed the call may be shared with other paths, so its copy gets new names.
        moved = [*site.prelude, replace(site.call, op="Literal", args=(), targets=(), marks=(), name="null"), site.cell]
        local = names | {instr.dst: next(self.fresh) for instr in moved}
        instrs = [_renamed(instr, names) for instr in block.instrs[: site.index]] + [_renamed(i, local) for i in moved]
        return instrs, local[site.cell.dst]

    def _again(self, site: _Site, names: dict[int, int], root: int, hole: int) -> Instr:
        args = (*(names.get(arg, arg) for arg in site.call.args), root, hole)
        return Instr("Jump", args=args, targets=(self.head,), span=site.call.span)

    def _fill(self, value: int, beside: Instr) -> Instr:
        return Instr("Set", args=(self.hole, value), nums=(self.field,), span=beside.span)

    def _first_turn(self, block: Block) -> Block:
        if not (site := self.sites.get(block.id)) or not site.cell:
            return block
        instrs, cell = self._open_cell(block, site, {})
        return Block(block.id, block.params, (*instrs, self._again(site, {}, cell, cell)))

    def _later_turn(self, block: Block) -> Block:
        names, site = self.vars, self.sites.get(block.id)
        if site and site.cell:
            instrs, cell = self._open_cell(block, site, names)
            instrs += self._fill(cell, site.cell), self._again(site, names, self.root, cell)
        elif site:
            instrs = [_renamed(instr, names) for instr in block.instrs[: site.index]]
            instrs.append(self._again(site, names, self.root, self.hole))
        else:
            *instrs, last = (_renamed(instr, names) for instr in block.instrs)
            if last.op == "Return":
                instrs += self._fill(last.args[0], last), replace(last, args=(self.root,))
            else:
                instrs.append(replace(last, targets=tuple(self.labels[target] for target in last.targets)))
        params = tuple(Param(names[param.var], param.ty) for param in block.params)
        return Block(self.labels[block.id], params, tuple(instrs))


def _renamed(instr: Instr, names: dict[int, int]) -> Instr:
    return replace(instr, dst=names.get(instr.dst, instr.dst), args=tuple(names.get(arg, arg) for arg in instr.args))
