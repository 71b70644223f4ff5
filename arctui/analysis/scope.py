"""What the checker knows of a program beyond the function in hand."""

from collections.abc import Collection, Mapping
from functools import cached_property

from arctui.ir.effects import Convention
from arctui.ir.linker import Linker
from arctui.ir.model import DIRECT_CALLS, POINTER, RC_OPS, SCALAR, Function
from arctui.ir.types import dissect, is_counted, is_placeholder
from arctui.support.config import BuiltinEffect

NO_TAG = -1
_WRAPPERS = ("Option", "Result")


class Scope:
    """The functions of one program at one checkpoint."""

    def __init__(
        self,
        functions: Mapping[str, Function],
        builtins: Mapping[str, BuiltinEffect] | None = None,
        *,
        known: Collection[str] = (),
        exact_calls: bool = True,
        strict: bool = False,
    ) -> None:
        """`known` names functions whose IR is not at hand. `strict` allows only the built-in engine's rules."""
        self.functions, self.known, self.exact_calls, self.strict = functions, known, exact_calls, strict
        self.linker = Linker(functions, builtins)
        self.convention = Convention()
        self.funded: set[tuple[str, int]] = set()
        """Borrowed parameters, by function and position, that use up the caller's reference."""

    @cached_property
    def callers(self) -> dict[str, dict[str, bool]]:
        """For each function, who else calls it, and whether any of those calls has an unwind edge."""
        callers: dict[str, dict[str, bool]] = {name: {} for name in self.functions}
        for name, function in self.functions.items():
            for _, instr in function.instrs:
                callee = self.linker.resolve(instr, function) if instr.op in DIRECT_CALLS else None
                if isinstance(callee, Function) and callee is not function:
                    sites = callers.setdefault(callee.name, {})
                    sites[name] = sites.get(name, False) or instr.op == "Invoke"
        return callers

    @cached_property
    def _layouts(self) -> "_Layouts":
        return _Layouts(self.functions.values())

    def is_counted(self, ty: str) -> bool | None:
        plain = is_counted(ty)
        if plain is None and (rep := self._layouts.reps.get(ty)):
            return rep != SCALAR
        return True if plain is None and ty in self._layouts.counted else plain

    def representation(self, ty: str) -> str | None:
        """Parameters are printed without one, so it may have to come from another function."""
        layouts = self._layouts
        return layouts.reps.get(ty) or (POINTER if ty in layouts.boxed else None)

    def is_enum(self, ty: str) -> bool | None:
        kind = dissect(ty)[0]
        return True if kind in _WRAPPERS else False if kind == "tuple" else self._layouts.enums.get(ty)

    def is_payload_free(self, ty: str, tag: int) -> bool:
        return self._layouts.fields.get((ty, tag)) == ()

    def counted_fields(self, ty: str, tag: int) -> tuple[set[int], bool]:
        """The fields of a struct, tuple or variant that carry a reference, and whether that is all of them."""
        kind, args = dissect(ty)
        if kind in _WRAPPERS and tag != NO_TAG:
            args = args[tag : tag + 1]
        elif kind != "tuple":
            layouts = self._layouts
            if (ty, tag) not in layouts.fields:
                return (layouts.projected.get(ty, set()) if tag == NO_TAG and not self.is_enum(ty) else set()), False
            args = layouts.fields[ty, tag]
        counted = [self.is_counted(arg) for arg in args]
        return {field for field, is_it in enumerate(counted) if is_it}, None not in counted


def variant_tag(constructor: str) -> int:
    number = constructor.removesuffix(")").rpartition(".")[2]
    return int(number) if constructor.startswith("Variant(") and number.isdecimal() and len(number) < 20 else NO_TAG


class _Layouts:
    """IR text has no type definitions, so layouts are learnt from how values are built and taken apart."""

    def __init__(self, functions: Collection[Function]) -> None:
        self.reps: dict[str, str] = {}
        self.boxed: set[str] = set()
        self.counted: set[str] = set()
        """Types that some instruction retains or releases."""
        self.enums: dict[str, bool] = {}
        self.fields: dict[tuple[str, int], tuple[str, ...]] = {}
        self.projected: dict[str, set[int]] = {}
        for function in functions:
            types = function.types
            for _, instr in function.instrs:
                if instr.rep and not is_placeholder(instr):
                    self.reps[instr.ty] = instr.rep
                if instr.op in ("RcInc", "RcDec") and instr.name != "UserDrop":
                    self.counted.add(types.get(instr.args[0], ""))
                if instr.op in ("Construct", "Reuse") and instr.name.startswith(("Struct(", "Variant(")):
                    tag = variant_tag(instr.name)
                    self.enums[instr.ty] = tag != NO_TAG
                    self.fields[instr.ty, tag] = tuple(types.get(arg, "") for arg in instr.args[instr.op == "Reuse" :])
                elif instr.op == "Project" and instr.rep != SCALAR and is_counted(instr.ty) is not False:
                    self.projected.setdefault(types.get(instr.args[0], ""), set()).add(instr.nums[0])
                elif instr.op in RC_OPS and instr.name in ("InlineEnum", "AggFields"):
                    self.enums[types.get(instr.args[0], "")] = instr.name == "InlineEnum"
                elif instr.op in ("IsShared", "Reset") or (instr.op in RC_OPS and instr.name == "HeapPtr"):
                    self.boxed.add(types.get(instr.args[0], ""))
