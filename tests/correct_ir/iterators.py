"""Steps that iterate, through adapters, to the end or not."""

from contextlib import contextmanager

from arctui.ir.rules import Adapters
from tests.correct_ir.body import Debt, Value
from tests.correct_ir.shapes import BOOL, INT, ITERATOR, LIST, MAPPER, MAYBE, STEP, STR


def _start(body, items):
    return body.let(ITERATOR, f"Apply @iter({items} [own])")


def _take_list(body):
    """Under the funding rule, what `@iter` does to a borrowed parameter depends on the rest of the function."""
    return body.take(LIST, no_parameter=body.rules.callers_may_fund)


@contextmanager
def _adapted(body):
    """An iterator, which the `with` must use up."""
    if body.chance(0.5):
        yield _start(body, _take_list(body))
    elif body.chance(0.3):
        first = _take_list(body)
        second = _take_list(body)
        yield body.let(ITERATOR, f"Apply @chain({_start(body, first)} [own], {_start(body, second)} [own])")
    elif body.rules.adapters is Adapters.RETAIN and body.chance(0.5):
        with body.borrowing(MAPPER) as closure:
            mapped = body.let(ITERATOR, f"Apply @map({_start(body, _take_list(body))} [own], {closure} [borrow])")
        yield mapped
    elif body.chance(0.3):
        closure = body.take(MAPPER)
        yield body.let(ITERATOR, f"Apply @map({_start(body, _take_list(body))} [own], {closure} [own])")
    else:
        with body.borrowing(MAPPER) as closure:
            yield body.let(ITERATOR, f"Apply @map({_start(body, _take_list(body))} [own], {closure} [borrow])")


def drain(body):
    name, result = body.rng.choice([("collect", LIST), ("count", INT), ("last", MAYBE)])
    with _adapted(body) as iterator:
        body.own(result, f"Apply @{name}({iterator} {body.mark(is_taken=True)})")


def count_borrowed(body):
    lists = [value.var for value in body.read_last if value.ty == LIST]
    if lists and body.rules.callers_may_fund:
        body.let(INT, f"Apply @count({_start(body, body.rng.choice(lists))} [own])")


def for_loop(body):
    with _adapted(body) as iterator:
        _loop_over(body, iterator)


def loop_over_list(body, items):
    _loop_over(body, _start(body, items))


def _loop_over(body, iterator):
    def drop():
        body.let("()", f"Apply @ori_iter_drop({iterator} [own])")

    head, end = body.labels(2)
    with body.setting_aside(), body.owing(Debt(drop)):
        types = body.carried_types()
        body.hand_over(head, types)
        body.receive(head, types)
        carried = list(body.owned)
        step = body.let(STEP, f"Apply @__iter_next({iterator} [borrow])")
        has_item = body.let(BOOL, f"{body.let(INT, f'Project {step}.0')} != {body.number(0)}")
        again, done = body.fork(has_item)
        body.start(again)
        with body.lending(Value(body.let(STR, f"Project {step}.1"), STR)):
            body.region()
            if body.chance(0.5):
                breaks, goes_on = body.fork(body.condition())
                owned = list(body.owned)
                body.start(breaks)
                body.hand_over(end, types)
                body.owned = owned
                body.start(goes_on)
            body.hand_over(head, types)
        body.start(done)
        body.owned = carried
        body.hand_over(end, types)
        body.receive(end, types)
    drop()
