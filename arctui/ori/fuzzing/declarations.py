"""The features that add types or functions to a program. Each gives the forms that use them."""

from collections.abc import Callable
from functools import partial

from arctui.ori.fuzzing.control import CATCH, PANICS
from arctui.ori.fuzzing.forms import (
    Crosses,
    Form,
    closure,
    crossing,
    form,
    place,
    seeing,
    statement,
    steady,
    typed,
)
from arctui.ori.fuzzing.scope import Scope, Variable
from arctui.ori.fuzzing.types import (
    BOOL,
    INT,
    STR,
    VOID,
    Kind,
    T,
    Type,
    U,
    function_of,
    list_of,
    option_of,
    result_of,
    tuple_of,
)
from arctui.ori.fuzzing.values import Declared, Variant
from arctui.ori.fuzzing.writer import Writer

Declares = Callable[[Writer], list[Form]]

_FIELDS = ("first", "second", "third", "fourth")


def _fields(writer: Writer, low: int, high: int) -> dict[str, Type]:
    count = writer.dice.between(low, high)
    return {name: BOOL if writer.dice.chance(0.1) else writer.any_type() for name in _FIELDS[:count]}


def _spelt(fields: dict[str, Type]) -> str:
    return ", ".join(f"{name}: {ty}" for name, ty in fields.items())


def _declare(writer: Writer, declared: Declared, attribute: str = "") -> Type:
    ty = declared.type
    if declared.is_struct:
        body = f"{{ {_spelt(declared.variants[0].fields)} }}"
    else:
        body = " | ".join(variant.pattern([_spelt(variant.fields)]) for variant in declared.variants) + ";"
    writer.declarations[ty.name] = f"{attribute}type {ty} = {body}"
    writer.values.declared[ty] = declared
    writer.favour(ty)
    return ty


def _new_struct(writer: Writer, fields: dict[str, Type], attribute: str = "") -> Type:
    name = writer.fresh_name("Record")
    return _declare(writer, Declared(Type(Kind.DECLARED, name=name), [Variant(name, fields)]), attribute)


def _struct(writer: Writer) -> tuple[Type, dict[str, Type]]:
    """The program's latest struct, or a new one, which may hold that."""
    structs = [each for each in writer.values.declared.values() if each.is_struct]
    if structs and writer.dice.chance(0.7):
        return structs[-1].type, structs[-1].variants[0].fields
    fields = _fields(writer, 2, 3)
    return _new_struct(writer, fields), fields


def _struct_fields(writer: Writer) -> list[Form]:
    ty, fields = _struct(writer)
    return [form(field_type, f"$0.{name}", ty) for name, field_type in fields.items()]


def _struct_spread(writer: Writer) -> list[Form]:
    ty, fields = _struct(writer)
    name, field_type = writer.dice.pick(list(fields.items()))
    return [form(ty, f"{ty} {{ ...$0, {name}: $1 }}", ty, typed(field_type))]


def _struct_pattern(writer: Writer) -> list[Form]:
    ty, fields = _struct(writer)
    letters = dict(zip("abcd", fields, strict=False))
    pattern = ", ".join(f"{name}: %{letter}" for letter, name in letters.items())
    return [statement(f"let {{ {pattern} }} = $0", ty, **{letter: fields[name] for letter, name in letters.items()})]


def _field_assignment(writer: Writer) -> list[Form]:
    ty, fields = _struct(writer)
    return [statement(f"$0.{name} = $1", place(ty), typed(field_type)) for name, field_type in fields.items()]


def _derived(writer: Writer) -> list[Form]:
    fields = {"first": STR, "second": writer.dice.pick([ty for ty in writer.types if ty.is_plain])}
    ty = _new_struct(writer, fields, "#derive(Eq, Clone)\n")
    return [form(BOOL, "$0 == $1", ty, ty), form(ty, "$0.clone()", ty)]


def _match(declared: Declared) -> Form:
    arms = []
    holes = []
    for at, variant in enumerate(declared.variants, 1):
        binds = dict(zip("abcd", variant.fields.values(), strict=False))
        arms.append(f"{variant.pattern([f'%{letter}' for letter in binds])} -> ${at}")
        holes.append(seeing(U, **binds))
    return form(U, f"match $0 {{ {', '.join(arms)} }}", declared.type, *holes)


def _variants(writer: Writer) -> list[Form]:
    ty = Type(Kind.DECLARED, name=writer.fresh_name("Choice"))
    variants = [
        Variant(writer.fresh_name("One"), _fields(writer, 1, 1)),
        Variant(writer.fresh_name("Many"), _fields(writer, 2, 3)),
        Variant(writer.fresh_name("Neither"), {}),
    ]
    declared = Declared(ty, variants)
    _declare(writer, declared)
    return [_match(declared)]


def _chain(writer: Writer, links: int = 1) -> Declared:
    ty = Type(Kind.DECLARED, name=writer.fresh_name("Chain" if links == 1 else "Tree"))
    fields = {"item": writer.any_type(1), **dict.fromkeys(("next", "other")[:links], ty)}
    declared = Declared(ty, [Variant(writer.fresh_name("End"), {}), Variant(writer.fresh_name("Link"), fields)])
    _declare(writer, declared)
    return declared


