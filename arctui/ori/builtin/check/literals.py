"""Tuple, list, map, struct and range literals."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from arctui.ir.vocabulary import NO_TAG
from arctui.machine.plain import MAX_INT, MIN_INT
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import concatenate, constant, sequence, temporary
from arctui.ori.builtin.check.calls import construct
from arctui.ori.builtin.check.catalogue import DeclaredVariant
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.indexing import select_field
from arctui.ori.builtin.check.overloads import require_plain
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import (
    INT,
    RANGE,
    Ty,
    Type,
    TypeName,
    arguments_of,
    is_known,
    name_of,
    unify,
    with_unknowns,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree
from arctui.ori.dialect.builtin_row import StructuralUse

Item = TypeVar("Item")


def _shaped(name: str, arity: int, hint: Ty | None) -> Type:
    """A type of a known shape, with whatever the hint says of its parts."""
    if hint and name_of(hint) == name and len(arguments_of(hint)) == arity:
        return Type(name, arguments_of(hint))
    return with_unknowns(name, arity)


def infer_tuple(cx: Context, node: tree.TupleLiteral, env: Env, hint: Ty | None) -> core.Expr:
    ty = _shaped(TypeName.TUPLE, len(node.items), hint)
    fields = [cx.check(item, env, wanted) for item, wanted in zip(node.items, ty.args, strict=True)]
    return core.MakeRecord(ty, node.span, NO_TAG, fields)


def infer_list(cx: Context, node: tree.ListLiteral, env: Env, hint: Ty | None) -> core.Expr:
    ty = _shaped(TypeName.LIST, 1, hint)

    def make(items: list[tree.Expr]) -> core.Expr:
        return core.MakeList(ty, node.span, [cx.check(item, env, ty.args[0]) for item in items])

    return concatenate(_pieces(cx, node.items, env, ty, make), node.span, ty)


def infer_map(cx: Context, node: tree.MapLiteral, env: Env, hint: Ty | None) -> core.Expr:
    ty = _shaped(TypeName.MAP, 2, hint)
    key_type, value_type = ty.args

    def make(entries: list[tree.MapEntry]) -> core.Expr:
        pairs = [(cx.check(entry.key, env, key_type), cx.check(entry.value, env, value_type)) for entry in entries]
        return core.MakeMap(ty, node.span, pairs)

    pieces = _pieces(cx, node.entries, env, ty, make)
    require_plain(cx, key_type, StructuralUse.HASHED, node.span)
    return concatenate(pieces, node.span, ty, "merge")


def _pieces(
    cx: Context, items: Sequence[Item | tree.Spread], env: Env, ty: Type, make: Callable[[list[Item]], core.Expr]
) -> list[core.Expr]:
    """Spreads cut a literal into pieces. `make` checks a run of plain items as a literal of its own."""
    pieces = []
    run: list[Item] = []
    for item in items:
        if not isinstance(item, tree.Spread):
            run.append(item)
            continue
        if run:
            pieces.append(make(run))
            run = []
        pieces.append(_spread(cx, item, env, ty))
    if run or not pieces:
        pieces.append(make(run))
    return pieces


def _spread(cx: Context, node: tree.Spread, env: Env, ty: Type) -> core.Expr:
    value = cx.infer(node.value, env, ty)
    if ty.name == TypeName.MAP and name_of(value.ty) in cx.catalogue.types:
        raise refuse("a struct literal that does not name its type", node.span)
    return cx.expect(value, ty)


def infer_struct(cx: Context, node: tree.StructLiteral, env: Env, hint: Ty | None) -> core.Expr:
    # The name may be `Self`, or a type parameter.
    bound = cx.callee.bindings.get(node.name)
    variant = cx.catalogue.struct_of(bound) if is_known(bound) else cx.catalogue.variant(node.name, hint, node.span)
    if variant is None:
        raise CompileError(f"there is no struct `{node.name}`", node.span)
    args = [field for field in node.fields if isinstance(field, tree.Argument)]
    if len(args) < len(node.fields) and not variant.owner.is_sum:
        value = _struct_with_spreads(cx, node, variant, env)
        if bound:
            unify(value.ty, bound)
        return value
    names = variant.field_names
    for field in node.fields:
        if isinstance(field, tree.Spread) or field.label not in names:
            raise _no_such_field(node, field)
    return construct(cx, variant, args, node.span, env, hint if bound is None else bound)


def _struct_with_spreads(cx: Context, node: tree.StructLiteral, variant: DeclaredVariant, env: Env) -> core.Expr:
    """Every part is evaluated, as written, and the last to give a field wins."""
    ty = variant.fresh_type()
    types = cx.catalogue.fields(ty)
    statements: list[core.Expr] = []
    values: dict[str, core.Expr] = {}
    for field in node.fields:
        if isinstance(field, tree.Spread):
            base = temporary(cx.check(field.value, env, ty), env.depth, statements)
            for name in types:
                values[name] = select_field(cx, base, name, field.span)
        elif field.label in types:
            values[field.label] = temporary(cx.check(field.value, env, types[field.label]), env.depth, statements)
        else:
            raise _no_such_field(node, field)
    return sequence(statements, core.MakeRecord(ty, node.span, NO_TAG, [values[name] for name in types]))


def _no_such_field(node: tree.StructLiteral, field: tree.Argument | tree.Spread) -> CompileError:
    return CompileError(f"`{node.name}` has no such field", field.span)


def infer_range(cx: Context, node: tree.RangeLiteral, env: Env) -> core.Expr:
    written_end = tree.Literal(node.span, _endless_bound(node.step)) if node.end is None else node.end
    start = cx.check(node.start, env, INT)
    end = cx.check(written_end, env, INT)
    step = cx.check(node.step, env, INT) if node.step else constant(1, node.span)
    return core.MakeRange(RANGE, node.span, start, end, step, node.inclusive)


def _endless_bound(step: tree.Expr | None) -> int:
    """The last integer in the direction of the step."""
    if step is None:
        return MAX_INT
    if not isinstance(step, tree.Literal):
        raise refuse("an endless range whose step is not a literal", step.span)
    falls = isinstance(step.value, int) and step.value < 0
    return MIN_INT if falls else MAX_INT
