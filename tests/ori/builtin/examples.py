"""What each builtin gives, worked out from the language's semantics and never copied from a run.

In an expression or a value, `$a` is a string literal that starts with `a` and is too long to be kept inline.
"""

from typing import NamedTuple

from arctui.ir.receivers import Receiver

DECLARATIONS = """
#derive(Eq, Clone, Debug, Printable, Hashable, Comparable)
type Point = { x: int, label: str }
@set_of<T> (items: [T]) -> Set<T> = items.iter().collect();
@ok (value: str) -> Result<str, str> = Ok(value);
@err (error: str) -> Result<str, str> = Err(error);
@none () -> Option<str> = None;
@nothing () -> [str] = [];
@fail<T> (value: T) -> T = panic(msg: "failed");
@fail_test<T> (value: T) -> bool = panic(msg: "failed");
"""
MAX = "9223372036854775807"
MIN = "(-9223372036854775808)"
NAN = "(0.0 / 0.0)"
STUCK = "(0..3 by 0)"
"""A range that panics when it is read."""
FAILING = "[$a, $b].iter().map(s -> fail(value: s))"
"""An iterator that panics when it is advanced."""


class Gives(NamedTuple):
    expression: str
    value: str
    """As `debug` prints it."""


class Fails(NamedTuple):
    expression: str
    message: str
    """Part of it."""


def changes(receiver, call, before, after, view=""):
    """On a receiver that nothing else holds, and on one that is read again. `view` gives an order to what has none."""
    return [
        Gives(f"{receiver}.{call}{view}", after),
        Gives(f"{{ let old = {receiver}; let new = old.{call}; (old{view}, new{view}) }}", f"({before}, {after})"),
    ]


def changes_list(receiver, call, after):
    return changes(receiver, call, receiver, after)


def changes_map(call, after):
    return changes("{$a: $x, $b: $y}", call, "[($a, $x), ($b, $y)]", after, ".entries().sort()")


def changes_set(call, after):
    return changes("set_of([$a, $b])", call, "[$a, $b]", after, ".to_list().sort()")


def holds(method, yes, no):
    """A test that is true of each of `yes`, and false of each of `no`."""
    return [
        *(Gives(f"{receiver}.{method}", "true") for receiver in yes),
        *(Gives(f"{receiver}.{method}", "false") for receiver in no),
    ]


def each(names, examples):
    """Synonyms. `examples` takes a name."""
    return {name: examples(name) for name in names.split()}


def checked(expression, value):
    """Only a program that catches panics calls a builtin for its arithmetic."""
    return Gives(f"catch(expr: {expression})", f"Ok({value})")


