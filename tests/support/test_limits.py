import shutil
import sys
import time
from threading import Thread

import pytest

from arctui.support import watch
from arctui.support.job import Job
from arctui.support.process import run
from arctui.support.stamps import stamp
from tests.helpers import wait_for
from tests.snapshots.test_snapshots import AFTER, PROGRAM
from tests.standins import FINAL, LOWERED

GREEDY = """@main () -> int = {
    let s = "a string long enough for the heap";
    for i in 0..19 do { s = s + s; };
    let l = for i in 0..1000 yield s + `{i}`;
    l.len()
}"""


def test_a_greedy_program_is_stopped_on_both_sides(cli, write):
    result = cli("dual", write("a.ori", GREEDY), "--max-memory", 100, "--json")
    assert (result.code, [side["ending"] for side in result.json["runs"].values()]) == (3, ["limit", "limit"])
    assert "more than 100 MiB of memory" in result.json["reason"]


@pytest.mark.parametrize(
    ("code", "stopped"),
    [("kept = b'x' * 2**28; time.sleep(30)", "memory-limit"), ("kept = mmap.mmap(-1, 2**30); time.sleep(0.3)", "")],
)
def test_the_limit_is_on_the_resident_memory_of_all_a_childs_processes(code, stopped):
    command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, f"import mmap, time; {code}"]
    assert (run(command, timeout=20, job=Job(), memory_mib=100).stopped or "") == stopped


def test_an_idle_watch_reads_nothing_and_sees_a_new_log(write):
    root, looks, job, seen = write("corpus/empty/.keep", "").parent.parent, [], Job(), []

    def watched():
        looks.append(1)
        return [root, *root.rglob("*.log")]

    def wait():
        for _ in watch.changes(watched, job, stamp([root])):
            seen.append(1)

    thread = Thread(target=wait)
    thread.start()
    try:
        wait_for(lambda: len(looks) == 2)
        time.sleep(0.7)
        assert len(looks) == 2
        write("corpus/empty/build.log", FINAL)
        wait_for(lambda: seen)
    finally:
        job.cancel()
        thread.join()


def calls_during(action):
    count = 0

    def counting(*_):
        nonlocal count
        count += 1

    sys.setprofile(counting)
    try:
        action()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("layout", ["checkout/compiler/oric/tests/aims-snapshots/{0}/p{1}.ori", "{0}/d{1}/a.ori"])
def test_testing_is_linear_in_programs(cli, toolchain, write, tmp_path, layout):
    def cost(count):
        for number in range(count):
            source = write(layout.format(count, number), PROGRAM)
            write(f"ci{count}/d{number}/a.main.lowered.arc", LOWERED)
            write(f"ci{count}/d{number}/{AFTER}", FINAL)
        in_checkout = "checkout" in layout
        arguments = [source.parent] if in_checkout else [source.parent.parent, "--actual", tmp_path / f"ci{count}"]
        return calls_during(lambda: cli("test", *arguments, "--bless"))

    cost(2)
    assert cost(200) < 12 * cost(20)


def test_a_killed_run_leaves_nothing_in_the_next_ones_way(cli, toolchain):
    (toolchain.corpus / "a.ori").write_text(PROGRAM)
    (toolchain.root / "compiler/oric/target/arctui-borrowed").mkdir(parents=True)
    (toolchain.corpus / "arctui-scratch").mkdir()
    shutil.copy(toolchain.source, toolchain.corpus / "arctui-scratch/program.ori")
    assert cli("test", toolchain.corpus, "--bless").code == 0
    assert not (toolchain.corpus / "arctui-scratch").exists()
