"""Pieces as expressions. A statement or an item that is not recognised is kept as its words, and costs nothing else."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

from arctui.ori.builtin.syntax.tokens import TokenKind
from arctui.ori.reducing import precedence
from arctui.ori.reducing.brackets import BACKTICK, Piece, index_of, split
from arctui.ori.reducing.tree import ABSENT, UNIT, Kind, Node, literal

_END = Piece(TokenKind.END, "")
_CLOSERS = ("", ",", ";", "then", "else", "do", "yield", "by")
_ASSIGNMENTS = {f"{symbol}=" for symbol in ("", "+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", "&&", "||")}
_LOWER_CASE_TYPES = ("int", "float", "bool", "str", "char", "void", "byte")


class _Unrecognised(Exception):
    pass


class _Place(Enum):
    ANYWHERE = auto()
    HEAD = auto()
    """Of an `if`, a `for` or a `match`, where a brace opens no struct."""
    GUARD = auto()
    """An arrow here belongs to the arm."""


def read_words(pieces: Sequence[Piece]) -> Node:
    return Node(Kind.WORDS, kids=map(_word, pieces))


def _word(piece: Piece) -> Node:
    space = " " * bool(piece.gap)
    if piece.inside is None or piece.text == BACKTICK:
        return Node(Kind.WORD, space + (piece.spelling or piece.text))
    if piece.text == "{" and index_of(piece.inside, ";") < len(piece.inside):
        return _block(piece.inside)
    items = split(piece.inside, ",")
    if _is_tuple_of_one(piece):
        items.append([])
    return Node(Kind.GROUP, space + piece.text, map(read_words, items))


def _is_tuple_of_one(piece: Piece) -> bool:
    inside = piece.inside or []
    return piece.text == "(" and bool(inside) and index_of(inside, ",") == len(inside) - 1


def read_expression(pieces: Sequence[Piece]) -> Node:
    parser = _Parser(pieces)
    return parser.item(parser.expression, "")


def read_params(pieces: Sequence[Piece]) -> list[Node]:
    """Or a type's fields."""
    return [_param(item) for item in split_outside_angles(pieces)]


