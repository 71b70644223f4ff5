"""A function's changes from one version to the next, in a compiler writer's words."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.diff.align import Alignment, wording
from arctui.ir.model import CALLS, DIRECT_CALLS, MARKERS, NO_VAR, RC_OPS, RELEASES, Block, Function, Instr
from arctui.ir.syntax import CUT, print_instr

Status = Literal["same", "added", "removed", "changed", "moved"]
STATUSES: tuple[Status, ...] = ("added", "removed", "changed", "moved")


class Change(Struct, frozen=True):
    status: Status
    kind: str
    text: str
    before: int | None
    after: int | None
    counted: bool = True
    """False for a block's label, which is no instruction."""


class AlignedRow(Struct, frozen=True, gc=False):
    before: int | None
    after: int | None
    status: Status


class FunctionDiff:
    """Either side may be missing, for a function that appears or disappears."""

    def __init__(self, before: Function | None, after: Function | None) -> None:
        self.before, self.after = before, after
        self.alignment = Alignment(before, after) if before and after and before is not after else None

    @cached_property
    def partners(self) -> dict[int, int]:
        """The row that each surviving row became."""
        if self.alignment:
            return {0: 0} | self.alignment.rows | self.alignment.moves
        return {row: row for row in range(len(self.before.rows))} if self.before and self.after else {}

    @cached_property
    def renames(self) -> dict[int, int]:
        """The variable that each surviving variable became."""
        if self.alignment:
            return self.alignment.vars
        return {var: var for var in self.before.definitions} if self.before and self.after else {}

    @cached_property
    def changes(self) -> list[Change]:
        if self.alignment:
            return list(_Namer(self.alignment).changes())
        if self.before and not self.after:
            return [_lone(instr, "removed", row) for row, instr in self.before.instrs]
        if self.after and not self.before:
            return [_lone(instr, "added", row) for row, instr in self.after.instrs]
        return []

    @cached_property
    def rows(self) -> list[AlignedRow]:
        """Both sides row by row, in the order of the newer text."""
        if not self.alignment:
            size = len((self.after or self.before or Function("", (), "", 0, ())).rows)
            status: Status = "same" if self.before and self.after else "added" if self.after else "removed"
            return [
                AlignedRow(row if self.before else None, row if self.after else None, status) for row in range(size)
            ]
        before, after, in_place = self.alignment.before, self.alignment.after, dict(self.alignment.rows)
        old_status = {change.before: change.status for change in self.changes}
        new_status = {change.after: change.status for change in self.changes}
        in_place.update((row, row) for row in range(1 + min(len(before.attributes), len(after.attributes))))
        departures: dict[int, list[AlignedRow]] = defaultdict(list)
        anchor = 0
        for row in [*range(1 + len(before.attributes)), *self.alignment.old_order]:
            if row in in_place:
                anchor = in_place[row]
            else:
                departures[anchor].append(AlignedRow(row, None, old_status.get(row, "removed")))
        origins = {new: old for old, new in in_place.items()}
        rows = []
        for row in range(len(after.rows)):
            rows.append(AlignedRow(origins.get(row), row, new_status.get(row, "same" if row in origins else "added")))
            rows += departures.get(row, ())
        return rows

    @cached_property
    def old_aliases(self) -> Aliases | None:
        return Aliases(self.before) if self.before else None

    @cached_property
    def new_aliases(self) -> Aliases | None:
        return Aliases(self.after) if self.after else None


def summarise(diffs: Iterable[FunctionDiff]) -> dict[str, int]:
    counts = Counter(change.status for diff in diffs for change in diff.changes if change.counted)
    return {status: counts[status] for status in STATUSES}


def _noun(instr: Instr) -> str:
    if instr.op == "RcInc":
        return "retain"
    return "release" if instr.op in RELEASES else "marker" if instr.op in MARKERS else "instruction"


def _lone(instr: Instr, status: Status, row: int) -> Change:
    before, after = (None, row) if status == "added" else (row, None)
    if status == "added" and instr.op in ("Reset", "Reuse", "CollectionReuse", "IsShared"):
        return Change(status, "reuse-introduced", f"reuse introduced: {print_instr(instr)}", before, after)
    return Change(status, f"{_noun(instr)}-{status}", f"{_noun(instr)} {status}: {print_instr(instr)}", before, after)


