"""Give each fault of a judgement its repair. The faults that one repair clears become one, blamed where it goes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from arctui.analysis.checker import ProgramCheck
from arctui.analysis.findings import Finding, Verdict
from arctui.blame.judge import Blamed, FunctionJudgement, Judgement
from arctui.repair.effort import Effort
from arctui.repair.function import is_about_counts
from arctui.repair.model import Failure, Mended, Repair
from arctui.repair.program import mend
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job

_Version = tuple[FunctionJudgement, int]


class Mender:
    """Looks for repairs, at most once for each function at each checkpoint."""

    def __init__(self, builtins: Mapping[str, BuiltinEffect], job: Job) -> None:
        self._builtins = builtins
        self._effort = Effort(job)
        self._results: dict[tuple[int, int], Mended | Failure | None] = {}

    def explain(self, judgement: Judgement) -> Judgement:
        """Changes what is blamed, and no verdict."""
        troubled = [judged for judged in judgement.functions if any(each.finding.is_fault for each in judged.blamed)]
        # If the allowance runs out, it should be on the faults that a later pass repairs.
        self._search((judged, blamed.index) for judged in troubled for blamed in judged.faults)
        self._search((judged, each.index) for judged in troubled for each in judged.blamed if each.finding.is_fault)
        for judged in troubled:
            judged.blamed = self._merged(judged)
        return judgement

    def finals(self, judgement: Judgement) -> list[tuple[FunctionJudgement, Mended | Failure | None]]:
        """For each faulty function, at the checkpoint that its verdict is of."""
        faulty = [(judged, max(judged.at)) for judged in judgement.functions if judged.verdict is Verdict.FAULT]
        self._search(faulty)
        return [(judged, self._result(judged, index)) for judged, index in faulty]

    def _result(self, judged: FunctionJudgement, index: int) -> Mended | Failure | None:
        return self._results.get((id(judged), index))

    def _search(self, versions: Iterable[_Version]) -> None:
        checks: dict[int, ProgramCheck] = {}
        wanted: dict[int, dict[str, _Version]] = defaultdict(dict)
        for judged, index in versions:
            check = judged.checks.get(index)
            if check and (id(judged), index) not in self._results:
                checks[id(check)] = check
                wanted[id(check)][judged.history.name] = judged, index
        for key, by_name in wanted.items():
            results = mend(checks[key], self._builtins, by_name, self._effort)
            self._results.update(((id(judged), index), results.get(name)) for name, (judged, index) in by_name.items())

    def _merged(self, judged: FunctionJudgement) -> list[Blamed]:
        repairs = self._repairs_by_finding(judged)
        members: dict[Repair, list[Blamed]] = defaultdict(list)
        rest = []
        for blamed in judged.blamed:
            repair = repairs.get((blamed.index, blamed.finding))
            if repair:
                members[repair].append(blamed)
            else:
                rest.append(self._with_failure(judged, blamed))
        merged = [self._as_one(judged, repair, group) for repair, group in members.items() if group[0].finding.is_fault]
        merged = _without_echoes(merged, judged)
        merged += self._unlisted(judged, merged, members)
        if merged and not any(blamed.finding.is_fault and not blamed.repaired_by for blamed in rest):
            rest = [blamed for blamed in rest if not _counts_more_faults(blamed.finding)]
        return sorted(merged, key=lambda blamed: (bool(blamed.repaired_by), blamed.index)) + rest

    def _repairs_by_finding(self, judged: FunctionJudgement) -> dict[tuple[int, Finding], Repair]:
        return {
            (index, finding): repair
            for index in judged.at
            if isinstance(result := self._result(judged, index), Mended)
            for repair in result.repairs
            for finding in repair.cleared
        }

    def _with_failure(self, judged: FunctionJudgement, blamed: Blamed) -> Blamed:
        result = self._result(judged, blamed.index)
        function = blamed.listing.function if blamed.listing else None
        if isinstance(result, Failure) and function and is_about_counts(blamed.finding, function):
            return replace(blamed, mending=result)
        return blamed

    def _as_one(self, judged: FunctionJudgement, repair: Repair, group: list[Blamed]) -> Blamed:
        """It lasts for as long as any of its faults does."""
        faults = [blamed for blamed in group if blamed.finding.is_fault]
        longest = next((blamed for blamed in faults if not blamed.repaired_by), faults[-1])
        return replace(longest, finding=repair.cleared[0], repair=repair, mending=self._result(judged, longest.index))

    def _unlisted(
        self, judged: FunctionJudgement, merged: list[Blamed], listed: Mapping[Repair, object]
    ) -> list[Blamed]:
        """The checker lists only the first faults of a value. The search may have come on others."""
        found = []
        for like in {blamed.index: blamed for blamed in merged if not blamed.repaired_by}.values():
            assert isinstance(like.mending, Mended)
            reported = set(judged.at[like.index])
            found += [
                replace(like, finding=repair.cleared[0], repair=repair)
                for repair in like.mending.repairs
                if repair not in listed and repair.cleared[0] not in reported
            ]
        return found


def _without_echoes(merged: list[Blamed], judged: FunctionJudgement) -> list[Blamed]:
    """A later pass can make an old mistake show in a new place. Its repair then clears an inherited fault too."""
    introduced = {(blamed.index, blamed.finding) for blamed in judged.blamed}
    first = min((blamed.index for blamed in judged.faults), default=0)

    def is_echo(blamed: Blamed) -> bool:
        faults = [finding for finding in (blamed.finding, *blamed.consequences) if finding.is_fault]
        return blamed.index > first and any((blamed.index, fault) not in introduced for fault in faults)

    return [blamed for blamed in merged if not is_echo(blamed)]


def _counts_more_faults(finding: Finding) -> bool:
    """Such a note is made at the last checkpoint, which the repair may not be for."""
    return finding.unlisted > 0
