"""Which of a dual run's tests the replay is on."""

from arctui.dual.model import DualRun
from arctui.dual.suite_verdict import TestPair, worst_first
from arctui.support.exit_codes import ExitCode


def next_differing(run: DualRun, current: TestPair | None) -> TestPair | None:
    """It wraps round. None is the turn of `@main`, if that went wrong too, or means that no test differs."""
    stops: list[TestPair | None] = [pair for pair in worst_first(run.results.tests) if pair.verdict.differs]
    main = run.results.main
    if not stops or (main and main.verdict.exit_code is ExitCode.FAULT):
        stops.append(None)
    following = stops.index(current) + 1 if current in stops else 0
    return stops[following % len(stops)]
