"""A file's text as declarations."""

from collections.abc import Sequence

from arctui.ori.reducing.brackets import Piece, index_of, read_pieces, split
from arctui.ori.reducing.expressions import read_expression, read_params, read_words
from arctui.ori.reducing.tree import Kind, Node

_OWNERS = ("impl", "trait", "extend", "def")
_STARTS = ("@", "#", "$", "pub", "type", "use", "let", "extern", "extension", *_OWNERS)


def read_file(text: str) -> Node:
    """Raises `TooDeep` or `RecursionError` for text that is nested far more deeply than people write."""
    return Node(Kind.FILE, kids=_declarations(read_pieces(text)))


def _declarations(pieces: Sequence[Piece]) -> list[Node]:
    found: list[list[Piece]] = [[]]
    for piece in pieces:
        current = found[-1]
        if current and (current[-1].text == ";" or _starts_another(current, piece)):
            found.append([])
        found[-1].append(piece)
    return [_declaration(each) for each in found if each]


def _starts_another(current: Sequence[Piece], piece: Piece) -> bool:
    last = current[-1].text
    may_start = piece.text in _STARTS and (piece.gap == "\n" or last == "{") and last not in ("tests", "=")
    return may_start and _after_attributes(current) < len(current)


def _after_attributes(pieces: Sequence[Piece]) -> int:
    """And after `pub`."""
    at = 0
    while at < len(pieces) and pieces[at].text in ("#", "pub"):
        if pieces[at].text == "#":
            at += 1
            at += [piece.text for piece in pieces[at + 1 : at + 2]] == ["("]
        at += 1
    return at


def _declaration(pieces: list[Piece]) -> Node:
    start = _after_attributes(pieces)
    attributes = read_words(pieces[:start])
    rest = pieces[start:-1] if pieces[-1].text == ";" else pieces[start:]
    keyword = rest[0].text if len(rest) > 2 else ""
    equals = index_of(rest, "=")
    if keyword == "@" and index_of(rest, "(") < equals < len(rest) - 1:
        return _function(attributes, rest[:equals], rest[equals + 1 :])
    if keyword == "type" and equals < len(rest) - 1:
        return Node(Kind.TYPE, rest[1].text, [attributes, read_words(rest[2:equals]), _definition(rest[equals + 1 :])])
    if keyword in _OWNERS and rest[-1].text == "{" and rest[-1].inside is not None:
        header = read_words([*pieces[:start], *rest[:-1]])
        return Node(Kind.MEMBERS, kids=[header, *_declarations(rest[-1].inside)])
    if keyword == "let" and not start and (constant := read_expression(rest)).kind is Kind.LET:
        return constant
    return read_words(pieces)


def _function(attributes: Node, header: Sequence[Piece], body: Sequence[Piece]) -> Node:
    opening = index_of(header, "(")
    params = Node(Kind.PARAMS, kids=read_params(header[opening].inside or []))
    parts = [attributes, read_words(header[2:opening]), params, read_words(header[opening + 1 :])]
    return Node(Kind.FUNCTION, header[1].text, [*parts, read_expression(body)])


def _definition(pieces: Sequence[Piece]) -> Node:
    if len(pieces) == 1 and pieces[0].text == "{" and pieces[0].inside is not None:
        return Node(Kind.RECORD, kids=read_params(pieces[0].inside))
    variants = split(pieces, "|")
    if not all(map(_is_variant, variants)):
        return read_words(pieces)
    return Node(
        Kind.SUM, kids=[Node(Kind.VARIANT, each[0].text, read_params(each[-1].inside or [])) for each in variants]
    )


def _is_variant(pieces: Sequence[Piece]) -> bool:
    return bool(pieces) and pieces[0].text[0].isupper() and [piece.text for piece in pieces[1:]] in ([], ["("])
