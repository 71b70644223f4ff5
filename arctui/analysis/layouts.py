"""What a program's instructions show of its types."""

from collections.abc import Iterable

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.types import VarType
from arctui.ir.vocabulary import NO_TAG, ClosureOf, Representation, Strategy, StructOf, VariantOf, tag_of

_TELLING = frozenset(
    {ops.RcDec, ops.RcInc, ops.Construct, ops.Reuse, ops.Project, ops.PartialApply, ops.IsShared, ops.Reset}
)


class Layouts:
    """IR text has no type definitions, so layouts are learnt from how values are built and taken apart."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self.reps: dict[VarType, Representation] = {}
        self.boxed: set[VarType] = set()
        self.counted: set[VarType] = set()
        """Types that some instruction retains or releases, or takes a counted field from."""
        self.user_drops: set[VarType] = set()
        self.drop_functions: dict[VarType, str] = {}
        self.closures: dict[VarType, set[tuple[str, int]]] = {}
        self.closure_bodies: set[str] = set()
        self.enums: dict[VarType, bool] = {}
        self.fields: dict[tuple[VarType, int], tuple[VarType, ...]] = {}
        self.projected: dict[VarType, set[int]] = {}
        for function in functions:
            self.reps.update(function.representations)
            if len(function.params) == 1 and function.dialect.is_user_drop(function.name):
                self.drop_functions[function.params[0].ty] = function.name
            for block in function.blocks:
                for instr in block.instrs:
                    if type(instr) in _TELLING:
                        self._learn(instr, function)

    def absorb(self, later: "Layouts") -> None:
        """As if its functions had followed this one's."""
        self.reps |= later.reps
        self.boxed |= later.boxed
        self.counted |= later.counted
        self.user_drops |= later.user_drops
        self.drop_functions |= later.drop_functions
        self.closure_bodies |= later.closure_bodies
        self.enums |= later.enums
        self.fields |= later.fields
        for ty, bodies in later.closures.items():
            self.closures.setdefault(ty, set()).update(bodies)
        for ty, fields in later.projected.items():
            self.projected.setdefault(ty, set()).update(fields)

    def _learn(self, instr: Instr, function: Function) -> None:
        if type(instr) is ops.RcDec or type(instr) is ops.RcInc:
            self._learn_strategy(instr, function.type_of(instr.var))
        elif type(instr) is ops.Construct or type(instr) is ops.Reuse:
            self._learn_constructor(instr, function)
        elif type(instr) is ops.Project:
            self._learn_field(instr, function.type_of(instr.whole))
        elif type(instr) is ops.PartialApply:
            self._learn_closure(instr, instr.callee.name)
        elif type(instr) is ops.IsShared or type(instr) is ops.Reset:
            self.boxed.add(function.type_of(instr.source))

    def _learn_constructor(self, instr: ops.Construct | ops.Reuse, function: Function) -> None:
        if isinstance(instr.constructor, StructOf | VariantOf):
            tag = tag_of(instr.constructor)
            self.enums[instr.ty] = tag != NO_TAG
            self.fields[instr.ty, tag] = tuple(map(function.type_of, instr.parts))
        elif isinstance(instr.constructor, ClosureOf):
            self._learn_closure(instr, instr.constructor.function)

    def _learn_closure(self, instr: Instr, body: str) -> None:
        self.closures.setdefault(instr.ty, set()).add((body, len(instr.args)))
        self.closure_bodies.add(body)

    def _learn_field(self, instr: ops.Project, whole: VarType) -> None:
        if instr.ty.counted is not False and instr.rep is not Representation.SCALAR:
            self.projected.setdefault(whole, set()).add(instr.field)
            if instr.ty.counted or instr.rep:
                self.counted.add(whole)

    def _learn_strategy(self, instr: ops.RcInc | ops.RcDec, ty: VarType) -> None:
        if instr.strategy is Strategy.USER_DROP:
            self.user_drops.add(ty)
        else:
            self.counted.add(ty)
        if instr.strategy is Strategy.HEAP_POINTER:
            self.boxed.add(ty)
        elif instr.strategy is Strategy.INLINE_ENUM:
            self.enums[ty] = True
        elif instr.strategy is Strategy.AGGREGATE_FIELDS:
            self.enums[ty] = False
