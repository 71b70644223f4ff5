"""Corners of the language, each with the value or the error that it must give."""

import pytest

from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.evaluator.evaluator import evaluate
from arctui.ori.builtin.front import check_source
from arctui.support.job import Job
from tests.ori.builtin.test_engine import run_everywhere

COMMON = """
type P = { x: int, y: str }
type Chain = Nil | Cons(head: str, tail: Chain);
let $long = "a string that is long enough for the heap";
"""


def source(declarations, expression):
    return f"{COMMON}{declarations}\n@main () -> void = print(msg: ({expression}).debug());"


@pytest.fixture
def value(write):
    """How an expression prints, on every executor. The long string is shown as `$`."""

    def run(expression, declarations=""):
        ran = run_everywhere(write("a.ori", source(declarations, expression)))
        assert ran.outcome == "returned", ran.message
        return ran.stdout.strip().replace("a string that is long enough for the heap", "$")

    return run


def error(expression, declarations=""):
    with pytest.raises(CompileError) as raised:
        check_source(source(declarations, expression), Job())
    return raised.value


def test_guards_may_assign(value):
    arms = "x if { n += 1; false } -> { n = 100; 0 }, 3 | 4 if { n += 10; false } -> 1, _ -> n"
    assert value(f"{{ let n = 0; (match 3 {{ {arms} }}, n) }}") == "(11, 11)"


def test_leaving_loops_and_lambdas(value):
    inner = "for b in [long] do { if a == 1 then continue:outer 9; if a == 2 then break:outer 7 }"
    assert value(f"for:outer a in 0..5 yield {{ {inner}; a }}") == "[0, 9, 7]"
    turn = "catch(expr: { s += str(i); if i == 1 then panic(msg: long); if i == 2 then break })"
    assert value(f'{{ let s = ""; for i in 0..5 do {turn}; s }}') == '"012"'
    assert value('[Some(long), None].map(o -> Some(o? + "!"))') == '[Some("$!"), None]'


def test_functions_named_like_builtins(value):
    declarations = """
    @len (xs: [int]) -> int = xs.len() + 1;
    @push<T> (xs: [T], x: T) -> [T] = xs;
    @to_str (n: int) -> str = "mine";
    @iter (n: int) -> int = n;
    @ori_print (text: str) -> void = ();
    @__lambda_main_0 () -> int = 4;
    """
    mine = "(len([1]), push([1], 2), [1].map(to_str), iter(3), __lambda_main_0())"
    assert value(f"({mine}, [1].push(2), for x in [1] yield `{{x}}`, [1].map(x -> x))", declarations) == (
        '((2, [1], ["mine"], 3, 4), [1, 2], ["1"], [1])'
    )


def test_a_function_keeps_its_name_unless_a_builtin_call_could_mean_it(cli, write):
    path = write("a.ori", source("@len (chain: Chain) -> int = 0;", "len(Nil) + [1].len()"))
    assert [function["name"] for function in cli("step", path, "--json").json["functions"]] == ["len", "main"]


def test_methods_and_instances_never_share_a_name(value):
    declarations = """
    type A = { n: int }  type A_b = { n: int }  type L<T> = { item: T }  type Range = { low: int }
    impl A { @b_c (self) -> int = 1; }  impl A_b { @c (self) -> int = 2; }
    @show<T> (x: T) -> str = `{x}` + match [x] { [_] -> "", _ -> "?" };
    @low (range: Range) -> int = range.low;
    """
    calls = "(A { n: 0 }.b_c(), A_b { n: 0 }.c(), show([1]), show(L { item: 1 }), low(Range { low: 3 }))"
    assert value(calls, declarations) == '(1, 2, "[1]", "L(1)", 3)'


def test_lookup_goes_inherent_then_trait_then_extension(value):
    declarations = """
    extend P { @a (self) -> int = 3; @b (self) -> int = 3; @c (self) -> int = 3; }
    trait Both { @a (self) -> int = 2; @b (self) -> int = 2; }
    impl P: Both { }
    impl P { @a (self) -> int = 1; }
    extend [T] { @second (self) -> T = self[1]; }
    """
    calls = '{ let p = P { x: 0, y: "" }; (p.a(), p.b(), p.c(), [1, 2].second()) }'
    assert value(calls, declarations) == "(1, 2, 3, 2)"


