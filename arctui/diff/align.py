"""Pair the rows of two versions of a function, whatever their numbering and block order.

The skeleton (everything but RC ops) is aligned first, by shape, in control-flow order. That says
which variable became which. RC ops are then matched by the value they act on, so one that is
retargeted can never pass for a renumbering.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable

from arctui.diff.blocks import order_like, pair_blocks
from arctui.diff.order import flow_orders
from arctui.diff.sequences import Pairs
from arctui.diff.sequences import common as common
from arctui.ir.model import CALLS, NO_VAR, RC_OPS, Block, Function, Instr
from arctui.ir.syntax import REFERENCE, cut_literal


def wording(instr: Instr) -> str:
    """The part of `name` that is comparable: unknown text without its numbers, a literal as printed."""
    if instr.op == "Unknown":
        return REFERENCE.sub(r"\1", instr.name)
    return cut_literal(instr.name) if instr.op == "String" else instr.name


def _shape(instr: Instr) -> Hashable:
    if instr.op in ("Unknown", "String"):
        return instr.op, wording(instr)
    return instr.op, instr.ty, instr.name, instr.nums, len(instr.args)


def _signature(block: Block) -> int:
    return hash(tuple([_shape(instr) for instr in block.instrs if instr.op not in RC_OPS]))


class Alignment:
    """Which row, variable and block of `before` became which of `after`."""

    def __init__(self, before: Function, after: Function) -> None:
        self.before, self.after = before, after
        self.rows: dict[int, int] = {}
        """Rows that stayed in place, in flow order on both sides."""
        self.moves: dict[int, int] = {}
        self.vars = {old.var: new.var for old, new in zip(before.params, after.params, strict=False)}
        self.blocks: dict[int, int] = {}
        self._match_skeleton()
        self._match_leftovers()

    def _match_skeleton(self) -> None:
        old_blocks, new_blocks = flow_orders(self.before, self.after)
        self.old_order, old_rows, old_keys = _skeleton(self.before, old_blocks, {})
        self.new_order, new_rows, new_keys = _skeleton(self.after, new_blocks, {})
        # Equal counts mean that things changed places, which the full match describes better than as rewordings.
        if old_keys == new_keys or (self._wired_alike(old_rows, new_rows) and Counter(old_keys) != Counter(new_keys)):
            self.rows = dict(zip(old_rows, new_rows, strict=True))
            self._learn_names(self.rows)
            return
        pairs = pair_blocks(old_blocks, new_blocks, _signature)
        self.old_order, old_rows, old_keys = _skeleton(self.before, order_like(old_blocks, new_blocks, pairs), pairs)
        _, new_rows, new_keys = _skeleton(self.after, new_blocks, {block: block for block in pairs.values()})
        self.rows = {old_rows[old]: new_rows[new] for old, new in common(old_keys, new_keys)}
        self._learn_names(self.rows)
        self._repair()

    def _wired_alike(self, old_rows: list[int], new_rows: list[int]) -> bool:
        """Whether the skeletons differ only in wording: in literals, say, and not in what feeds what."""
        if len(old_rows) != len(new_rows):
            return False
        names, old_items, new_items = dict(self.vars), self.before.rows, self.after.rows
        for old_row, new_row in zip(old_rows, new_rows, strict=True):
            old, new = old_items[old_row], new_items[new_row]
            if type(old) is Block and type(new) is Block and len(old.params) == len(new.params):
                names.update((left.var, right.var) for left, right in zip(old.params, new.params, strict=True))
            elif type(old) is Instr and type(new) is Instr and (old.op, len(old.args)) == (new.op, len(new.args)):
                if any(names.get(left, right) != right for left, right in zip(old.args, new.args, strict=True)):
                    return False
                # Another callee may as well be a call that moved.
                if old.name != new.name and old.op not in ("Literal", "String", "Binary", "Unary"):
                    return False
                names[old.dst] = new.dst
            else:
                return False
        return True

    def _learn_names(self, pairs: dict[int, int]) -> None:
        old_items, new_items, names = self.before.rows, self.after.rows, self.vars
        for old_row, new_row in pairs.items():
            old, new = old_items[old_row], new_items[new_row]
            if type(old) is Instr and type(new) is Instr:
                if old.dst not in names:
                    names[old.dst] = new.dst
            elif type(old) is Block and type(new) is Block:
                self.blocks[old.id] = new.id
                if old.params and new.params:
                    for left, right in common([p.ty for p in old.params], [p.ty for p in new.params]):
                        names.setdefault(old.params[left].var, new.params[right].var)
        names.pop(NO_VAR, None)

    def _repair(self) -> None:
        """Shape alone cannot tell twins apart, so let uses say which definition is which."""
        before, after, names = self.before, self.after, self.vars
        owners = {new: old for old, new in names.items()}
        partners = {new: old for old, new in self.rows.items()}
        confirmed = {old for old, new in self._operand_pairs(list(self.rows)) if names.get(old) == new}
        confirmed.update(param.var for param in before.params)
        for row in reversed(self.old_order):
            for old, new in self._operand_pairs([row]) if row in self.rows else ():
                rival = owners.get(new)
                if old in confirmed or rival in confirmed or names.get(old) == new:
                    confirmed.update([old] if names.get(old) == new else [])
                    continue
                old_row, new_row = before.definitions.get(old), after.definitions.get(new)
                if not old_row or not new_row or (old in names and rival is not None):
                    continue
                left, right = before.instr_at(old_row), after.instr_at(new_row)
                twins = bool(left and right and _shape(left) == _shape(right))
                free = old not in names and rival is None
                if not (twins or free or not (left or right)) or before.types.get(old) != after.types.get(new):
                    continue
                if twins:
                    partners.pop(self.rows.pop(old_row, -1), None)
                    self.rows.pop(partners.pop(new_row, -1), None)
                    self.rows[old_row], partners[new_row] = new_row, old_row
                owners.pop(names.pop(old, NO_VAR), None)
                names.pop(NO_VAR if rival is None else rival, None)
                names[old], owners[new] = new, old
                confirmed.add(old)
        ordered = common([self.rows.get(row, -1) for row in self.old_order], self.new_order)
        self.rows = {self.old_order[old]: self.new_order[new] for old, new in ordered}

    def _operand_pairs(self, rows: list[int]) -> Pairs:
        pairs: Pairs = []
        for row in rows:
            old, new = self.before.rows[row], self.after.rows[self.rows[row]]
            if type(old) is Instr and type(new) is Instr:
                pairs += zip(old.args, new.args, strict=False)
        return pairs

    def _gaps(self) -> list[tuple[list[int], list[int]]]:
        """The unmatched rows of both sides between each two matched ones."""
        gaps: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        anchor, rows = 0, self.rows
        for row in self.old_order:
            if row in rows:
                anchor = rows[row]
            else:
                gaps[anchor][0].append(row)
        anchor, taken = 0, set(rows.values())
        for row in self.new_order:
            if row in taken:
                anchor = row
            else:
                gaps[anchor][1].append(row)
        return list(gaps.values())

    def _match_leftovers(self) -> None:
        gaps = self._match_within(self._gaps(), self._same_result)
        gaps = self._match_within(gaps, self._same_effect)
        gaps = self._match_within(gaps, self._same_subject)
        arrivals: dict[Hashable, deque[int]] = defaultdict(deque)
        for _, added in gaps:
            for row in added:
                arrivals[self._key(self._same_effect, row, old=False)].append(row)
        for removed, _ in gaps:
            for row in removed:
                instr = self.before.instr_at(row)
                if instr and not instr.targets and (found := arrivals.get(self._key(self._same_effect, row, old=True))):
                    self.moves[row] = found.popleft()
        self._match_within(gaps, lambda instr, _: instr.op if instr.dst == NO_VAR else None)

    def _match_within(
        self, gaps: list[tuple[list[int], list[int]]], key: Callable[[Instr, bool], Hashable]
    ) -> list[tuple[list[int], list[int]]]:
        """Match rows that share a gap and a key. Returns the smaller gaps that remain."""
        remaining = []
        arrived = set(self.moves.values())
        for removed, added in gaps:
            if self.moves:
                removed = [row for row in removed if row not in self.moves]
                added = [row for row in added if row not in arrived]
            left = right = 0
            if removed and added:
                old_keys = [self._key(key, row, old=True) for row in removed]
                new_keys = [self._key(key, row, old=False) for row in added]
                for old, new in common(old_keys, new_keys):
                    self.rows[removed[old]] = added[new]
                    self._learn_names({removed[old]: added[new]})
                    if old > left or new > right:
                        remaining.append((removed[left:old], added[right:new]))
                    left, right = old + 1, new + 1
            if left < len(removed) or right < len(added):
                remaining.append((removed[left:], added[right:]))
        return remaining

    def _key(self, key: Callable[[Instr, bool], Hashable], row: int, *, old: bool) -> Hashable:
        instr = (self.before if old else self.after).rows[row]
        return (key(instr, old) if type(instr) is Instr else None) or (old, row)

    def _renamed(self, variables: tuple[int, ...], old: bool) -> Hashable:
        return tuple(map(self.vars.get, variables)) if old else variables

    def _same_result(self, instr: Instr, old: bool) -> Hashable:
        return None if instr.dst == NO_VAR else self._renamed((instr.dst,), old)

    def _same_effect(self, instr: Instr, old: bool) -> Hashable:
        return _shape(instr), self._renamed(instr.args, old)

    def _same_subject(self, instr: Instr, old: bool) -> Hashable:
        """Looser: an RC op on the same value, or an instruction of the same family."""
        if instr.op in RC_OPS:
            return instr.op, self._renamed(instr.args, old)
        return None if instr.dst == NO_VAR else "call" if instr.op in CALLS else instr.op


def _skeleton(
    function: Function, blocks: list[Block], labels: dict[int, int]
) -> tuple[list[int], list[int], list[Hashable]]:
    """All rows of the blocks; those that are no RC op; and the shapes of these."""
    order: list[int] = []
    rows: list[int] = []
    keys: list[Hashable] = []
    for block in blocks:
        row = function.label_rows[block.id]
        order += range(row, row + 1 + len(block.instrs))
        rows.append(row)
        keys.append(("label", labels.get(block.id)))
        for instr in block.instrs:
            row += 1
            if instr.op not in RC_OPS:
                rows.append(row)
                keys.append(_shape(instr))
    return order, rows, keys
