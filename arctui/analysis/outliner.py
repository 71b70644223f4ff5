"""Follow a program's functions, each after those that it calls, and each only when it is needed."""

from collections.abc import Callable, Iterator

from arctui.analysis.object_flow import Flow
from arctui.analysis.outline import Copy, Outline, empty_outline
from arctui.analysis.scope import Scope
from arctui.analysis.structure import check_structure
from arctui.ir import ops
from arctui.ir.model import Function


class Outliner:
    def __init__(self, scope: Scope, is_counted: Callable[[str], bool], imports: "Outliner | None" = None) -> None:
        """`is_counted` says whether a function has its RC ops."""
        self._scope = scope
        self._is_counted = is_counted
        self._imports = imports
        self._outlines: dict[str, Outline | None] = {}
        self._copies: dict[str, list[Copy]] = {}

    def copies_in(self, name: str) -> list[Copy]:
        """Those that the function makes certain, in itself or in what it calls."""
        self.of(name)
        return self._copies.get(name, [])

    def of(self, name: str) -> Outline | None:
        """None if its IR is not at hand, or cannot be followed."""
        if name not in self._scope.functions.names:
            return self._imports.of(name) if self._imports else None
        if name not in self._outlines:
            self._follow_from(name)
        return self._outlines[name]

    def _follow_from(self, root: str) -> None:
        stack = [(root, self._begin(root))]
        while stack:
            name, callees = stack[-1]
            callee = next(callees, None)
            if callee is None:
                stack.pop()
                self._follow(name)
            elif callee not in self._outlines and callee in self._scope.functions.names:
                stack.append((callee, self._begin(callee)))

    def _begin(self, name: str) -> Iterator[str]:
        """Returns the names that it mentions."""
        scope = self._scope
        function = scope.functions.find(name)
        if not function or not self._is_counted(name) or check_structure(function, scope.aliases(name).order, scope):
            self._outlines[name] = None
            return iter(())
        self._outlines[name] = empty_outline(function)
        return _mentioned_in(function)

    def _follow(self, name: str) -> None:
        if outline := self._outlines[name]:
            flow = Flow(self._scope.aliases(name), self._scope, outline, self.of)
            self._copies[name] = flow.copies
            flow.run()


def _mentioned_in(function: Function) -> Iterator[str]:
    for _, instr in function.instrs:
        if isinstance(instr, ops.Apply | ops.PartialApply):
            yield instr.callee.name
        elif type(instr) is ops.Literal:
            yield instr.spelling
