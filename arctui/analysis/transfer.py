"""What one instruction does to a state. Operands of other families have no cell, and are passed over."""

from typing import assert_never

from arctui.analysis.calls import call_directly, operate
from arctui.analysis.cells import VIEW, Cell, Footprint, Payload, Sharing
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, doubt
from arctui.analysis.moment import GOES_ON, Consequence, Moment, Operand, Violation
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.ir.types import WRAPPERS
from arctui.ir.vocabulary import NO_TAG, ClosureOf, Representation, Strategy, is_record, tag_of


def transfer(now: Moment, instr: Instr, *, unwinding: bool = False) -> Consequence:
    """Changes `now.state` in place. `unwinding` picks the unwind edge of a call that has one."""
    try:
        return _apply(now, instr, unwinding)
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
            return operate(now, instr, "returned")
        case ops.Binary() | ops.IndirectCall() | ops.Unary() | ops.Primitive() | ops.Select():
            return operate(now, instr, "used", unwinding=unwinding)
        case ops.Copy() | ops.Reset():
            _alias(now, instr)
        case ops.Literal():
            now.new_unconstrained(instr.dst)
        case ops.PartialApply():
            _capture(now, instr)
        case ops.PartialRelease():
            return _release_partly(now, instr)
        case ops.FieldRelease():
            _release_field(now, instr)
        case ops.PayloadRelease():
            _release_payload(now, instr)
        case ops.IsShared():
            _test_sharing(now, instr)
        case ops.Set():
            _set(now, instr)
        case ops.SetTag():
            _set_tag(now, instr)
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


def _project(now: Moment, instr: ops.Project) -> None:
    whole = now.cell(instr.whole)
    if whole and _is_in_memory(now, whole) and not whole.is_alive():
        now.read(instr.whole, whole, "read")
    if not now.defines(instr):
        return
    if not whole:
        now.new_unconstrained(instr.dst)
        return
    if _shows_a_counted_payload(now, whole, instr):
        whole.payload = Payload.COUNTED
    elif whole.payload is Payload.MAYBE_EMPTY:
        whole.payload = Payload.UNSEEN
    # Project counts an enum's tag as field 0; constructors and Set do not.
    field = max(0, instr.field - 1) if _is_variant(now, whole) else instr.field
    now.state.names[instr.dst] = now.field(whole, field, instr.dst, instr.ty)


def _is_in_memory(now: Moment, cell: Cell) -> bool:
    """Any other value is in registers, so a field of it can be read even after its release."""
    return not cell.is_inline and now.survey.reps.get(cell.ty) is not Representation.SCALAR


def _is_variant(now: Moment, cell: Cell) -> bool:
    return cell.tag != NO_TAG or bool(now.scope.is_enum(cell.ty))


def _shows_a_counted_payload(now: Moment, whole: Cell, instr: ops.Project) -> bool:
    if whole.tag == NO_TAG or now.counted_fields(whole).is_complete:
        return False
    return instr.dst not in now.survey.uncertain and not now.scope.is_enum(instr.ty)


# New values


def _string(now: Moment, instr: ops.String) -> None:
    if not instr.text:
        now.new_unconstrained(instr.dst)
        return
    cell = now.new(instr.dst, 1)
    if len(instr.text.encode()) <= now.rules.inline_string_bytes:
        cell.footprint = Footprint.NONE


