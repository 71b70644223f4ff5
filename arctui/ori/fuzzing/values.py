"""How a value of each type is made from nothing, and how it is printed."""

from collections.abc import Callable
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from arctui.ori.fuzzing.dice import Dice
from arctui.ori.fuzzing.forms import Form, closure, form, steady, typed
from arctui.ori.fuzzing.types import Kind, Type, list_of

# Compiled code keeps up to 23 bytes inline, with no count. The fifth has 24 and the sixth 23.
_STRINGS = (
    "a string that lives on the heap",
    "another one, too long to be inline",
    "the third of the counted strings",
    "north, south, east and west of here",
    "twenty-four bytes, just.",
    "twenty-three bytes long",
    "short",
    "",
)
KEYS = ('"a key that is kept on the heap"', '"k"')
_DEEPEST_SHOWN = 3


class Variant(Struct, frozen=True):
    name: str
    fields: dict[str, Type]

    def pattern(self, names: list[str]) -> str:
        return f"{self.name}({', '.join(names)})" if self.fields else self.name


class Declared(Struct, frozen=True):
    """A struct has one variant, of its own name. A sum type's first variant never holds the type itself."""

    type: Type
    variants: list[Variant]

    @property
    def is_struct(self) -> bool:
        return self.variants[0].name == self.type.name

    def constructor(self, variant: Variant) -> Form:
        fields = ", ".join(f"{name}: ${at}" for at, name in enumerate(variant.fields))
        template = f"{variant.name} {{ {fields} }}" if self.is_struct else variant.pattern([fields])
        holes = list(map(typed, variant.fields.values()))
        # Two carried subtrees would double a tree in each turn.
        for at in [at for at, hole in enumerate(holes) if hole.type == self.type][1:]:
            holes[at] = steady(holes[at])
        return form(self.type, template, *holes)


