"""What the builtins that only upstream's IR calls give, worked out from their meaning and never copied from a run.

The rows on whose operands versions differ are here too, even if the built-in language has them.
"""

import math

from arctui.ir.receivers import Receiver
from tests.machine.calling import Built, closure, fails, gives, long_text

MAX = 2**63 - 1
MIN = -(2**63)
A, B, C = (Built("str", long_text(letter)) for letter in "abc")
a, b, c = (long_text(letter) for letter in "abc")
OTHER_A = Built("str", long_text("aa"))
other_a = long_text("aa")


def byte(number):
    return Built("byte", str(number))


def char(text):
    return Built("char", f"'{text}'")


def duration(text):
    return Built("duration", text)


def size(text):
    return Built("size", text)


def variant(ty, enum, tag, *parts):
    return Built(ty, f"Construct Variant({enum}.{tag})({{}})", parts)


def ordering(tag):
    return variant("ordering", "Ordering", tag)


def some(value):
    return variant("str?", "Option", 0, value)


def ok(value):
    return variant("result<str, str>", "Result", 0, value)


def err(value):
    return variant("result<str, str>", "Result", 1, value)


def pair(*parts):
    return Built("(str, str)", "Construct Tuple({})", parts)


def entry(function):
    return Built("TraceEntry [Aggregate]", "Construct Struct(TraceEntry)({})", (function, "f.ori", 3, 4))


def error(*entries):
    return Built("Error [Aggregate]", "Construct Struct(Error)({})", (A, list(entries)))


def iterator(*items):
    return Built("Iterator<str>", "Apply @iter({} [own])", (list(items),))


def table(ty, **cases):
    """For each name, pairs of a value and the operands that give it."""
    return {name: [gives(ty, *case) for case in stated] for name, stated in cases.items()}


def holds(yes, no):
    return [*(gives("bool", "true", value) for value in yes), *(gives("bool", "false", value) for value in no)]


def each(names, calls):
    return dict.fromkeys(names.split(), calls)


def makes(ty, two, *, overflows=True):
    too_many = [fails(ty, "out of range", MAX)] if overflows else []
    negative = gives(ty, f"-{two}", -2) if ty == "duration" else fails(ty, "out of range", -2)
    return [gives(ty, two, 2), negative, *too_many]


def compares(smaller, larger):
    return {
        "equals": [gives("bool", "true", smaller, smaller), gives("bool", "false", smaller, larger)],
        "compare": [gives("ordering", "Ordering.0", smaller, larger), gives("ordering", "Ordering.2", larger, smaller)],
    }


def traces(wrap, *untraced):
    traced = wrap(error(entry("f"), entry("g")))
    bare = [wrap(error()), *untraced]
    return {
        "has_trace": holds([traced], bare),
        "trace": [
            gives("str", '"f at f.ori:3:4\\ng at f.ori:3:4"', traced),
            *(gives("str", '""', value) for value in bare),
        ],
        "trace_entries": [
            gives("[TraceEntry]", '[TraceEntry("f", "f.ori", 3, 4)]', wrap(error(entry("f")))),
            *(gives("[TraceEntry]", "[]", value) for value in bare),
        ],
    }


NONE = variant("str?", "Option", 1)
SPAN = Built("range<int>", "Construct Tuple({})", (1, 4, 1, 0))
A_TO_B = Built("{str: str}", "Construct Map({})", (A, B))
FAILS = closure("fail1")
E_ACUTE = [byte(0xC3), byte(0xA9)]
NAN = math.nan
INF = math.inf

