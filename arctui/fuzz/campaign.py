"""One whole `fuzz`: run what is left to run, then group and reduce."""

from msgspec import Struct

from arctui.census.buckets import is_passing
from arctui.fuzz.groups import Group, groups_of
from arctui.fuzz.model import Result, Setting, lanes_of
from arctui.fuzz.request import FuzzRequest
from arctui.fuzz.run import FuzzRun
from arctui.support.exit_codes import ExitCode
from arctui.support.job import Job


class Campaign(Struct):
    request: FuzzRequest
    setting: Setting
    results: list[Result]
    resumed: int
    """How many of the results the folder already held."""
    groups: list[Group]

    @property
    def not_judged(self) -> list[Result]:
        return [result for result in self.results if result.why]

    @property
    def first_to_reach(self) -> dict[str, int]:
        """Each construct that was reached, with a program's number. Empty if the compiler shows no IR."""
        numbers: dict[str, int] = {}
        for result in self.results:
            for construct in result.reached:
                numbers.setdefault(construct, result.number)
        return {construct: numbers[construct] for construct in self.request.constructs if construct in numbers}

    @property
    def exit_code(self) -> ExitCode:
        if self.groups:
            return ExitCode.FAULT
        all_pass = self.results and all(is_passing(result.bucket) for result in self.results)
        return ExitCode.CLEAN if all_pass else ExitCode.UNVERIFIED


def run_campaign(request: FuzzRequest, job: Job) -> Campaign:
    folder = request.folder
    held = folder.any_setting()
    setting = request.setting(job)
    if held:
        folder.require_same(held, setting)
    with folder.holding(lanes_of(request.shard)):
        run = FuzzRun(request, setting)
        resumed = len(run.results)
        run.run(job)
        results = run.results
        groups = groups_of(request, results, job)
    return Campaign(request, setting, results, resumed, groups)
