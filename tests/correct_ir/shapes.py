"""The types that generated programs use, and what each holds."""

INT = "int"
BOOL = "bool"
STR = "str"
LIST = "[str]"
PAIR = "(str, [str])"
CRATE = "Crate"
NODE = "Node"
MAYBE = "str?"
EITHER = "result<[str], str>"
SHAPE = "Shape"
SLOT = "Slot"
CHAIN = "Chain"
THUNK = "() -> int"
MAPPER = "(str) -> str"
ITERATOR = "Iterator<str>"
STEP = "(int, str)"
FLAGS = "Flags"

STRUCTS = {PAIR: (STR, LIST), CRATE: (MAYBE, INT, EITHER), NODE: (STR, INT)}
ENUMS = {
    MAYBE: ((STR,), ()),
    EITHER: ((LIST,), (STR,)),
    SHAPE: ((), (STR,), (STR, LIST), (INT,)),
    SLOT: ((STR,), (LIST,)),
    CHAIN: ((), (STR, CHAIN)),
}
"""Each variant's payload, by tag."""
CLOSURES = (THUNK, MAPPER)
BOXED = (NODE, SLOT, CHAIN)
COUNTED = (STR, LIST, *STRUCTS, *ENUMS, *CLOSURES)

_ENUM_NAMES = {MAYBE: "Option", EITHER: "Result"}


def representation(ty):
    if ty == STR or ty in CLOSURES:
        return "FatVal"
    if ty in (LIST, ITERATOR, *BOXED):
        return "RcPtr"
    if ty in COUNTED or ty == STEP:
        return "Aggregate"
    return "Scalar"


def constructor(ty, tag=None):
    if ty in ENUMS:
        return f"Variant({_ENUM_NAMES.get(ty, ty)}.{tag})"
    return "Tuple" if ty == PAIR else f"Struct({ty})"
