"""Edits to a function's RC ops. Their rows are always those of the function as it was."""

from collections import defaultdict
from collections.abc import Iterable
from typing import assert_never, final

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.findings import Finding
from arctui.ir import ops
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr


@final
class Add(Struct, frozen=True):
    row: int
    """It goes before this."""
    instr: Instr


@final
class Remove(Struct, frozen=True):
    row: int
    instr: Instr


@final
class Relocate(Struct, frozen=True):
    row: int
    instr: Instr
    """As it is afterwards, when it may call its value by another name."""
    before: int


@final
class Recount(Struct, frozen=True):
    row: int
    instr: ops.RcInc
    """As it is afterwards."""
    was: int


Edit = Add | Remove | Relocate | Recount


def rows_of(edit: Edit) -> tuple[int, ...]:
    return (edit.row, edit.before) if isinstance(edit, Relocate) else (edit.row,)


def alone(instr: Instr, function: Function) -> tuple[Function, int]:
    """A function in which to print an instruction, and its row there."""
    holder = replace(function, attributes=(), blocks=(Block(function.entry, (), (instr,)),))
    return holder, len(holder.rows) - 1


def text_of(instr: Instr, function: Function) -> str:
    holder, row = alone(instr, function)
    return holder.row_text(row)


class Splices:
    """What some edits come to, row by row."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self.removed: set[int] = set()
        self.inserted: dict[int, list[Instr]] = defaultdict(list)
        """What goes before each row."""
        # A retain may be all that keeps its value alive through a release beside it.
        for edit in sorted(edits, key=lambda edit: type(edit.instr) is not ops.RcInc):
            match edit:
                case Add():
                    self.inserted[edit.row].append(edit.instr)
                case Remove():
                    self.removed.add(edit.row)
                case Relocate():
                    self.removed.add(edit.row)
                    self.inserted[edit.before].append(edit.instr)
                case Recount():
                    self.removed.add(edit.row)
                    self.inserted[edit.row].append(edit.instr)
                case _:
                    assert_never(edit)


class Edited:
    """A function with edits made, and the way back to its old rows."""

    def __init__(self, original: Function, edits: Iterable[Edit]) -> None:
        self._original = original
        self._splices = Splices(edits)
        self._old_rows = list(range(1 + len(original.attributes)))
        """For each row. One that is new has that of the row which it went before."""
        touched = {block.id for row in self._touched_rows() if (block := original.block_at(row))}
        blocks = [self._spliced(block) if block.id in touched else self._kept(block) for block in original.blocks]
        self.function = replace(original, blocks=tuple(blocks))

    def _touched_rows(self) -> set[int]:
        return self._splices.removed | self._splices.inserted.keys()

    def _kept(self, block: Block) -> Block:
        label = self._original.label_rows[block.id]
        self._old_rows += range(label, label + 1 + len(block.instrs))
        return block

    def _spliced(self, block: Block) -> Block:
        self._old_rows.append(self._original.label_rows[block.id])
        instrs: list[Instr] = []
        for row, instr in self._original.instrs_of(block):
            here = [replace(new, span=instr.span) for new in self._splices.inserted.get(row, ())]
            if row not in self._splices.removed:
                here.append(instr)
            instrs += here
            self._old_rows += [row for _ in here]
        return replace(block, instrs=tuple(instrs))

    def in_the_original(self, finding: Finding) -> Finding:
        return finding.in_rows(self._old_rows)
