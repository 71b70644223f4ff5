"""IR for one call of a builtin, from Python values that stand for its operands."""

from typing import NamedTuple

from tests.helpers import arc, parse_function

_SCALAR_TYPES = {"int", "float", "bool", "char", "byte", "duration", "size", "ordering", "range<int>"}


class Built(NamedTuple):
    ty: str
    text: str
    """What follows the `=`, with `{}` for the parts."""
    parts: tuple = ()


class Call(NamedTuple):
    operands: tuple
    ty: str
    value: str | None
    """As the machine previews it. None if it panics."""
    panic: str = ""
    """Part of the message."""


def gives(ty, value, *operands):
    return Call(operands, ty, value)


def fails(ty, message, *operands):
    return Call(operands, ty, None, message)


def long_text(letter):
    """Too long to be kept inline."""
    return f'"{letter}, too long to be kept inline"'


def closure(name):
    """It captures a string, so that losing it leaks."""
    return Built("() -> ()", f"PartialApply @{name}({{}})", (Built("str", long_text("k")),))


def _lambda(name, params, returns, body):
    header = ", ".join(f"%{at}: {ty} [borrow]" for at, ty in enumerate(["str", *params]))
    return arc(body, header, returns, name).replace("\n", "\n  captures: 1\n", 1)


_IS_A = '%2: str = "a"; %3: bool = Apply @starts_with(%1 [borrow], %2 [borrow]); RcDec %2'
_FAIL = '%8: str = "failed"; %9: () = Apply @ori_panic(%8 [own]); Unreachable'
_LAMBDAS = [
    _lambda("is_a", ["str"], "bool", f"{_IS_A}; Return %3"),
    _lambda("same", ["str"], "str", "RcInc %1; Return %1"),
    _lambda("shout", ["str"], "str", "%2: str = Apply @to_uppercase(%1 [borrow]); Return %2"),
    _lambda("kind", ["str"], "str", f"{_IS_A}; %4: str = Apply @to_str(%3 [borrow]); Return %4"),
    _lambda("negated", ["int"], "int", "%2: int = -%1; Return %2"),
    _lambda("second", ["str", "str"], "str", "RcInc %2; Return %2"),
    _lambda("first", ["str", "int"], "str", "RcInc %1; Return %1"),
    _lambda("odd", ["int"], "bool", "%2: bool = Apply @is_odd(%1 [borrow]); Return %2"),
    _lambda("greater", [], "ordering", "%1: ordering = Construct Variant(Ordering.2)(); Return %1"),
    _lambda("fail0", [], "()", _FAIL),
    _lambda("fail1", ["str"], "()", _FAIL),
    _lambda("fail2", ["str", "str"], "()", _FAIL),
]
LAMBDAS = {function.name: function for function in map(parse_function, _LAMBDAS)}


def _built(operand):
    match operand:
        case Built():
            return operand
        case bool():
            return Built("bool", str(operand).lower())
        case int():
            return Built("int", str(operand))
        case float():
            return Built("float", str(operand).replace("nan", "NaN"))
        case str():
            return Built("str", f'"{operand}"')
        case list():
            item = _built(operand[0]).ty if operand else "str"
            return Built(f"[{item}]", "Construct List({})", tuple(operand))
    raise AssertionError(operand)


def counted_positions(call):
    return [at for at, operand in enumerate(call.operands) if _built(operand).ty not in _SCALAR_TYPES]


def _define(operand, lines):
    """Its variable."""
    built = _built(operand)
    parts = ", ".join([_define(part, lines) for part in built.parts])
    var = f"%{len(lines)}"
    lines.append(f"{var}: {built.ty} = {built.text.replace('{}', parts)}")
    return var


def caller(name, call, spent, *, gives_view=False):
    """A function that hands over the operands in `spent`, and releases the others. It prints a panic's message."""
    lines = []
    operands = [_define(operand, lines) for operand in call.operands]
    marked = ", ".join(f"{var} [{'own' if at in spent else 'borrow'}]" for at, var in enumerate(operands))
    releases = [f"RcDec {operands[at]}" for at in counted_positions(call) if at not in spent]
    lines += [f"%100: {call.ty} = Invoke @{name}({marked}) normal bb1 unwind bb2", "bb1:"]
    if gives_view:
        lines.append("RcInc %100")
    lines += [*releases, "Return %100", "bb2:", *releases]
    lines += ["%101: str = Apply @ori_catch_recover()", "%102: () = Apply @ori_print(%101 [borrow])", "RcDec %101"]
    return parse_function(arc("; ".join([*lines, "Return %102"]), returns=call.ty))
