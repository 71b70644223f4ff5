"""Steps that call other generated functions and closures."""

from contextlib import ExitStack

from tests.correct_ir.body import Value
from tests.correct_ir.functions import Passing
from tests.correct_ir.shapes import BOOL, COUNTED, INT, MAPPER, STR, STRUCTS, THUNK


def call_function(body):
    _call(body, body.program.callee(), body.bits)


def recurse(body):
    """Call a function that is still being written, with a smaller input."""
    if not body.program.unfinished:
        return
    callee = body.rng.choice(body.program.unfinished)

    def arm(index):
        if index == 0:
            _call(body, callee, body.let(INT, f"{body.bits} >> {body.number(2)}"))

    body.arms(body.fork(body.let(BOOL, f"{body.bits} > {body.number(0)}")), arm)


def _call(body, callee, bits):
    with ExitStack() as loans:
        lent = {
            at: loans.enter_context(body.borrowing(ty))
            for at, (ty, passing) in enumerate(callee.params)
            if passing is Passing.BORROWED
        }
        given = []
        arguments = []
        for at, (ty, passing) in enumerate(callee.params):
            if at not in lent:
                given.append(body.take(ty, no_parameter=passing is Passing.FUNDED))
            arguments.append(f"{lent.get(at) or given[-1]} {body.mark(is_taken=passing is Passing.OWNED)}")
        text = f"@{callee.name}({', '.join([*arguments, f'{bits} [own]'])})"
        _call_or_catch(body, callee.returns, text, given, unwinds=callee.may_unwind)


def _call_or_catch(body, ty, text, given, *, unwinds):
    if not unwinds or (body.may_unwind and body.chance(0.7)):
        body.keep(body.call(ty, text, given, unwinds=unwinds), ty)
        return
    labels = body.labels(2)
    result = body.invoke(ty, text, *labels)

    def arm(index):
        if index == 0:
            body.keep(result, ty)
        else:
            body.take_back(given)
            body.own(STR, "Apply @ori_catch_recover()")

    body.arms(labels, arm)


def call_thunk(body):
    with body.borrowing(THUNK) as closure:
        _call_or_catch(body, INT, f"{closure}()", (), unwinds=body.program.thunks_unwind)


def call_mapper(body):
    """A closure's wrapper retains for a body that owns its parameter, and never releases for one that borrows it."""
    with body.borrowing(MAPPER) as closure:
        mark = body.rng.choice(["[own]", "[borrow]"])
        if mark == "[own]" and body.program.mappers_own:
            body.own(STR, f"ApplyIndirect {closure}({body.take(STR)} [own])")
        else:
            with body.borrowing(STR) as text:
                body.own(STR, f"ApplyIndirect {closure}({text} {mark})")


def call_for_view(body):
    if not body.rules.may_return_views:
        return
    ty = body.any_type(STRUCTS)
    at, field = body.rng.choice([(at, field) for at, field in enumerate(STRUCTS[ty]) if field in COUNTED])
    name = body.program.getter(ty, at)
    with body.borrowing(ty) as whole:
        view = body.let(field, f"Apply @{name}({whole} [borrow])")
        body.read(view, field)
        with body.lending(Value(view, field)):
            body.region()
