"""The builtins that spend the run's allowance: output, and the methods of iterators.

On a list, range or set, the names of iterator methods work eagerly.
"""

from functools import reduce

from arctui.ir.receivers import Receiver
from arctui.machine.comparing import set_of
from arctui.machine.plain import NONE, Plain, PlainList, PlainRecord, PlainSet, natural, pair, some
from arctui.machine.printing import show
from arctui.machine.registry import Implementations
from arctui.ori.builtin.evaluator import streams
from arctui.ori.builtin.evaluator.limits import Allowance
from arctui.ori.builtin.evaluator.streams import Stream, items_of, stream
from arctui.ori.builtin.evaluator.values import Closure

METERED: Implementations[Plain] = Implementations()
"""Each takes the `Allowance` and then the arguments."""

_LISTS = (Receiver.ITERATOR, Receiver.LIST)
_SEQUENCES = (*_LISTS, Receiver.RANGE)
_SEARCHABLE = (*_SEQUENCES, Receiver.SET)
_ITERABLE = (*_SEARCHABLE, Receiver.MAP, Receiver.STR, Receiver.OPTION)


@METERED.of(Receiver.ANY, "ori_print")
def _print(allowance: Allowance, text: str) -> None:
    allowance.write(text + "\n")


@METERED.of(_ITERABLE, "iter")
def _iter(_allowance: Allowance, source: Plain) -> Stream:
    return stream(source)


@METERED.of(Receiver.ANY, "repeat")
def _repeat(allowance: Allowance, value: Plain) -> Stream:
    return streams.cycled(allowance, stream((value,)))


# Adapters


def _like(allowance: Allowance, source: Plain, adapted: Stream) -> Stream | PlainList:
    """Lazy if the source is, and otherwise run to its end."""
    return adapted if isinstance(source, Stream) else tuple(items_of(allowance, adapted))


@METERED.of(_SEQUENCES, "map")
def _map(allowance: Allowance, source: Plain, transform: Closure) -> Plain:
    return _like(allowance, source, streams.mapped(stream(source), transform))


@METERED.of(_SEQUENCES, "filter")
def _filter(allowance: Allowance, source: Plain, predicate: Closure) -> Plain:
    return _like(allowance, source, streams.filtered(stream(source), predicate))


@METERED.of(_LISTS, "flat_map")
def _flat_map(allowance: Allowance, source: Plain, transform: Closure) -> Plain:
    return _like(allowance, source, streams.flattened(allowance, streams.mapped(stream(source), transform)))


@METERED.of(_LISTS, "flatten")
def _flatten(allowance: Allowance, source: Plain) -> Plain:
    return _like(allowance, source, streams.flattened(allowance, stream(source)))


@METERED.of(_LISTS, "enumerate")
def _enumerate(allowance: Allowance, source: Plain) -> Plain:
    return _like(allowance, source, streams.enumerated(allowance, stream(source)))


@METERED.of(_LISTS, "zip")
def _zip(allowance: Allowance, source: Plain, other: Plain) -> Plain:
    return _like(allowance, source, streams.zipped(allowance, stream(source), stream(other)))


@METERED.of(Receiver.ITERATOR, "take")
def _take(allowance: Allowance, source: Stream, count: int) -> Stream:
    return streams.taken(allowance, source, natural(count))


@METERED.of(Receiver.ITERATOR, "skip")
def _skip(allowance: Allowance, source: Stream, count: int) -> Stream:
    return streams.skipped(allowance, source, natural(count))


@METERED.of(Receiver.ITERATOR, "rev")
def _rev(_allowance: Allowance, source: Stream) -> Stream:
    return streams.turned_round(source)


METERED.add(Receiver.ITERATOR, "chain", streams.chained)
METERED.add(Receiver.ITERATOR, "cycle", streams.cycled)

# One item at a time


def _item_and_rest(source: Stream, *, backward: bool) -> PlainRecord:
    got = source.pull(backward)
    return pair(NONE, stream(())) if got is None else pair(some(got[0]), got[1])


@METERED.of(Receiver.ITERATOR, "next")
def _next(_allowance: Allowance, source: Stream) -> PlainRecord:
    return _item_and_rest(source, backward=False)


@METERED.of(Receiver.ITERATOR, "next_back")
def _next_back(_allowance: Allowance, source: Stream) -> PlainRecord:
    return _item_and_rest(source, backward=True)


# Searching


@METERED.of(_SEARCHABLE, "find")
def _find(allowance: Allowance, source: Plain, predicate: Closure) -> PlainRecord:
    return next(map(some, filter(predicate.call, items_of(allowance, source))), NONE)


@METERED.of(Receiver.ITERATOR, "rfind")
def _rfind(allowance: Allowance, source: Stream, predicate: Closure) -> PlainRecord:
    return next(map(some, filter(predicate.call, items_of(allowance, source, backward=True))), NONE)


@METERED.of(Receiver.ITERATOR, "last")
def _last(allowance: Allowance, source: Stream) -> PlainRecord:
    return next(map(some, items_of(allowance, source, backward=True)), NONE)


@METERED.of(_SEARCHABLE, "any")
def _any(allowance: Allowance, source: Plain, predicate: Closure) -> bool:
    return any(map(predicate.call, items_of(allowance, source)))


@METERED.of(_SEARCHABLE, "all")
def _all(allowance: Allowance, source: Plain, predicate: Closure) -> bool:
    return all(map(predicate.call, items_of(allowance, source)))


# Every item


@METERED.of(_SEARCHABLE, "fold")
def _fold(allowance: Allowance, source: Plain, initial: Plain, op: Closure) -> Plain:
    return reduce(op.call, items_of(allowance, source), initial)


@METERED.of(Receiver.ITERATOR, "rfold")
def _rfold(allowance: Allowance, source: Stream, initial: Plain, op: Closure) -> Plain:
    return reduce(op.call, items_of(allowance, source, backward=True), initial)


@METERED.of(_SEQUENCES, "for_each")
def _for_each(allowance: Allowance, source: Plain, action: Closure) -> None:
    for item in items_of(allowance, source):
        action.call(item)


@METERED.of(Receiver.ITERATOR, "count")
def _count(allowance: Allowance, source: Stream) -> int:
    return sum(1 for _ in items_of(allowance, source))


@METERED.of(_LISTS, "join")
def _join(allowance: Allowance, source: Plain, separator: str) -> str:
    return separator.join([show(item) for item in items_of(allowance, source)])


@METERED.of(_SEQUENCES, "collect")
@METERED.of(Receiver.SET, "to_list")
def _collect(allowance: Allowance, source: Plain) -> PlainList:
    return tuple(items_of(allowance, source))


@METERED.of(Receiver.ANY, "__collect_set")
def _collect_set(allowance: Allowance, source: Stream) -> PlainSet:
    return set_of(items_of(allowance, source))
