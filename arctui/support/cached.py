"""A property that is worked out once."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

T = TypeVar("T")


class cached(Generic[T]):
    """As `functools.cached_property`, less the lock that makes it three times as slow in Python 3.11.

    Two threads may both work the value out, so doing that must have no effect.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self._name = compute.__name__
        self.__doc__ = compute.__doc__

    if TYPE_CHECKING:

        def __set__(self, instance: object, value: T) -> None:
            """Assigning gives it a value that was worked out elsewhere."""

    def __get__(self, instance: object, _owner: type | None = None) -> T:
        if instance is None:
            raise AttributeError(self._name)
        value = instance.__dict__[self._name] = self._compute(instance)
        return value
