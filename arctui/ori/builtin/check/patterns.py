"""Patterns, against the type of what they match."""

from collections.abc import Sequence
from typing import assert_never

from arctui.ir.model import SourceRange
from arctui.ir.vocabulary import NO_TAG
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import literal_type
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.coverage import TooIntricate, covers
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import SELF, Ty, TypeName, is_never, name_of, spell, unify, with_unknowns
from arctui.ori.builtin.errors import CompileError, ErrorKind
from arctui.ori.builtin.syntax import tree
from arctui.support.text import plural


def check_pattern(
    cx: Context, node: tree.Pattern, ty: Ty, env: Env, *, mutable: bool = False
) -> tuple[core.Pattern, Env]:
    checker = _PatternChecker(cx, env.depth, mutable)
    pattern = checker.check(node, ty)
    for local in checker.locals.values():
        env = env.declare(local)
    return pattern, env


def require_cover(cx: Context, patterns: list[core.Pattern], span: SourceRange, complaint: str) -> None:
    try:
        if not covers(patterns, cx.catalogue):
            raise CompileError(complaint, span, ErrorKind.MISSING_CASE)
    except TooIntricate:
        raise CompileError("these patterns are too intricate to check for missing cases", span) from None


def _require_shape(ty: Ty, shape: Ty, span: SourceRange) -> None:
    if not is_never(ty) and not unify(ty, shape):
        raise CompileError(
            f"this pattern matches `{spell(shape)}`, but the value is `{spell(ty)}`", span, ErrorKind.TYPE_MISMATCH
        )


def _literal_value(node: tree.Literal, ty: Ty) -> tree.ConstantValue:
    _require_shape(ty, literal_type(node.value), node.span)
    return node.value


class _PatternChecker:
    def __init__(self, cx: Context, depth: int, mutable: bool) -> None:
        self._cx = cx
        self._depth = depth
        self._mutable = mutable
        self.locals: dict[str, core.Local] = {}
        self._bound: set[str] = set()
        """The names bound so far, in this one of any alternatives."""

    def check(self, node: tree.Pattern, ty: Ty) -> core.Pattern:  # noqa: C901
        match node:
            case tree.NamePattern():
                return self._name(node, ty)
            case tree.VariantPattern():
                return self._record(node.name, node.fields, ty, node.span, partial=False)
            case tree.Wildcard():
                return core.Wildcard(ty)
            case tree.Literal():
                return core.ConstantPattern(ty, _literal_value(node, ty))
            case tree.TuplePattern():
                return self._tuple(node, ty)
            case tree.StructPattern():
                return self._record(node.name, node.fields, ty, node.span, partial=True)
            case tree.ListPattern():
                return self._list(node, ty)
            case tree.OrPattern():
                return self._either(node, ty)
            case tree.RangePattern():
                return core.RangePattern(
                    ty, _literal_value(node.low, ty), _literal_value(node.high, ty), node.inclusive
                )
            case tree.AtPattern():
                return core.BindPattern(ty, self._local(node.name, ty, node.span), self.check(node.pattern, ty))
            case _:
                assert_never(node)

    def _name(self, node: tree.NamePattern, ty: Ty) -> core.Pattern:
        if not node.fixed and node.name[0].isupper() and self._is_variant(node, ty):
            return self._record(node.name, (), ty, node.span, partial=False)
        return core.BindPattern(ty, self._local(node.name, ty, node.span, fixed=node.fixed), core.Wildcard(ty))

    def _is_variant(self, node: tree.NamePattern, ty: Ty) -> bool:
        self._cx.wake()
        return self._cx.catalogue.variant(node.name, ty, node.span) is not None

    def _local(self, name: str, ty: Ty, span: SourceRange, *, fixed: bool = False) -> core.Local:
        if name in self._bound:
            raise CompileError(f"`{name}` is bound twice in this pattern", span)
        self._bound.add(name)
        if name not in self.locals:
            self.locals[name] = core.Local(name, ty, mutable=self._mutable and not fixed, depth=self._depth)
        local = self.locals[name]
        _require_shape(ty, local.ty, span)
        return local

    def _tuple(self, node: tree.TuplePattern, ty: Ty) -> core.Pattern:
        shape = with_unknowns(TypeName.TUPLE, len(node.items))
        _require_shape(ty, shape, node.span)
        fields = [self.check(item, part) for item, part in zip(node.items, shape.args, strict=True)]
        return core.RecordPattern(shape, NO_TAG, fields)

    def _list(self, node: tree.ListPattern, ty: Ty) -> core.Pattern:
        shape = with_unknowns(TypeName.LIST, 1)
        _require_shape(ty, shape, node.span)
        if len([item for item in node.items if isinstance(item, tree.Rest)]) > 1:
            raise CompileError("a list pattern has one `..` at most", node.span)
        first = []
        rest = None
        last = []
        for item in node.items:
            if isinstance(item, tree.Rest):
                rest = self._rest(item, shape)
            elif rest is None:
                first.append(self.check(item, shape.args[0]))
            else:
                last.append(self.check(item, shape.args[0]))
        return core.ListPattern(shape, first, rest, last)

    def _rest(self, node: tree.Rest, ty: Ty) -> core.Pattern:
        if node.name is None:
            return core.Wildcard(ty)
        return core.BindPattern(ty, self._local(node.name, ty, node.span), core.Wildcard(ty))

    def _either(self, node: tree.OrPattern, ty: Ty) -> core.Pattern:
        before = self._bound
        options = []
        bound = []
        for option in node.options:
            self._bound = set(before)
            options.append(self.check(option, ty))
            bound.append(self._bound)
        if any(names != bound[0] for names in bound):
            raise CompileError("every alternative must bind the same names", node.span)
        return core.OrPattern(ty, options)

    def _record(
        self, name: str | None, given: Sequence[tree.FieldPattern], ty: Ty, span: SourceRange, *, partial: bool
    ) -> core.Pattern:
        """Fields may be left out of a `partial` pattern, and of any that has a label."""
        catalogue = self._cx.catalogue
        self._cx.wake()
        if name is None or name == SELF:
            name = name_of(ty)
            variant = catalogue.struct_of(ty)
        else:
            variant = catalogue.variant(name, ty, span)
        if variant is None:
            raise CompileError(f"there is no struct or variant `{name if name else spell(ty)}`", span)
        shape = variant.fresh_type()
        _require_shape(ty, shape, span)
        types = catalogue.fields(shape, variant.position)
        if not partial and len(given) != len(types) and not any(field.label for field in given):
            raise CompileError(f"`{name}` has {plural(len(types), 'field')}", span)
        patterns: dict[str, core.Pattern] = {label: core.Wildcard(part) for label, part in types.items()}
        by_position = dict(enumerate(types))
        for position, field in enumerate(given):
            label = by_position.get(position) if field.label is None else field.label
            if label is None or label not in types:
                raise CompileError(f"`{name}` has no such field", field.span)
            patterns[label] = self.check(field.pattern, types[label])
        return core.RecordPattern(shape, variant.tag, list(patterns.values()))
