from arctui.diff.changes import FunctionDiff
from arctui.engines.protocol import Options
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.samples import PARCELS


def test_a_branch_that_is_swapped_while_its_arms_are_merged_is_one_more_change(write):
    def changes(plant):
        program = Target(write("a.ori", PARCELS), Options(engine="builtin", plant=plant)).capture(Job()).programs[0]
        before, after = (program.at(phase)["main"].function for phase in ("tail_calls", "merge_blocks"))
        return [change.text for change in FunctionDiff(before, after).changes]

    sound, swapped = changes(None), changes("swap-branch")
    assert [text.partition(" %")[0] for text in swapped if text.startswith("edge")] == ["edge changed: Branch"]
    assert len(swapped) <= len(sound) + 1
