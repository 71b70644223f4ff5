"""Each kind of fault, as every version of a function that has exactly one of it."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import BORROW, OWN, Block, Function, Instr
from arctui.ir.types import counted_vars

Mutator = Callable[[Function], Iterator[Function]]


def _sites(function: Function, op: str) -> Iterator[tuple[Block, int, Instr]]:
    """Unwind blocks come last, since a fault there seldom shows."""
    for block in sorted(reverse_postorder(function), key=lambda block: block.terminator.op == "Resume"):
        yield from ((block, at, instr) for at, instr in enumerate(block.instrs) if instr.op == op)


def _spliced(function: Function, block: Block, start: int, end: int, instrs: Sequence[Instr]) -> Function:
    changed = replace(block, instrs=(*block.instrs[:start], *instrs, *block.instrs[end:]))
    return replace(function, blocks=tuple(changed if other is block else other for other in function.blocks))


def _drop_release(function: Function) -> Iterator[Function]:
    return (_spliced(function, block, at, at + 1, ()) for block, at, _ in _sites(function, "RcDec"))


def _double_release(function: Function) -> Iterator[Function]:
    return (_spliced(function, block, at, at, [instr]) for block, at, instr in _sites(function, "RcDec"))


def _drop_retain(function: Function) -> Iterator[Function]:
    for block, at, instr in _sites(function, "RcInc"):
        yield _spliced(function, block, at, at + 1, [replace(instr, nums=(instr.nums[0] - 1,))] * (instr.nums[0] > 1))


def _early_release(function: Function) -> Iterator[Function]:
    """Move a release above the last use of its value, which may be the call that leads to its block."""
    aliases = Aliases(function)
    callers = {block.terminator.targets[0]: block for block in aliases.order if block.terminator.marks}
    for block, at, release in _sites(function, "RcDec"):
        names = aliases.same(release.args[0])
        places = [(block, index) for index in reversed(range(at))]
        places += [(callers[block.id], len(callers[block.id].instrs) - 1)] if block.id in callers else []
        for host, index in places:
            user = host.instrs[index]
            if user.op not in ("Copy", "RcInc", "RcDec") and (used := [arg for arg in user.args if arg in names]):
                without = _spliced(function, block, at, at + 1, ())
                yield _spliced(without, without.by_id[host.id], index, index, [replace(release, args=(used[0],))])
                break


def _retarget_release(function: Function) -> Iterator[Function]:
    aliases, counted = Aliases(function), counted_vars(function)
    for block, at, release in _sites(function, "RcDec"):
        earlier = [param.var for param in (*function.params, *block.params)] + [i.dst for i in block.instrs[:at]]
        others = [var for var in earlier if var in counted and aliases.root(var) != aliases.root(release.args[0])]
        if others:
            yield _spliced(function, block, at, at + 1, [replace(release, args=(others[-1],))])


def _wrong_contract(function: Function) -> Iterator[Function]:
    """Flip a counted parameter in the header alone. Claiming to borrow comes first, being the optimistic error."""
    counted = counted_vars(function)
    for flipped in sorted((param for param in function.params if param.var in counted), key=lambda p: p.mark == BORROW):
        wrong = replace(flipped, mark=OWN if flipped.mark == BORROW else BORROW)
        yield replace(function, params=tuple(wrong if param is flipped else param for param in function.params))


def _swap_branch(function: Function) -> Iterator[Function]:
    for block, at, instr in _sites(function, "Branch"):
        yield _spliced(function, block, at, at + 1, [replace(instr, targets=instr.targets[::-1])])


MUTATORS: dict[str, Mutator] = {
    "drop-release": _drop_release,
    "double-release": _double_release,
    "early-release": _early_release,
    "retarget-release": _retarget_release,
    "drop-retain": _drop_retain,
    "wrong-contract": _wrong_contract,
    "swap-branch": _swap_branch,
}