_ANY = {
    "__ori_inject_trace": [
        gives("Error [Aggregate]", f'Error({a}, [TraceEntry("f", "<unknown>", 0, 0)])', error()),
        gives("str", a, A),
    ],
    **each("ori_panic panic", [fails("()", "too long", A)]),
}
_ABSENT = {
    "zero": [gives("duration", "0ns"), gives("size", "0b")],
    "default": [
        gives("duration", "0ns"),
        gives("size", "0b"),
        gives("()", "()"),
        gives("int", "0"),
        gives("float", "0"),
        gives("bool", "false"),
        gives("str", '""'),
        gives("str?", "None"),
    ],
}
_STANDARD = {
    "byte": [gives("byte", "97", char("a")), gives("byte", "7", byte(7)), fails("byte", "not ASCII", char("é"))],
    "min": [gives("str", a, A, B), gives("str", a, B, A), gives("[int]", "[1]", [2], [1])],
    "max": [gives("str", b, A, B), gives("str", b, B, A)],
    "from_utf8": [
        gives("result<str, Error>", 'Ok("é")', E_ACUTE),
        gives("result<str, Error>", 'Err(Error("invalid UTF-8 from index 2", []))', [*E_ACUTE, byte(255)]),
    ],
    "from_utf8_unchecked": [gives("str", '"é"', E_ACUTE), gives("str", '"a\ufffd"', [byte(97), byte(255)])],
}
_INT = {
    "add": [gives("int", "9", 7, 2), fails("int", "overflow", MAX, 1)],
    "sub": [gives("int", "5", 7, 2), fails("int", "overflow", MIN, 1)],
    "mul": [gives("int", "14", 7, 2), fails("int", "overflow", MAX, 2)],
    "div": [gives("int", "-3", -7, 2), fails("int", "by zero", 1, 0)],
    "floor_div": [gives("int", "-4", -7, 2), fails("int", "by zero", 1, 0)],
    "rem": [gives("int", "-1", -7, 2), fails("int", "by zero", 1, 0)],
    "neg": [gives("int", "-7", 7), fails("int", "overflow", MIN)],
    "shl": [gives("int", "28", 7, 2), fails("int", "out of range", 1, 64)],
    "shr": [gives("int", "-2", -7, 2), fails("int", "out of range", 1, -1)],
    **table("int", bit_and=[("2", 6, 3)], bit_or=[("7", 6, 3)], bit_xor=[("5", 6, 3)], bit_not=[("-7", 6)]),
    **each("byte to_byte", [gives("byte", "255", 255), *(fails("byte", "out of range", bad) for bad in (-1, 256))]),
    **each("from_nanoseconds from_nanos", makes("duration", "2ns", overflows=False)),
    **each("from_microseconds from_micros", makes("duration", "2us")),
    **each("from_milliseconds from_millis", makes("duration", "2ms")),
    "from_seconds": [*makes("duration", "2s"), gives("duration", "90s", 90), gives("duration", "2m", 120)],
    "from_minutes": [*makes("duration", "2m"), gives("duration", "1h", 60)],
    "from_hours": makes("duration", "2h"),
    "from_bytes": [*makes("size", "2b", overflows=False), gives("size", "1024b", 1024), gives("size", "1kb", 1000)],
    **each("from_kilobytes from_kb", makes("size", "2kb")),
    **each("from_megabytes from_mb", makes("size", "2mb")),
    **each("from_gigabytes from_gb", makes("size", "2gb")),
    **each("from_terabytes from_tb", makes("size", "2tb")),
}
_FLOAT = {
    **table(
        "float",
        add=[("9.5", 7.5, 2.0)],
        sub=[("5.5", 7.5, 2.0)],
        mul=[("15", 7.5, 2.0)],
        div=[("3.75", 7.5, 2.0), ("-inf", -1.0, 0.0)],
        rem=[("-1.5", -7.5, 2.0), ("NaN", 1.0, 0.0)],
        neg=[("-7.5", 7.5)],
        sin=[("1", math.pi / 2), ("NaN", INF)],
        cos=[("-1", math.pi), ("NaN", INF)],
        tan=[("1.5574077246549023", 1.0)],
        asin=[("1.5707963267948966", 1.0), ("NaN", 2.0)],
        acos=[("3.141592653589793", -1.0), ("NaN", 2.0)],
        atan=[("0.7853981633974483", 1.0)],
        atan2=[("1.5707963267948966", 1.0, 0.0)],
        cbrt=[("-2", -8.0)],
        exp=[("2.718281828459045", 1.0), ("inf", 1000.0)],
        ln=[("1", math.e), ("-inf", 0.0), ("NaN", -1.0)],
        log2=[("3", 8.0), ("-inf", 0.0)],
        log10=[("3", 1000.0), ("NaN", -1.0)],
        floor=[("-3", -2.5), ("inf", INF)],
        ceil=[("-0", -0.5), ("NaN", NAN)],
        round=[("3", 2.5), ("10000000000000000000", Built("float", "10000000000000000000"))],
        trunc=[("-2", -2.5)],
    ),
    "is_finite": holds([1.0], [INF, NAN]),
    "is_infinite": holds([-INF], [1.0, NAN]),
    "is_normal": holds([-1.0], [0.0, INF, NAN, Built("float", f"0.{'0' * 309}1")]),
}
_CHAR = {
    "is_ascii": holds([char("a")], [char("é")]),
    "to_byte": [gives("byte", "97", char("a")), fails("byte", "not ASCII", char("é"))],
}
_BYTE = {
    "add": [gives("byte", "255", byte(250), byte(5)), fails("byte", "out of range", byte(250), byte(6))],
    "sub": [gives("byte", "0", byte(5), byte(5)), fails("byte", "out of range", byte(5), byte(6))],
    "mul": [gives("byte", "14", byte(7), byte(2)), fails("byte", "out of range", byte(16), byte(16))],
    "div": [gives("byte", "3", byte(7), byte(2)), fails("byte", "by zero", byte(7), byte(0))],
    "rem": [gives("byte", "1", byte(7), byte(2)), fails("byte", "by zero", byte(7), byte(0))],
    "shl": [gives("byte", "2", byte(129), 1), fails("byte", "out of range", byte(1), 8)],
    "shr": [gives("byte", "1", byte(128), 7), fails("byte", "out of range", byte(1), 8)],
    **table(
        "byte",
        bit_and=[("2", byte(6), byte(3))],
        bit_or=[("7", byte(6), byte(3))],
        bit_xor=[("5", byte(6), byte(3))],
        bit_not=[("249", byte(6))],
    ),
    "is_ascii": holds([byte(97), byte(200)], []),
    "is_ascii_alpha": holds([byte(97), byte(90)], [byte(48), byte(0xE9)]),
    "is_ascii_digit": holds([byte(48)], [byte(97)]),
    "is_ascii_whitespace": holds([byte(32), byte(12)], [byte(11), byte(97)]),
    "to_char": [gives("char", "'é'", byte(0xE9))],
    "to_int": [gives("int", "200", byte(200))],
}