def test_recursion_under_a_constructor(value):
    declarations = """
    @fail (c: Chain) -> Chain = match c { Nil -> panic(msg: "end"), Cons(h, t) -> Cons(h + "!", fail(t)) };
    @join (c: Chain, end: Chain) -> Chain = match c { Nil -> end, Cons(h, t) -> Cons(tail: join(t, end), head: h) };
    """
    calls = "{ let c = Cons(long, Nil); (catch(expr: fail(Cons(long, c))), join(c, c), c) }"
    assert value(calls, declarations) == '(Err("end"), Cons("$", Cons("$", Nil)), Cons("$", Nil))'


def test_tail_calls_that_swap_heap_arguments(value):
    declarations = '@swap (n: int, a: str, b: str) -> str = if n == 0 then a else swap(n - 1, b, a + "x");'
    assert value('swap(3, "-", long)', declarations) == '"$x"'


def test_nan_equals_nothing_and_sorts_last(value):
    equalities = "[[nan] == [nan], Some(nan) == Some(nan), (nan, 1) != (nan, 1), [nan].contains(nan), nan <= nan]"
    assert value(f"{{ let nan = 0.0 / 0.0; ({equalities}, [nan, 1.0, -1.0].sort()) }}") == (
        "([false, false, true, false, false], [-1, 1, NaN])"
    )


def test_panics_use_the_words_of_the_specification(value):
    assert value("[catch(expr: 1 % 0), catch(expr: [1][2])]") == (
        '[Err("modulo by zero"), Err("index out of bounds: index 2, length 1")]'
    )


STACK = """
type Stack<T> = { items: [T] }
type Pair = { left: Stack<str>, all: [Stack<str>] }
impl<T> Stack<T> {
    @push (self, item: T) -> void = { self.items = self.items.push(item) }
    @pop (self) -> Option<T> = { let top = self.items.pop()?; self.items = self.items.take(self.size() - 1); Some(top) }
    @peek (self) -> Option<T> = self.items.pop();
    @size (self) -> int = self.items.len();
    @drain (self) -> void = if self.pop().is_some() then self.drain();
    @emptied (self) -> Self = { self.drain(); self }
}
impl Pair { @shift (self) -> Option<int> = { self.all[0].push(self.left.pop()?); Some(self.left.size()) } }
"""


def test_changes_to_self_reach_the_caller(value):
    steps = 'let s = Stack { items: [long] }; let $old = s; s.push("b"); let gone = s.emptied()'
    assert value(f"{{ {steps}; ([s.pop(), s.pop(), s.pop()], old.peek(), gone.size()) }}", STACK) == (
        '([Some("b"), Some("$"), None], Some("$"), 0)'
    )
    steps = "let s = Stack { items: [long] }; let p = Pair { left: s, all: [s] }"
    assert value(f"{{ {steps}; (p.shift(), p.shift(), p.all[0].items, Stack {{ items: [1] }}.pop()) }}", STACK) == (
        '(Some(0), None, ["$", "$"], Some(1))'
    )
    assert "cannot be assigned" in str(error("{ let $s = Stack { items: [1] }; s.push(2) }", STACK))


def test_a_try_block_is_what_a_question_mark_leaves(value):
    declarations = "@even (n: int) -> Result<int, str> = if n % 2 == 0 then Ok(n) else Err(long);"
    blocks = "try { let a = even(2)?; Ok(a) }, try { for n in [2, 3] do seen += even(n)?; 0 }, try { even(4)? + 1 }"
    assert value(f"{{ let seen = 0; ([{blocks}], seen, try {{ [1].get(3)? }}) }}", declarations) == (
        '([Ok(2), Err("$"), Ok(5)], 2, None)'
    )


