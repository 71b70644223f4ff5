"""Edits that drop things: declarations, statements, arms, items, parameters, fields, variants and annotations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from arctui.engines.reducing import chunks
from arctui.ori.reducing.editing import Edit, Replacements, edit, keeping_meaning
from arctui.ori.reducing.reach import is_entry, names_declared, roots_of
from arctui.ori.reducing.survey import UNUSED, Survey, given_params, pair_up
from arctui.ori.reducing.tree import ABSENT, Kind, Node, field_patterns, names_bound, words
from arctui.ori.reducing.types import VOID
from arctui.ori.reducing.weights import Weights

_MATCHING = (Kind.LET, Kind.ARM, Kind.FOR)
_LONG_SHOT = 0.05
_LONGEST_PREFIX = 12


class Dropping:
    def __init__(self, survey: Survey, weights: Weights) -> None:
        self._survey = survey
        self._weights = weights
        self._fields_read = {node.text for node in survey.file.walk() if node.kind is Kind.FIELD}
        self._idle_field_patterns: dict[str, list[Node]] = defaultdict(list)
        for owner, bindings in survey.bindings.items():
            used = {binding.name for binding in bindings if binding.uses}
            for name, part, inner in field_patterns(owner.kids[0]) if owner.kind in _MATCHING else ():
                if used.isdisjoint(names_bound(inner)):
                    self._idle_field_patterns[name].append(part)
                else:
                    self._fields_read.add(name)

    def edits(self) -> Iterator[Edit]:
        yield from self._declarations()
        for node in self._survey.file.walk():
            if find := _BY_KIND.get(node.kind):
                yield from find(self, node)

    def _drop(self, nodes: Sequence[Node], odds: float = 1.0) -> Edit:
        changes = frozenset(node.serial for node in nodes)
        return Edit(changes, partial(dict.fromkeys, nodes), sum(map(self._weights.of, nodes)), odds)

    def _in_chunks(self, nodes: Sequence[Node], odds: float = 1.0) -> Iterator[Edit]:
        return (self._drop(chunk, odds) for chunk in chunks(nodes))

    def _declarations(self) -> Iterator[Edit]:
        file = self._survey.file
        roots = roots_of(file)
        entries = list(filter(is_entry, roots))
        yield from self._in_chunks([root for root in roots if root not in entries])
        yield from self._in_chunks(entries, 1.0 if len(entries) > 1 else _LONG_SHOT)
        for kid in file.kids:
            is_mentioned = any(name in self._survey.mentions for name in names_declared(kid))
            if kid not in roots:
                yield self._drop([kid], 0.5 if kid.kind is Kind.MEMBERS or not is_mentioned else _LONG_SHOT / 10)

    def _statements(self, block: Node) -> Iterator[Edit]:
        """A `let` stays for as long as a statement that stays needs it, and then goes by itself."""
        survey = self._survey
        value = block.kids[-1]
        is_void = survey.wanted.get(block) in (VOID, UNUSED) or survey.has.get(value, VOID) == VOID
        statements = block.kids if value and is_void else block.kids[:-1]
        is_in_loop = block in survey.parents and survey.parents[block].kind in (Kind.HEADED, Kind.WHILE)
        idle = [each for each in statements if not any(binding.uses for binding in survey.bindings.get(each, ()))]
        yield from self._in_chunks(idle, 0.2 if is_in_loop else 1.0)

    def _items(self, node: Node) -> Iterator[Edit]:
        for chunk in chunks(node.kids):
            is_whole = len(chunk) == len(node.kids)
            if not is_whole or node.kind is Kind.GROUP:
                yield self._drop(chunk, 0.1 if node.kind in (Kind.GROUP, Kind.TUPLE) else 0.9)

    def _words(self, node: Node) -> Iterator[Edit]:
        """Only of what was not recognised. Types and patterns have edits of their own."""
        if self._header_part_round(node):
            return
        yield from self._in_chunks(node.kids, 0.1)
        kids = node.kids
        for at, kid in enumerate(kids):
            yield self._drop(kids[at : at + 2], _LONG_SHOT)
            if at < _LONGEST_PREFIX:
                yield self._drop(kids[: at + 1], _LONG_SHOT)
            if kid.kind is Kind.GROUP and len(kid.kids) == 1:
                yield edit("unwrap", node, node.with_kids([*kids[:at], *kid.kids[0].kids, *kids[at + 1 :]]), 2, 0.1)

    def _group(self, node: Node) -> Iterator[Edit]:
        part = self._header_part_round(node)
        if not part or "derive" in part.names:
            yield from self._items(node)

    def _header_part_round(self, node: Node) -> Node:
        """The type, pattern or other part of a header that these words are in. `ABSENT` if they are in none."""
        parent = self._survey.parents[node]
        while parent.kind in (Kind.GROUP, Kind.WORDS):
            node, parent = parent, self._survey.parents[parent]
        return node if _is_header_part(node, parent) else ABSENT

    def _members(self, node: Node) -> Iterator[Edit]:
        uncalled = [member for member in node.kids[1:] if not self._survey.calls.get(member)]
        yield from self._in_chunks(uncalled)

    def _arms(self, match: Node) -> Iterator[Edit]:
        arms = match.kids[1:]
        for chunk in chunks(arms):
            rest = [arm for arm in arms if arm not in chunk]
            if not rest:
                continue
            dropped = self._drop(chunk, 0.3)
            yield dropped
            if rest[-1].kind is Kind.ARM and not self._is_bound_and_used(rest[-1]):
                widened: Replacements = {**dict.fromkeys(chunk), rest[-1].kids[0]: words("_")}
                yield Edit(frozenset([("widen", dropped.changes)]), partial(dict, widened), dropped.gain, 0.6)

    def _is_bound_and_used(self, owner: Node) -> bool:
        return any(binding.uses for binding in self._survey.bindings.get(owner, ()))

    def _arm(self, arm: Node) -> Iterator[Edit]:
        pattern = arm.kids[0]
        yield from self._optional(arm, 1)
        # An arm after one that matches anything is an error to some compilers.
        is_last = arm is self._survey.parents[arm].kids[-1]
        if is_last and len(pattern.kids) > 1 and not self._is_bound_and_used(arm):
            yield edit("any", pattern, words("_"), pattern.size, 0.5)

    def _optional(self, node: Node, index: int, odds: float = 0.7) -> Iterator[Edit]:
        if part := node.kids[index]:
            yield edit("omit", part, ABSENT, self._weights.of(part) + 1, odds)

    def _if(self, node: Node) -> Iterator[Edit]:
        if self._survey.has.get(node, VOID).may_be(VOID):
            yield from self._optional(node, 2)

    def _function(self, function: Node) -> Iterator[Edit]:
        attributes, between, _, result, _ = function.kids
        if attributes.kids:
            yield edit("bare", attributes, attributes.with_kids(()), attributes.size, 0.7)
        if "tests" in between.names and len(between.kids) > 2:
            floating = between.with_kids([between.kids[0], Node(Kind.WORD, " _")])
            yield edit("floating", between, floating, self._weights.of(between))
        elif between.kids and "tests" not in between.names:
            yield edit("bare", between, between.with_kids(()), between.size, 0.2)
        clauses = [at for at, kid in enumerate(result.kids) if kid.text.strip() in ("uses", "where", "if")]
        if clauses:
            yield edit("bare", result, result.with_kids(result.kids[: clauses[0]]), 2, 0.5)
        unused = [param for param in given_params(function) if not self._is_bound_and_used(param)]
        for chunk in chunks(unused):
            yield self._drop(
                [*chunk, *self._arguments_for(chunk, given_params(function), self._survey.calls[function])]
            )

    def _arguments_for(self, dropped: Sequence[Node], params: Sequence[Node], calls: Sequence[Node]) -> list[Node]:
        given = [pair_up(params, call.kids[call.kind is Kind.CALL :]) for call in calls]
        return [pairs[param] for pairs in given for param in dropped if param in pairs]

    def _type(self, declaration: Node) -> Iterator[Edit]:
        attributes, generics, definition = declaration.kids
        for part, odds in ((attributes, 0.7), (generics, 0.2)):
            if part.kids:
                yield edit("bare", part, part.with_kids(()), part.size, odds)
        if definition.kind is Kind.RECORD:
            yield from self._fields(declaration.text, definition)
        if definition.kind is Kind.SUM:
            yield from self._variants(definition)

    def _fields(self, name: str, record: Node) -> Iterator[Edit]:
        literals = [node for node in self._survey.mentions[name] if node.kind is Kind.STRUCT]
        for chunk in chunks([field for field in record.kids if field.text not in self._fields_read]):
            in_patterns = [part for field in chunk for part in self._idle_field_patterns[field.text]]
            odds = 0.2 if len(chunk) == len(record.kids) else 0.9
            yield self._drop([*chunk, *self._arguments_for(chunk, record.kids, literals), *in_patterns], odds)

    def _variants(self, definition: Node) -> Iterator[Edit]:
        survey = self._survey
        never_made = [
            variant
            for variant in definition.kids
            if all(mention.kind is Kind.WORD for mention in survey.mentions[variant.text])
        ]
        for chunk in chunks(never_made):
            if len(chunk) < len(definition.kids):
                holders = [
                    survey.parents[survey.parents[word]] for each in chunk for word in survey.mentions[each.text]
                ]
                yield self._drop([*chunk, *(arm for arm in holders if arm.kind is Kind.ARM)], 0.9)
        for variant in definition.kids:
            for chunk in chunks(variant.kids):
                if places := self._payload_places(variant, chunk):
                    yield self._drop(places, 0.8)

    def _payload_places(self, variant: Node, fields: Sequence[Node]) -> list[Node]:
        """Empty if an arm uses one of the fields."""
        survey = self._survey
        is_whole = len(fields) == len(variant.kids)
        places = [*fields, *self._arguments_for(fields, variant.kids, survey.calls[variant])]
        for word in survey.mentions[variant.text]:
            pattern = survey.parents[word]
            if word.kind is not Kind.WORD or pattern.kids[-1].kind is not Kind.GROUP:
                continue
            parts = [part for part, field in zip(pattern.kids[-1].kids, variant.kids, strict=False) if field in fields]
            used = {binding.name for binding in survey.bindings.get(survey.parents[pattern], ()) if binding.uses}
            if any(used.intersection(names_bound(part)) for part in parts):
                return []
            places += [pattern.kids[-1]] if is_whole else parts
        return places

    def _lambda(self, node: Node) -> Iterator[Edit]:
        yield from map(keeping_meaning, self._optional(node, 1, 0.9))
        for param in node.kids[0].kids:
            if param.kind is Kind.PARAM:
                yield from map(keeping_meaning, self._optional(param, 0, 0.9))

    def _arguments(self, call: Node) -> Iterator[Edit]:
        for argument in call.kids[call.kind is Kind.CALL :]:
            yield self._drop([argument], _LONG_SHOT / 10)

    def _let(self, node: Node) -> Iterator[Edit]:
        yield from map(keeping_meaning, self._optional(node, 1, 0.9))

    def _for(self, node: Node) -> Iterator[Edit]:
        yield from self._optional(node, 2)
        yield from self._label(node)

    def _jump(self, node: Node) -> Iterator[Edit]:
        yield from self._optional(node, 0)
        yield from self._label(node)

    def _label(self, node: Node) -> Iterator[Edit]:
        if ":" in node.text:
            yield edit("unlabel", node, Node(node.kind, re.sub(r":\w+", "", node.text), node.kids, node.serial), 2, 0.5)


def _is_header_part(node: Node, parent: Node) -> bool:
    if parent.kind in (Kind.FUNCTION, Kind.LET, Kind.LAMBDA):
        return node is not parent.kids[-1]
    return parent.kind is Kind.TYPE or (parent.kind in _STARTS_WITH_ONE and node is parent.kids[0])


_STARTS_WITH_ONE = (Kind.PARAM, Kind.ARM, Kind.FOR, Kind.MEMBERS)
_BY_KIND = {
    Kind.BLOCK: Dropping._statements,
    Kind.LIST: Dropping._items,
    Kind.TUPLE: Dropping._items,
    Kind.MAP: Dropping._items,
    Kind.TEMPLATE: Dropping._items,
    Kind.GROUP: Dropping._group,
    Kind.WORDS: Dropping._words,
    Kind.MEMBERS: Dropping._members,
    Kind.MATCH: Dropping._arms,
    Kind.ARM: Dropping._arm,
    Kind.IF: Dropping._if,
    Kind.FUNCTION: Dropping._function,
    Kind.TYPE: Dropping._type,
    Kind.LAMBDA: Dropping._lambda,
    Kind.CALL: Dropping._arguments,
    Kind.STRUCT: Dropping._arguments,
    Kind.LET: Dropping._let,
    Kind.FOR: Dropping._for,
    Kind.JUMP: Dropping._jump,
    Kind.HEADED: Dropping._label,
    Kind.WHILE: Dropping._label,
}
