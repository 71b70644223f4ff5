"""Whole programs. Each has its own few features, so that a bug in a common one does not hide the rest."""

import re
from collections.abc import Callable, Collection, Sequence

from arctui.ori.fuzzing.control import CONTROL
from arctui.ori.fuzzing.declarations import FUNCTIONS, TYPES
from arctui.ori.fuzzing.dice import Dice
from arctui.ori.fuzzing.forms import Form
from arctui.ori.fuzzing.operations import OPERATIONS
from arctui.ori.fuzzing.scope import Scope
from arctui.ori.fuzzing.types import VOID, Type, function_of, list_of, map_of, option_of, result_of, tuple_of
from arctui.ori.fuzzing.writer import Writer

_CONTAINERS: dict[str, Callable[[Writer], Type]] = {
    "lists": lambda writer: list_of(writer.any_type()),
    "options": lambda writer: option_of(writer.any_type()),
    "results": lambda writer: result_of(writer.any_type()),
    "tuples": lambda writer: tuple_of(writer.any_type(), writer.any_type(0)),
    "maps": lambda writer: map_of(writer.any_type()),
    "closures as values": lambda writer: function_of(writer.any_type(0), writer.any_type(1)),
}
FEATURES = (*_CONTAINERS, *TYPES, *CONTROL, *OPERATIONS, *FUNCTIONS)

_SHAPES = (*_CONTAINERS, "lists", "lists", *TYPES)
_ASSIGNMENTS = ("assignment", "assignment on one branch", "old value kept", "accumulation")
_FAMILIES = (_SHAPES, _ASSIGNMENTS, tuple(CONTROL), tuple(OPERATIONS), tuple(FUNCTIONS))
_MIXES = (
    (0, 0, 1, 0, 0),
    (0, 0, 0, 1, 0),
    (0, 1, 1, 0, 0),
    (0, 0, 1, 1, 0),
    (1, 0, 0, 1, 0),
    (0, 0, 1, 0, 1),
    (1, 1, 1, 1, 0),
    (1, 0, 1, 1, 1),
    (2, 1, 2, 2, 1),
    (2, 2, 4, 1, 1),
    (3, 1, 3, 3, 2),
)
"""How many features a program takes from each family. Small mixes get past a compiler's common bugs."""
_MOST_STATEMENTS = 6


def program(seed: str, left_out: Collection[str] = (), wanted: Sequence[str] = ()) -> str:
    """`wanted` are features that it must use."""
    dice = Dice(seed)
    features = list(wanted)
    for family, count in zip(_FAMILIES, dice.pick(_MIXES), strict=True):
        features += dice.some([name for name in family if name not in left_out], count)
    writer = Writer(dice)
    writer.values.uses_debug = "debug" not in left_out and dice.chance(0.15)
    forms = _enabled(writer, features)
    needed = [dice.pick(forms[name]) for name in wanted if forms[name]]
    others = [dice.pick(each) for name, each in forms.items() if each and name not in wanted]
    uses = [*needed, *dice.some(others, _MOST_STATEMENTS - len(needed))]
    uses += writer.some_forms(Scope(), 0, max(0, 4 - len(uses)))
    return _source(writer, writer.body(VOID, Scope(), 2, dice.some(uses, len(uses))))


def sample(features: Sequence[str]) -> str:
    """A plain program that uses each form of these features, and returns."""
    writer = Writer(Dice("sample"), is_sample=True)
    forms = [each for of_feature in _enabled(writer, features).values() for each in of_feature]
    forms += [
        writer.values.constructor(_CONTAINERS[name](writer), smallest=True) for name in features if name in _CONTAINERS
    ]
    writer.forms.clear()
    blocks = [writer.body(VOID, Scope(), 0, [each]) for each in forms]
    return _source(writer, "{\n" + "".join(f"{block};\n" for block in blocks) + 'print(msg: "done")\n}')


def _enabled(writer: Writer, features: Sequence[str]) -> dict[str, list[Form]]:
    """Types come first, in any order, so that each may hold the others. Functions come last, and use the rest."""
    forms: dict[str, list[Form]] = {}
    for name in sorted(features, key=lambda name: name in FUNCTIONS):
        if name in _CONTAINERS:
            writer.favour(_CONTAINERS[name](writer))
            forms[name] = []
        elif name not in forms:
            declare = TYPES.get(name) or FUNCTIONS.get(name)
            forms[name] = declare(writer) if declare else CONTROL.get(name) or OPERATIONS[name]
            if not writer.is_sample:
                writer.forms += forms[name]
    return forms


def _source(writer: Writer, main: str) -> str:
    """Without the declarations that nothing uses. Each can name only earlier ones."""
    kept = [f"@main () -> void = {main}"]
    words = set(re.findall(r"\w+", main))
    variants = {each.type.name: [variant.name for variant in each.variants] for each in writer.values.declared.values()}
    for name, text in reversed(writer.declarations.items()):
        if words.intersection([name, *variants.get(name, ())]):
            kept.append(text)
            words.update(re.findall(r"\w+", text))
    return "\n\n".join(reversed(kept)) + "\n"
