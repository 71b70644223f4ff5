from itertools import pairwise

from arctui.captures.identity import Identities, diffs_along
from arctui.captures.lineage import carry_row
from arctui.engines.protocol import Options
from arctui.ir import ops
from arctui.report.side_by_side import Column
from arctui.sessions.code import Code
from arctui.sessions.unreached import unreached_pane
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


def test_a_value_is_joined_across_steps_whose_own_diffs_do_not_meet():
    older, newer = (Target(SAMPLES / "tour.ori", Options(plant=plant)) for plant in (None, "drop-release"))
    for track in Request(newer, older).load(Job()):
        identities = Identities(diffs_along(track))
        last = len(track.steps) - 1
        first, final = (track.steps[at].side.checkpoint.function for at in (0, last))
        for was, became in zip(first.params, final.params, strict=True):
            assert identities.of(first, was.var) == identities.of(final, became.var)


def test_a_row_is_carried_there_and_back():
    moved = 0
    for track in tour():
        last = len(track.steps) - 1
        first, final = (track.steps[at].side.checkpoint.function for at in (0, last))
        for row, instr in first.instrs:
            if isinstance(instr, ops.String):
                there = carry_row(track, 0, last, row)
                assert (final.instr_at(there).text, carry_row(track, last, 0, there)) == (instr.text, row)
                moved += there != row
    assert moved


def test_a_function_on_its_own_has_the_letters_and_colours_of_the_stepper():
    def colours(line):
        return [span for span in line.spans if span[1].startswith("alias")]

    for track in tour():
        identities = Identities(diffs_along(track))
        for step in track.steps:
            program = step.side.program
            running = Code(program, program.at(step.phase)).lines(track.name)
            stepped = Column(step.side.checkpoint.function, identities).lines()
            assert list(map(colours, running)) == list(map(colours, stepped))
        evidence = unreached_pane(Target(SAMPLES / "tour.ori", Options()), track.name)
        assert list(map(colours, evidence.lines)) == list(map(colours, stepped))
