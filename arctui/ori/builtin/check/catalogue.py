"""What a program's modules declare: its types, variants, functions and methods."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from itertools import chain
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir.model import SourceRange
from arctui.ir.vocabulary import NO_TAG
from arctui.ori.builtin.check.core import Callee
from arctui.ori.builtin.check.types import (
    PRIMITIVES,
    RANGE,
    SELF,
    Ty,
    Type,
    TypeName,
    Unsolved,
    arguments_of,
    could_unify,
    name_of,
    parts,
    settle,
    unify,
    with_unknowns,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.modules.linking import LinkedProgram
from arctui.ori.builtin.sources import SourceFile
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.declarations import parse_module
from arctui.support.text import plural

_PRELUDE = """
type Option<T> = Some(value: T) | None;
type Result<T, E> = Ok(value: T) | Err(error: E);
type Ordering = Less | Equal | Greater;
"""
PRELUDE_TYPES = {decl.name: decl for decl in parse_module(_PRELUDE).types}
_STANDARD_ERROR = parse_module("type Error = { message: str }").types[0]
"""No builtin depends on it, so a program may declare its own."""
_ARITIES = {TypeName.SET: 1, TypeName.ITERATOR: 1} | dict.fromkeys((*PRIMITIVES, TypeName.VOID, TypeName.NEVER), 0)
_WRITTEN_RANGE = "Range"
_SYNONYMS = {"DoubleEndedIterator": TypeName.ITERATOR}
_COLLECTIONS = (TypeName.LIST, TypeName.MAP, TypeName.SET)
REFUSED_TYPES = ("byte", "Duration", "Size", "Channel", "Producer", "Consumer", "TraceEntry", "PanicInfo", "CPtr")
_PRELUDE_TRAITS = ("Eq", "Comparable", "Hashable", "Clone", "Printable", "Debug", "Default")
_RESERVED_PREFIXES = ("ori_", "__")
"""These belong to the runtime, and to the names that are made for lambdas and methods."""
Bindings = Mapping[str, Ty]


class _TypeHead(Struct, frozen=True):
    name: str
    arity: int


_STANDARD_HEADS = {name: _TypeHead(name, arity) for name, arity in _ARITIES.items()} | {
    decl.name: _TypeHead(decl.name, len(decl.generics)) for decl in (*PRELUDE_TYPES.values(), _STANDARD_ERROR)
}


class DeclaredVariant(Struct, frozen=True):
    """One variant of a sum type, or a struct."""

    owner: tree.TypeDecl
    position: int

    @property
    def field_names(self) -> list[str]:
        return list(self.owner.variants[self.position].fields)

    @property
    def tag(self) -> int:
        return self.position if self.owner.is_sum else NO_TAG

    def fresh_type(self) -> Type:
        return with_unknowns(self.owner.name, len(self.owner.generics))


class DeclaredMethod(Struct, frozen=True):
    impl: tree.ImplDecl
    decl: tree.FunctionDecl
    stem: str


class _Lookup(IntEnum):
    """The order in which impls are searched for a method."""

    INHERENT = 0
    TRAIT = 1
    EXTENSION = 2


class Catalogue:
    """A name that comes with a span is as that span's module writes it. Any other is a program-wide name."""

    def __init__(self, program: LinkedProgram) -> None:
        self.program = program
        self.names_at = program.names_at
        self.types = dict(PRELUDE_TYPES)
        self._variants: dict[tuple[str, str], DeclaredVariant] = {}
        """By the name of the type, and their own."""
        self._variants_in: dict[SourceFile, dict[str, list[DeclaredVariant]]] = {}
        self._methods: dict[str, list[DeclaredMethod]] = defaultdict(list)
        self.changing: set[str] = set()
        """The stems of the methods that change `self`."""
        self.prints_only_strings = True
        """The specification's `print` takes nothing else. February's compiler takes any value, as this one does."""
        self._boxed: dict[Type, bool] = {}
        self._declare_types()
        self._declare_variants()
        self._declare_methods()

    def _declare_types(self) -> None:
        for names in self.program.namespaces.values():
            for name, decl in names.types.items():
                if name in PRELUDE_TYPES or name in _ARITIES:
                    raise refuse(f"redefining the type `{name}`", decl.span)
        self.types.update({decl.name: decl for decl in self.program.types})
        self.types.setdefault(TypeName.ERROR, _STANDARD_ERROR)

    def _declare_variants(self) -> None:
        for decl in self.types.values():
            for position, variant in enumerate(decl.variants):
                self._variants.setdefault((decl.name, variant.name), DeclaredVariant(decl, position))
                self._require_types_exist(variant.fields.values(), decl.generics)
        for file, names in self.program.namespaces.items():
            types = PRELUDE_TYPES | names.types
            types.setdefault(TypeName.ERROR, _STANDARD_ERROR)
            self._variants_in[file] = _variants_as_written(types)

    def _require_types_exist(self, types: Iterable[tree.TypeExpr], generics: Iterable[str]) -> None:
        bindings = _unbound(generics)
        for written in types:
            self.resolve(written, bindings)

    def _declare_methods(self) -> None:
        stems: Counter[str] = Counter()
        for impl in sorted(self.program.impls, key=_lookup):
            if impl.is_extension and not impl.generics:
                impl = replace(impl, generics=self._implicit_generics(impl.target))
            for name, decl in self._methods_in(impl).items():
                stem = f"__impl_{head_name(impl.target)}_{name}"
                stems[stem] += 1
                if stems[stem] > 1:
                    stem = f"{stem}${stems[stem]}"
                self._methods[name].append(DeclaredMethod(impl, decl, stem))

    def _methods_in(self, impl: tree.ImplDecl) -> dict[str, tree.FunctionDecl]:
        """Its own, and those that it takes from its trait."""
        trait = head_name(impl.trait) if impl.trait else ""
        declared = self._trait_of(impl)
        inherited = declared.methods if declared else ()
        methods = {decl.name: decl for decl in (*inherited, *impl.methods)}
        for name, decl in methods.items():
            if decl.body is None:
                raise CompileError(f"this impl of `{trait}` lacks @{name}", impl.span)
        return methods

    def _trait_of(self, impl: tree.ImplDecl) -> tree.TraitDecl | None:
        return self.names_at(impl.span).traits.get(head_name(impl.trait)) if impl.trait else None

    def _implicit_generics(self, target: tree.TypeExpr) -> list[str]:
        """The type parameters that `extend [T]` does not declare."""
        names = set()
        pending = list(tree.type_arguments(target))
        while pending:
            written = pending.pop()
            pending += tree.type_arguments(written)
            if isinstance(written, tree.NamedType) and written.name[0].isupper():
                names.add(written.name)
        return sorted(name for name in names if self.named(name, target.span) is None)

    # Types

    def resolve(self, written: tree.TypeExpr, bindings: Bindings) -> Ty:
        args = tuple([self.resolve(arg, bindings) for arg in tree.type_arguments(written)])
        if not isinstance(written, tree.NamedType):
            return Type(head_name(written), args)
        if written.name in bindings:
            return bindings[written.name]
        name = _SYNONYMS.get(written.name, written.name)
        found = self._find_type(name, written.span)
        if found is None:
            if name == _WRITTEN_RANGE:
                return RANGE
            raise self._no_such_type(name, written.span)
        if len(args) != found.arity:
            raise CompileError(f"`{name}` takes {plural(found.arity, 'type argument')}", written.span)
        return Type(found.name, args)

    def param_types(self, decl: tree.FunctionDecl, bindings: Bindings) -> dict[str, Ty]:
        return {param.name: self.resolve(param.type, bindings) for param in decl.params}

    def _find_type(self, name: str, span: SourceRange) -> _TypeHead | None:
        if name in _STANDARD_HEADS and name != TypeName.ERROR:
            return _STANDARD_HEADS[name]
        if decl := self.names_at(span).types.get(name):
            return _TypeHead(decl.name, len(decl.generics))
        return _STANDARD_HEADS.get(name)

    def _no_such_type(self, name: str, span: SourceRange) -> CompileError:
        if name in REFUSED_TYPES:
            return refuse(f"the type `{name}`", span)
        if self.is_trait(name, span):
            return refuse("trait objects", span)
        return CompileError(f"there is no type `{name}`", span)

    def is_trait(self, name: str, span: SourceRange) -> bool:
        return name in self.names_at(span).traits or name in _PRELUDE_TRAITS

    def named(self, name: str, span: SourceRange) -> Type | None:
        """A declared or built-in type, with its arguments unknown."""
        found = self._find_type(name, span)
        return with_unknowns(found.name, found.arity) if found else None

    def is_standard_error(self, name: str) -> bool:
        return self.types.get(name) is _STANDARD_ERROR

    def declared_by_program(self, ty: Ty) -> tree.TypeDecl | None:
        name = name_of(ty)
        if name in PRELUDE_TYPES or self.is_standard_error(name):
            return None
        return self.types.get(name)

    def variant(self, name: str, wanted: Ty | None, span: SourceRange) -> DeclaredVariant | None:
        """Two types may share a variant's name; the type that is wanted decides, and then the later declaration.

        A variant of the wanted type need not have been imported.
        """
        visible = self._variants_in[self.program.sources.file_at(span)].get(name, ())
        for variant in visible:
            if variant.owner.name == name_of(wanted):
                return variant
        unimported = self.variant_of(wanted, name)
        if unimported and unimported.owner.is_sum:
            return unimported
        return visible[-1] if visible else None

    def variant_of(self, owner: Ty | None, name: str) -> DeclaredVariant | None:
        return self._variants.get((name_of(owner), name))

    def struct_of(self, ty: Ty | None) -> DeclaredVariant | None:
        """What `Self { }` means for a type."""
        decl = self.types.get(name_of(ty))
        if decl is None:
            return None
        return self.variant_of(ty, decl.name) if decl.is_sum else DeclaredVariant(decl, 0)

    def fields(self, ty: Ty, position: int = 0) -> dict[str, Ty]:
        """The fields of a struct, a tuple or one variant, in order."""
        if name_of(ty) == TypeName.TUPLE:
            return {str(index): part for index, part in enumerate(arguments_of(ty))}
        decl = self.types.get(name_of(ty))
        if decl is None:
            return {}
        bindings = dict(zip(decl.generics, arguments_of(ty), strict=True))
        return {name: self.resolve(written, bindings) for name, written in decl.variants[position].fields.items()}

    def selectable_fields(self, ty: Ty) -> dict[str, Ty]:
        """Those that `value.name` can read. A variant's are reached only by a pattern."""
        return {} if self.is_sum(ty) else self.fields(ty)

    def is_sum(self, ty: Ty) -> bool:
        decl = self.types.get(name_of(ty))
        return decl is not None and decl.is_sum

    def payloads(self, ty: Ty) -> list[list[Ty]]:
        """The types of the fields of each variant. Anything but a sum type counts as one variant."""
        decl = self.types.get(name_of(ty))
        count = len(decl.variants) if decl else 1
        return [list(self.fields(ty, position).values()) for position in range(count)]

    def contained(self, ty: Type, *, inline: bool = False) -> set[Type]:
        """The types that a value of this type can hold; with `inline`, without going through a collection."""
        found: set[Type] = set()
        pending = [ty]
        while pending:
            outer = pending.pop()
            members = {settle(field) for payload in self.payloads(outer) for field in payload}
            if not inline and outer.name in _COLLECTIONS:
                members.update(map(settle, outer.args))
            pending += members - found
            found |= members
        return found

    def require_finite(self, ty: Type) -> None:
        """Raises `TypeTooLarge` for a type that holds ever larger ones, so that no later stage meets it."""
        self.contained(ty, inline=True)

    def is_boxed(self, ty: Type) -> bool:
        """A declared type that holds itself cannot be inline."""
        if ty not in self._boxed:
            self._boxed[ty] = self.declared_by_program(ty) is not None and ty in self.contained(ty, inline=True)
        return self._boxed[ty]

    # Functions and methods

    def function(self, decl: tree.FunctionDecl) -> Callee:
        stem = f"fn${decl.name}" if decl.name.startswith(_RESERVED_PREFIXES) else decl.name
        return Callee(decl, stem, _unbound(decl.generics))

    def candidates(self, receiver: Ty, name: str) -> list[DeclaredMethod]:
        """The methods that a call could mean, in the order of lookup."""
        return [method for method in self._methods.get(name, ()) if self._fits(method.impl, receiver)]

    def _fits(self, impl: tree.ImplDecl, receiver: Ty) -> bool:
        return could_unify(self.resolve(impl.target, _unbound(impl.generics)), receiver)

    def method(self, receiver: Ty, name: str, span: SourceRange) -> Callee | None:
        found = self.candidates(receiver, name)
        if found:
            found = self._usable_at(span, found)
        if not found:
            return None
        if len(found) > 1 and _lookup(found[0].impl) == _lookup(found[1].impl):
            raise refuse(f"choosing between several impls of @{name}", span)
        callee = self.method_of(found[0])
        unify(callee.bindings[SELF], receiver)
        return callee

    def _usable_at(self, span: SourceRange, methods: list[DeclaredMethod]) -> list[DeclaredMethod]:
        """An extension belongs to its file. A trait that a module cannot name gives way to any other method."""
        file = self.program.sources.file_at(span)
        usable = [method for method in methods if not method.impl.is_extension or file.holds(method.impl.span)]
        if len(usable) < 2:
            return usable
        nameable = [None, *self.names_at(span).traits.values()]
        return [method for method in usable if self._trait_of(method.impl) in nameable] or usable

    def method_of(self, method: DeclaredMethod) -> Callee:
        bindings = _unbound([*method.impl.generics, *method.decl.generics])
        bindings[SELF] = self.resolve(method.impl.target, bindings)
        return Callee(method.decl, method.stem, bindings)

    def all_methods(self) -> Iterator[DeclaredMethod]:
        return chain.from_iterable(self._methods.values())

    def plain_methods(self) -> Iterator[Callee]:
        """The methods that need no type arguments."""
        for callee in map(self.method_of, self.all_methods()):
            if not any(isinstance(part, Unsolved) for ty in callee.bindings.values() for part in parts(ty)):
                yield callee

    def is_trait_method(self, decl: tree.FunctionDecl) -> bool:
        """Whether it is written in a trait, and not in an impl."""
        return any(decl is method for trait in self.program.traits for method in trait.methods)

    def changes_self(self, callee: Callee) -> bool:
        return callee.stem in self.changing

    def require_unchanging(self, callee: Callee, span: SourceRange) -> None:
        """For a call that has nowhere to store a changed `self`."""
        if self.changes_self(callee):
            raise refuse(f"calling @{callee.decl.name}, which changes `self`, other than as a method", span)


