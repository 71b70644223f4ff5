"""Where in its source each instruction comes from. Lean's IR has no positions, so only some calls can be placed.

Every other instruction lies at the call that leads into its loop or closure, or else at the name of its definition.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir.cfg import search_tree
from arctui.ir.listing import Listing
from arctui.ir.model import Function, SourceRange
from arctui.lean.dialect.definition import LEAN
from arctui.lean.dialect.names import is_by_the_way, is_lambda, made_from, reduced, written_as
from arctui.lean.driver.call_order import Call, CallOrder, calls_in, is_a_turn
from arctui.lean.driver.mentions import Definition, Source, word_for

_MOST_COMPARED = 40
"""Calls of one callee in one definition. Each is compared with every other."""
_LIBRARY_MATCHES = ("Option.", "List.", "Except.", "Prod.", "EST.", "EStateM.", "ForInStep.")
"""Inlined code tests these too, so an arm for one need not be the user's."""
_Placed = Iterator[tuple[Call, SourceRange]]


class Evidence(Struct):
    """What Lean says of a source, beside its IR."""

    definitions: list[Definition]
    uses: dict[str, list[str]]
    """The constants in each function, before any pass."""
    unfoldings: dict[str, list[str]]
    """The constants in each of those that may be inlined or specialised, and so on."""


class Placer:
    def __init__(self, source: str, evidence: Evidence, lines: Mapping[str, int], finals: Mapping[str, str]) -> None:
        """For each function, `lines` has that of the command which made it, and `finals` its last text."""
        self._source = Source(source)
        self._definitions = {written_as(definition.name): definition for definition in evidence.definitions}
        self._unfoldings = evidence.unfoldings
        self._commands = lines
        self._uses: dict[str, set[str]] = defaultdict(set)
        for name, constants in evidence.uses.items():
            self._uses[written_as(name)].update(constants)
        self._finals: dict[str, list[str]] = defaultdict(list)
        for name, text in finals.items():
            if not is_by_the_way(name) and reduced(name) not in finals:
                self._finals[written_as(name)].append(text)
        self._plans: dict[str, _Plan] = {}

    def line_of(self, function: str) -> int:
        return self._name_of(function)[0]

    def _name_of(self, function: str) -> SourceRange:
        definition = self._definitions.get(written_as(function))
        return definition.span if definition else (self._commands.get(function, 1), 1, 1)

    def place(self, function: Function) -> Function:
        plan = self._plan(written_as(function.name))
        home = (plan and plan.home_of(function.name)) or self._name_of(function.name)
        spans = plan.spans_in(function) if plan else {}
        blocks = [
            replace(block, instrs=tuple([replace(instr, span=spans.get(instr.dst, home)) for instr in block.instrs]))
            for block in function.blocks
        ]
        return replace(function, blocks=tuple(blocks))

    def _plan(self, name: str) -> "_Plan | None":
        if name in self._definitions and name not in self._plans:
            functions = [Listing(LEAN, text).function for text in self._finals[name]]
            order = CallOrder(filter(None, functions))
            self._plans[name] = _Plan(order, self._source, self._mentions(name))
        return self._plans.get(name)

    def _mentions(self, name: str) -> dict[str, list[set[SourceRange]]]:
        """For each possible callee, the mentions of each constant that may bring a call of it."""
        definition = self._definitions[name]
        inner = [
            each
            for constant in self._uses[name]
            if (each := self._definitions.get(written_as(constant)))
            and definition.line < each.line <= definition.last_line
        ]
        mentions: dict[str, list[set[SourceRange]]] = defaultdict(list)
        for constant in self._uses[name]:
            found = self._source.mentions(definition, constant, inner)
            for callee in set(map(made_from, search_tree([constant], self._unfoldings))):
                mentions[callee].append(found)
        return mentions


