"""One call of a builtin, and the references that it is answerable for."""

from collections.abc import Callable, Generator, Sequence

from arctui.ir.types import VarType
from arctui.machine.heap import Heap, Obj, is_counted
from arctui.machine.plain import Value

Steps = Generator[tuple[Value, tuple[Value, ...]], Value, Value]
"""A builtin that calls closures yields each closure with its borrowed arguments, and is sent the owned result."""
Builtin = Callable[..., Value]
Table = dict[str, Builtin]


class Call:
    """A builtin borrows its arguments unless it `take`s them, so it obeys whatever marks the call site has.

    Whatever is still held when it ends, by returning or by a panic, is released.
    """

    __slots__ = ("args", "heap", "held", "in_place", "owned", "ty")

    def __init__(
        self, heap: Heap, args: Sequence[Value], spent: Sequence[int], ty: VarType, in_place: bool = False
    ) -> None:
        """`in_place` says that the compiler claimed the receiver is unique, and emitted no check."""
        self.heap, self.args, self.ty, self.in_place = heap, args, ty, in_place
        self.owned = [at for at in spent if is_counted(args[at])]
        self.held: list[Value] = []

    def take(self, position: int) -> Value:
        """An argument, with a reference of the builtin's own."""
        if position in self.owned:
            self.owned.remove(position)
            return self.args[position]
        return self.heap.retain(self.args[position])

    def hold(self, value: Value) -> Value:
        self.held.append(value)
        return value

    def keep(self, value: Value) -> Value:
        """Stop holding a value, because it is being returned or stored."""
        at = len(self.held) - 1
        while self.held[at] is not value:
            at -= 1
        return self.held.pop(at)

    def drop(self, value: Value) -> None:
        self.heap.release(self.keep(value))

    def owns_alone(self, position: int) -> bool:
        return position in self.owned and self.heap.is_unique(self.args[position])

    def writable(self) -> Obj:
        """The receiver to change: itself if this is its only reference, otherwise a copy."""
        heap, old = self.heap, self.args[0]
        if self.owns_alone(0):
            return heap.succeed(self.take(0))
        if self.in_place and heap.counting:
            raise heap.fault("shared-mutation", old, f"changed in place while {old.count} references can see it")
        for child in old.children():
            heap.retain(child)
        return heap.new(old.kind, old.data.copy())

    def finish(self, *, release_arguments: bool = True) -> None:
        for value in self.held:
            self.heap.release(value)
        for position in self.owned if release_arguments else ():
            self.heap.release(self.args[position])


def named(table: Table, names: str) -> Callable[[Builtin], Builtin]:
    def register(builtin: Builtin) -> Builtin:
        table.update(dict.fromkeys(names.split(), builtin))
        return builtin

    return register
