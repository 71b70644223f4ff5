"""Follow the shapes of one function's values, and find the updates whose value is still held.

An update that only a caller could make into a copy goes into the function's outline, with all that is held there. So
does the call of a closure that a caller gives. Each call then sets its callee's outline against its own arguments.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.funding import habits_of
from arctui.analysis.object_dialect import dialect_of
from arctui.analysis.object_tally import ObjectTally
from arctui.analysis.outline import Arms, Copy, Demand, Hold, Keeper, Outline, Site, within
from arctui.analysis.scope import Scope
from arctui.analysis.shapes import Shape, Translation, built, compared, holder_of, holding, one_of
from arctui.ir import ops
from arctui.ir.model import Block
from arctui.ir.vocabulary import Blank, Mark, StructOf

_MOST_DEMANDS = 32
"""In one outline."""


class _Path(Struct):
    """What holds on every way to a place, beyond each variable's shape. None of its values is changed in place."""

    arms: Arms = {}
    written: dict[int, Shape] = {}
    """The variables whose object has been reused."""
    cells: dict[Shape, int] = {}
    """For each mutable cell, the variable that has what it still holds."""


class _Holdings(ObjectTally):
    """The counts are the same on every path, so whatever they show to be held is sure to be."""

    def __init__(self, aliases: Aliases, scope: Scope) -> None:
        super().__init__(aliases.function, aliases.order, scope)
        self.during: dict[int, list[int]] = {}
        """For each call, by its result, what is still held once it has taken its operands."""

    def call(self, call: ops.Apply) -> None:
        super().call(call)
        self._note(call)

    def build(self, instr: ops.Instr) -> None:
        super().build(instr)
        if type(instr) is ops.ApplyIndirect:
            self._note(instr)

    def _note(self, call: ops.Instr) -> None:
        self.during[call.dst] = [var for var in self.held if var >= 0 and var != call.dst]


