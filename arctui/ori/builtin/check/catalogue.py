"""What a module declares: its types, variants, functions and methods."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check.core import Callee
from arctui.ori.builtin.check.types import (
    RANGE,
    Ty,
    Type,
    Unknown,
    arguments_of,
    name_of,
    parts,
    settle,
    shallow,
    unify,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.declarations import parse_module
from arctui.ori.builtin.syntax.tree import FunctionDecl, ImplDecl, Module, Node, TypeDecl
from arctui.support.text import plural

_PRELUDE = """
type Option<T> = Some(value: T) | None;
type Result<T, E> = Ok(value: T) | Err(error: E);
type Ordering = Less | Equal | Greater;
"""
PRELUDE_TYPES = {decl.name: decl for decl in parse_module(_PRELUDE).types}
ERROR = parse_module("type Error = { message: str }").types[0]
"""No builtin depends on it, so a program may declare its own."""
_ARITIES = {"Set": 1, "Iterator": 1} | dict.fromkeys(("int", "float", "bool", "str", "char", "void", "Never"), 0)
REFUSED_TYPES = ("byte", "Duration", "Size", "Channel", "Producer", "Consumer", "TraceEntry", "PanicInfo", "CPtr")
_PRELUDE_TRAITS = ("Eq", "Comparable", "Hashable", "Clone", "Printable", "Debug", "Default")
_BRACKETED = ("list", "map", "tuple", "fn")
Bindings = Mapping[str, Ty]


class Method(NamedTuple):
    impl: ImplDecl
    decl: FunctionDecl
    stem: str


class Catalogue:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.types = dict(PRELUDE_TYPES)
        self.functions: dict[str, FunctionDecl] = {}
        self.variants: dict[str, list[tuple[TypeDecl, int]]] = defaultdict(list)
        self._methods: dict[str, list[Method]] = defaultdict(list)
        self.changing: set[str] = set()
        """The stems of the methods that change `self`."""
        self._boxed: dict[Type, bool] = {}
        for decl in module.types:
            if decl.name in PRELUDE_TYPES or decl.name in _ARITIES:
                raise refuse(f"redefining the type `{decl.name}`", decl.span)
            _declare(self.types, decl)
        self.types.setdefault("Error", ERROR)
        for function in module.functions:
            _declare(self.functions, function)
        for decl in self.types.values():
            for tag, variant in enumerate(decl.variants):
                self.variants[variant.name].append((decl, tag))
                for field in variant.fields.values():
                    self.resolve(field, {name: Unknown() for name in decl.generics})
        stems: Counter[str] = Counter()
        for impl in sorted(module.impls, key=_precedence):
            if impl.is_extension and not impl.generics:
                impl.generics = self._undeclared(impl.target)
            methods = {method.name: method for method in (*module.traits.get(impl.trait or "", ()), *impl.methods)}
            for name, method in methods.items():
                if not method.body:
                    raise CompileError(f"this impl of `{impl.trait}` lacks @{name}", impl.span)
                stem = f"__impl_{impl.target.value}_{name}"
                stems[stem] += 1
                self._methods[name].append(Method(impl, method, stem if stems[stem] == 1 else f"{stem}${stems[stem]}"))

    def _undeclared(self, target: Node) -> list[str]:
        """The type parameters that `extend [T]` leaves implicit."""
        names = {node.value for node in target.walk() if node is not target and node.value[0].isupper()}
        return sorted(names - self.types.keys() - _ARITIES.keys())

    def resolve(self, node: Node, bindings: Bindings) -> Ty:
        name, args = node.value, tuple(self.resolve(kid, bindings) for kid in node.kids)
        if name in bindings:
            return bindings[name]
        if name in _BRACKETED and args:
            return Type(name, args)
        if name == "Range" and name not in self.types:
            return RANGE
        name = "Iterator" if name == "DoubleEndedIterator" else name
        arity = len(self.types[name].generics) if name in self.types else _ARITIES.get(name)
        if arity is None:
            if name in REFUSED_TYPES:
                raise refuse(f"the type `{name}`", node.span)
            if self.is_trait(name):
                raise refuse("trait objects", node.span)
            raise CompileError(f"there is no type `{name}`", node.span)
        if len(args) != arity:
            raise CompileError(f"`{name}` takes {plural(arity, 'type argument')}", node.span)
        return Type(name, args)

    def is_trait(self, name: str) -> bool:
        return name in self.module.traits or name in _PRELUDE_TRAITS

    def named(self, name: str) -> Type | None:
        """A declared or built-in type, with its arguments unknown."""
        arity = len(self.types[name].generics) if name in self.types else _ARITIES.get(name)
        return None if arity is None else Type(name, tuple(Unknown() for _ in range(arity)))

    def fresh(self, decl: TypeDecl) -> Type:
        return Type(decl.name, tuple(Unknown() for _ in decl.generics))

    def fields(self, ty: Ty, tag: int = 0) -> dict[str, Ty]:
        """The fields of a struct, a tuple or one variant, in order."""
        if name_of(ty) == "tuple":
            return {str(index): part for index, part in enumerate(arguments_of(ty))}
        if not (decl := self.types.get(name_of(ty))):
            return {}
        bindings = dict(zip(decl.generics, arguments_of(ty), strict=True))
        return {name: self.resolve(node, bindings) for name, node in decl.variants[max(tag, 0)].fields.items()}

    def is_sum(self, ty: Ty) -> bool:
        return name_of(ty) in self.types and self.types[name_of(ty)].is_sum

    def members(self, ty: Type) -> Iterator[Type]:
        """The types of every field of every variant."""
        for tag in range(len(self.types[ty.name].variants) if ty.name in self.types else 1):
            yield from map(settle, self.fields(ty, tag).values())

    def contained(self, ty: Type, *, inline: bool = False) -> set[Type]:
        """The types that a value of this type can hold; with `inline`, without going through a collection."""
        found: set[Type] = set()
        pending = [ty]
        while pending:
            outer = pending.pop()
            elements = map(settle, outer.args) if not inline and outer.name in ("list", "map", "Set") else ()
            for member in {*self.members(outer), *elements} - found:
                found.add(member)
                pending.append(member)
        return found

    def is_boxed(self, ty: Type) -> bool:
        """A declared type that holds itself cannot be inline."""
        if ty not in self._boxed:
            self._boxed[ty] = (
                ty.name in self.types and ty.name not in PRELUDE_TYPES and ty in self.contained(ty, inline=True)
            )
        return self._boxed[ty]

    def function(self, decl: FunctionDecl) -> Callee:
        # These prefixes belong to the runtime, and to the names that are made for lambdas and methods.
        stem = f"fn${decl.name}" if decl.name.startswith(("ori_", "__")) else decl.name
        return Callee(decl, stem, {name: Unknown() for name in decl.generics})

    def candidates(self, receiver: Ty, name: str) -> list[Method]:
        """The methods that a call could mean, in the order of lookup."""
        return [method for method in self._methods.get(name, ()) if self._fits(method.impl, receiver)]

    def method(self, receiver: Ty, name: str, span: SourceRange) -> Callee | None:
        if not (found := self.candidates(receiver, name)):
            return None
        if len(found) > 1 and _precedence(found[0].impl) == _precedence(found[1].impl):
            raise refuse(f"choosing between several impls of @{name}", span)
        callee = self.method_of(found[0])
        unify(callee.bindings["Self"], receiver)
        return callee

    def method_of(self, method: Method) -> Callee:
        bindings: dict[str, Ty] = {name: Unknown() for name in (*method.impl.generics, *method.decl.generics)}
        bindings["Self"] = self.resolve(method.impl.target, bindings)
        return Callee(method.decl, method.stem, bindings)

    def _fits(self, impl: ImplDecl, receiver: Ty) -> bool:
        def fits(pattern: Ty, ty: Ty) -> bool:
            left, right = shallow(pattern), shallow(ty)
            if isinstance(left, Unknown) or isinstance(right, Unknown):
                return True
            return (
                left.name == right.name and len(left.args) == len(right.args) and all(map(fits, left.args, right.args))
            )

        return fits(self.resolve(impl.target, {name: Unknown() for name in impl.generics}), receiver)

    def all_methods(self) -> Iterator[Method]:
        return chain.from_iterable(self._methods.values())

    def plain_methods(self) -> Iterator[Callee]:
        """The methods that need no type arguments."""
        for callee in map(self.method_of, self.all_methods()):
            if not any(isinstance(part, Unknown) for ty in callee.bindings.values() for part in parts(ty)):
                yield callee

    def require_unchanging(self, callee: Callee, span: SourceRange) -> None:
        """For a call that has nowhere to store a changed `self`."""
        if callee.stem in self.changing:
            raise refuse(f"calling @{callee.decl.name}, which changes `self`, other than as a method", span)


def _precedence(impl: ImplDecl) -> int:
    """Inherent methods are found first, then those of traits, then extensions."""
    return 2 if impl.is_extension else 1 if impl.trait else 0


def _declare(table: dict[str, TypeDecl] | dict[str, FunctionDecl], decl: TypeDecl | FunctionDecl) -> None:
    if decl.name in table:
        raise CompileError(f"`{decl.name}` is declared twice", decl.span)
    table[decl.name] = decl  # type: ignore[assignment]
