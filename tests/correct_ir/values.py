"""Steps that build, read and take apart values."""

from tests.correct_ir.body import Value
from tests.correct_ir.shapes import BOOL, BOXED, COUNTED, EITHER, ENUMS, INT, LIST, MAYBE, STR, STRUCTS


def use(body):
    ty = body.any_type()
    var = body.take(ty)
    body.read(var, ty)
    body.finish_with(var, ty)


def wrap(body):
    ty = body.rng.choice(COUNTED)
    body.keep(body.make(ty), ty)


def push(body):
    given = [body.take(LIST), body.take(STR)]
    arguments = ", ".join(f"{var} {body.mark(is_taken=True)}" for var in given)
    body.keep(body.call(LIST, f"@push({arguments})", given), LIST)


def add_lists(body):
    lent = [value.var for value in body.read_last if value.ty == LIST]
    if lent and body.rules.list_add_spares_borrowed:
        left = body.rng.choice(lent)
    else:
        left = body.take(LIST, no_parameter=body.rules.list_add_spares_borrowed)
    right = body.take(LIST, no_parameter=body.rules.list_add_spares_borrowed)
    body.own(LIST, f"{left} + {right}")


_READERS = (
    ("len", LIST, INT),
    ("first", LIST, MAYBE),
    ("to_uppercase", STR, STR),
    ("clone", LIST, LIST),
    ("err", EITHER, MAYBE),
)


def call_reader(body):
    name, receiver, result = body.rng.choice(_READERS)
    with body.borrowing(receiver) as var:
        answer = body.call(result, f"@{name}({var} {body.mark(is_taken=False)})")
        body.keep(answer, result)


def select(body):
    ty = body.any_type()
    first = body.take(ty)
    second = body.take(ty)
    condition = body.condition()
    chosen = body.own(ty, f"Select {condition} ? {first} : {second}")
    body.maybe_borrowed.add(chosen)
    if body.chance(0.5):
        body.maybe_borrowed.add(body.own(ty, f"Select {condition} ? {second} : {first}"))
    else:
        body.emit(f"RcInc {chosen}")
        body.keep(first, ty)
        body.keep(second, ty)


def _project(body, var, fields, first):
    """The counted ones, by position."""
    return {at: Value(body.let(ty, f"Project {var}.{at + first}"), ty) for at, ty in enumerate(fields) if ty in COUNTED}


def _share_fields(body, var, ty, fields):
    """Retain some, or only look at them while the whole is held."""
    if body.chance(0.4):
        with body.owing(body.release_of(var)), body.lending(*fields):
            body.region()
    else:
        for field in fields:
            body.emit(f"RcInc {field.var}")
            body.keep(*field)
    body.finish_with(var, ty)


def open_struct(body):
    ty = body.any_type(STRUCTS)
    var = body.take(ty)
    fields = _project(body, var, STRUCTS[ty], 0)
    if ty in BOXED or body.chance(0.4):
        _share_fields(body, var, ty, fields.values())
    elif body.chance(0.5):
        body.owned += fields.values()
    else:
        moved = body.any_type(fields)
        body.emit(f"rc_dec_partial {var} skip=[{moved}]")
        body.keep(*fields[moved])


def fork_on_tag(body, var, ty):
    """Returns a label for each variant."""
    count = len(ENUMS[ty])
    if ty in (MAYBE, EITHER) and body.chance(0.25):
        test = "is_some" if ty == MAYBE else "is_ok"
        return body.fork(body.let(BOOL, f"Apply @{test}({var} [borrow])"))
    tag = body.let(INT, f"Project {var}.0")
    if count == 2 and body.chance(0.3):
        return body.fork(body.let(BOOL, f"{tag} == {body.number(0)}"))
    *labels, impossible = body.labels(count + 1)
    cases = [f"{at} => {label}" for at, label in enumerate(labels)]
    if body.chance(0.5):
        body.emit(f"Switch {tag} [{', '.join(cases[:-1])}, default => {labels[-1]}]")
    else:
        body.emit(f"Switch {tag} [{', '.join(cases)}, default => {impossible}]")
        body.start(impossible)
        body.emit("Unreachable")
    return labels


def match(body):
    ty = body.any_type(ENUMS)
    var = body.take(ty)

    def arm(tag):
        fields = _project(body, var, ENUMS[ty][tag], 1).values()
        if ty in BOXED or body.chance(0.4) or (not fields and ty != MAYBE):
            _share_fields(body, var, ty, fields)
            return
        body.owned += fields
        if fields and body.chance(0.4):
            body.emit(f"rc_dec_partial {var} skip=[{tag}]")

    body.arms(fork_on_tag(body, var, ty), arm)
