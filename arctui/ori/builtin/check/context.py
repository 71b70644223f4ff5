"""The state that inference carries through one function."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir.model import SourceRange
from arctui.machine.plain import Char
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.core import Callee, Expr, Local, Loop, Pattern
from arctui.ori.builtin.check.types import (
    BOOL,
    CHAR,
    FLOAT,
    INT,
    STR,
    VOID,
    Ty,
    Type,
    Unknown,
    name_of,
    shallow,
    spell,
    unify,
)
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax.tree import Node

if TYPE_CHECKING:
    from arctui.ori.builtin.check.lambdas import Template

MAX_NODES = 200_000
_CONSTANT_TYPES = {int: INT, float: FLOAT, bool: BOOL, str: STR, Char: CHAR, type(None): VOID}


class TypeNotKnown(CompileError):
    pass


class Names:
    """A scope. A lookup sees only earlier declarations, so a lambda can be checked later than it is written."""

    def __init__(self, outer: "tuple[Names, int] | None" = None) -> None:
        self.outer = outer
        self.declared: dict[str, list[tuple[int, Local | Template]]] = {}
        self.count = 0


class Env(Struct, frozen=True):
    result: Ty
    names: Names
    visible: int = 0
    """How many of the scope's declarations come before this point."""
    loops: tuple[Loop, ...] = ()
    depth: int = 0
    length: Expr | None = None
    """What `#` stands for."""
    attempt: Loop | None = None
    """What `?` leaves, if not the function."""

    def inner(self, **changes: object) -> "Env":
        return replace(self, names=Names((self.names, self.visible)), visible=0, **changes)

    def declare(self, name: str, meaning: "Local | Template") -> "Env":
        env = self if self.visible == self.names.count else self.inner()
        env.names.declared.setdefault(name, []).append((env.visible, meaning))
        env.names.count += 1
        return replace(env, visible=env.visible + 1)

    def find(self, name: str) -> "Local | Template | None":
        scope: tuple[Names, int] | None = self.names, self.visible
        while scope:
            for position, meaning in reversed(scope[0].declared.get(name, ())):
                if position < scope[1]:
                    return meaning
            scope = scope[0].outer
        return None


class Context:
    def __init__(
        self, catalogue: Catalogue, callee: Callee, infer: "Callable[[Context, Node, Env, Ty | None], Expr]"
    ) -> None:
        self.catalogue, self.callee, self._infer = catalogue, callee, infer
        self.postponed: list[tuple[list[Ty], Callable[[], object]]] = []
        """Work that is waiting for some types to be known."""
        self.last_checks: list[Callable[[], object]] = []
        """Work for when every type is known."""
        self.templates: list[Template] = []
        self.assigned = {node.kids[0].value for node in callee.decl.body.walk() if node.kind == "assign"}
        self.constants_open: set[str] = set()
        self.visited = 0
        self.rehearsing = False
        """Whether what is being checked is only searched for errors, and gives no code."""

    def infer(self, node: Node, env: Env, hint: Ty | None = None) -> Expr:
        """`hint` is the type that the surroundings want. It guides inference and is not enforced."""
        self.count_node(node.span)
        return self._infer(self, node, env, hint)

    def count_node(self, span: SourceRange) -> None:
        self.visited += 1
        if self.visited > MAX_NODES:
            raise CompileError(f"this function expands past the limit of {MAX_NODES:,} expressions", span)

    def check(self, node: Node, env: Env, ty: Ty) -> Expr:
        return self.expect(self.infer(node, env, ty), ty)

    def expect(self, expr: Expr, ty: Ty) -> Expr:
        if name_of(expr.ty) != "Never" and not unify(expr.ty, ty):
            while expr.kind == "block":
                expr = expr.kids[-1]
            raise CompileError(f"expected `{spell(ty)}`, found `{spell(expr.ty)}`", expr.span)
        return expr

    def resolve(self, node: Node) -> Ty:
        return self.catalogue.resolve(node, self.callee.bindings)

    def postpone(self, needs: list[Ty], work: Callable[[], object]) -> None:
        if all(map(name_of, needs)):
            work()
        else:
            self.postponed.append((needs, work))

    def wake(self, *, force: bool = False) -> None:
        """Do the postponed work that can now be done; with `force`, the oldest even if it cannot."""
        while self.postponed:
            ready = next((at for at, (needs, _) in enumerate(self.postponed) if all(map(name_of, needs))), None)
            if ready is None and not force:
                return
            force = False
            _, work = self.postponed.pop(ready or 0)
            work()

    def drain(self) -> None:
        while self.postponed:
            self.wake(force=True)

    def known(self, expr: Expr) -> Type:
        """The type of an expression whose outer shape must be known by now."""
        while self.postponed and not name_of(expr.ty):
            self.wake(force=True)
        if isinstance(ty := shallow(expr.ty), Unknown):
            raise TypeNotKnown("the type of this is not known here; annotate it", expr.span)
        return ty

    def temporary(self, value: Expr, env: Env, statements: list[Expr]) -> Expr:
        """A name for a value, which `statements` then computes once."""
        if value.kind == "const":
            return value
        local = Local("", value.ty, depth=env.depth)
        statements.append(bind(local, value))
        return Expr("local", value.ty, value.span, local)


def constant(value: object, span: SourceRange) -> Expr:
    return Expr("const", _CONSTANT_TYPES[type(value)], span, value)


def builtin(name: str, ty: Ty, span: SourceRange, *args: Expr) -> Expr:
    return Expr("builtin", ty, span, name, list(args))


def bind(local: Local, value: Expr) -> Expr:
    return Expr("let", VOID, value.span, Pattern("bind", local.ty, local, [Pattern("any", local.ty)]), [value])


def sequence(statements: list[Expr], result: Expr) -> Expr:
    return Expr("block", result.ty, result.span, None, [*statements, result]) if statements else result
