"""Functions with the same text are passed over, but only where that hides nothing."""

from tests.samples import LEAKY
from tests.standins import FINAL


def log(**phases):
    return "".join(f"=== ARC IR after {phase} ===\n{text}" for phase, text in phases.items())


def test_twins_that_lack_the_checkpoint_asked_for_are_not_called_equal(cli, write):
    text = log(tail_calls=FINAL) + FINAL.replace("@main", "@other")
    result = cli("diff", write("a.log", text), write("b.log", text), "--at", "tail_calls")
    assert result.code == 3 and "@other was not compared" in result.out


def test_a_twin_with_one_more_checkpoint_is_not_called_equal(cli, write):
    longer = log(tail_calls=FINAL, merge_blocks=LEAKY)
    result = cli("diff", write("a.log", log(tail_calls=FINAL)), write("b.log", longer))
    assert result.code == 3 and "@main was not compared at merge_blocks" in result.out


def test_the_same_texts_at_other_checkpoints_are_no_twins(cli, write):
    earlier = log(realize_rc_reuse=FINAL, tail_calls=LEAKY)
    later = log(tail_calls=FINAL, merge_blocks=LEAKY)
    assert cli("diff", write("a.log", earlier), write("b.log", later)).code == 1
