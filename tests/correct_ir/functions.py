"""Write a whole function: take its parameters, fill its body, and return."""

from enum import Enum, auto
from typing import NamedTuple

from arctui.ir.rules import Party
from tests.correct_ir.body import Body, Value
from tests.correct_ir.iterators import loop_over_list
from tests.correct_ir.shapes import INT, LIST, STR


class Passing(Enum):
    OWNED = auto()
    BORROWED = auto()
    FUNDED = auto()
    """Marked as borrowed, but the caller gives up a reference. Only a list is."""


class Signature(NamedTuple):
    name: str
    params: list[tuple[str, Passing]]
    """All but the int that steers it, which comes after them, or in a closure first."""
    returns: str
    may_unwind: bool
    captures: int = 0


def write_function(program, signature, fill):
    body = Body(program, signature.returns, may_unwind=signature.may_unwind)
    header = []
    funded = []
    for ty, passing in signature.params:
        var = body.var()
        header.append(f"{var}: {ty} {'[own]' if passing is Passing.OWNED else '[borrow]'}")
        if passing is Passing.FUNDED:
            funded.append(var)
        else:
            _receive(body, Value(var, ty), passing, is_closure=bool(signature.captures))
    body.bits = body.var()
    header.insert(0 if signature.captures else len(header), f"{body.bits}: {INT} [own]")
    while funded:
        with body.owing(*map(body.release_of, funded)):
            body.region(1)
        var = funded.pop()
        with body.owing(*map(body.release_of, funded)):
            _consume(body, var)
    fill(body)
    body.leave(body.take(signature.returns))
    lines = [f"fn @{signature.name}({', '.join(header)}) -> {signature.returns} [entry: bb0]"]
    if signature.captures:
        lines.append(f"  captures: {signature.captures}")
    return "\n".join([*lines, *body.lines, ""])


def _receive(body, value, passing, *, is_closure):
    if passing is Passing.BORROWED:
        body.lent.append(value)
        body.maybe_borrowed.add(value.var)
        # A wrapper goes by the funding rule alone. Any other caller goes by what the body does.
        if value.ty in (STR, LIST) and (is_closure or body.chance(0.5)):
            body.read_last.append(value)
    elif body.may_unwind and body.rules.unwinding_spends is Party.CALLER:
        body.lent.append(value)
        body.debts.append(body.release_of(value.var)._replace(on_unwinding=False))
    else:
        body.owned.append(value)


def _consume(body, items):
    if body.chance(0.5):
        loop_over_list(body, items)
    else:
        body.own(LIST, f"Apply @push({items} [own], {body.take(STR)} [own])")
