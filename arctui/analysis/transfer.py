"""What one instruction does to a state. Operands of other families have no cell, and are passed over."""

from typing import assert_never

from msgspec.structs import replace

from arctui.analysis.calls import call_closure, call_directly, give_back, operate, run_lent_closures
from arctui.analysis.cells import NO_HOLE, UNSEEN_PAYLOAD, VIEW, Cell, Footprint, Payload, Sharing
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, doubt
from arctui.analysis.moment import GOES_ON, Consequence, Moment, Operand, Violation
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.ir.types import WRAPPERS, is_always_bare
from arctui.ir.vocabulary import NO_TAG, UNCOUNTED_STRATEGIES, ClosureOf, Representation, is_record, tag_of


def transfer(now: Moment, instr: Instr, *, unwinding: bool = False) -> Consequence:
    """Changes `now.state` in place. `unwinding` picks the unwind edge of a call that has one."""
    try:
        closures = now.survey.lent_closures.get(now.row)
        unsure = run_lent_closures(now, closures) if closures else None
        consequence = _apply(now, instr, unwinding)
        return replace(consequence, findings=(*consequence.findings, unsure)) if unsure else consequence
    except Violation as violation:
        return Consequence(goes_on=False, findings=(violation.finding,))


def _apply(now: Moment, instr: Instr, unwinding: bool) -> Consequence:  # noqa: C901
    match instr:
        case ops.RcDec():
            _release(now, instr)
        case ops.DirectCall():
            return call_directly(now, instr, unwinding=unwinding)
        case ops.String():
            _string(now, instr)
        case ops.RcInc():
            _retain(now, instr)
        case ops.Project():
            _project(now, instr)
        case ops.Building():
            _build(now, instr)
        case ops.Return():
            return give_back(now, instr)
        case ops.Binary() | ops.Unary() | ops.Primitive() | ops.Select():
            return operate(now, instr)
        case ops.IndirectCall():
            return call_closure(now, instr, unwinding=unwinding)
        case ops.Reset() if now.rules.uniform_objects:
            _empty_out(now, instr)
        case ops.Copy() | ops.Reset():
            _alias(now, instr)
        case ops.Literal():
            now.new_unconstrained(instr.dst)
        case ops.PartialApply():
            _capture(now, instr)
        case ops.Free():
            _free(now, instr)
        case ops.PartialRelease():
            return _release_partly(now, instr)
        case ops.FieldRelease():
            _release_field(now, instr)
        case ops.PayloadRelease():
            _release_payload(now, instr)
        case ops.IsShared():
            _test_sharing(now, instr)
        case ops.Set() | ops.SetTag():
            return _change(now, instr)
        case ops.Marker() | ops.Resume() | ops.Unreachable():
            pass
        case ops.Jump() | ops.Branch() | ops.Switch() | ops.Unknown():
            raise AssertionError("the explorer follows edges itself, and never starts on unknown instructions")
        case _:
            assert_never(instr)
    return GOES_ON


# Names and views


def _alias(now: Moment, instr: ops.Copy | ops.Reset) -> None:
    source = now.cell(instr.source)
    if source:
        if isinstance(instr, ops.Reset):
            now.read(instr.source, source, "reset")
        now.state.names[instr.dst] = source
    elif now.defines(instr):
        now.new_unconstrained(instr.dst)


def _empty_out(now: Moment, instr: ops.Reset) -> None:
    """The token is a cell with no fields, so a view of the old value dies here."""
    for source in now.operands(instr.args):
        now.spend(source.var, source.cell, "reset")
    if now.defines(instr):
        now.new(instr.dst, 1)


def _project(now: Moment, instr: ops.Project) -> None:
    whole = now.cell(instr.whole)
    if whole:
        _look_inside(now, instr.whole, whole)
    if not now.defines(instr):
        if whole and is_always_bare(instr.ty):
            now.field(whole, instr.field, instr.dst).unconstrain()
        return
    if not whole:
        now.new_unconstrained(instr.dst)
        return
    if _shows_a_counted_payload(now, whole, instr):
        whole.payload = Payload.COUNTED
    elif whole.payload in (Payload.MAYBE_EMPTY, Payload.MAYBE_BARE):
        whole.payload = Payload.UNSEEN
    # Project counts an enum's tag as field 0; constructors and Set do not.
    field = max(0, instr.field - 1) if _is_variant(now, whole) else instr.field
    now.state.names[instr.dst] = now.field(whole, field, instr.dst, instr.ty)


def _look_inside(now: Moment, var: int, whole: Cell) -> None:
    """Unlike a read, this asks nothing of the fields."""
    if _is_in_memory(now, whole) and not whole.is_alive():
        now.read(var, whole, "read")


