"""The machine's values: numbers, characters, unit, inline records, and one class for each kind of heap object."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, ClassVar, Self, assert_never, final

from arctui.ir.vocabulary import NO_TAG
from arctui.machine.history import Site
from arctui.machine.plain import SUCCESS_TAG, Char, DeclaredType, Measured, Plain, Record, RecordKind

if TYPE_CHECKING:
    from arctui.machine.cursors import Cursor

PREVIEW = 6
"""How many elements of a collection are shown."""


class Allocation:
    """What every heap object has. The heap fills it in when it takes the object."""

    __slots__ = ("born", "count", "ended", "heir", "id", "latent", "size")

    label: ClassVar[str]
    """Names its kind in messages and in stored histories."""
    id: int
    count: int
    born: Site
    ended: Site | None
    heir: bool
    """The allocation lives on under a newer handle, having been changed in place."""
    latent: bool
    """The real runtime would give it no heap memory."""
    size: int
    """The elements or characters that count against the heap's limit."""

    def children(self) -> "Sequence[Value]":
        """The values that it holds references to."""
        raise NotImplementedError


class Container(Allocation):
    """An object that builtins change in place while it is unique."""

    __slots__ = ()

    def length(self) -> int:
        raise NotImplementedError

    def alias(self) -> Self:
        """Another object over the same storage."""
        raise NotImplementedError

    def copy(self) -> Self:
        raise NotImplementedError

    def keep_only_preview(self) -> None:
        """Let go of the storage, which is about to change."""
        raise NotImplementedError


@final
class StrObj(Allocation):
    __slots__ = ("text",)
    label = "str"

    def __init__(self, text: str) -> None:
        self.text = text

    def children(self) -> "Sequence[Value]":
        return ()


@final
class CutObj(Allocation):
    """A string whose end the dump dropped."""

    __slots__ = ("kept",)
    label = "cut"

    def __init__(self, kept: str) -> None:
        self.kept = kept

    def children(self) -> "Sequence[Value]":
        return ()


@final
class ListObj(Container):
    __slots__ = ("items",)
    label = "list"

    def __init__(self, items: "list[Value]") -> None:
        self.items = items

    def children(self) -> "Sequence[Value]":
        return self.items

    def length(self) -> int:
        return len(self.items)

    def alias(self) -> "ListObj":
        return ListObj(self.items)

    def copy(self) -> "ListObj":
        return ListObj(self.items.copy())

    def keep_only_preview(self) -> None:
        self.items = self.items[:PREVIEW]


@final
class MapObj(Container):
    __slots__ = ("entries",)
    label = "map"

    def __init__(self, entries: "dict[Plain, tuple[Value, Value]]") -> None:
        self.entries = entries
        """Each key and value, under a plain copy of the key."""

    def children(self) -> "Sequence[Value]":
        return [part for entry in self.entries.values() for part in entry]

    def pairs(self) -> "Iterator[Record[Value]]":
        return (tuple_record(*entry) for entry in self.entries.values())

    def length(self) -> int:
        return len(self.entries)

    def alias(self) -> "MapObj":
        return MapObj(self.entries)

    def copy(self) -> "MapObj":
        return MapObj(self.entries.copy())

    def keep_only_preview(self) -> None:
        self.entries = dict(islice(self.entries.items(), PREVIEW))


@final
class SetObj(Container):
    __slots__ = ("members",)
    label = "set"

    def __init__(self, members: "dict[Plain, Value]") -> None:
        self.members = members
        """Each under a plain copy of itself."""

    def children(self) -> "Sequence[Value]":
        return list(self.members.values())

    def length(self) -> int:
        return len(self.members)

    def alias(self) -> "SetObj":
        return SetObj(self.members)

    def copy(self) -> "SetObj":
        return SetObj(self.members.copy())

    def keep_only_preview(self) -> None:
        self.members = dict(islice(self.members.items(), PREVIEW))


@final
class BoxObj(Allocation):
    __slots__ = ("contents", "past")
    label = "box"

    def __init__(self, contents: "Record[Value]") -> None:
        self.contents = contents
        self.past: list[tuple[int, Record[Value]]] | None = None
        """In a recorded run: what it held until each step that changed it."""

    def children(self) -> "Sequence[Value]":
        return self.contents.fields

    def contents_at(self, time: int) -> "Record[Value]":
        return next((old for changed, old in self.past or () if changed >= time), self.contents)


@final
class ClosureObj(Allocation):
    __slots__ = ("captures", "function")
    label = "closure"

    def __init__(self, function: str, captures: "tuple[Value, ...]") -> None:
        self.function = function
        self.captures = captures

    def children(self) -> "Sequence[Value]":
        return self.captures


@final
class IteratorObj(Allocation):
    __slots__ = ("cursor",)
    label = "iterator"

    def __init__(self, cursor: "Cursor") -> None:
        self.cursor = cursor

    def children(self) -> "Sequence[Value]":
        return list(self.cursor.holdings())


Obj = StrObj | CutObj | ListObj | MapObj | SetObj | BoxObj | ClosureObj | IteratorObj
Value = int | float | Char | None | Record["Value"] | Obj
ValueRecord = Record[Value]


def is_counted(value: Value) -> bool:
    return isinstance(value, Allocation) or (type(value) is Record and value.counted)


def record(kind: RecordKind | DeclaredType, tag: int, fields: tuple[Value, ...]) -> ValueRecord:
    return Record(kind, tag, fields, any(map(is_counted, fields)))


def tuple_record(*fields: Value) -> ValueRecord:
    return record(RecordKind.TUPLE, NO_TAG, fields)


def option(value: Value) -> ValueRecord:
    return record(RecordKind.OPTION, SUCCESS_TAG, (value,))


def kind_name(value: Value) -> str:  # noqa: C901
    """For messages."""
    match value:
        case bool():
            return "bool"
        case Measured():
            return value.measure
        case int():
            return "int"
        case float():
            return "float"
        case Char():
            return "char"
        case None:
            return "()"
        case Record():
            return str(value.kind)
        case BoxObj():
            return str(value.contents.kind)
        case CutObj():
            return StrObj.label
        case Allocation():
            return value.label
        case _:
            assert_never(value)


def objects_in(values: Iterable[Value]) -> Iterator[Obj]:
    """The objects that values hold directly, looking through inline records."""
    pending = list(values)[::-1]
    while pending:
        value = pending.pop()
        if isinstance(value, Allocation):
            yield value
        elif type(value) is Record and value.counted:
            pending += value.fields[::-1]


def reachable(values: Iterable[Value]) -> set[int]:
    found: set[int] = set()
    pending = list(objects_in(values))
    while pending:
        obj = pending.pop()
        if obj.id not in found and not obj.heir:
            found.add(obj.id)
            pending += objects_in(obj.children())
    return found
