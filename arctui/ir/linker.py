"""Which function or builtin a call means."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.types import UNTYPED
from arctui.support.config import BuiltinEffect


class Linker:
    """Call sites may name a generic function and not its instance, and a user's name may be a builtin's too."""

    def __init__(self, functions: Mapping[str, Function], builtins: Mapping[str, BuiltinEffect] | None = None) -> None:
        """`builtins` are the user's own rows, which outrank the dialect's."""
        self.functions = {name: _named(function, name) for name, function in functions.items()}
        """Each goes by its key, which tells namesakes apart."""
        self._builtins = builtins or {}
        self._namesakes: dict[str, list[Function]] = defaultdict(list)
        self._instances: dict[str, list[Function]] = defaultdict(list)
        for name, function in functions.items():
            self._namesakes[function.name].append(self.functions[name])
            called_as = function.dialect.called_as(name)
            if called_as != function.name:
                self._instances[called_as].append(self.functions[name])

    def resolve(self, call: ops.DirectCall, caller: Function) -> Function | BuiltinEffect | None:
        """None if the callee is not in view, or its arguments do not tell it from a namesake."""
        name = call.callee.name
        types = caller.types
        builtin = self._builtins.get(name)
        if builtin is None:
            receiver = types.get(call.args[0], UNTYPED) if call.args else UNTYPED
            builtin = caller.dialect.builtin_effect(name, receiver)
        candidates = self._namesakes.get(name)
        if not candidates:
            if builtin or name not in self._instances:
                return builtin
            candidates = self._instances[name]
        elif len(candidates) == 1 and not (builtin and call.args):
            return candidates[0]
        given = [types.get(arg) for arg in call.args]
        fitting = [candidate for candidate in candidates if [param.ty for param in candidate.params] == given]
        if not fitting:
            return builtin
        return fitting[0] if len(fitting) == 1 or name not in self._namesakes else None

    def has_namesakes(self, name: str) -> bool:
        return len(self._namesakes.get(name, ())) > 1


def _named(function: Function, name: str) -> Function:
    return function if function.name == name else replace(function, name=name)