class Flow:
    def __init__(
        self, aliases: Aliases, scope: Scope, outline: Outline, outline_of: Callable[[str], Outline | None]
    ) -> None:
        """The function's structure must be sound. `outline` is its own, which `run` fills in."""
        self.copies: list[Copy] = []
        self._aliases = aliases
        self._function = aliases.function
        self._dialect = dialect_of(aliases.function)
        self._scope = scope
        self._outline = outline
        self._outline_of = outline_of
        self._holdings = _Holdings(aliases, scope)
        self._shapes = dict(zip([param.var for param in self._function.params], outline.params, strict=True))
        self._nothing = Shape(is_constant=True)
        self._constants: dict[str, Shape] = {}
        self._path = _Path()
        self._ways_in: dict[int, list[tuple[_Path, list[Shape]]]] = defaultdict(list)
        self._results: list[Shape] = []
        self._turns: dict[Shape, Site] = {}
        """The function's calls of itself, by their results."""

    def run(self) -> None:
        if self._holdings.run() is not None:
            for block in self._aliases.order:
                self._enter(block)
                for row, instr in self._function.instrs_of(block):
                    self._step(row, instr)
        outline = self._outline
        outline.result = self._result()
        while outline.waiting:
            outline.waiting.pop(0)()
        self._drop_what_only_some_turns_carry()

    def _of(self, var: int) -> Shape:
        return self._path.written.get(var) or self._shapes.get(var) or Shape()

    def _variant(self, shape: Shape) -> str:
        switch, edge = self._path.arms.get(shape, (None, 0))
        return switch.variants[edge] if switch and switch.variants else ""

    # Blocks

    def _enter(self, block: Block) -> None:
        ways = self._ways_in.pop(block.id, None)
        if not ways:
            return
        paths = [path for path, _ in ways]
        self._path = paths[0] if len(paths) == 1 else self._meeting(paths)
        merged: dict[tuple[Shape, ...], Shape] = {}
        for param, given in zip(block.params, zip(*[args for _, args in ways], strict=True), strict=False):
            if given not in merged:
                # What holds nothing is passed only in place of a value that will not be used.
                merged[given] = one_of([shape for shape in given if shape is not self._nothing])
            self._shapes[param.var] = merged[given]

    def _meeting(self, paths: list[_Path]) -> _Path:
        first = paths[0]
        arms = {shape: arm for shape, arm in first.arms.items() if all(path.arms.get(shape) is arm for path in paths)}
        cells = {cell: var for cell, var in first.cells.items() if all(path.cells.get(cell) == var for path in paths)}
        written = {
            var: one_of([path.written.get(var) or self._shapes.get(var) or Shape() for path in paths])
            for var in {var for path in paths for var in path.written}
        }
        return _Path(arms, written, cells)

    def _branch(self, switch: ops.Switch) -> None:
        tested = self._of(switch.args[0])
        for edge, target in enumerate(switch.targets):
            self._ways_in[target].append((replace(self._path, arms={**self._path.arms, tested: (switch, edge)}), []))

    # Instructions

    def _step(self, row: int, instr: ops.Instr) -> None:
        if type(instr) in ops.RC_OPS:
            return
        operands = [self._of(var) for var in instr.args]
        if isinstance(instr, ops.Apply | ops.ApplyIndirect):
            self._shapes[instr.dst] = self._call(Site(self._function, row, instr, operands))
        elif instr.dst != ops.NO_VAR:
            shape = self._shapes[instr.dst] = self._value(instr, operands)
            self._shapes[self._holdings.first_names.get(instr.dst, instr.dst)] = shape
        elif isinstance(instr, ops.Set | ops.SetTag):
            self._write(instr, operands)
        elif type(instr) is ops.Switch:
            self._branch(instr)
        elif type(instr) is ops.Jump:
            self._ways_in[instr.target].append((self._path, operands))
        elif type(instr) is ops.Return:
            self._results += operands

    def _value(self, instr: ops.Instr, operands: list[Shape]) -> Shape:
        if type(instr) is ops.Literal:
            return self._literal(instr)
        if type(instr) is ops.Project:
            return operands[0].field(self._dialect.slot_of(instr), self._variant(operands[0]))
        if isinstance(instr, ops.Construct | ops.Reuse) and type(instr.constructor) is StructOf:
            return built(instr.constructor.name, dict(enumerate(map(self._of, instr.parts))))
        if type(instr) is ops.PartialApply:
            return holding(operands, instr.callee.name)
        # A number is the same one in a box as out of it.
        return operands[0] if type(instr) is ops.Primitive and operands else Shape()

    def _literal(self, literal: ops.Literal) -> Shape:
        if literal.value is Blank.UNIT:
            return self._nothing
        if isinstance(literal.value, int):
            return Shape(literal.value, is_constant=True)
        name = str(literal.value)
        if name not in self._constants:
            made = self._outline_of(name)
            if made and made.result and not made.params:
                self._constants[name] = Translation((), (), is_constant=True)(made.result)
            else:
                self._constants[name] = Shape(name if self._dialect.is_bare(name) else None, is_constant=True)
        return self._constants[name]

    def _write(self, instr: ops.Set | ops.SetTag, operands: list[Shape]) -> None:
        old = operands[0]
        variant = self._variant(old)
        fields = old.fields_as(variant)
        if type(instr) is ops.Set:
            fields[self._dialect.slot_of(instr)] = operands[1]
        tag = None if type(instr) is ops.SetTag else variant or old.tag
        new = built(tag if isinstance(tag, str) else None, fields)
        self._path = replace(self._path, written={**self._path.written, instr.whole: new})

    # Calls

    def _call(self, site: Site) -> Shape:
        call = site.instr
        if type(call) is ops.ApplyIndirect:
            self._path = replace(self._path, cells={})
            return self._meet(self._here(site, Demand(site.operands[0], args=site.operands[1:])))
        habits = habits_of(call, self._function)
        is_primitive = habits.copies_on_write or habits.gives_part or habits.reads_cell
        if is_primitive and habits.subject < len(call.args):
            subject = site.operands[habits.subject]
            if habits.copies_on_write:
                return self._update(site, call, habits.subject)
            return subject.element() if habits.gives_part else self._read_cell(subject, call, is_pure=habits.is_pure)
        if len(call.args) == 2 and (comparison := self._dialect.comparison(call.callee.name)):
            return compared(comparison, *site.operands)
        return self._call_function(site, self._outline_of(call.callee.name), is_pure=habits.is_pure)

    def _call_function(self, site: Site, callee: Outline | None, *, is_pure: bool) -> Shape:
        if not (callee.is_pure if callee else is_pure):
            self._path = replace(self._path, cells={})
        if not callee or len(callee.params) != len(site.operands):
            return Shape()
        if callee.result:
            return self._apply(callee, site.operands, self._here(site, Demand(Shape())) if callee.demands else None)
        here = self._here(site, Demand(Shape()))
        callee.waiting.append(lambda: self._apply_late(callee, here))
        result = Shape()
        if callee is self._outline:
            self._turns[result] = site
        return result

    def _update(self, site: Site, call: ops.Apply, subject: int) -> Shape:
        """It stores every other operand that it takes."""
        effect = self._scope.effect_of(call, self._function)
        taken = [at for at in (effect.consumes if effect else ()) if at != subject and at < len(call.args)]
        update = self._here(site, Demand(site.operands[subject], call.callee.name))
        others = [Keeper(site.operands[at], site, call.args[at], Hold.OPERAND) for at in taken]
        self._meet(replace(update, keepers=[*update.keepers, *others]))
        return holding([keeper.shape for keeper in others])

    def _read_cell(self, cell: Shape, call: ops.Apply, *, is_pure: bool) -> Shape:
        cells = self._path.cells
        content = self._of(cells[cell]) if cell in cells else Shape()
        self._path = replace(self._path, cells={**cells, cell: call.dst} if is_pure else {})
        return content

    def _here(self, site: Site, demand: Demand) -> Demand:
        """With all that holds at the call."""
        lent = [param.var for param in self._function.params if param.mark is Mark.BORROW]
        keepers = [Keeper(self._of(var), site, var, Hold.OWNED) for var in self._holdings.during[site.instr.dst]]
        keepers += [Keeper(self._of(var), site, var, Hold.BORROWED) for var in lent]
        alive = [keeper.shape for keeper in keepers]
        for cell, var in self._path.cells.items():
            if cell.is_constant or holder_of(cell, alive) is not None:
                keepers.append(Keeper(self._of(var), site, var, Hold.IN_A_CELL))
        return replace(demand, steps=((site, demand.subject),), keepers=keepers, arms=self._path.arms)

    def _apply(self, callee: Outline, args: Sequence[Shape], outer: Demand | None) -> Shape:
        """`outer` says how the call is reached."""
        translate = Translation(callee.params, args)
        result = translate(callee.result) if callee.result else Shape()
        if outer:
            for demand in callee.demands[:]:
                self._meet(within(outer, demand, translate))
        return result

    def _apply_late(self, callee: Outline, here: Demand) -> None:
        self._apply(callee, here.steps[0][0].operands, here)

    def _meet(self, demand: Demand) -> Shape:
        """Settle it, or leave it to the callers. Returns the result of a closure."""
        subject = demand.subject
        if not all(shape.may_take(*arm) for shape, arm in demand.arms.items()):
            return Shape()
        if subject.closure_of and not demand.builtin:
            return self._call_closure(demand)
        holder = holder_of(subject, [keeper.shape for keeper in demand.keepers]) if demand.builtin else None
        site = demand.steps[0][0]
        is_a_turn = site in self._turns.values()
        if holder is not None:
            keeper = demand.keepers[holder]
            self.copies.append(Copy(demand, keeper, is_a_turn and (keeper.site, keeper.hold) != (site, Hold.OWNED)))
        elif subject.is_given and not is_a_turn and len(self._outline.demands) < _MOST_DEMANDS:
            arms = {shape: arm for shape, arm in demand.arms.items() if shape.is_given}
            self._outline.demands.append(replace(demand, arms=arms))
        return Shape()

    def _call_closure(self, demand: Demand) -> Shape:
        closure = demand.subject
        callee = self._outline_of(closure.closure_of)
        args = [*closure.parts, *demand.args]
        is_again = any(site.function.name == closure.closure_of for site, _ in demand.steps[1:])
        if not callee or len(callee.params) != len(args) or is_again:
            return Shape()
        return self._apply(callee, args, demand)

    # Loops

    def _result(self) -> Shape:
        """By induction over the calls of itself whose result it returns."""
        params = self._outline.params
        turns = [self._turns[result].operands for result in self._results if result in self._turns]
        last = [result for result in self._results if result not in self._turns]
        if not turns:
            return one_of(last)
        later = [_on_any_turn(param, given) for param, given in zip(params, zip(*turns, strict=True), strict=True)]
        return one_of([*last, *map(Translation(params, later), last)])

    def _drop_what_only_some_turns_carry(self) -> None:
        carriers: dict[Site, set[Site]] = defaultdict(set)
        for copy in self.copies:
            if copy.is_carried:
                carriers[copy.update.steps[1][0]].add(copy.update.steps[0][0])
        self.copies[:] = [
            copy
            for copy in self.copies
            if not copy.is_carried or len(carriers[copy.update.steps[1][0]]) == len(self._turns)
        ]


def _on_any_turn(param: Shape, given: Sequence[Shape]) -> Shape:
    if all(shape is param for shape in given):
        return param
    return param.element() if all(holder_of(shape, [param]) is not None for shape in given) else Shape()
