"""A function's changes from one version to the next, in a compiler writer's words."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from enum import StrEnum, auto
from itertools import filterfalse
from typing import assert_never

from msgspec import Struct

from arctui.analysis.aliases import Aliases, repeated
from arctui.diff.align import Alignment
from arctui.diff.kinds import ChangeKind
from arctui.diff.shapes import same_name, same_shape, say_the_same
from arctui.ir import ops
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.vocabulary import Mark
from arctui.support.cached import cached


class Status(StrEnum):
    SAME = auto()
    ADDED = auto()
    REMOVED = auto()
    CHANGED = auto()
    MOVED = auto()


class _Noun(StrEnum):
    """What an instruction is called in a change. With a status, it makes a `ChangeKind`."""

    INSTRUCTION = auto()
    RETAIN = auto()
    RELEASE = auto()
    MARKER = auto()

    def kind(self, status: Status) -> ChangeKind:
        return ChangeKind(f"{self}-{status}")


class Change(Struct, frozen=True):
    status: Status
    kind: ChangeKind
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
        self.before = before
        self.after = after
        self.alignment = Alignment(before, after) if before and after and before is not after else None

    @cached
    def partners(self) -> dict[int, int]:
        """The row that each surviving row became."""
        if self.alignment:
            return {0: 0} | self.alignment.rows | self.alignment.moves
        return {row: row for row in range(len(self.before.rows))} if self.before and self.after else {}

    @cached
    def renames(self) -> dict[int, int]:
        """The variable that each surviving variable became."""
        if self.alignment:
            return self.alignment.vars
        return {var: var for var in self.before.definitions} if self.before and self.after else {}

    @cached
    def changes(self) -> list[Change]:
        changes = self._all_changes()
        old = self.before.unwritten_rows if self.before else ()
        new = self.after.unwritten_rows if self.after else ()
        if not old and not new:
            return changes
        return [change for change in changes if change.before not in old and change.after not in new]

    def _all_changes(self) -> list[Change]:
        if self.alignment:
            return list(_Namer(self.alignment).changes())
        if self.before and not self.after:
            return [_removed(self.before, instr, row) for row, instr in self.before.instrs]
        if self.after and not self.before:
            return [_added(self.after, instr, row) for row, instr in self.after.instrs]
        return []

    @cached
    def rows(self) -> list[AlignedRow]:
        """Both sides row by row, in the order of the newer text. Unwritten rows are left out."""
        rows = self._all_rows()
        old = self.before.unwritten_rows if self.before else ()
        new = self.after.unwritten_rows if self.after else ()
        if not old and not new:
            return rows
        return [row for row in rows if row.before not in old and row.after not in new]

    def _all_rows(self) -> list[AlignedRow]:
        if self.alignment:
            return self._aligned_rows(self.alignment)
        if self.before and self.after:
            return [AlignedRow(row, row, Status.SAME) for row in range(len(self.after.rows))]
        if self.after:
            return [AlignedRow(None, row, Status.ADDED) for row in range(len(self.after.rows))]
        if self.before:
            return [AlignedRow(row, None, Status.REMOVED) for row in range(len(self.before.rows))]
        # One blank row, so that a view with nothing to show still has somewhere for its cursor.
        return [AlignedRow(None, None, Status.REMOVED)]

    def _aligned_rows(self, alignment: Alignment) -> list[AlignedRow]:
        before = alignment.before
        after = alignment.after
        in_place = dict(alignment.rows)
        old_status = {change.before: change.status for change in self.changes}
        new_status = {change.after: change.status for change in self.changes}
        in_place.update((row, row) for row in range(1 + min(len(before.attributes), len(after.attributes))))
        departures: dict[int, list[AlignedRow]] = defaultdict(list)
        anchor = 0
        for row in [*range(1 + len(before.attributes)), *alignment.old_order]:
            if row in in_place:
                anchor = in_place[row]
            else:
                departures[anchor].append(AlignedRow(row, None, old_status.get(row, Status.REMOVED)))
        origins = {new: old for old, new in in_place.items()}
        same = Status.SAME
        added = Status.ADDED
        rows = []
        for row in range(len(after.rows)):
            origin = origins.get(row)
            status = new_status.get(row, added if origin is None else same)
            rows.append(AlignedRow(origin, row, status))
            if row in departures:
                rows += departures[row]
        return rows

    @cached
    def old_aliases(self) -> Aliases | None:
        return Aliases(self.before) if self.before else None

    @cached
    def new_aliases(self) -> Aliases | None:
        return Aliases(self.after) if self.after else None


def summarise(diffs: Iterable[FunctionDiff]) -> dict[str, int]:
    counts = Counter(change.status for diff in diffs for change in diff.changes if change.counted)
    return {status: counts[status] for status in Status if status is not Status.SAME}


def _noun(instr: Instr) -> _Noun:
    match instr:
        case ops.Release():
            return _Noun.RELEASE
        case ops.RcInc():
            return _Noun.RETAIN
        case ops.Marker():
            return _Noun.MARKER
        case ops.Copy() | ops.Literal() | ops.String() | ops.Binary() | ops.Unary() | ops.Primitive() | ops.Select():
            return _Noun.INSTRUCTION
        case ops.Calling() | ops.PartialApply() | ops.Project() | ops.Building() | ops.Reset() | ops.IsShared():
            return _Noun.INSTRUCTION
        case ops.Jump() | ops.Branch() | ops.Switch() | ops.Return() | ops.Resume() | ops.Unreachable():
            return _Noun.INSTRUCTION
        case ops.Set() | ops.SetTag() | ops.Unknown():
            return _Noun.INSTRUCTION
        case _:
            assert_never(instr)


def _removed(function: Function, instr: Instr, row: int) -> Change:
    noun = _noun(instr)
    return Change(Status.REMOVED, noun.kind(Status.REMOVED), f"{noun} removed: {function.row_text(row)}", row, None)


def _added(function: Function, instr: Instr, row: int) -> Change:
    text = function.row_text(row)
    if isinstance(instr, (ops.Reset, ops.Reusing, ops.IsShared)):
        return Change(Status.ADDED, ChangeKind.REUSE_INTRODUCED, f"reuse introduced: {text}", None, row)
    noun = _noun(instr)
    return Change(Status.ADDED, noun.kind(Status.ADDED), f"{noun} added: {text}", None, row)


class _Namer:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self.before = alignment.before
        self.after = alignment.after
        self._rename = alignment.vars.get
        self._relabel = alignment.blocks.get

    @cached
    def _redefined(self) -> tuple[set[int], set[int]]:
        return _defined_twice(self.before), _defined_twice(self.after)

    def changes(self) -> Iterator[Change]:
        alignment = self.alignment
        old_items = self.before.rows
        new_items = self.after.rows
        in_place = alignment.rows
        yield from self._header()
        for row in filterfalse(alignment.intact.__contains__, alignment.old_order):
            new_row = in_place.get(row)
            if new_row is None:
                yield self._departure(row)
                continue
            old = old_items[row]
            new = new_items[new_row]
            if type(old) is Block and type(new) is Block:
                if self._parameters_differ(old, new) or _marks_differ(old, new):
                    lists = f"from the old ({_listed(old, self.before)}) to ({_listed(new, self.after)})"
                    text = f"parameters of {self.after.block_name(new.id)} changed {lists}"
                    yield Change(Status.CHANGED, ChangeKind.BLOCK_PARAMETERS_CHANGED, text, row, new_row, counted=False)
            elif isinstance(old, ops.Node) and isinstance(new, ops.Node) and self._is_edited(old, new):
                kind, text = self._edit(old, new, self.after.row_text(new_row))
                yield Change(Status.CHANGED, kind, text, row, new_row)
        arrived = {*in_place.values(), *alignment.moves.values()}
        yield from map(self._arrival, filterfalse(arrived.__contains__, alignment.new_order))

    def _is_edited(self, old: Instr, new: Instr) -> bool:
        if not say_the_same(old, new, self.after.dialect):
            return True
        if tuple(map(self._rename, old.args)) != new.args and self._retargeted(old, new):
            return True
        if old.targets and tuple(map(self._relabel, old.targets)) != new.targets and self._redirected(old, new):
            return True
        return old.dst != NO_VAR and self._rebound((old.dst,), (new.dst,))

    def _rebound(self, old: Sequence[int], new: Sequence[int]) -> bool:
        """Whether a definition now overwrites another variable, or no longer does. Elsewhere its uses tell."""
        for left, right in zip(old, new, strict=False):
            if self._rename(left) != right or right in self._merged:
                old_redefined, new_redefined = self._redefined
                if left in old_redefined or right in new_redefined:
                    return True
        return False

    @cached
    def _merged(self) -> set[int]:
        """The variables that stand for more than one of the older side's."""
        return repeated(list(self.alignment.vars.values()))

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
        old = self.before
        new = self.after
        flips = [
            (_mark_change(left.mark, right.mark), f"parameter {new.var_name(right.var)}: {left.mark} to {right.mark}")
            for left, right in zip(old.params, new.params, strict=False)
            if left.mark != right.mark
        ]
        if self._parameters_differ(old, new) or (old.returns, old.attributes) != (new.returns, new.attributes):
            flips.append((ChangeKind.SIGNATURE_CHANGED, "signature changed"))
        if self._entry_moved():
            became = self._relabel(old.entry)
            origin = _former(old.block_name(old.entry), None if became is None else new.block_name(became))
            flips.append((ChangeKind.ENTRY_CHANGED, f"entry changed from {origin} to {new.block_name(new.entry)}"))
        if flips:
            kind, _ = flips[0]
            yield Change(Status.CHANGED, kind, "; ".join(text for _, text in flips), 0, 0)

    def _entry_moved(self) -> bool:
        """An entry block that was added or removed is reported as that."""
        old = self.before
        new = self.after
        blocks = self.alignment.blocks
        if (old.entry in old.by_id) != (new.entry in new.by_id):
            return True
        return old.entry in blocks and new.entry in blocks.values() and blocks[old.entry] != new.entry

    def _departure(self, row: int) -> Change:
        old = self.before.rows[row]
        if isinstance(old, Block):
            return self._block_departure(old, row)
        assert isinstance(old, ops.Node)
        if row in self.alignment.moves:
            return self._move(row, self.alignment.moves[row])
        if _calls_itself(old, self.before) and self._loops_in_place_of_calls:
            text = f"call turned into a jump: {self.before.row_text(row)}"
            return Change(Status.REMOVED, ChangeKind.CALL_TO_JUMP, text, row, None)
        return _removed(self.before, old, row)

    def _block_departure(self, block: Block, row: int) -> Change:
        contents = range(row + 1, row + 1 + len(block.instrs))
        if type(block.terminator) is ops.Jump and len(block.instrs) == 1:
            # A block that only jumps lives on in its target.
            target = self.before.label_rows.get(block.terminator.target, 0)
            contents = range(target, target + 2)
        survivor = next((self.alignment.rows[at] for at in contents if at in self.alignment.rows), None)
        host = self.after.block_at(survivor) if survivor else None
        name = self.before.block_name(block.id)
        if host:
            text = f"blocks merged: the old {name} is now part of the new {self.after.block_name(host.id)}"
            return Change(Status.REMOVED, ChangeKind.BLOCKS_MERGED, text, row, None, counted=False)
        return Change(Status.REMOVED, ChangeKind.BLOCK_REMOVED, f"block removed: {name}", row, None, counted=False)

    def _move(self, row: int, new_row: int) -> Change:
        origin = self.before.block_at(row)
        block = self.after.block_at(new_row)
        instr = self.after.instr_at(new_row)
        assert origin and block and instr
        noun = _noun(instr)
        way = "within" if self.alignment.blocks.get(origin.id) == block.id else "to"
        text = f"{noun} moved {way} {self.after.block_name(block.id)}: {self.after.row_text(new_row)}"
        return Change(Status.MOVED, noun.kind(Status.MOVED), text, row, new_row)

    def _arrival(self, row: int) -> Change:
        new = self.after.rows[row]
        if isinstance(new, Block):
            text = f"block added: {self.after.block_name(new.id)}"
            return Change(Status.ADDED, ChangeKind.BLOCK_ADDED, text, None, row, counted=False)
        assert isinstance(new, ops.Node)
        return _added(self.after, new, row)

    @cached
    def _loops_in_place_of_calls(self) -> bool:
        labels = self.after.label_rows
        loops = any(type(instr) is ops.Jump and labels.get(instr.target, row) < row for row, instr in self.after.instrs)
        return loops and _self_calls(self.after) < _self_calls(self.before)

    def _edit(self, old: Instr, new: Instr, text: str) -> tuple[ChangeKind, str]:
        """`text` is that of the newer instruction."""
        noun = _noun(new)
        retargeted = self._retargeted(old, new)
        if isinstance(new, ops.RcOp) and retargeted:
            became = self._rename(old.args[0])
            origin = _former(self.before.var_name(old.args[0]), None if became is None else self.after.var_name(became))
            kind = ChangeKind(f"{noun}-retargeted")
            return kind, f"{noun} retargeted from {origin} to {self.after.var_name(new.var)}"
        is_other_text = type(old) is ops.String and type(new) is ops.String and old.text != new.text
        if is_other_text and same_shape(old, new, self.after.dialect):
            return ChangeKind.INSTRUCTION_CHANGED, f"literal changed past the part that is printed: {text}"
        if type(old) is ops.RcInc and type(new) is ops.RcInc and old.count != new.count:
            return ChangeKind.COUNT_CHANGED, f"count changed from {old.count} to {new.count}: {text}"
        if type(old) is ops.Construct and isinstance(new, ops.Reusing):
            return ChangeKind.REUSE_INTRODUCED, f"reuse introduced: {text}"
        if not retargeted:
            if isinstance(old, ops.Calling) and isinstance(new, ops.Calling) and old.marks != new.marks:
                return _remarked(old, new, self.after)
            if type(old) is type(new) and old.targets and same_name(old, new):
                return ChangeKind.EDGE_CHANGED, f"edge changed: {text}"
        return noun.kind(Status.CHANGED), f"{noun} changed: {text}"


