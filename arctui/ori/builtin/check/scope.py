"""What an expression can see from where it stands."""

from msgspec import Struct
from msgspec.structs import replace

from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.types import VOID, Ty
from arctui.ori.builtin.syntax import tree


class LambdaCopy(Struct):
    use: core.Deferred
    """Will read the local that holds this copy, or an equal one."""
    closure: core.Lambda


class GenericLambda(Struct, eq=False):
    """`let id = x -> x` may be used at several types, so each use gets a copy; equal copies are merged at the end."""

    name: str
    node: tree.Lambda
    env: "Env"
    binding: core.Deferred
    """Stands where the `let` did, and will bind the copies that are kept."""
    copies: list[LambdaCopy] = []


Meaning = core.Local | GenericLambda


class _Scope(Struct, eq=False):
    """A lookup sees only earlier declarations, so a lambda can be checked later than it is written."""

    outer: "Env | None" = None
    declared: dict[str, list[tuple[int, Meaning]]] = {}
    """Each meaning, with how many declarations came before it."""
    count: int = 0


class Env(Struct, frozen=True):
    result: Ty
    """What `?` must give."""
    scope: _Scope
    visible: int = 0
    """How many of the scope's declarations come before this point."""
    loops: tuple[core.LoopTarget, ...] = ()
    depth: int = 0
    """How many lambdas enclose this point."""
    length: core.Expr | None = None
    """What `#` stands for."""
    attempt: core.LoopTarget | None = None
    """What `?` leaves, if not the function."""

    @staticmethod
    def of_function(result: Ty) -> "Env":
        return Env(result, _Scope())

    def detached(self) -> "Env":
        """For a constant or a default argument, whose code goes here but which sees nothing from here."""
        return Env(VOID, _Scope(), depth=self.depth)

    def inner(self) -> "Env":
        return replace(self, scope=_Scope(self), visible=0)

    def inside_loop(self, loop: core.LoopTarget) -> "Env":
        return replace(self.inner(), loops=(*self.loops, loop))

    def inside_index(self, length: core.Expr | None) -> "Env":
        return replace(self.inner(), length=length)

    def inside_attempt(self, attempt: core.LoopTarget) -> "Env":
        return replace(self.inner(), result=attempt.carries, attempt=attempt)

    def inside_lambda(self, result: Ty) -> "Env":
        return Env(result, _Scope(self), depth=self.depth + 1)

    def declare(self, meaning: Meaning) -> "Env":
        env = self if self.visible == self.scope.count else self.inner()
        env.scope.declared.setdefault(meaning.name, []).append((env.visible, meaning))
        env.scope.count += 1
        return replace(env, visible=env.visible + 1)

    def find(self, name: str) -> Meaning | None:
        env: Env | None = self
        while env is not None:
            for position, meaning in reversed(env.scope.declared.get(name, ())):
                if position < env.visible:
                    return meaning
            env = env.scope.outer
        return None