MINUTE = duration("1Minutes")
LONGEST = duration(f"{MAX}Nanoseconds")
EARLIEST = Built("duration", "Apply @from_nanos({} [own])", (MIN,))
NO_TIME = duration("0Hours")
AGO = Built("duration", "Apply @from_millis({} [own])", (-1500,))
_DURATION = {
    "add": [gives("duration", "65s", MINUTE, duration("5Seconds")), fails("duration", "overflow", LONGEST, MINUTE)],
    "sub": [gives("duration", "-59m", MINUTE, duration("1Hours")), fails("duration", "overflow", EARLIEST, MINUTE)],
    "mul": [gives("duration", "-2h", MINUTE, -120), fails("duration", "overflow", LONGEST, 2)],
    "div": [gives("duration", "7500ms", MINUTE, 8), fails("duration", "by zero", MINUTE, 0)],
    "rem": [gives("duration", "4s", MINUTE, duration("7Seconds")), fails("duration", "by zero", MINUTE, NO_TIME)],
    "neg": [gives("duration", "-1m", MINUTE), fails("duration", "out of range", EARLIEST)],
    "abs": [gives("duration", "1500ms", AGO), fails("duration", "out of range", EARLIEST)],
    "is_zero": holds([NO_TIME], [MINUTE]),
    "is_positive": holds([MINUTE], [NO_TIME, AGO]),
    "is_negative": holds([AGO], [NO_TIME, MINUTE]),
    "format": [gives("str", '"1500us"', duration("1500Microseconds"))],
    **table(
        "int",
        nanoseconds=[("-1500000000", AGO)],
        microseconds=[("-1500000", AGO)],
        milliseconds=[("-1500", AGO)],
        seconds=[("-1", AGO)],
        minutes=[("2", duration("150Seconds"))],
        hours=[("2", duration("150Minutes"))],
    ),
    **each("as_nanos to_nanos", [gives("float", "-1500000000", AGO)]),
    **each("as_micros to_micros", [gives("float", "1.5", duration("1500Nanoseconds"))]),
    **each("as_millis to_millis", [gives("float", "1.5", duration("1500Microseconds"))]),
    **each("as_seconds to_seconds", [gives("float", "-1.5", AGO)]),
}