def _is_in_memory(now: Moment, cell: Cell) -> bool:
    """Any other value is in registers, so a field of it can be read even after its release."""
    if cell.is_inline:
        return False
    return now.survey.reps.get(cell.ty) is not Representation.SCALAR or now.scope.has_user_drop(cell.ty)


def _is_variant(now: Moment, cell: Cell) -> bool:
    return cell.tag != NO_TAG or bool(now.scope.is_enum(cell.ty))


def _shows_a_counted_payload(now: Moment, whole: Cell, instr: ops.Project) -> bool:
    if whole.tag == NO_TAG or now.counted_fields(whole).is_complete:
        return False
    return instr.dst not in now.survey.uncertain and not now.scope.is_enum(instr.ty)


# New values


def _string(now: Moment, instr: ops.String) -> None:
    if now.rules.uniform_objects:
        now.new(instr.dst, 1)
        return
    if not instr.text:
        now.new_unconstrained(instr.dst)
        return
    cell = now.new(instr.dst, 1)
    if len(instr.text.encode()) <= now.rules.inline_string_bytes:
        cell.footprint = Footprint.NONE


def _move_in(now: Moment, variables: tuple[int, ...], verb: str, hole: int = NO_HOLE) -> list[Operand]:
    """Spend the operands that go into a new value, and return them."""
    parts = [part for part in now.operands(variables) if part.position != hole]
    for part in parts:
        now.read(part.var, part.cell, "stored")
        part.cell.expose()
    for part in parts:
        now.spend(part.var, part.cell, verb, is_stored=True)
    return parts


def _capture(now: Moment, instr: ops.PartialApply) -> None:
    parts = _move_in(now, instr.args, "captured")
    if not now.defines(instr):
        return
    closure = now.new(instr.dst, 1)
    if not instr.args:
        closure.footprint = Footprint.NONE
    for part in parts:
        part.cell.link(closure, VIEW)


def _build(now: Moment, instr: ops.Construct | ops.Reuse | ops.CollectionReuse) -> None:
    hole = _hole_of(now, instr)
    parts = _move_in(now, instr.parts, "stored", hole)
    if isinstance(instr, ops.Reusing):
        old = now.cell(instr.old)
        if old:
            now.spend(instr.old, old, "reused")
    if not now.defines(instr):
        return
    whole = now.new(instr.dst, 1)
    whole.tag = tag_of(instr.constructor)
    whole.hole = hole
    if now.family.tests_sharing and not whole.is_inline:
        whole.sharing = Sharing.ALONE
    has_fields = is_record(instr.constructor)
    for part in parts:
        part.cell.link(whole, part.position if has_fields else VIEW)
    if has_fields:
        is_only_its_parts = not instr.parts or (whole.is_inline and not now.family.mutates)
        if is_only_its_parts:
            _take_after_parts(whole, [part.cell for part in parts])
    elif isinstance(instr.constructor, ClosureOf) and not instr.args:
        whole.footprint = Footprint.NONE


def _hole_of(now: Moment, instr: ops.Construct | ops.Reuse | ops.CollectionReuse) -> int:
    """`null` needs no reference anyway, so it is stored as any literal is."""
    field = now.survey.holes.made.get(now.row) if now.family.mutates else None
    if field is None:
        return NO_HOLE
    placeholder = now.cell(instr.parts[field])
    return field if placeholder and not placeholder.is_unconstrained else NO_HOLE


def _take_after_parts(whole: Cell, parts: list[Cell]) -> None:
    """A record that is no more than its counted parts needs no more care than they do."""
    if not parts:
        # A struct that looks counted with no counted field in sight may be boxed by a rule that the text hides.
        if whole.tag != NO_TAG:
            whole.unconstrain()
        return
    if all(part.is_unconstrained for part in parts):
        whole.unconstrain()
    if all(part.is_unconstrained or part.is_latent for part in parts):
        whole.footprint = Footprint.NONE


# Retains and releases


def _retain(now: Moment, instr: ops.RcInc) -> None:
    cell = now.cell(instr.var)
    if cell and instr.strategy not in UNCOUNTED_STRATEGIES:
        now.retain(instr.var, cell, instr.count)


def _release(now: Moment, instr: ops.RcDec) -> None:
    var = instr.var
    cell = now.cell(var)
    if cell:
        now.spend(var, cell, "released")


def _release_partly(now: Moment, instr: ops.PartialRelease) -> Consequence:
    """The skipped fields become the function's own, if this release would have reached them."""
    var = instr.var
    whole = now.cell(var)
    if not whole or whole.is_unconstrained:
        return GOES_ON
    unclear = _unclear_skip(now, instr, whole)
    if whole.is_inline or not whole.is_surely_shared():
        for field in _skipped_fields(now, instr, whole):
            now.field(whole, field, var).own += 1
    now.spend(var, whole, "released")
    return Consequence(goes_on=True, findings=(unclear,)) if unclear else GOES_ON


