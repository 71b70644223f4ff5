"""The one table of what each of Ori's builtins does to ownership."""

from functools import lru_cache

from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import CalleeRef, HandleUse
from arctui.support.config import BuiltinEffect

_BORROWS = BuiltinEffect()
_FIRST = BuiltinEffect((0,))
_FIRST_TWO = BuiltinEffect((0, 1))


def _all(effect: BuiltinEffect, names: str) -> dict[str, BuiltinEffect]:
    return dict.fromkeys(names.split(), effect)


# Callees are bare method names, so the kind of the first argument picks the entry. None fits any.
BUILTINS: dict[TypeKind | None, dict[str, BuiltinEffect]] = {
    None: {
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
    TypeKind.LIST: {
        **_all(_FIRST, "iter remove reverse sort sort_stable to_dynamic to_fixed"),
        **_all(_FIRST_TWO, "push prepend concat add"),
        **_all(BuiltinEffect((0, 2)), "set insert updated"),
    },
    TypeKind.MAP: {**_all(_FIRST, "iter insert remove"), "updated": BuiltinEffect((0, 2)), "merge": _FIRST_TWO},
    TypeKind.SET: _all(_FIRST, "iter insert remove union intersection difference"),
    TypeKind.ITERATOR: {
        **_all(_FIRST, "iter map filter take skip enumerate flatten flat_map cycle rev next next_back"),
        **_all(_FIRST, "collect count any all find for_each fold last rfind rfold join"),
        **_all(_FIRST_TWO, "zip chain"),
    },
}

COPY_ON_WRITE = frozenset(
    name
    for kind in (TypeKind.LIST, TypeKind.MAP, TypeKind.SET)
    for name in BUILTINS[kind].keys() - {"iter", "to_dynamic", "to_fixed"}
)

_KINDS_WITHOUT_METHODS = frozenset({TypeKind.NAMED, TypeKind.FUNCTION, TypeKind.CHANNEL})
_PRELUDE_TYPES = frozenset({"error", "Error", "Ordering", "Duration", "Size"})
_ON_ANY_TYPE = frozenset(
    {"print", "panic", "str", "repeat", "drop_early", "equals", "compare", "hash", "debug", "to_str", "clone"}
)
"""The prelude's generic functions, and derived methods. Any other name on a user's type is the user's own method."""

_HANDLE_USES = {
    "iter": HandleUse.MAKES,
    "ori_list_new": HandleUse.MAKES,
    "__iter_next": HandleUse.ADVANCES,
    "ori_list_push": HandleUse.FILLS,
    "ori_list_take": HandleUse.EMPTIES,
    "ori_iter_drop": HandleUse.DROPS,
    "ori_list_free": HandleUse.DROPS,
}
_TESTED_TAGS = {"is_some": 0, "is_ok": 0, "is_none": 1, "is_err": 1}


@lru_cache(maxsize=4096)
def read_callee(name: str) -> CalleeRef:
    ignores_marks = name.startswith(("ori_list", "ori_iter", "__iter"))
    return CalleeRef(name, _HANDLE_USES.get(name), _TESTED_TAGS.get(name), ignores_marks)


def handle_dropper(maker: CalleeRef) -> CalleeRef:
    """The call that ends a handle, given the one that made it."""
    return read_callee("ori_iter_drop" if maker.name == "iter" else "ori_list_free")


@lru_cache(maxsize=4096)
def builtin_effect(name: str, receiver: VarType) -> BuiltinEffect | None:
    """`receiver` is the type of the first argument."""
    has_methods = receiver.kind not in _KINDS_WITHOUT_METHODS or receiver.name in _PRELUDE_TYPES
    if not has_methods and name not in _ON_ANY_TYPE and not name.startswith(("ori_", "__")):
        return None
    return BUILTINS.get(receiver.kind, {}).get(name) or BUILTINS[None].get(name)