def test_derived_defaults(value):
    declarations = """
    #derive(Default) type Box<T> = { item: T }
    #derive(Eq) #derive(Default) type All = { n: int, s: str, o: Option<P>, t: (bool, [P]), set: Set<int>, p: P }
    impl P: Default { @default () -> Self = P { x: 7, y: long }; }
    @fresh<T: Default> () -> T = T.default();
    """
    assert value("{ let b: Box<float> = fresh(); (All.default(), b.item, int.default()) }", declarations) == (
        '(All { n: 0, s: "", o: None, t: (false, []), set: Set {}, p: P { x: 7, y: "$" } }, 0, 0)'
    )
    assert "has no default" in str(error("Chain.default()"))


def test_equal_values_hash_alike(value):
    pairs = [("Cons(long, Nil)", "Cons(long, Nil)"), ("{a: 1, b: 2}", "{b: 2, a: 1}"), ("0.0", "(-0.0)")]
    pairs += [("[1, 2]", "[2, 1]"), ("Some(0)", "[0].get(1)"), ('"ab"', '"ba"')]
    alike = ", ".join(f"{left}.hash() == {right}.hash()" for left, right in pairs)
    assert value(f"([{alike}], 5.hash(), true.hash(), hash_combine(0, 1) == [1].hash())") == (
        "([true, true, true, false, false, false], 5, 1, true)"
    )


def test_join_prints_its_items(value):
    declarations = """
    #derive(Printable) type Q = { n: int }
    impl P: Printable { @to_str (self) -> str = self.y; }
    """
    joins = '([Q { n: 1 }].join(""), [P { x: 1, y: long }].iter().join(""), [[1], [2]].join("+"), P { x: 1, y: "" })'
    assert value(joins, declarations) == '("Q(1)", "$", "[1]+[2]", P { x: 1, y: "" })'
    assert "not Printable" in str(error('[Nil].join("")'))


SMALL_RULES = {
    '([1].flatten(), ["ab"].flatten(), [[[1]], [[2]]].flatten())': '([1], ["ab"], [[1], [2]])',
    "(2.5.floor(), (-2.5).ceil(), 2.5.round(), (-2.5).round(), 2.9.trunc(), 7.div(other: 2))": "(2, -2, 3, -3, 2, 3)",
    "([1].map(Some), [1].map(str), [[1]].map(len))": '([Some(1)], ["1"], [1])',
    "(Some(Some(1)) ?? Some(2), Some(Some(1)) ?? Some(Some(2)))": "(Some(1), Some(Some(1)))",
    "`{0.75:.1%} {2:.1f} {0.0 / 0.0:3}`": '"75.0% 2.0 NaN"',
    "{ let (x,) = (1,); let (y) = 2; x + y }": "3",
    "{ let f = x -> x.len(); let g = y -> f(y); 1 }": "1",
    "{ let r: Result<int, Never> = Ok(1); match r { Ok(n) -> n } }": "1",
    '{ let e: Error = "why".into(); e.message }': '"why"',
    "catch(expr: { assert_panics(f: () -> 1 / 0); assert_panics(f: () -> 1) }).is_err()": "true",
    "{ let (a, block) = (1, 2); (a<block, a<2, { block: a }) }": '(true, true, {"block": 1})',
}


@pytest.mark.parametrize("expression", SMALL_RULES)
def test_small_rules(value, expression):
    assert value(expression) == SMALL_RULES[expression]


def test_a_program_may_declare_its_own_error(value):
    assert value("Missing", "type Error = Missing | Broken;") == "Missing"


@pytest.mark.parametrize(
    ("expression", "declarations", "construct"),
    [
        ("block:b { 1 }", "", "labelled blocks"),
        ("b'x'", "", "byte literals"),
        ("f<int>(1)", "", "explicit type arguments"),
        ("P::Item", "", "paths with `::`"),
        ("Duration.from_seconds(s: 1)", "", "the type `Duration`"),
        ("Printable.to_str(1)", "", "through its trait"),
        ("Set.new()", "", "Set<_>.new"),
        ("match 1 { x.match(x > 1) -> 1 }", "", "`.match`"),
        ("{ let s: Set<int> = for x in [1] yield x; s }", "", "into a map or a Set"),
        ('{ let p = P { x: 1, y: "" }; { ...p, x: 2 } }', "", "does not name its type"),
        ("try { let a = Some(1); a }", "", "with no `?`"),
        ('P.bump(P { x: 1, y: "" })', "impl P { @bump (self) -> void = { self.x += 1 } }", "changes `self`"),
        ("1", "@f (x: Printable) -> int = 1;", "trait objects"),
        ("[Nil].clone()", "impl Chain: Clone { @clone (self) -> Self = Nil; }", "call the @clone of `Chain`"),
        ("1", "@f (n) = n;", "function clauses"),
        ("1", "$square (n: int) -> int = n * n;", "const functions"),
    ],
)
def test_what_is_outside_the_core_is_refused_by_name(expression, declarations, construct):
    refusal = error(expression, declarations)
    assert refusal.unsupported
    assert construct in str(refusal)


