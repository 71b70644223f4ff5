"""Patterns, against the type of what they match."""

from arctui.ir.model import SourceRange
from arctui.machine.plain import NO_TAG
from arctui.ori.builtin.check.context import Context, Env, constant
from arctui.ori.builtin.check.core import Local, Pattern
from arctui.ori.builtin.check.coverage import TooIntricate, covers
from arctui.ori.builtin.check.types import Ty, Type, Unknown, name_of, spell, unify
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax.tree import Node, TypeDecl
from arctui.support.text import plural


def find_variant(cx: Context, name: str, hint: Ty | None) -> tuple[TypeDecl, int] | None:
    """Two types may share a variant's name; the type that is wanted decides, and then the later declaration."""
    candidates = cx.catalogue.variants.get(name, [])
    return next((pair for pair in candidates if pair[0].name == name_of(hint)), candidates[-1] if candidates else None)


def check_pattern(cx: Context, node: Node, ty: Ty, env: Env, *, mutable: bool = False) -> tuple[Pattern, Env]:
    checker = _PatternChecker(cx, env.depth, mutable)
    pattern = checker.check(node, ty)
    for name, local in checker.locals.items():
        env = env.declare(name, local)
    return pattern, env


def require_cover(cx: Context, patterns: list[Pattern], span: SourceRange, complaint: str) -> None:
    try:
        if not covers(patterns, cx.catalogue):
            raise CompileError(complaint, span)
    except TooIntricate:
        raise CompileError("these patterns are too intricate to check for missing cases", span) from None


class _PatternChecker:
    def __init__(self, cx: Context, depth: int, mutable: bool) -> None:
        self.cx, self.depth, self.mutable = cx, depth, mutable
        self.locals: dict[str, Local] = {}
        self._bound: set[str] = set()

    @staticmethod
    def _require(node: Node, ty: Ty, shape: Ty) -> None:
        if name_of(ty) != "Never" and not unify(ty, shape):
            raise CompileError(f"this pattern matches `{spell(shape)}`, but the value is `{spell(ty)}`", node.span)

    def check(self, node: Node, ty: Ty) -> Pattern:
        match node.kind:
            case "bind" if node.value[0].isupper() and node.value in self.cx.catalogue.variants:
                return self._record(node, ty)
            case "bind" | "fixed" | "at" | "rest" if node.value:
                return self._bind(node, ty)
            case "literal":
                self._require(node, ty, constant(node.value, node.span).ty)
                return Pattern("const", ty, node.value)
            case "between":
                low, high = (self.check(kid, ty).value for kid in node.kids)
                return Pattern("between", ty, (low, high, node.value))
            case "tuple":
                shape = Type("tuple", tuple(Unknown() for _ in node.kids))
                self._require(node, ty, shape)
                return Pattern("record", shape, NO_TAG, list(map(self.check, node.kids, shape.args)))
            case "variant" | "struct":
                return self._record(node, ty)
            case "list":
                shape = Type("list", (Unknown(),))
                self._require(node, ty, shape)
                rests = [at for at, kid in enumerate(node.kids) if kid.kind == "rest"]
                if len(rests) > 1:
                    raise CompileError("a list pattern has one `..` at most", node.span)
                kids = [self.check(kid, shape if kid.kind == "rest" else shape.args[0]) for kid in node.kids]
                return Pattern("list", shape, rests[0] if rests else None, kids)
            case "or":
                return self._either(node, ty)
        return Pattern("any", ty)

    def _bind(self, node: Node, ty: Ty) -> Pattern:
        if node.value in self._bound:
            raise CompileError(f"`{node.value}` is bound twice in this pattern", node.span)
        self._bound.add(node.value)
        local = self.locals.setdefault(
            node.value, Local(node.value, ty, self.mutable and node.kind != "fixed", self.depth)
        )
        self._require(node, ty, local.ty)
        return Pattern("bind", ty, local, [self.check(node.kids[0], ty) if node.kids else Pattern("any", ty)])

    def _either(self, node: Node, ty: Ty) -> Pattern:
        before, options, bound = self._bound, [], []
        for kid in node.kids:
            self._bound = set(before)
            options.append(self.check(kid, ty))
            bound.append(self._bound)
        if any(names != bound[0] for names in bound):
            raise CompileError("every alternative must bind the same names", node.span)
        return Pattern("or", ty, None, options)

    def _record(self, node: Node, ty: Ty) -> Pattern:
        catalogue = self.cx.catalogue
        self.cx.wake()
        name = name_of(ty) if node.value in (None, "Self") else node.value
        if not (found := find_variant(self.cx, name, ty)):
            raise CompileError(f"there is no struct or variant `{name or spell(ty)}`", node.span)
        decl, tag = found
        shape = catalogue.fresh(decl)
        self._require(node, ty, shape)
        fields = catalogue.fields(shape, tag)
        if node.kind != "struct" and len(node.kids) != len(fields) and not any(kid.value for kid in node.kids):
            raise CompileError(f"`{name}` has {plural(len(fields), 'field')}", node.span)
        kids = {field: Pattern("any", field_type) for field, field_type in fields.items()}
        for at, kid in enumerate(node.kids):
            if (field := kid.value or [*fields, ""][min(at, len(fields))]) not in fields:
                raise CompileError(f"`{name}` has no such field", kid.span)
            kids[field] = self.check(kid.kids[0], fields[field])
        return Pattern("record", shape, tag if decl.is_sum else NO_TAG, list(kids.values()))
