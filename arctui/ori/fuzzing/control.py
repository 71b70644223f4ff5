"""The features that move values about: bindings, branches, loops with their exits, closures and `catch`."""

from arctui.ori.fuzzing.forms import (
    Crosses,
    Form,
    closure,
    crossing,
    form,
    loop_body,
    place,
    seeing,
    statement,
    statements,
    steady,
    typed,
    unlocking,
)
from arctui.ori.fuzzing.types import BOOL, INT, STR, T, U, function_of, list_of, option_of, result_of, tuple_of

_BREAKS = (statement("if $0 then break", BOOL), form(T, "if $0 then break else $1", BOOL, T))
_CONTINUES = (statement("if $0 then continue", BOOL), form(T, "if $0 then continue else $1", BOOL, T))
_LABELLED = crossing(Crosses.LOOPS, statement("if $0 then break:%l", BOOL), statement("if $0 then continue:%l", BOOL))
PANICS = crossing(
    Crosses.CLOSURES,
    statement("if $0 then panic(msg: $1)", BOOL, STR),
    form(T, "if $0 then panic(msg: $1) else $2", BOOL, STR, T),
)
_FAILURES = crossing(Crosses.CLOSURES, form(T, "$0[$1]", list_of(T), INT), form(T, "$0.unwrap()", option_of(T)))
_OVERFLOWS = crossing(
    Crosses.CLOSURES, form(INT, "$0 / $1", INT, INT), form(INT, "(9223372036854775805 + $0) % 10", INT)
)
CATCH = "{ let %r = catch(expr: $0); match %r { Ok(%a) -> %a, Err(_) -> $1 } }"
_OVER_A_LIST = "for %a in $0 do {\n    $1\n}"
_OVER_A_RANGE = "for %a in 0..3 do {\n    $0\n}"
_LIST = steady(list_of(T))


def _loops_with(exits: tuple[Form, ...]) -> list[Form]:
    return [
        statement(_OVER_A_LIST, _LIST, unlocking(loop_body(a=T), *exits)),
        statement(_OVER_A_RANGE, unlocking(loop_body(a=INT), *exits)),
    ]


