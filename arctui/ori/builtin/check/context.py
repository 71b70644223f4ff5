"""The state that inference carries through one function."""

from collections.abc import Callable, Sequence
from functools import cached_property

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.scope import Env, GenericLambda
from arctui.ori.builtin.check.types import Ty, Type, Unsolved, is_known, is_never, shallow, spell, unify
from arctui.ori.builtin.errors import CompileError, ErrorKind
from arctui.ori.builtin.syntax import tree

MAX_NODES = 200_000
Work = Callable[[], None]


class TypeNotKnown(CompileError):
    pass


class _Postponed(Struct):
    needs: Sequence[Ty]
    work: Work

    @property
    def is_ready(self) -> bool:
        return all(map(is_known, self.needs))


class Context:
    def __init__(
        self,
        catalogue: Catalogue,
        callee: core.Callee,
        infer: "Callable[[Context, tree.Expr, Env, Ty | None], core.Expr]",
    ) -> None:
        assert callee.decl.body, "the catalogue refuses an impl that leaves a method with no body"
        self.catalogue = catalogue
        self.callee = callee
        self.body = callee.decl.body
        self._infer = infer
        self._visited = 0
        self.postponed: list[_Postponed] = []
        """Work that is waiting for some types to be known."""
        self.last_checks: list[Work] = []
        """Work for when every type is known."""
        self.generic_lambdas: list[GenericLambda] = []
        self.constants_open: set[SourceRange] = set()
        self.rehearsing = False
        """Whether what is being checked is only searched for errors, and gives no code."""

    @cached_property
    def assigned_names(self) -> set[str]:
        """The variables that the function assigns as a whole, anywhere."""
        targets = (node.target for node in tree.walk(self.body) if isinstance(node, tree.Assign))
        return {target.name for target in targets if isinstance(target, tree.Name)}

    def infer(self, node: tree.Expr, env: Env, hint: Ty | None = None) -> core.Expr:
        """`hint` is the type that the surroundings want. It guides inference and is not enforced."""
        self.count_node(node.span)
        return self._infer(self, node, env, hint)

    def count_node(self, span: SourceRange) -> None:
        self._visited += 1
        if self._visited > MAX_NODES:
            raise CompileError(f"this function expands past the limit of {MAX_NODES:,} expressions", span)

    def check(self, node: tree.Expr, env: Env, ty: Ty) -> core.Expr:
        return self.expect(self.infer(node, env, ty), ty)

    def expect(self, expr: core.Expr, ty: Ty) -> core.Expr:
        if is_never(expr.ty) or unify(expr.ty, ty):
            return expr
        while isinstance(expr, core.Block):
            expr = expr.result
        raise CompileError(f"expected `{spell(ty)}`, found `{spell(expr.ty)}`", expr.span, ErrorKind.TYPE_MISMATCH)

    def resolve(self, written: tree.TypeExpr | None) -> Ty:
        """A type that is not written is left to inference."""
        if written is None:
            return Unsolved()
        return self.catalogue.resolve(written, self.callee.bindings)

    def defer(self, ty: Ty, span: SourceRange, needs: Sequence[Ty], build: Callable[[], core.Expr]) -> core.Deferred:
        """An expression that is built as soon as some types are known, which may be at once."""
        deferred = core.Deferred(ty, span)
        waiting = _Postponed(needs, lambda: deferred.resolve(build()))
        if waiting.is_ready:
            waiting.work()
        else:
            self.postponed.append(waiting)
        return deferred

    def defer_to_end(self, ty: Ty, span: SourceRange, build: Callable[[], core.Expr]) -> core.Deferred:
        """An expression that is built once every type is known."""
        deferred = core.Deferred(ty, span)
        self.last_checks.append(lambda: deferred.resolve(build()))
        return deferred

    def wake(self) -> None:
        """Do the postponed work that can now be done."""
        while self.postponed:
            ready = self._first_ready()
            if ready is None:
                return
            self.postponed.pop(ready).work()

    def _first_ready(self) -> int | None:
        for position, waiting in enumerate(self.postponed):
            if waiting.is_ready:
                return position
        return None

    def _force(self) -> None:
        """Like `wake`, but if nothing can be done, start with the oldest work all the same."""
        if self._first_ready() is None:
            self.postponed.pop(0).work()
        self.wake()

    def drain(self) -> None:
        while self.postponed:
            self._force()

    def known(self, ty: Ty, span: SourceRange) -> Type:
        """A type whose outer shape must be known by now."""
        while self.postponed and not is_known(ty):
            self._force()
        found = shallow(ty)
        if isinstance(found, Unsolved):
            raise TypeNotKnown("the type of this is not known here; annotate it", span)
        return found

    def type_of(self, expr: core.Expr) -> Type:
        return self.known(expr.ty, expr.span)