def _move_in(now: Moment, variables: tuple[int, ...], verb: str) -> list[Operand]:
    """Spend the operands that go into a new value, and return them."""
    parts = now.operands(variables)
    for part in parts:
        now.read(part.var, part.cell, "stored")
    for part in parts:
        now.spend(part.var, part.cell, verb)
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
    parts = _move_in(now, instr.parts, "stored")
    if isinstance(instr, ops.Reusing):
        old = now.cell(instr.old)
        if old:
            now.spend(instr.old, old, "reused")
    if not now.defines(instr):
        return
    whole = now.new(instr.dst, 1)
    whole.tag = tag_of(instr.constructor)
    has_fields = is_record(instr.constructor)
    for part in parts:
        part.cell.link(whole, part.position if has_fields else VIEW)
    if has_fields:
        is_only_its_parts = not instr.parts or (whole.is_inline and not now.family.mutates)
        if is_only_its_parts:
            _take_after_parts(whole, [part.cell for part in parts])
    elif isinstance(instr.constructor, ClosureOf) and not instr.args:
        whole.footprint = Footprint.NONE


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
    # An iterator has one owner and no count, so codegen emits nothing for its retain.
    if cell and instr.strategy is not Strategy.ITERATOR:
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
    if whole.is_inline or whole.held() == 1:
        for field in _skipped_fields(now, instr, whole):
            now.field(whole, field, var).own += 1
    now.spend(var, whole, "released")
    return Consequence(goes_on=True, findings=(unclear,)) if unclear else GOES_ON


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
        message = f"the IR does not show what %{instr.var} holds when its payload is skipped"
    else:
        is_unclear = not present.issuperset(instr.skipped)
        message = f"the IR does not show whether the skipped fields of %{instr.var} are counted"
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


def _release_payload(now: Moment, instr: ops.PayloadRelease) -> None:
    var = instr.var
    whole = now.cell(var)
    if not whole:
        return
    if whole.is_inline and not now.family.mutates:
        now.spend(var, whole, "released")
        return
    for field in _present_fields(now, whole):
        now.spend(var, now.field(whole, field, var), "released in its payload")


def _present_fields(now: Moment, whole: Cell) -> set[int]:
    """The fields that are known to carry a reference, by the type or by what this path has seen."""
    return now.counted_fields(whole).known | whole.fields.keys()


# Changing in place


def _test_sharing(now: Moment, instr: ops.IsShared) -> None:
    cell = now.cell(instr.source)
    if cell:
        now.read(instr.source, cell, "used")
        cell.sharing = Sharing.SHARED if _is_surely_shared(cell) else Sharing.UNKNOWN


def _is_surely_shared(cell: Cell) -> bool:
    # A value with no count of its own is never reported as unique.
    if cell.is_unconstrained or cell.is_inline:
        return True
    if cell.is_kept_outside:
        return cell.held() > 0
    return cell.held() > 1


def _require_unique(now: Moment, var: int, whole: Cell) -> None:
    if whole.is_unconstrained or whole.is_inline:
        return
    if not whole.is_alive():
        now.read(var, whole, "written to")
    is_the_callers = whole.is_kept_outside and whole.param is not None
    if whole.held() > 1 or is_the_callers:
        message = f"%{var} is mutated in place while another reference can see it"
        raise now.violation(FindingKind.CONTRACT, message, var, whole)


def _set(now: Moment, instr: ops.Set) -> None:
    whole = now.cell(instr.whole)
    stored = now.cell(instr.stored)
    if whole:
        _require_unique(now, instr.whole, whole)
    if stored:
        now.read(instr.stored, stored, "stored")
        now.spend(instr.stored, stored, "stored")
    if not whole:
        return
    # A struct's field is counted if what goes into it is. An enum's may have been another variant's.
    is_counted_struct_field = stored is not None and not now.scope.is_enum(whole.ty)
    if is_counted_struct_field or instr.field in _present_fields(now, whole):
        # Set releases nothing, so the old value is now this function's to release.
        old = now.field(whole, instr.field, instr.whole)
        old.unlink(whole, instr.field)
        old.own += 1
    if stored and stored is not whole and stored not in whole.ancestors():
        stored.link(whole, instr.field)


def _set_tag(now: Moment, instr: ops.SetTag) -> None:
    whole = now.cell(instr.whole)
    if not whole:
        return
    _require_unique(now, instr.whole, whole)
    whole.tag = instr.tag
    if whole.payload is Payload.COUNTED:
        whole.payload = Payload.UNSEEN