KILOBYTE = size("1Kilobytes")
LARGE = size("2500Gigabytes")
NO_BYTES = size("0Bytes")
_SIZE = {
    "add": [
        gives("size", "1001kb", KILOBYTE, size("1Megabytes")),
        fails("size", "overflow", size(f"{MAX}Bytes"), LARGE),
    ],
    "sub": [gives("size", "999b", KILOBYTE, size("1Bytes")), fails("size", "out of range", KILOBYTE, LARGE)],
    "mul": [gives("size", "5tb", LARGE, 2), fails("size", "negative", NO_BYTES, -1)],
    "div": [gives("size", "333b", KILOBYTE, 3), fails("size", "negative", KILOBYTE, -2000)],
    "rem": [gives("size", "500gb", LARGE, size("1Terabytes")), fails("size", "by zero", LARGE, NO_BYTES)],
    "is_zero": holds([NO_BYTES], [KILOBYTE]),
    "format": [gives("str", '"2500gb"', LARGE)],
    **each("bytes as_bytes to_bytes", [gives("int", "1000", KILOBYTE)]),
    **each("kilobytes to_kb", [gives("int", "2500000000", LARGE)]),
    **each("megabytes to_mb", [gives("int", "2500000", LARGE)]),
    **each("gigabytes to_gb", [gives("int", "2500", LARGE)]),
    **each("terabytes to_tb", [gives("int", "2", LARGE)]),
}
_ORDERING = {
    "to_int": [gives("int", "0", ordering(0)), gives("int", "2", ordering(2))],
    "then_with": [
        gives("ordering", "Ordering.0", ordering(0), closure("fail0")),
        gives("ordering", "Ordering.2", ordering(1), closure("greater")),
        fails("ordering", "failed", ordering(1), closure("fail0")),
    ],
}
_STR = {
    **each("as_bytes bytes to_bytes", [gives("[byte]", "[97, 195, 169]", "aé")]),
    "into": [gives("Error [Aggregate]", f"Error({a}, [])", A)],
}


def with_failure(ty, *stated):
    return [*(gives(ty, *case) for case in stated), fails(ty, "failed", [A, B], FAILS)]


