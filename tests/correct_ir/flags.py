"""Steps that are right only because two tests of one fact agree."""

from tests.correct_ir.body import Debt
from tests.correct_ir.control import below_limit, successor
from tests.correct_ir.shapes import BOOL, ENUMS, FLAGS, INT, MAYBE, STR
from tests.correct_ir.values import fork_on_tag


def _copied(body, flag):
    return body.let(BOOL, flag)


def _negated_twice(body, flag):
    return body.let(BOOL, f"!{body.let(BOOL, f'!{flag}')}")


def _combined_with_a_constant(body, flag):
    operator, neutral = body.rng.choice([("&&", True), ("||", False), ("==", True), ("!=", False)])
    return body.let(BOOL, f"{flag} {operator} {body.truth(neutral)}")


def _through_a_field(body, flag):
    whole = body.build(FLAGS, None, [body.bits, flag])
    return body.let(BOOL, f"Project {whole}.1")


def _through_a_parameter(body, flag):
    (label,) = body.labels(1)
    body.jump(label, flag)
    return body.start(label, BOOL)[0]


def _through_constants(body, flag):
    (join,) = body.labels(1)
    for label, value in zip(body.fork(flag), (True, False), strict=True):
        body.start(label)
        body.jump(join, body.truth(value))
    return body.start(join, BOOL)[0]


def _selected(body, flag):
    return body.let(BOOL, f"Select {flag} ? {body.truth(True)} : {body.truth(False)}")


_DISGUISES = (
    _copied,
    _negated_twice,
    _combined_with_a_constant,
    _through_a_field,
    _through_a_parameter,
    _through_constants,
    _selected,
)


def fork_roundabout(body, flag):
    """As `body.fork`, by a roundabout way."""
    while body.chance(0.4):
        flag = body.rng.choice(_DISGUISES)(body, flag)
    if body.chance(0.25):
        return body.fork(body.let(BOOL, f"!{flag}"))[::-1]
    return body.fork(flag)


def _release_in(body, var, labels, chosen):
    (join,) = body.labels(1)
    for index, label in enumerate(labels):
        body.start(label)
        if index in chosen:
            body.emit(f"RcDec {var}")
        body.jump(join)
    body.start(join)


def _in_between(body, settle):
    with body.owing(Debt(settle)):
        body.region(1)
    settle()


def same_flag_twice(body):
    var = body.take(body.any_type())
    flag = body.condition()
    _release_in(body, var, fork_roundabout(body, flag), {0})
    _in_between(body, lambda: _release_in(body, var, fork_roundabout(body, flag), {1}))


def retain_and_release(body):
    ty = body.any_type()
    with body.borrowing(ty) as var:
        flag = body.condition()
        yes, no = fork_roundabout(body, flag)
        body.start(yes)
        body.emit(f"RcInc {var}")
        body.jump(no)
        body.start(no)
        _in_between(body, lambda: _release_in(body, var, fork_roundabout(body, flag), {0}))


def two_flags(body):
    """Released if two flags both hold, and later if either does not."""
    var = body.take(body.any_type())
    first = body.condition()
    second = body.condition()
    _release_in(body, var, fork_roundabout(body, body.let(BOOL, f"{first} && {second}")), {0})

    def settle():
        if body.chance(0.5):
            either = body.let(BOOL, f"{body.let(BOOL, f'!{first}')} || {body.let(BOOL, f'!{second}')}")
            _release_in(body, var, body.fork(either), {0})
        else:
            yes, no = fork_roundabout(body, first)
            body.start(yes)
            _release_in(body, var, [*fork_roundabout(body, second), no], {1, 2})

    _in_between(body, settle)


def same_tag_twice(body):
    ty = body.any_type(ENUMS)
    tags = set(range(len(ENUMS[ty])))
    early = {body.rng.randrange(len(tags))}
    with body.borrowing(ty) as subject:
        var = body.take(body.any_type())
        _release_in(body, var, fork_on_tag(body, subject, ty), early)
        _in_between(body, lambda: _release_in(body, var, fork_on_tag(body, subject, ty), tags - early))


def constant_flag(body):
    """The arm that cannot run is wrong."""
    var = body.take(body.any_type())
    value = body.chance(0.5)
    _release_in(body, var, fork_roundabout(body, body.truth(value)), {0} if value else {1})


def drop_flag(body):
    """A loop gives a value up on at most one of its rounds, and a flag says whether it has."""
    var = body.take(body.any_type())
    (head,) = body.labels(1)
    with body.setting_aside(1):
        body.jump(head, body.truth(True), body.number(0))
        is_held, index = body.start(head, BOOL, INT)

        def settle():
            _release_in(body, var, fork_roundabout(body, is_held), {0})

        again, done = body.fork(below_limit(body, index))
        body.start(again)
        with body.owing(Debt(settle)):
            body.region(1)
        body.release_owned()
        following = successor(body, index)
        drops, keeps = fork_roundabout(body, body.let(BOOL, f"{is_held} && {body.condition()}"))
        body.start(drops)
        body.emit(f"RcDec {var}")
        body.jump(head, body.truth(False), following)
        body.start(keeps)
        body.jump(head, is_held, following)
        body.start(done)
        settle()


def option_as_flag(body):
    """A value is moved into an option on one arm, and the option's tag later says whether it was."""
    var = body.take(STR)
    (join,) = body.labels(1)
    moves, stays = body.fork(body.condition())
    body.start(moves)
    body.jump(join, body.build(MAYBE, 0, [var]))
    body.start(stays)
    body.jump(join, body.build(MAYBE, 1, []))
    (option,) = body.start(join, MAYBE)

    def settle():
        _release_in(body, var, fork_on_tag(body, option, MAYBE), {1})
        body.emit(f"RcDec {option}")

    _in_between(body, settle)
