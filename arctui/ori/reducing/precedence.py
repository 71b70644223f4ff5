"""How tightly each expression binds, for reading it and for printing it."""

from arctui.ori.reducing.tree import Kind, Node

_LEVELS = ("|>", "??", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "by", ".. ..=", "<< >>", "+ -", "* / % div")
OPEN_ENDED = 0
"""It ends in an expression of its own, which takes all that follows."""
LOOSEST = 1
PREFIX = LOOSEST + len(_LEVELS)
POSTFIX = PREFIX + 2
BINARY = {symbol: level for level, symbols in enumerate(_LEVELS, LOOSEST) for symbol in symbols.split()}
BINARY["**"] = PREFIX + 1
TO_THE_RIGHT = ("??", "**")
RANGES = ("..", "..=")
_OPEN_ENDED = (
    Kind.IF,
    Kind.FOR,
    Kind.WHILE,
    Kind.HEADED,
    Kind.LAMBDA,
    Kind.JUMP,
    Kind.LET,
    Kind.ASSIGN,
    Kind.WITH,
    Kind.WORDS,
)


def level_of(node: Node) -> int:
    if node.kind is Kind.BINARY:
        return BINARY[node.text]
    if node.kind is Kind.PREFIX or (node.kind is Kind.POSTFIX and node.text != "?"):
        return PREFIX
    return OPEN_ENDED if node.kind in _OPEN_ENDED else POSTFIX
