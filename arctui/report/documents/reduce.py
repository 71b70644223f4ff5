"""`reduce`."""

from pathlib import Path

from msgspec import Struct

from arctui.captures.model import OriginFacts
from arctui.reduce.model import NothingToKeep, Reduction, Size
from arctui.report.documents.base import Document, origin_entry


class SizeEntry(Struct):
    lines: int
    tokens: int
    """Comments have none."""


class ReduceDocument(Document):
    signature: str | None
    """The failure that was kept. Null if the file shows none, and then `reason` says why."""
    reason: str | None = None
    file: str | None = None
    """What was written."""
    text: str | None = None
    """The reduced source or IR, without the directives that `--snapshot` adds."""
    before: SizeEntry | None = None
    after: SizeEntry | None = None
    attempts: int = 0
    """How many different texts were tried."""
    interrupted: bool = False
    """The result is the best so far. It shows the failure all the same."""
    phase: str | None = None
    """The checkpoint where the fault begins, if it is one that the checker finds."""
    function: str | None = None
    imports: tuple[str, ...] = ()
    """The files that the result still imports, by paths from the input's folder."""
    others: tuple[str, ...] = ()
    """The signatures of the input's other failures, each of which `--keep` takes."""
    origin: OriginFacts | None = None


def reduce_document(reduction: Reduction, out: Path) -> ReduceDocument:
    return ReduceDocument(
        signature=reduction.signature,
        file=str(out),
        text=reduction.text,
        before=_size_entry(reduction.before),
        after=_size_entry(reduction.after),
        attempts=reduction.attempts,
        interrupted=reduction.interrupted,
        phase=reduction.phase,
        function=reduction.function,
        imports=reduction.imports,
        others=reduction.others,
        origin=origin_entry(reduction.origin) if reduction.origin else None,
    )


def refusal_document(refusal: NothingToKeep) -> ReduceDocument:
    origin = origin_entry(refusal.origin) if refusal.origin else None
    return ReduceDocument(signature=None, reason=str(refusal), origin=origin)


def _size_entry(size: Size) -> SizeEntry:
    return SizeEntry(size.lines, size.tokens)
