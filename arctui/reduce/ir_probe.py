"""Whether IR still shows a fault."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.findings import Severity
from arctui.blame.judge import Blamed, Judgement
from arctui.reduce.ir_draft import IrDraft
from arctui.reduce.scratch import Scratch
from arctui.reduce.search import Trial
from arctui.reduce.sighting import Sighting
from arctui.reduce.signature import of_finding
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target


class IrProbe(Struct, frozen=True):
    signature: str
    function: str
    is_latent: bool
    scratch: Scratch
    home: Target
    """Its settings apply."""
    tolerated: Mapping[str, int] | None = None
    """The faults and doubts that the first draft had, once repaired. No later one may have more."""

    def sight(self, trial: Trial, job: Job) -> Sighting | None:
        return Sighting() if self.holds(trial, job) else None

    def holds(self, trial: Trial, job: Job) -> bool:
        judgement = self.judged(trial.text, job)
        if not judgement or not self.fault_in(judgement):
            return False
        if self.tolerated is None:
            return True
        sound = self.judged(trial.mended, job) if trial.mended else judgement
        return sound is not None and not _troubles(sound) - Counter(self.tolerated)

    def fault_in(self, judgement: Judgement) -> Blamed | None:
        for program, history in judgement.capture.functions:
            judged = judgement.of(history)
            if judged and program.dialect.printed_name(history.name) == self.function:
                for fault in judged.faults:
                    if of_finding(fault) == self.signature and (self.is_latent or not fault.is_latent):
                        return fault
        return None

    def judged(self, text: str, job: Job) -> Judgement | None:
        with self.scratch.holding(text) as path:
            try:
                capture = Target(path, self.home.options.limits_only()).capture(job)
            except ArctuiError:
                return None
        for program in capture.programs:
            program.rules = self.home.pinned(program.rules, program.dialect)
        return Judgement(capture, self.home.config.builtins, job)

    def tolerating(self, draft: IrDraft, job: Job) -> "IrProbe":
        judgement = self.judged(draft.mended or draft.text, job)
        return replace(self, tolerated=_troubles(judgement) if judgement else {})


def _troubles(judgement: Judgement) -> Counter[str]:
    doubts = {str(each.finding.reason) for each in judgement.blamed if each.severity is Severity.DOUBT}
    return Counter([*map(of_finding, judgement.faults), *doubts])
