"""Calls of functions, methods, constructors and closures."""

from collections.abc import Mapping

from arctui.ir.model import SourceRange
from arctui.machine.plain import NO_TAG
from arctui.ori.builtin.check.catalogue import ERROR, PRELUDE_TYPES, REFUSED_TYPES
from arctui.ori.builtin.check.context import Context, Env, Names, builtin, constant, sequence
from arctui.ori.builtin.check.core import Callee, Expr, Lambda, Local
from arctui.ori.builtin.check.defaults import default_of
from arctui.ori.builtin.check.operators import OPERATOR_METHODS, combine, element_of, require_plain, to_text
from arctui.ori.builtin.check.patterns import find_variant
from arctui.ori.builtin.check.places import Place, path_to, select_field
from arctui.ori.builtin.check.signatures import builtin_method, method_names
from arctui.ori.builtin.check.types import STR, VOID, Ty, Type, Unknown, arguments_of, name_of, spell, unify
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tree import ABSENT, Node, TypeDecl
from arctui.support.text import plural

_STRUCTURAL = {"contains": "compared", "unique": "compared", "equals": "compared", "hash": "hashed", "clone": "cloned"}
_STRUCTURAL |= dict.fromkeys(("sort", "sort_stable", "sorted", "compare"), "ordered")


def arrange(
    cx: Context,
    params: Mapping[str, Ty],
    args: list[Node],
    env: Env,
    span: SourceRange,
    *,
    receiver: Expr | None = None,
    defaults: Mapping[str, Node] | None = None,
    lenient: bool = False,
) -> tuple[list[Expr], list[Expr]]:
    """Statements to run first, and the arguments in the parameters' order. They are evaluated as written.

    `lenient` takes labels that the parameters lack by position, as upstream does for builtins.
    """
    given = {next(iter(params)): cx.expect(receiver, next(iter(params.values())))} if receiver and params else {}
    by_position = lenient and any(arg.value and arg.value not in params for arg in args)
    labels = {arg.value for arg in args if not by_position}
    free = iter([name for name in params if name not in labels and name not in given])
    for arg in args:
        name = next(free, None) if by_position or not arg.value else arg.value
        if name is None or name not in params or name in given:
            problem = f"`{name}` is given twice" if name in given else f"there is no parameter `{name}`"
            raise CompileError(problem if name else "one argument too many", arg.span)
        given[name] = cx.check(arg.kids[0], env, params[name])
        cx.wake()
    for name in [name for name in params if name not in given]:
        if not (default := (defaults or {}).get(name, ABSENT)):
            raise CompileError(f"`{name}` is missing", span)
        given[name] = cx.check(default, Env(VOID, Names(), depth=env.depth), params[name])
    statements: list[Expr] = []
    if list(given) != list(params):
        given = {name: cx.temporary(value, env, statements) for name, value in given.items()}
    return statements, [given[name] for name in params]


def _follow_hint(result: Ty, hint: Ty | None) -> None:
    """Let the wanted type flow into the arguments, where it cannot be wrong to."""
    if hint and name_of(result) and name_of(result) == name_of(hint):
        unify(result, hint)


def call_function(
    cx: Context, callee: Callee, node: Node, env: Env, hint: Ty | None, receiver: Expr | None = None
) -> Expr:
    decl, resolve = callee.decl, cx.catalogue.resolve
    params = {param.name: resolve(param.type, callee.bindings) for param in decl.params}
    if receiver and next(iter(params), "") != "self":
        raise CompileError(f"@{decl.name} takes no `self`; call it on its type", node.span)
    if not receiver:
        cx.catalogue.require_unchanging(callee, node.span)
    result = resolve(decl.result, callee.bindings)
    _follow_hint(result, hint)
    defaults = {param.name: param.default for param in decl.params}
    statements, args = arrange(cx, params, node.kids[1:], env, node.span, receiver=receiver, defaults=defaults)
    if callee.stem in cx.catalogue.changing:
        result = Type("tuple", (params["self"], result))
    return sequence(statements, Expr("call", result, node.span, callee, args))


