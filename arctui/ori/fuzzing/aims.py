"""Which features may make a compiler emit each instruction and strategy, or make each pass fire.

Those that the built-in engine never emits are inferred from what the instruction does.
"""

_REBUILDS = (("variant rebuilt",), ("struct spread", "function"))
_TAKES_APART = (("struct pattern",), ("tuple pattern",), ("struct spread",))
_SETS_A_FIELD = (("field assignment",), ("struct spread", "assignment"))
_OPENS_A_VARIANT = (("variant rebuilt",), ("variants", "function"))
_UNWINDS = (("function that panics",), ("panic through a function",))
_CLOSURES = (("closure",), ("closure returned",))

LEADS_TO: dict[str, tuple[tuple[str, ...], ...]] = {
    # Instructions
    "Unary": (("negation",),),
    "Project": (("struct",), ("tuple field",)),
    "Switch": (("variants",), ("match on a number",)),
    "Select": (("choice of numbers",),),
    "PartialApply": _CLOSURES,
    "ApplyIndirect": _CLOSURES,
    "Invoke": _UNWINDS,
    "InvokeIndirect": (("closure that panics",),),
    "Resume": (("panic through a function",),),
    "IsShared": _REBUILDS,
    "Reset": _REBUILDS,
    "Reuse": _REBUILDS,
    "CollectionReuse": (("list rebuilt",),),
    "Set": (("call under a constructor",), ("field assignment",)),
    "SetTag": _OPENS_A_VARIANT,
    "RcDecPartial": _TAKES_APART,
    "BurdenDecPartial": _TAKES_APART,
    "RcDecField": _SETS_A_FIELD,
    "BurdenDecField": _SETS_A_FIELD,
    "RcDecVariant": _OPENS_A_VARIANT,
    "BurdenDecVariant": _OPENS_A_VARIANT,
    # Strategies
    "HeapPtr": (("lists", "list length"),),
    "Closure": _CLOSURES,
    "AggFields": (("struct",), ("tuple field",)),
    "InlineEnum": (("variants",), ("option match",)),
    "Iterator": (("iterator left unused",),),
    # Passes
    "normalize_function": (("call under a constructor",),),
    "tail_calls": (("tail call",),),
    "unwind_cleanup": (("catch", "for over a list", "panic through a function"),),
}
