"""Reset and Reuse: a cell that dies just before another of its type is built lends it its memory."""

from collections.abc import Iterator

from msgspec.structs import replace

from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.model import INVOKES, POINTER, Function, Instr
from arctui.ori.builtin.passes.editing import fresh_vars, with_blocks


def _is_cell(instr: Instr) -> bool:
    return (
        instr.op == "Construct"
        and instr.rep == POINTER
        and bool(instr.args)
        and instr.name.startswith(("Variant(", "Struct("))
    )


def reuse_cells(function: Function) -> Function:
    built = {instr.ty for _, instr in function.instrs if _is_cell(instr)}
    if not built:
        return function
    order = reverse_postorder(function)
    sources, tokens = predecessors(order), fresh_vars(function)
    bodies = {block.id: list(block.instrs) for block in function.blocks}
    cleanups: dict[int, list[Instr]] = {block.id: [] for block in function.blocks}

    def ahead(block: int, index: int) -> Iterator[tuple[int, int]]:
        """The instructions that surely follow, unless a call unwinds."""
        while True:
            yield from ((block, at) for at in range(index, len(bodies[block])))
            last = bodies[block][-1]
            if not (last.op == "Jump" or last.op in INVOKES) or any(
                len(sources[target]) > 1 for target in last.targets
            ):
                return
            block, index = last.targets[0], 0

    for block in order:
        for index, release in enumerate(block.instrs):
            if release.op != "RcDec" or (ty := function.types.get(release.args[0])) not in built:
                continue
            unwinds: list[int] = []
            for host, at in ahead(block.id, index + 1):
                instr = bodies[host][at]
                unwinds += instr.targets[1:]
                if _is_cell(instr) and instr.ty == ty:
                    token = next(tokens)
                    bodies[block.id][index] = Instr("Reset", token, release.args, span=release.span)
                    bodies[host][at] = replace(instr, op="Reuse", args=(token, *instr.args))
                    for unwind in unwinds:
                        cleanups[unwind].append(replace(release, args=(token,)))
                    break
    return with_blocks(function, (replace(b, instrs=(*cleanups[b.id], *bodies[b.id])) for b in function.blocks))