CONTROL: dict[str, list[Form]] = {
    "alias": [statement("let %a = $0", T, a=T), statement("let $%a = $0", T, a=T)],
    "assignment": [statement("$0 = $1", place(T), typed(T))],
    "assignment on one branch": [statement("if $1 then $0 = $2", place(T), BOOL, typed(T))],
    "old value kept": [statement("let %a = $0;\n$0 = $1", place(T), typed(T), a=T)],
    "assignment in an operand": [statement("let %a = ($0, { $0 = $1; $0 })", place(T), typed(T), a=tuple_of(T, T))],
    "accumulation": [
        statement("$0 = $0 + $1", place(STR), steady(STR)),
        statement("$0 = $0 + $1", place(INT), steady(INT)),
    ],
    "compound assignment": [statement("$0 += $1", place(STR), steady(STR))],
    "shadowing": [form(U, "{ let %a = $0; let %a = $1; %a }", T, seeing(U, a=T))],
    "discarded value": [statement("let _ = $0", T)],
    "drop_early": [statement("let %a = $0;\ndrop_early(value: %a)", T)],
    "block": [form(U, "{ let %a = $0; $1 }", T, seeing(U, a=T)), statement("{\n    $0\n}", statements())],
    "if": [
        statement("if $0 then {\n    $1\n}", BOOL, statements()),
        statement("if $0 then {\n    $1\n} else {\n    $2\n}", BOOL, statements(), statements()),
    ],
    "if with a value": [form(T, "if $0 then $1 else $2", BOOL, T, T)],
    "move on one branch": [
        statement("let %a = $0;\nlet %b = if $1 then [%a] else [$2, $3]", T, BOOL, T, T, b=list_of(T)),
        statement("let %a = $1;\nif $2 then $0 = %a", place(T), T, BOOL),
    ],
    "choice of numbers": [form(INT, "{ let %a = $0; let %b = $1; if $2 then %a else %b }", INT, INT, BOOL)],
    "short circuit": [form(BOOL, "$0 && $1", BOOL, BOOL), form(BOOL, "$0 || !$1", BOOL, BOOL)],
    "match on a number": [form(T, "match $0 { 0 -> $1, 1 | 2 -> $2, _ -> $3 }", INT, T, T, T)],
    "match on a string": [form(T, 'match $0 { "short" -> $1, %a -> $2 }', STR, T, seeing(T, a=STR))],
    "match with statements": [
        statement(
            "match $0 {\n    Some(%a) -> {\n        $1\n    },\n    None -> {\n        $2\n    }\n}",
            option_of(T),
            statements(a=T),
            statements(),
        )
    ],
    "guard": [form(U, "match $0 { %a if { $1 } -> $2, _ -> $3 }", T, closure(BOOL, a=T), seeing(U, a=T), U)],
    "assignment in a guard": [
        statement("let %b = match $1 { Some(%a) if { $0 = %a; $2 } -> %a, _ -> $0 }", place(T), option_of(T), BOOL, b=T)
    ],
    "for over a range": [statement(_OVER_A_RANGE, loop_body(a=INT))],
    "for over a list": [statement(_OVER_A_LIST, _LIST, loop_body(a=T))],
    "for over an option": [statement(_OVER_A_LIST, steady(option_of(T)), loop_body(a=T))],
    "for over a string": [statement('for %a in "abc" do {\n    $0\n}', loop_body())],
    "for with a step": [
        statement("for %a in 0..=4 by 2 do {\n    $0\n}", loop_body(a=INT)),
        statement("for %a in 2..0 by -1 do {\n    $0\n}", loop_body(a=INT)),
    ],
    "for with a filter": [statement("for %a in $0 if $1 do {\n    $2\n}", _LIST, closure(BOOL, a=T), loop_body(a=T))],
    "break": _loops_with(_BREAKS),
    "continue": _loops_with(_CONTINUES),
    "label": [
        statement(
            "for:%l %a in $0 do for %b in 0..2 do {\n    $1\n}", _LIST, unlocking(loop_body(a=T, b=INT), *_LABELLED)
        )
    ],
    "while": [
        statement(
            "let %a = 0;\nwhile %a < 3 do {\n    %a = %a + 1;\n    $0\n}",
            unlocking(loop_body(a=INT), *_BREAKS, *_CONTINUES),
        )
    ],
    "loop": [
        statement("let %a = 0;\nloop {\n    %a = %a + 1;\n    if %a > 2 then break;\n    $0\n}", loop_body(a=INT))
    ],
    "loop with a value": [
        form(T, "{ let %a = 0; loop { %a = %a + 1; let %b = $0; if %a > 1 then break %b } }", seeing(T, a=INT))
    ],
    "label with a value": [
        form(
            U,
            "loop:%l { for %a in $0 do { if $1 then break:%l $2 }; break $3 }",
            _LIST,
            seeing(BOOL, a=T),
            seeing(U, a=T),
            U,
        )
    ],
    "yield": [
        form(list_of(U), "for %a in $0 yield $1", _LIST, seeing(U, a=T)),
        form(list_of(U), "for %a in 0..3 yield $0", seeing(U, a=INT)),
    ],
    "yield with a filter": [form(list_of(T), "for %a in $0 if $1 yield %a", _LIST, closure(BOOL, a=T))],
    "yield with an exit": [
        form(list_of(U), "for %a in $0 yield $1", _LIST, unlocking(seeing(U, a=T), *_BREAKS, *_CONTINUES))
    ],
    "yield with a last value": [
        form(list_of(T), "for %a in $0 yield if $1 then break $2 else %a", _LIST, closure(BOOL, a=T), seeing(T, a=T))
    ],
    "yield with another value": [
        form(list_of(T), "for %a in $0 yield if $1 then continue $2 else %a", _LIST, closure(BOOL, a=T), seeing(T, a=T))
    ],
    "closure": [
        statement("let %f = (%a: %T) -> $0", steady(closure(U, a=T)), f=function_of(T, U)),
        form(U, "{ let %f = $0; %f($1) }", function_of(T, U), steady(T)),
    ],
    "closure with no argument": [form(tuple_of(T, T), "{ let %f = () -> $0; (%f(), %f()) }", closure(T))],
    "closure over a changed variable": [
        statement("let %f = () -> $0;\n$0 = $1;\nlet %a = %f()", place(T), typed(T), a=T)
    ],
    "catch": [form(T, CATCH, unlocking(T, *PANICS), T)],
    "catch of statements": [
        statement("let %a = catch(expr: {\n    $0\n}).is_ok()", unlocking(statements(), *PANICS), a=BOOL)
    ],
    "closure that panics": [
        form(
            T,
            f"{{ let %f = (%b: %U) -> $2; {CATCH.replace('$0', '%f($0)')} }}",
            steady(U),
            T,
            unlocking(steady(closure(T, b=U)), *PANICS),
        )
    ],
    "catch of a failed access": [form(T, CATCH, unlocking(T, *_FAILURES), T)],
    "catch of arithmetic": [form(T, CATCH, unlocking(T, *_OVERFLOWS), T)],
    "try on an option": [
        form(
            option_of(U),
            "{ let %r: Option<%U> = try { let %a = $0?; Some($1) }; %r }",
            closure(option_of(T)),
            closure(U, a=T),
        )
    ],
    "try": [
        form(
            result_of(U),
            "{ let %r: Result<%U, str> = try { let %a = $0?; Ok($1) }; %r }",
            closure(result_of(T)),
            closure(U, a=T),
        )
    ],
}