def split_outside_angles(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """At the commas, except those between a type's arguments."""
    items: list[list[Piece]] = [[]]
    depth = 0
    for piece in pieces:
        depth = max(0, depth + (piece.text == "<") - (piece.text == ">"))
        if piece.text == "," and not depth:
            items.append([])
        else:
            items[-1].append(piece)
    return [item for item in items if item]


def _param(pieces: Sequence[Piece]) -> Node:
    if not pieces[0].is_word or (len(pieces) > 1 and pieces[1].text != ":"):
        return read_words(pieces)
    end = index_of(pieces, "=")
    declared = read_words(pieces[2:end]) if pieces[2:end] else ABSENT
    default = read_expression(pieces[end + 1 :]) if pieces[end + 1 :] else ABSENT
    return Node(Kind.PARAM, pieces[0].text, [declared, default])


def _block(pieces: Sequence[Piece]) -> Node:
    parser = _Parser(pieces)
    statements = parser.items(parser.expression, ";")
    has_value = bool(statements) and pieces[-1].text != ";"
    return Node(Kind.BLOCK, kids=statements if has_value else [*statements, ABSENT])


def _listed(piece: Piece, item: Callable[["_Parser"], Node]) -> list[Node]:
    parser = _Parser(piece.inside or [])
    return parser.items(lambda: item(parser), ",")


def _is_type(pieces: Sequence[Piece]) -> bool:
    first = pieces[0] if pieces else _END
    starts_as_one = first.text in ("(", "[", "{", *_LOWER_CASE_TYPES) or first.text[:1].isupper()
    return starts_as_one and all(piece.kind is not TokenKind.KEYWORD and piece.text != ";" for piece in pieces)


class _Parser:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._at = 0
        self._place = _Place.ANYWHERE

    def _peek(self, ahead: int = 0) -> Piece:
        at = self._at + ahead
        return self._pieces[at] if 0 <= at < len(self._pieces) else _END

    def _take(self) -> Piece:
        self._at += 1
        return self._peek(-1)

    def _accept(self, text: str) -> bool:
        is_there = self._peek().text == text
        self._at += is_there
        return is_there

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise _Unrecognised

    def _until(self, *texts: str) -> Sequence[Piece]:
        start = self._at
        while self._peek().text not in ("", *texts):
            self._at += 1
        return self._pieces[start : self._at]

    def items(self, read: Callable[[], Node], separator: str) -> list[Node]:
        found = []
        while self._peek() is not _END:
            if not self._accept(separator):
                found.append(self.item(read, separator))
        return found

    def item(self, read: Callable[[], Node], separator: str) -> Node:
        """After a closing brace, the separator may be left out."""
        start = self._at
        try:
            found = read()
            if self._peek().text in ("", separator) or (separator and self._peek(-1).text == "{"):
                return found
        except _Unrecognised:
            pass
        self._at = start
        self._place = _Place.ANYWHERE
        return read_words(self._until(separator))

    def expression(self) -> Node:
        left = self._binary(precedence.LOOSEST)
        symbol, length = self._symbol()
        if symbol not in _ASSIGNMENTS:
            return left
        self._at += length
        return Node(Kind.ASSIGN, symbol, [left, self.expression()])

    def _in(self, place: _Place) -> Node:
        outer, self._place = self._place, place
        found = self.expression()
        self._place = outer
        return found

    def _symbol(self) -> tuple[str, int]:
        """And how many pieces it is, since `>` is never joined with what follows."""
        symbol, length = self._peek().text, 1
        while symbol in (">", ">>") and self._peek(length).text in (">", "=") and not self._peek(length).gap:
            symbol += self._peek(length).text
            length += 1
        return symbol, length

    def _binary(self, lowest: int) -> Node:
        left = self._unary()
        while True:
            symbol, length = self._symbol()
            level = precedence.BINARY.get(symbol, -1)
            if level < lowest:
                return left
            self._at += length
            is_endless = symbol in precedence.RANGES and self._peek().text in _CLOSERS
            right = ABSENT if is_endless else self._binary(level + (symbol not in precedence.TO_THE_RIGHT))
            left = Node(Kind.BINARY, symbol, [left, right])

    def _unary(self) -> Node:
        if self._peek().text in ("-", "!", "~"):
            return Node(Kind.PREFIX, self._take().text, [self._binary(precedence.PREFIX)])
        if self._peek().kind is TokenKind.KEYWORD and (read := _BY_KEYWORD.get(self._peek().text)):
            return read(self)
        return self._with_postfixes(self._primary())

    def _with_postfixes(self, node: Node) -> Node:
        while longer := self._postfix(node):
            node = longer
        return node

    def _postfix(self, node: Node) -> Node:
        piece = self._peek()
        if self._accept("."):
            name = self._take()
            if not name.is_word and name.kind is not TokenKind.NUMBER:
                raise _Unrecognised
            return Node(Kind.FIELD, name.text, [node])
        if self._accept("?"):
            return Node(Kind.POSTFIX, "?", [node])
        if self._accept("as"):
            return self._cast(node)
        if piece.inside is None or (piece.gap == "\n" and self._peek(-1).text == "{"):
            return ABSENT
        if piece.text == "(":
            return Node(Kind.CALL, kids=[node, *_listed(self._take(), _Parser._argument)])
        if piece.text == "[":
            return Node(Kind.INDEX, kids=[node, read_expression(self._take().inside or [])])
        return ABSENT

    def _cast(self, node: Node) -> Node:
        keyword = "as?" if self._accept("?") else "as"
        if not self._peek().is_word:
            raise _Unrecognised
        return Node(Kind.POSTFIX, f" {keyword} {self._take().text}", [node])

    def _primary(self) -> Node:
        piece = self._take()
        if self._peek().text == "->" and self._place is not _Place.GUARD:
            return self._lambda(piece)
        if piece.inside is not None:
            return _bracketed(piece)
        if piece.kind in (TokenKind.NUMBER, TokenKind.STRING, TokenKind.CHAR) or piece.text in ("true", "false", "#"):
            return literal(piece.text)
        if piece.text == "$":
            return Node(Kind.NAME, f"${self._take().text}")
        if piece.kind is not TokenKind.NAME:
            raise _Unrecognised
        return self._named(piece.text)

    def _named(self, name: str) -> Node:
        following = self._peek()
        if following.text == "{" and following.inside is not None:
            if name in ("try", "unsafe"):
                return Node(Kind.HEADED, name, [_block(self._take().inside or [])])
            if name[0].isupper() and self._place is not _Place.HEAD:
                return Node(Kind.STRUCT, name, _listed(self._take(), _Parser._field))
        return Node(Kind.NAME, name)

    def _lambda(self, first: Piece) -> Node:
        if first.text != "(" and first.kind is not TokenKind.NAME:
            raise _Unrecognised
        params = Node(Kind.PARAMS, kids=read_params([first] if first.inside is None else first.inside))
        self._expect("->")
        start = self._at
        written = self._until("=", ";")
        if first.text == "(" and _is_type(written) and self._accept("="):
            return Node(Kind.LAMBDA, kids=[params, read_words(written), self.expression()])
        self._at = start
        return Node(Kind.LAMBDA, kids=[params, ABSENT, self.expression()])

    def _argument(self) -> Node:
        if not self._peek().is_word or self._peek(1).text != ":":
            return self._element()
        label = self._take().text
        self._expect(":")
        if self._peek().text in ("", ","):
            return Node(Kind.PUNNED, f"{label}:", [Node(Kind.NAME, label)])
        return Node(Kind.LABELLED, label, [self.expression()])

    def _field(self) -> Node:
        if self._peek().is_word and self._peek(1).text in ("", ","):
            name = self._take().text
            return Node(Kind.PUNNED, name, [Node(Kind.NAME, name)])
        return self._argument()

    def _element(self) -> Node:
        return Node(Kind.PREFIX, "...", [self.expression()]) if self._accept("...") else self.expression()

    def _entry(self) -> Node:
        key = self._element()
        return Node(Kind.ENTRY, kids=[key, self.expression()]) if self._accept(":") else key

    def _keyword(self) -> str:
        """With its label."""
        keyword = self._take().text
        if self._peek().text == ":" and not self._peek().gap:
            return keyword + self._take().text + self._take().text
        return keyword

    def _let(self) -> Node:
        self._take()
        pattern = read_words(self._until(":", "=", ";"))
        declared = read_words(self._until("=", ";")) if self._accept(":") else ABSENT
        self._expect("=")
        return Node(Kind.LET, kids=[pattern, declared, self.expression()])

    def _if(self) -> Node:
        self._take()
        condition = self._in(_Place.HEAD)
        self._expect("then")
        then = self.expression()
        return Node(Kind.IF, kids=[condition, then, self.expression() if self._accept("else") else ABSENT])

    def _match(self) -> Node:
        self._take()
        subject = self._in(_Place.HEAD)
        if self._peek().text != "{" or self._peek().inside is None:
            raise _Unrecognised
        return self._with_postfixes(Node(Kind.MATCH, kids=[subject, *_listed(self._take(), _Parser._arm)]))

    def _arm(self) -> Node:
        pattern = read_words(self._until("if", "->", ","))
        guard = self._in(_Place.GUARD) if self._accept("if") else ABSENT
        self._expect("->")
        return Node(Kind.ARM, kids=[pattern, guard, self.expression()])

    def _for(self) -> Node:
        label = self._keyword().removeprefix("for")
        pattern = read_words(self._until("in", ";"))
        self._expect("in")
        source = self._in(_Place.HEAD)
        guard = self._in(_Place.HEAD) if self._accept("if") else ABSENT
        manner = self._take().text
        if manner not in ("do", "yield"):
            raise _Unrecognised
        return Node(Kind.FOR, f"{label} {manner}", [pattern, source, guard, self.expression()])

    def _while(self) -> Node:
        keyword = self._keyword()
        condition = self._in(_Place.HEAD)
        self._expect("do")
        return Node(Kind.WHILE, keyword, [condition, self.expression()])

    def _with(self) -> Node:
        self._take()
        capability = self._take().text
        self._expect("=")
        provider = self._in(_Place.ANYWHERE)
        self._expect("in")
        return Node(Kind.WITH, capability, [provider, self.expression()])

    def _loop(self) -> Node:
        return Node(Kind.HEADED, self._keyword(), [self.expression()])

    def _jump(self) -> Node:
        keyword = self._keyword()
        return Node(Kind.JUMP, keyword, [ABSENT if self._peek().text in _CLOSERS else self.expression()])


_BY_KEYWORD: dict[str, Callable[[_Parser], Node]] = {
    "let": _Parser._let,
    "if": _Parser._if,
    "match": _Parser._match,
    "for": _Parser._for,
    "while": _Parser._while,
    "with": _Parser._with,
    "loop": _Parser._loop,
    "break": _Parser._jump,
    "continue": _Parser._jump,
}


def _bracketed(piece: Piece) -> Node:
    inside = piece.inside or []
    if piece.text == BACKTICK:
        return Node(Kind.TEMPLATE, kids=map(_template_part, inside))
    if piece.text == "[":
        return Node(Kind.LIST, kids=_listed(piece, _Parser._element))
    if piece.text == "{":
        return Node(Kind.MAP, kids=_listed(piece, _Parser._entry)) if _is_map(inside) else _block(inside)
    items = _listed(piece, _Parser._element)
    if not items:
        return literal(UNIT)
    return items[0] if len(items) == 1 and inside[-1].text != "," else Node(Kind.TUPLE, kids=items)


def _is_map(inside: Sequence[Piece]) -> bool:
    if not inside or inside[0].text == "...":
        return True
    before_colon = inside[: index_of(inside, ":")]
    is_plain = all(piece.kind is not TokenKind.KEYWORD or piece.text in ("true", "false") for piece in before_colon)
    return len(before_colon) < len(inside) and is_plain and index_of(inside, ";") == len(inside)


def _template_part(part: Piece) -> Node:
    if part.inside is None:
        return Node(Kind.TEXT, part.text)
    return Node(Kind.HOLE, part.spelling, [read_expression(part.inside)])
