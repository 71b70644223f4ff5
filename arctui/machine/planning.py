"""What the machine works out about one function before it runs a row, so that it follows the checker's rules."""

from collections.abc import Collection
from functools import cached_property

from arctui.analysis.aliases import Aliases
from arctui.analysis.conduct import Conduct, Takings
from arctui.analysis.placeholders import Holes, holes_of
from arctui.ir import ops
from arctui.ir.effects import is_list_add
from arctui.ir.model import Function
from arctui.ir.types import VarType
from arctui.machine.errors import unsupported
from arctui.machine.operations import Setting


class Plan:
    def __init__(self, function: Function, conduct: Conduct) -> None:
        self.function = function
        self._conduct = conduct
        self._scope = conduct.scope

    @cached_property
    def _aliases(self) -> Aliases:
        return self._scope.aliases_of(self.function)

    @cached_property
    def takings(self) -> Takings:
        return Takings(self._aliases, self._conduct)

    @cached_property
    def _holes(self) -> Holes:
        return holes_of(self._aliases)

    @cached_property
    def landings(self) -> dict[int, int]:
        """The block that a panic at each row goes to, where no terminator names it."""
        edges = self._conduct.hidden_edges(self._aliases)
        if edges and edges.unplaced:
            raise unsupported(f"the IR of @{self.function.name} does not show which handler this panic reaches")
        return edges.landings if edges else {}

    def setting(self, instr: ops.Instr, row: int) -> Setting:
        if is_list_add(instr):
            return Setting(spent=self.takings.by_operator(instr))
        if type(instr) is ops.Set:
            return Setting(fills_hole=row in self._holes.filled)
        if type(instr) is ops.SetTag:
            return Setting(payload=self._payload_after(instr, row))
        if isinstance(instr, ops.Building) and instr.ty.counted is not False:
            return Setting(hole=self._holes.made.get(row), needs_identity=self._needs_identity(instr))
        return Setting()

    def _payload_after(self, retag: ops.SetTag, row: int) -> Collection[int] | None:
        """The fields that still count. Of a variant that is never built, none that was just released does."""
        payload = self._scope.counted_fields(self.function.type_of(retag.whole), retag.tag)
        if payload.is_complete:
            return payload.known
        block = self.function.block_at(row)
        assert block
        refilled: set[int] = set()
        for instr in reversed(block.instrs[: row - self.function.label_rows[block.id] - 1]):
            if not instr.args or self._aliases.root(instr.args[0]) != self._aliases.root(retag.whole):
                continue
            if isinstance(instr, ops.PayloadRelease):
                return refilled
            if type(instr) is ops.Set:
                refilled.add(instr.field)
        return None

    def _needs_identity(self, instr: ops.Building) -> bool:
        if instr.ty.counted:
            return False
        if self._scope.has_user_drop(instr.ty):
            return True
        if self.drop_of(instr.ty):
            raise unsupported(f"a `{instr.ty}` runs a user's `drop` when it is freed, at a point the IR does not show")
        return False

    def drop_of(self, ty: VarType) -> Function | None:
        return self._scope.user_drop(ty)