class _Plan:
    """The places of one definition's calls, found in its final IR."""

    def __init__(self, order: CallOrder, source: Source, mentions: Mapping[str, list[set[SourceRange]]]) -> None:
        self._order = order
        self._source = source
        by_callee: dict[str, list[Call]] = defaultdict(list)
        by_word: dict[str, list[Call]] = defaultdict(list)
        self._calls: dict[tuple[str, str], list[Call]] = defaultdict(list)
        for call in order.calls:
            callee = call.instr.callee.name
            self._calls[call.function.name, callee].append(call)
            if not is_a_turn(call) and not is_by_the_way(callee) and not is_lambda(callee):
                by_callee[made_from(callee)].append(call)
                by_word[word_for(callee)].append(call)
        self._spans: dict[Call, SourceRange] = {}
        # A word such as `push` may be any type's, so what all its callees show together outranks what one does.
        for calls in dict.fromkeys(map(tuple, (*by_callee.values(), *by_word.values()))):
            callees = {made_from(call.instr.callee.name) for call in calls}
            sources = [found for callee in callees for found in mentions.get(callee, [set()])]
            self._spans.update(self._match(list(calls), sorted(set().union(*sources)), are_all=all(sources)))

    def home_of(self, function: str) -> SourceRange | None:
        return next(filter(None, map(self._spans.get, reversed(self._order.way_to(function)))), None)

    def spans_in(self, function: Function) -> dict[int, SourceRange]:
        """By each call's result. At an earlier pass, the calls of a callee are placed if there are as many."""
        by_callee: dict[str, list[Call]] = defaultdict(list)
        for call in calls_in(function):
            by_callee[call.instr.callee.name].append(call)
        return {
            call.instr.dst: self._spans[final]
            for callee, calls in by_callee.items()
            if len(finals := self._calls.get((function.name, callee), [])) == len(calls)
            for call, final in zip(calls, finals, strict=True)
            if final in self._spans
        }

    def _match(self, calls: list[Call], mentions: list[SourceRange], *, are_all: bool) -> _Placed:
        """`are_all` is false if a call may come from something that has no word in the source."""
        if not mentions or len(calls) > _MOST_COMPARED or not (are_all or len(calls) == len(mentions)):
            return
        groups: dict[tuple[SourceRange, ...], list[Call]] = defaultdict(list)
        for call in calls:
            groups[self._in_the_same_arms(call, mentions)].append(call)
        for possible, group in groups.items():
            if len({line for line, _, _ in possible}) == 1:
                yield from ((call, possible[0]) for call in group)
            elif len(possible) == len(group):
                yield from self._one_to_one(group, possible)

    def _one_to_one(self, calls: list[Call], mentions: tuple[SourceRange, ...]) -> _Placed:
        """Lean may move a call past another, so names outrank order."""
        named = dict(self._by_names(calls, mentions))
        yield from named.items()
        rest = [call for call in calls if call not in named]
        yield from self._by_order(rest, tuple([mention for mention in mentions if mention not in named.values()]))

    def _in_the_same_arms(self, call: Call, mentions: list[SourceRange]) -> tuple[SourceRange, ...]:
        for variant, variants in self._order.arms_around(call) if len(mentions) > 1 else ():
            if variant and not variant.startswith(_LIBRARY_MATCHES):
                mentions = [each for each in mentions if not self._source.is_in_another_arm(each, variant, variants)]
        return tuple(mentions)

    def _by_order(self, calls: list[Call], mentions: tuple[SourceRange, ...]) -> _Placed:
        """Nothing shows which arm of an `if` was written first, so a call must be before or after every other."""
        is_before = self._order.is_before
        for call in calls:
            earlier = [other for other in calls if is_before(other, call)]
            later = [other for other in calls if is_before(call, other)]
            if len(earlier) + len(later) != len(calls) - 1:
                continue
            at = len(earlier)
            nestings = [(other, call, mentions[at], outer) for other in earlier for outer in mentions[:at]]
            nestings += [(call, other, inner, mentions[at]) for other in later for inner in mentions[at + 1 :]]
            if not any(
                _feeds(first, second) and self._source.is_inside(inner, outer)
                for first, second, inner, outer in nestings
            ):
                yield call, mentions[at]

    def _by_names(self, calls: list[Call], mentions: tuple[SourceRange, ...]) -> _Placed:
        """A loop from the library has its own names for the user's variables."""
        pairs = []
        for call in calls:
            function = call.function
            operands = set(map(function.var_name, call.instr.args))
            for mention in mentions:
                result, receiver = self._source.names_at(mention)
                is_own = made_from(function.name) == written_as(function.name)
                if result == function.var_name(call.instr.dst) or (is_own and receiver in operands):
                    pairs.append((call, mention))
        counts = Counter(each for pair in pairs for each in pair)
        return ((call, mention) for call, mention in pairs if counts[call] == counts[mention] == 1)


def _feeds(first: Call, second: Call) -> bool:
    """Whether its result is an operand of the other, and not the first that holds anything."""
    function = second.function
    objects = [var for var in second.instr.args if function.type_of(var).counted]
    return first.function is function and first.instr.dst in objects[1:]
