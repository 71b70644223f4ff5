import sys

import pytest

from arctui.support.job import Job
from arctui.support.process import run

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
