"""Patterns and matches, as tests that fall through to the next arm."""

from collections.abc import Sequence
from typing import assert_never

from arctui.ir.vocabulary import NO_TAG, Operator
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.types import INT, Ty, TypeName, name_of
from arctui.ori.builtin.lower.builder import PAYLOAD_FIELD, Builder, Join, LowerExpr
from arctui.ori.builtin.syntax.tree import ConstantValue


def destructure(out: Builder, pattern: core.Pattern, value: int, fail: int | None) -> None:
    """Bind a pattern's names, leaving for `fail` if it does not match. With no `fail` it is known to match."""
    match pattern:
        case core.BindPattern():
            out.bind(pattern.local, value)
            destructure(out, pattern.inner, value, fail)
        case core.Wildcard():
            pass
        case core.RecordPattern():
            _record(out, pattern, value, fail)
        case core.ConstantPattern():
            _require(out, value, Operator.EQUAL, pattern.value, pattern.ty, fail)
        case core.RangePattern():
            below = Operator.LESS_OR_EQUAL if pattern.inclusive else Operator.LESS
            _require(out, value, Operator.GREATER_OR_EQUAL, pattern.low, pattern.ty, fail)
            _require(out, value, below, pattern.high, pattern.ty, fail)
        case core.ListPattern():
            _list(out, pattern, value, fail)
        case core.OrPattern():
            _either(out, pattern, value, fail)
        case _:
            assert_never(pattern)


def _require(out: Builder, value: int, operator: Operator, bound: ConstantValue, ty: Ty, fail: int | None) -> None:
    if fail is not None:
        out.branch(out.compare(value, operator, out.constant(bound, ty)), fail)


def _record(out: Builder, pattern: core.RecordPattern, whole: int, fail: int | None) -> None:
    is_variant = pattern.tag != NO_TAG
    if is_variant and fail is not None:
        out.branch(out.has_tag(whole, pattern.tag), fail)
    first_field = PAYLOAD_FIELD if is_variant else 0
    for field, part in enumerate(pattern.fields, first_field):
        if not isinstance(part, core.Wildcard):
            destructure(out, part, out.project(whole, field, part.ty), fail)


def _list(out: Builder, pattern: core.ListPattern, items: int, fail: int | None) -> None:
    length = out.builtin("len", INT, items)
    long_enough = Operator.EQUAL if pattern.rest is None else Operator.GREATER_OR_EQUAL
    _require(out, length, long_enough, pattern.least_length, INT, fail)

    def from_end(count: int) -> int:
        return out.binary(INT, length, Operator.SUBTRACT, out.integer(count))

    for position, part in enumerate(pattern.first):
        if not isinstance(part, core.Wildcard):
            destructure(out, part, out.builtin("__index", part.ty, items, out.integer(position)), fail)
    if pattern.rest is not None and not isinstance(pattern.rest, core.Wildcard):
        rest = out.builtin("slice", pattern.ty, items, out.integer(len(pattern.first)), from_end(len(pattern.last)))
        destructure(out, pattern.rest, rest, fail)
    for position, part in enumerate(pattern.last):
        if not isinstance(part, core.Wildcard):
            index = from_end(len(pattern.last) - position)
            destructure(out, part, out.builtin("__index", part.ty, items, index), fail)


def _either(out: Builder, pattern: core.OrPattern, value: int, fail: int | None) -> None:
    matched = out.join(core.bound_locals(pattern))
    *earlier, last = pattern.options
    for option in earlier:
        following = out.block()
        destructure(out, option, value, following)
        out.jump(matched)
        out.current = following
    destructure(out, last, value, fail)
    out.jump(matched)
    out.enter(matched)


def _always_matches(pattern: core.Pattern) -> bool:
    match pattern:
        case core.Wildcard():
            return True
        case core.BindPattern():
            return _always_matches(pattern.inner)
        case core.RecordPattern():
            return pattern.tag == NO_TAG and all(map(_always_matches, pattern.fields))
        case core.ConstantPattern() | core.RangePattern() | core.ListPattern() | core.OrPattern():
            return False
        case _:
            assert_never(pattern)


def _switch_case(pattern: core.Pattern) -> int | None:
    """The one tag or integer for which a pattern always matches."""
    match pattern:
        case core.RecordPattern() if pattern.tag != NO_TAG and all(map(_always_matches, pattern.fields)):
            return pattern.tag
        case core.ConstantPattern(value=int(number)) if name_of(pattern.ty) == TypeName.INT:
            return number % 2**64
    return None


def _switch_cases(arms: Sequence[core.Arm]) -> list[int]:
    """A case for each arm but a last one that takes all the rest. Empty if one Switch cannot choose the arm."""
    if any(arm.guard for arm in arms):
        return []
    if _always_matches(arms[-1].pattern):
        arms = arms[:-1]
    cases = []
    for arm in arms:
        case = _switch_case(arm.pattern)
        if case is None:
            return []
        cases.append(case)
    return cases


def lower_match(out: Builder, lower: LowerExpr, expr: core.Match) -> int:
    subject = lower(expr.subject)
    parts = [part for arm in expr.arms for part in (arm.guard, arm.body)]
    done = out.join(out.changed_by(*parts), expr.ty)
    if cases := _switch_cases(expr.arms):
        _switch(out, lower, subject, expr.arms, cases, done)
    else:
        _try_in_turn(out, lower, subject, expr.arms, done)
    return out.enter(done)


def _switch(
    out: Builder, lower: LowerExpr, subject: int, arms: Sequence[core.Arm], cases: list[int], done: Join
) -> None:
    before = out.saved(done)
    # The last block is the default, which stays unreachable if every arm has a case.
    blocks = [out.block() for _ in range(len(cases) + 1)]
    tested = subject if isinstance(arms[0].pattern, core.ConstantPattern) else out.tag_of(subject)
    out.switch(tested, cases, blocks)
    for arm, block in zip(arms, blocks, strict=False):
        out.start_path(block, before)
        destructure(out, arm.pattern, subject, None)
        out.jump(done, lower(arm.body))


def _try_in_turn(out: Builder, lower: LowerExpr, subject: int, arms: Sequence[core.Arm], done: Join) -> None:
    before = out.saved(done)
    for arm in arms:
        missed = out.block()
        # A guard may assign, and then the next arm is a join too.
        following = out.join(out.changed_by(arm.guard))
        destructure(out, arm.pattern, subject, missed)
        if arm.guard and following.variables:
            out.jump_unless(lower(arm.guard), following)
        elif arm.guard:
            out.branch(lower(arm.guard), missed)
        out.jump(done, lower(arm.body))
        out.start_path(missed, before)
        if following.variables:
            out.jump(following)
            out.enter(following)
            before = out.saved(done)
    out.unreachable()