_ANY = {
    "clone": [Gives("{ let xs = [$a]; (xs.clone(), xs) }", "([$a], [$a])"), Gives("$a.clone()", "$a")],
    "hash": [Gives("[$a].hash() == [$a].hash()", "true"), Gives("(1, $a).hash() == (2, $a).hash()", "false")],
    "equals": [
        Gives("[$a].equals([$a])", "true"),
        Gives("Some($a).equals(Some($b))", "false"),
        Gives(f"{NAN}.equals({NAN})", "false"),
    ],
    "compare": [
        Gives("($a.compare($b), 2.compare(2), [1, 3].compare([1, 2, 9]))", "(Less, Equal, Greater)"),
        Gives(f"(none().compare(Some($a)), {NAN}.compare(1.0), ().compare(()))", "(Less, Greater, Equal)"),
    ],
    "to_str": [
        Gives("[Some(42), None].to_str()", '"[Some(42), None]"'),
        Gives('Point { x: 1, label: "p" }.to_str()', '"Point(1, p)"'),
    ],
    "debug": [
        Gives("('c', $a, true)", "('c', $a, true)"),
        Gives("Point { x: 1, label: $a }", "Point { x: 1, label: $a }"),
    ],
    "repeat": [Gives("repeat(value: $a).zip(repeat(value: 1)).take(count: 2).collect()", "[($a, 1), ($a, 1)]")],
    "drop_early": [Gives("{ let xs = [$a]; let ys = xs; drop_early(value: xs); ys }", "[$a]")],
    "ori_print": [Gives('{ print(msg: "first"); 2 }', "first\n2")],
    "ori_panic": [
        Fails('{ let held = [$a]; if held.len() > 0 then panic(msg: "on " + "purpose"); held }', "on purpose")
    ],
    "ori_catch_recover": [Gives("catch(expr: if true then panic(msg: $a) else 1)", "Err($a)")],
    "ori_format_int": [Gives("`{255:x}|{5:03}|{-5:>4}|{5:b}`", '"ff|005|  -5|101"')],
    "ori_format_float": [Gives("`{3.14159:.2}|{-1.5:>6}|{0.25:.0%}`", '"3.14|  -1.5|25%"')],
    "ori_format_str": [Gives('`{"ab":<4}|{"ab":*^4}|{"abc":.2}`', '"ab  |*ab*|ab"')],
    "__cast": [Gives("97 as char", "'a'"), Fails("55296 as char", "not a character")],
    "__collect_set": [
        Gives("{ let s: Set<str> = [$b, $a, $b].iter().collect(); s.to_list().sort() }", "[$a, $b]"),
        Fails(f"{{ let s: Set<str> = {FAILING}.collect(); s.len() }}", "failed"),
    ],
    "__iter_next": [
        Gives("for s in [$a, $b].iter().rev() yield s", "[$b, $a]"),
        Fails(f"for s in {FAILING} yield s", "failed"),
    ],
    "ori_iter_drop": [Gives("for s in [$a, $b, $c] yield { if s == $b then break; s }", "[$a]")],
}
_STANDARD = {
    # seed ^ (value + 0x9e3779b9 + (seed << 6) + (seed >> 2))
    "hash_combine": [
        Gives("(hash_combine(seed: 0, value: 1), hash_combine(seed: 4, value: 1))", "(2654435770, 2654436031)")
    ],
    "int": [
        Gives("(int(-2.9), int(\"42\"), int(true), int('a'))", "(-2, 42, 1, 97)"),
        Fails("int($a)", "cannot convert"),
    ],
    "float": [Gives('(float(3) / 2.0, float("2.5"))', "(1.5, 2.5)"), Fails("float($a)", "cannot convert")],
}
_INT = {
    "abs": [Gives("((-3).abs(), 4.abs())", "(3, 4)"), Fails(f"{MIN}.abs()", "overflow")],
    "min": [Gives("(2.min(5), 5.min(-2))", "(2, -2)")],
    "max": [Gives("(2.max(5), 5.max(-2))", "(5, 5)")],
    "pow": [
        Gives("(2.pow(10), (-3).pow(3), 7.pow(0))", "(1024, -27, 1)"),
        Fails("2.pow(63)", "overflow"),
        Fails("2.pow(-1)", "negative"),
    ],
    "clamp": [Gives("(0.clamp(1, 3), 2.clamp(1, 3), 9.clamp(1, 3))", "(1, 2, 3)"), Fails("2.clamp(3, 1)", "clamp")],
    "is_zero": holds("is_zero()", ["0"], ["1", "(-1)"]),
    "is_positive": holds("is_positive()", ["1"], ["0", "(-1)"]),
    "is_negative": holds("is_negative()", ["(-1)"], ["0", "1"]),
    "signum": [Gives("((-7).signum(), 0.signum(), 7.signum())", "(-1, 0, 1)")],
    "is_even": holds("is_even()", ["0", "(-4)"], ["(-3)"]),
    "is_odd": holds("is_odd()", ["(-3)", "5"], ["0"]),
    **each("to_float f into", lambda name: [Gives(f"3.{name}() / 2.0", "1.5")]),
    "to_int": [Gives("(-3).to_int()", "-3")],
    "__add": [checked("5 + -7", -2), Fails(f"{MAX} + 1", "overflow")],
    "__sub": [checked("5 - 7", -2), Fails(f"{MIN} - 1", "overflow")],
    "__mul": [checked("5 * -7", -35), Fails(f"{MAX} * 2", "overflow")],
    "__div": [checked("-7 / 2", -3), Fails("1 / 0", "by zero"), Fails(f"{MIN} / -1", "overflow")],
    "__floor_div": [checked("-7 div 2", -4), Fails("1 div 0", "by zero")],
    "__rem": [checked("-7 % 3", -1), Fails("1 % 0", "by zero")],
    "__pow": [checked("3 ** 4", 81), Fails("10 ** 19", "overflow")],
    "__shl": [checked("3 << 4", 48), Fails("1 << 64", "shift"), Fails("1 << 63", "overflow")],
    "__shr": [checked("-17 >> 2", -5), Fails("1 >> -1", "shift")],
    "__neg": [checked("-(2 + 3)", -5), Fails(f"-{MIN}", "overflow")],
}


def _rounds(name, whole):
    numbers = ", ".join(f"({number}).{name}()" for number in (-2.5, -2.2, 2.2, 2.5))
    return [Gives(f"[{numbers}]", whole), Fails(f"{NAN}.{name}()", "non-finite"), Fails(f"(1e19).{name}()", "overflow")]


