"""A diff as rows to draw: two aligned sides, or one unified column."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec import Struct

from arctui.analysis.values import FollowedValue
from arctui.captures.identity import Identities
from arctui.diff.align import Alignment
from arctui.diff.changes import AlignedRow, FunctionDiff, Status
from arctui.diff.sequences import Pairs, common
from arctui.ir.dialect import Fragment
from arctui.ir.model import Function
from arctui.report.arrows import Arrows
from arctui.report.fitting import ASIDE, RIGHT
from arctui.report.styled import LazyLines, Line, Span

SIGNS: dict[Status, str] = {
    Status.SAME: " ",
    Status.ADDED: "+",
    Status.REMOVED: "-",
    Status.CHANGED: "~",
    Status.MOVED: "»",
}
_ALIAS_COLOURS = 6
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def one_column_sign(row: AlignedRow, *, old: bool) -> str:
    """Where both sides share a column, the sign of a row that is on both says which this is."""
    if row.status is Status.CHANGED:
        return "<" if old else ">"
    if row.status is Status.MOVED and row.after is None:
        return "«"
    return SIGNS[row.status]


def status_role(status: Status) -> str:
    return "" if status is Status.SAME else status


class Marks(Struct, eq=False):
    """What to point out on one side, by row."""

    value: FollowedValue | None = None
    faults: dict[int, str] = {}
    path: dict[int, str] = {}
    """Rows on a witness path, each with a word for what happens there, or none."""
    held: dict[int, str] = {}
    unreached: set[int] = set()
    comments: dict[int, str] = {}
    names: dict[int, str] = {}
    """What the user calls the values of a row."""


def _word(fragment: Fragment, alignment: Alignment | None = None) -> Hashable:
    """What a fragment says. Given an alignment, a name on its older side stands for the one that it became."""
    if fragment.var is not None:
        return "var", alignment.vars.get(fragment.var) if alignment else fragment.var
    if fragment.block is not None:
        return "block", alignment.blocks.get(fragment.block) if alignment else fragment.block
    return fragment.text


def _kept(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """Place for place where that keeps as much, so that two operands that were swapped are both marked."""
    pairs = common(old, new)
    in_place = [(at, at) for at, (left, right) in enumerate(zip(old, new, strict=False)) if left == right]
    return in_place if len(in_place) == len(pairs) else pairs


def detail_role(fragment: Fragment) -> str:
    """What to add to its role, so that it gives way in a row that is too long."""
    if fragment.is_representation:
        return " detail"
    return " spare" if fragment.role == "type" or fragment.is_spare else ""


class Column:
    """One function's rows, dressed for display."""

    def __init__(self, function: Function, identities: Identities) -> None:
        self.function = function
        self._identities = identities
        self.marks = Marks()

    def _number(self, var: int) -> int | None:
        return self._identities.of_counted(self.function, var)

    def _var_role(self, var: int) -> str:
        number = self._number(var)
        value = self.marks.value
        role = "" if number is None else f"alias{number % _ALIAS_COLOURS}"
        if value and var in value.names:
            return f"{role} followed"
        return f"{role} related" if value and (var in value.merged or var in value.views) else role

    def line(
        self, row: int, status: Status = Status.SAME, arrows: str = "", words: Sequence[int] = (), sign: str = ""
    ) -> Line:
        """`words` are the fragments to stress. `sign` replaces that of the status."""
        gutter = [
            self._flag(row),
            (sign or SIGNS[status], status_role(status)),
            self._letter(row),
            (arrows or " ", "muted"),
        ]
        return Line([*gutter, *self._code(row, words), *self._remarks(row)], self._tone(row, status))

    def _flag(self, row: int) -> Span:
        if row in self.marks.unreached:
            return "∅", "unverified"
        if row in self.marks.faults:
            return "✗", "fault"
        return ("•", "fault") if row in self.marks.path else (" ", "")

    def _letter(self, row: int) -> Span:
        for var in self.function.vars_at(row):
            number = self._number(var)
            if number is not None:
                return _LETTERS[number % len(_LETTERS)], f"alias{number % _ALIAS_COLOURS}"
        return " ", ""

    def _code(self, row: int, words: Sequence[int]) -> list[Span]:
        spans = []
        for at, fragment in enumerate(self.function.dialect.highlight_row(self.function, row)):
            text = fragment.text if at else fragment.text.removeprefix("  ")
            role = fragment.role if fragment.var is None else self._var_role(fragment.var)
            spans.append((text, f"{role} word" if at in words else role + detail_role(fragment)))
        return spans

    def _remarks(self, row: int) -> list[Span]:
        marks = self.marks
        spans = []
        instr = self.function.instr_at(row)
        if row in marks.names and row not in marks.faults:
            spans.append((f"  {marks.names[row]}", "comment"))
        if instr and instr.note:
            spans.append((f"  ‹{instr.note}›", "comment"))
        if row in marks.comments:
            spans.append((f"  ‹{marks.comments[row]}›", "comment"))
        if remark := marks.path.get(row) or marks.faults.get(row):
            spans.append((f" ◂ {remark}", f"{ASIDE} fault"))
        if row in marks.held:
            spans.append((f" ┊{marks.held[row]}" if remark else marks.held[row], f"{RIGHT} accent"))
        return spans

    def _tone(self, row: int, status: Status) -> str:
        if row in self.marks.unreached:
            return "unreached_row"
        if row in self.marks.faults:
            return "path_row"
        if status is not Status.SAME:
            return f"{status}_row"
        return "path_row" if row in self.marks.path else ""

    def numbered(self, entry: Line, row: int | None) -> Line:
        """By the number that findings, heap events and the stack give a row."""
        number = "" if row is None else self.function.line_of(row)
        entry.spans.insert(1, (f"{number:>{len(str(len(self.function.rows)))}}", "muted"))
        return entry

    def lines(self) -> LazyLines:
        """The function on its own."""
        height = len(self.function.rows)
        arrows = Arrows(self.function, dict(enumerate(range(height))), height)
        return LazyLines(height, lambda row: self.numbered(self.line(row, arrows=arrows.at(row)), row))


