"""From the front end's line numbers, which run through all files, to each function's own file."""

from msgspec.structs import replace

from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ori.builtin.sources import SourceFile, Sources


def in_own_file(function: Function, sources: Sources) -> tuple[Function, SourceFile]:
    span = function.blocks[0].terminator.span
    assert span, "lowering gives every instruction a span"
    file = sources.file_at(span)
    if file is sources.root:
        return function, file

    def renumbered(instr: Instr) -> Instr:
        return replace(instr, span=file.own_span(instr.span)) if instr.span else instr

    blocks = [replace(block, instrs=tuple(map(renumbered, block.instrs))) for block in function.blocks]
    return replace(function, blocks=tuple(blocks)), file
