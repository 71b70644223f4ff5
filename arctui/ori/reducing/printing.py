"""A tree as source, laid out as a person would, with no bracket or separator that it can do without."""

from collections.abc import Sequence
from typing import assert_never

from arctui.ori.reducing import precedence
from arctui.ori.reducing.brackets import CLOSERS
from arctui.ori.reducing.precedence import level_of
from arctui.ori.reducing.tree import UNIT, Kind, Node

_INDENT = "    "
_WIDEST_LIST = 90
_WIDEST_BLOCK = 50
_FEW_LINES = 10
_BREAK = "\ud800"
"""Stands for a line break of the layout's, so that those inside a template are not indented. No text holds it."""
_LEFT_FIRST = (Kind.CALL, Kind.FIELD, Kind.INDEX, Kind.POSTFIX)


def print_file(file: Node) -> str:
    texts = [_declaration(kid) for kid in file.kids]
    is_short = sum(text.count(_BREAK) + 1 for text in texts) <= _FEW_LINES
    return ("\n" if is_short else "\n\n").join(texts).replace(_BREAK, "\n") + "\n"


def printed(node: Node) -> str:  # noqa: C901
    kids = node.kids
    match node.kind:
        case Kind.ABSENT | Kind.WORD | Kind.NAME | Kind.LITERAL | Kind.TEXT:
            return node.text
        case Kind.WORDS:
            return "".join([" " * (kid.kind is Kind.BLOCK) + printed(kid) for kid in kids]).lstrip(" ")
        case Kind.GROUP:
            return node.text[:-1] + _listed(node.text[-1], kids)
        case Kind.FILE:
            return print_file(node)
        case Kind.FUNCTION:
            return _function(node)
        case Kind.PARAMS:
            return _listed("(", kids)
        case Kind.PARAM:
            return node.text + _after(": ", kids[0]) + _after(" = ", kids[1])
        case Kind.TYPE:
            return f"{_attributes(kids[0])}type {node.text}{printed(kids[1])} = {printed(kids[2])}"
        case Kind.RECORD | Kind.MAP:
            return _listed("{", kids)
        case Kind.SUM:
            return " | ".join(map(printed, kids))
        case Kind.VARIANT:
            return node.text + (_listed("(", kids) if kids else "")
        case Kind.MEMBERS:
            return f"{printed(kids[0])} {_lines('{', [_declaration(kid) for kid in kids[1:]])}"
        case Kind.TEMPLATE:
            return f"`{''.join(map(printed, kids))}`"
        case Kind.HOLE:
            return _hole(node)
        case Kind.LIST:
            return _listed("[", kids)
        case Kind.TUPLE:
            return f"({printed(kids[0])},)" if len(kids) == 1 else _listed("(", kids)
        case Kind.ENTRY:
            return f"{printed(kids[0])}: {printed(kids[1])}"
        case Kind.STRUCT:
            return f"{node.text} {_listed('{', kids)}"
        case Kind.LABELLED | Kind.PUNNED:
            value = printed(kids[0])
            return node.text if node.kind is Kind.PUNNED and value == node.label else f"{node.label}: {value}"
        case Kind.CALL:
            return _operand(kids[0], precedence.POSTFIX) + _listed("(", kids[1:])
        case Kind.FIELD:
            return _field(node)
        case Kind.INDEX:
            return f"{_operand(kids[0], precedence.POSTFIX)}[{printed(kids[1])}]"
        case Kind.POSTFIX:
            return _postfix(node)
        case Kind.PREFIX:
            return node.text + _operand(kids[0], precedence.PREFIX + 1)
        case Kind.BINARY:
            return _binary(node)
        case Kind.ASSIGN:
            return f"{printed(kids[0])} {node.text} {printed(kids[1])}"
        case Kind.LET:
            return f"let {printed(kids[0])}{_after(': ', kids[1])} = {printed(kids[2])}"
        case Kind.BLOCK:
            return _block(node, _WIDEST_BLOCK)
        case Kind.IF:
            return _if(node)
        case Kind.MATCH:
            return f"match {_head(kids[0])} {_listed('{', kids[1:], _WIDEST_BLOCK)}"
        case Kind.ARM:
            return f"{printed(kids[0])}{_guard(kids[1])} -> {printed(kids[2])}"
        case Kind.FOR:
            label, _, manner = node.text.partition(" ")
            return f"for{label} {printed(kids[0])} in {_head(kids[1])}{_guard(kids[2])} {manner} {printed(kids[3])}"
        case Kind.WHILE:
            return f"{node.text} {_head(kids[0])} do {printed(kids[1])}"
        case Kind.HEADED | Kind.JUMP:
            return node.text + _after(" ", kids[0])
        case Kind.WITH:
            return f"with {node.text} = {printed(kids[0])} in {printed(kids[1])}"
        case Kind.LAMBDA:
            return _lambda(node)
        case _:
            assert_never(node.kind)


def _after(prefix: str, node: Node) -> str:
    return prefix + printed(node) if node else ""