_LEAST = with_failure(
    "str?", (f"Some({a})", [B, A, C], closure("shout")), (f"Some({b})", [A, B, C], closure("kind")), ("None", [], FAILS)
)
_GREATEST = with_failure(
    "str?", (f"Some({c})", [B, C, A], closure("shout")), (f"Some({other_a})", [A, OTHER_A, B], closure("kind"))
)
_LIST = {
    "sort_by": with_failure("[str]", (f"[{c}, {b}, {a}]", [A, C, B], closure("kind")), ("[]", [], FAILS)),
    "min_by": _LEAST,
    "max_by": _GREATEST,
    "min": [*_LEAST, gives("str?", f"Some({a})", [B, A])],
    "max": [*_GREATEST, gives("str?", f"Some({b})", [B, A])],
    "partition": with_failure("([str], [str])", (f"([{a}], [{c}, {b}])", [C, A, B], closure("is_a"))),
    "group_by": with_failure(
        "{str: [str]}", (f'{{("false", [{c}, {b}]), ("true", [{a}])}}', [C, A, B], closure("kind"))
    ),
    "take_while": with_failure("[str]", (f"[{a}]", [A, B, A], closure("is_a")), (f"[{a}]", [A], closure("is_a"))),
    "skip_while": with_failure("[str]", (f"[{b}, {a}]", [A, B, A], closure("is_a")), ("[]", [A], closure("is_a"))),
    "reduce": [
        gives("str?", f"Some({c})", [A, B, C], closure("second")),
        gives("str?", f"Some({a})", [A], closure("fail2")),
        gives("str?", "None", [], closure("fail2")),
        fails("str?", "failed", [A, B], closure("fail2")),
    ],
    "sum": [
        gives("int", "9", [2, 3, 4]),
        gives("int", "-9", [2, 3, 4], closure("negated")),
        gives("float", "2", [0.5, 1.5]),
        gives("duration", "2m", [MINUTE, MINUTE]),
        gives("duration", "0ns", []),
        fails("int", "overflow", [MAX, 1]),
    ],
    "product": [
        gives("int", "24", [2, 3, 4]),
        gives("int", "1", []),
        gives("float", "0.75", [0.5, 1.5]),
        fails("int", "overflow", [MAX, 2]),
    ],
    "set": [gives("[str]", f"[{a}, {c}]", [A, B], 1, C), fails("[str]", "out of bounds", [A], 1, C)],
    "insert": [gives("[str]", f"[{a}, {c}, {b}]", [A, B], 1, C), fails("[str]", "out of bounds", [A], 2, C)],
}
_MAP = {
    "update": [
        gives("{str: str}", f"{{({a}, {b.upper()})}}", A_TO_B, A, closure("shout")),
        gives("{str: str}", f"{{({a}, {b})}}", A_TO_B, A, closure("same")),
        gives("{str: str}", f"{{({a}, {b})}}", A_TO_B, C, FAILS),
        fails("{str: str}", "failed", A_TO_B, A, FAILS),
    ]
}
_RANGE = {
    "map": [gives("[int]", "[-1, -2, -3]", SPAN, closure("negated")), fails("[int]", "failed", SPAN, FAILS)],
    "filter": [gives("[int]", "[1, 3]", SPAN, closure("odd")), fails("[int]", "failed", SPAN, FAILS)],
    "fold": [gives("str", a, SPAN, A, closure("first")), fails("str", "failed", SPAN, A, closure("fail2"))],
}
_OPTION = {
    "unwrap_or": [gives("str", a, some(A), B), gives("str", b, NONE, B)],
    "or": [gives("str?", f"Some({a})", some(A), some(B)), gives("str?", f"Some({b})", NONE, some(B))],
    "ok_or": [gives("result<str, str>", f"Ok({a})", some(A), B), gives("result<str, str>", f"Err({b})", NONE, B)],
    **compares(some(A), some(B)),
    **traces(some, NONE, some(A)),
}
_RESULT = {
    "unwrap_or": [gives("str", a, ok(A), B), gives("str", b, err(A), B)],
    **compares(ok(B), err(A)),
    **traces(err, err(A), ok(error(entry("f")))),
}
_ERROR = {
    "message": [gives("str", a, error()), gives("str", a, error()._replace(ty="Error [RcPtr]"))],
    "with_trace": [
        gives(
            "Error [Aggregate]",
            f'Error({a}, [TraceEntry("f", "f.ori", 3, 4), TraceEntry({b}, "f.ori", 3, 4)])',
            error(entry("f")),
            entry(B),
        )
    ],
    **traces(lambda bare: bare),
}
_FOLD_FAILS = fails("str", "failed", iterator(A), C, closure("fail2"))
_ITERATOR = {
    "fold": [gives("str", b, iterator(A, B), C, closure("second")), gives("str", c, iterator(), C, FAILS), _FOLD_FAILS],
    "rfold": [gives("str", a, iterator(A, B), C, closure("second")), _FOLD_FAILS],
}
_BY_RECEIVER = {
    Receiver.ANY: _ANY,
    Receiver.ABSENT: _ABSENT,
    Receiver.STANDARD: _STANDARD,
    Receiver.INT: _INT,
    Receiver.FLOAT: _FLOAT,
    Receiver.BOOL: {"not": holds([False], [True])},
    Receiver.CHAR: _CHAR,
    Receiver.BYTE: _BYTE,
    Receiver.DURATION: _DURATION,
    Receiver.SIZE: _SIZE,
    Receiver.ORDERING: _ORDERING,
    Receiver.STR: _STR,
    Receiver.LIST: _LIST,
    Receiver.MAP: _MAP,
    Receiver.SET: {"into": [gives("[str]", f"[{a}, {b}]", Built("{str}", "Construct Set({})", (A, B)))]},
    Receiver.RANGE: _RANGE,
    Receiver.TUPLE: {"len": [gives("int", "2", pair(A, B))], **compares(pair(A, B), pair(A, C))},
    Receiver.OPTION: _OPTION,
    Receiver.RESULT: _RESULT,
    Receiver.ERROR: _ERROR,
    Receiver.ITERATOR: _ITERATOR,
}
CALLS = {(receiver, name): calls for receiver, named in _BY_RECEIVER.items() for name, calls in named.items()}

_NO_CHANNELS = "no callee makes a channel, and what one holds depends on other tasks"
_CHANNEL_METHODS = ("send", "recv", "receive", "try_recv", "try_receive", "close", "is_closed", "is_empty", "len")
NOT_RUN = {
    **{(Receiver.CHANNEL, name): _NO_CHANNELS for name in _CHANNEL_METHODS},
    (Receiver.ANY, "__index"): "on a program's own type it is that type's `index`, which the call does not name",
}
"""The rows that compute no value that the machine can know, and why."""
