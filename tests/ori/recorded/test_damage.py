"""Logs that are noisy, cut off or badly merged."""

import pytest

from arctui.engines.protocol import Options
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import SAMPLES
from tests.samples import (
    BRANCHING,
    FRAME,
)
from tests.standins import FINAL

PANIC = "thread 'worker' panicked at src/pool.rs:10:5:\nindex out of bounds\nnote: run with `RUST_BACKTRACE=1`\n"


@pytest.mark.parametrize("row", range(1, BRANCHING.count("\n") + 1))
def test_another_threads_panic_changes_nothing(cli, write, row):
    lines = BRANCHING.splitlines(keepends=True)
    noisy = write("noisy.log", "".join([*lines[:row], PANIC, *lines[row:]]))
    assert (cli("check", noisy).code, cli("diff", noisy, write("a.arc", BRANCHING)).code) == (0, 0)


@pytest.mark.parametrize("margin", ["{:6}\t", "{}:", "{:>4} │ ", "{:<4}| "])
def test_a_numbered_listing_is_the_same_ir(cli, write, margin):
    text = (SAMPLES / "faults/break-skips-iterator-drop.good.arc").read_text()
    numbered = "".join(margin.format(number) + row for number, row in enumerate(text.splitlines(keepends=True), 1))
    assert cli("diff", write("listing.txt", numbered), write("a.arc", text)).code == 0


def test_a_log_that_ends_between_blocks_is_cut_off_and_no_fault(cli, write):
    result = cli("check", write("a.log", FRAME + FINAL + "\n" + BRANCHING.partition("  bb2:")[0]))
    assert (result.code, "cut off before bb2" in result.out) == (3, True)


def test_a_merge_conflict_is_named(cli, write):
    text = FINAL.replace("    RcDec %0 [FatPtr]\n", "<<<<<<< HEAD\n    RcDec %0 [FatPtr]\n=======\n>>>>>>> topic\n")
    for name in ("a.arc", "corpus/a.main.merge_blocks.after.arc"):
        write(name, text)
    root = write("corpus/b.arc", FINAL).parent
    assert "a.arc:5: a git conflict marker" in cli("check", root.with_name("a.arc")).err
    assert "after.arc:5: a git conflict marker" in cli("check", root).out


@pytest.mark.parametrize(("text", "line"), [(FINAL[:-14], 5), (FINAL + "<<<<<<< HEAD\n", 7)])
def test_an_error_carries_its_place(write, text, line):
    path = write("bad/a.arc", text)
    for target in (path, path.parent):
        with pytest.raises(ArctuiError) as failure:
            Target(target, Options()).capture(Job())
        assert failure.value.location == (path, line)