_FLOAT = {
    "abs": [Gives("((-1.5).abs(), 2.5.abs())", "(1.5, 2.5)")],
    "min": [Gives("(1.5.min(2.5), 2.5.min(1.5))", "(1.5, 1.5)")],
    "max": [Gives("(1.5.max(2.5), 2.5.max(1.5))", "(2.5, 2.5)")],
    "pow": [Gives("(1.5.pow(2.0), 2.0.pow(-1.0), (-1.0).pow(0.5))", "(2.25, 0.5, NaN)")],
    "clamp": [Gives("(0.5.clamp(1.5, 2.5), 9.5.clamp(1.5, 2.5))", "(1.5, 2.5)"), Fails("1.0.clamp(2.0, 0.0)", "clamp")],
    "is_zero": holds("is_zero()", ["0.0", "(-0.0)"], ["0.5"]),
    "is_positive": holds("is_positive()", ["0.5"], ["(-0.5)"]),
    "is_negative": holds("is_negative()", ["(-0.5)"], ["0.5"]),
    "sqrt": [Gives("(6.25.sqrt(), (-1.0).sqrt())", "(2.5, NaN)")],
    "signum": [Gives("((-2.5).signum(), 0.5.signum())", "(-1, 1)")],
    "is_nan": holds("is_nan()", [NAN], ["(1.0 / 0.0)"]),
    **each("to_int trunc", lambda name: _rounds(name, "[-2, -2, 2, 2]")),
    "floor": _rounds("floor", "[-3, -3, 2, 2]"),
    "ceil": _rounds("ceil", "[-2, -2, 3, 3]"),
    "round": _rounds("round", "[-3, -2, 2, 3]"),
}
_BOOL = {"to_int": [Gives("(true.to_int(), false.to_int())", "(1, 0)")]}
_CHAR = {
    "is_alpha": holds("is_alpha()", ["'a'", "'É'"], ["'1'", "' '"]),
    "is_digit": holds("is_digit()", ["'0'", "'9'"], ["'a'"]),
    "is_whitespace": holds("is_whitespace()", ["' '", r"'\t'"], ["'_'"]),
    "is_lowercase": holds("is_lowercase()", ["'a'"], ["'A'", "'1'"]),
    "is_uppercase": holds("is_uppercase()", ["'A'"], ["'a'", "'1'"]),
    "to_lowercase": [Gives("('A'.to_lowercase(), '1'.to_lowercase())", "('a', '1')")],
    "to_uppercase": [Gives("('é'.to_uppercase(), '1'.to_uppercase())", "('É', '1')")],
    "to_int": [Gives("('A'.to_int(), 'é'.to_int())", "(65, 233)")],
}
_ORDERING = {
    "is_less": holds("is_less()", ["Less"], ["Equal", "Greater"]),
    "is_equal": holds("is_equal()", ["Equal"], ["Less", "Greater"]),
    "is_greater": holds("is_greater()", ["Greater"], ["Less", "Equal"]),
    "is_less_or_equal": holds("is_less_or_equal()", ["Less", "Equal"], ["Greater"]),
    "is_greater_or_equal": holds("is_greater_or_equal()", ["Equal", "Greater"], ["Less"]),
    "reverse": [Gives("(Less.reverse(), Equal.reverse(), Greater.reverse())", "(Greater, Equal, Less)")],
    "then": [Gives("(Less.then(Greater), Equal.then(Greater), Greater.then(Less))", "(Less, Greater, Greater)")],
}
_STR = {
    **each("len length byte_len", lambda name: [Gives(f'("héllo".{name}(), "".{name}())', "(6, 0)")]),
    "is_empty": holds("is_empty()", ['""'], ["$a"]),
    "iter": [Gives('"hé".iter().collect()', "['h', 'é']")],
    "contains": holds('contains("ell")', ['"hello"'], ['"help"']),
    "starts_with": holds('starts_with("ab")', ['"abc"'], ['"cab"']),
    "ends_with": holds('ends_with("ab")', ['"cab"'], ['"abc"']),
    "index_of": [
        Gives('("banana".index_of("an"), "banana".index_of("b"), "banana".index_of("x"))', "(Some(1), Some(0), None)")
    ],
    "last_index_of": [Gives('("banana".last_index_of("an"), "banana".last_index_of("x"))', "(Some(3), None)")],
    **each(
        "substring slice", lambda name: [Gives(f'"hello".{name}(1, 3)', '"el"'), Fails(f"$a.{name}(-1, 3)", "negative")]
    ),
    "split": [Gives('"a,,b".split(sep: ",")', '["a", "", "b"]'), Gives('($a + "|" + $b).split(sep: "|")', "[$a, $b]")],
    "lines": [Gives(r'("a\r\n\nb\n".lines(), "".lines())', '(["a", "", "b"], [])')],
    "chars": [Gives('"hé".chars()', "['h', 'é']")],
    "trim": [Gives(r'" \ta b\n ".trim()', '"a b"')],
    "trim_start": [Gives('"  a b  ".trim_start()', '"a b  "')],
    "trim_end": [Gives('"  a b  ".trim_end()', '"  a b"')],
    "to_uppercase": [Gives('"Hé 1".to_uppercase()', '"HÉ 1"')],
    "to_lowercase": [Gives('"hÉ 1".to_lowercase()', '"hé 1"')],
    "escape": [Gives(r'"a\n\"".escape().chars()', r"""['a', '\\', 'n', '\\', '"']""")],
    **each("concat add", lambda name: [Gives(f'"ab".{name}("cd")', '"abcd"'), Gives(f'$a.{name}("")', "$a")]),
    "repeat": [Gives('("ab".repeat(3), $a.repeat(0))', '("ababab", "")'), Fails("$a.repeat(-1)", "negative")],
    "replace": [Gives('"banana".replace("an", "o")', '"booa"')],
    "pad_start": [Gives('("7".pad_start(3, "0"), "1234".pad_start(3, "0"))', '("007", "1234")')],
    "pad_end": [Gives('("7".pad_end(3, "0"), "1234".pad_end(3, "0"))', '("700", "1234")')],
    **each(
        "parse_int to_int",
        lambda name: [
            Gives(f'("-12".{name}(), "1.5".{name}(), "9223372036854775808".{name}())', "(Some(-12), None, None)")
        ],
    ),
    **each(
        "parse_float to_float",
        lambda name: [Gives(f'("-1.5".{name}(), $a.{name}(), "ınf".{name}())', "(Some(-1.5), None, None)")],
    ),
    "__index": [
        Gives('("héllo"[1], "héllo"[4])', '("é", "o")'),
        Fails('"héllo"[5]', "out of bounds"),
        Fails("$a[-1]", "out of bounds"),
    ],
}


