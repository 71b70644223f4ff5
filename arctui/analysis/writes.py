"""Which changes in place may reach a field of a value."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

from arctui.analysis.cells import Storage
from arctui.analysis.disjoint import DisjointSets
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.dominators import Dominators

InPlace = tuple[int, ops.Set | ops.SetTag]
"""With its row."""
_INSIDE = ops.NO_VAR
"""Stands for every value that is in another."""


class Writes:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._function = survey.function
        self._root = survey.aliases.root
        self._direct: dict[Hashable, list[InPlace]] = defaultdict(list)
        self._nested: dict[int, list[InPlace]] = defaultdict(list)
        """By field, the writes to a value that may be inside another."""
        for block in survey.order:
            for row, instr in self._function.instrs_of(block):
                if isinstance(instr, ops.Set | ops.SetTag):
                    self._index(row, instr)

    def reaching(self, var: int, fields: tuple[int, ...]) -> list[InPlace]:
        """`fields` lead into the value, as `Project` counts them."""
        if not self._direct or not fields:
            return []
        direct = self._direct.get((self._identity(var), fields[0]), ())
        found = {row: write for row, write in direct if not self._is_built_after(write.whole, var)}
        for field in fields[1:]:
            found.update(self._nested.get(field, ()))
        return list(found.items())

    def fields_written(self, write: ops.Set | ops.SetTag) -> tuple[int, ...]:
        """As `Project` counts them. There are two if the IR does not show whether a tag comes first."""
        if isinstance(write, ops.SetTag):
            return (0,)
        is_enum = self._survey.scope.is_enum(self._function.type_of(write.whole))
        if is_enum is None:
            return write.field, write.field + 1
        return (write.field + 1,) if is_enum else (write.field,)

    def _index(self, row: int, write: ops.Set | ops.SetTag) -> None:
        is_inside = not self._is_inline(write.whole) and self._leader(write.whole) == self._same.leader(_INSIDE)
        for field in self.fields_written(write):
            self._direct[self._identity(write.whole), field].append((row, write))
            if is_inside:
                self._nested[field].append((row, write))

    def _is_built_after(self, whole: int, var: int) -> bool:
        """A new value cannot be one that already had a name."""
        newer = self._root(whole)
        older = self._root(var)
        definitions = self._function.definitions
        if older not in definitions or not self._survey.aliases.redefined.isdisjoint((newer, older)):
            return False
        if type(self._function.instr_at(definitions.get(newer, 0))) is not ops.Construct:
            return False
        built_in = self._function.block_at(definitions[newer])
        named_in = self._function.block_at(definitions[older])
        if named_in is None or named_in is built_in:
            return definitions[older] < definitions[newer]
        return built_in is not None and self._dominators.dominates(named_in.id, built_in.id)

    @cached_property
    def _dominators(self) -> Dominators:
        return Dominators(self._survey.order, self._survey.sources)

    def _is_inline(self, var: int) -> bool:
        return self._survey.storage_of(self._function.type_of(var)) is Storage.INLINE

    def _identity(self, var: int) -> Hashable:
        """Equal for names that may be of one value. An inline value is copied whenever it is passed on."""
        if self._is_inline(var):
            return self._root(var)
        return self._leader(var), self._function.type_of(var)

    def _leader(self, var: int) -> int:
        return self._same.leader(self._root(var))

    @cached_property
    def _same(self) -> DisjointSets[int]:
        """Joins the names that may be of one value. It need not be shared, which would make the write a fault."""
        same = DisjointSets([_INSIDE, *self._function.definitions])
        for block in self._survey.order:
            for instr in block.instrs:
                for names in self._joined_by(instr):
                    same.unite([name if name == _INSIDE else self._root(name) for name in names])
        return same

    def _joined_by(self, instr: ops.Instr) -> list[tuple[int, ...]]:
        if type(instr) is ops.Jump:
            params = self._function.by_id[instr.target].params
            return [(param.var, arg) for param, arg in zip(params, instr.args, strict=True)]
        if isinstance(instr, ops.Copy | ops.Reset):
            return [(instr.dst, instr.source)]
        if type(instr) is ops.Select:
            return [(instr.dst, *instr.choices)]
        if type(instr) is ops.Project:
            return [(_INSIDE, instr.dst)]
        if type(instr) is ops.Set:
            return [(_INSIDE, instr.stored)]
        if isinstance(instr, ops.Building):
            return [(_INSIDE, *instr.parts)]
        if isinstance(instr, ops.Calling) and self._function.definitions[instr.dst] in self._survey.views:
            # Any other result has a reference of its own, so a write through another name would find it shared.
            return [(_INSIDE, instr.dst, *instr.args)]
        return []
