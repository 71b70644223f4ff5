"""Names and literals, and the table that sends every kind of expression to its rule."""

from collections.abc import Callable
from itertools import groupby

from arctui.machine.arithmetic import MAX_INT, MIN_INT
from arctui.machine.plain import NO_TAG
from arctui.ori.builtin.check import attempts, control, operators
from arctui.ori.builtin.check.calls import apply_closure, call_function, construct, infer_method, named_type
from arctui.ori.builtin.check.context import Context, Env, Names, builtin, constant, sequence
from arctui.ori.builtin.check.core import Expr, Local
from arctui.ori.builtin.check.lambdas import infer_lambda
from arctui.ori.builtin.check.patterns import find_variant
from arctui.ori.builtin.check.places import select_field
from arctui.ori.builtin.check.prelude import ONE_ARGUMENT, call_prelude
from arctui.ori.builtin.check.types import INT, RANGE, VOID, Ty, Type, Unknown, arguments_of, name_of, unify
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tree import ABSENT, Node

Rule = Callable[[Context, Node, Env, Ty | None], Expr]


def infer_expression(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    return _RULES[node.kind](cx, node, env, hint)


def _name(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    name, catalogue = node.value, cx.catalogue
    if meaning := env.find(name):
        return Expr("local", meaning.ty, node.span, meaning) if isinstance(meaning, Local) else meaning.use(node, hint)
    if definition := catalogue.module.constants.get(name):
        if name in cx.constants_open:
            raise CompileError(f"`${name}` is defined in terms of itself", node.span)
        cx.constants_open.add(name)
        ty = cx.resolve(definition.kids[1]) if definition.kids[1] else Unknown()
        value = cx.check(definition.kids[2], Env(VOID, Names(), depth=env.depth), ty)
        cx.constants_open.remove(name)
        return value
    if decl := catalogue.functions.get(name):
        callee = catalogue.function(decl)
        types = [
            catalogue.resolve(part, callee.bindings) for part in (*(param.type for param in decl.params), decl.result)
        ]
        return Expr("function", Type("fn", tuple(types)), node.span, callee)
    if variant := find_variant(cx, name, hint):
        if arity := len(variant[0].variants[variant[1]].fields):
            return infer_lambda(cx, _as_lambda(node, arity), env, hint)
        return construct(cx, variant, [], node.span, env, hint)
    if name in ONE_ARGUMENT:
        return infer_lambda(cx, _as_lambda(node, 1), env, hint)
    raise CompileError(f"`{name}` is not defined", node.span)


def _as_lambda(name: Node, arity: int) -> Node:
    """`(a, b) -> name(a, b)`, for a constructor or a prelude function that is used as a value."""
    params = [Node("arg", name.span, str(number), [ABSENT]) for number in range(arity)]
    args = [Node("arg", name.span, None, [Node("name", name.span, param.value)]) for param in params]
    return Node("lambda", name.span, None, [ABSENT, Node("call", name.span, None, [name, *args]), *params])


def _call(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    head = node.kids[0]
    if head.kind == "name" and not env.find(head.value):
        if decl := cx.catalogue.functions.get(head.value):
            return call_function(cx, cx.catalogue.function(decl), node, env, hint)
        if variant := find_variant(cx, head.value, hint):
            return construct(cx, variant, node.kids[1:], node.span, env, hint)
        if expr := call_prelude(cx, node, env, hint):
            return expr
    return apply_closure(cx, cx.infer(head, env), node, env)


def _field(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    owner = named_type(cx, node.kids[0], env)
    if owner and (variant := find_variant(cx, node.value, owner)) and variant[0].name == name_of(owner):
        return construct(cx, variant, [], node.span, env, hint)
    return select_field(cx, cx.infer(node.kids[0], env), node.value, node.span)


def _shaped(name: str, arity: int, hint: Ty | None) -> Type:
    """A type of a known shape, with whatever the hint says of its parts."""
    wanted = arguments_of(hint) if hint and name_of(hint) == name else ()
    return Type(name, wanted if len(wanted) == arity else tuple(Unknown() for _ in range(arity)))


def _tuple(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    ty = _shaped("tuple", len(node.kids), hint)
    return Expr(
        "record",
        ty,
        node.span,
        NO_TAG,
        [cx.check(kid, env, part) for kid, part in zip(node.kids, ty.args, strict=True)],
    )


def _collection(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    """A spread cuts the literal into pieces, which are then joined."""
    ty = _shaped(node.kind, 1 + (node.kind == "map"), hint)
    pieces: list[Expr] = []
    for spread, run in groupby(node.kids, lambda kid: kid.kind == "spread"):
        if spread:
            pieces += (_spread(cx, kid, env, ty) for kid in run)
        else:
            parts = (
                pair for kid in run for pair in zip(kid.kids if node.kind == "map" else [kid], ty.args, strict=True)
            )
            pieces.append(Expr(node.kind, ty, node.span, None, [cx.check(part, env, wanted) for part, wanted in parts]))
    if node.kind == "map":
        operators.require_plain(cx, ty.args[0], "hashed", node.span)
    whole = pieces[0] if pieces else Expr(node.kind, ty, node.span)
    for piece in pieces[1:]:
        whole = builtin("merge" if node.kind == "map" else "concat", ty, node.span, whole, piece)
    return whole


def _spread(cx: Context, node: Node, env: Env, ty: Type) -> Expr:
    value = cx.infer(node.kids[0], env, ty)
    if ty.name == "map" and name_of(value.ty) in cx.catalogue.types:
        raise refuse("a struct literal that does not name its type", node.span)
    return cx.expect(value, ty)


def _struct(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    own = cx.callee.bindings.get(node.value)
    if not (variant := find_variant(cx, name_of(own) or node.value, hint)):
        raise CompileError(f"there is no struct `{node.value}`", node.span)
    if variant[0].is_sum or all(kid.kind == "arg" for kid in node.kids):
        if stray := next((kid for kid in node.kids if kid.value not in variant[0].variants[variant[1]].fields), None):
            raise CompileError(f"`{node.value}` has no such field", stray.span)
        return construct(cx, variant, node.kids, node.span, env, own or hint)
    ty = cx.catalogue.fresh(variant[0])
    fields = cx.catalogue.fields(ty)
    statements: list[Expr] = []
    values: dict[str, Expr] = {}
    for kid in node.kids:
        if kid.kind == "spread":
            base = cx.temporary(cx.check(kid.kids[0], env, ty), env, statements)
            values |= {name: select_field(cx, base, name, kid.span) for name in fields}
        elif kid.value in fields:
            values[kid.value] = cx.temporary(cx.check(kid.kids[0], env, fields[kid.value]), env, statements)
        else:
            raise CompileError(f"`{node.value}` has no such field", kid.span)
    unify(ty, own or ty)
    return sequence(statements, Expr("record", ty, node.span, NO_TAG, [values[name] for name in fields]))


def _range(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    end, step = node.kids[1:]
    if not end and step and step.kind != "literal":
        raise refuse("an endless range whose step is not a literal", step.span)
    defaults = (0, MIN_INT if step.kind == "literal" and isinstance(step.value, int) and step.value < 0 else MAX_INT, 1)
    parts = [
        cx.check(kid, env, INT) if kid else constant(usual, node.span)
        for kid, usual in zip(node.kids, defaults, strict=True)
    ]
    return Expr("record", RANGE, node.span, NO_TAG, [*parts, constant(int(node.value), node.span)])


def _length(_cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    if not env.length:
        raise CompileError("`#` stands for a length only inside the brackets of an index", node.span)
    return env.length


_RULES: dict[str, Rule] = {
    "literal": lambda _cx, node, _env, _hint: constant(node.value, node.span),
    "let": lambda cx, node, env, _hint: control.check_let(cx, node, env)[0],
    "name": _name,
    "call": _call,
    "field": _field,
    "tuple": _tuple,
    "list": _collection,
    "map": _collection,
    "struct": _struct,
    "range": _range,
    "length": _length,
    "method": infer_method,
    "lambda": infer_lambda,
    "unary": operators.infer_unary,
    "binary": operators.infer_binary,
    "cast": operators.infer_cast,
    "index": operators.infer_index,
    "template": operators.infer_template,
    "block": control.infer_block,
    "assign": control.infer_assign,
    "if": control.infer_if,
    "match": control.infer_match,
    "loop": control.infer_loop,
    "for": control.infer_for,
    "yield": control.infer_for,
    "break": control.infer_leave,
    "continue": control.infer_leave,
    "try": attempts.infer_try,
    "attempt": attempts.infer_try_block,
}
