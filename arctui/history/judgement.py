"""The checker's results for a capture whose checkpoints may be commits."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from arctui.analysis.findings import Verdict
from arctui.blame.judge import Blamed, Judgement, histories_named
from arctui.captures.model import Capture
from arctui.history.model import Commit, HistoryCapture
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job


class BlamedCommit(Blamed, frozen=True, kw_only=True):
    blessed_by: Commit
    may_be_older: bool
    fixed_by: Commit | None
    """It may have done so by deleting the file."""


class HistoryJudgement(Judgement):
    """The verdict is of the files as they are at the end. The others can still be looked at."""

    capture: HistoryCapture

    def __init__(self, capture: HistoryCapture, only: Collection[str] | None = None) -> None:
        # There is nothing left to check.
        super().__init__(Capture(capture.origin, []), {}, Job())
        self.capture = capture
        named = histories_named(capture, only) if only else None
        # Looking for repairs changes what is blamed, and the capture may be judged again.
        chosen = {
            id(each.history): replace(each) for each in capture.judged if named is None or id(each.history) in named
        }
        self._by_history = chosen
        self.functions = [chosen[id(each.history)] for each in capture.standing if id(each.history) in chosen]
        self.left_out = len(capture.standing) - len(self.functions)

    @property
    def blamed(self) -> list[Blamed]:
        standing = {id(judged) for judged in self.functions}
        others = (judged for judged in self._by_history.values() if id(judged) not in standing)
        return super().blamed + [blamed for judged in others for blamed in judged.blamed if blamed.finding.is_fault]

    @property
    def verdict(self) -> Verdict:
        return super().verdict if self.functions else Verdict.UNVERIFIED


def judgement_of(
    capture: Capture, builtins: Mapping[str, BuiltinEffect], job: Job, only: Collection[str] | None = None
) -> Judgement:
    if isinstance(capture, HistoryCapture):
        return HistoryJudgement(capture, only)
    return Judgement(capture, builtins, job, only=only)
