"""Flags: the scalars that decide which way a function goes, and where each gets its value.

A flag is a variable or a field inside one, such as a tag. Flags that feed each other form a group. No group constrains
another, except by the path that is taken, so any subset of them can be tracked.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, partial

from msgspec import Struct

from arctui.analysis.conditions import holds_tag, tag_tested
from arctui.analysis.disjoint import DisjointSets
from arctui.analysis.numbering import Repeats
from arctui.analysis.survey import Survey
from arctui.analysis.writes import Writes
from arctui.ir import ops
from arctui.ir.types import WRAPPERS, TypeKind
from arctui.ir.vocabulary import NO_TAG, Operator, UnaryOperator, is_record, tag_of
from arctui.support.courtesy import give_way

Flag = tuple[int, tuple[int, ...]]
"""The first name of a value, and the fields that lead into it as `Project` counts them."""
Values = dict[Flag, int]
_DEEPEST = 3
"""A loop that walks down a structure would otherwise name fields for ever."""
_MAX_WRITES = 32
"""A field that more changes may reach is not followed, which keeps this linear."""
_COMPARISONS: dict[object, Callable[[int, int], bool]] = {
    Operator.EQUAL: operator.eq,
    Operator.NOT_EQUAL: operator.ne,
    Operator.LESS: operator.lt,
    Operator.LESS_OR_EQUAL: operator.le,
    Operator.GREATER: operator.gt,
    Operator.GREATER_OR_EQUAL: operator.ge,
}
_ON_TRUTHS: dict[object, Callable[[int, int], int]] = {
    Operator.AND: operator.and_,
    Operator.BIT_AND: operator.and_,
    Operator.OR: operator.or_,
    Operator.BIT_OR: operator.or_,
    Operator.BIT_XOR: operator.xor,
    Operator.NOT_EQUAL: operator.xor,
    Operator.EQUAL: operator.eq,
}


class Source(Struct, frozen=True):
    """How a flag gets its value. With no `compute`, it may get any."""

    inputs: tuple[Flag, ...] = ()
    compute: Callable[..., int] | None = None
    landmarks: tuple[int, ...] = ()
    """The values that it tells apart from the rest."""


_ANY = Source()


class Assignment(Struct, frozen=True):
    flag: Flag
    source: Source
    is_binary: bool
    """Whether it can only be 0 or 1."""
    subject: int | None = None
    """The counted value whose tag or sharing it shows."""


class Group(Struct, eq=False):
    assignments: dict[int, list[Assignment]] = {}
    """By row. Those of a jump are made together, on its edge; parameters are at row 0."""
    tests: dict[int, Flag] = {}
    """What the Branch, Switch or Select in each row goes by."""
    landmarks: set[int] = set()

    @property
    def choices(self) -> list[int]:
        """One value for each way in which the group's tests can come out."""
        return sorted({0, 1, *self.landmarks, max({1, *self.landmarks}) + 1})


def groups_of(survey: Survey, sharing: Mapping[int, bool]) -> list[Group]:
    """`sharing` has the results of `IsShared` that are certain."""
    return _Slicer(survey, sharing).groups()


def _same(flag: Flag) -> Source:
    return Source((flag,), int)


def _constant(value: int) -> Source:
    return Source((), lambda: value)


def _choose(condition: int, if_true: int, if_false: int) -> int:
    return if_true if condition else if_false