class Values:
    def __init__(self, dice: Dice, fresh_name: Callable[[], str]) -> None:
        self.declared: dict[Type, Declared] = {}
        self.uses_debug = False
        self._uses_match = dice.chance(0.5)
        """Programs differ in how they print, so that a bug there does not hide all others."""
        self._dice = dice
        self._fresh_name = fresh_name

    def constructor(self, ty: Type, *, smallest: bool) -> Form:
        """`smallest` is for where a recursive type has to end."""
        if smallest and ty in self.declared:
            declared = self.declared[ty]
            return declared.constructor(declared.variants[0])
        return self._dice.pick(self._constructors(ty))

    def _constructors(self, ty: Type) -> list[Form]:  # noqa: C901
        def untyped(template: str, *holes: Type) -> Form:
            return replace(form(ty, template, *map(typed, holes)), needs_type=True)

        match ty.kind:
            case Kind.INT:
                return [form(ty, str(self._dice.pick((0, 1, 2, 3, 5, 7, 12, 40))))]
            case Kind.BOOL:
                return [form(ty, "true"), form(ty, "false")]
            case Kind.STR:
                return [form(ty, f'"{self._dice.pick(_STRINGS)}"')]
            case Kind.LIST:
                two = form(ty, "[$0, $1]", *ty.parts * 2)
                return [
                    form(ty, "[$0]", *ty.parts),
                    two,
                    two,
                    two,
                    form(ty, "[$0, $1, $2]", *ty.parts * 3),
                    untyped("[]"),
                ]
            case Kind.OPTION:
                return [form(ty, "Some($0)", *ty.parts)] * 3 + [untyped("None")]
            case Kind.RESULT:
                return [untyped("Ok($0)", *ty.parts)] * 2 + [untyped("Err($0)", Type(Kind.STR))]
            case Kind.TUPLE:
                return [form(ty, "($0, $1)", *ty.parts)]
            case Kind.MAP:
                one = form(ty, f"{{{self._dice.pick(KEYS)}: $0}}", *ty.parts)
                return [one, form(ty, f"{{{KEYS[0]}: $0, {KEYS[1]}: $1}}", *ty.parts * 2)]
            case Kind.SET:
                return [replace(form(ty, "$0.iter().collect()", list_of(Type(Kind.STR))), needs_type=True)]
            case Kind.FUNCTION:
                argument, result = ty.parts
                return [form(ty, f"(%a: {argument}) -> $0", steady(closure(result, a=argument)))]
            case Kind.ITERATOR:
                return [form(ty, "$0.iter()", list_of(*ty.parts))]
            case Kind.DECLARED:
                declared = self.declared[ty]
                return list(map(declared.constructor, declared.variants))
            case Kind.VOID | Kind.VARIABLE:
                raise AssertionError(ty)
            case _:
                assert_never(ty.kind)

    def shown(self, text: str, ty: Type, any_value: Callable[[Type], str], depth: int = 0) -> str:  # noqa: C901
        """A statement that prints a value, or a part of it, with as little of the language as will do."""

        def inner(part: str, part_type: Type) -> str:
            return self.shown(part, part_type, any_value, depth + 1)

        if "{" in text or ("." in text and ty.kind in (Kind.TUPLE, Kind.FUNCTION)):
            # A brace in a head would be read as the body, `t.0.1` as a float, and `r.f(x)` as a method call.
            whole = self._fresh_name()
            return f"{{ let {whole} = {text}; {self.shown(whole, ty, any_value, depth)} }}"
        if self.uses_debug and ty.parts and ty.is_plain:
            return f"print(msg: {text}.debug())"
        name = self._fresh_name() if ty.kind in (Kind.LIST, Kind.OPTION, Kind.RESULT) else ""
        match ty.kind:
            case Kind.STR:
                return f"print(msg: {text})"
            case Kind.INT | Kind.BOOL:
                return f"print(msg: str({text}))"
            case Kind.LIST if depth < _DEEPEST_SHOWN and self._dice.chance(0.8):
                return f"for {name} in {text} do {inner(name, *ty.parts)}"
            case Kind.MAP if self._dice.chance(0.5):
                return inner(f"{text}[{self._dice.pick(KEYS)}]", Type(Kind.OPTION, ty.parts))
            case Kind.LIST | Kind.MAP | Kind.SET:
                return f"print(msg: str({text}.len()))"
            case Kind.OPTION | Kind.RESULT if not self._uses_match:
                test = "is_some" if ty.kind is Kind.OPTION else "is_ok"
                return f"if {text}.{test}() then {inner(f'{text}.unwrap()', *ty.parts)}"
            case Kind.OPTION:
                return f'match {text} {{ Some({name}) -> {inner(name, *ty.parts)}, None -> print(msg: "none") }}'
            case Kind.RESULT:
                return f"match {text} {{ Ok({name}) -> {inner(name, *ty.parts)}, Err({name}) -> print(msg: {name}) }}"
            case Kind.TUPLE:
                at = self._dice.between(0, 1)
                return inner(f"{text}.{at}", ty.parts[at])
            case Kind.FUNCTION:
                return inner(f"{text}({any_value(ty.parts[0])})", ty.parts[1])
            case Kind.DECLARED:
                return self._shown_declared(text, self.declared[ty], inner, depth)
            case Kind.VOID | Kind.VARIABLE | Kind.ITERATOR:
                raise AssertionError(ty)
            case _:
                assert_never(ty.kind)

    def _shown_declared(self, text: str, declared: Declared, inner: Callable[[str, Type], str], depth: int) -> str:
        if declared.is_struct:
            field, ty = self._dice.pick(list(declared.variants[0].fields.items()))
            return inner(f"{text}.{field}", ty)
        arms = []
        for variant in declared.variants:
            names = ["_"] * len(variant.fields)
            body = f'print(msg: "{variant.name}")'
            if names and depth < _DEEPEST_SHOWN - 1:
                at, ty = self._dice.pick(list(enumerate(variant.fields.values())))
                names[at] = self._fresh_name()
                body = inner(names[at], ty)
            arms.append(f"{variant.pattern(names)} -> {body}")
        return f"match {text} {{ {', '.join(arms)} }}"
