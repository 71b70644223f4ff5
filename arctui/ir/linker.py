"""Which function or builtin a call means."""

from collections.abc import Mapping

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.dialect import Dialect
from arctui.ir.model import Function
from arctui.ir.table import FunctionTable
from arctui.ir.types import UNTYPED
from arctui.support.config import BuiltinEffect


class _Index(Struct):
    """The keys of the functions that a name at a call site may mean."""

    namesakes: dict[str, list[str]] = {}
    instances: dict[str, list[str]] = {}


class Linker:
    """Call sites may name a generic function and not its instance, and a user's name may be a builtin's too."""

    def __init__(
        self, functions: Mapping[str, Function] | FunctionTable, builtins: Mapping[str, BuiltinEffect] | None = None
    ) -> None:
        """`builtins` are the user's own rows, which outrank the dialect's."""
        self.functions = functions if isinstance(functions, FunctionTable) else FunctionTable(functions)
        self._builtins = builtins or {}
        self._index: _Index | None = None

    def resolve(self, call: ops.DirectCall, caller: Function) -> Function | BuiltinEffect | None:
        """None if the callee is not in view, or its arguments do not tell it from a namesake."""
        name = call.callee.name
        types = caller.types
        builtin = self._builtins.get(name)
        if builtin is None:
            receiver = types.get(call.args[0], UNTYPED) if call.args else UNTYPED
            builtin = caller.dialect.builtin_effect(name, receiver)
        index = self._index or self._indexed(caller.dialect)
        keys = index.namesakes.get(name)
        if not keys:
            if builtin:
                return builtin
            return next(iter(self._fitting(index.instances.get(name, []), call, caller)), None)
        if len(keys) == 1 and not (builtin and call.args):
            return self.functions.find(keys[0]) or builtin
        fitting = self._fitting(keys, call, caller)
        if not fitting:
            return builtin
        return fitting[0] if len(fitting) == 1 else None

    def _fitting(self, keys: list[str], call: ops.DirectCall, caller: Function) -> list[Function]:
        given = [caller.types.get(arg) for arg in call.args]
        candidates = [self.functions.find(key) for key in keys]
        return [each for each in candidates if each and [param.ty for param in each.params] == given]

    def has_namesakes(self, name: str, dialect: Dialect) -> bool:
        return len((self._index or self._indexed(dialect)).namesakes.get(name, ())) > 1

    def _indexed(self, dialect: Dialect) -> _Index:
        index = _Index()
        for key in self.functions.names:
            printed = dialect.printed_name(key)
            index.namesakes.setdefault(printed, []).append(key)
            called_as = dialect.called_as(key)
            if called_as != printed:
                index.instances.setdefault(called_as, []).append(key)
        self._index = index
        return index
