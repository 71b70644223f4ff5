"""Check a function whose handlers are reached by hidden edges, as a copy in which those edges are written out."""

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, doubt
from arctui.analysis.structure import check_structure
from arctui.analysis.tally import suspects_of
from arctui.ir import ops
from arctui.ir.model import Block, Function
from arctui.ir.vocabulary import Mark


def ownership_findings(aliases: Aliases, convention: Convention, *, is_cleaned_up: bool = True) -> list[Finding]:
    """The function must have passed `check_structure`."""
    edges = convention.conduct.hidden_edges(aliases)
    if not edges:
        return _tallied_or_explored(aliases, convention, is_cleaned_up)
    function = aliases.function
    copy = _WrittenOut(function, edges.landings)
    copied = Aliases(copy.function)
    unplaced = edges.unplaced
    if check_structure(copy.function, copied.order, convention.conduct.scope):
        unplaced = [*edges.landings.values(), *unplaced]
        findings = _tallied_or_explored(aliases, convention, is_cleaned_up)
    else:
        found = _tallied_or_explored(copied, convention, is_cleaned_up)
        findings = list(map(copy.in_the_original, found))
    if unplaced:
        message = (
            f"checked arithmetic unwinds to {function.block_name(unplaced[0])}, and the IR does not show from where"
        )
        findings.append(doubt(DoubtReason.UNPLACED_LANDING, message, function.label_rows[unplaced[0]]))
    return findings


def _tallied_or_explored(aliases: Aliases, convention: Convention, is_cleaned_up: bool) -> list[Finding]:
    suspects = suspects_of(aliases, convention)
    if suspects is not None and not suspects:
        return []
    from arctui.analysis.ownership import OwnershipCheck  # noqa: PLC0415 - a program that adds up needs no explorer

    return OwnershipCheck(aliases, convention, is_cleaned_up=is_cleaned_up).findings(suspects)


class _WrittenOut:
    """Each checked operation ends its block, as a call with an unwind edge does."""

    def __init__(self, original: Function, landings: dict[int, int]) -> None:
        self._original = original
        self._rows = list(range(1 + len(original.attributes)))
        """The original's row for each of the copy's."""
        self._blocks: list[Block] = []
        self._next_id = max(original.by_id) + 1
        for block in original.blocks:
            self._split(block, landings)
        self.function = replace(original, blocks=tuple(self._blocks))

    def _split(self, block: Block, landings: dict[int, int]) -> None:
        piece = replace(block, instrs=())
        instrs: list[ops.Instr] = []
        self._rows.append(self._original.label_rows[block.id])
        for row, instr in self._original.instrs_of(block):
            self._rows.append(row)
            if row not in landings:
                instrs.append(instr)
                continue
            marks = tuple(Mark.BORROW for _ in instr.args)
            targets = self._next_id, landings[row]
            call = ops.InvokeIndirect(dst=instr.dst, args=instr.args, marks=marks, targets=targets, ty=instr.ty)
            self._blocks.append(replace(piece, instrs=(*instrs, call)))
            piece = Block(self._next_id, (), ())
            self._next_id += 1
            instrs = []
            self._rows.append(row)
        self._blocks.append(replace(piece, instrs=tuple(instrs)))

    def in_the_original(self, finding: Finding) -> Finding:
        path = tuple(block for block in finding.path if block in self._original.by_id)
        return replace(finding.in_rows(self._rows), path=path)
