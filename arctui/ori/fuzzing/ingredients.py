"""The parts of the language that a source uses. The reducer's reader takes any text, so this does too."""

from contextlib import suppress

from arctui.ori.reducing.brackets import TooDeep
from arctui.ori.reducing.declarations import read_file
from arctui.ori.reducing.tree import TAKE_A_LABEL, Kind, Node

_BY_KIND = {
    Kind.ASSIGN: "an assignment",
    Kind.RECORD: "a struct",
    Kind.SUM: "a sum type",
    Kind.MEMBERS: "a method",
    Kind.LAMBDA: "a closure",
    Kind.TEMPLATE: "a template",
    Kind.MAP: "a map",
    Kind.MATCH: "`match`",
}
_BY_WORD = {
    "...": "a spread",
    "by": "a step",
    **dict.fromkeys(["Ok", "Err", "Result"], "a Result"),
    **{word: f"`{word}`" for word in ("?", "??", "div", "match", "catch", "try", "recurse")},
    **{word: f"`{word}`" for word in ("yield", "while", "loop", "break", "continue")},
}
_WORDED = (Kind.NAME, Kind.WORD, Kind.BINARY, Kind.PREFIX, Kind.POSTFIX, *TAKE_A_LABEL)
# Programs use these only to print and to decide.
_INCIDENTAL = {"len", "iter", "collect", "is_some", "is_ok", "unwrap"}


def ingredients(source: str) -> set[str]:
    found: set[str] = set()
    with suppress(TooDeep, RecursionError):
        for node in read_file(source).walk():
            found.update(_of(node))
    return found


def _of(node: Node) -> list[str]:
    if node.kind in _BY_KIND:
        return [_BY_KIND[node.kind]]
    if node.kind in _WORDED:
        labels = ["a label"] if node.kind in TAKE_A_LABEL and ":" in node.text else []
        return labels + [_BY_WORD[word] for word in node.text.replace(":", " ").split() if word in _BY_WORD]
    if node.kind is Kind.FUNCTION and any(word.text.strip() == "<" for word in node.kids[1].kids):
        return ["a generic function"]
    if node.kind is Kind.CALL and node.kids[0].kind is Kind.FIELD:
        name = node.kids[0].text
        return [] if name in _INCIDENTAL else [f"`.{name}`"]
    return []
