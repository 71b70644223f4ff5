"""A census against its baseline, and against an older census."""

from msgspec import Struct

from arctui.census.model import AGREE, FALSE_ADMISSION, PASSING, Census, family
from arctui.census.store import Baseline


def false_admissions(census: Census) -> list[str]:
    wrong = (case for case in census.cases if family(case.bucket) == FALSE_ADMISSION)
    return [f"false admission, which no baseline can allow: {case.id} is in {case.bucket}" for case in wrong]


def drift(census: Census, baseline: Baseline) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The (bucket, id) pairs that are new, and those that are stale."""
    now = {(case.bucket, case.id) for case in census.cases if family(case.bucket) not in (*PASSING, FALSE_ADMISSION)}
    allowed = {(bucket, case_id) for bucket, ids in baseline.buckets.items() for case_id in ids}
    return sorted(now - allowed), sorted(allowed - now)


def baseline_problems(census: Census, baseline: Baseline) -> list[str]:
    new, stale = drift(census, baseline)
    return [
        *false_admissions(census),
        *(f"new entry: {case_id} is in {bucket}" for bucket, case_id in new),
        *(f"stale entry: the baseline has {case_id} in {bucket}; record again" for bucket, case_id in stale),
    ]


class Move(Struct, frozen=True):
    id: str
    old: str | None
    new: str | None
    effect: str
    """fixed, regressed, or nothing."""
    reason: str = ""


class Progress(Struct):
    verdict: str
    moves: list[Move]


def progress(old: Census, new: Census) -> Progress:
    """Improved means that a failing case now passes, unedited, and that nothing else got worse or went away."""
    before = {case.id: case for case in old.known_to(new.static_cases)}
    after = {case.id: case for case in new.known_to(old.static_cases)}
    moves = []
    for case_id in sorted(before.keys() | after.keys()):
        was, now = before.get(case_id), after.get(case_id)
        if was and now and was.bucket == now.bucket:
            continue
        effect, reason = "", ""
        if not now:
            effect, reason = "regressed", "deleted or renamed"
        elif was and was.bucket == AGREE and now.bucket in PASSING:
            effect, reason = "regressed", "no longer runs"
        elif now.bucket not in PASSING and (not was or was.bucket in PASSING):
            effect, reason = "regressed", "newly fails"
        elif was and was.bucket not in PASSING and now.bucket in PASSING:
            effect, reason = ("fixed", "") if was.digest == now.digest else ("regressed", "edited until it passed")
        moves.append(Move(case_id, was.bucket if was else None, now.bucket if now else None, effect, reason))
    effects = {move.effect for move in moves}
    return Progress("regressed" if "regressed" in effects else "improved" if "fixed" in effects else "unchanged", moves)
