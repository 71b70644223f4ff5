"""Types, as far as they can be guessed. A wrong guess costs only a try, since the compiler judges each result."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from arctui.ir.receivers import Receiver
from arctui.ori.dialect.builtins import rows_meant
from arctui.ori.reducing.brackets import Piece, index_of, read_pieces, split
from arctui.ori.reducing.expressions import split_outside_angles
from arctui.ori.reducing.printing import printed
from arctui.ori.reducing.tree import Node

LIST, MAP, TUPLE, FUNCTION = "[]", "{}", "()", "->"


class Type(Struct, frozen=True):
    name: str
    args: tuple["Type", ...] = ()
    """Of a function, its parameters and then its result."""

    def __bool__(self) -> bool:
        return bool(self.name)

    def arg(self, index: int) -> "Type":
        return self.args[index] if -len(self.args) <= index < len(self.args) else UNKNOWN

    def may_be(self, other: "Type") -> bool:
        if not self or not other:
            return True
        same_shape = self.name == other.name and len(self.args) == len(other.args)
        return same_shape and all(map(Type.may_be, self.args, other.args))

    def given(self, meanings: Mapping[str, "Type"]) -> "Type":
        return meanings.get(self.name, Type(self.name, tuple([arg.given(meanings) for arg in self.args])))

    @property
    def is_whole(self) -> bool:
        return bool(self) and all(arg.is_whole for arg in self.args)

    @property
    def item(self) -> "Type":
        """What a loop over it gives."""
        if self.name == MAP:
            return Type(TUPLE, self.args)
        return CHAR if self == STR else self.arg(0)

    def __str__(self) -> str:
        args = list(map(str, self.args))
        if self.name == FUNCTION:
            return f"({', '.join(args[:-1])}) -> {args[-1]}"
        if self.name in (LIST, MAP, TUPLE):
            return self.name[0] + (": " if self.name == MAP else ", ").join(args) + self.name[1]
        return f"{self.name}<{', '.join(args)}>" if args else self.name


UNKNOWN = Type("")
VOID, INT, FLOAT, BOOL, STR, CHAR = map(Type, ("void", "int", "float", "bool", "str", "char"))
_RECEIVERS = {LIST: Receiver.LIST, MAP: Receiver.MAP, TUPLE: Receiver.TUPLE, "": Receiver.LIST}
_RECEIVERS |= {name: Receiver(name.lower()) for name in ("int", "float", "bool", "str", "char", "Set", "Range")}
_RECEIVERS |= {name: Receiver(name.lower()) for name in ("Option", "Result", "Iterator")}


def written_type(node: Node) -> Type:
    """A function's result may have its arrow."""
    return _read(printed(node).removeprefix("->")) if node else UNKNOWN


def result_of_method(receiver: Type, name: str) -> Type:
    for row in rows_meant(name, _RECEIVERS.get(receiver.name, Receiver.ANY)):
        if row.signature:
            meanings = {"T": receiver.arg(0), "V": receiver.arg(1), "Item": receiver.item, "Self": receiver}
            return _read(row.signature).arg(-1).given(meanings | {"U": UNKNOWN, "Inner": UNKNOWN})
    return UNKNOWN


@lru_cache(maxsize=1024)
def _read(text: str) -> Type:
    return _type(read_pieces(text))


def _type(pieces: Sequence[Piece]) -> Type:
    pieces = pieces[: index_of(pieces, "uses", "where")]
    if not pieces:
        return UNKNOWN
    first, *rest = pieces
    if first.inside is None and not first.is_word:
        return UNKNOWN
    if first.inside is None:
        inner = rest[1:-1] if rest and rest[0].text == "<" else []
        return UNKNOWN if first.text == "Never" else Type(first.text, tuple(map(_type, split_outside_angles(inner))))
    if first.text == "{":
        return Type(MAP, tuple(map(_type, split(first.inside, ":"))))
    args = tuple(map(_type, split_outside_angles(first.inside)))
    if first.text == "[":
        return Type(LIST, args[:1])
    if rest and rest[0].text == "->":
        return Type(FUNCTION, (*args, _type(rest[1:])))
    return Type(TUPLE, args) if args else VOID