def _searches(source, low, high, above):
    """`source` has the items `low` and `high`, and nothing as large as `above`."""
    return {
        "any": [
            Gives(f"({source}.any(x -> x == {high}), {source}.any(x -> x == {above}))", "(true, false)"),
            Fails(f"{source}.any(x -> fail_test(value: x))", "failed"),
        ],
        "all": [
            Gives(f"({source}.all(x -> x < {above}), {source}.all(x -> x == {low}))", "(true, false)"),
            Fails(f"{source}.all(x -> fail_test(value: x))", "failed"),
        ],
        "find": [
            Gives(f"({source}.find(x -> x > {low}), {source}.find(x -> x == {above}))", f"(Some({high}), None)"),
            Fails(f"{source}.find(x -> fail_test(value: x))", "failed"),
        ],
    }


def _folds(source, view, value):
    return [
        Gives(f"{source}.fold(initial: [$c], op: (all, x) -> all.push(str(x))){view}", value),
        Fails(f"{source}.fold(initial: [$c], op: (all, x) -> fail(value: all))", "failed"),
    ]


_LIST = {
    **each("len length count", lambda name: [Gives(f"([$a, $b].{name}(), nothing().{name}())", "(2, 0)")]),
    "is_empty": holds("is_empty()", ["nothing()"], ["[$a]"]),
    "iter": [Gives("{ let xs = [$a, $b]; (xs.iter().next().0, xs) }", "(Some($a), [$a, $b])")],
    **_searches("[$a, $b]", "$a", "$b", "$c"),
    "fold": _folds("[$a, $b]", "", "[$c, $a, $b]"),
    "map": [
        Gives("[$a, $b].map(s -> Some(s))", "[Some($a), Some($b)]"),
        Fails("[$a].map(s -> fail(value: s))", "failed"),
    ],
    "filter": [
        Gives("[$a, $b, $c].filter(s -> s != $b)", "[$a, $c]"),
        Fails("[$a].filter(s -> fail_test(value: s))", "failed"),
    ],
    "for_each": [
        Gives('["x", "y"].for_each(s -> print(msg: s))', "x\ny\n()"),
        Gives("[$a].for_each(s -> [s])", "()"),
        Fails("[$a].for_each(s -> fail(value: s))", "failed"),
    ],
    "contains": holds("contains($b)", ["[$a, $b]"], ["[$a]", "nothing()"]),
    "first": [Gives("([$a, $b].first(), nothing().first())", "(Some($a), None)")],
    **each("last pop", lambda name: [Gives(f"([$a, $b].{name}(), nothing().{name}())", "(Some($b), None)")]),
    "get": [Gives("([$a, $b].get(1), [$a].get(1), [$a].get(-1))", "(Some($b), None, None)")],
    "push": changes_list("[$a, $b]", "push($c)", "[$a, $b, $c]"),
    "prepend": changes_list("[$a, $b]", "prepend($c)", "[$c, $a, $b]"),
    **each("concat append", lambda name: changes_list("[$a]", f"{name}([$b, $c])", "[$a, $b, $c]")),
    "add": [*changes_list("[$a]", "add([$b])", "[$a, $b]"), Gives("{ let xs = [$a]; xs.add(xs) }", "[$a, $a]")],
    **each(
        "set updated",
        lambda name: [
            *changes_list("[$a, $b]", f"{name}(1, $c)", "[$a, $c]"),
            Fails(f"[$a].{name}(1, $c)", "out of bounds"),
        ],
    ),
    "insert": [
        *changes_list("[$a, $b]", "insert(1, $c)", "[$a, $c, $b]"),
        Gives("[$a].insert(1, $b)", "[$a, $b]"),
        Fails("[$a].insert(2, $b)", "out of bounds"),
    ],
    "remove": [*changes_list("[$a, $b, $c]", "remove(1)", "[$a, $c]"), Fails("[$a].remove(1)", "out of bounds")],
    "take": [Gives("([$a, $b, $c].take(2), [$a].take(5))", "([$a, $b], [$a])"), Fails("[$a].take(-1)", "negative")],
    **each(
        "skip drop",
        lambda name: [
            Gives(f"([$a, $b, $c].{name}(2), [$a].{name}(5))", "([$c], [])"),
            Fails(f"[$a].{name}(-1)", "negative"),
        ],
    ),
    "slice": [Gives("[$a, $b, $c].slice(1, 2)", "[$b]"), Fails("[$a].slice(-1, 1)", "negative")],
    "reverse": changes_list("[$a, $c, $b]", "reverse()", "[$b, $c, $a]"),
    **each(
        "sort sort_stable sorted",
        lambda name: [
            *changes_list("[$b, $c, $a]", f"{name}()", "[$a, $b, $c]"),
            Gives(f"[10, -1, 9].{name}()", "[-1, 9, 10]"),
        ],
    ),
    "unique": [Gives("[$b, $a, $b, $c, $a].unique()", "[$b, $a, $c]")],
    "collect": [Gives("[$a, $b].collect()", "[$a, $b]")],
    "chunk": [Gives("[$a, $b, $c].chunk(2)", "[[$a, $b], [$c]]"), Fails("[$a].chunk(0)", "positive")],
    "window": [
        Gives("([$a, $b, $c].window(2), [$a].window(2))", "([[$a, $b], [$b, $c]], [])"),
        Fails("[$a].window(0)", "positive"),
    ],
    "enumerate": [Gives("[$a, $b].enumerate()", "[(0, $a), (1, $b)]")],
    "zip": [Gives("([$a, $b].zip([$c]), [1].zip([$a, $b]))", "([($a, $c)], [(1, $a)])")],
    "flat_map": [
        Gives("[$a, $b].flat_map(s -> [s, $c])", "[$a, $c, $b, $c]"),
        Fails("[$a].flat_map(s -> fail(value: [s]))", "failed"),
    ],
    "flatten": [Gives("[[$a], [], [$b, $c]].flatten()", "[$a, $b, $c]")],
    "join": [Gives('([1, 2].join(", "), [$a].join($b))', '("1, 2", $a)')],
    "__index": [Gives("[$a, $b][1]", "$b"), Fails("[$a][1]", "out of bounds"), Fails("[$a][-1]", "out of bounds")],
}
_MAP = {
    **each("len length", lambda name: [Gives(f"{{$a: 1, $b: 2, $a: 3}}.{name}()", "2")]),
    "is_empty": holds("is_empty()", ["{$a: 1}.remove($a)"], ["{$a: 1}"]),
    "iter": [Gives("{$a: $x, $b: $y}.iter().collect().sort()", "[($a, $x), ($b, $y)]")],
    "get": [Gives("({$a: $x}.get($a), {$a: $x}.get($x))", "(Some($x), None)")],
    **each("contains contains_key", lambda name: holds(f"{name}($a)", ["{$a: $x}"], ["{$x: $a}"])),
    **each(
        "insert updated",
        lambda name: [
            *changes_map(f"{name}($c, $z)", "[($a, $x), ($b, $y), ($c, $z)]"),
            *changes_map(f"{name}($a, $z)", "[($a, $z), ($b, $y)]"),
        ],
    ),
    "remove": [*changes_map("remove($a)", "[($b, $y)]"), *changes_map("remove($c)", "[($a, $x), ($b, $y)]")],
    "merge": changes_map("merge({$b: $z, $c: $x})", "[($a, $x), ($b, $z), ($c, $x)]"),
    "keys": [Gives("{$b: $x, $a: $y}.keys().sort()", "[$a, $b]"), Gives("{[{$a: 1}]: 2}.keys()", "[{$a: 1}]")],
    "values": [Gives("{$b: $x, $a: $y}.values().sort()", "[$x, $y]")],
    "entries": [Gives("{$b: $x, $a: $y}.entries().sort()", "[($a, $y), ($b, $x)]")],
    "__index": [Gives("({$a: $x}[$a], {$a: $x}[$b])", "(Some($x), None)")],
}
_SET = {
    **each("len length", lambda name: [Gives(f"set_of([$a, $b, $a]).{name}()", "2")]),
    "is_empty": holds("is_empty()", ["set_of(nothing())"], ["set_of([$a])"]),
    "iter": [Gives("set_of([$b, $a]).iter().collect().sort()", "[$a, $b]")],
    **_searches("set_of([$a, $b])", "$a", "$b", "$c"),
    "fold": _folds("set_of([$a, $b])", ".sort()", "[$a, $b, $c]"),
    "contains": holds("contains($b)", ["set_of([$a, $b])"], ["set_of([$a])"]),
    "insert": [*changes_set("insert($c)", "[$a, $b, $c]"), *changes_set("insert($a)", "[$a, $b]")],
    "remove": [*changes_set("remove($a)", "[$b]"), *changes_set("remove($c)", "[$a, $b]")],
    "union": changes_set("union(set_of([$b, $c]))", "[$a, $b, $c]"),
    "intersection": changes_set("intersection(set_of([$b, $c]))", "[$b]"),
    "difference": changes_set("difference(set_of([$b, $c]))", "[$a]"),
    "to_list": [Gives("set_of([$b, $a, $b]).to_list().sort()", "[$a, $b]")],
}
_RANGE = {
    **each(
        "len length count",
        lambda name: [
            Gives(f"((1..4).{name}(), (1..=4).{name}(), (9..0 by -4).{name}(), (4..1).{name}())", "(3, 4, 3, 0)"),
            Fails(f"({MIN}..{MAX}).{name}()", "overflow"),
        ],
    ),
    "is_empty": [*holds("is_empty()", ["(1..1)", "(2..1)"], ["(1..=1)"]), Fails(f"{STUCK}.is_empty()", "zero")],
    "iter": [Gives("(3..=1 by -1).iter().collect()", "[3, 2, 1]"), Fails(f"{STUCK}.iter().count()", "zero")],
    **_searches("(1..3)", "1", "2", "3"),
    "fold": _folds("(1..3)", "", '[$c, "1", "2"]'),
    "map": [
        Gives("(1..4).map(n -> n * n)", "[1, 4, 9]"),
        Fails("(0..2).map(n -> if n == 0 then $a else fail(value: $b))", "failed"),
    ],
    "filter": [
        Gives("(1..6).filter(n -> n % 2 == 0)", "[2, 4]"),
        Fails("(1..3).filter(n -> fail_test(value: n))", "failed"),
    ],
    "for_each": [
        Gives("(1..3).for_each(n -> print(msg: str(n)))", "1\n2\n()"),
        Fails("(1..3).for_each(n -> fail(value: $a))", "failed"),
    ],
    "contains": [
        *holds("contains(3)", ["(3..4)", "(1..=3)"], ["(1..3)", "(0..9 by 2)"]),
        Fails(f"{STUCK}.contains(1)", "zero"),
    ],
    "step_by": [Gives("(0..=6).step_by(3).to_list()", "[0, 3, 6]")],
    **each(
        "to_list collect",
        lambda name: [Gives(f"(1..7 by 2).{name}()", "[1, 3, 5]"), Fails(f"{STUCK}.{name}()", "zero")],
    ),
}
_OPTION = {
    "unwrap": [Gives("Some($a).unwrap()", "$a"), Fails("none().unwrap()", "None")],
    "expect": [
        Gives("Some($a).expect(msg: $b)", "$a"),
        Fails('none().expect(msg: "it was " + "needed")', "it was needed"),
    ],
    "unwrap_or": [Gives("(Some($a).unwrap_or(default: $b), none().unwrap_or(default: $b))", "($a, $b)")],
    "is_some": holds("is_some()", ["Some($a)"], ["none()"]),
    "is_none": holds("is_none()", ["none()"], ["Some($a)"]),
    "map": [
        Gives("(Some($a).map(s -> [s]), none().map(s -> [s]))", "(Some([$a]), None)"),
        Fails("Some($a).map(s -> fail(value: s))", "failed"),
    ],
    **each(
        "and_then flat_map",
        lambda name: [
            Gives(
                f"(Some($a).{name}(s -> Some([s])), Some($a).{name}(s -> none()), none().{name}(s -> Some(s)))",
                "(Some([$a]), None, None)",
            ),
            Fails(f"Some($a).{name}(s -> fail(value: Some(s)))", "failed"),
        ],
    ),
    "filter": [
        Gives(
            "(Some($a).filter(s -> s == $a), Some($a).filter(s -> s == $b), none().filter(s -> true))",
            "(Some($a), None, None)",
        ),
        Fails("Some($a).filter(s -> fail_test(value: s))", "failed"),
    ],
    "or": [Gives("(Some($a).or(Some($b)), none().or(Some($b)))", "(Some($a), Some($b))")],
    "or_else": [
        Gives("(Some($a).or_else(() -> fail(value: none())), none().or_else(() -> Some($b)))", "(Some($a), Some($b))"),
        Fails("none().or_else(() -> fail(value: Some($a)))", "failed"),
    ],
    "ok_or": [Gives("(Some($a).ok_or($b), none().ok_or($b))", "(Ok($a), Err($b))")],
    "iter": [Gives("(Some($a).iter().collect(), none().iter().collect())", "([$a], [])")],
}
_RESULT = {
    "unwrap": [Gives("ok($a).unwrap()", "$a"), Fails("err($a).unwrap()", "unwrap on Err")],
    "expect": [Gives("ok($a).expect(msg: $b)", "$a"), Fails('err($a).expect(msg: "needed")', "needed")],
    "unwrap_or": [Gives("(ok($a).unwrap_or(default: $b), err($a).unwrap_or(default: $b))", "($a, $b)")],
    "is_ok": holds("is_ok()", ["ok($a)"], ["err($a)"]),
    "is_err": holds("is_err()", ["err($a)"], ["ok($a)"]),
    "unwrap_err": [Gives("err($a).unwrap_err()", "$a"), Fails("ok($a).unwrap_err()", "unwrap_err on Ok")],
    "expect_err": [Gives("err($a).expect_err(msg: $b)", "$a"), Fails('ok($a).expect_err(msg: "needed")', "needed")],
    "map": [
        Gives("(ok($a).map(s -> [s]), err($a).map(s -> [s]))", "(Ok([$a]), Err($a))"),
        Fails("ok($a).map(s -> fail(value: s))", "failed"),
    ],
    "map_err": [
        Gives("(ok($a).map_err(s -> [s]), err($a).map_err(s -> [s]))", "(Ok($a), Err([$a]))"),
        Fails("err($a).map_err(s -> fail(value: s))", "failed"),
    ],
    "and_then": [
        Gives("(ok($a).and_then(s -> err(s)), err($a).and_then(s -> ok($b)))", "(Err($a), Err($a))"),
        Fails("ok($a).and_then(s -> fail(value: ok(s)))", "failed"),
    ],
    "or_else": [
        Gives("(err($a).or_else(s -> ok(s)), ok($a).or_else(s -> err($b)))", "(Ok($a), Ok($a))"),
        Fails("err($a).or_else(s -> fail(value: ok(s)))", "failed"),
    ],
    "ok": [Gives("(ok($a).ok(), err($a).ok())", "(Some($a), None)")],
    "err": [Gives("(ok($a).err(), err($a).err())", "(None, Some($a))")],
}
_ABC = "[$a, $b, $c].iter()"
_ITERATOR = {
    **_searches("[$a, $b].iter()", "$a", "$b", "$c"),
    "fold": _folds("[$a, $b].iter()", "", "[$c, $a, $b]"),
    "iter": [Gives(f"{_ABC}.skip(1).iter().collect()", "[$b, $c]")],
    "rev": [Gives(f"({_ABC}.rev().collect(), {_ABC}.take(2).rev().collect())", "([$c, $b, $a], [$b, $a])")],
    "cycle": [
        Gives(
            "([$a, $b].iter().cycle().take(5).collect(), nothing().iter().cycle().count())", "([$a, $b, $a, $b, $a], 0)"
        )
    ],
    "next": [
        Gives(f"{{ let (x, rest) = {_ABC}.next(); (x, rest.collect()) }}", "(Some($a), [$b, $c])"),
        Gives("nothing().iter().next().0", "None"),
        Fails(f"{FAILING}.next().0", "failed"),
    ],
    "next_back": [
        Gives(f"{{ let (x, rest) = {_ABC}.next_back(); (x, rest.collect()) }}", "(Some($c), [$a, $b])"),
        Fails(f"{FAILING}.next_back().0", "failed"),
    ],
    "map": [Gives("[$a, $b].iter().map(s -> [s]).collect()", "[[$a], [$b]]"), Gives(f"{FAILING}.take(0).count()", "0")],
    "filter": [Gives(f"{_ABC}.filter(s -> s != $b).collect()", "[$a, $c]")],
    "take": [
        Gives(f"({_ABC}.take(2).collect(), {_ABC}.take(9).count())", "([$a, $b], 3)"),
        Fails(f"{_ABC}.take(-1).count()", "negative"),
    ],
    "skip": [
        Gives(f"({_ABC}.skip(2).collect(), {_ABC}.skip(9).count())", "([$c], 0)"),
        Fails(f"{_ABC}.skip(-1).count()", "negative"),
    ],
    "chain": [Gives("[$c].iter().chain([$a, $b].iter()).collect()", "[$c, $a, $b]")],
    "zip": [Gives(f"{_ABC}.zip([$x, $y].iter()).collect()", "[($a, $x), ($b, $y)]")],
    "enumerate": [Gives(f"{_ABC}.skip(1).enumerate().collect()", "[(0, $b), (1, $c)]")],
    "flat_map": [Gives("[$a, $b].iter().flat_map(s -> [s, $c].iter()).collect()", "[$a, $c, $b, $c]")],
    "flatten": [Gives("[[$a, $b], [], [$c]].iter().flatten().collect()", "[$a, $b, $c]")],
    "collect": [
        Gives(f"{{ let it = {_ABC}; (it.collect(), it.collect()) }}", "([$a, $b, $c], [$a, $b, $c])"),
        Fails(f"{FAILING}.collect()", "failed"),
    ],
    "count": [Gives(f"{_ABC}.count()", "3"), Fails(f"{FAILING}.count()", "failed")],
    "last": [
        Gives(f"({_ABC}.last(), nothing().iter().last())", "(Some($c), None)"),
        Fails(f"{FAILING}.last()", "failed"),
    ],
    "rfind": [
        Gives(f"({_ABC}.rfind(s -> s < $c), {_ABC}.rfind(s -> s > $c))", "(Some($b), None)"),
        Fails(f"{FAILING}.rfind(s -> true)", "failed"),
    ],
    "rfold": [
        Gives("[$a, $b].iter().rfold(initial: [$c], op: (all, s) -> all.push(s))", "[$c, $b, $a]"),
        Fails(f"{FAILING}.rfold(initial: $c, op: (all, s) -> s)", "failed"),
    ],
    "for_each": [
        Gives('["x", "y"].iter().for_each(s -> print(msg: s))', "x\ny\n()"),
        Fails(f"{FAILING}.for_each(s -> s)", "failed"),
    ],
    "join": [
        Gives('([1, 2].iter().join("-"), [$a].iter().join($b))', '("1-2", $a)'),
        Fails(f"{FAILING}.join($c)", "failed"),
    ],
}
_BY_RECEIVER = {
    Receiver.ANY: _ANY,
    Receiver.STANDARD: _STANDARD,
    Receiver.INT: _INT,
    Receiver.FLOAT: _FLOAT,
    Receiver.BOOL: _BOOL,
    Receiver.CHAR: _CHAR,
    Receiver.ORDERING: _ORDERING,
    Receiver.STR: _STR,
    Receiver.LIST: _LIST,
    Receiver.MAP: _MAP,
    Receiver.SET: _SET,
    Receiver.RANGE: _RANGE,
    Receiver.OPTION: _OPTION,
    Receiver.RESULT: _RESULT,
    Receiver.ITERATOR: _ITERATOR,
}
EXAMPLES = {(receiver, name): found for receiver, named in _BY_RECEIVER.items() for name, found in named.items()}


