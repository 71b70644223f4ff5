"""Patterns and matches, as tests that fall through to the next arm."""

from typing import TYPE_CHECKING

from arctui.machine.plain import NO_TAG
from arctui.ori.builtin.check.core import Expr, Pattern
from arctui.ori.builtin.check.types import INT, Ty, name_of
from arctui.ori.builtin.lower.builder import Builder

if TYPE_CHECKING:
    from arctui.ori.builtin.lower.expressions import Lowering


def destructure(out: Builder, pattern: Pattern, value: int, fail: int | None) -> None:
    """Bind a pattern's names, leaving for `fail` if it does not match. With no `fail` it is known to match."""

    def require(symbol: str, left: int, constant: object, ty: Ty = pattern.ty) -> None:
        if fail is not None:
            out.branch(out.compare(left, symbol, out.constant(constant, ty)), fail)

    match pattern.kind:
        case "bind":
            out.variables[pattern.value] = value
            destructure(out, pattern.kids[0], value, fail)
        case "const":
            require("==", value, pattern.value)
        case "between":
            require(">=", value, pattern.value[0])
            require("<=" if pattern.value[2] else "<", value, pattern.value[1])
        case "record":
            is_variant = pattern.value != NO_TAG
            if is_variant and fail is not None:
                out.branch(out.has_tag(value, pattern.value), fail)
            for field, kid in enumerate(pattern.kids, is_variant):
                if kid.kind != "any":
                    destructure(out, kid, out.project(value, field, kid.ty), fail)
        case "list":
            length = out.builtin("len", INT, value)
            require(
                "==" if pattern.value is None else ">=", length, len(pattern.kids) - (pattern.value is not None), INT
            )
            _elements(out, pattern, value, length, fail)
        case "or":
            matched = out.join((), extra=pattern.locals)
            for kid in pattern.kids:
                following = fail if kid is pattern.kids[-1] else out.block()
                destructure(out, kid, value, following)
                out.jump(matched)
                out.current = out.current if following is None or following == fail else following
            out.enter(matched)


def _elements(out: Builder, pattern: Pattern, items: int, length: int, fail: int | None) -> None:
    def position(at: int) -> int:
        if pattern.value is None or at <= pattern.value:
            return out.constant(at, INT)
        return out.emit("Binary", INT, length, out.constant(len(pattern.kids) - at, INT), name="-")

    for at, kid in enumerate(pattern.kids):
        if kid.kind == "any":
            continue
        if at == pattern.value:
            part = out.builtin("slice", pattern.ty, items, position(at), position(at + 1))
        else:
            part = out.builtin("__index", kid.ty, items, position(at))
        destructure(out, kid, part, fail)


def _always_matches(pattern: Pattern) -> bool:
    return all(part.kind in ("any", "bind") or (part.kind, part.value) == ("record", NO_TAG) for part in pattern.walk())


def _switch_case(pattern: Pattern) -> int | None:
    """The one tag or integer for which a pattern always matches."""
    if pattern.kind == "record" and pattern.value != NO_TAG and all(map(_always_matches, pattern.kids)):
        return int(pattern.value)
    return pattern.value % 2**64 if pattern.kind == "const" and name_of(pattern.ty) == "int" else None


def lower_match(lowering: "Lowering", expr: Expr) -> int:
    out, patterns = lowering.out, expr.value
    subject = lowering.value(expr.kids[0])
    guards, bodies = expr.kids[1::2], expr.kids[2::2]
    done = out.join(expr.kids[1:], expr.ty)
    before = out.saved(done)
    cases = list(map(_switch_case, patterns))
    has_default = _always_matches(patterns[-1])
    listed = cases[: len(cases) - has_default]
    if listed and None not in listed and all(guard.kind == "const" and guard.value for guard in guards):
        arms = [out.block() for _ in range(len(listed) + 1)]
        tested = subject if patterns[0].kind == "const" else out.project(subject, 0)
        out.end("Switch", tested, nums=tuple(case or 0 for case in listed), targets=arms)
        for pattern, body, arm in zip(patterns, bodies, arms, strict=False):
            out.current = arm
            out.variables.update(before)
            destructure(out, pattern, subject, None)
            out.jump(done, lowering.value(body))
        return out.enter(done)
    for pattern, guard, body in zip(patterns, guards, bodies, strict=True):
        # A guard may assign, so the next arm is a join too.
        missed, following = out.block(), out.join([guard])
        destructure(out, pattern, subject, missed)
        if not (guard.kind == "const" and guard.value):
            refused = out.branch(lowering.value(guard), None if following.variables else missed)
            accepted, out.current = out.current, refused
            if following.variables:
                out.jump(following)
            out.current = accepted
        out.jump(done, lowering.value(body))
        out.current = missed
        out.variables.update(before)
        if following.variables:
            out.jump(following)
            out.enter(following)
            before = out.saved(done)
    out.end("Unreachable")
    return out.enter(done)