class _Namer:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self.before, self.after = alignment.before, alignment.after

    def changes(self) -> Iterator[Change]:
        alignment, old_items, new_items = self.alignment, self.before.rows, self.after.rows
        rename, relabel, in_place = alignment.vars.get, alignment.blocks.get, alignment.rows
        redefined = any(self._redefined)
        yield from self._header()
        for row in alignment.old_order:
            old = old_items[row]
            if (new_row := in_place.get(row)) is None:
                yield self._departure(row)
                continue
            new = new_items[new_row]
            if type(old) is Instr and type(new) is Instr:
                if (
                    (tuple(map(rename, old.args)) != new.args and self._retargeted(old, new))
                    or (old.op, old.ty, old.rep, old.marks, old.suffix)
                    != (new.op, new.ty, new.rep, new.marks, new.suffix)
                    or ((old.name, old.nums) != (new.name, new.nums) and not _same_text(old, new))
                    or (redefined and self._rebound((old.dst,), (new.dst,)))
                    or (old.targets and tuple(map(relabel, old.targets)) != new.targets and self._redirected(old, new))
                ):
                    yield Change("changed", *self._edit(old, new), row, new_row)
            elif type(old) is Block and type(new) is Block and self._parameters_differ(old, new):
                text = f"parameters of bb{new.id} changed from ({_listed(old)}) to ({_listed(new)})"
                yield Change("changed", "block-parameters-changed", text, row, new_row, counted=False)
        arrived = {*in_place.values(), *alignment.moves.values()}
        for row in alignment.new_order:
            if row not in arrived:
                yield self._arrival(row)

    @cached_property
    def _redefined(self) -> tuple[set[int], set[int]]:
        return _defined_twice(self.before), _defined_twice(self.after)

    def _rebound(self, old: Sequence[int], new: Sequence[int]) -> bool:
        """Whether a definition now overwrites another variable, or no longer does. Elsewhere its uses tell."""
        before, after = self._redefined
        return any(
            (left in before or right in after) and (self.alignment.vars.get(left) != right or right in self._merged)
            for left, right in zip(old, new, strict=False)
        )

    @cached_property
    def _merged(self) -> set[int]:
        """The variables that stand for more than one of the older side's."""
        return {var for var, count in Counter(self.alignment.vars.values()).items() if count > 1}

    def _parameters_differ(self, old: Block | Function, new: Block | Function) -> bool:
        if not old.params and not new.params:
            return False
        if [param.ty for param in old.params] != [param.ty for param in new.params]:
            return True
        return self._rebound([param.var for param in old.params], [param.var for param in new.params])

    def _retargeted(self, old: Instr, new: Instr) -> bool:
        return _differ(old.args, new.args, self.alignment.vars, self.before.definitions, self.after.definitions)

    def _redirected(self, old: Instr, new: Instr) -> bool:
        return _differ(old.targets, new.targets, self.alignment.blocks, self.before.by_id, self.after.by_id)

    def _header(self) -> Iterator[Change]:
        old, new = self.before, self.after
        flips = [
            (f"{left.mark}-to-{right.mark}", f"parameter %{right.var}: {left.mark} to {right.mark}")
            for left, right in zip(old.params, new.params, strict=False)
            if left.mark != right.mark
        ]
        if self._parameters_differ(old, new) or (old.returns, old.attributes) != (new.returns, new.attributes):
            flips.append(("signature-changed", "signature changed"))
        if self._entry_moved():
            flips.append(("entry-changed", f"entry changed from bb{old.entry} to bb{new.entry}"))
        if flips:
            yield Change("changed", flips[0][0], "; ".join(text for _, text in flips), 0, 0)

    def _entry_moved(self) -> bool:
        """An entry block that was added or removed is reported as that."""
        old, new, blocks = self.before, self.after, self.alignment.blocks
        if (old.entry in old.by_id) != (new.entry in new.by_id):
            return True
        return old.entry in blocks and new.entry in blocks.values() and blocks[old.entry] != new.entry

    def _departure(self, row: int) -> Change:
        old = self.before.rows[row]
        if isinstance(old, Block):
            survivors = (self.alignment.rows.get(at) for at in range(row + 1, row + 1 + len(old.instrs)))
            if old.terminator.op == "Jump" and len(old.instrs) == 1:
                target = self.before.label_rows.get(old.terminator.targets[0], 0)
                survivors = (self.alignment.rows.get(at) for at in (target, target + 1))
            if (survivor := next(filter(None, survivors), None)) and (host := self.after.block_at(survivor)):
                text = f"blocks merged: bb{old.id} is now part of bb{host.id}"
                return Change("removed", "blocks-merged", text, row, None, counted=False)
            return Change("removed", "block-removed", f"block removed: bb{old.id}", row, None, counted=False)
        assert isinstance(old, Instr)
        if (new_row := self.alignment.moves.get(row)) is not None:
            new, block = self.after.instr_at(new_row), self.after.block_at(new_row)
            assert new and block
            origin = self.before.block_at(row)
            within = origin and self.alignment.blocks.get(origin.id) == block.id
            text = f"{_noun(new)} moved {'within' if within else 'to'} bb{block.id}: {print_instr(new)}"
            return Change("moved", f"{_noun(new)}-moved", text, row, new_row)
        if old.op in DIRECT_CALLS and old.name == self.before.name and self._fewer_self_calls:
            return Change("removed", "call-to-jump", f"call turned into a jump: {print_instr(old)}", row, None)
        return _lone(old, "removed", row)

    def _arrival(self, row: int) -> Change:
        new = self.after.rows[row]
        if isinstance(new, Block):
            return Change("added", "block-added", f"block added: bb{new.id}", None, row, counted=False)
        assert isinstance(new, Instr)
        return _lone(new, "added", row)

    @cached_property
    def _fewer_self_calls(self) -> bool:
        old, new = (
            sum(instr.op in DIRECT_CALLS and instr.name == side.name for _, instr in side.instrs)
            for side in (self.before, self.after)
        )
        rows = self.after.label_rows
        loops = any(instr.op == "Jump" and rows.get(instr.targets[0], row) < row for row, instr in self.after.instrs)
        return new < old and loops

    def _edit(self, old: Instr, new: Instr) -> tuple[str, str]:
        noun, text = _noun(new), print_instr(new)
        retargeted = self._retargeted(old, new)
        if new.op in RC_OPS and retargeted:
            was = self.alignment.vars.get(old.args[0])
            origin = f"%{old.args[0]}" if was in (None, old.args[0]) else f"%{was} (%{old.args[0]} before)"
            return f"{noun}-retargeted", f"{noun} retargeted from {origin} to %{new.args[0]}"
        if new.op == "String" and old.name != new.name and wording(old) == wording(new):
            return "instruction-changed", f"literal changed past the part that is printed: {text}"
        if new.op == "RcInc" and old.nums != new.nums:
            return "count-changed", f"count changed from {old.nums[0]} to {new.nums[0]}: {text}"
        if new.op in ("Reuse", "CollectionReuse") and old.op == "Construct":
            return "reuse-introduced", f"reuse introduced: {text}"
        if new.op in CALLS and old.marks != new.marks and len(old.marks) == len(new.marks) and not retargeted:
            flips = [
                (left or "unmarked", right or "unmarked", arg)
                for left, right, arg in zip(old.marks, new.marks, new.args, strict=True)
                if left != right
            ]
            callee = f"@{new.name}" if new.name else "the closure"
            words = ", ".join(f"%{arg} {left} to {right}" for left, right, arg in flips)
            return f"{flips[0][0]}-to-{flips[0][1]}", f"{words} in the call of {callee}"
        if old.op == new.op and old.targets and not retargeted and old.name == new.name:
            return "edge-changed", f"edge changed: {text}"
        return f"{noun}-changed", f"{noun} changed: {text}"


def _differ(
    old: tuple[int, ...], new: tuple[int, ...], names: dict[int, int], before: Container[int], after: Container[int]
) -> bool:
    """Real IR keeps dead code that names what only the other side defines; such a name has not changed."""
    return len(old) != len(new) or any(
        names.get(a) != b and (a in names or (b in after and (a in before or b in names.values())))
        for a, b in zip(old, new, strict=False)
    )


def _listed(block: Block) -> str:
    return ", ".join(f"%{param.var}: {param.ty}" for param in block.params)


def _defined_twice(function: Function) -> set[int]:
    defined = [instr.dst for block in function.blocks for instr in block.instrs if instr.dst != NO_VAR]
    defined += [param.var for block in function.blocks for param in block.params]
    defined += [param.var for param in function.params]
    if len(set(defined)) == len(defined):
        return set()
    return {var for var, count in Counter(defined).items() if count > 1}


def _same_text(old: Instr, new: Instr) -> bool:
    """Two whole literals are compared whole; one that a dump cut can only be compared as far as it goes."""
    if old.op == "String" and CUT not in (old.nums, new.nums):
        return old.name == new.name
    return old.op in ("Unknown", "String") and wording(old) == wording(new)