def _declaration(node: Node) -> str:
    text = printed(node)
    needs_no_end = node.kind is Kind.WORDS or (text.endswith("}") and node.kind is not Kind.LET)
    return text if needs_no_end else f"{text};"


def _attributes(node: Node) -> str:
    text = printed(node)
    if text.endswith("pub"):
        return f"{text} "
    return text and text + _BREAK


def _function(node: Node) -> str:
    attributes, between, params, result, body = node.kids
    generics = printed(between)
    name = f"@{node.text} {generics}" if generics[:1].isalpha() else f"@{node.text}{generics}"
    widest = 0 if len(body.kids) > 2 or (body.kind is Kind.BLOCK and body.kids[-1]) else _WIDEST_LIST
    text = _block(body, widest) if body.kind is Kind.BLOCK else printed(body)
    return f"{_attributes(attributes)}{name} {printed(params)}{_after(' ', result).rstrip()} = {text}"


def _lines(opener: str, lines: Sequence[str]) -> str:
    inside = "".join([_BREAK + line for line in lines]).replace(_BREAK, _BREAK + _INDENT)
    return opener + inside + _BREAK * bool(lines) + CLOSERS[opener]


def _listed(opener: str, items: Sequence[Node], widest: int = _WIDEST_LIST) -> str:
    texts = list(map(printed, items))
    joined = ", ".join(texts)
    is_hugged = opener == "(" and not any(_BREAK in text for text in texts[:-1])
    is_too_long = len(joined.partition(_BREAK)[0]) > widest and len(texts) > 1
    if is_too_long or (_BREAK in joined and not is_hugged):
        return _lines(opener, [f"{text}," for text in texts[:-1]] + texts[-1:])
    return f"{{ {joined} }}" if opener == "{" and joined else opener + joined.rstrip(" ") + CLOSERS[opener]


def _block(node: Node, widest: int) -> str:
    *statements, value = node.kids
    lines = [f"{printed(statement)};" for statement in statements] + [printed(value)] * bool(value)
    if not lines:
        return UNIT
    joined = " ".join(lines)
    return f"{{ {joined} }}" if len(joined) <= widest and _BREAK not in joined else _lines("{", lines)


def _hole(node: Node) -> str:
    """Two braces together would be one brace of the text."""
    text = printed(node.kids[0])
    is_braced = text.startswith("{") or text.endswith("}")
    return f"{{({text}){node.text}}}" if is_braced else f"{{{text}{node.text}}}"


def _operand(node: Node, level: int) -> str:
    return printed(node) if level_of(node) >= level else f"({printed(node)})"


def _postfix(node: Node) -> str:
    """`??` is an operator of its own."""
    operand = _operand(node.kids[0], precedence.POSTFIX)
    return f"({operand})?" if operand.endswith("?") and node.text == "?" else operand + node.text


def _field(node: Node) -> str:
    """`t.0.1` would be read as a float."""
    receiver = node.kids[0]
    is_after_digits = receiver.kind is Kind.FIELD and receiver.text.isdigit() and node.text.isdigit()
    return (
        f"({printed(receiver)}).{node.text}"
        if is_after_digits
        else f"{_operand(receiver, precedence.POSTFIX)}.{node.text}"
    )


def _binary(node: Node) -> str:
    level = precedence.BINARY[node.text]
    to_the_right = node.text in precedence.TO_THE_RIGHT
    left = _operand(node.kids[0], level + to_the_right)
    right = _operand(node.kids[1], level + (not to_the_right))
    return left + node.text + right if node.text in precedence.RANGES else f"{left} {node.text} {right}"


def _head(node: Node) -> str:
    return f"({printed(node)})" if _shows_a_struct(node) else _operand(node, precedence.LOOSEST)


def _guard(node: Node) -> str:
    return f" if {_head(node)}" if node else ""


def _shows_a_struct(node: Node) -> bool:
    if node.kind in _LEFT_FIRST:
        return _shows_a_struct(node.kids[0])
    return node.kind is Kind.STRUCT or (
        node.kind in (Kind.BINARY, Kind.PREFIX) and any(map(_shows_a_struct, node.kids))
    )


def _if(node: Node) -> str:
    condition, then, otherwise = node.kids
    text = f"{{ {printed(then)} }}" if otherwise and _would_take_an_else(then) else printed(then)
    return f"if {_head(condition)} then {text}{_after(' else ', otherwise)}"


def _would_take_an_else(node: Node) -> bool:
    if level_of(node) != precedence.OPEN_ENDED or not node.kids:
        return False
    return (node.kind is Kind.IF and not node.kids[-1]) or _would_take_an_else(node.kids[-1])


def _lambda(node: Node) -> str:
    params, result, body = node.kids
    is_bare = len(params.kids) == 1 and not result and printed(params.kids[0]).isidentifier()
    head = printed(params.kids[0] if is_bare else params)
    return f"{head} -> {printed(result)} = {printed(body)}" if result else f"{head} -> {printed(body)}"
