"""Following one value through a function."""

from functools import cached_property

from arctui.analysis.aliases import Aliases
from arctui.ir import ops


class FollowedValue:
    def __init__(self, aliases: Aliases, var: int) -> None:
        self.function = aliases.function
        self.var = var
        self.names = set(aliases.same(var))
        self.root = aliases.root(var)
        self.merged = aliases.reached(var) - self.names
        """Variables that hold the value on some paths only."""
        self.views = aliases.views(var)

    @cached_property
    def rows(self) -> list[int]:
        """Every row that defines, uses or counts it."""
        related = self.names | self.merged
        return [row for row in range(len(self.function.rows)) if not related.isdisjoint(self.function.vars_at(row))]

    @property
    def rc_rows(self) -> list[int]:
        return [row for row in self.rows if isinstance(self.function.rows[row], ops.RcOp)]
