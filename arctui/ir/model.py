"""ARC IR as immutable values. Variables and blocks are their numbers."""

from bisect import bisect_right
from functools import cached_property

from msgspec import Struct

NO_VAR = -1
OWN, BORROW = "own", "borrow"
SCALAR, POINTER, FAT, AGGREGATE = "Scalar", "RcPtr", "FatVal", "Aggregate"

TERMINATORS = frozenset({"Return", "Jump", "Branch", "Switch", "Invoke", "InvokeIndirect", "Resume", "Unreachable"})
DIRECT_CALLS = frozenset({"Apply", "Invoke"})
INDIRECT_CALLS = frozenset({"ApplyIndirect", "InvokeIndirect"})
CALLS = DIRECT_CALLS | INDIRECT_CALLS
INVOKES = frozenset({"Invoke", "InvokeIndirect"})
MARKERS = frozenset({"BurdenInc", "BurdenDec"})
PARTIAL_RELEASES = frozenset({"RcDecPartial", "BurdenDecPartial"})
FIELD_RELEASES = frozenset({"RcDecField", "BurdenDecField"})
VARIANT_RELEASES = frozenset({"RcDecVariant", "BurdenDecVariant"})
RELEASES = frozenset({"RcDec"}) | PARTIAL_RELEASES | FIELD_RELEASES | VARIANT_RELEASES
RC_OPS = frozenset({"RcInc"}) | RELEASES | MARKERS

SourceRange = tuple[int, int, int]
"""A line, a column and an end column in Ori source, each from 1."""


class Instr(Struct, frozen=True, gc=False):
    """Any instruction or terminator. `syntax.TEMPLATES` shows which fields each op uses."""

    op: str
    dst: int = NO_VAR
    args: tuple[int, ...] = ()
    targets: tuple[int, ...] = ()
    ty: str = ""
    rep: str = ""
    name: str = ""
    """The callee, constructor, operator, RC strategy or literal; the whole line of an unknown instruction."""
    marks: tuple[str, ...] = ()
    """`own`, `borrow` or nothing, for each operand of a call."""
    nums: tuple[int, ...] = ()
    """The field, tag, retain count, skipped fields or switch cases."""
    suffix: str = ""
    span: SourceRange | None = None
    note: str = ""
    """An annotation that is shown beside the IR and is no part of its text."""


class Param(Struct, frozen=True, gc=False):
    var: int
    ty: str
    mark: str = ""


class Block(Struct, frozen=True):
    id: int
    params: tuple[Param, ...]
    instrs: tuple[Instr, ...]
    """The body, then the terminator."""

    @property
    def terminator(self) -> Instr:
        return self.instrs[-1]


class Function(Struct, frozen=True, dict=True):
    """Positions in a function are rows: the index of a line in its printed form, the header being row 0."""

    name: str
    params: tuple[Param, ...]
    returns: str
    entry: int
    blocks: tuple[Block, ...]
    attributes: tuple[str, ...] = ()

    @property
    def captures(self) -> int:
        """How many leading parameters come from a closure's environment."""
        counts = (line.removeprefix("captures: ") for line in self.attributes)
        return next((int(count) for count in counts if count.isdecimal()), 0)

    @cached_property
    def by_id(self) -> dict[int, Block]:
        return {block.id: block for block in self.blocks}

    @cached_property
    def rows(self) -> list["Row"]:
        rows: list[Row] = [None, *self.attributes]
        for block in self.blocks:
            rows.append(block)
            rows += block.instrs
        return rows

    @cached_property
    def label_rows(self) -> dict[int, int]:
        labels, row = {}, 1 + len(self.attributes)
        for block in self.blocks:
            labels[block.id] = row
            row += 1 + len(block.instrs)
        return labels

    @cached_property
    def instrs(self) -> list[tuple[int, Instr]]:
        return [(row, item) for row, item in enumerate(self.rows) if type(item) is Instr]

    @cached_property
    def definitions(self) -> dict[int, int]:
        """The row that first defines each variable."""
        rows = {instr.dst: row for row, instr in reversed(self.instrs)}
        rows.update((param.var, self.label_rows[block.id]) for block in self.blocks for param in block.params)
        rows.update((param.var, 0) for param in self.params)
        rows.pop(NO_VAR, None)
        return rows

    @cached_property
    def types(self) -> dict[int, str]:
        types = {instr.dst: instr.ty for _, instr in self.instrs if instr.ty}
        types.update((param.var, param.ty) for block in self.blocks for param in block.params)
        types.update((param.var, param.ty) for param in self.params)
        return types

    def instr_at(self, row: int) -> Instr | None:
        item = self.rows[row]
        return item if isinstance(item, Instr) else None

    def block_at(self, row: int) -> Block | None:
        labels = self.label_rows
        index = bisect_right(self.blocks, row, key=lambda block: labels[block.id])
        return self.blocks[index - 1] if index else None

    def vars_at(self, row: int) -> tuple[int, ...]:
        item = self.rows[row]
        if isinstance(item, Instr):
            return item.args if item.dst == NO_VAR else (item.dst, *item.args)
        params = item.params if isinstance(item, Block) else () if row else self.params
        return tuple(param.var for param in params)


Row = Instr | Block | str | None
"""An instruction, a block's label, an attribute line, or None for the header."""


class Counts(Struct, frozen=True):
    """Static totals, counted as the compiler's checkpoint trace counts them."""

    rc_incs: int
    rc_decs: int
    blocks: int
    vars: int

    @staticmethod
    def of(function: Function) -> "Counts":
        instrs = [instr for block in function.blocks for instr in block.instrs]
        incs = sum(instr.nums[0] for instr in instrs if instr.op == "RcInc")
        decs = sum(instr.op == "RcDec" for instr in instrs)
        return Counts(incs, decs, len(function.blocks), max(function.definitions, default=-1) + 1)
