"""Which function or builtin a call means."""

from collections import defaultdict
from collections.abc import Mapping

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.types import UNTYPED
from arctui.support.config import BuiltinEffect


class Linker:
    """Call sites may name a generic function and not its instance, and a user's name may be a builtin's too."""

    def __init__(self, functions: Mapping[str, Function], builtins: Mapping[str, BuiltinEffect] | None = None) -> None:
        """`builtins` are the user's own rows, which outrank the dialect's."""
        self.functions = functions
        self._builtins = builtins or {}
        self._candidates: dict[str, list[Function]] = defaultdict(list)
        for name, function in functions.items():
            self._candidates[function.dialect.called_as(name)].append(function)

    def resolve(self, call: ops.DirectCall, caller: Function) -> Function | BuiltinEffect | None:
        name = call.callee.name
        types = caller.types
        builtin = self._builtins.get(name)
        if builtin is None:
            receiver = types.get(call.args[0], UNTYPED) if call.args else UNTYPED
            builtin = caller.dialect.builtin_effect(name, receiver)
        named = self.functions.get(name)
        if named and not (builtin and call.args):
            return named
        for candidate in self._candidates.get(name, ()):
            if [param.ty for param in candidate.params] == [types.get(arg) for arg in call.args]:
                return candidate
        return builtin
