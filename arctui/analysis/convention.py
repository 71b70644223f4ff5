"""What a program is found to follow: its rules, and what its functions really do."""

from collections.abc import Mapping

from msgspec import Struct

from arctui.analysis.conduct import Conduct
from arctui.analysis.findings import ViewOf
from arctui.ir.rules import Rules


class Summary(Struct, frozen=True):
    """What a function does that its header does not say."""

    funded: frozenset[int] = frozenset()
    """The borrowed parameters that use up the caller's reference."""
    view: ViewOf | None = None
    """What it returns, if that comes with no reference."""


AS_ITS_HEADER_SAYS = Summary()


class Convention(Struct, frozen=True):
    conduct: Conduct
    summaries: Mapping[str, Summary] = {}

    @property
    def rules(self) -> Rules:
        return self.conduct.rules

    def summary(self, function: str) -> Summary:
        return self.summaries.get(function, AS_ITS_HEADER_SAYS)
