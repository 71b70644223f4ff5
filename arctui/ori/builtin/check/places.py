"""What can be assigned: a variable, or a field or element of one."""

from arctui.ir.model import SourceRange
from arctui.machine.plain import NO_TAG
from arctui.ori.builtin.check.context import Context, Env, builtin, sequence
from arctui.ori.builtin.check.core import Expr, Local
from arctui.ori.builtin.check.operators import index_into, index_of
from arctui.ori.builtin.check.types import VOID, arguments_of, name_of, spell
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax.tree import Node


def select_field(cx: Context, whole: Expr, name: str, span: SourceRange) -> Expr:
    ty = cx.known(whole)
    fields = {} if cx.catalogue.is_sum(ty) else cx.catalogue.fields(ty)
    if name not in fields:
        raise CompileError(f"`{spell(ty)}` has no field `{name}`", span)
    return Expr("field", fields[name], span, list(fields).index(name), [whole])


def path_to(node: Node) -> list[Node]:
    """For `x.f[i]`: `x`, `x.f` and `x.f[i]`."""
    path = [node]
    while path[-1].kind in ("field", "index"):
        path.append(path[-1].kids[0])
    return path[::-1]


class Place:
    """Storing to `x.f[i]` rebinds `x` to an updated copy. Each index is computed once, by `statements`."""

    def __init__(self, cx: Context, node: Node, env: Env) -> None:
        self._cx, self._env = cx, env
        root, *steps = path_to(node)
        self._local = _assignable(root, env)
        self.statements: list[Expr] = []
        self.value = Expr("local", self._local.ty, root.span, self._local)
        """What the place holds."""
        self._steps: list[tuple[Expr, Expr | int]] = []
        """Each container on the way, with the index or the field's number that is taken from it."""
        for step in steps:
            self.value = self._field(step) if step.kind == "field" else self._element(step)

    def _field(self, step: Node) -> Expr:
        field = select_field(self._cx, self.value, step.value, step.span)
        self._steps.append((self.value, field.value))
        return field

    def _element(self, step: Node) -> Expr:
        cx, whole = self._cx, self.value
        if cx.known(whole).name not in ("list", "map"):
            raise CompileError(f"an element of `{spell(whole.ty)}` cannot be assigned", step.span)
        index = cx.temporary(index_of(cx, whole, step.kids[1], self._env), self._env, self.statements)
        self._steps.append((whole, index))
        found = index_into(cx, whole, index, step.span)
        return builtin("unwrap", arguments_of(found.ty)[0], step.span, found) if name_of(whole.ty) == "map" else found

    def store(self, value: Expr, span: SourceRange) -> Expr:
        cx, value = self._cx, self._cx.expect(value, self.value.ty)
        statements: list[Expr] = []
        if self._steps:
            value = cx.temporary(value, self._env, statements)
        for whole, key in reversed(self._steps):
            if isinstance(key, Expr):
                value = builtin("updated", whole.ty, span, whole, key, value)
            else:
                whole = cx.temporary(whole, self._env, statements)
                fields = [select_field(cx, whole, name, span) for name in cx.catalogue.fields(whole.ty)]
                fields[key] = value
                value = Expr("record", whole.ty, span, NO_TAG, fields)
        return sequence(statements, Expr("assign", VOID, span, self._local, [value]))


def _assignable(node: Node, env: Env) -> Local:
    local = env.find(node.value) if node.kind == "name" else None
    if not isinstance(local, Local):
        raise CompileError("only a variable, or a field or element of one, can be assigned", node.span)
    if local.depth < env.depth:
        raise CompileError(f"`{local.name}` is captured by this lambda, so it cannot be assigned here", node.span)
    if not local.mutable:
        raise CompileError(f"`{local.name}` cannot be assigned; only a plain `let` can", node.span)
    return local
