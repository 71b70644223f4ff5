"""Edits that keep what a program means: each puts a definition in the place of its use."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from arctui.ori.reducing.editing import Edit, Replacements, is_atom, replaced
from arctui.ori.reducing.reach import is_entry
from arctui.ori.reducing.survey import Binding, Survey, given_params, pair_up
from arctui.ori.reducing.tree import ABSENT, Kind, Node, block, field_patterns, let, literal, sole_name
from arctui.ori.reducing.types import LIST
from arctui.ori.reducing.values import value_of

_LET_TOKENS = 5
_FEW_CALLS = 3
_DIGITS = 18
"""So few cannot overflow."""
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": int.__add__, "-": int.__sub__, "*": int.__mul__}


def _inlining(name: str, node: Node, replacements: Callable[[], Replacements], gain: float, odds: float = 0.9) -> Edit:
    return Edit(frozenset([(name, node.serial)]), replacements, gain, odds, keeps_meaning=True)


def _rewriting(name: str, node: Node, new: Node, odds: float = 0.9) -> Edit:
    return _inlining(name, node, partial(dict, {node: new}), max(1, node.size - new.size), odds)


class Inlining:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def edits(self) -> Iterator[Edit]:
        for node in self._survey.file.walk():
            if find := _BY_KIND.get(node.kind):
                yield from find(self, node)

    def _let(self, node: Node) -> Iterator[Edit]:
        pattern, annotation, value = node.kids
        bindings = self._survey.bindings[node]
        if not any(binding.uses for binding in bindings):
            if value.kind is not Kind.LAMBDA:
                yield _rewriting("value", node, value if self._is_statement(node) else block(value))
        elif not sole_name(pattern):
            if lets := self._taken_apart(pattern, value):
                yield self._in_its_place("apart", node, lets)
        elif bindings[0].is_fixed:
            yield from self._first_assignment(node, bindings[0])
        elif len(bindings[0].uses) <= _FEW_CALLS or is_atom(value):
            gain = _LET_TOKENS + annotation.size - (len(bindings[0].uses) - 1) * (value.size - 1)
            yield _inlining("inline", node, lambda: {node: None, **_substituted(bindings[0], value)}, gain)

    def _is_statement(self, node: Node) -> bool:
        return node in self._survey.parents[node].kids[:-1]

    def _in_its_place(self, name: str, statement: Node, statements: Sequence[Node]) -> Edit:
        parent = self._survey.parents[statement]
        at = parent.kids.index(statement)
        new = parent.with_kids([*parent.kids[:at], *statements, *parent.kids[at + 1 :]])
        return _inlining(name, statement, partial(dict, {parent: new}), _LET_TOKENS)

    def _first_assignment(self, node: Node, binding: Binding) -> Iterator[Edit]:
        """`let x = a; x = f(x)` is `let x = f(a)`."""
        siblings = self._survey.parents[node].kids
        later = (each for each in siblings[siblings.index(node) + 1 :] if binding in self._survey.free.get(each, ()))
        assignment = next(later, ABSENT)
        if assignment.kind is not Kind.ASSIGN or assignment.kids[0].kind is not Kind.NAME:
            return
        place, value = assignment.kids
        if self._survey.binding_of.get(place) is binding:
            if assignment.text != "=":
                value = Node(Kind.BINARY, assignment.text[:-1], assignment.kids)
            merged = node.with_kid(2, replaced(value, _substituted(binding, node.kids[2])))
            last = {assignment: merged if self._is_statement(assignment) else block(merged), node: None}
            yield _inlining("merge", assignment, partial(dict, last), _LET_TOKENS)

    def _taken_apart(self, pattern: Node, value: Node) -> list[Node] | None:
        """The `let`s that match a value which is built on the spot. None if it is not known to match."""
        if name := sole_name(pattern):
            return [let(name, value)]
        texts = [kid.text.strip() for kid in pattern.kids]
        if texts == ["_"] or (is_atom(value) and texts == [value.text]):
            return []
        is_variant = value.kind is Kind.CALL and texts == [value.kids[0].text, "("]
        if is_variant or (value.kind is Kind.TUPLE and texts == ["("]):
            parts = [part.value for part in value.kids[is_variant:]]
            pairs = list(zip(pattern.kids[-1].kids, parts, strict=False))
        elif value.kind is Kind.STRUCT and texts[-1:] == ["{"]:
            given = {field.label: field.value for field in value.kids}
            pairs = [(inner, given[name]) for name, _, inner in field_patterns(pattern) if name in given]
        else:
            return None
        found = [self._taken_apart(*pair) for pair in pairs]
        return None if None in found else [each for lets in found for each in lets or ()]

    def _match(self, node: Node) -> Iterator[Edit]:
        subject, *arms = node.kids
        for arm in arms:
            lets = self._taken_apart(arm.kids[0], subject) if arm.kind is Kind.ARM else None
            if lets is not None:
                yield _rewriting(f"arm {arm.serial}", node, self._with_lets(arm, lets, arm.kids[2]), 0.5)
            elif arm.kind is Kind.ARM and (used := [each for each in self._survey.bindings[arm] if each.uses]):
                values = [value_of(each.type, self._survey, is_full=True) for each in used]
                lets = [let(each.name, value) for each, value in zip(used, values, strict=True)]
                if all(values):
                    yield _rewriting(f"arm {arm.serial}", node, self._with_lets(arm, lets, arm.kids[2]), 0.2)

    def _for(self, node: Node) -> Iterator[Edit]:
        """One turn of it."""
        survey = self._survey
        pattern, source, _, body = node.kids
        if any(binding.uses and binding.name == "break" for binding in survey.bindings[node]):
            return
        if source.kind is Kind.LIST and source.kids:
            item = source.kids[0]
        else:
            item = value_of(survey.has[source].item, survey, is_full=True) if source in survey.has else ABSENT
        lets = self._taken_apart(pattern, item) if item else None
        if lets is not None:
            value = Node(Kind.LIST, kids=[body]) if survey.has[node].name == LIST else block(body)
            yield _rewriting("once", node, self._with_lets(node, lets, value), 0.3)

    def _with_lets(self, owner: Node, lets: Sequence[Node], body: Node) -> Node:
        by_name = {binding.name: binding for binding in self._survey.bindings[owner]}
        return _applied([(by_name[each.kids[0].kids[0].text], each.kids[2]) for each in lets], body)

    def _function(self, function: Node) -> Iterator[Edit]:
        calls = self._survey.calls[function]
        body = function.kids[-1]
        if not calls:
            yield from self._into_main(function)
        if len(calls) == 1:
            yield from self._constant_params(function, calls[0])
        inside = set(body.walk()) if calls else set()
        if len(calls) > _FEW_CALLS or not inside.isdisjoint(calls):
            return
        gain = function.size - body.size * len(calls) + sum(call.size for call in calls) / 2
        if calls:
            yield _inlining("inline", function, partial(self._inlined, function, calls), gain)

    def _into_main(self, function: Node) -> Iterator[Edit]:
        """A function that is never called may matter only because it is compiled."""
        main = self._survey.functions.get("main")
        body = function.kids[-1]
        if main and not is_entry(function) and not self._survey.free[body]:
            new = {function: None, main.kids[-1]: block(body, value=main.kids[-1])}
            yield _inlining("into main", function, partial(dict, new), function.size - body.size, 0.5)

    def _constant_params(self, function: Node, call: Node) -> Iterator[Edit]:
        """For a function that has to stay. No value is of a generic parameter's type."""
        for param, argument in pair_up(given_params(function), call.kids[1:]).items():
            bindings = self._survey.bindings[param]
            if self._survey.declared_type(param).is_whole and bindings[0].uses and not self._survey.free[argument]:
                new = {param: None, argument: None, **_substituted(bindings[0], argument.value.copy())}
                yield _inlining("constant", param, partial(dict, new), param.size + 2, 0.5)

    def _inlined(self, function: Node, calls: Sequence[Node]) -> Replacements:
        replacements: dict[Node, Node | None] = {function: None}
        for call in calls:
            callee, *arguments = call.kids
            given = {param: each.value for param, each in pair_up(given_params(function), arguments).items()}
            values = []
            for param in function.kids[2].kids:
                if param.text == "self" and callee.kind is Kind.FIELD:
                    given[param] = callee.kids[0]
                if param.kind is Kind.PARAM and (value := given.get(param, param.kids[1])):
                    values.append((self._survey.bindings[param][0], value))
            new = _applied(values, function.kids[-1])
            replacements[call] = new if call is calls[0] else _copied_round(new, [value for _, value in values])
        return replacements

    def _call(self, node: Node) -> Iterator[Edit]:
        callee, *arguments = node.kids
        if callee.kind is Kind.LAMBDA and all(param.kind is Kind.PARAM for param in callee.kids[0].kids):
            bindings = [self._survey.bindings[param][0] for param in callee.kids[0].kids]
            values = [(binding, each.value) for binding, each in zip(bindings, arguments, strict=False)]
            yield _rewriting("apply", node, _applied(values, callee.kids[2]))

    def _field(self, node: Node) -> Iterator[Edit]:
        whole = node.kids[0]
        if whole.kind is Kind.STRUCT:
            for field in whole.kids:
                if field.label == node.text:
                    yield _rewriting("project", node, field.value)

    def _struct(self, node: Node) -> Iterator[Edit]:
        """`P { ...P { x: 1, y: 2 }, y: 3 }` is `P { x: 1, y: 3 }`."""
        spread = node.kids[0] if node.kids else ABSENT
        if spread.kind is Kind.PREFIX and spread.kids[0].kind is Kind.STRUCT:
            fields = {field.label or field: field for field in (*spread.kids[0].kids, *node.kids[1:])}
            yield _rewriting("spread", node, node.with_kids(fields.values()))

    def _binary(self, node: Node) -> Iterator[Edit]:
        left, right = (kid.text if kid.kind is Kind.LITERAL else "" for kid in node.kids)
        if node.text in _ARITHMETIC and left.isdecimal() and right.isdecimal() and len(left + right) <= _DIGITS:
            yield _rewriting("fold", node, literal(str(_ARITHMETIC[node.text](int(left), int(right)))), 0.5)

    def _block(self, node: Node) -> Iterator[Edit]:
        """Rebuilding it tidies it."""
        yield _inlining("tidy", node, lambda: {node: node.with_kids(node.kids)}, 1)


