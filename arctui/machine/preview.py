"""A short description of a machine value, as it was at some step."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import assert_never

from msgspec import Struct

from arctui.ir.vocabulary import NO_TAG
from arctui.machine.history import NEVER
from arctui.machine.objects import (
    PREVIEW,
    Allocation,
    BoxObj,
    ClosureObj,
    CutObj,
    IteratorObj,
    ListObj,
    MapObj,
    Obj,
    SetObj,
    StrObj,
    Value,
    ValueRecord,
)
from arctui.machine.plain import VARIANT_NAMES, DeclaredType, Record, RecordKind
from arctui.machine.printing import show

_DEPTH = 3
_TEXT = 40
Members = Callable[[str, int], tuple[str, Sequence[str]] | None]
"""From a type's name and a tag to the names of that variant and of its fields."""


def preview(value: Value, time: int = NEVER, *, ids: bool = True, members: Members | None = None) -> str:
    """With `ids`, an object is named by its number, and one inside another by that alone."""
    return _Previewer(time, ids, members).value(value, 0)


class _Previewer(Struct, frozen=True):
    time: int
    ids: bool
    members: Members | None

    def value(self, value: Value, depth: int) -> str:
        if type(value) is Record:
            return self._record(value, depth)
        if not isinstance(value, Allocation):
            return show(value, debug=True)
        if not self.ids or value.id < 0:
            return "…" if depth > _DEPTH else self._contents(value, depth)
        return f"#{value.id}" if depth else f"#{value.id} {self._contents(value, depth)}"

    def _listed(self, items: Iterable[Value], size: int, depth: int, names: Sequence[str] = ()) -> str:
        shown = [self.value(item, depth + 1) for item in islice(items, PREVIEW)]
        if len(names) == size:
            shown = [f"{name}: {text}" for name, text in zip(names, shown, strict=False)]
        if size > len(shown):
            shown.append(f"… {size - len(shown)} more")
        return ", ".join(shown)

    def _record(self, record: ValueRecord, depth: int) -> str:
        named = self.members(str(record.kind), record.tag) if self.members else None
        title, fields = named or (_title(record), ())
        if not record.fields:
            return title
        if depth > _DEPTH:
            return f"{title}(…)"
        return f"{title}({self._listed(record.fields, len(record.fields), depth, fields)})"

    def _contents(self, obj: Obj, depth: int) -> str:
        match obj:
            case StrObj():
                return _quoted(obj.text)
            case CutObj():
                return _quoted(obj.kept)
            case ListObj():
                return f"[{self._listed(obj.items, obj.size, depth)}]"
            case SetObj():
                return f"{{{self._listed(obj.members.values(), obj.size, depth)}}}"
            case MapObj():
                return f"{{{self._listed(obj.pairs(), obj.size, depth)}}}"
            case BoxObj():
                return self._record(obj.contents_at(self.time), depth)
            case ClosureObj():
                return f"@{obj.function}({self._listed(obj.captures, len(obj.captures), depth)})"
            case IteratorObj():
                return obj.label
            case _:
                assert_never(obj)


def _title(record: ValueRecord) -> str:
    kind = record.kind
    match kind:
        case RecordKind.TUPLE | RecordKind.STEP:
            return ""
        case RecordKind.OPTION | RecordKind.RESULT:
            return VARIANT_NAMES[kind][record.tag % 2]
        case RecordKind.RANGE | RecordKind.ORDERING | DeclaredType():
            return str(kind) if record.tag == NO_TAG else f"{kind}.{record.tag}"
        case _:
            assert_never(kind)


def _quoted(text: str) -> str:
    shown = show(text[:_TEXT], debug=True)
    return shown + "…" if len(text) > _TEXT else shown
