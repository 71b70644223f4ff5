"""Functions as upstream's formatter prints them."""

from typing import assert_never

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.vocabulary import Mark
from arctui.ori.dialect.spelling import REPRESENTATION_WORDS, cut_literal, spell_constructor
from arctui.ori.dialect.templates import DEFINES, TEMPLATES, numbers_in

_MARK_TEXTS = {Mark.OWN: " [own]", Mark.BORROW: " [borrow]", Mark.UNMARKED: ""}
_MAX_FORMS = 50_000
_forms: dict[object, str] = {}
"""Most instructions differ from an earlier one only in their numbers, and share its format string."""


def print_row(function: Function, row: int) -> str:
    item = function.rows[row]
    if type(item) is Block:
        return f"  bb{item.id}: ({_params(item.params)})" if item.params else f"  bb{item.id}:"
    if isinstance(item, ops.Node):
        return "    " + print_instr(item)
    if item is None:
        return f"fn @{function.name}({_params(function.params)}) -> {function.returns} [entry: bb{function.entry}]"
    return f"  {item}"


def attributes_for(captures: int) -> tuple[str, ...]:
    """The attribute lines of a function that was not read from text."""
    return (f"captures: {captures}",) if captures else ()


def _params(params: tuple[Param, ...]) -> str:
    return ", ".join([f"%{param.var}: {param.ty.text}{_MARK_TEXTS[param.mark]}" for param in params])


def print_instr(instr: Instr) -> str:
    if type(instr) is ops.Unknown:
        return instr.text
    key = replace(instr, dst=0, args=(), targets=(), span=None, note=""), len(instr.args)
    form = _forms.get(key)
    if form is None:
        if len(_forms) > _MAX_FORMS:
            _forms.clear()
        form = _forms[key] = _form(instr)
    return form.format(*numbers_in(instr))


def _form(instr: Instr) -> str:
    """A format string that takes the instruction's variable and block numbers."""
    template = TEMPLATES[type(instr)].removeprefix(DEFINES)
    listed = range(template.count("{var}"), len(instr.args))
    variables = ", ".join(["%{}" for _ in listed])
    slots = {"var": "%{}", "block": "bb{}", "vars": variables, "passed": f"({variables})" if variables else ""}
    if isinstance(instr, ops.Calling):
        slots["marked"] = ", ".join(["%{}" + _MARK_TEXTS[instr.marks[at]] for at in listed])
    if isinstance(instr, ops.Switch):
        slots["cases"] = ", ".join([f"{case} => bb{{}}" for case in instr.cases])
    slots |= {slot: _verbatim(text) for slot, text in _wording(instr).items()}
    body = template.format_map(slots)
    if instr.dst == NO_VAR:
        return body
    ty = f": {_verbatim(instr.ty.text)}" if instr.ty.text else ""
    rep = f" [{REPRESENTATION_WORDS[instr.rep]}]" if instr.rep else ""
    return f"%{{}}{ty}{rep} = {body}"


def _wording(instr: Instr) -> dict[str, str]:  # noqa: C901
    """The text of each slot that holds no variable or block."""
    match instr:
        case ops.String():
            return {"text": cut_literal(instr.text)}
        case ops.Literal():
            return {"spelling": instr.spelling}
        case ops.DirectCall() | ops.PartialApply():
            return {"callee": instr.callee.name}
        case ops.Binary():
            return {"operator": str(instr.operator)}
        case ops.Unary():
            return {"sign": instr.operator.value}
        case ops.Primitive():
            return {"symbol": str(instr.operator)}
        case ops.Building():
            return {"constructor": spell_constructor(instr.constructor)}
        case ops.Project() | ops.Set() | ops.FieldRelease():
            return {"field": str(instr.field)}
        case ops.SetTag():
            return {"tag": str(instr.tag)}
        case ops.PartialRelease():
            return {"skipped": ", ".join(map(str, instr.skipped))}
        case ops.RcInc():
            return {**_counting(instr), "count": "" if instr.count == 1 else f" x{instr.count}"}
        case ops.RcDec():
            return _counting(instr)
        case ops.Copy() | ops.Select() | ops.IsShared() | ops.Reset() | ops.IndirectCall() | ops.PayloadRelease():
            return {}
        case ops.Jump() | ops.Branch() | ops.Switch() | ops.Return() | ops.Resume() | ops.Unreachable():
            return {}
        case ops.Marker() | ops.Unknown():
            return {}
        case _:
            assert_never(instr)


def _counting(instr: ops.RcInc | ops.RcDec) -> dict[str, str]:
    return {
        "strategy": "" if instr.strategy is None else f" [{instr.strategy}]",
        "atomic": "" if instr.atomic else " [non-atomic]",
    }


def _verbatim(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