def _substituted(binding: Binding, value: Node) -> dict[Node, Node | None]:
    return {use: value.copy() if at else value for at, use in enumerate(binding.uses)}


def _applied(values: Sequence[tuple[Binding, Node]], body: Node) -> Node:
    """A value that is used once, or is as short as its name, needs no `let`."""
    lets = []
    substitutions: dict[Node, Node | None] = {}
    for binding, value in values:
        if binding.is_fixed or (len(binding.uses) > 1 and not is_atom(value)):
            name = "this" if binding.name == "self" else binding.name
            lets.append(let(name, value))
            value = Node(Kind.NAME, name)
        substitutions |= {use: new for use, new in _substituted(binding, value).items() if use.kind is Kind.NAME}
    return block(*lets, value=replaced(body, substitutions))


def _copied_round(node: Node, kept: Sequence[Node]) -> Node:
    """The arguments stay themselves, since they may hold another call that is being inlined."""
    if not node or node in kept:
        return node
    return Node(node.kind, node.text, [_copied_round(kid, kept) for kid in node.kids])


_BY_KIND = {
    Kind.LET: Inlining._let,
    Kind.MATCH: Inlining._match,
    Kind.FOR: Inlining._for,
    Kind.FUNCTION: Inlining._function,
    Kind.CALL: Inlining._call,
    Kind.FIELD: Inlining._field,
    Kind.STRUCT: Inlining._struct,
    Kind.BINARY: Inlining._binary,
    Kind.BLOCK: Inlining._block,
}