class SideBySide:
    def __init__(self, diff: FunctionDiff, identities: Identities | None = None) -> None:
        self.diff = diff
        identities = identities or Identities([diff])
        self.new = Column(diff.after, identities) if diff.after else None
        self.old = Column(diff.before, identities) if diff.before else None
        self._arrows: dict[tuple[bool, bool], Arrows] = {}

    @cached_property
    def unified_rows(self) -> list[AlignedRow]:
        """A changed row becomes two, the old above the new."""
        rows: list[AlignedRow] = []
        for row in self.diff.rows:
            if row.status is Status.CHANGED and row.before is not None and row.after is not None:
                rows += AlignedRow(row.before, None, Status.CHANGED), AlignedRow(None, row.after, Status.CHANGED)
            else:
                rows.append(row)
        return rows

    @cached_property
    def _origins(self) -> dict[int, int]:
        return {new: old for old, new in self.diff.partners.items()}

    def _words(self, before: int | None, after: int | None) -> tuple[list[int], list[int]]:
        """The spans of a changed row that differ, once renumbering is set aside."""
        before = self._origins.get(after or 0) if before is None else before
        after = self.diff.partners.get(before or 0) if after is None else after
        alignment = self.diff.alignment
        if not alignment or before is None or after is None:
            return [], []

        old = alignment.before.dialect.highlight_row(alignment.before, before)
        new = alignment.after.dialect.highlight_row(alignment.after, after)
        kept = _kept([_word(fragment, alignment) for fragment in old], [_word(fragment) for fragment in new])
        old_kept = {left for left, _ in kept}
        new_kept = {right for _, right in kept}
        return (
            [at for at, fragment in enumerate(old) if at not in old_kept and fragment.text.strip()],
            [at for at, fragment in enumerate(new) if at not in new_kept and fragment.text.strip()],
        )

    def line(self, row: AlignedRow, *, old: bool, arrows: str = "", sign: str = "") -> Line:
        column = self.old if old else self.new
        index = row.before if old else row.after
        if column is None or index is None:
            return Line([(" ", ""), ("  " + arrows, "muted")])
        words: Sequence[int] = ()
        if row.status is Status.CHANGED:
            old_words, new_words = self._words(row.before, row.after)
            words = old_words if old else new_words
        return column.line(index, row.status, arrows, words, sign)

    def unified_line(self, row: AlignedRow, arrows: str = "") -> Line:
        old = row.after is None
        return self.line(row, old=old, arrows=arrows, sign=one_column_sign(row, old=old))

    def _arrow_at(self, index: int, *, old: bool, unified: bool = False) -> str:
        if (old, unified) not in self._arrows:
            function = self.diff.before if old else self.diff.after
            if not function:
                return "    "
            rows = self.unified_rows if unified else self.diff.rows
            own_rows = [row.before if old else row.after for row in rows]
            positions = {row: y for y, row in enumerate(own_rows) if row is not None}
            self._arrows[old, unified] = Arrows(function, positions, len(rows))
        return self._arrows[old, unified].at(index)

    def side(self, *, old: bool) -> LazyLines:
        rows = self.diff.rows
        column = self.old if old else self.new

        def make(y: int) -> Line:
            entry = self.line(rows[y], old=old, arrows=self._arrow_at(y, old=old))
            return column.numbered(entry, rows[y].before if old else rows[y].after) if column else entry

        return LazyLines(len(rows), make)

    def unified(self) -> LazyLines:
        """Only the newer side is numbered, so that a number means one row."""
        rows = self.unified_rows

        def make(y: int) -> Line:
            entry = self.unified_line(rows[y], self._arrow_at(y, old=False, unified=True))
            return self.new.numbered(entry, rows[y].after) if self.new else entry

        return LazyLines(len(rows), make)

    def positions(self, rows: Sequence[AlignedRow]) -> dict[int, int]:
        """Where among `rows` each of the newer side's numbers is."""
        if not self.new:
            return {}
        return {self.new.function.line_of(row.after): y for y, row in enumerate(rows) if row.after is not None}
