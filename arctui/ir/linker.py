"""Which function or builtin a call means."""

from collections import defaultdict
from collections.abc import Mapping

from arctui.ir.effects import builtin_effect
from arctui.ir.model import Function, Instr
from arctui.support.config import BuiltinEffect


class Linker:
    """Call sites name a generic function without its instance suffix, and a user's name may be a builtin's too."""

    def __init__(self, functions: Mapping[str, Function], builtins: Mapping[str, BuiltinEffect] | None = None) -> None:
        self.functions, self._builtins = functions, builtins
        self._by_stem: dict[str, list[Function]] = defaultdict(list)
        for name, function in functions.items():
            self._by_stem[name.partition("$m$")[0]].append(function)

    def resolve(self, call: Instr, caller: Function) -> Function | BuiltinEffect | None:
        types = caller.types
        builtin = builtin_effect(call.name, types.get(call.args[0], "") if call.args else "", self._builtins)
        named = self.functions.get(call.name)
        if named and not (builtin and call.args):
            return named
        for candidate in self._by_stem.get(call.name, ()):
            if [param.ty for param in candidate.params] == [types.get(arg) for arg in call.args]:
                return candidate
        return builtin
