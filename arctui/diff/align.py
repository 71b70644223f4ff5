"""Pair the rows of two versions of a function, whatever their numbering and block order.

The skeleton (everything but RC ops) is aligned first, by shape, in control-flow order. That says
which variable became which. RC ops are then matched by the value they act on, so one that is
retargeted can never pass for a renumbering.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from arctui.diff.blocks import order_like, pair_blocks
from arctui.diff.order import flow_orders
from arctui.diff.sequences import Pairs, common
from arctui.diff.shapes import same_name, same_shape, shape
from arctui.ir import ops
from arctui.ir.model import Block, Function
from arctui.ir.ops import NO_VAR, RC_OPS, Instr

_Gap = tuple[list[int], list[int]]
"""The unmatched rows of the older and the newer side, between two matched ones."""
_Likeness = Callable[[Instr, bool], Hashable]
"""Given an instruction and whether it is the older, what a partner must have in common with it. None for no partner."""
_REWORDED = frozenset({ops.Literal, ops.String, ops.Binary, ops.Unary})
"""With another text or operator, these are still the same instruction. Another callee may be a call that moved."""


class _Skeleton:
    """Some blocks of a function, in the order in which they are compared."""

    def __init__(self, function: Function, blocks: list[Block]) -> None:
        self.dialect = function.dialect
        self.order: list[int] = []
        """All rows."""
        self.rows: list[int] = []
        self.items: list[Instr | Block] = []
        """The rows that are no RC op, and what is on each."""
        for block in blocks:
            row = function.label_rows[block.id]
            self.order += range(row, row + 1 + len(block.instrs))
            self.rows.append(row)
            self.items.append(block)
            for instr in block.instrs:
                row += 1
                if type(instr) not in RC_OPS:
                    self.rows.append(row)
                    self.items.append(instr)

    def shapes(self, labels: dict[int, int]) -> list[Hashable]:
        """`labels` gives the blocks that are already paired a key that they share with their partners."""
        dialect = self.dialect
        return [(Block, labels.get(item.id)) if type(item) is Block else shape(item, dialect) for item in self.items]

    def has_the_shapes_of(self, other: "_Skeleton") -> bool:
        if len(self.items) != len(other.items):
            return False
        for left, right in zip(self.items, other.items, strict=True):
            if type(left) is Block or type(right) is Block:
                if type(left) is not type(right):
                    return False
            elif not same_shape(left, right, self.dialect):
                return False
        return True


class Alignment:
    """Which row, variable and block of `before` became which of `after`."""

    def __init__(self, before: Function, after: Function) -> None:
        self.before = before
        self.after = after
        self.rows: dict[int, int] = {}
        """Rows that stayed in place, in flow order on both sides."""
        self.moves: dict[int, int] = {}
        self.vars = {old.var: new.var for old, new in zip(before.params, after.params, strict=False)}
        self.blocks: dict[int, int] = {}
        self.old_order: list[int] = []
        self.new_order: list[int] = []
        """The rows of each side's blocks, in flow order."""
        self._match_skeleton()
        self._match_leftovers()

    def _match_skeleton(self) -> None:
        old_blocks, new_blocks = flow_orders(self.before, self.after)
        old = _Skeleton(self.before, old_blocks)
        new = _Skeleton(self.after, new_blocks)
        self.old_order = old.order
        self.new_order = new.order
        if old.has_the_shapes_of(new) or self._only_reworded(old, new):
            self.rows = dict(zip(old.rows, new.rows, strict=True))
            self._learn_names(zip(old.items, new.items, strict=True))
            return
        pairs = pair_blocks(old_blocks, new_blocks, self.after.dialect)
        old = _Skeleton(self.before, order_like(old_blocks, new_blocks, pairs))
        self.old_order = old.order
        kept = common(old.shapes(pairs), new.shapes({block: block for block in pairs.values()}))
        self.rows = {old.rows[left]: new.rows[right] for left, right in kept}
        self._learn_names((old.items[left], new.items[right]) for left, right in kept)
        self.rows, self.vars = _Repair(self).result()

    def _only_reworded(self, old: _Skeleton, new: _Skeleton) -> bool:
        """Whether the skeletons differ only in wording: in literals, say, and not in what feeds what."""
        if len(old.rows) != len(new.rows):
            return False
        names = dict(self.vars)
        for left, right in zip(old.items, new.items, strict=True):
            if type(left) is Block and type(right) is Block and len(left.params) == len(right.params):
                names.update((one.var, other.var) for one, other in zip(left.params, right.params, strict=True))
            elif type(left) is not Block and type(right) is not Block and _wired_alike(left, right, names):
                names[left.dst] = right.dst
            else:
                return False
        # Equal counts mean that things changed places, which the full match describes better than as rewordings.
        return Counter(old.shapes({})) != Counter(new.shapes({}))

    def _learn_names(self, pairs: Iterable[tuple[Instr | Block, Instr | Block]]) -> None:
        names = self.vars
        for old, new in pairs:
            if type(old) is not Block and type(new) is not Block:
                names.setdefault(old.dst, new.dst)
            elif type(old) is Block and type(new) is Block:
                self.blocks[old.id] = new.id
                if old.params and new.params:
                    for left, right in common([p.ty for p in old.params], [p.ty for p in new.params]):
                        names.setdefault(old.params[left].var, new.params[right].var)
        names.pop(NO_VAR, None)

    def _gaps(self) -> list[_Gap]:
        removed: dict[int, list[int]] = defaultdict(list)
        added: dict[int, list[int]] = defaultdict(list)
        rows = self.rows
        anchor = 0
        for row in self.old_order:
            if row in rows:
                anchor = rows[row]
            else:
                removed[anchor].append(row)
        taken = set(rows.values())
        anchor = 0
        for row in self.new_order:
            if row in taken:
                anchor = row
            else:
                added[anchor].append(row)
        return [(removed[anchor], added[anchor]) for anchor in removed | added]

    def _match_leftovers(self) -> None:
        gaps = self._match_within(self._gaps(), self._same_result)
        gaps = self._match_within(gaps, self._same_effect)
        gaps = self._match_within(gaps, self._same_subject)
        self._find_moves(gaps)
        self._match_within(gaps, _same_statement)

    def _find_moves(self, gaps: list[_Gap]) -> None:
        arrivals: dict[Hashable, deque[int]] = defaultdict(deque)
        for _, added in gaps:
            for row in added:
                arrivals[self._key(self._same_effect, row, old=False)].append(row)
        for removed, _ in gaps:
            for row in removed:
                instr = self.before.instr_at(row)
                if not instr or instr.targets:
                    continue
                found = arrivals.get(self._key(self._same_effect, row, old=True))
                if found:
                    self.moves[row] = found.popleft()

    def _match_within(self, gaps: list[_Gap], likeness: _Likeness) -> list[_Gap]:
        """Match rows that share a gap and are alike. Returns the smaller gaps that remain."""
        remaining = []
        arrived = set(self.moves.values())
        for removed, added in gaps:
            if self.moves:
                removed = [row for row in removed if row not in self.moves]
                added = [row for row in added if row not in arrived]
            left = 0
            right = 0
            if removed and added:
                old_keys = [self._key(likeness, row, old=True) for row in removed]
                new_keys = [self._key(likeness, row, old=False) for row in added]
                for old, new in common(old_keys, new_keys):
                    self._match(removed[old], added[new])
                    if old > left or new > right:
                        remaining.append((removed[left:old], added[right:new]))
                    left = old + 1
                    right = new + 1
            if left < len(removed) or right < len(added):
                remaining.append((removed[left:], added[right:]))
        return remaining

    def _match(self, old_row: int, new_row: int) -> None:
        self.rows[old_row] = new_row
        old = self.before.instr_at(old_row)
        new = self.after.instr_at(new_row)
        assert old and new
        if old.dst != NO_VAR:
            self.vars.setdefault(old.dst, new.dst)

    def _key(self, likeness: _Likeness, row: int, *, old: bool) -> Hashable:
        """A row that can have no partner gets a key of its own."""
        item = self.before.rows[row] if old else self.after.rows[row]
        key = likeness(item, old) if isinstance(item, ops.Node) else None
        return (old, row) if key is None else key

    def _renamed(self, variables: tuple[int, ...], old: bool) -> Hashable:
        return tuple(map(self.vars.get, variables)) if old else variables

    def _same_result(self, instr: Instr, old: bool) -> Hashable:
        return None if instr.dst == NO_VAR else self._renamed((instr.dst,), old)

    def _same_effect(self, instr: Instr, old: bool) -> Hashable:
        return shape(instr, self.after.dialect), self._renamed(instr.args, old)

    def _same_subject(self, instr: Instr, old: bool) -> Hashable:
        """Looser: an RC op on the same value, or an instruction of the same family."""
        if type(instr) in RC_OPS:
            return type(instr), self._renamed(instr.args, old)
        if instr.dst == NO_VAR:
            return None
        return ops.Calling if isinstance(instr, ops.Calling) else type(instr)


