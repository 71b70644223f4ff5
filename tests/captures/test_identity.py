from itertools import pairwise

from arctui.captures.identity import Identities, diffs_along
from arctui.engines.protocol import Options
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.targets.target import Target
from tests.helpers import SAMPLES


def tour():
    return Request(Target(SAMPLES / "tour.ori", Options())).load(Job())


def test_a_variable_that_survives_a_pass_keeps_its_number():
    for track in tour():
        identities = Identities(diffs_along(track))
        for step in track.steps[1:]:
            diff = step.diff
            for was, became in diff.renames.items():
                assert identities.of(diff.before, was) == identities.of(diff.after, became)


def test_parameters_stay_apart_and_the_same_in_every_pass():
    for track in tour():
        identities = Identities(diffs_along(track))
        versions = [step.side.checkpoint.function for step in track.steps]
        numbers = [[identities.of(version, param.var) for param in version.params] for version in versions]
        assert all(earlier == later for earlier, later in pairwise(numbers))
        assert len(set(numbers[0])) == len(numbers[0])
