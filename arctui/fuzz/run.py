"""Write programs round by round, and send them through the census."""

from collections.abc import Iterable
from contextlib import closing

from arctui.census.buckets import BucketFamily
from arctui.census.model import Judged
from arctui.census.run import judge_all
from arctui.fuzz.causes import blame_passes, cause_of_case
from arctui.fuzz.model import LANES, Lane, Result, Setting, lane_of, lanes_of, number_of
from arctui.fuzz.request import FuzzRequest
from arctui.fuzz.steering import Aim, Steering, round_from
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.text import shortened

_LONGEST_REASON = 200
_NOT_JUDGED = (BucketFamily.BUILD_FAILED, BucketFamily.TIMEOUT, BucketFamily.UNSUPPORTED)


class FuzzRun:
    """Whoever makes one holds the lock on its lanes."""

    def __init__(self, request: FuzzRequest, setting: Setting) -> None:
        folder = request.folder
        self._request = request
        self._folder = folder
        self._setting = setting
        self._steering = Steering(request.support, request.constructs, setting)
        self._lanes = {lane: folder.read_lane(lane) or Lane(setting) for lane in lanes_of(request.shard)}
        for lane in self._lanes.values():
            folder.require_same(lane.setting, setting)
        self._total = sum(len(range(lane, request.count, LANES)) for lane in self._lanes)

    @property
    def results(self) -> list[Result]:
        """Of the programs asked for, in order. The folder may hold more."""
        results = [result for lane in self._lanes.values() for result in lane.results]
        return sorted((each for each in results if each.number <= self._request.count), key=lambda each: each.number)

    def run(self, job: Job) -> None:
        while aims := self._next_round():
            try:
                self._judge(aims, job)
            finally:
                self._keep(aims)
        self._keep(result.number for result in blame_passes(self._request, self.results, job))

    def _keep(self, numbers: Iterable[int]) -> None:
        for lane in sorted(set(map(lane_of, numbers))):
            self._folder.write_lane(lane, self._lanes[lane])

    def _next_round(self) -> dict[int, Aim]:
        """By number, the programs that each lane has yet to judge of the round that it is in."""
        aims = {}
        for lane, kept in self._lanes.items():
            done = len(kept.results)
            turns = round_from(done)
            for turn, aim in zip(turns, self._steering.aims(lane, kept.results[: turns.start], turns), strict=True):
                if turn >= done and number_of(lane, turn) <= self._request.count:
                    aims[number_of(lane, turn)] = aim
        return dict(sorted(aims.items()))

    def _judge(self, aims: dict[int, Aim], job: Job) -> None:
        request = self._request
        setting = self._setting
        texts = {
            number: request.support.program(f"{setting.seed}/{number}", setting.left_out, aim.features)
            for number, aim in aims.items()
        }
        paths = [self._folder.write_program(number, text) for number, text in texts.items()]
        earlier = self.results
        failed = sum(bool(result.signature) for result in earlier)
        documents = {path.name: request.document(path) for path in paths}
        with closing(judge_all(documents, request.target.options, job)) as census:
            for done, (number, (_, judged)) in enumerate(zip(aims, census, strict=True), len(earlier) + 1):
                results = self._lanes[lane_of(number)].results
                results.append(_result(number, len(texts[number]), aims[number], judged, results))
                failed += bool(results[-1].signature)
                job.progress(f"judged {done:,} of {self._total:,}; {failed:,} failed")


def _result(number: int, size: int, aim: Aim, judged: Judged, earlier: list[Result]) -> Result:
    if not judged.cases:
        raise ArctuiError("\n".join(judged.unread))
    case = judged.cases[0]
    seen = {construct for result in earlier for construct in result.reached}
    reached = [construct for construct in case.constructs if construct not in seen]
    result = Result(number, case.bucket, size, aim=aim.construct, reached=reached)
    why = case.why.partition("\n")[0]
    if case.family is BucketFamily.GATE_FAULT:
        result.signature = result.cause = f"{case.bucket}: {shortened(why, _LONGEST_REASON)}"
    elif case.family and case.family.is_failure:
        result.signature = case.signature
        result.cause = cause_of_case(case)
        result.phase = case.phase or None
    elif case.family in _NOT_JUDGED:
        result.why = shortened(why, _LONGEST_REASON) or case.bucket
    return result