def _call_changing(cx: Context, callee: Callee, receiver: Expr, node: Node, env: Env, hint: Ty | None) -> Expr:
    """Store the new `self` where the receiver came from. A receiver that no variable holds is changed and lost."""
    root = path_to(node.kids[0])[0]
    place = Place(cx, node.kids[0], env) if root.kind == "name" and env.find(root.value) else None
    statements = place.statements if place else []
    call = call_function(cx, callee, node, env, hint, place.value if place else receiver)
    both = cx.temporary(call, env, statements)
    if place:
        statements.append(place.store(select_field(cx, both, "0", node.span), node.span))
    return sequence(statements, select_field(cx, both, "1", node.span))


def construct(
    cx: Context, variant: tuple[TypeDecl, int], args: list[Node], span: SourceRange, env: Env, hint: Ty | None
) -> Expr:
    decl, tag = variant
    ty = cx.catalogue.fresh(decl)
    _follow_hint(ty, hint)
    fields = cx.catalogue.fields(ty, tag)
    if decl.name == "Result" and not args:
        args = [Node("arg", span, None, [Node("literal", span)])]
    statements, values = arrange(cx, fields, args, env, span, lenient=len(fields) == 1)
    return sequence(statements, Expr("record", ty, span, tag if decl.is_sum else NO_TAG, values))


def apply_closure(cx: Context, closure: Expr, node: Node, env: Env) -> Expr:
    args = node.kids[1:]
    ty = Type("fn", tuple(Unknown() for _ in range(len(args) + 1)))
    cx.wake()
    if not unify(closure.ty, ty):
        problem = (
            f"takes {plural(len(arguments_of(closure.ty)) - 1, 'argument')}"
            if name_of(closure.ty) == "fn"
            else "is no function"
        )
        raise CompileError(f"this `{spell(closure.ty)}` {problem}", closure.span)
    values = [cx.check(arg.kids[0], env, param) for arg, param in zip(args, ty.args, strict=False)]
    cx.wake()
    return Expr("apply", ty.args[-1], node.span, None, [closure, *values])


def named_type(cx: Context, node: Node, env: Env) -> Ty | None:
    """The type that a receiver names, as in `Point.new()` or `Shape.Circle`."""
    if node.kind != "name" or env.find(node.value) or node.value in cx.catalogue.module.constants:
        return None
    if ty := cx.callee.bindings.get(node.value) or cx.catalogue.named(node.value):
        return ty
    if node.value in REFUSED_TYPES:
        raise refuse(f"the type `{node.value}`", node.span)
    if cx.catalogue.is_trait(node.value) and node.value not in cx.catalogue.variants:
        raise refuse("calling a method through its trait", node.span)
    return None


