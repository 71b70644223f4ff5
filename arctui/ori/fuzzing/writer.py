"""Write expressions and statements of a wanted type, from the forms that one program may use."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import assert_never

from msgspec.structs import replace

from arctui.ori.fuzzing.dice import Dice
from arctui.ori.fuzzing.forms import Form, Hole, Role, as_term, filled, form, names_in
from arctui.ori.fuzzing.scope import Scope, Variable
from arctui.ori.fuzzing.types import (
    BOOL,
    INT,
    STR,
    VOID,
    Bindings,
    Kind,
    Type,
    can_stand_for,
    list_of,
    matched,
    substituted,
    variables_in,
)
from arctui.ori.fuzzing.values import Values

_DEEPEST_TYPE = 3
_MOST_USES = 3
_STRUCT_LITERAL = re.compile(r"\b[A-Z]\w* \{ (\w+:|\.\.\.)")
_FIRST_TYPES = ((STR,), (STR, STR, INT), (STR, STR, INT), (STR, STR, INT), (INT,))
_ALWAYS = (form(BOOL, "$0 < $1", INT, INT), form(BOOL, "$0 >= $1", INT, INT), form(BOOL, "$0.len() > 24", STR))


class Writer:
    """`depth` is how many more forms may nest. `is_sample` uses every unlocked form once, and little else."""

    def __init__(self, dice: Dice, *, is_sample: bool = False) -> None:
        self.dice = dice
        self.is_sample = is_sample
        self.forms: list[Form] = []
        self.types = [STR] if is_sample else list(dice.pick(_FIRST_TYPES))
        """Those that the program favours, so that its values meet."""
        self.declarations: dict[str, str] = {}
        self.values = Values(dice, self.fresh_name)
        self._names: Counter[str] = Counter()
        self._uses: Counter[str] = Counter()

    def fresh_name(self, stem: str = "v") -> str:
        self._names[stem] += 1
        return f"{stem}{self._names[stem]}"

    def favour(self, ty: Type) -> None:
        if not self.is_sample:
            self.types += ty, ty

    def any_type(self, deepest: int = _DEEPEST_TYPE - 1) -> Type:
        return self.dice.pick([ty for ty in self.types if ty.depth <= deepest])

    def expression(self, ty: Type, scope: Scope, depth: int, *, is_typed: bool = False) -> str:
        dice = self.dice
        variables = scope.of_type(ty)
        if variables and dice.chance(0.85 if depth <= 0 else 0.35):
            return dice.pick(variables).name
        if depth > 0 and not self.is_sample and ty.depth <= _DEEPEST_TYPE and dice.chance(0.8):
            forms = (*self._unspent(), *_ALWAYS, *scope.unlocked, *scope.unlocked)
            fitting = [(each, known) for each in forms if (known := matched(each.result, ty, {})) is not None]
            if fitting:
                chosen, known = dice.pick(fitting)
                return self._filled(chosen, self._completed(chosen, known, scope), scope, depth)
        if ty == BOOL and dice.chance(0.85):
            # A condition that is a literal leaves a compiler nothing to decide.
            return self._filled(dice.pick(_ALWAYS), {}, scope, 0)
        constructor = self.values.constructor(ty, smallest=depth < -1)
        text = self._filled(constructor, {}, scope, depth)
        if is_typed or not constructor.needs_type:
            return text
        name = self.fresh_name()
        return f"{{ let {name}: {ty} = {text}; {name} }}"

    def body(self, ty: Type, scope: Scope, depth: int, wanted: Sequence[Form], *, is_typed: bool = True) -> str:
        """A block that uses each of `wanted`, and then gives a value."""
        lines, inner = self._statements(scope, depth, wanted)
        lines += self._prints(scope, inner, 0.9 if ty == VOID else 0.4)
        if ty != VOID:
            lines.append(self.expression(ty, inner, min(depth, 1), is_typed=is_typed))
        return _block(_ended(lines) if ty == VOID else ";\n".join(lines))

    def some_forms(self, scope: Scope, low: int, high: int) -> list[Form]:
        """For a block. One that changes a variable or jumps is likelier than one that only makes a value."""
        if self.is_sample:
            return []
        forms = [*self._unspent(), *scope.unlocked] or list(_ALWAYS)
        forms += [each for each in forms if each.result == VOID] * 2
        return [self.dice.pick(forms) for _ in range(self.dice.between(low, high))]

    def let(self, ty: Type, scope: Scope, text: str | None = None) -> tuple[str, Scope]:
        text = text or self.expression(ty, scope, 0, is_typed=True)
        is_carried = scope.repeats and (scope.mentions_carried(text) or self.dice.chance(0.5))
        variable = Variable(self.fresh_name(), ty, is_carried or not scope.repeats, is_carried)
        return f"let {variable.name}: {ty} = {text}", scope.with_variables(variable)

    def _unspent(self) -> list[Form]:
        """A program with few features would otherwise be one of them, over and over."""
        return [each for each in self.forms if self._uses[each.template] < _MOST_USES]

    def _statements(self, scope: Scope, depth: int, wanted: Sequence[Form]) -> tuple[list[str], Scope]:
        lines = []
        if not self.is_sample:
            for _ in range(self.dice.between(0, 1) if scope.variables else self.dice.between(2, 3)):
                line, scope = self.let(self.any_type(_DEEPEST_TYPE), scope)
                lines.append(line)
        for each in wanted:
            if depth <= 0 and not self.is_sample and any(hole.type == VOID for hole in each.holes):
                continue
            used, scope = self._use(each, scope, depth)
            lines += used
        return lines, scope

    def _use(self, chosen: Form, scope: Scope, depth: int) -> tuple[list[str], Scope]:
        """The form as a statement, and before it any that it needs."""
        lines: list[str] = []
        known: Bindings = {}
        target = None
        if chosen.holes and chosen.holes[0].role is Role.PLACE:
            lines, scope, target = self._place(chosen.holes[0].type, scope)
            known = matched(chosen.holes[0].type, target.type, {}) or {}
        known = self._completed(chosen, known, scope)
        names = self._names_for(chosen, known)
        text = self._filled(chosen, known, scope, depth, names, target)
        ty = substituted(chosen.result, known)
        if ty == VOID:
            is_carried = scope.mentions_carried(text)
            declared = [
                Variable(names[name], substituted(of, known), False, is_carried) for name, of in chosen.declares
            ]
            return [*lines, text], scope.with_variables(*declared)
        if ty.kind is Kind.ITERATOR:
            ty = list_of(*ty.parts)
            text += ".collect()"
        line, scope = self.let(ty, scope, text)
        return [*lines, line], scope

    def _place(self, pattern: Type, scope: Scope) -> tuple[list[str], Scope, Variable]:
        places = [each for each in scope.variables if each.is_mutable and matched(pattern, each.type, {}) is not None]
        if places:
            return [], scope, self.dice.pick(places)
        line, scope = self.let(substituted(pattern, self._bound(pattern, {}, scope)), scope)
        target = replace(scope.variables[-1], is_mutable=True, is_carried=scope.repeats)
        return [line], scope.with_variables(target), target

    def _prints(self, outer: Scope, inner: Scope, probability: float) -> list[str]:
        """Of some of a block's own variables. One that is left out dies early, which is of interest too."""
        own = [variable for variable in inner.variables if variable not in outer.variables]
        chosen = [variable for variable in own if self.is_sample or self.dice.chance(probability)]
        if not chosen and inner.variables and self.dice.chance(probability):
            chosen = [self.dice.pick(inner.variables)]
        return [
            self.values.shown(variable.name, variable.type, lambda ty: self.expression(ty, inner.steady(), 0))
            for variable in chosen
        ]

    def _completed(self, chosen: Form, known: Bindings, scope: Scope) -> Bindings:
        bound = [ty for hole in chosen.holes for _, ty in hole.binds]
        for pattern in (*(hole.type for hole in chosen.holes), *bound, chosen.result):
            known = self._bound(pattern, known, scope)
        return known

    def _bound(self, pattern: Type, known: Bindings, scope: Scope) -> Bindings:
        """With a type for each variable of the pattern: by preference, so that a value in scope fits it."""
        free = [variable for variable in variables_in(pattern) if variable not in known]
        if not free:
            return known
        ways = [way for each in scope.variables if (way := matched(pattern, each.type, known))]
        ways = [way for way in ways if all(way[variable].depth < _DEEPEST_TYPE for variable in free)]
        if ways and self.dice.chance(0.75):
            return self.dice.pick(ways)
        known = dict(known)
        for variable in free:
            types = [ty for ty in self.types if ty.depth < _DEEPEST_TYPE and can_stand_for(variable, ty)]
            known[variable] = self.dice.pick(types)
        return known

    def _names_for(self, chosen: Form, known: Bindings) -> dict[str, str]:
        names = {variable.name: str(ty) for variable, ty in known.items()}
        return names | {letter: self.fresh_name() for letter in names_in(chosen.template) if letter.islower()}

    def _filled(
        self,
        chosen: Form,
        known: Bindings,
        scope: Scope,
        depth: int,
        names: dict[str, str] | None = None,
        target: Variable | None = None,
    ) -> str:
        names = names or self._names_for(chosen, known)
        self._uses[chosen.template] += 1
        if chosen.loops:
            scope = scope.in_loop()
        texts = []
        for hole in chosen.holes:
            if target and hole.role is Role.PLACE:
                texts.append(target.name)
                continue
            inner = self._inside(hole, scope, chosen.loops)
            for letter, pattern in hole.binds:
                # What a loop's body binds comes from a steady hole.
                is_carried = letter == hole.carries or (scope.repeats and hole.role is not Role.LOOP_BODY)
                inner = inner.with_variables(Variable(names[letter], substituted(pattern, known), False, is_carried))
            unlocked = tuple(_named(each, names) for each in hole.unlocks)
            texts.append(self._hole(hole, substituted(hole.type, known), inner, depth - 1, unlocked))
        lines = []
        for at, hole in enumerate(chosen.holes):
            if not hole.binds and _is_awkward(chosen.template, at, texts[at]):
                name = self.fresh_name()
                lines.append(f"let {name} = {texts[at]}")
                texts[at] = name
        text = ";\n".join([*lines, filled(chosen.template, texts, names.__getitem__)])
        return _block(text) if lines and chosen.result != VOID else text

    def _inside(self, hole: Hole, scope: Scope, is_in_loop: bool) -> Scope:
        if hole.is_steady:
            scope = scope.steady()
        if hole.carries:
            scope = replace(scope, repeats=True)
        match hole.role:
            case Role.LOOP_BODY:
                return scope.carrying(self.dice.some([each for each in scope.variables if each.is_mutable], 2))
            case Role.CLOSURE:
                return scope.in_closure()
            case Role.VALUE | Role.TYPED | Role.STATEMENTS | Role.PLACE:
                return scope.read_only() if is_in_loop else scope
            case _:
                assert_never(hole.role)

    def _hole(self, hole: Hole, ty: Type, scope: Scope, depth: int, unlocked: tuple[Form, ...]) -> str:
        scope = scope.with_forms(unlocked)
        wanted = list(unlocked) if self.is_sample else self.dice.some(unlocked, 1)
        if ty == VOID:
            wanted += self.some_forms(scope, 1, 2)
            lines, inner = self._statements(scope, depth, self.dice.some(wanted, len(wanted)))
            lines += self._prints(scope, inner, 0.6)
            return _ended(lines)
        if wanted and (self.is_sample or self.dice.chance(0.6)):
            return self.body(ty, scope, depth, wanted, is_typed=hole.role is Role.TYPED)
        return self.expression(ty, scope, max(depth, 1) if wanted else depth, is_typed=hole.role is Role.TYPED)


def _is_awkward(template: str, at: int, text: str) -> bool:
    """Some versions take `match (` for an older syntax, and allow no struct literal anywhere in a head."""
    if f"match ${at}" in template and as_term(text).startswith("("):
        return True
    return bool(re.search(rf"\b(if|in|match) \${at}", template) and _STRUCT_LITERAL.search(text))


def _block(text: str) -> str:
    return filled("{\n    $0\n}", [text], str)


def _ended(statements: list[str]) -> str:
    """With nothing in it, a block would be a map."""
    return ";\n".join(statements or ['print(msg: "here")']) + ";"


def _named(unlocked: Form, names: dict[str, str]) -> Form:
    """In an unlocked form, `%l` is the label of the form that unlocks it."""
    return replace(unlocked, template=unlocked.template.replace("%l", names.get("l", "")))
