"""Steps that branch, loop, return early and panic."""

from tests.correct_ir.shapes import BOOL, INT, STR


def branch(body):
    body.arms(body.fork(body.condition()), lambda _: body.region())


def below_limit(body, index):
    """Whether a loop goes round again: up to three times, by the input."""
    limit = body.let(INT, f"{body.bits} & {body.number(3)}")
    return body.let(BOOL, f"{index} < {limit}")


def successor(body, index):
    return body.let(INT, f"{index} + {body.number(1)}")


def loop(body):
    with body.setting_aside():
        types = body.carried_types()
        (head,) = body.labels(1)
        body.hand_over(head, types, body.number(0))
        (index,) = body.receive(head, types, INT)
        carried = list(body.owned)
        again, done = body.fork(below_limit(body, index))
        body.start(again)
        body.region()
        body.hand_over(head, types, successor(body, index))
        body.start(done)
        body.owned = carried


def _side_exit(body, write_exit):
    leaving, staying = body.fork(body.condition())
    owned = list(body.owned)
    body.start(leaving)
    write_exit()
    body.owned = owned
    body.start(staying)


def return_early(body):
    _side_exit(body, lambda: body.leave(body.take(body.returns)))


def panic(body):
    def write_exit():
        message = body.take(STR)
        body.call("()", f"@ori_panic({message} [own])", [message], unwinds=True)
        body.emit("Unreachable")

    if body.may_unwind:
        _side_exit(body, write_exit)
