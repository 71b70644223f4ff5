"""A program as one kind of node, so that an edit can be made anywhere without knowing what is round it."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import count

_serials = count()


class Kind(Enum):
    """Each says what its node's text is, and then what its children are. One in brackets may be `ABSENT`."""

    ABSENT = auto()

    # What has no more structure than its brackets: types, patterns, and whatever was not recognised.
    WORDS = auto()
    """Words, groups and blocks."""
    WORD = auto()
    """A token, after any space."""
    GROUP = auto()
    """The opening bracket, after any space; the `WORDS` between its commas."""

    FILE = auto()
    """Declarations."""
    FUNCTION = auto()
    """Its name; attributes, generics or test targets, `PARAMS`, result, body."""
    PARAMS = auto()
    PARAM = auto()
    """Its name; [type], [default]. A type's field is one too."""
    TYPE = auto()
    """Its name; attributes, generics, `RECORD` or `SUM` or `WORDS`."""
    RECORD = auto()
    SUM = auto()
    VARIANT = auto()
    """Its name; fields."""
    MEMBERS = auto()
    """The header of a trait, an `impl` or an `extend`, then its declarations."""

    NAME = auto()
    LITERAL = auto()
    TEMPLATE = auto()
    """Texts and holes."""
    TEXT = auto()
    HOLE = auto()
    """Its format; a value."""
    LIST = auto()
    TUPLE = auto()
    MAP = auto()
    ENTRY = auto()
    """A key and a value."""
    STRUCT = auto()
    """Its type; fields."""
    LABELLED = auto()
    """The label of an argument or a field; a value."""
    PUNNED = auto()
    """Likewise, where the label was all that was written, with its colon if it had one."""
    CALL = auto()
    """The callee, then the arguments."""
    FIELD = auto()
    """The name of a field or a method; the receiver."""
    INDEX = auto()
    POSTFIX = auto()
    """`?`, or a cast with its type; a value."""
    PREFIX = auto()
    BINARY = auto()
    """The operator; left, [right]."""
    ASSIGN = auto()
    """The operator; a place, a value."""
    LET = auto()
    """A pattern, [type], value."""
    BLOCK = auto()
    """Statements, then [value]."""
    IF = auto()
    """Condition, then, [else]."""
    MATCH = auto()
    """The subject, then arms."""
    ARM = auto()
    """Pattern, [guard], body."""
    FOR = auto()
    """`do` or `yield`, after any label; pattern, source, [guard], body."""
    WHILE = auto()
    """The keyword with any label; condition, body."""
    HEADED = auto()
    """`loop`, `try` or `unsafe`, with any label; a body."""
    WITH = auto()
    """A capability; its provider, body."""
    LAMBDA = auto()
    """`PARAMS`, [result], body."""
    JUMP = auto()
    """`break` or `continue`, with any label; [value]."""


TAKE_A_LABEL = (Kind.FOR, Kind.WHILE, Kind.HEADED, Kind.JUMP)
_MENTIONING = (Kind.WORD, Kind.NAME, Kind.STRUCT, Kind.WITH)


class Node:
    """Immutable. A node that is rebuilt round an edit keeps its serial, by which later drafts know it."""

    __slots__ = ("depth", "kids", "kind", "names", "serial", "size", "text")

    def __init__(self, kind: Kind, text: str = "", kids: Iterable["Node"] = (), serial: int | None = None) -> None:
        self.kind = kind
        self.text = text
        self.kids = tuple(kids)
        self.serial = next(_serials) if serial is None else serial
        self.size: int = (kind is not Kind.ABSENT) + len(self.kids) // 2 + sum([kid.size for kid in self.kids])
        """Roughly its tokens."""
        self.depth: int = 1 + max([kid.depth for kid in self.kids], default=0)
        own = frozenset([text.lstrip(" $")] if kind in _MENTIONING else ())
        self.names: frozenset[str] = own.union(*[kid.names for kid in self.kids])
        """All that it mentions, whatever they stand for."""

    def __bool__(self) -> bool:
        return self.kind is not Kind.ABSENT

    def with_kids(self, kids: Iterable["Node"]) -> "Node":
        return Node(self.kind, self.text, kids, self.serial)

    def with_kid(self, index: int, kid: "Node") -> "Node":
        kids = list(self.kids)
        kids[index] = kid
        return self.with_kids(kids)

    def copy(self) -> "Node":
        """For a second place in one tree."""
        return Node(self.kind, self.text, [kid.copy() for kid in self.kids]) if self else self

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.kids)

    @property
    def value(self) -> "Node":
        """Of an argument or a field, without its label."""
        return self.kids[0] if self.kind in (Kind.LABELLED, Kind.PUNNED) else self

    @property
    def label(self) -> str | None:
        return self.text.removesuffix(":") if self.kind in (Kind.LABELLED, Kind.PUNNED) else None


ABSENT = Node(Kind.ABSENT)
UNIT = "()"


def literal(text: str) -> Node:
    return Node(Kind.LITERAL, text)


def words(text: str) -> Node:
    """Of one word."""
    return Node(Kind.WORDS, kids=[Node(Kind.WORD, text)])


def block(*statements: Node, value: Node = ABSENT) -> Node:
    return Node(Kind.BLOCK, kids=[*statements, value])


def let(name: str, value: Node) -> Node:
    return Node(Kind.LET, kids=[words(name), ABSENT, value])


def names_bound(pattern: Node) -> list[str]:
    """A field's label binds nothing, unless it stands alone."""
    texts = [kid.text.strip() for kid in pattern.kids]
    found = []
    for at, kid in enumerate(pattern.kids):
        if kid.kind is Kind.GROUP:
            found += [name for item in kid.kids for name in names_bound(item)]
        elif _is_variable(texts[at]) and not (texts[at + 1 : at + 2] == [":"] and texts[at + 2 :]):
            found.append(texts[at])
    return found


def field_patterns(pattern: Node) -> list[tuple[str, Node, Node]]:
    """For each field that a struct's pattern names: its name, its whole part of the pattern, and what it must match."""
    group = pattern.kids[-1] if pattern.kids else ABSENT
    parts = [part for part in group.kids if part.kids] if group.kind is Kind.GROUP and group.text.endswith("{") else []
    return [(part.kids[0].text.strip(), part, Node(Kind.WORDS, kids=part.kids[2:] or part.kids[:1])) for part in parts]


def sole_name(pattern: Node) -> str | None:
    """If the pattern only names the whole value."""
    texts = [kid.text.strip() for kid in pattern.kids if kid.text.strip() != "$"]
    return texts[0] if len(texts) == 1 and _is_variable(texts[0]) else None


def _is_variable(word: str) -> bool:
    return word.isidentifier() and not word[0].isupper() and word not in ("_", "true", "false")
