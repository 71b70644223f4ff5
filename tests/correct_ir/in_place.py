"""Steps that change a value in place."""

from tests.correct_ir.control import below_limit, successor
from tests.correct_ir.flags import fork_roundabout
from tests.correct_ir.shapes import (
    BOOL,
    CHAIN,
    COUNTED,
    CRATE,
    EITHER,
    ENUMS,
    INT,
    MAYBE,
    NODE,
    PAIR,
    SHAPE,
    SLOT,
    STR,
    STRUCTS,
)


def _replace_field(body, var, ty):
    at = body.rng.randrange(len(STRUCTS[ty]))
    field = STRUCTS[ty][at]
    new = body.take(field)
    if field in COUNTED and body.chance(0.5):
        body.emit(f"rc_dec_field {var}.{at}")
    elif field in COUNTED:
        body.own(field, f"Project {var}.{at}")
    body.emit(f"Set {var}.{at} = {new}")


def _replace_variant(body, var, ty):
    tag = body.rng.randrange(len(ENUMS[ty]))
    if ty not in (MAYBE, EITHER) and body.chance(0.9):
        # The IR shows what a variant holds only if it builds one.
        body.emit(f"RcDec {body.build(ty, tag, [body.take(field) for field in ENUMS[ty][tag]])}")
    parts = [body.take(field) for field in ENUMS[ty][tag]]
    body.emit(f"rc_dec_variant({var})")
    body.emit(f"SetTag {var}.tag = {tag}")
    for at, part in enumerate(parts):
        body.emit(f"Set {var}.{at} = {part}")


def _change(body, var, ty):
    if ty in ENUMS:
        _replace_variant(body, var, ty)
    else:
        _replace_field(body, var, ty)


def change_new_value(body):
    ty = body.rng.choice([NODE, PAIR, CRATE, MAYBE, EITHER, SHAPE, SLOT])
    var = body.disguised(body.make(ty), ty)
    _change(body, var, ty)
    body.keep(var, ty)


def change_unless_shared(body):
    ty = body.any_type([NODE, SLOT])
    var = body.take(ty)

    def arm(index):
        if index == 0:
            body.emit(f"RcDec {var}")
            return [body.make(ty)]
        _change(body, var, ty)
        return [var]

    (result,) = body.arms(fork_roundabout(body, body.let(BOOL, f"IsShared {var}")), arm, joined=[ty])
    body.keep(result, ty)


def move_out_unless_shared(body):
    var = body.take(NODE)
    field = body.let(STR, f"Project {var}.0")

    def arm(index):
        if index == 0:
            body.emit(f"RcInc {field}")
            body.emit(f"RcDec {var}")
        else:
            body.emit(f"rc_dec_partial {var} skip=[0]")
        body.keep(field, STR)

    body.arms(fork_roundabout(body, body.let(BOOL, f"IsShared {var}")), arm)


def reuse(body):
    token = body.let(NODE, f"Reset {body.take(NODE)}")
    body.own(NODE, f"Reuse {token} Struct({NODE})({body.take(STR)}, {body.bits})")


def build_chain(body):
    """Tail recursion modulo constructor: each link is made with a placeholder, which the next round overwrites."""
    head, join = body.labels(2)
    with body.setting_aside(1):
        null = body.let(CHAIN, "null")
        body.jump(head, body.number(0), body.truth(False), null, null)
        index, has_links, first, last = body.start(head, INT, BOOL, CHAIN, CHAIN)
        again, done = body.fork(below_limit(body, index))
        body.start(again)
        link = body.build(CHAIN, 1, [body.take(STR), body.rng.choice([first, null])])
        following = successor(body, index)
        yes = body.truth(True)
        extends, begins = body.fork(has_links)
        body.start(extends)
        body.emit(f"Set {last}.1 = {link}")
        body.jump(head, following, yes, first, link)
        body.start(begins)
        body.jump(head, following, yes, link, link)
        body.start(done)
        end = body.take(CHAIN)
        fills, is_all = body.fork(has_links)
        body.start(fills)
        body.emit(f"Set {last}.1 = {end}")
        body.jump(join, first)
        body.start(is_all)
        body.jump(join, end)
        body.receive(join, [CHAIN])
