"""Where callers release an owned argument after unwinding, the callee must leave them that reference."""

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, doubt, faults_among
from arctui.analysis.landings import ownership_findings
from arctui.ir import ops
from arctui.ir.model import Block
from arctui.ir.vocabulary import Mark


def unwinding_doubts(name: str, convention: Convention) -> list[Finding]:
    """For a function with no fault of its own. It is checked again, with its callers' releases before each Resume."""
    scope = convention.conduct.scope
    function = scope.functions[name]
    owned = [param for param in function.params if param.mark is not Mark.BORROW and scope.is_counted(param.ty)]
    resumes = any(type(block.terminator) is ops.Resume for block in function.blocks)
    if not owned or not resumes or not scope.is_invoked(name):
        return []
    releases = tuple(ops.RcDec(args=(param.var,)) for param in owned)
    completed = replace(function, blocks=tuple(_with_releases(block, releases) for block in function.blocks))
    if not faults_among(ownership_findings(Aliases(completed), convention, is_cleaned_up=False)):
        return []
    message = "a caller releases each owned argument after unwinding, but one may have been given up by then"
    return [doubt(DoubtReason.MARKS_DISAGREE, message)]


def _with_releases(block: Block, releases: tuple[ops.RcDec, ...]) -> Block:
    if type(block.terminator) is not ops.Resume:
        return block
    return replace(block, instrs=(*block.instrs[:-1], *releases, block.terminator))
