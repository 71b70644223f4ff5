"""Operators, conversions, and turning values into text."""

import json

from arctui.ir.model import SourceRange
from arctui.machine.methods import FORMAT_SPEC
from arctui.ori.builtin.check.catalogue import ERROR, PRELUDE_TYPES
from arctui.ori.builtin.check.context import Context, Env, builtin, constant, sequence
from arctui.ori.builtin.check.core import Callee, Expr
from arctui.ori.builtin.check.types import (
    BOOL,
    CHAR,
    INT,
    STR,
    Ty,
    Type,
    Unknown,
    arguments_of,
    name_of,
    settle,
    spell,
    unify,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tree import Node

_NUMERIC = ("int", "float")
_OPERANDS = {
    "+": (*_NUMERIC, "str", "list"),
    **dict.fromkeys(("-", "*", "/", "%", "**"), _NUMERIC),
    **dict.fromkeys(("div", "<<", ">>", "&", "|", "^", "~"), ("int",)),
    "!": ("bool",),
}
_OVERLOADS = {"+": "add", "-": "sub subtract", "*": "mul multiply", "/": "div divide", "%": "rem remainder"}
_OVERLOADS |= {
    "div": "floor_div floor_divide",
    "&": "bit_and",
    "|": "bit_or",
    "^": "bit_xor",
    "<<": "shl shift_left",
    ">>": "shr shift_right",
}
OPERATOR_METHODS = {names.split()[0]: symbol for symbol, names in _OVERLOADS.items()}
"""Numbers have each operator as a method too."""
_UNARY_OVERLOADS = {"~": "bit_not", "-": "neg negate", "!": "not"}
_ORDERINGS = {"<": "is_less", "<=": "is_less_or_equal", ">": "is_greater", ">=": "is_greater_or_equal"}
_TRAITS = {"equals": "Eq", "eq": "Eq", "compare": "Comparable", "hash": "Hashable"}
_TRAITS |= {"to_str": "Printable", "debug": "Debug", "clone": "Clone"}
_CUSTOM = {
    "cloned": "clone",
    "compared": "equals eq",
    "ordered": "compare equals eq",
    "printed": "to_str",
    "debugged": "debug",
    "hashed": "hash equals eq",
}


def user_method(cx: Context, ty: Ty, names: str, span: SourceRange) -> Callee | None:
    if name_of(ty) not in cx.catalogue.types or name_of(ty) in PRELUDE_TYPES:
        return None
    # Where the trait is derived, a method of the same name is only a namesake.
    derives = cx.catalogue.types[name_of(ty)].derives
    wanted = [name for name in names.split() if name not in _TRAITS or _TRAITS[name] not in derives]
    return next(filter(None, (cx.catalogue.method(ty, name, span) for name in wanted)), None)


def call_with(cx: Context, callee: Callee, span: SourceRange, *args: Expr) -> Expr:
    """A call whose arguments are already inferred and in order."""
    cx.catalogue.require_unchanging(callee, span)
    if len(args) != len(callee.decl.params):
        raise CompileError(f"@{callee.decl.name} has the wrong number of parameters for this use", span)
    for arg, param in zip(args, callee.decl.params, strict=True):
        cx.expect(arg, cx.catalogue.resolve(param.type, callee.bindings))
    return Expr("call", cx.catalogue.resolve(callee.decl.result, callee.bindings), span, callee, list(args))


def require_plain(cx: Context, ty: Ty, use: str, span: SourceRange) -> None:
    """Builtins treat values structurally, so no part of the value may want its own method called."""

    def check() -> None:
        whole = settle(ty)
        for part in (whole, *cx.catalogue.contained(whole)):
            unordered = use == "ordered" and part.name in ("map", "Set")
            if (part.name in ("fn", "Iterator") and use != "cloned") or unordered:
                raise CompileError(f"a value of type `{spell(part)}` cannot be {use}", span)
            if use in ("printed", "debugged") and (part.name == "range" or cx.catalogue.types.get(part.name) is ERROR):
                raise refuse(f"printing a value of type `{part.name}`", span)
            if custom := user_method(cx, part, _CUSTOM[use], span):
                raise refuse(f"a builtin that would have to call the @{custom.decl.name} of `{spell(part)}`", span)

    cx.last_checks.append(check)


def _require_operand(cx: Context, operand: Expr, symbol: str, span: SourceRange) -> None:
    def check() -> None:
        if not name_of(operand.ty):
            unify(operand.ty, Type(_OPERANDS[symbol][0]))
        if name_of(operand.ty) not in (*_OPERANDS[symbol], "Never"):
            raise CompileError(f"`{symbol}` does not apply to `{spell(operand.ty)}`", span)

    if name_of(operand.ty):
        check()
    else:
        cx.last_checks.insert(0, check)


def infer_unary(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    operand = cx.infer(node.kids[0], env, hint)
    if method := user_method(cx, operand.ty, _UNARY_OVERLOADS.get(node.value, ""), node.span):
        return call_with(cx, method, node.span, operand)
    _require_operand(cx, operand, node.value, node.span)
    return Expr("unary", operand.ty, node.span, node.value, [operand])


def infer_binary(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    left = cx.infer(node.kids[0], env, hint if node.value == "+" else None)
    cx.wake()
    wanted = _fallback_hint(left.ty) if node.value == "??" else left.ty
    return combine(cx, node.value, left, cx.infer(node.kids[1], env, wanted), node.span)


def _fallback_hint(wrapper: Ty) -> Ty | None:
    """The payload, unless that is wrapped the same way: the fallback may then be either, and must say which itself."""
    payload = next(iter(arguments_of(wrapper)), None)
    return None if name_of(payload) == name_of(wrapper) else payload


def combine(cx: Context, symbol: str, left: Expr, right: Expr, span: SourceRange) -> Expr:
    if symbol in ("&&", "||"):
        return Expr(
            "and" if symbol == "&&" else "or", BOOL, span, None, [cx.expect(left, BOOL), cx.expect(right, BOOL)]
        )
    if name_of(left.ty) == "Never":
        return left
    if symbol == "??":
        return _coalesce(cx, left, right, span)
    if method := user_method(cx, left.ty, _OVERLOADS.get(symbol, ""), span):
        return call_with(cx, method, span, left, right)
    cx.expect(right, left.ty)
    if symbol in _OPERANDS:
        _require_operand(cx, left, symbol, span)
        return Expr("binary", left.ty, span, symbol, [left, right])
    if method := user_method(cx, left.ty, "compare" if symbol in _ORDERINGS else "equals eq", span):
        answer = cx.expect(call_with(cx, method, span, left, right), Type("Ordering") if symbol in _ORDERINGS else BOOL)
        if symbol in _ORDERINGS:
            return builtin(_ORDERINGS[symbol], BOOL, span, answer)
        return answer if symbol == "==" else Expr("unary", BOOL, span, "!", [answer])
    if name_of(left.ty) not in ("int", "str", "bool", "char", "float"):
        require_plain(cx, left.ty, "ordered" if symbol in _ORDERINGS else "compared", span)
    return Expr("binary", BOOL, span, symbol, [left, right])


def _coalesce(cx: Context, left: Expr, right: Expr, span: SourceRange) -> Expr:
    wrapper = cx.known(left)
    if wrapper.name not in ("Option", "Result"):
        raise CompileError(f"`??` needs an Option or a Result on its left, not `{spell(wrapper)}`", span)

    def nesting(ty: Ty) -> int:
        return 1 + nesting(arguments_of(ty)[0]) if name_of(ty) == wrapper.name else 0

    # With a fallback that is wrapped just as deeply, the result stays wrapped.
    stays_wrapped = nesting(right.ty) >= nesting(wrapper)
    ty = wrapper if stays_wrapped else wrapper.args[0]
    return Expr("coalesce", ty, span, stays_wrapped, [left, cx.expect(right, ty)])


def convert(cx: Context, value: Expr, target: str, span: SourceRange) -> Expr:
    source = cx.known(value).name
    if source in (target, "Never"):
        return value
    if target == "str":
        return to_text(cx, value, "to_str")
    if (source, target) == ("int", "char"):
        return builtin("__cast", CHAR, span, value)
    if source not in {"int": ("float", "bool", "str", "char"), "float": ("int", "str")}.get(target, ()):
        raise CompileError(f"`{spell(value.ty)}` cannot be converted to `{target}`", span)
    return builtin(target, Type(target), span, value)


def infer_cast(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    return convert(cx, cx.infer(node.kids[0], env), name_of(cx.resolve(node.kids[1])), node.span)


def to_text(cx: Context, value: Expr, method: str) -> Expr:
    """`to_str` or `debug`."""
    span = value.span
    cx.wake()
    if (name_of(value.ty), method) == ("str", "to_str"):
        return value
    if custom := user_method(cx, value.ty, method, span):
        return cx.expect(call_with(cx, custom, span, value), STR)
    text = builtin(method, STR, span, value)
    require_plain(cx, value.ty, "debugged" if method == "debug" else "printed", span)

    def add_names() -> None:
        # IR values do not know the names of their variants and fields, so the call is told them.
        whole = settle(value.ty)
        names = sorted({part.name for part in (whole, *cx.catalogue.contained(whole))} - PRELUDE_TYPES.keys())
        decls = [cx.catalogue.types[name] for name in names if name in cx.catalogue.types]
        if layouts := {decl.name: [[variant.name, *variant.fields] for variant in decl.variants] for decl in decls}:
            text.kids.append(constant(json.dumps(layouts, separators=(",", ":")), span))

    cx.last_checks.append(add_names)
    return text


def infer_template(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    pieces = []
    for part in node.kids:
        value = cx.infer(part.kids[0], env) if part.kind == "format" else constant(part.value, part.span)
        if part.kind == "format" and part.value:
            if not FORMAT_SPEC.fullmatch(part.value):
                raise refuse(f"the format `{part.value}`", part.span)
            value = value if cx.known(value).name in _NUMERIC else to_text(cx, value, "to_str")
            value = builtin(f"ori_format_{name_of(value.ty)}", STR, part.span, value, constant(part.value, part.span))
        pieces.append(to_text(cx, value, "to_str"))
    return concatenate(pieces or [constant("", node.span)], node.span)


def concatenate(pieces: list[Expr], span: SourceRange) -> Expr:
    whole = pieces[0]
    for piece in pieces[1:]:
        whole = builtin("concat", whole.ty, span, whole, piece)
    return whole


def element_of(iterable: Ty, span: SourceRange) -> Ty:
    kind, args = name_of(iterable), arguments_of(iterable)
    if kind in ("list", "Set", "Iterator", "Option"):
        return args[0]
    if kind not in ("map", "str", "range", "Never"):
        raise CompileError(f"`{spell(iterable)}` cannot be iterated", span)
    return Type("tuple", args) if kind == "map" else CHAR if kind == "str" else INT if kind == "range" else Unknown()


def infer_index(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    statements: list[Expr] = []
    whole = cx.infer(node.kids[0], env)
    if any(part.kind == "length" for part in node.kids[1].walk()):
        whole = cx.temporary(whole, env, statements)
    return sequence(statements, index_into(cx, whole, index_of(cx, whole, node.kids[1], env), node.span))


def index_of(cx: Context, whole: Expr, node: Node, env: Env) -> Expr:
    """An index, in which `#` is the length of `whole`."""
    ty = cx.known(whole)
    counted = builtin("chars", Type("list", (CHAR,)), node.span, whole) if ty.name == "str" else whole
    length = builtin("len", INT, node.span, counted) if ty.name in ("list", "str", "map") else None
    return cx.infer(node, env.inner(length=length), ty.args[0] if ty.name == "map" else None)


def index_into(cx: Context, whole: Expr, index: Expr, span: SourceRange) -> Expr:
    ty = cx.known(whole)
    if method := user_method(cx, ty, "index", span):
        return call_with(cx, method, span, whole, index)
    if ty.name not in ("list", "str", "map"):
        raise CompileError(f"`{spell(ty)}` cannot be indexed", span)
    result = STR if ty.name == "str" else ty.args[0] if ty.name == "list" else Type("Option", ty.args[1:])
    return builtin("__index", result, span, whole, cx.expect(index, ty.args[0] if ty.name == "map" else INT))
