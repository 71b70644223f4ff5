"""Edits that put something simpler in an expression's place: a part of it, a plain value or a variable."""

from collections.abc import Iterator
from functools import partial

from arctui.ori.reducing.editing import Edit, Replacements, edit, is_atom
from arctui.ori.reducing.printing import printed
from arctui.ori.reducing.reach import is_entry, names_declared
from arctui.ori.reducing.survey import UNUSED, Binding, Survey
from arctui.ori.reducing.tree import ABSENT, UNIT, Kind, Node, block, literal, sole_name, words
from arctui.ori.reducing.types import INT, STR, UNKNOWN, VOID, Type
from arctui.ori.reducing.values import HEAP_STRING, SHORT_STRING, is_on_the_heap, value_of
from arctui.ori.reducing.weights import Weights

_DEEPEST_PART = 3
_ILL_TYPED = 0.02
"""The odds of what looks wrong, and may pass all the same."""
_PLAIN_ENOUGH = 8
_A_FEW_TOKENS = 3
_NEAREST = 2


class Replacing:
    def __init__(self, survey: Survey, weights: Weights) -> None:
        self._survey = survey
        self._weights = weights

    def edits(self) -> Iterator[Edit]:
        for node in self._survey.has:
            if node.kind is Kind.LITERAL:
                yield from _plainer_literals(node)
            else:
                yield from self._by_values(node)
                yield from self._by_parts(node)
                yield from self._by_variables(node)
        for function in (*self._survey.functions.values(), *self._survey.methods.values()):
            yield from self._by_another_result(function)
        for declaration in self._survey.file.kids:
            if declaration.kind is Kind.TYPE:
                yield from self._by_a_plain_type(declaration)

    def _is_discarded(self, node: Node) -> bool:
        return self._survey.wanted[node] == UNUSED

    def _needed(self, node: Node) -> Type:
        return UNKNOWN if self._is_discarded(node) else self._survey.wanted[node] or self._survey.has[node]

    def _by_values(self, node: Node) -> Iterator[Edit]:
        survey = self._survey
        parent = survey.parents[node]
        needed = VOID if self._is_discarded(node) else self._needed(node)
        if needed == VOID and (parent.kind is Kind.BLOCK or node.kind is Kind.BLOCK):
            # Dropping statements does the same.
            return
        weight = self._weights.of(node)
        values = [value_of(needed, survey, is_full=is_full) for is_full in (False, True)]
        offers = list(zip(values, (0.6, 0.4), strict=True))
        if needed == INT and weight > _A_FEW_TOKENS:
            offers.append((literal("2"), 0.1))
        elif needed != INT and not survey.wanted[node]:
            offers.append((literal("0"), 0.1))
        for value, odds in offers:
            if value and value.size <= weight:
                yield edit(printed(value), node, value, weight - value.size, odds if needed else odds / 3)

    def _parts(self, node: Node, depth: int = 0) -> Iterator[tuple[Node, int]]:
        """Those that mean the same outside it, with how many values lie between."""
        for kid in node.kids:
            is_value = kid in self._survey.has
            if is_value:
                yield kid, depth
            if depth + is_value < _DEEPEST_PART:
                yield from self._parts(kid, depth + is_value)

    def _by_parts(self, node: Node) -> Iterator[Edit]:
        survey = self._survey
        needed = self._needed(node)
        plain = value_of(needed, survey, is_full=False) if self._is_last(node) else ABSENT
        for part, depth in self._parts(node):
            if not survey.free[part] <= survey.free[node]:
                continue
            if self._is_discarded(node) or needed == VOID:
                yield from self._by_a_statement(node, part, depth)
                continue
            has = survey.has[part]
            if has.may_be(needed):
                is_certain = has and needed
                if (is_certain or not depth) and not (depth and part.kind is Kind.LITERAL):
                    yield self._hoisting(node, part, part, (0.8 if is_certain else 0.3) / (1 + depth))
            elif not depth:
                yield self._hoisting(node, part, part, _ILL_TYPED if survey.wanted[node] else 0.2)
            # What a part does may matter, and not what it gives.
            if plain and has != needed and not is_atom(part):
                yield self._hoisting(node, part, block(part, value=plain), 0.3 / (1 + depth))

    def _by_a_statement(self, node: Node, part: Node, depth: int) -> Iterator[Edit]:
        has = self._survey.has[part]
        is_among_statements = node.kind is Kind.BLOCK and len(node.kids) > 2 and part in node.kids
        if is_atom(part) or is_among_statements:
            return
        odds = (0.1 if part.kind is Kind.LAMBDA else 0.8) / (1 + depth)
        fits = self._is_discarded(node) or has == VOID
        yield self._hoisting(node, part, part if fits else block(part), odds)
        if not fits and not has and not depth:
            yield self._hoisting(node, part, part, odds / 4)

    def _hoisting(self, node: Node, part: Node, new: Node, odds: float) -> Edit:
        name = f"{'hoist' if new is part else 'discard'} {part.serial}"
        if self._survey.parents[node].kind is Kind.HEADED and new.kind is not Kind.BLOCK:
            new = block(value=new)
        return edit(name, node, new, self._weights.of(node) - self._weights.of(part), odds)

    def _is_last(self, node: Node) -> bool:
        parent = self._survey.parents[node]
        return parent.kind in (Kind.FUNCTION, Kind.BLOCK) and node is parent.kids[-1]

    def _by_variables(self, node: Node) -> Iterator[Edit]:
        """Those that change as the program runs, for which no plain value can stand."""
        survey = self._survey
        has = survey.has[node]
        own = survey.binding_of.get(node)
        freed = self._only_for(node, own) if own else {}
        if not has.is_whole or self._is_discarded(node) or (node.kind is Kind.NAME and not freed):
            return
        gain = node.size - 1 + sum(each.size for each in freed)
        alike = [each for each in survey.scopes[node].values() if each.type == has and each is not own]
        changing = [each for each in alike if each.is_fixed or each.owner.kind is not Kind.LET]
        for binding in reversed(changing[-_NEAREST:]):
            new = {**freed, node: Node(Kind.NAME, binding.name)}
            yield Edit(frozenset([(binding.name, node.serial)]), partial(dict, new), gain, 0.1)

    def _only_for(self, use: Node, binding: Binding) -> dict[Node, Node | None]:
        """Takes away a variable's `let` and assignments, if this is all that reads it outside them."""
        parents = self._survey.parents
        if not binding.is_fixed:
            return {}
        assignments = [parents[each] for each in binding.uses if _is_assigned_to(each, parents[each])]
        inside = {node for assignment in assignments for node in assignment.walk()}
        is_let = binding.owner.kind is Kind.LET and sole_name(binding.owner.kids[0])
        if not is_let or [each for each in binding.uses if each not in inside] != [use]:
            return {}
        gone = [binding.owner, *assignments]
        return {each: None if parents[each].kind in (Kind.BLOCK, Kind.FILE) else literal(UNIT) for each in gone}

    def _by_another_result(self, function: Node) -> Iterator[Edit]:
        """A function may give a part of its body, or nothing, if no one uses what it gives."""
        survey = self._survey
        result, body = function.kids[3:]
        if body not in survey.has or not all(map(self._is_discarded, survey.calls[function])):
            return
        last = body
        if body.kind is Kind.BLOCK:
            last = next((kid for kid in reversed(body.kids) if kid), body)
        if last not in survey.has:
            return
        gives_a_value = survey.has[body] != VOID
        if gives_a_value:
            yield _retyped(result, VOID, {last: literal(UNIT)}, "nothing", self._weights.of(last) - 1)
        for part, depth in [(last, -1), *self._parts(last)]:
            if not survey.free[part] <= survey.free[last]:
                continue
            has = survey.has[part]
            gain = self._weights.of(last) - self._weights.of(part)
            can_be_given = has == INT and function.text == "main" if is_entry(function) else has.is_whole
            if can_be_given and has != survey.has[body] and depth < 1:
                new = body.with_kids([*body.kids[: body.kids.index(last)], part]) if last is not body else part
                yield _retyped(result, has, {body: new}, f"give {part.serial}", gain + 2)
            elif gives_a_value and has != survey.has[body] and not is_atom(part):
                new = part if has == VOID else block(part)
                yield _retyped(result, VOID, {last: new}, f"discard {part.serial}", gain / (2 + depth))

    def _by_a_plain_type(self, declaration: Node) -> Iterator[Edit]:
        """Wherever a type is named or made."""
        survey = self._survey
        mentions = [node for name in names_declared(declaration) for node in survey.mentions[name]]
        if any(node.kind is Kind.WORD and node.text.strip() != declaration.text for node in mentions):
            # A variant's pattern would be left behind, and would pass for a variable.
            return
        calls = {node: survey.parents[node] for node in mentions if node not in survey.has and node.kind is Kind.NAME}
        for ty, odds in ((INT, 0.3), (STR, 0.1)):
            new: dict[Node, Node | None] = {declaration: None}
            for node in mentions:
                if node.kind is Kind.WORD:
                    new[node] = Node(Kind.WORD, node.text.replace(declaration.text, ty.name))
                else:
                    new[calls.get(node, node)] = value_of(ty, survey, is_full=True)
            yield Edit(frozenset([(ty.name, declaration.serial)]), partial(dict, new), declaration.size, odds)


def _is_assigned_to(use: Node, parent: Node) -> bool:
    return parent.kind is Kind.ASSIGN and parent.kids[0] is use


def _retyped(result: Node, ty: Type, replacements: Replacements, name: str, gain: float) -> Edit:
    written = result.with_kids(words(f"-> {ty}").kids)
    return Edit(frozenset([(name, result.serial)]), partial(dict, {**replacements, result: written}), gain, 0.4)


def _plainer_literals(node: Node) -> Iterator[Edit]:
    """A string that has to be on the heap is given words that say so."""
    text = node.text
    plainer: tuple[str, ...] = ()
    if text.startswith('"') and len(text) > _PLAIN_ENOUGH:
        plainer = (SHORT_STRING, HEAP_STRING) if is_on_the_heap(text) else (SHORT_STRING,)
    elif text.isdecimal() and len(text) > 1:
        plainer = ("1", "0", "2")
    for rank, new in enumerate(plainer, 1):
        yield edit(new, node, Node(Kind.LITERAL, new, serial=node.serial), 0.1 / rank)