class _Slicer:
    """Works back from each test to all that decides it."""

    def __init__(self, survey: Survey, sharing: Mapping[int, bool]) -> None:
        self._survey = survey
        self._sharing = sharing
        self._function = survey.function
        self._root = survey.aliases.root
        self._definitions: dict[int, list[tuple[int, ops.Instr]]] = defaultdict(list)
        self._passed: dict[int, list[tuple[int, int]]] = defaultdict(list)
        """For each block parameter, the row of each jump to it and the argument."""
        self._tests: dict[int, Flag] = {}
        self._writes = Writes(survey)
        for block in survey.order:
            give_way()
            for row, instr in self._function.instrs_of(block):
                self._index(row, instr)

    def _index(self, row: int, instr: ops.Instr) -> None:
        if type(instr) is ops.Jump:
            for param, arg in zip(self._function.by_id[instr.target].params, instr.args, strict=True):
                self._passed[param.var].append((row, arg))
        elif instr.dst != ops.NO_VAR:
            self._definitions[instr.dst].append((row, instr))
        # A Select of scalars rules out no path. If its result is tested, that test brings its condition in.
        chooses_a_cell = type(instr) is ops.Select and instr.dst in self._survey.roots
        tests_a_number = type(instr) is ops.Branch or (type(instr) is ops.Switch and not instr.variants)
        if chooses_a_cell or tests_a_number:
            self._tests[row] = self._flag(instr.args[0])

    def _flag(self, var: int, fields: tuple[int, ...] = ()) -> Flag:
        return self._root(var), fields

    @cached_property
    def _repeats(self) -> Repeats:
        return Repeats(self._survey)

    def groups(self) -> list[Group]:
        assignments: dict[Flag, list[tuple[int, Assignment]]] = {}
        pending = list(self._tests.values())
        while pending:
            flag = pending.pop()
            if flag not in assignments:
                assignments[flag] = self._assignments(flag)
                pending += [source for _, assignment in assignments[flag] for source in assignment.source.inputs]
        sets = DisjointSets(assignments)
        for flag, made in assignments.items():
            for _, assignment in made:
                sets.unite([flag, *assignment.source.inputs])
        groups: dict[Flag, Group] = defaultdict(Group)
        for flag, made in assignments.items():
            group = groups[sets.leader(flag)]
            for row, assignment in made:
                group.assignments.setdefault(row, []).append(assignment)
                group.landmarks.update(assignment.source.landmarks)
        for row, flag in self._tests.items():
            group = groups[sets.leader(flag)]
            group.tests[row] = flag
            test = self._function.instr_at(row)
            if type(test) is ops.Switch:
                group.landmarks.update(test.cases)
        return list(groups.values())

    def _assignments(self, flag: Flag) -> list[tuple[int, Assignment]]:
        give_way()
        var, fields = flag
        is_binary = not fields and self._function.type_of(var).kind is TypeKind.BOOL
        made = []
        if any(param.var == var for param in self._function.params):
            made.append((0, Assignment(flag, _ANY, is_binary)))
        for row, arg in self._passed.get(var, ()):
            made.append((row, Assignment(flag, _same(self._flag(arg, fields)), is_binary)))
        for row, instr in self._definitions.get(var, ()):
            source = self._field_source(instr, fields) if fields else self._scalar_source(instr)
            if fields:
                made.append((row, Assignment(flag, source, is_binary)))
            else:
                made.append((row, Assignment(flag, source, is_binary or self._is_binary(instr), self._subject(instr))))
        for row, write in self._writes.reaching(var, fields):
            made.append((row, Assignment(flag, self._written_source(write, flag), is_binary)))
        return made

    def _is_binary(self, instr: ops.Instr) -> bool:
        if type(instr) is ops.Project:
            return instr.field == 0 and self._function.type_of(instr.whole).kind in WRAPPERS
        return type(instr) is ops.IsShared

    def _subject(self, instr: ops.Instr) -> int | None:
        if not instr.args or instr.args[0] not in self._survey.roots:
            return None
        var = instr.args[0]
        scope = self._survey.scope
        if type(instr) is ops.Project:
            return var if holds_tag(instr, self._function.type_of(var), scope) else None
        asks_tag = isinstance(instr, ops.DirectCall) and tag_tested(instr, scope) is not None
        return var if asks_tag or type(instr) is ops.IsShared else None

    def _field_source(self, instr: ops.Instr, fields: tuple[int, ...]) -> Source:
        """What holds for a field of a result holds for the result itself, where `fields` is empty."""
        if type(instr) is ops.Copy:
            return _same(self._flag(instr.source, fields))
        if type(instr) is ops.Select:
            chosen = [self._flag(choice, fields) for choice in instr.choices]
            return Source((self._flag(instr.args[0]), *chosen), _choose)
        if type(instr) is ops.Project and self._can_follow(instr.whole, (instr.field, *fields)):
            return _same(self._flag(instr.whole, (instr.field, *fields)))
        if fields and isinstance(instr, ops.Construct | ops.Reuse) and is_record(instr.constructor):
            return self._part_source(instr, fields)
        return _ANY

    def _can_follow(self, var: int, fields: tuple[int, ...]) -> bool:
        if self._function.type_of(var).kind is TypeKind.OBJECT:
            return False
        if len(fields) > 1 and self._function.type_of(var) in self._survey.written_types:
            # A loop that rebuilds a structure as it walks it would fork on every tag inside.
            return False
        return len(fields) <= _DEEPEST and len(self._writes.reaching(var, fields)) <= _MAX_WRITES

    def _written_source(self, write: ops.Set | ops.SetTag, flag: Flag) -> Source:
        var, fields = flag
        if self._root(write.whole) != var or self._writes.fields_written(write) != fields[:1]:
            return _ANY
        if isinstance(write, ops.SetTag):
            return _constant(write.tag)
        return _same(self._flag(write.stored, fields[1:]))

    def _part_source(self, instr: ops.Construct | ops.Reuse, fields: tuple[int, ...]) -> Source:
        tag = tag_of(instr.constructor)
        position = fields[0]
        if tag != NO_TAG:
            if position == 0:
                return _constant(tag)
            position -= 1
        if position >= len(instr.parts):
            return _constant(0)
        return _same(self._flag(instr.parts[position], fields[1:]))

    def _scalar_source(self, instr: ops.Instr) -> Source:
        if type(instr) is ops.Literal and isinstance(instr.value, int):
            return _constant(int(instr.value))
        if type(instr) is ops.IsShared and instr.dst in self._sharing:
            return _constant(int(self._sharing[instr.dst]))
        if type(instr) is ops.Unary and instr.operator is UnaryOperator.NOT:
            return Source((self._flag(instr.args[0]),), operator.not_)
        source = self._field_source(instr, ())
        if type(instr) is ops.Binary:
            source = self._binary_source(instr)
        elif isinstance(instr, ops.DirectCall):
            source = self._tag_test_source(instr)
        if source is _ANY and instr.dst in self._repeats.of:
            earlier, is_negated = self._repeats.of[instr.dst]
            return Source((self._flag(earlier),), operator.not_ if is_negated else int)
        return source

    def _tag_test_source(self, call: ops.DirectCall) -> Source:
        tag = tag_tested(call, self._survey.scope)
        if tag is None or not self._can_follow(call.args[0], (0,)):
            return _ANY
        # A wrapper's tag is 0 or 1, so any other choice stands for 1.
        return Source((self._flag(call.args[0], (0,)),), lambda value: (value != 0) == (tag != 0))

    def _binary_source(self, instr: ops.Binary) -> Source:
        left, right = instr.args
        if self._function.type_of(left).kind is TypeKind.BOOL and instr.operator in _ON_TRUTHS:
            return Source((self._flag(left), self._flag(right)), _ON_TRUTHS[instr.operator])
        compare = _COMPARISONS.get(instr.operator)
        if not compare:
            return _ANY
        is_ordering = instr.operator not in (Operator.EQUAL, Operator.NOT_EQUAL)
        for var, other, apply in ((left, right, partial(_with_right, compare)), (right, left, compare)):
            number = self._integer(other)
            if number is not None:
                landmarks = (number - 1, number, number + 1) if is_ordering else (number,)
                return Source((self._flag(var),), partial(apply, number), landmarks)
        return _ANY

    def _integer(self, var: int) -> int | None:
        definitions = self._definitions.get(self._root(var), [])
        if len(definitions) != 1 or self._root(var) in self._survey.aliases.redefined:
            return None
        _, instr = definitions[0]
        return instr.value if type(instr) is ops.Literal and type(instr.value) is int else None


def _with_right(compare: Callable[[int, int], bool], right: int, left: int) -> bool:
    return compare(left, right)
