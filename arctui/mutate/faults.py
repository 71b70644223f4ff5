"""Each kind of fault, as every version of a function that has exactly one of it."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TypeVar, assert_never

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.ir.representations import counted_vars
from arctui.ir.vocabulary import Mark

_Op = TypeVar("_Op", bound=ops.Node)


class Mutation(StrEnum):
    """The values are the names that `--plant` takes."""

    DROP_RELEASE = "drop-release"
    DOUBLE_RELEASE = "double-release"
    EARLY_RELEASE = "early-release"
    RETARGET_RELEASE = "retarget-release"
    DROP_RETAIN = "drop-retain"
    WRONG_CONTRACT = "wrong-contract"
    SWAP_BRANCH = "swap-branch"


def mutants(mutation: Mutation, function: Function) -> Iterator[Function]:
    match mutation:
        case Mutation.DROP_RELEASE:
            return _drop_release(function)
        case Mutation.DOUBLE_RELEASE:
            return _double_release(function)
        case Mutation.EARLY_RELEASE:
            return _early_release(function)
        case Mutation.RETARGET_RELEASE:
            return _retarget_release(function)
        case Mutation.DROP_RETAIN:
            return _drop_retain(function)
        case Mutation.WRONG_CONTRACT:
            return _wrong_contract(function)
        case Mutation.SWAP_BRANCH:
            return _swap_branch(function)
        case _:
            assert_never(mutation)


def _sites(function: Function, op: type[_Op]) -> Iterator[tuple[Block, int, _Op]]:
    """Unwind blocks come last, since a fault there seldom shows."""
    for block in sorted(reverse_postorder(function), key=lambda block: type(block.terminator) is ops.Resume):
        for at, instr in enumerate(block.instrs):
            if isinstance(instr, op):
                yield block, at, instr


def _spliced(function: Function, block: Block, start: int, end: int, instrs: Sequence[Instr]) -> Function:
    changed = replace(block, instrs=(*block.instrs[:start], *instrs, *block.instrs[end:]))
    return replace(function, blocks=tuple(changed if other is block else other for other in function.blocks))


def _drop_release(function: Function) -> Iterator[Function]:
    return (_spliced(function, block, at, at + 1, ()) for block, at, _ in _sites(function, ops.RcDec))


def _double_release(function: Function) -> Iterator[Function]:
    return (_spliced(function, block, at, at, [release]) for block, at, release in _sites(function, ops.RcDec))


def _drop_retain(function: Function) -> Iterator[Function]:
    for block, at, retain in _sites(function, ops.RcInc):
        remainder = [replace(retain, count=retain.count - 1)] if retain.count > 1 else []
        yield _spliced(function, block, at, at + 1, remainder)


def _early_release(function: Function) -> Iterator[Function]:
    """Move a release above the last use of its value, which may be the call that leads to its block."""
    aliases = Aliases(function)
    callers = {
        block.terminator.normal: block
        for block in aliases.order
        if isinstance(block.terminator, ops.Unwinding) and block.terminator.args
    }
    for block, at, release in _sites(function, ops.RcDec):
        names = aliases.same(release.var)
        places = [(block, index) for index in reversed(range(at))]
        if caller := callers.get(block.id):
            places.append((caller, len(caller.instrs) - 1))
        for host, index in places:
            user = host.instrs[index]
            used = [arg for arg in user.args if arg in names]
            if used and not isinstance(user, ops.Copy | ops.RcInc | ops.RcDec):
                without = _spliced(function, block, at, at + 1, ())
                # In a block that is its own caller, taking the release out has moved the call up.
                before = index - 1 if host is block and index > at else index
                yield _spliced(without, without.by_id[host.id], before, before, [replace(release, args=(used[0],))])
                break


def _retarget_release(function: Function) -> Iterator[Function]:
    aliases = Aliases(function)
    counted = counted_vars(function)
    for block, at, release in _sites(function, ops.RcDec):
        earlier = [param.var for param in (*function.params, *block.params)]
        earlier += [instr.dst for instr in block.instrs[:at]]
        others = [var for var in earlier if var in counted and aliases.root(var) != aliases.root(release.var)]
        if others:
            yield _spliced(function, block, at, at + 1, [replace(release, args=(others[-1],))])


def _wrong_contract(function: Function) -> Iterator[Function]:
    """Flip a counted parameter in the header alone. Claiming to borrow comes first, being the optimistic error."""
    counted = counted_vars(function)
    candidates = [param for param in function.params if param.var in counted]
    for flipped in sorted(candidates, key=lambda param: param.mark is Mark.BORROW):
        wrong = replace(flipped, mark=Mark.OWN if flipped.mark is Mark.BORROW else Mark.BORROW)
        yield replace(function, params=tuple(wrong if param is flipped else param for param in function.params))


def _swap_branch(function: Function) -> Iterator[Function]:
    for block, at, branch in _sites(function, ops.Branch):
        yield _spliced(function, block, at, at + 1, [replace(branch, targets=branch.targets[::-1])])