def test_a_forward_iterator_can_be_read_from_the_back(value):
    reads = [
        "xs.take(2).rev().collect()",
        "xs.skip(1).last()",
        "xs.enumerate().map(p -> p.0).last()",
        "xs.chain(xs.take(1)).last()",
        "xs.zip((0..).iter()).rfind(p -> p.1 < 2)",
        "xs.cycle().take(4).next_back().1.count()",
        "for x in xs.flat_map(x -> [x, x]).skip(4).rev() yield x",
    ]
    assert value(f'{{ let xs = [long, "b", "c"].iter(); ({", ".join(reads)}) }}') == (
        '(["b", "$"], Some("c"), Some(2), Some("$"), Some(("b", 1)), 3, ["c", "c"])'
    )


def test_namesakes_of_built_in_and_derived_methods(value):
    declarations = """
    trait Sized { @len (self) -> int  @twice (self) -> int = self.len() * 2; }
    impl str: Sized { @len (self) -> int = self.len() + 1; }
    @size<T: Sized> (x: T) -> int = x.len();
    #derive(Eq) type V = { n: int }
    impl V { @equals (self, n: int) -> bool = self.n == n; }
    """
    calls = '("a".len(), size("a"), "a".twice(), V { n: 1 } == V { n: 2 }, V { n: 1 }.equals(1))'
    assert value(calls, declarations) == "(1, 2, 4, false, true)"


def test_a_nan_is_never_found_again(value):
    uses = "([n, n].unique().len(), [[n], [n]].unique().len(), [(n, 1)].contains(value: (n, 1)), [1.0, 1.0].unique())"
    assert value(f"{{ let n = 0.0 / 0.0; {uses} }}") == "(2, 2, false, [1])"


def test_a_panic_in_a_method_of_a_range_is_caught(value):
    caught = ["(-1..9223372036854775807).len()", "(0..9 by zero).is_empty()", "(0..9 by zero).contains(value: 1)"]
    results = ", ".join(f"catch(expr: {call}).is_err()" for call in caught)
    assert value(f"{{ let zero = 0; ({results}) }}") == "(true, true, true)"


def test_trimming(value):
    assert value('(" a ".trim_start(), " a ".trim_end(), " a ".trim())') == '("a ", " a", "a")'


def test_a_unicode_escape_in_a_template_is_no_hole(value):
    assert value(r"`\u{41}{1}{{\u{7d}}}`") == '"A1{}}"'


def test_a_computed_key_may_be_a_spread_list(value):
    assert value("{ let xs = [1]; {[...xs]: 2} }") == "{[1]: 2}"


def test_assigning_a_field_leaves_a_lambda_of_that_name_generic(value):
    steps = 'let p = P { x: 1, y: "" }; let x = v -> v; p.x = 2'
    assert value(f'{{ {steps}; (x(p.x), x("a")) }}') == '(2, "a")'


def test_a_type_parameter_may_be_called_list(value):
    assert value("first([1], true)", "@first<list> (xs: [int], other: list) -> int = xs[0];") == "1"


def test_a_constant_that_is_a_let_may_stand_in_a_try_block(value):
    assert value("try { nothing; 1 }", "let $nothing = let y = 1;") == "Ok(1)"


def test_a_long_chain_of_branches_can_be_evaluated():
    chain = "if n == 1 then 1 else " * 600
    program = check_source(f"@f (n: int) -> int = {chain}7;\n@main () -> int = f(n: 2);", Job())
    assert evaluate(program, [], 20, Job()).exit_code == 7
