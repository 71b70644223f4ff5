"""Functions and blocks as immutable values. Variables and blocks are their numbers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from typing import TYPE_CHECKING, final

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.types import UNTYPED, VarType
from arctui.ir.vocabulary import Mark, Representation
from arctui.support.cached import cached

if TYPE_CHECKING:
    from arctui.ir.dialect import Dialect

SourceRange = tuple[int, int, int]
"""A line, a column and an end column in source, each from 1."""


class Param(Struct, frozen=True, gc=False):
    var: int
    ty: VarType
    mark: Mark = Mark.UNMARKED


@final
class Block(Struct, frozen=True):
    id: int
    params: tuple[Param, ...]
    instrs: tuple[Instr, ...]
    """The body, then the terminator."""

    @property
    def terminator(self) -> Instr:
        return self.instrs[-1]


Row = Instr | Block | str | None
"""An instruction, a block's label, an attribute line, or None for the header."""


class Function(Struct, frozen=True, dict=True):
    """Positions in a function are rows: the index of a line in its printed form, the header being row 0."""

    name: str
    params: tuple[Param, ...]
    returns: VarType
    entry: int
    blocks: tuple[Block, ...]
    dialect: "Dialect"
    attributes: tuple[str, ...] = ()
    """The lines between the header and the first block, for display."""
    captures: int = 0
    """How many leading parameters come from a closure's environment."""
    notation: object = None
    """What only its dialect reads, such as the names of its variables."""

    @cached
    def by_id(self) -> dict[int, Block]:
        return {block.id: block for block in self.blocks}

    @cached
    def rows(self) -> list[Row]:
        rows: list[Row] = [None, *self.attributes]
        for block in self.blocks:
            rows.append(block)
            rows += block.instrs
        return rows

    @cached
    def label_rows(self) -> dict[int, int]:
        labels = {}
        row = 1 + len(self.attributes)
        for block in self.blocks:
            labels[block.id] = row
            row += 1 + len(block.instrs)
        return labels

    @cached
    def instrs(self) -> list[tuple[int, Instr]]:
        """Each instruction, with its row."""
        instrs: list[tuple[int, Instr]] = []
        labels = self.label_rows
        for block in self.blocks:
            instrs += enumerate(block.instrs, labels[block.id] + 1)
        return instrs

    @cached
    def definitions(self) -> dict[int, int]:
        """The row that first defines each variable."""
        rows = {instr.dst: row for row, instr in reversed(self.instrs)}
        for block in self.blocks:
            for param in block.params:
                rows[param.var] = self.label_rows[block.id]
        for param in self.params:
            rows[param.var] = 0
        rows.pop(NO_VAR, None)
        return rows

    @cached
    def types(self) -> dict[int, VarType]:
        """Of the variables that are given one."""
        types = {instr.dst: instr.ty for block in self.blocks for instr in block.instrs if instr.ty != UNTYPED}
        for block in self.blocks:
            for param in block.params:
                types[param.var] = param.ty
        for param in self.params:
            types[param.var] = param.ty
        return types

    @cached
    def representations(self) -> dict[VarType, Representation]:
        """How its own instructions represent each type."""
        known = {}
        for block in self.blocks:
            for instr in block.instrs:
                if instr.rep is None:
                    continue
                # A scalar literal of a type that may be counted is a placeholder, and says nothing of its other values.
                if type(instr) is ops.Literal and instr.ty.counted is not False and instr.rep is Representation.SCALAR:
                    continue
                known[instr.ty] = instr.rep
        return known

    def type_of(self, var: int) -> VarType:
        return self.types.get(var, UNTYPED)

    def instrs_of(self, block: Block) -> Iterator[tuple[int, Instr]]:
        return enumerate(block.instrs, self.label_rows[block.id] + 1)

    def instr_at(self, row: int) -> Instr | None:
        item = self.rows[row]
        return item if isinstance(item, ops.Node) else None

    def block_at(self, row: int) -> Block | None:
        labels = self.label_rows
        index = bisect_right(self.blocks, row, key=lambda block: labels[block.id])
        return self.blocks[index - 1] if index else None

    def vars_at(self, row: int) -> tuple[int, ...]:
        item = self.rows[row]
        if isinstance(item, ops.Node):
            return item.args if item.dst == NO_VAR else (item.dst, *item.args)
        if isinstance(item, str):
            return ()
        params = self.params if item is None else item.params
        return tuple(param.var for param in params)

    def var_name(self, var: int) -> str:
        return self.dialect.var_name(self, var)

    def block_name(self, block: int) -> str:
        return self.dialect.block_name(self, block)

    def path_names(self, path: Sequence[int]) -> list[str]:
        """A block that the text does not set apart from the one before it is left out."""
        unwritten = self.unwritten_rows
        named = [block for block in path if block == self.entry or self.label_rows.get(block) not in unwritten]
        return list(map(self.block_name, named))

    @cached
    def unwritten_rows(self) -> Set[int]:
        """Those that its text only implies. They have no line, and are never shown."""
        return self.dialect.unwritten_rows(self)

    def written_row(self, row: int) -> int:
        """The row itself or, if it is unwritten, the next that has a line."""
        while row in self.unwritten_rows:
            row += 1
        return row

    def line_of(self, row: int) -> int:
        """In its text, whose header is line 1."""
        return 1 + row - bisect_left(self._unwritten_in_order, row)

    @cached
    def _unwritten_in_order(self) -> list[int]:
        return sorted(self.unwritten_rows)

    def row_text(self, row: int) -> str:
        """Without its indent."""
        return self.dialect.print_row(self, self.written_row(row)).strip()

    def text(self) -> str:
        return self._text

    @cached
    def _text(self) -> str:
        """Kept, because every checkpoint after a pass that changed nothing shares this function."""
        print_row = self.dialect.print_row
        unwritten = self.unwritten_rows
        return "".join([print_row(self, row) + "\n" for row in range(len(self.rows)) if row not in unwritten])


class Counts(Struct, frozen=True):
    """Static totals, counted as the compiler's checkpoint trace counts them."""

    rc_incs: int
    rc_decs: int
    blocks: int
    vars: int

    @staticmethod
    def of(function: Function) -> "Counts":
        instrs = [instr for block in function.blocks for instr in block.instrs]
        incs = sum([instr.count for instr in instrs if type(instr) is ops.RcInc])
        decs = sum([1 for instr in instrs if type(instr) is ops.RcDec])
        defined = [instr.dst for instr in instrs]
        defined += [param.var for block in function.blocks for param in block.params]
        defined += [param.var for param in function.params]
        return Counts(incs, decs, len(function.blocks), max(defined, default=NO_VAR) + 1)