def _former(then: str, now: str | None) -> str:
    """A variable or a block of the older side, in a sentence whose other names are the newer side's."""
    if now is None:
        return f"the old {then}"
    return now if now == then else f"{now} ({then} before)"


def _remarked(old: ops.Calling, new: ops.Calling, function: Function) -> tuple[ChangeKind, str]:
    """For a call whose operands are the same, and whose marks are not."""
    operands = zip(old.marks, new.marks, new.args, strict=True)
    flips = [(left, right, arg) for left, right, arg in operands if left != right]
    callee = f"{function.dialect.sigil}{new.callee}" if isinstance(new, ops.DirectCall) else "the closure"
    words = ", ".join(f"{function.var_name(arg)} {left} to {right}" for left, right, arg in flips)
    first_old, first_new, _ = flips[0]
    return _mark_change(first_old, first_new), f"{words} in the call of {callee}"


def _mark_change(old: Mark, new: Mark) -> ChangeKind:
    return ChangeKind(f"{old}-to-{new}")


def _calls_itself(instr: Instr, function: Function) -> bool:
    return isinstance(instr, ops.DirectCall) and instr.callee.name == function.name


def _self_calls(function: Function) -> int:
    return sum(1 for _, instr in function.instrs if _calls_itself(instr, function))


def _differ(
    old: tuple[int, ...], new: tuple[int, ...], names: dict[int, int], before: Container[int], after: Container[int]
) -> bool:
    """Real IR keeps dead code that names what only the other side defines; such a name has not changed."""
    if len(old) != len(new):
        return True
    for left, right in zip(old, new, strict=True):
        if left in names:
            if names[left] != right:
                return True
        elif right in after and (left in before or right in names.values()):
            return True
    return False


def _marks_differ(old: Block, new: Block) -> bool:
    return any(left.mark is not right.mark for left, right in zip(old.params, new.params, strict=False))


def _listed(block: Block, function: Function) -> str:
    def one(param: Param) -> str:
        lent = "borrowed " if param.mark is Mark.BORROW else ""
        return f"{function.var_name(param.var)}: {lent}{param.ty}"

    return ", ".join(map(one, block.params))


def _defined_twice(function: Function) -> set[int]:
    defined = [instr.dst for block in function.blocks for instr in block.instrs if instr.dst != NO_VAR]
    defined += [param.var for block in function.blocks for param in block.params]
    defined += [param.var for param in function.params]
    return repeated(defined)
