"""What the checker knows of a program beyond the function in hand."""

from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.analysis.layouts import Layouts
from arctui.ir import ops
from arctui.ir.contract import Contract
from arctui.ir.effects import effect_of_header
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.rules import RuleChoice
from arctui.ir.table import FunctionTable
from arctui.ir.types import WRAPPERS, TypeKind, VarType
from arctui.ir.vocabulary import NO_TAG, Representation
from arctui.support.cached import cached
from arctui.support.config import BuiltinEffect
from arctui.support.crew import Gather

_Callers = dict[str, dict[str, bool]]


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
        functions: Mapping[str, Function] | FunctionTable,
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
        self._effects: dict[str, BuiltinEffect | None] = {}

    def aliases(self, function: str) -> Aliases:
        if function not in self._aliases:
            self._aliases[function] = Aliases(self.functions[function])
        return self._aliases[function]

    def aliases_of(self, function: Function) -> Aliases:
        """Of one that may be an edited copy."""
        return self.aliases(function.name) if self.functions.find(function.name) is function else Aliases(function)

    def effect_of(self, call: ops.DirectCall, caller: Function) -> BuiltinEffect | None:
        """By the callee's row or its header, for rules under which a name alone says what is called."""
        name = call.callee.name
        if name not in self._effects:
            callee = self.linker.resolve(call, caller)
            self._effects[name] = effect_of_header(callee.params) if isinstance(callee, Function) else callee
        return self._effects[name]

    def learn_together(self, share: Collection[str], gather: Gather) -> None:
        """Read only a share of the functions, and get what the rest show from the processes that read those."""
        functions = [function for function in map(self.functions.find, share) if function]
        layouts, *others = gather(Layouts(functions))
        for other in others:
            layouts.absorb(other)
        self._layouts = layouts
        if any(rules.callers_may_fund or rules.may_return_views for rules in self.rules.candidates):
            self._callers = {}
            for callers in gather(self._calls_from(functions)):
                for callee, sites in callers.items():
                    self._callers.setdefault(callee, {}).update(sites)

    def callers(self, function: str) -> Mapping[str, bool]:
        """Who else calls it, and whether any of those calls has an unwind edge."""
        return self._callers.get(function, {})

    @cached
    def _callers(self) -> _Callers:
        return self._calls_from(self.functions.values())

    def _calls_from(self, functions: Iterable[Function]) -> _Callers:
        callers: _Callers = {}
        for function in functions:
            for _, instr in function.instrs:
                if type(instr) is not ops.Apply and type(instr) is not ops.Invoke:
                    continue
                callee = self.linker.resolve(instr, function)
                if isinstance(callee, Function) and callee is not function:
                    sites = callers.setdefault(callee.name, {})
                    sites[function.name] = sites.get(function.name, False) or type(instr) is ops.Invoke
        return callers

    def is_invoked(self, function: str) -> bool:
        """Whether another function calls it with an unwind edge."""
        return any(self.callers(function).values())

    def is_closure(self, function: str) -> bool:
        return function in self._layouts.closure_bodies

    def has_callers(self, function: str) -> bool:
        """A closure's wrapper counts as one."""
        return bool(self.callers(function)) or self.is_closure(function)

    def closures_of(self, ty: VarType) -> set[tuple[str, int]]:
        """The functions that are made into closures of a type, each with how many values it captures."""
        return self._layouts.closures.get(ty, set())

    def has_user_drop(self, ty: VarType) -> bool:
        """Whether a value of a scalar type must still be released once, which runs its `drop`."""
        layouts = self._layouts
        if ty in layouts.user_drops:
            return True
        return ty in layouts.drop_functions and layouts.reps.get(ty) is Representation.SCALAR

    def user_drop(self, ty: VarType) -> Function | None:
        name = self._layouts.drop_functions.get(ty)
        return None if name is None else self.functions[name]

    @cached
    def _layouts(self) -> Layouts:
        return Layouts(self.functions.values())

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
        if ty.kind is TypeKind.TUPLE or ty.kind is TypeKind.OBJECT:
            return False
        return self._layouts.enums.get(ty)

    def is_payload_free(self, ty: VarType, tag: int) -> bool:
        return self._layouts.fields.get((ty, tag)) == ()

    def counted_fields(self, ty: VarType, tag: int) -> CountedFields:
        if ty.kind is TypeKind.OBJECT:
            return CountedFields(set(), is_complete=False)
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
