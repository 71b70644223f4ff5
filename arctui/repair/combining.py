"""Add one more edit to some others. A removal and an addition of one op are a move, and counts add up."""

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.repair.candidates import Candidate
from arctui.repair.edits import Add, Edit, Recount, Relocate, Remove
from arctui.repair.making import is_release
from arctui.repair.terrain import Terrain


def combined(edits: tuple[Edit, ...], new: Candidate, terrain: Terrain) -> tuple[Edit, ...] | None:
    """Each edit keeps its position. None if the new one only takes an earlier one back."""
    counted = _as_recount(new, terrain)
    for at, old in enumerate(edits):
        if _cancels(old, new, terrain):
            return None
        if isinstance(old, Recount) and isinstance(counted, Recount) and old.row == counted.row:
            total = old.instr.count + counted.instr.count - counted.was
            if total == old.was:
                return None
            merged: Edit | None = replace(old, instr=replace(old.instr, count=total))
            if total == 0:
                merged = Remove(old.row, replace(old.instr, count=old.was))
        else:
            merged = _merged(old, new, terrain)
        if merged:
            return (*edits[:at], merged, *edits[at + 1 :])
    is_taken_out = any(isinstance(old, Remove | Relocate) and old.row == counted.row for old in edits)
    return (*edits, new if is_taken_out else counted)


def _as_recount(new: Candidate, terrain: Terrain) -> Edit:
    """One reference less for a batched retain, or more for a retain that the new one would stand beside."""
    if type(new.instr) is not ops.RcInc:
        return new
    if isinstance(new, Remove):
        count = new.instr.count
        return Recount(new.row, replace(new.instr, count=count - 1), count) if count > 1 else new
    for row in (new.row - 1, new.row):
        beside = terrain.function.instr_at(row)
        if type(beside) is ops.RcInc and _is_same_op(beside, new.instr, terrain):
            return Recount(row, replace(beside, count=beside.count + new.instr.count), beside.count)
    return new


def _cancels(old: Edit, new: Candidate, terrain: Terrain) -> bool:
    are_opposites = isinstance(old, Add | Remove) and type(old) is not type(new)
    added, removed = (old, new) if isinstance(old, Add) else (new, old)
    return are_opposites and added.row - removed.row in (0, 1) and _is_same_op(old.instr, new.instr, terrain)


def _merged(old: Edit, new: Candidate, terrain: Terrain) -> Edit | None:
    if not _is_same_op(old.instr, new.instr, terrain):
        return None
    if isinstance(old, Remove) and isinstance(new, Add):
        return _as_move(old, new, terrain)
    if isinstance(old, Add) and isinstance(new, Remove):
        return _as_move(new, old, terrain)
    if isinstance(old, Add) and old.row == new.row and type(old.instr) is ops.RcInc:
        return Add(old.row, replace(old.instr, count=old.instr.count + _count_of(new.instr)))
    return None


def _as_move(removal: Remove, addition: Add, terrain: Terrain) -> Relocate | None:
    moved = removal.instr
    if type(moved) is ops.RcInc and moved != replace(moved, count=_count_of(addition.instr)):
        return None
    keeps_its_name = terrain.is_defined(moved.args[0], addition.row)
    return Relocate(removal.row, moved if keeps_its_name else addition.instr, addition.row)


def _count_of(instr: Instr) -> int:
    return instr.count if type(instr) is ops.RcInc else 1


def _is_same_op(one: Instr, other: Instr, terrain: Terrain) -> bool:
    """Whether both do the same to one value. A release of part of it is like no other."""
    if terrain.root(one.args[0]) != terrain.root(other.args[0]):
        return False
    are_whole_releases = all(is_release(each) and isinstance(each, ops.RcDec | ops.Apply) for each in (one, other))
    if are_whole_releases or (type(one) is ops.RcInc and type(other) is ops.RcInc):
        return True
    return (
        isinstance(one, ops.PartialRelease) and isinstance(other, ops.PartialRelease) and one.skipped == other.skipped
    )
