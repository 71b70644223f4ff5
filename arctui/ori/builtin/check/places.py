"""What can be assigned: a variable, or a field or element of one."""

from typing import assert_never

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ir.vocabulary import NO_TAG
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin, read, sequence, temporary
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.indexing import index_into, infer_key, select_field
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import VOID, TypeName, spell
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax import tree

Selector = tree.FieldAccess | tree.Index


def split_path(node: tree.Expr) -> tuple[tree.Expr, list[Selector]]:
    """For `x.f[i]`: `x`, and then `x.f` and `x.f[i]`."""
    accesses: list[Selector] = []
    while isinstance(node, Selector):
        accesses.append(node)
        node = node.whole
    accesses.reverse()
    return node, accesses


class _Element(Struct):
    whole: core.Expr
    key: core.Expr


class Assignable:
    """Storing to `x.f[i]` rebinds `x` to an updated copy. Each index is computed once, by `statements`."""

    def __init__(self, cx: Context, node: tree.Expr, env: Env) -> None:
        self._cx = cx
        self._env = env
        root, accesses = split_path(node)
        self._local = _mutable_local(root, env)
        self.statements: list[core.Expr] = []
        self.value: core.Expr = read(self._local, root.span)
        """What it holds now."""
        self._path: list[core.Field | _Element] = []
        """The way from the variable to the value."""
        for access in accesses:
            match access:
                case tree.FieldAccess():
                    self._enter_field(access)
                case tree.Index():
                    self._enter_element(access)
                case _:
                    assert_never(access)

    def _enter_field(self, access: tree.FieldAccess) -> None:
        field = select_field(self._cx, self.value, access.name, access.span)
        self._path.append(field)
        self.value = field

    def _enter_element(self, access: tree.Index) -> None:
        whole = self.value
        ty = self._cx.type_of(whole)
        if ty.name not in (TypeName.LIST, TypeName.MAP):
            raise CompileError(f"an element of `{spell(ty)}` cannot be assigned", access.span)
        key = temporary(infer_key(self._cx, whole, access.index, self._env), self._env.depth, self.statements)
        self._path.append(_Element(whole, key))
        self.value = index_into(self._cx, whole, key, access.span)
        if ty.name == TypeName.MAP:
            self.value = builtin("unwrap", ty.args[1], access.span, self.value)

    def store(self, value: core.Expr, span: SourceRange) -> core.Expr:
        cx = self._cx
        cx.expect(value, self.value.ty)
        statements: list[core.Expr] = []
        if self._path:
            value = temporary(value, self._env.depth, statements)
        for part in reversed(self._path):
            if isinstance(part, _Element):
                value = builtin("updated", part.whole.ty, span, part.whole, part.key, value)
            else:
                whole = temporary(part.whole, self._env.depth, statements)
                fields: list[core.Expr] = [
                    select_field(cx, whole, name, span) for name in cx.catalogue.fields(whole.ty)
                ]
                fields[part.position] = value
                value = core.MakeRecord(whole.ty, span, NO_TAG, fields)
        return sequence(statements, core.Assign(VOID, span, self._local, value))


def _mutable_local(node: tree.Expr, env: Env) -> core.Local:
    local = env.find(node.name) if isinstance(node, tree.Name) else None
    if not isinstance(local, core.Local):
        raise CompileError("only a variable, or a field or element of one, can be assigned", node.span)
    if local.depth < env.depth:
        raise CompileError(f"`{local.name}` is captured by this lambda, so it cannot be assigned here", node.span)
    if not local.mutable:
        raise CompileError(f"`{local.name}` cannot be assigned; only a plain `let` can", node.span)
    return local