def _free(now: Moment, instr: ops.Free) -> None:
    """What its fields hold is now this function's to release."""
    var = instr.var
    whole = now.cell(var)
    if not whole or whole.is_unconstrained:
        return
    if whole.held() > 0:
        _require_unique(now, var, whole, "freed")
        for field, view in now.survey.fields_read(var).items():
            _take_out(now, whole, field, view)
    now.spend(var, whole, "freed")


def _skipped_fields(now: Moment, instr: ops.PartialRelease, whole: Cell) -> set[int]:
    present = _present_fields(now, whole)
    if _is_variant(now, whole):
        return present if _skips_payload(instr, whole) else set()
    return set(instr.skipped) & present


def _unclear_skip(now: Moment, instr: ops.PartialRelease, whole: Cell) -> Finding | None:
    if now.counted_fields(whole).is_complete:
        return None
    present = _present_fields(now, whole)
    if _is_variant(now, whole):
        is_unclear = _skips_payload(instr, whole) and not present
        message = f"the IR does not show what {now.name(instr.var)} holds when its payload is skipped"
    else:
        is_unclear = not present.issuperset(instr.skipped)
        message = f"the IR does not show whether the skipped fields of {now.name(instr.var)} are counted"
    return doubt(DoubtReason.UNKNOWN_LAYOUT, message, now.row) if is_unclear else None


def _skips_payload(instr: ops.PartialRelease, variant: Cell) -> bool:
    """For an enum the list names variants, whose whole payload is skipped."""
    if variant.tag == NO_TAG or variant.ty.kind in WRAPPERS:
        return bool(instr.skipped)
    return variant.tag in instr.skipped


def _release_field(now: Moment, instr: ops.FieldRelease) -> None:
    whole = now.cell(instr.var)
    if whole:
        now.spend(instr.var, now.field(whole, instr.field, instr.var), f"released in field {instr.field}")
        _look_inside(now, instr.var, whole)


def _release_payload(now: Moment, instr: ops.PayloadRelease) -> None:
    var = instr.var
    whole = now.cell(var)
    if not whole:
        return
    if whole.is_inline and not now.family.mutates:
        now.spend(var, whole, "released")
        return
    fields = _present_fields(now, whole)
    if not _knows_payload(now, whole):
        fields.add(UNSEEN_PAYLOAD)
    for field in [now.field(whole, field, var) for field in sorted(fields)]:
        now.spend(var, field, "released in its payload")
    _look_inside(now, var, whole)


def _knows_payload(now: Moment, whole: Cell) -> bool:
    return whole.ty.kind in WRAPPERS or now.counted_fields(whole).is_complete


def _present_fields(now: Moment, whole: Cell) -> set[int]:
    """The fields that are known to carry a reference, by the type or by what this path has seen."""
    if whole.tag == NO_TAG and whole.ty.kind in WRAPPERS and now.family.mutates:
        # It may be either variant.
        either = now.scope.counted_fields(whole.ty, 0).known | now.scope.counted_fields(whole.ty, 1).known
        return either | whole.fields.keys()
    return now.counted_fields(whole).known | whole.fields.keys()


# Changing in place


def _test_sharing(now: Moment, instr: ops.IsShared) -> None:
    cell = now.cell(instr.source)
    if not cell:
        return
    now.read(instr.source, cell, "used")
    if cell.sharing is Sharing.UNKNOWN and not cell.is_surely_shared():
        # A write then looks like a fault, which has the answer followed to wherever it is tested.
        cell.sharing = Sharing.ASKED


def _change(now: Moment, instr: ops.Set | ops.SetTag) -> Consequence:
    whole = now.cell(instr.whole)
    if whole and whole.is_inline and not whole.is_unconstrained and whole.held() != 1:
        # Its copies keep the old fields, and a cell stands for all of them.
        name = now.name(instr.whole)
        message = f"the inline {name} is changed while not held exactly once, which the checker cannot follow"
        return _stop_in_doubt(now, message)
    if now.rules.uniform_objects:
        _change_object(now, instr)
        return GOES_ON
    if isinstance(instr, ops.SetTag):
        return _set_tag(now, instr)
    _set(now, instr)
    return GOES_ON


