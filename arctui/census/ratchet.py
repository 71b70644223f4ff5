"""A census against its baseline, and against an older census."""

from enum import StrEnum

from msgspec import Struct

from arctui.census.buckets import BucketFamily, can_be_allowed, is_passing
from arctui.census.model import Case, Census
from arctui.census.store import CensusBaseline


def false_admissions(census: Census) -> list[str]:
    wrong = (case for case in census.cases if case.family is BucketFamily.FALSE_ADMISSION)
    return [f"false admission, which no baseline can allow: {case.id} is in {case.bucket}" for case in wrong]


def drift(census: Census, baseline: CensusBaseline) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The (bucket, id) pairs that are new, and those that are stale."""
    allowable = set(filter(can_be_allowed, {case.bucket for case in census.cases}))
    now = {(case.bucket, case.id) for case in census.cases if case.bucket in allowable}
    allowed = {(bucket, case_id) for bucket, ids in baseline.buckets.items() for case_id in ids}
    return sorted(now - allowed), sorted(allowed - now)


def baseline_problems(census: Census, baseline: CensusBaseline) -> list[str]:
    new, stale = drift(census, baseline)
    return [
        *false_admissions(census),
        *(f"new entry: {case_id} is in {bucket}" for bucket, case_id in new),
        *(f"stale entry: the baseline has {case_id} in {bucket}; record again" for bucket, case_id in stale),
    ]


class MoveEffect(StrEnum):
    FIXED = "fixed"
    REGRESSED = "regressed"
    NEITHER = ""


class Move(Struct, frozen=True):
    id: str
    old: str | None
    new: str | None
    effect: MoveEffect
    reason: str = ""


class ProgressVerdict(StrEnum):
    IMPROVED = "improved"
    REGRESSED = "regressed"
    UNCHANGED = "unchanged"


class Progress(Struct):
    verdict: ProgressVerdict
    moves: list[Move]


def progress(old: Census, new: Census) -> Progress:
    """Improved means that a failing case now passes, unedited, and that nothing else got worse or went away."""
    before = {case.id: case for case in old.known_to(new.static_cases)}
    after = {case.id: case for case in new.known_to(old.static_cases)}
    moves = []
    for case_id in sorted(before.keys() | after.keys()):
        was = before.get(case_id)
        now = after.get(case_id)
        if was and now and was.bucket == now.bucket:
            continue
        effect, reason = _effect(was, now)
        moves.append(Move(case_id, was.bucket if was else None, now.bucket if now else None, effect, reason))
    effects = {move.effect for move in moves}
    if MoveEffect.REGRESSED in effects:
        return Progress(ProgressVerdict.REGRESSED, moves)
    return Progress(ProgressVerdict.IMPROVED if MoveEffect.FIXED in effects else ProgressVerdict.UNCHANGED, moves)


def _effect(was: Case | None, now: Case | None) -> tuple[MoveEffect, str]:
    """Of a case whose bucket changed, with the reason for a regression."""
    if not now:
        return MoveEffect.REGRESSED, "deleted or renamed"
    if was and not is_passing(was.bucket):
        if not is_passing(now.bucket):
            return MoveEffect.NEITHER, ""
        if was.digest != now.digest:
            return MoveEffect.REGRESSED, "edited until it passed"
        return MoveEffect.FIXED, ""
    if not is_passing(now.bucket):
        return MoveEffect.REGRESSED, "newly fails"
    if was and was.family is BucketFamily.AGREE:
        return MoveEffect.REGRESSED, "no longer runs"
    return MoveEffect.NEITHER, ""
