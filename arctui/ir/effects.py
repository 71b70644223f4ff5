"""The one table of what each instruction and builtin does to ownership."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from arctui.ir.model import BORROW, DIRECT_CALLS, INDIRECT_CALLS, OWN, Instr
from arctui.ir.types import IMMEDIATES, dissect
from arctui.support.config import BuiltinEffect


class Convention(Struct, frozen=True):
    """The rules on which versions of the compiler differ."""

    unwinding_spends: Literal["callee", "caller"] = "callee"
    """Who disposes of an `[own]` argument when an Invoke unwinds."""
    list_add_spends: bool = True


_BORROWS, _FIRST, _FIRST_TWO = BuiltinEffect(), BuiltinEffect((0,)), BuiltinEffect((0, 1))


def _all(effect: BuiltinEffect, names: str) -> dict[str, BuiltinEffect]:
    return dict.fromkeys(names.split(), effect)


# Callees are bare method names, so the kind of the first argument picks the entry. "" fits any.
BUILTINS: dict[str, dict[str, BuiltinEffect]] = {
    "": {
        **_all(_BORROWS, "ori_print ori_print_int ori_print_float ori_print_bool print ori_catch_recover"),
        **_all(_BORROWS, "ori_format_int ori_format_float ori_format_bool ori_format_char ori_format_str"),
        **_all(_BORROWS, "ori_list_new ori_list_slice_drop ori_list_slice_take __index __cast __iter_next iter"),
        **_all(_BORROWS, "__add __sub __mul __div __floor_div __rem __pow __shl __shr __neg"),
        **_all(_BORROWS, "str int float byte hash_combine repeat equals compare hash debug to_str clone into"),
        **_all(_BORROWS, "len length is_empty contains count first last get pop slice take drop skip"),
        **_all(_BORROWS, "all any append chunk enumerate filter find flat_map flatten fold for_each group_by join"),
        **_all(_BORROWS, "map max max_by min min_by partition product reduce skip_while sort_by sorted sum"),
        **_all(_BORROWS, "take_while unique window zip collect step_by to_list contains_key keys values entries"),
        **_all(_BORROWS, "add concat substring as_bytes byte_len bytes chars ends_with escape index_of lines"),
        **_all(_BORROWS, "last_index_of pad_end pad_start parse_float parse_int replace split starts_with to_bytes"),
        **_all(_BORROWS, "to_float to_int to_lowercase to_uppercase trim trim_end trim_start"),
        **_all(_BORROWS, "unwrap unwrap_err expect expect_err unwrap_or is_some is_none is_ok is_err"),
        **_all(_BORROWS, "and_then or or_else ok_or map_err ok err trace has_trace with_trace"),
        **_all(_BORROWS, "abs signum clamp pow sqrt floor ceil round trunc f reverse then is_even is_odd is_nan"),
        **_all(_BORROWS, "is_alpha is_digit is_whitespace is_lowercase is_uppercase is_zero is_positive is_negative"),
        **_all(_BORROWS, "is_less is_equal is_greater is_less_or_equal is_greater_or_equal"),
        **_all(_FIRST, "ori_iter_drop ori_list_free ori_list_take __collect_set __ori_inject_trace drop_early"),
        **_all(_FIRST, "from_utf8 from_utf8_unchecked"),
        "ori_list_push": BuiltinEffect((1,)),
        "ori_panic": BuiltinEffect((0,), "never"),
        "panic": BuiltinEffect((0,), "never"),
        "ori_panic_cstr": BuiltinEffect((), "never"),
        "trace_entries": BuiltinEffect((), "view"),
    },
    "list": {
        **_all(_FIRST, "iter remove reverse sort sort_stable to_dynamic to_fixed"),
        **_all(_FIRST_TWO, "push prepend concat add"),
        **_all(BuiltinEffect((0, 2)), "set insert updated"),
    },
    "map": {**_all(_FIRST, "iter insert remove"), "updated": BuiltinEffect((0, 2)), "merge": _FIRST_TWO},
    "set": _all(_FIRST, "iter insert remove union intersection difference"),
    "Iterator": {
        **_all(_FIRST, "iter map filter take skip enumerate flatten flat_map cycle rev next next_back"),
        **_all(_FIRST, "collect count any all find for_each fold last rfind rfold join"),
        **_all(_FIRST_TWO, "zip chain"),
    },
}

_BUILTIN_RECEIVERS = IMMEDIATES | {"str", "list", "map", "set", "range", "tuple"}
_BUILTIN_RECEIVERS |= {"Iterator", "Option", "Result", "error", "Error", "Ordering", "Duration", "Size"}
_ON_ANY_TYPE = frozenset(
    {"print", "panic", "str", "repeat", "drop_early", "equals", "compare", "hash", "debug", "to_str", "clone"}
)
"""The prelude's generic functions, and derived methods. Any other name on a user's type is the user's own method."""

HANDLE_MAKERS = frozenset({"iter", "ori_list_new"})
"""These give an iterator or a scratch list, which must be ended even where it is typed as a scalar."""
ITER_NEXT = "__iter_next"
"""Its result is a view of the iterator, which it advances in place whatever its mark says."""
_HANDLE_ENDERS = frozenset({"ori_iter_drop", "ori_list_free", "ori_list_take"})
COPY_ON_WRITE = frozenset(
    name for kind in ("list", "map", "set") for name in BUILTINS[kind].keys() - {"iter", "to_dynamic", "to_fixed"}
)


def builtin_effect(name: str, receiver: str, extra: Mapping[str, BuiltinEffect] | None = None) -> BuiltinEffect | None:
    """`receiver` is the type of the first argument."""
    if extra and name in extra:
        return extra[name]
    kind = dissect(receiver)[0]
    if kind not in _BUILTIN_RECEIVERS and name not in _ON_ANY_TYPE and not name.startswith(("ori_", "__")):
        return None
    return BUILTINS.get(kind, {}).get(name) or BUILTINS[""].get(name)


def spent_operands(
    instr: Instr, builtin: BuiltinEffect | None = None, convention: Convention | None = None
) -> tuple[int, ...]:
    """The positions of the operands that each give up one reference. RC ops and jumps are not counted here."""
    op, count = instr.op, len(instr.args)
    if op in DIRECT_CALLS:
        if builtin and instr.name == ITER_NEXT:
            return ()
        if builtin and (instr.name in _HANDLE_ENDERS or instr.name == "ori_list_push"):
            return tuple(at for at in builtin.consumes if at < count and (not at or instr.marks[at] != BORROW))
        return tuple([at for at, mark in enumerate(instr.marks) if mark != BORROW])
    if op in INDIRECT_CALLS:
        return tuple([at for at, mark in enumerate(instr.marks) if mark == OWN])
    if op in ("Construct", "PartialApply", "Return", "Reuse", "CollectionReuse"):
        return tuple(range(count))
    if op == "Set":
        return (1,)
    if is_list_add(instr) and (convention is None or convention.list_add_spends):
        return (0, 1)
    return ()


def is_list_add(instr: Instr) -> bool:
    return instr.op == "Binary" and instr.name == "+" and dissect(instr.ty)[0] == "list"


INLINE_STRING_BYTES = 23
"""The runtime keeps a string this short inline, with no count."""
