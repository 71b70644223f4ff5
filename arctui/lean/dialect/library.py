"""What is known of Lean's own library, beyond what its signatures say or where a trace has none."""

import operator

from msgspec.structs import replace

from arctui.ir.dialect import CallHabits
from arctui.lean.dialect.names import reduced
from arctui.support.config import BuiltinEffect, CallResult

_UPDATES = {
    0: """
        ByteArray.push ByteArray.set ByteArray.set! ByteArray.uset ByteArray.append ByteArray.fastAppend
        FloatArray.push FloatArray.set FloatArray.set! FloatArray.uset
        String.push String.append String.pushn String.set String.Pos.set String.Pos.Raw.set
        String.Internal.append String.Internal.pushn
        Array.append._redArg Array.appendCore._redArg Array.setIfInBounds._redArg Array.reverse._redArg
        Array.swapAt._redArg Array.swapAt!._redArg Array.shrink._redArg Array.eraseIdx._redArg
    """,
    1: """
        Array.push Array.pop Array.set Array.set! Array.uset Array.swap Array.swapIfInBounds
        Array.append Array.appendCore Array.setIfInBounds Array.reverse
    """,
    2: "ByteArray.copySlice",
}
"""By the position of what they change in place, or copy if it is shared."""
VIEWS = {"Array.getInternalBorrowed": 1, "Array.ugetBorrowed": 1, "Array.get!InternalBorrowed": 2}
"""Each returns an element of the array at that position, with no reference. Out of bounds, the last gives its default a
reference that is never released, so that needs no keeper.

Lean's compiler knows this only at a direct call. It builds a wrapper from the signature alone, so the wrapper of
every primitive in this table releases the array and returns the view. Only a closure ever calls a wrapper.
"""
_PARTS = {"Array.getInternal": 1, "Array.uget": 1, "Array.get!Internal": 2, "dbgTraceIfShared": 2, "panicCore": 1}

_MAY_DO_NOTHING = """
    Array.append Array.appendCore Array.reverse Array.shrink Array.setIfInBounds Array.swapIfInBounds
    String.pushn String.Internal.pushn
"""
"""With nothing to add, or an index out of bounds, each returns its subject as it is."""
_DOUBTFUL = {each for name in _MAY_DO_NOTHING.split() for each in (name, reduced(name))}

HABITS = {
    **{
        name: CallHabits(copies_on_write=True, subject=at, may_do_nothing=name in _DOUBTFUL)
        for at, names in _UPDATES.items()
        for name in names.split()
    },
    **{name: CallHabits(gives_part=True, subject=at) for name, at in (VIEWS | _PARTS).items()},
    "ST.Prim.Ref.get": CallHabits(reads_cell=True, subject=2, is_pure=True),
    **dict.fromkeys(("ST.Prim.Ref.take", "ST.Prim.Ref.swap"), CallHabits(reads_cell=True, subject=2)),
}
COMPARISONS = {
    f"{number}.{test}": comparison
    for number in ("Nat", "USize", "UInt8", "UInt16", "UInt32", "UInt64")
    for test, comparison in (("decEq", operator.eq), ("decLt", operator.lt), ("decLe", operator.le))
}
_TAKING = {
    (): """
        Nat.add Nat.sub Nat.mul Nat.div Nat.mod Nat.decEq Nat.decLt Nat.decLe Nat.shiftRight Nat.land Nat.lor
        USize.ofNat USize.add USize.sub USize.land USize.decEq USize.decLt USize.decLe
        Array.size Array.usize Array.uget Array.getInternal Array.mkEmpty Array.emptyWithCapacity
        ByteArray.size ByteArray.get ByteArray.get! FloatArray.size FloatArray.get FloatArray.get!
        String.length String.utf8ByteSize String.decEq String.hash ST.Prim.Ref.get ST.Prim.Ref.take
        Int.add Int.sub Int.mul Int.neg Int.natAbs Int.decEq Int.decLt Int.decLe Nat.pow Nat.shiftLeft
        UInt8.ofNat UInt32.ofNat UInt64.ofNat UInt8.toNat UInt32.toNat UInt64.toNat USize.toNat Array.get!Internal
    """,
    (0,): """
        ByteArray.push ByteArray.set ByteArray.set! FloatArray.push FloatArray.set FloatArray.set!
        String.push String.append Int.ofNat
    """,
    (1,): "Array.mk Array.toList Array.pop Array.swap Array.swapIfInBounds",
    (1, 2): "Array.push Array.replicate",
    (2,): "ST.Prim.mkRef",
    (1, 3): "Array.set Array.set! Array.uset",
    (3,): "ST.Prim.Ref.set ST.Prim.Ref.swap",
}
ALWAYS_KNOWN = {
    **{name: BuiltinEffect(taken) for taken, names in _TAKING.items() for name in names.split()},
    **dict.fromkeys(VIEWS, BuiltinEffect(result=CallResult.VIEW)),
}
"""The runtime's primitives that a pasted trace needs to show a copy. A signature from Lean itself outranks these."""
CORE_LAYOUTS = {
    **dict.fromkeys(["List.nil", "Option.none", "PUnit.unit", "Bool.false", "Bool.true"], True),
    **dict.fromkeys(["List.cons", "Option.some", "Prod.mk", "Except.ok", "Except.error"], False),
    **dict.fromkeys(["EST.Out.ok", "EST.Out.error", "EStateM.Result.ok", "EStateM.Result.error"], False),
}
"""Whether each constructor is a scalar."""


def with_result(name: str, effect: BuiltinEffect) -> BuiltinEffect:
    return replace(effect, result=CallResult.VIEW) if name in VIEWS else effect
