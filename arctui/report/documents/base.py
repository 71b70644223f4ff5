"""What the documents of all commands share."""

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from arctui.captures.model import Origin, OriginFacts
from arctui.support.sharing import hide_private


class Document(Struct, kw_only=True):
    command: str | UnsetType = UNSET
    """The shell command that gives this result again."""


class ErrorDocument(Struct):
    """What any command prints when it fails."""

    error: str


def origin_entry(origin: Origin) -> OriginFacts:
    """How the engine came to be chosen is left to `doctor`, so that a reproducing command prints the same."""
    return replace(origin.facts, reason="", env=hide_private(origin.env))