def head_name(written: tree.TypeExpr) -> str:
    """The name of a written type, without its arguments."""
    match written:
        case tree.NamedType():
            return written.name
        case tree.ListType():
            return TypeName.LIST
        case tree.MapType():
            return TypeName.MAP
        case tree.TupleType():
            return TypeName.TUPLE
        case tree.FunctionType():
            return TypeName.FUNCTION
        case _:
            assert_never(written)


def _unbound(generics: Iterable[str]) -> dict[str, Ty]:
    return {name: Unsolved() for name in generics}


def _lookup(impl: tree.ImplDecl) -> _Lookup:
    if impl.is_extension:
        return _Lookup.EXTENSION
    return _Lookup.TRAIT if impl.trait else _Lookup.INHERENT


def _variants_as_written(types: Mapping[str, tree.TypeDecl]) -> dict[str, list[DeclaredVariant]]:
    """A struct goes by the name that its type has here. A variant keeps its own, behind any alias of its module."""
    variants: dict[str, list[DeclaredVariant]] = {}
    for type_name, decl in types.items():
        alias, dot, _ = type_name.rpartition(".")
        for position, variant in enumerate(decl.variants):
            name = alias + dot + variant.name if decl.is_sum else type_name
            variants.setdefault(name, []).append(DeclaredVariant(decl, position))
    return variants