def _same_statement(instr: Instr, _old: bool) -> Hashable:
    return type(instr) if instr.dst == NO_VAR else None


def _wired_alike(old: Instr, new: Instr, names: dict[int, int]) -> bool:
    if type(old) is not type(new) or len(old.args) != len(new.args):
        return False
    if any(names.get(left, right) != right for left, right in zip(old.args, new.args, strict=True)):
        return False
    return type(old) in _REWORDED or same_name(old, new)


class _Repair:
    """Shape alone cannot tell twins apart, so this lets uses say which definition is which."""

    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment
        self._before = alignment.before
        self._after = alignment.after
        self._rows = dict(alignment.rows)
        self._names = dict(alignment.vars)
        self._old_names = {new: old for old, new in self._names.items()}
        self._old_rows = {new: old for old, new in self._rows.items()}
        self._confirmed = {param.var for param in self._before.params}
        """Older variables with a use that agrees with their pairing."""
        for row in self._rows:
            self._confirmed.update(old for old, new in self._operand_pairs(row) if self._names.get(old) == new)

    def result(self) -> tuple[dict[int, int], dict[int, int]]:
        """The rows and the variables, paired again."""
        alignment = self._alignment
        for row in reversed(alignment.old_order):
            if row in self._rows:
                for old, new in self._operand_pairs(row):
                    self._reconsider(old, new)
        ordered = common([self._rows.get(row, -1) for row in alignment.old_order], alignment.new_order)
        return {alignment.old_order[old]: alignment.new_order[new] for old, new in ordered}, self._names

    def _operand_pairs(self, row: int) -> Pairs:
        old = self._before.rows[row]
        new = self._after.rows[self._rows[row]]
        if isinstance(old, ops.Node) and isinstance(new, ops.Node):
            return list(zip(old.args, new.args, strict=False))
        return []

    def _reconsider(self, old: int, new: int) -> None:
        """Two paired rows use these variables in the same place."""
        if self._names.get(old) == new:
            self._confirmed.add(old)
            return
        rival = self._old_names.get(new)
        if old in self._confirmed or rival in self._confirmed or (old in self._names and rival is not None):
            return
        old_row = self._before.definitions.get(old)
        new_row = self._after.definitions.get(new)
        if not old_row or not new_row or self._before.types.get(old) != self._after.types.get(new):
            return
        left = self._before.instr_at(old_row)
        right = self._after.instr_at(new_row)
        both_unpaired = old not in self._names and rival is None
        both_block_parameters = not left and not right
        if left and right and same_shape(left, right, self._after.dialect):
            self._pair_rows(old_row, new_row)
            self._pair_names(old, new)
        elif both_unpaired or both_block_parameters:
            self._pair_names(old, new)

    def _pair_rows(self, old: int, new: int) -> None:
        if old in self._rows:
            self._old_rows.pop(self._rows.pop(old), None)
        if new in self._old_rows:
            self._rows.pop(self._old_rows.pop(new), None)
        self._rows[old] = new
        self._old_rows[new] = old

    def _pair_names(self, old: int, new: int) -> None:
        rival = self._old_names.get(new)
        if old in self._names:
            self._old_names.pop(self._names.pop(old), None)
        if rival is not None:
            self._names.pop(rival, None)
        self._names[old] = new
        self._old_names[new] = old
        self._confirmed.add(old)
