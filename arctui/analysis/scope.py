"""What the checker knows of a program beyond the function in hand."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.contract import Contract
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.representations import representations
from arctui.ir.rules import RuleChoice
from arctui.ir.types import WRAPPERS, TypeKind, VarType
from arctui.ir.vocabulary import NO_TAG, ClosureOf, Representation, Strategy, StructOf, VariantOf, tag_of
from arctui.support.config import BuiltinEffect


class CountedFields(Struct, frozen=True):
    """The fields of a struct, tuple or variant that carry a reference."""

    known: set[int]
    is_complete: bool
    """False if the IR does not show whether there are more."""

    def are_exactly(self, fields: Iterable[int]) -> bool:
        return self.is_complete and self.known == set(fields)


class Scope:
    """The functions of one program at one checkpoint."""

    def __init__(
        self,
        functions: Mapping[str, Function],
        builtins: Mapping[str, BuiltinEffect] | None = None,
        *,
        known: Collection[str] = (),
        rules: RuleChoice | None = None,
        contracts: Mapping[str, Contract] | None = None,
    ) -> None:
        """`known` names functions whose IR is not at hand. `contracts` are those that the compiler logged."""
        self.linker = Linker(functions, builtins)
        self.functions = self.linker.functions
        self.known = known
        self.rules = rules or RuleChoice()
        self.contracts = contracts or {}
        self._aliases: dict[str, Aliases] = {}

    def aliases(self, function: str) -> Aliases:
        if function not in self._aliases:
            self._aliases[function] = Aliases(self.functions[function])
        return self._aliases[function]

    def aliases_of(self, function: Function) -> Aliases:
        """Of one that may be an edited copy."""
        return self.aliases(function.name) if self.functions.get(function.name) is function else Aliases(function)

    @cached_property
    def callers(self) -> dict[str, dict[str, bool]]:
        """For each function, who else calls it, and whether any of those calls has an unwind edge."""
        callers: dict[str, dict[str, bool]] = {name: {} for name in self.functions}
        for name, function in self.functions.items():
            for _, instr in function.instrs:
                if not isinstance(instr, ops.DirectCall):
                    continue
                callee = self.linker.resolve(instr, function)
                if isinstance(callee, Function) and callee is not function:
                    sites = callers.setdefault(callee.name, {})
                    sites[name] = sites.get(name, False) or type(instr) is ops.Invoke
        return callers

    def is_invoked(self, function: str) -> bool:
        """Whether another function calls it with an unwind edge."""
        return any(self.callers[function].values())

    def is_closure(self, function: str) -> bool:
        return function in self._layouts.closure_bodies

    def has_callers(self, function: str) -> bool:
        """A closure's wrapper counts as one."""
        return bool(self.callers[function]) or self.is_closure(function)

    def closures_of(self, ty: VarType) -> set[tuple[str, int]]:
        """The functions that are made into closures of a type, each with how many values it captures."""
        return self._layouts.closures.get(ty, set())

    def has_user_drop(self, ty: VarType) -> bool:
        """Whether a value of a scalar type must still be released once, which runs its `drop`."""
        if ty in self._layouts.user_drops:
            return True
        return ty in self.user_drops and self._layouts.reps.get(ty) is Representation.SCALAR

    @cached_property
    def user_drops(self) -> dict[VarType, Function]:
        """Those that are in view."""
        return {
            function.params[0].ty: function
            for name, function in self.functions.items()
            if len(function.params) == 1 and function.dialect.is_user_drop(name)
        }

    @cached_property
    def _layouts(self) -> "_Layouts":
        return _Layouts(self.functions.values())

    def is_counted(self, ty: VarType) -> bool | None:
        """None, here and below, where the IR does not show."""
        if ty.counted is not None:
            return ty.counted
        layouts = self._layouts
        if self.has_user_drop(ty):
            return True
        if ty in layouts.reps:
            return layouts.reps[ty] is not Representation.SCALAR
        return True if ty in layouts.counted else None

    def representation(self, ty: VarType) -> Representation | None:
        """Parameters are printed without one, so it may have to come from another function."""
        layouts = self._layouts
        if ty in layouts.reps:
            return layouts.reps[ty]
        return Representation.POINTER if ty in layouts.boxed else None

    def is_enum(self, ty: VarType) -> bool | None:
        if ty.kind in WRAPPERS:
            return True
        if ty.kind is TypeKind.TUPLE:
            return False
        return self._layouts.enums.get(ty)

    def is_payload_free(self, ty: VarType, tag: int) -> bool:
        return self._layouts.fields.get((ty, tag)) == ()

    def counted_fields(self, ty: VarType, tag: int) -> CountedFields:
        field_types = self._field_types(ty, tag)
        if field_types is not None:
            counted = [self.is_counted(field_type) for field_type in field_types]
            known = {field for field, is_counted in enumerate(counted) if is_counted}
            return CountedFields(known, is_complete=None not in counted)
        if tag == NO_TAG and not self.is_enum(ty):
            return CountedFields(self._layouts.projected.get(ty, set()), is_complete=False)
        return CountedFields(set(), is_complete=False)

    def _field_types(self, ty: VarType, tag: int) -> tuple[VarType, ...] | None:
        if ty.kind in WRAPPERS and tag != NO_TAG:
            return ty.args[tag : tag + 1]
        if ty.kind is TypeKind.TUPLE:
            return ty.args
        return self._layouts.fields.get((ty, tag))


class _Layouts:
    """IR text has no type definitions, so layouts are learnt from how values are built and taken apart."""

    def __init__(self, functions: Collection[Function]) -> None:
        self.reps: dict[VarType, Representation] = {}
        self.boxed: set[VarType] = set()
        self.counted: set[VarType] = set()
        """Types that some instruction retains or releases, or takes a counted field from."""
        self.user_drops: set[VarType] = set()
        self.closures: dict[VarType, set[tuple[str, int]]] = {}
        self.closure_bodies: set[str] = set()
        self.enums: dict[VarType, bool] = {}
        self.fields: dict[tuple[VarType, int], tuple[VarType, ...]] = {}
        self.projected: dict[VarType, set[int]] = {}
        for function in functions:
            self.reps.update(representations(function))
            for _, instr in function.instrs:
                self._learn(instr, function)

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
