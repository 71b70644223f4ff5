"""Turning values into text."""

import json
import re

from arctui.ir.model import SourceRange
from arctui.machine.printing import FORMAT_SPEC
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin, concatenate, constant
from arctui.ori.builtin.check.catalogue import PRELUDE_TYPES, Catalogue
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.overloads import call_with, is_plain, require_plain, user_method
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import NUMBERS, STR, Type, TypeName, name_of, settle
from arctui.ori.builtin.errors import refuse
from arctui.ori.builtin.syntax import tree
from arctui.ori.dialect.builtin_row import StructuralUse


def to_str(cx: Context, value: core.Expr) -> core.Expr:
    cx.wake()
    if name_of(value.ty) == TypeName.STR:
        return value
    return _as_text(cx, value, "to_str", StructuralUse.PRINTED)


def can_print(cx: Context, ty: Type, span: SourceRange) -> bool:
    return user_method(cx, ty, ["to_str"], span) is not None or is_plain(cx, ty, StructuralUse.PRINTED, span)


def to_debug(cx: Context, value: core.Expr) -> core.Expr:
    cx.wake()
    return _as_text(cx, value, "debug", StructuralUse.DEBUGGED)


def _as_text(cx: Context, value: core.Expr, method: str, use: StructuralUse) -> core.Expr:
    span = value.span
    if custom := user_method(cx, value.ty, [method], span):
        return cx.expect(call_with(cx, custom, span, value), STR)
    require_plain(cx, value.ty, use, span)

    def call() -> core.Expr:
        # IR values do not know the names of their variants and fields, so the call is told them.
        names = _declared_names(cx.catalogue, settle(value.ty))
        if not names:
            return builtin(method, STR, span, value)
        return builtin(method, STR, span, value, constant(json.dumps(names, separators=(",", ":")), span))

    return cx.defer_to_end(STR, span, call)


def _declared_names(catalogue: Catalogue, ty: Type) -> dict[str, list[list[str]]]:
    """The variants of each declared type in a value, each as its name and then the names of its fields."""
    held = {part.name for part in (ty, *catalogue.contained(ty))}
    names = {}
    for name in sorted(held):
        if name in catalogue.types and name not in PRELUDE_TYPES:
            names[name] = [[variant.name, *variant.fields] for variant in catalogue.types[name].variants]
    return names


def join_text(pieces: list[core.Expr], span: SourceRange) -> core.Expr:
    if not pieces:
        return constant("", span)
    return concatenate(pieces, span, pieces[0].ty)


def infer_template(cx: Context, node: tree.TemplateString, env: Env) -> core.Expr:
    pieces = []
    for part in node.parts:
        value = _hole(cx, part, env) if isinstance(part, tree.Hole) else constant(part.value, part.span)
        pieces.append(to_str(cx, value))
    return join_text(pieces, node.span)


def _hole(cx: Context, hole: tree.Hole, env: Env) -> core.Expr:
    value = cx.infer(hole.value, env)
    if not hole.spec:
        return value
    span = hole.value.span
    if not re.fullmatch(FORMAT_SPEC, hole.spec):
        raise refuse(f"the format `{hole.spec}`", span)
    if cx.type_of(value).name not in NUMBERS:
        value = to_str(cx, value)
    return builtin(f"ori_format_{name_of(value.ty)}", STR, span, value, constant(hole.spec, span))