def infer_method(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    name, span = node.value, node.span
    if owner := named_type(cx, node.kids[0], env):
        if callee := cx.catalogue.method(owner, name, span):
            return call_function(cx, callee, node, env, hint)
        if (variant := find_variant(cx, name, owner)) and variant[0].name == name_of(owner):
            return construct(cx, variant, node.kids[1:], span, env, hint)
        if name == "default" and len(node.kids) == 1:
            _follow_hint(owner, hint)
            return default_of(cx, owner, span)
        raise refuse(f"`{spell(owner)}.{name}`, which this file does not define", span)
    return call_method(cx, cx.infer(node.kids[0], env), node, env, hint)


def _builtin_comes_first(cx: Context, ty: Type, name: str) -> bool:
    """Built-in methods count as inherent. Generic code and a trait's default methods, though, mean the trait's."""
    caller = cx.callee
    if name not in method_names(ty.name) or caller.bindings.keys() - {"Self"}:
        return False
    return not any(caller.decl is method for methods in cx.catalogue.module.traits.values() for method in methods)


def call_method(cx: Context, receiver: Expr, node: Node, env: Env, hint: Ty | None) -> Expr:
    name, span, ty = node.value, node.span, cx.known(receiver)
    if ty.name == "Never":
        return receiver
    if not _builtin_comes_first(cx, ty, name) and (callee := cx.catalogue.method(ty, name, span)):
        if callee.stem in cx.catalogue.changing:
            return _call_changing(cx, callee, receiver, node, env, hint)
        return call_function(cx, callee, node, env, hint, receiver)
    fields = {} if cx.catalogue.is_sum(ty) else cx.catalogue.fields(ty)
    if name_of(fields.get(name)) == "fn":
        return apply_closure(cx, select_field(cx, receiver, name, span), node, env)
    if name == "eq":
        node = Node("method", span, "equals", node.kids)
    if len(node.kids) == 1:
        if name in ("to_str", "debug"):
            return to_text(cx, receiver, name)
        if name == "unwrap" and list(fields) == ["inner"]:
            return select_field(cx, receiver, "inner", span)
        if (name, ty.name) == ("len", "tuple"):
            return sequence([receiver], constant(len(ty.args), span))
        if (name, ty.name) == ("into", "str") and cx.catalogue.types["Error"] is ERROR:
            return Expr("record", Type("Error"), span, NO_TAG, [receiver])
        if (name, ty.name) == ("flatten", "list") and cx.known(Expr("", ty.args[0], span)).name != "list":
            return receiver
    if name in OPERATOR_METHODS and ty.name in ("int", "float") and len(node.kids) == 2:
        return combine(cx, OPERATOR_METHODS[name], receiver, cx.infer(node.kids[1].kids[0], env), span)
    if name == "join" and ty.name in ("list", "Iterator"):
        receiver = _with_printed_items(cx, receiver, env, span)
        ty = cx.known(receiver)
    return _builtin_method(cx, receiver, ty, node, env, hint)


def _with_printed_items(cx: Context, items: Expr, env: Env, span: SourceRange) -> Expr:
    """`join` can print primitives itself. Anything else is first mapped through its `to_str`."""
    cx.wake()
    item = Local("", arguments_of(items.ty)[0], depth=env.depth + 1)
    if name_of(item.ty) in ("int", "float", "bool", "str", "char"):
        return items
    decl = cx.catalogue.types.get(name_of(item.ty))
    declared = decl and decl in cx.catalogue.module.types
    if decl and declared and "Printable" not in decl.derives and not cx.catalogue.candidates(item.ty, "to_str"):
        raise CompileError(f"`{decl.name}` is not Printable, so it cannot be joined", span)
    text = to_text(cx, Expr("local", item.ty, span, item), "to_str")
    printer = Expr("lambda", Type("fn", (item.ty, STR)), span, Lambda([item], item.depth), [text])
    return builtin("map", Type(name_of(items.ty), (STR,)), span, items, printer)


def _builtin_method(cx: Context, receiver: Expr, ty: Type, node: Node, env: Env, hint: Ty | None) -> Expr:
    name, span = node.value, node.span
    if not (decl := builtin_method(ty.name, name)):
        if ty.name in cx.catalogue.types and ty.name not in PRELUDE_TYPES and cx.catalogue.types[ty.name] is not ERROR:
            raise CompileError(f"`{spell(ty)}` has no method `{name}`", span)
        raise refuse(f"a method `{name}` on `{spell(ty)}`", span)
    first, second = (*ty.args, Type("int"), VOID)[:2]
    bindings: dict[str, Ty] = {"Self": ty, "T": first, "V": second, "U": Unknown(), "Inner": Unknown()}
    bindings["Nested"] = first if name == "flatten" else Unknown()
    if name == "iter":
        bindings["Item"] = element_of(ty, span)
    params = {param.name: cx.catalogue.resolve(param.type, bindings) for param in decl.params}
    result = cx.catalogue.resolve(decl.result, bindings)
    statements, args = arrange(cx, params, node.kids[1:], env, span, receiver=receiver, lenient=True)
    if name in ("flatten", "flat_map") and ty.name != "Option":
        unify(bindings["Inner"], element_of(cx.known(Expr("", bindings["Nested"], span)), span))
    if name == "collect" and name_of(hint) == "Set" and ty.name == "Iterator":
        name, result = "__collect_set", Type("Set", (first,))
        require_plain(cx, first, "hashed", span)
    if name in _STRUCTURAL and ty.name not in ("str", "range"):
        require_plain(cx, first if name == "contains" else ty, _STRUCTURAL[name], span)
    return sequence(statements, builtin(name, result, span, *args))
