"""Pair the rows of two versions of a function, whatever their numbering and block order.

The skeleton (everything but RC ops) is aligned first, by shape, in control-flow order. That says
which variable became which. RC ops are then matched by the value they act on, so one that is
retargeted can never pass for a renumbering.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from operator import is_not

from arctui.diff.blocks import order_like, pair_blocks
from arctui.diff.order import flow_orders
from arctui.diff.sequences import Pairs, common
from arctui.diff.shapes import all_only_renumbered, only_renumbered, same_name, same_shape, shape
from arctui.ir import ops
from arctui.ir.model import Block, Function
from arctui.ir.ops import NO_VAR, RC_OPS, Instr
from arctui.ir.vocabulary import Mark
from arctui.support.cached import cached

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
        self.blocks = blocks
        self.order: list[int] = []
        """All rows."""
        self.instr_rows: list[int] = []
        self.instrs: list[Instr] = []
        """The instructions that are no RC op, and their rows."""
        self._function = function
        labels = function.label_rows
        for block in blocks:
            row = labels[block.id]
            self.order.append(row)
            for instr in block.instrs:
                row += 1
                self.order.append(row)
                if type(instr) not in RC_OPS:
                    self.instr_rows.append(row)
                    self.instrs.append(instr)

    @cached
    def rows(self) -> list[int]:
        """Those of the labels and of `instrs`."""
        items = self._function.rows
        return [row for row in self.order if type(items[row]) not in RC_OPS]

    @cached
    def items(self) -> list[Instr | Block]:
        """What is on each of `rows`."""
        return [item for block in self.blocks for item in (block, *block.instrs) if type(item) not in RC_OPS]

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
        self.intact: set[int] = set()
        """Older rows that are known to differ from their partners only in numbering. Others may do so too."""
        self._match_skeleton()
        self._match_leftovers()

    def _match_skeleton(self) -> None:
        old_blocks, new_blocks = flow_orders(self.before, self.after)
        old = _Skeleton(self.before, old_blocks)
        new = _Skeleton(self.after, new_blocks)
        self.old_order = old.order
        self.new_order = new.order
        if self._match_renumbered(old, new):
            return
        if old.has_the_shapes_of(new) or self._only_reworded(old, new):
            self.rows = dict(zip(old.rows, new.rows, strict=True))
            self._learn_names(zip(old.items, new.items, strict=True))
            return
        pairs = pair_blocks(old_blocks, new_blocks, self.after.dialect)
        reordered = order_like(old_blocks, new_blocks, pairs)
        if any(map(is_not, reordered, old_blocks)):
            old = _Skeleton(self.before, reordered)
        self.old_order = old.order
        kept = common(old.shapes(pairs), new.shapes({block: block for block in pairs.values()}))
        self.rows = {old.rows[left]: new.rows[right] for left, right in kept}
        self._learn_names((old.items[left], new.items[right]) for left, right in kept)
        if not self._operands_agree([old.items[left] for left, _ in kept], [new.items[right] for _, right in kept]):
            self.rows, self.vars = _Repair(self).result()

    def _operands_agree(self, old: list[Instr | Block], new: list[Instr | Block]) -> bool:
        """Whether every use in paired rows bears out how the variables were paired."""
        renamed = [self.vars.get(arg) for item in old if type(item) is not Block for arg in item.args]
        return renamed == [arg for item in new if type(item) is not Block for arg in item.args]

    def _match_renumbered(self, old: _Skeleton, new: _Skeleton) -> bool:
        """The usual case, taken in bulk: only numbering and RC ops differ. Pairs nothing unless that is so."""
        if not all_only_renumbered(old.instrs, new.instrs) or len(old.blocks) != len(new.blocks):
            return False
        names = _definitions_paired(self.before, self.after, old, new)
        if names is None:
            return False
        blocks = {left.id: right.id for left, right in zip(old.blocks, new.blocks, strict=True)}
        if [names.get(arg) for instr in old.instrs for arg in instr.args] != _operands(new.instrs):
            return False
        if [blocks.get(target) for block in old.blocks for target in block.instrs[-1].targets] != _targets(new.blocks):
            return False
        self.vars = names
        self.blocks = blocks
        self.rows = dict(zip(old.instr_rows, new.instr_rows, strict=True))
        new_labels = self.after.label_rows
        self.rows.update({row: new_labels[blocks[block]] for block, row in self.before.label_rows.items()})
        self.intact = set(self.rows)
        return True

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
        if len(self.rows) == len(self.old_order) == len(self.new_order):
            return
        gaps = [gap for gap in self._gaps() if not self._match_same_counting(*gap)]
        gaps = self._match_within(gaps, self._same_result)
        gaps = self._match_within(gaps, self._same_effect)
        gaps = self._match_within(gaps, self._same_subject)
        self._find_moves(gaps)
        self._match_within(gaps, _same_statement)

    def _match_same_counting(self, removed: list[int], added: list[int]) -> bool:
        """Most gaps hold the same RC ops on both sides, and need no search."""
        if len(removed) != len(added):
            return False
        for old_row, new_row in zip(removed, added, strict=True):
            old = self.before.rows[old_row]
            new = self.after.rows[new_row]
            if not isinstance(old, ops.RcOp) or not isinstance(new, ops.RcOp):
                return False
            if self.vars.get(old.args[0]) != new.args[0] or not only_renumbered(old, new):
                return False
        self.rows.update(zip(removed, added, strict=True))
        self.intact.update(removed)
        return True

    def _find_moves(self, gaps: list[_Gap]) -> None:
        if not any(removed for removed, _ in gaps) or not any(added for _, added in gaps):
            return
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


def _operands(instrs: list[Instr]) -> list[int]:
    return [arg for instr in instrs for arg in instr.args]


def _targets(blocks: list[Block]) -> list[int]:
    return [target for block in blocks for target in block.instrs[-1].targets]


def _definitions_paired(before: Function, after: Function, old: _Skeleton, new: _Skeleton) -> dict[int, int] | None:
    """Each variable with the one that is defined in the same place. None unless that is one to one."""
    old_params = [before.params, *[block.params for block in old.blocks]]
    new_params = [after.params, *[block.params for block in new.blocks]]
    if list(map(len, old_params)) != list(map(len, new_params)):
        return None
    if [param.ty for each in old_params for param in each] != [param.ty for each in new_params for param in each]:
        return None
    if _block_marks(old) != _block_marks(new):
        return None
    old_vars = [param.var for each in old_params for param in each]
    new_vars = [param.var for each in new_params for param in each]
    old_vars += [instr.dst for instr in old.instrs if instr.dst != NO_VAR]
    new_vars += [instr.dst for instr in new.instrs if instr.dst != NO_VAR]
    names = dict(zip(old_vars, new_vars, strict=False))
    return names if len(names) == len(old_vars) == len(new_vars) == len(set(new_vars)) else None


def _block_marks(skeleton: _Skeleton) -> list[Mark]:
    return [param.mark for block in skeleton.blocks for param in block.params]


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