def _require_unique(now: Moment, var: int, whole: Cell, verb: str = "mutated in place") -> None:
    if whole.is_unconstrained or whole.is_inline:
        return
    if not whole.is_alive():
        now.read(var, whole, "written to")
    is_the_callers = whole.is_kept_outside and whole.param is not None
    if whole.held() > 1 or is_the_callers or whole.sharing in (Sharing.ELSEWHERE, Sharing.ASKED):
        message = f"{now.name(var)} is {verb} while another reference can see it"
        raise now.violation(FindingKind.CONTRACT, message, var, whole)


def _count_again(whole: Cell) -> None:
    """An inline variant with no payload needs no release only until it is given one."""
    if whole.is_unconstrained and whole.is_inline and whole.tag != NO_TAG and not whole.parents:
        whole.constrain()
        whole.own = max(whole.own, 1)


def _set(now: Moment, instr: ops.Set) -> None:
    whole = now.cell(instr.whole)
    stored = now.cell(instr.stored)
    if whole and now.row in now.survey.holes.filled:
        now.read(instr.whole, whole, "written to")
    elif whole:
        _require_unique(now, instr.whole, whole)
    if stored:
        now.read(instr.stored, stored, "stored")
        stored.expose()
        now.spend(instr.stored, stored, "stored", is_stored=True)
    if not whole:
        return
    if stored:
        _count_again(whole)
    # A struct's field is counted if what goes into it is. An enum's may have been another variant's.
    is_counted_struct_field = stored is not None and not now.scope.is_enum(whole.ty)
    if UNSEEN_PAYLOAD in whole.fields and _knows_payload(now, whole):
        _spell_out_payload(now, whole, instr.whole)
    if whole.hole == instr.field:
        whole.hole = NO_HOLE
    elif is_counted_struct_field or instr.field in _present_fields(now, whole):
        _take_out(now, whole, instr.field, instr.whole)
    if stored and stored is not whole and stored not in whole.ancestors():
        stored.link(whole, instr.field)


def _change_object(now: Moment, instr: ops.Set | ops.SetTag) -> None:
    """Its tag and its scalars say nothing of its counts, and every other field holds a reference."""
    whole = now.cell(instr.whole)
    if whole:
        _require_unique(now, instr.whole, whole)
    if isinstance(instr, ops.SetTag) or instr.field == ops.SCALAR_AREA:
        return
    parts = _move_in(now, (instr.stored,), "stored")
    if not whole:
        return
    _take_out(now, whole, instr.field, now.survey.fields_read(instr.whole).get(instr.field, instr.whole))
    if not parts:
        now.field(whole, instr.field, instr.stored).unconstrain()
    elif parts[0].cell is not whole and parts[0].cell not in whole.ancestors():
        parts[0].cell.link(whole, instr.field)


def _take_out(now: Moment, whole: Cell, field: int, var: int) -> None:
    """Neither Set nor SetTag releases anything, so what a field held is now this function's to release."""
    old = now.field(whole, field, var)
    old.unlink(whole, field)
    if not old.is_unconstrained:
        old.own += 1


def _spell_out_payload(now: Moment, whole: Cell, var: int) -> None:
    """Now that the variant is known, its own fields take the place of the one that stood for them."""
    for field in now.counted_fields(whole).known:
        now.field(whole, field, var)
    _take_out(now, whole, UNSEEN_PAYLOAD, var)


def _set_tag(now: Moment, instr: ops.SetTag) -> Consequence:
    var = instr.whole
    whole = now.cell(var)
    if not whole:
        return GOES_ON
    _require_unique(now, var, whole)
    was_released = UNSEEN_PAYLOAD in whole.fields
    if whole.tag == instr.tag and not was_released:
        return GOES_ON
    _count_again(whole)
    before = _present_fields(now, whole) - {UNSEEN_PAYLOAD}
    knew_payload = _knows_payload(now, whole)
    whole.tag = instr.tag
    whole.payload = Payload.UNSEEN
    after = now.counted_fields(whole)
    if whole.is_unconstrained:
        return GOES_ON
    if not knew_payload and not was_released:
        return _stop_in_doubt(now, f"the IR does not show what {now.name(var)} held before its tag was changed")
    if not after.is_complete:
        if not before and not was_released:
            return GOES_ON
        return _stop_in_doubt(now, f"the IR does not show what variant {instr.tag} of `{whole.ty}` holds")
    for field in before - after.known:
        _take_out(now, whole, field, var)
    if was_released:
        _spell_out_payload(now, whole, var)
        return GOES_ON
    for field in after.known - before:
        # Until a Set fills it, it has no reference to give up.
        empty = now.field(whole, field, var)
        empty.own = -1
        now.state.moved.append(empty)
    return GOES_ON


def _stop_in_doubt(now: Moment, message: str) -> Consequence:
    return Consequence(goes_on=False, findings=(doubt(DoubtReason.UNKNOWN_LAYOUT, message, now.row),))
