"""New retains and releases, written as the program writes its own."""

from functools import cached_property
from itertools import count

from msgspec.structs import replace

from arctui.analysis.scope import Scope
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.ir.types import INLINE_KINDS, TypeKind, VarType
from arctui.ir.vocabulary import UNCOUNTED_STRATEGIES, HandleUse, Representation, Strategy


def drops_handle(instr: Instr) -> bool:
    return type(instr) is ops.Apply and instr.callee.handle_use is HandleUse.DROPS and bool(instr.args)


def is_release(instr: Instr) -> bool:
    return isinstance(instr, ops.Release) or drops_handle(instr)


class Examples:
    """How a program counts each type. It is read when it is first needed."""

    def __init__(self, scope: Scope) -> None:
        self._functions = scope.functions.values()

    @cached_property
    def counting(self) -> dict[VarType, ops.RcInc | ops.RcDec]:
        return {
            function.type_of(instr.var): instr
            for function in self._functions
            for _, instr in function.instrs
            if isinstance(instr, ops.RcInc | ops.RcDec) and instr.strategy
        }

    @cached_property
    def iterator_drop(self) -> Instr | None:
        """A scratch list's drop has more operands."""
        instrs = (instr for function in self._functions for _, instr in function.instrs)
        return next((instr for instr in instrs if drops_handle(instr) and len(instr.args) == 1), None)


class OpMaker:
    def __init__(self, survey: Survey, examples: Examples) -> None:
        self._survey = survey
        self._function = survey.function
        self._examples = examples
        self._unused_vars = count(max(self._function.definitions, default=0) + 1)

    def retain(self, var: int) -> ops.RcInc | None:
        """None for a value with one owner and no count."""
        like = self._plain_release(var)
        if self._is_iterator(var) or var in self._survey.handles or like.strategy in UNCOUNTED_STRATEGIES:
            return None
        return ops.RcInc(args=(var,), strategy=like.strategy, atomic=like.atomic)

    def release(self, var: int, *, is_unwinding: bool) -> Instr | None:
        """None for a handle whose drop is nowhere to be seen."""
        if var in self._emptied:
            return ops.Free(args=(var,))
        if not self._is_iterator(var):
            return self._copy_of(self._drops.get(var), var) if var in self._survey.handles else self._plain_release(var)
        is_counted_as_a_type = self._function.type_of(var) in self._examples.counting
        if self._examples.iterator_drop and not (is_unwinding and is_counted_as_a_type):
            return self._copy_of(self._examples.iterator_drop, var)
        return self._plain_release(var)

    def is_struct(self, var: int) -> bool:
        """Or a tuple. An enum's partial release names variants, and not fields."""
        ty = self._function.type_of(var)
        return ty.kind is not TypeKind.OBJECT and not self._survey.scope.is_enum(ty) and var not in self._survey.handles

    def _copy_of(self, drop: Instr | None, var: int) -> Instr | None:
        if not isinstance(drop, ops.Apply):
            return None
        return replace(drop, dst=next(self._unused_vars), args=(var, *drop.args[1:]), span=None)

    def _plain_release(self, var: int) -> ops.RcDec:
        if self._survey.rules.uniform_objects:
            return ops.RcDec(args=(var,))
        like = self._examples.counting.get(self._function.type_of(var))
        if like:
            return ops.RcDec(args=(var,), strategy=like.strategy, atomic=like.atomic)
        return ops.RcDec(args=(var,), strategy=self._strategy(var))

    def _strategy(self, var: int) -> Strategy:
        scope = self._survey.scope
        ty = self._function.type_of(var)
        rep = self._survey.reps.get(ty) or scope.representation(ty)
        if self._is_iterator(var):
            return Strategy.ITERATOR
        if rep is Representation.SCALAR and scope.has_user_drop(ty):
            return Strategy.USER_DROP
        if ty.kind is TypeKind.FUNCTION:
            return Strategy.CLOSURE
        if ty.kind is TypeKind.STRING or rep is Representation.FAT:
            return Strategy.FAT_POINTER
        if ty.kind in INLINE_KINDS or rep is Representation.AGGREGATE:
            return Strategy.INLINE_ENUM if scope.is_enum(ty) else Strategy.AGGREGATE_FIELDS
        return Strategy.HEAP_POINTER

    def _is_iterator(self, var: int) -> bool:
        return self._function.type_of(var).kind is TypeKind.ITERATOR or var in self._advanced

    @cached_property
    def _advanced(self) -> set[int]:
        """An iterator may be typed as a scalar."""
        return {
            self._survey.aliases.root(instr.args[0])
            for _, instr in self._function.instrs
            if isinstance(instr, ops.DirectCall) and instr.callee.handle_use is HandleUse.ADVANCES and instr.args
        }

    @cached_property
    def _emptied(self) -> set[int]:
        """The block parameters that take an object once `IsShared` has been asked of it, to reuse its cell."""
        if not self._survey.rules.uniform_objects:
            return set()
        tested = {instr.source for _, instr in self._function.instrs if type(instr) is ops.IsShared}
        return {param for param, inputs in self._survey.aliases.inputs.items() if not tested.isdisjoint(inputs)}

    @cached_property
    def _drops(self) -> dict[int, Instr]:
        root = self._survey.aliases.root
        return {root(instr.args[0]): instr for _, instr in self._function.instrs if drops_handle(instr)}
