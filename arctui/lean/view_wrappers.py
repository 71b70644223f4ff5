"""The fault that Lean's compiler puts into the closure wrapper of every primitive that returns a view."""

import re
from collections.abc import Iterable

from arctui.captures.model import History
from arctui.lean.dialect.library import VIEWS
from arctui.lean.dialect.names import wrapper_of

_WRAPPERS = frozenset(map(wrapper_of, VIEWS))
_CLOSURE = re.compile(rf":= pap ({'|'.join(map(re.escape, sorted(_WRAPPERS)))})[ ;]")
_NO_CLOSURE = "that harms only a closure of this wrapper, and none of this code makes one"


class ViewWrappers:
    """Their faults are notes until some code makes a closure of one."""

    def __init__(self) -> None:
        self._met: dict[str, History] = {}

    def read(self, functions: Iterable[History], text: str) -> None:
        """`text` has the IR of the functions. A module must come after its imports."""
        for history in functions:
            if history.name in _WRAPPERS:
                history.out_of_reach = _NO_CLOSURE
                self._met[history.name] = history
        for name in self._met.keys() & _CLOSURE.findall(text):
            self._met[name].out_of_reach = ""