class Runs(NamedTuple):
    body: str
    """Of a function in IR."""
    result: str | None
    stdout: str = ""
    panic: str = ""


def _prints(name, ty, literal):
    return Runs(f"%0: {ty} = {literal}; %1: () = Apply @{name}(%0 [borrow]); Return %1", "()", f"{literal}\n")


def _formats(name, ty, literal, result):
    return Runs(
        f'%0: {ty} = {literal}; %1: str = ">5"; %2: str = Apply @{name}(%0 [borrow], %1 [borrow]); RcDec %1; Return %2',
        result,
    )


_TWO_ITEMS = "%0: str = $a; %1: str = $b; %2: [str] = Construct List(%0, %1)"
_SCRATCH = "%0: int = 8; %1: int = Apply @ori_list_new(%0 [borrow], %0 [borrow])"
_PUSHED = f"{_SCRATCH}; %2: str = $a; %3: () = Apply @ori_list_push(%1 [borrow], %2 [own], %0 [borrow])"


def _slices(name, result):
    return Runs(
        f"{_TWO_ITEMS}; %3: int = 1; %4: [str] = Apply @{name}(%2 [borrow], %3 [borrow]); RcDec %2; Return %4", result
    )


def _hands_back(name):
    return Runs(f"{_TWO_ITEMS}; %3: [str] = Apply @{name}(%2 [own]); Return %3", "[$a, $b]")