def _recursive_type(writer: Writer) -> list[Form]:
    declared = _chain(writer, writer.dice.between(1, 2))
    return [_match(declared), declared.constructor(declared.variants[1])]


def _call(name: str, parameters: dict[str, Type], result: Type) -> Form:
    arguments = ", ".join(f"{parameter}: ${at}" for at, parameter in enumerate(parameters))
    return form(result, f"{name}({arguments})", *(steady(typed(ty)) for ty in parameters.values()))


def _define(writer: Writer, name: str, parameters: dict[str, Type], result: Type, body: str) -> None:
    writer.declarations[name] = f"@{name} ({_spelt(parameters)}) -> {result} = {body}{'' if body[-1] == '}' else ';'}"


def _scope_of(parameters: dict[str, Type], carried: str = "") -> Scope:
    variables = tuple(Variable(name, ty, is_carried=name == carried) for name, ty in parameters.items())
    return Scope(variables, repeats=bool(carried))


def _function(writer: Writer, result: Type | None = None, unlocked: tuple[Form, ...] = ()) -> Form:
    name = writer.fresh_name("work")
    parameters = {writer.fresh_name("p"): writer.any_type() for _ in range(writer.dice.between(1, 3))}
    result = result or writer.dice.pick([*parameters.values(), writer.any_type()])
    scope = _scope_of(parameters).with_forms(unlocked)
    wanted = [*unlocked, *writer.some_forms(scope, 0, 2)]
    _define(writer, name, parameters, result, writer.body(result, scope, 2, wanted))
    return _call(name, parameters, result)


def _functions(writer: Writer) -> list[Form]:
    return [_function(writer) for _ in range(writer.dice.between(1, 2))]


def _early_return(wrapped: Callable[[Type], Type], writer: Writer) -> list[Form]:
    return [_function(writer, wrapped(writer.any_type(1)), crossing(Crosses.LOOPS, form(T, "$0?", wrapped(T))))]


def _panicking_function(frames: int, writer: Writer) -> list[Form]:
    """The panic unwinds through that many functions, each of which may hold values."""
    call = _function(writer, unlocked=PANICS[:1])
    for _ in range(frames - 1):
        call = _function(writer, unlocked=crossing(Crosses.CLOSURES, call))
    template = CATCH.replace("$1", f"${len(call.holes)}").replace("$0", call.template)
    return [form(call.result, template, *call.holes, call.result)]


def _update(writer: Writer) -> list[Form]:
    """A function that a loop can pass its value through."""
    name = writer.fresh_name("update")
    ty = writer.any_type()
    parameters = {"old": ty, "extra": writer.any_type()}
    _define(writer, name, parameters, ty, writer.expression(ty, _scope_of(parameters, "old"), 2, is_typed=True))
    return [statement(f"$0 = {name}(old: $0, extra: $1)", place(ty), steady(typed(parameters["extra"])))]


def _counted(writer: Writer, name: str, ty: Type, result: Type, body: str) -> list[Form]:
    _define(writer, name, {"count": INT, "held": ty}, result, body)
    return [form(result, f"{name}(count: {writer.dice.between(1, 3)}, held: $0)", steady(typed(ty)))]


def _next_held(writer: Writer, ty: Type) -> str:
    return writer.expression(ty, _scope_of({"count": INT, "held": ty}, "held"), 1, is_typed=True)


def _tail_call(writer: Writer) -> list[Form]:
    name = writer.fresh_name("repeat")
    ty = writer.any_type()
    body = f"if count <= 0 then held else {name}(count: count - 1, held: {_next_held(writer, ty)})"
    return _counted(writer, name, ty, ty, body)


def _recursion(writer: Writer) -> list[Form]:
    name = writer.fresh_name("descend")
    ty = writer.any_type()
    deeper = f"{name}(count: count - 1, held: {_next_held(writer, ty)})"
    after = writer.expression(ty, _scope_of({"below": ty, "held": ty}, "below"), 1, is_typed=True)
    return _counted(writer, name, ty, ty, f"if count <= 0 then held else {{ let below = {deeper}; {after} }}")


def _recurse(writer: Writer) -> list[Form]:
    ty = writer.any_type()
    body = f"recurse(condition: count <= 0, base: held, step: self(count - 1, {_next_held(writer, ty)}))"
    return _counted(writer, writer.fresh_name("again"), ty, ty, body)


def _chain_built(writer: Writer) -> list[Form]:
    """A call under a constructor."""
    chain = _chain(writer)
    end, link = chain.variants
    item = link.fields["item"]
    name = writer.fresh_name("build")
    rest = f"{name}(count: count - 1, held: {_next_held(writer, item)})"
    body = f"if count <= 0 then {end.name} else {link.name}(item: held, next: {rest})"
    return _counted(writer, name, item, chain.type, body)


