"""How one version of a function differs from another."""

from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.diff.kinds import AliasChangeKind, ChangeKind
from arctui.ir.model import Function

if TYPE_CHECKING:
    from arctui.captures.comparison import Side, Step


class ChangeEntry(Struct, frozen=True):
    """Numbering and block order make no change."""

    status: str
    """`added`, `removed`, `changed` or `moved`."""
    kind: ChangeKind
    text: str
    before_line: int | None
    after_line: int | None
    before: str | None
    """The row as it was."""
    after: str | None
    """The row as it is."""


class AliasChangeEntry(Struct, frozen=True):
    kind: AliasChangeKind
    text: str


def _line(side: "Side | None", row: int | None) -> int | None:
    return side.checkpoint.listing.file_line(row) if side and side.checkpoint.listing and row is not None else None


def _text(function: Function | None, row: int | None) -> str | None:
    return function.row_text(row) if function and row is not None else None


def change_entries(step: "Step") -> list[ChangeEntry]:
    return [
        ChangeEntry(
            change.status,
            change.kind,
            change.text,
            _line(step.before, change.before),
            _line(step.after, change.after),
            _text(step.diff.before, change.before),
            _text(step.diff.after, change.after),
        )
        for change in step.diff.changes
    ]


def alias_change_entries(step: "Step") -> list[AliasChangeEntry]:
    from arctui.diff.alias_changes import alias_changes  # noqa: PLC0415 - `check` needs the structs, and no diff

    return [AliasChangeEntry(change.kind, change.text) for change in alias_changes(step.diff)]