IR_EXAMPLES = {
    (Receiver.ANY, "str"): Runs("%0: int = -4; %1: str = Apply @str(%0 [borrow]); Return %1", '"-4"'),
    (Receiver.ANY, "print"): Runs(
        '%0: str = "hello"; %1: () = Apply @print(%0 [borrow]); RcDec %0; Return %1', "()", "hello\n"
    ),
    (Receiver.ANY, "ori_panic_cstr"): Runs(
        '%0: str = "no"; %1: () = Apply @ori_panic_cstr(%0 [borrow]); Unreachable', None, panic="no"
    ),
    (Receiver.ANY, "ori_print_int"): _prints("ori_print_int", "int", "-4"),
    (Receiver.ANY, "ori_print_float"): _prints("ori_print_float", "float", "1.5"),
    (Receiver.ANY, "ori_print_bool"): _prints("ori_print_bool", "bool", "true"),
    (Receiver.ANY, "ori_format_bool"): _formats("ori_format_bool", "bool", "true", '" true"'),
    (Receiver.ANY, "ori_format_char"): _formats("ori_format_char", "char", "'c'", '"    c"'),
    (Receiver.ANY, "ori_list_new"): Runs(f"{_SCRATCH}; %2: [str] = Apply @ori_list_take(%1 [borrow]); Return %2", "[]"),
    (Receiver.ANY, "ori_list_push"): Runs(
        f"{_PUSHED}; %4: [str] = Apply @ori_list_take(%1 [borrow]); Return %4", "[$a]"
    ),
    (Receiver.ANY, "ori_list_take"): Runs(
        f"{_PUSHED}; %4: [str] = Apply @ori_list_take(%1 [borrow]); RcDec %4; Return %3", "()"
    ),
    (Receiver.ANY, "ori_list_free"): Runs(
        f"{_PUSHED}; %4: () = Apply @ori_list_free(%1 [own], %0 [borrow]); Return %4", "()"
    ),
    (Receiver.ANY, "ori_list_slice_take"): _slices("ori_list_slice_take", "[$a]"),
    (Receiver.ANY, "ori_list_slice_drop"): _slices("ori_list_slice_drop", "[$b]"),
    (Receiver.LIST, "to_dynamic"): _hands_back("to_dynamic"),
    (Receiver.LIST, "to_fixed"): _hands_back("to_fixed"),
}
"""For the runtime's rows that take more than one call to show. Other rows with no signature are in `tests/machine`."""
