"""A short description of a machine value, as it was at some step."""

from collections.abc import Iterable
from itertools import islice

from arctui.machine.heap import PREVIEW, Obj
from arctui.machine.history import NEVER
from arctui.machine.plain import NO_TAG, Record, Value, show

_VARIANTS = {"Option": ("Some", "None"), "Result": ("Ok", "Err")}
_DEPTH = 3
_TEXT = 40


def box_contents(box: Obj, time: int) -> Record:
    contents: Record = next((old for changed, old in box.past or () if changed >= time), box.data)
    return contents


def preview(value: Value, time: int = NEVER, depth: int = 0, *, ids: bool = True) -> str:
    """With `ids`, an object is named by its number, and one inside another by that alone."""

    def listed(items: Iterable[Value], size: int) -> str:
        shown = [preview(item, time, depth + 1, ids=ids) for item in islice(items, PREVIEW)]
        return ", ".join(shown + [f"… {size - len(shown)} more"] * (size > len(shown)))

    if type(value) is Record:
        name = (
            ""
            if value.name in ("tuple", "step")
            else value.name
            if value.tag == NO_TAG
            else f"{value.name}.{value.tag}"
        )
        name = _VARIANTS[value.name][value.tag % 2] if value.name in _VARIANTS else name
        return name + ("(…)" if depth > _DEPTH else f"({listed(value.fields, len(value.fields))})") * bool(value.fields)
    if type(value) is not Obj:
        return show(value, debug=True)
    label = f"#{value.id}" if ids and value.id >= 0 else ""
    if depth and (label or depth > _DEPTH):
        return label or "…"
    match value.kind:
        case "str" | "cut":
            text = show(value.data[:_TEXT], debug=True) + "…" * (len(value.data) > _TEXT)
        case "list":
            text = f"[{listed(value.data, value.size)}]"
        case "set":
            text = f"{{{listed(value.data.values(), value.size)}}}"
        case "map":
            text = f"{{{listed((Record('tuple', NO_TAG, entry) for entry in value.data.values()), value.size)}}}"
        case "box":
            text = preview(box_contents(value, time), time, depth, ids=ids)
        case "closure":
            text = f"@{value.data[0]}({listed(value.data[1], len(value.data[1]))})"
        case _:
            text = "iterator"
    return f"{label} {text}".lstrip()
