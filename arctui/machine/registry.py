"""Implementations of builtins, each under the key of the row that declares it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from arctui.ir.receivers import BuiltinKey, Receiver

_Result = TypeVar("_Result")


class Implementations(Generic[_Result]):
    """The machine checks operands against an implementation's annotations, so every parameter needs one."""

    def __init__(self, *parts: "Implementations[_Result]") -> None:
        self.by_key: dict[BuiltinKey, Callable[..., _Result]] = {}
        for part in parts:
            for (receiver, name), implementation in part.by_key.items():
                self.add(receiver, name, implementation)

    def add(self, receiver: Receiver, name: str, implementation: Callable[..., _Result]) -> None:
        assert (receiver, name) not in self.by_key, f"{name} on {receiver} is implemented twice"
        self.by_key[receiver, name] = implementation

    def of(
        self, receivers: Receiver | tuple[Receiver, ...], *names: str
    ) -> Callable[[Callable[..., _Result]], Callable[..., _Result]]:
        """A decorator, which adds a function under each of the names on each of the receivers."""
        each = receivers if isinstance(receivers, tuple) else (receivers,)

        def register(implementation: Callable[..., _Result]) -> Callable[..., _Result]:
            for receiver in each:
                for name in names:
                    self.add(receiver, name, implementation)
            return implementation

        return register
