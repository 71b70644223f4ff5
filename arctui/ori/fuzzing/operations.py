"""The features that work on Ori's own types. Nothing here depends on the order of a map or a set."""

from arctui.ori.fuzzing.forms import Form, carrying, closure, form, loop_body, place, seeing, statement, steady
from arctui.ori.fuzzing.types import (
    BOOL,
    INT,
    PLAIN,
    SET,
    STR,
    T,
    U,
    iterator_of,
    list_of,
    map_of,
    option_of,
    result_of,
    tuple_of,
)
from arctui.ori.fuzzing.values import KEYS

_LIST = list_of(T)
_OPTION = option_of(T)
_RESULT = result_of(T)
_PAIR = tuple_of(T, U)
_MAP = map_of(T)
_ITERATOR = iterator_of(T)
_TEST = closure(BOOL, a=T)
_STEP = carrying("a", closure(U, a=U, b=T))

OPERATIONS: dict[str, list[Form]] = {
    "arithmetic": [
        form(INT, "$0 + $1", INT, steady(INT)),
        form(INT, "$0 - $1", INT, steady(INT)),
        form(INT, "$0 * 3 % 100", INT),
    ],
    "negation": [form(INT, "-$0", INT)],
    "division": [form(INT, "($0 - 9) / 2", INT), form(INT, "($0 - 9) div 2", INT)],
    "equality": [form(BOOL, "$0 == $1", PLAIN, PLAIN), form(BOOL, "$0 != $1", PLAIN, PLAIN)],
    "clone": [form(PLAIN, "$0.clone()", PLAIN)],
    "debug": [form(STR, "$0.debug()", steady(PLAIN))],
    # Strings
    "string +": [form(STR, "$0 + $1", STR, steady(STR)), form(STR, "$1 + $0", STR, steady(STR))],
    "string concat": [form(STR, "$0.concat(other: $1)", STR, steady(STR))],
    "string of a number": [form(STR, "str($0)", INT)],
    "string length": [form(INT, "$0.len()", STR), form(BOOL, "$0.is_empty()", STR)],
    "string order": [form(BOOL, "$0 < $1", STR, STR)],
    "string case": [form(STR, "$0.to_uppercase()", STR), form(STR, "$0.trim()", STR)],
    "string split": [form(list_of(STR), '$0.split(sep: ",")', STR)],
    "string slice": [form(STR, "{ let %a = $0; %a.substring(start: 0, end: %a.len() / 2) }", STR)],
    "template": [form(STR, "{ let %a = $0; `{%a}, in a template` }", STR)],
    # Lists
    "list length": [form(INT, "$0.len()", _LIST), form(BOOL, "$0.is_empty()", _LIST)],
    "list index": [
        form(T, "{ let %a = $0; if %a.len() > 1 then %a[1] else $1 }", _LIST, T),
        form(T, "[$0, $1][0]", T, T),
    ],
    "list index from the end": [form(T, "[$0, $1][# - 1]", T, T)],
    "list ends": [form(_OPTION, "$0.first()", _LIST), form(_OPTION, "$0.last()", _LIST)],
    "list +": [form(_LIST, "$0 + $1", _LIST, steady(_LIST))],
    "list spread": [form(_LIST, "[$0, ...$1]", T, _LIST)],
    "list push": [form(_LIST, "$0.push($1)", _LIST, T), statement("$0 = $0.push($1)", place(_LIST), T)],
    "list reverse": [form(_LIST, "$0.reverse()", _LIST)],
    "list sort": [form(list_of(STR), "$0.sort()", list_of(STR))],
    "list slice": [form(_LIST, "$0.take(1)", _LIST), form(_LIST, "$0.skip(1)", _LIST)],
    "list map": [form(list_of(U), "$0.map(%a -> $1)", _LIST, closure(U, a=T))],
    "list filter": [form(_LIST, "$0.filter(%a -> $1)", _LIST, _TEST)],
    "list fold": [form(U, "$0.fold(initial: $1, op: (%a, %b) -> $2)", steady(_LIST), U, _STEP)],
    "list rebuilt": [statement("$0 = [$1, $2]", place(_LIST), T, T)],
    "list pattern": [form(U, "match $0 { [%a, _] -> $1, _ -> $2 }", _LIST, seeing(U, a=T), U)],
    "list pattern with a rest": [form(U, "match $0 { [] -> $1, [%a, ..%b] -> $2 }", _LIST, U, seeing(U, a=T, b=_LIST))],
    "element assignment": [statement("if $0.len() > 0 then $0[0] = $1", place(_LIST), closure(T))],
    "nested assignment": [
        statement("if $0.len() > 0 then $0[# - 1] = $0[0].push($1)", place(list_of(_LIST)), closure(T))
    ],
    # Iterators
    "iterator map": [form(iterator_of(U), "$0.map(%a -> $1)", _ITERATOR, closure(U, a=T))],
    "iterator filter": [form(_ITERATOR, "$0.filter(%a -> $1)", _ITERATOR, _TEST)],
    "iterator slice": [form(_ITERATOR, "$0.take(2)", _ITERATOR), form(_ITERATOR, "$0.skip(1)", _ITERATOR)],
    "iterator chain": [form(_ITERATOR, "$0.chain($1)", _ITERATOR, steady(_ITERATOR))],
    "iterator zip": [form(iterator_of(_PAIR), "$0.zip($1)", _ITERATOR, iterator_of(U))],
    "iterator enumerate": [form(iterator_of(tuple_of(INT, T)), "$0.enumerate()", _ITERATOR)],
    "iterator flatten": [form(_ITERATOR, "$0.flatten()", steady(iterator_of(_LIST)))],
    "iterator collect": [form(_LIST, "$0.collect()", _ITERATOR), form(INT, "$0.count()", _ITERATOR)],
    "iterator search": [
        form(_OPTION, "$0.find(%a -> $1)", _ITERATOR, _TEST),
        form(BOOL, "$0.any(%a -> $1)", _ITERATOR, _TEST),
    ],
    "iterator from the end": [form(_OPTION, "$0.iter().last()", _LIST), form(_ITERATOR, "$0.iter().rev()", _LIST)],
    "iterator fold": [form(U, "$0.fold(initial: $1, op: (%a, %b) -> $2)", steady(_ITERATOR), U, _STEP)],
    "iterator join": [form(STR, '$0.join(separator: ", ")', steady(iterator_of(STR)))],
    "iterator left unused": [form(INT, "{ let %a = $0; if $1 then %a.count() else 0 }", _ITERATOR, BOOL)],
    "for over an iterator": [statement("for %a in $0 do {\n    $1\n}", steady(_ITERATOR), loop_body(a=T))],
    # Options and results
    "option match": [form(U, "match $0 { Some(%a) -> $1, None -> $2 }", _OPTION, seeing(U, a=T), U)],
    "option test": [form(BOOL, "$0.is_some()", _OPTION)],
    "option default": [form(T, "$0.unwrap_or(default: $1)", _OPTION, T)],
    "option unwrap": [form(T, "{ let %a = $0; if %a.is_some() then %a.unwrap() else $1 }", _OPTION, T)],
    "option map": [form(option_of(U), "$0.map(%a -> $1)", _OPTION, closure(U, a=T))],
    "option to result": [form(_RESULT, "$0.ok_or($1)", _OPTION, STR)],
    "??": [form(T, "$0 ?? $1", _OPTION, T)],
    "nested pattern": [
        form(U, "match $0 { Some((%a, _)) -> $1, None -> $2 }", option_of(tuple_of(T, STR)), seeing(U, a=T), U),
        form(T, "match $0 { (Some(%a), _) -> %a, (_, Some(%a)) -> %a, _ -> $1 }", tuple_of(_OPTION, _OPTION), T),
    ],
    "@ pattern": [form(U, "match $0 { %a @ Some(%b) -> $1, _ -> $2 }", _OPTION, seeing(U, a=_OPTION, b=T), U)],
    "or pattern": [form(STR, "match $0 { Ok(%a) | Err(%a) -> %a }", result_of(STR))],
    "result match": [form(U, "match $0 { Ok(%a) -> $1, Err(%b) -> $2 }", _RESULT, seeing(U, a=T), seeing(U, b=STR))],
    "result unwrap": [form(T, "{ let %a = $0; if %a.is_ok() then %a.unwrap() else $1 }", _RESULT, T)],
    "result to option": [form(_OPTION, "$0.ok()", _RESULT)],
    # Tuples
    "tuple field": [form(T, "{ let %a = $0; %a.0 }", _PAIR), form(U, "{ let %a = $0; %a.1 }", _PAIR)],
    "tuple pattern": [statement("let (%a, %b) = $0", _PAIR, a=T, b=U), statement("let (_, %b) = $0", _PAIR, b=U)],
    # Maps and sets
    "map lookup": [form(_OPTION, f"$0[{key}]", _MAP) for key in KEYS],
    "map insert": [
        form(_MAP, "$0.insert($1, $2)", _MAP, STR, T),
        statement("$0 = $0.insert($1, $2)", place(_MAP), STR, T),
    ],
    "map remove": [form(_MAP, f"$0.remove({KEYS[0]})", _MAP)],
    "map keys": [form(INT, "$0.keys().len()", _MAP), form(INT, "$0.values().len()", _MAP)],
    "map spread": [form(_MAP, f"{{...$0, {KEYS[1]}: $1}}", _MAP, T)],
    "for over a map": [statement("for %a in $1 do $0 = $0 + %a.0.len()", place(INT), steady(_MAP))],
    "set": [form(INT, "$0.len()", SET)],
    "set insert": [form(SET, "$0.insert($1)", SET, STR), form(SET, "$0.remove($1)", SET, STR)],
    "set union": [form(SET, "$0.union($1)", SET, SET), form(SET, "$0.difference($1)", SET, SET)],
}