def _chain_rebuilt(writer: Writer) -> list[Form]:
    """Each cell dies just before one of its shape is made."""
    chain = _chain(writer)
    end, link = chain.variants
    item = link.fields["item"]
    name = writer.fresh_name("rebuild")
    changed = writer.expression(item, _scope_of({"item": item}), 1, is_typed=True)
    rest = writer.dice.pick(["next", f"{name}(chain: next)"])
    arms = f"{end.name} -> {end.name}, {link.name}(item, next) -> {link.name}(item: {changed}, next: {rest})"
    _define(writer, name, {"chain": chain.type}, chain.type, f"match chain {{ {arms} }}")
    longer = f"{name}(chain: {link.name}(item: $0, next: $1))"
    return [form(chain.type, longer, steady(typed(item)), steady(chain.type))]


def _method(writer: Writer) -> list[Form]:
    ty, _ = _struct(writer)
    name = writer.fresh_name("method")
    extra = writer.any_type()
    result = writer.any_type()
    scope = _scope_of({"self": ty, "extra": extra})
    body = writer.expression(result, scope, 2, is_typed=True)
    writer.declarations[name] = f"impl {ty} {{\n    @{name} (self, extra: {extra}) -> {result} = {body};\n}}"
    return [form(result, f"$0.{name}(extra: $1)", steady(ty), steady(typed(extra)))]


def _trait(writer: Writer) -> list[Form]:
    ty, _ = _struct(writer)
    result = writer.any_type(1)
    body = writer.expression(result, _scope_of({"self": ty}), 1, is_typed=True)
    writer.declarations["both"] = (
        f"trait Source {{\n    @one (self) -> {result}\n\n"
        f"    @both (self) -> [{result}] = [self.one(), self.one()];\n}}\n\n"
        f"impl Source for {ty} {{\n    @one (self) -> {result} = {body};\n}}"
    )
    return [form(list_of(result), "$0.both()", steady(ty))]


def _changing_method(writer: Writer) -> list[Form]:
    ty, fields = _struct(writer)
    field, field_type = writer.dice.pick(list(fields.items()))
    name = writer.fresh_name("change")
    body = f"{{ let old = self.{field}; self.{field} = to; old }}"
    writer.declarations[name] = f"impl {ty} {{\n    @{name} (self, to: {field_type}) -> {field_type} = {body}\n}}"
    return [statement(f"let %a = $0.{name}(to: $1)", place(ty), closure(field_type), a=field_type)]


def _fixed(name: str, text: str, *forms: Form) -> Declares:
    def declare(writer: Writer) -> list[Form]:
        writer.declarations[name] = text
        return list(forms)

    return declare


def _function_value(writer: Writer) -> list[Form]:
    name = writer.fresh_name("named")
    argument = writer.any_type(1)
    result = writer.any_type(1)
    body = writer.expression(result, _scope_of({"given": argument}), 1, is_typed=True)
    _define(writer, name, {"given": argument}, result, body)
    return [form(function_of(argument, result), name)]


def _closure_returned(writer: Writer) -> list[Form]:
    return [_function(writer, function_of(writer.any_type(0), writer.any_type(1)))]


TYPES: dict[str, Declares] = {
    "struct": _struct_fields,
    "struct spread": _struct_spread,
    "struct pattern": _struct_pattern,
    "field assignment": _field_assignment,
    "derive": _derived,
    "variants": _variants,
    "recursive type": _recursive_type,
}
FUNCTIONS: dict[str, Declares] = {
    "function": _functions,
    "void function": lambda writer: [_function(writer, VOID)],
    "function in an assignment": _update,
    "? on an option": partial(_early_return, option_of),
    "? on a result": partial(_early_return, result_of),
    "function that panics": partial(_panicking_function, 1),
    "panic through a function": partial(_panicking_function, 2),
    "tail call": _tail_call,
    "recursion": _recursion,
    "recurse": _recurse,
    "call under a constructor": _chain_built,
    "variant rebuilt": _chain_rebuilt,
    "method": _method,
    "method that changes self": _changing_method,
    "function as a value": _function_value,
    "closure returned": _closure_returned,
    "generic function": _fixed(
        "either",
        "@either<T> (is_left: bool, left: T, right: T) -> T = if is_left then left else right;",
        form(T, "either(is_left: $0, left: $1, right: $2)", BOOL, T, T),
    ),
    "generic container": _fixed(
        "twice",
        "@twice<T> (value: T) -> (T, [T]) = (value, [value]);",
        form(tuple_of(T, list_of(T)), "twice(value: $0)", T),
    ),
    "generic type": _fixed(
        "Boxed",
        "type Boxed<T> = { value: T, label: str }",
        form(T, "{ let %a = Boxed { value: $0, label: $1 }; %a.value }", T, STR),
    ),
    "newtype": _fixed("Name", "type Name = str;", form(STR, "Name($0).inner", STR)),
    "trait": _trait,
    "default argument": _fixed(
        "suffixed",
        '@suffixed (text: str, suffix: str = ", and a default on the heap") -> str = text + suffix;',
        form(STR, "suffixed(text: $0)", STR),
        form(STR, "suffixed(suffix: $0, text: $1)", steady(STR), STR),
    ),
    "constant": _fixed("greeting", 'let $greeting = "a constant that lives on the heap";', form(STR, "$greeting")),
}
