"""One call of a builtin, and the references that it is answerable for."""

from collections.abc import Generator, Sequence
from typing import TypeVar

from arctui.ir.types import VarType
from arctui.machine.heap import Heap
from arctui.machine.objects import ListObj, MapObj, SetObj, Value, is_counted

_Result = TypeVar("_Result")
_Value = TypeVar("_Value", bound=Value)
_Container = TypeVar("_Container", ListObj, MapObj, SetObj)

Resumable = Generator[tuple[Value, tuple[Value, ...]], Value, _Result]
"""A builtin that calls closures yields each closure with its borrowed arguments, and is sent the owned result."""
Pending = Resumable[Value]


class Activation:
    """A builtin borrows its arguments unless it `take`s them, so it obeys whatever marks the call site has.

    Whatever is still held when it ends, by returning or by a panic, is released.
    """

    __slots__ = ("args", "heap", "held", "in_place", "owned", "ty")

    def __init__(
        self, heap: Heap, args: Sequence[Value], spent: Sequence[int], ty: VarType, in_place: bool = False
    ) -> None:
        self.heap = heap
        self.args = args
        self.ty = ty
        """Of the result."""
        self.in_place = in_place
        """The compiler claimed that the receiver is unique, and emitted no check."""
        self.owned = [at for at in spent if is_counted(args[at])] if spent else []
        self.held: list[Value] = []

    def take(self, position: int) -> Value:
        """An argument, with a reference of the builtin's own."""
        if position in self.owned:
            self.owned.remove(position)
            return self.args[position]
        return self.heap.retain(self.args[position])

    def hold(self, value: _Value) -> _Value:
        self.held.append(value)
        return value

    def keep(self, value: _Value) -> _Value:
        """Stop holding a value, because it is being returned or stored."""
        at = len(self.held) - 1
        while self.held[at] is not value:
            at -= 1
        del self.held[at]
        return value

    def drop(self, value: Value) -> None:
        self.heap.release(self.keep(value))

    def owns_alone(self, position: int) -> bool:
        return position in self.owned and self.heap.is_unique(self.args[position])

    def writable(self, receiver: _Container) -> _Container:
        """The receiver to change: itself if this is its only reference, otherwise a copy."""
        heap = self.heap
        if self.owns_alone(0):
            self.owned.remove(0)
            return heap.succeed(receiver, receiver.alias())
        if self.in_place and heap.counting:
            raise heap.changed_while_shared(receiver)
        for child in receiver.children():
            heap.retain(child)
        return heap.new_container(receiver.copy())

    def finish(self, *, release_arguments: bool = True) -> None:
        for value in self.held:
            self.heap.release(value)
        if release_arguments:
            for position in self.owned:
                self.heap.release(self.args[position])
