"""The types of the built-in methods. T is the receiver's first type argument and V its second."""

from functools import cache

from arctui.ori.builtin.syntax.declarations import parse_module
from arctui.ori.builtin.syntax.tree import FunctionDecl

_SEARCHES = """
    any all (predicate: (T) -> bool) -> bool
    find (predicate: (T) -> bool) -> Option<T>
    fold (initial: U, op: (U, T) -> U) -> U
"""
_EAGER = f"""{_SEARCHES}
    map (transform: (T) -> U) -> [U]
    filter (predicate: (T) -> bool) -> [T]
    for_each (f: (T) -> U) -> void
"""
_SIZED = """
    len length () -> int
    is_empty () -> bool
    iter () -> Iterator<Item>
"""
_NUMBER = """
    abs () -> Self
    min max pow (other: Self) -> Self
    clamp (low: Self, high: Self) -> Self
    is_zero is_positive is_negative () -> bool
"""
_WRAPPER = """
    unwrap () -> T
    expect (msg: str) -> T
    unwrap_or (default: T) -> T
"""
_METHODS = {
    "int": _NUMBER + "signum () -> int\n is_even is_odd () -> bool\n to_float f into () -> float\n to_int () -> int",
    "float": _NUMBER + "sqrt signum () -> float\n is_nan () -> bool\n to_int floor ceil round trunc () -> int",
    "bool": "to_int () -> int",
    "char": """
        is_alpha is_digit is_whitespace is_lowercase is_uppercase () -> bool
        to_lowercase to_uppercase () -> char
        to_int () -> int
    """,
    "str": f"""{_SIZED}
        byte_len () -> int
        contains starts_with ends_with (part: str) -> bool
        index_of last_index_of (part: str) -> Option<int>
        substring slice (start: int, end: int) -> str
        split (sep: str) -> [str]
        lines () -> [str]
        chars () -> [char]
        trim trim_start trim_end to_uppercase to_lowercase escape () -> str
        concat add (other: str) -> str
        repeat (count: int) -> str
        replace (pattern: str, replacement: str) -> str
        pad_start pad_end (width: int, fill: str) -> str
        parse_int to_int () -> Option<int>
        parse_float to_float () -> Option<float>
    """,
    "list": f"""{_SIZED}{_EAGER}
        count () -> int
        contains (value: T) -> bool
        first last pop () -> Option<T>
        get (index: int) -> Option<T>
        push prepend (value: T) -> Self
        concat append add (other: Self) -> Self
        set insert updated (index: int, value: T) -> Self
        remove take skip drop (count: int) -> Self
        slice (start: int, end: int) -> Self
        reverse sort sort_stable sorted unique collect () -> Self
        chunk window (size: int) -> [Self]
        enumerate () -> [(int, T)]
        zip (other: [U]) -> [(T, U)]
        flat_map (transform: (T) -> Nested) -> [Inner]
        flatten () -> [Inner]
        join (separator: str) -> str
    """,
    "map": f"""{_SIZED}
        get (key: T) -> Option<V>
        contains_key contains (key: T) -> bool
        insert updated (key: T, value: V) -> Self
        remove (key: T) -> Self
        merge (other: Self) -> Self
        keys () -> [T]
        values () -> [V]
        entries () -> [(T, V)]
    """,
    "Set": f"""{_SIZED}{_SEARCHES}
        contains (value: T) -> bool
        insert remove (value: T) -> Self
        union intersection difference (other: Self) -> Self
        to_list () -> [T]
    """,
    "range": f"""{_SIZED}{_EAGER}
        count () -> int
        contains (value: int) -> bool
        step_by (step: int) -> Self
        to_list collect () -> [int]
    """,
    "Iterator": f"""{_SEARCHES}
        iter rev cycle () -> Self
        next next_back () -> (Option<T>, Self)
        map (transform: (T) -> U) -> Iterator<U>
        filter (predicate: (T) -> bool) -> Self
        take skip (count: int) -> Self
        chain (other: Self) -> Self
        zip (other: Iterator<U>) -> Iterator<(T, U)>
        enumerate () -> Iterator<(int, T)>
        flat_map (transform: (T) -> Nested) -> Iterator<Inner>
        flatten () -> Iterator<Inner>
        collect () -> [T]
        count () -> int
        last () -> Option<T>
        rfind (predicate: (T) -> bool) -> Option<T>
        rfold (initial: U, op: (U, T) -> U) -> U
        for_each (f: (T) -> U) -> void
        join (separator: str) -> str
    """,
    "Option": f"""{_WRAPPER}
        is_some is_none () -> bool
        map (transform: (T) -> U) -> Option<U>
        and_then flat_map (f: (T) -> Option<U>) -> Option<U>
        filter (predicate: (T) -> bool) -> Self
        or (other: Self) -> Self
        or_else (f: () -> Self) -> Self
        ok_or (error: U) -> Result<T, U>
        iter () -> Iterator<T>
    """,
    "Result": f"""{_WRAPPER}
        is_ok is_err () -> bool
        unwrap_err () -> V
        expect_err (msg: str) -> V
        map (transform: (T) -> U) -> Result<U, V>
        map_err (transform: (V) -> U) -> Result<T, U>
        and_then (f: (T) -> Result<U, V>) -> Result<U, V>
        or_else (f: (V) -> Result<T, U>) -> Result<T, U>
        ok () -> Option<T>
        err () -> Option<V>
    """,
    "Ordering": """
        is_less is_equal is_greater is_less_or_equal is_greater_or_equal () -> bool
        reverse () -> Self
        then (other: Self) -> Self
    """,
    "": """
        clone () -> Self
        hash () -> int
        equals (other: Self) -> bool
        compare (other: Self) -> Ordering
    """,
}


@cache
def _lines(kind: str) -> dict[str, str]:
    signatures = {}
    for line in _METHODS.get(kind, "").split("\n"):
        names, _, signature = line.strip().partition(" (")
        for name in names.split():
            signatures[name] = signature
    return signatures


def method_names(kind: str) -> list[str]:
    return list(_lines(kind))


@cache
def builtin_method(kind: str, name: str) -> FunctionDecl | None:
    """`Item` is what iterating the receiver gives; `Inner` is what iterating a `Nested` value gives."""
    signature = _lines(kind).get(name, _lines("").get(name))
    if signature is None:
        return None
    return parse_module(f"@{name} (self, {signature} = ()").functions[0]
