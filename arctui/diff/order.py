"""Put blocks in an order that owes nothing to their numbers or their place in the text."""

from collections import Counter
from collections.abc import Sequence

from arctui.diff.shapes import wording
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import Block, Function
from arctui.ir.ops import RC_OPS, Instr

_ROUNDS = 3
"""How many edges ahead unreachable blocks are compared, to tell twins apart."""
_Key = tuple[object, ...]


def flow_orders(before: Function, after: Function) -> tuple[list[Block], list[Block]]:
    old = reverse_postorder(before, _unwind_first)
    new = reverse_postorder(after, _unwind_first)
    old_keys = _describe_unreachable(before, old)
    new_keys = _describe_unreachable(after, new)
    if old_keys or new_keys:
        # Blocks with an exact twin go first, so that an edit to one block does not shift the others.
        twins = Counter(old_keys.values()) & Counter(new_keys.values())
        old += _order_unreachable(before, old_keys, twins.copy())
        new += _order_unreachable(after, new_keys, twins.copy())
    return old, new


def _unwind_first(block: Block) -> Sequence[int]:
    terminator = block.instrs[-1]
    if type(terminator) is ops.Invoke or type(terminator) is ops.InvokeIndirect:
        return terminator.unwind, terminator.normal
    return terminator.targets


def _sortable(instr: Instr) -> _Key:
    name, numbers = wording(instr)
    if type(instr) is ops.Unknown:
        name = ""
    marks = instr.marks if isinstance(instr, ops.Calling) else ()
    return instr.mnemonic, instr.ty.text, str(name), numbers, marks


def _describe_unreachable(function: Function, reachable: list[Block]) -> dict[int, _Key]:
    """Each by what it says, with reachable blocks and variables named by their place in the flow."""
    if len(reachable) == len(function.blocks):
        return {}
    places = {block.id: place for place, block in enumerate(reachable)}
    defined = [param.var for param in function.params]
    for block in reachable:
        defined += [param.var for param in block.params]
        defined += [instr.dst for instr in block.instrs if type(instr) not in RC_OPS]
    names = {var: place for place, var in enumerate(defined)}
    blocks = [block for block in function.blocks if block.id not in places]
    contents = {}
    for block in blocks:
        own = [param.var for param in block.params] + [instr.dst for instr in block.instrs]
        local = {var: -2 - at for at, var in enumerate(own)}
        contents[block.id] = tuple(
            (
                tuple([places.get(target, -1) for target in instr.targets]),
                tuple([local.get(arg, names.get(arg, -1)) for arg in instr.args]),
                _sortable(instr),
            )
            for instr in reversed(block.instrs)
        )
    colours = {block: hash(content) for block, content in contents.items()}
    for _ in range(_ROUNDS):
        colours = {b.id: hash((colours[b.id], *[colours.get(to, 0) for to in b.terminator.targets])) for b in blocks}
    return {block: (content, colours[block]) for block, content in contents.items()}


def _order_unreachable(function: Function, keys: dict[int, _Key], twins: Counter[_Key]) -> list[Block]:
    blocks = function.by_id
    entered = {target for block in keys for target in blocks[block].terminator.targets}
    ranks = {}
    for block, key in keys.items():
        twins[key] -= 1
        skeleton = [instr.mnemonic for instr in blocks[block].instrs if type(instr) not in RC_OPS]
        ranks[block] = block in entered, skeleton, twins[key] < 0, key
    order: dict[int, Block] = {}
    stack = sorted(ranks, key=ranks.__getitem__, reverse=True)
    while stack:
        block = stack.pop()
        if block in keys and block not in order:
            order[block] = blocks[block]
            stack += reversed(_unwind_first(blocks[block]))
    return list(order.values())
