"""List methods that sort, split or sum up by what a closure says of each item.

Upstream declares these but runs none, so they have their usual meanings. Ties go as a stable sort leaves them.
"""

from functools import partial, reduce

from arctui.ir.receivers import Receiver
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Operator
from arctui.machine.activation import Activation, Pending, Resumable
from arctui.machine.arithmetic import ON_FLOATS, on_whole_numbers
from arctui.machine.comparing import in_order
from arctui.machine.containers import list_of
from arctui.machine.cursors import DONE, borrowed_cursor, pull
from arctui.machine.errors import wrong_operand
from arctui.machine.iterators import fold_into
from arctui.machine.objects import ClosureObj, ListObj, MapObj, Value, option, tuple_record
from arctui.machine.plain import NONE, Plain
from arctui.machine.registry import Implementations

SUMMARIES: Implementations[Value | Pending] = Implementations()


def _with_answers(call: Activation, closure: ClosureObj | None) -> Resumable[list[tuple[Value, Value]]]:
    """Each item and what the closure gives for it, both held until the call ends. With no closure, the item twice."""
    cursor = borrowed_cursor(call)
    answered: list[tuple[Value, Value]] = []
    while (item := (yield from pull(call, cursor))) is not DONE:
        if closure is None:
            answered.append((item, item))
        else:
            answer = yield closure, (item,)
            answered.append((item, call.hold(answer)))
    return answered


def _sorted_items(call: Activation, key: ClosureObj | None) -> Resumable[list[Value]]:
    answered = yield from _with_answers(call, key)
    return [item for item, _ in in_order(answered, lambda pair: call.heap.plain(pair[1]))]


@SUMMARIES.of(Receiver.LIST, "sort_by")
def _sort_by(call: Activation, _whole: ListObj, key: ClosureObj) -> Pending:
    items = yield from _sorted_items(call, key)
    return list_of(call, items)


def _extreme(end: int, call: Activation, _whole: ListObj, key: ClosureObj | None = None) -> Pending:
    items = yield from _sorted_items(call, key)
    return option(call.heap.retain(items[end])) if items else NONE


SUMMARIES.of(Receiver.LIST, "min", "min_by")(partial(_extreme, 0))
SUMMARIES.of(Receiver.LIST, "max", "max_by")(partial(_extreme, -1))


@SUMMARIES.of(Receiver.LIST, "partition")
def _partition(call: Activation, _whole: ListObj, predicate: ClosureObj) -> Pending:
    answered = yield from _with_answers(call, predicate)
    passed = list_of(call, [item for item, passes in answered if passes])
    failed = list_of(call, [item for item, passes in answered if not passes])
    return tuple_record(passed, failed)


@SUMMARIES.of(Receiver.LIST, "group_by")
def _group_by(call: Activation, _whole: ListObj, key_of: ClosureObj) -> Pending:
    answered = yield from _with_answers(call, key_of)
    groups: dict[Plain, tuple[Value, list[Value]]] = {}
    for item, key in answered:
        _, members = groups.setdefault(call.heap.key(key), (key, []))
        members.append(item)
    entries: dict[Plain, tuple[Value, Value]] = {
        plain_key: (call.heap.retain(key), list_of(call, members)) for plain_key, (key, members) in groups.items()
    }
    return call.heap.new_container(MapObj(entries))


def _passing_prefix(call: Activation, predicate: ClosureObj) -> Resumable[int]:
    """How many items pass before one fails."""
    cursor = borrowed_cursor(call)
    count = 0
    while (item := (yield from pull(call, cursor))) is not DONE:
        passes = yield predicate, (item,)
        call.drop(item)
        if not passes:
            break
        count += 1
    return count


@SUMMARIES.of(Receiver.LIST, "take_while")
def _take_while(call: Activation, whole: ListObj, predicate: ClosureObj) -> Pending:
    count = yield from _passing_prefix(call, predicate)
    return list_of(call, whole.items[:count])


@SUMMARIES.of(Receiver.LIST, "skip_while")
def _skip_while(call: Activation, whole: ListObj, predicate: ClosureObj) -> Pending:
    count = yield from _passing_prefix(call, predicate)
    return list_of(call, whole.items[count:])


@SUMMARIES.of(Receiver.LIST, "reduce")
def _reduce(call: Activation, _whole: ListObj, op: ClosureObj) -> Pending:
    cursor = borrowed_cursor(call)
    first = yield from pull(call, cursor)
    if first is DONE:
        return NONE
    total = yield from fold_into(call, first, cursor, op)
    return option(total)


def _total(
    operator: Operator, start: int, call: Activation, _whole: ListObj, term: ClosureObj | None = None
) -> Pending:
    answered = yield from _with_answers(call, term)
    terms = [answer for _, answer in answered]
    floats = [number for number in terms if isinstance(number, float)]
    if call.ty.kind is TypeKind.FLOAT and len(floats) == len(terms):
        return reduce(ON_FLOATS[operator], floats, float(start))
    integers = [number for number in terms if isinstance(number, int)]
    if len(integers) != len(terms):
        raise wrong_operand()
    # Starting twice gives the sum of no durations its type.
    return reduce(on_whole_numbers(operator, call.ty), [start, *integers], start)


SUMMARIES.add(Receiver.LIST, "sum", partial(_total, Operator.ADD, 0))
SUMMARIES.add(Receiver.LIST, "product", partial(_total, Operator.MULTIPLY, 1))
