"""`arctui reduce`, as a user meets it."""

import json
import os
import signal
import subprocess

import pytest

from arctui.engines.protocol import Options
from arctui.reduce import search
from arctui.reduce.model import ReduceRequest
from arctui.reduce.reducer import reduce
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import ARCTUI, ROOT, SAMPLES, tree, wait_for
from tests.standins import FEBRUARY

TOUR = SAMPLES / "tour.ori"
BUILTIN = ("--engine", "builtin", "-j1")
PROGRAM = """\
type Unused = { n: int }
@shout (text: str, times: int) -> str = if times > 1 then text + "!" else text + "?";
@main () -> void = {
    let total = 0;
    for n in 0..4 do total += n;
    print(msg: shout(text: "a greeting that is far too long to be inline", times: total));
    print(msg: `total: {total}`)
}
"""


@pytest.fixture
def source(write):
    return write("in/a.ori", PROGRAM)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out/small.ori"


def test_a_planted_fault_ends_as_a_line_that_check_and_dual_still_fail(cli, source, out):
    planted = ("--engine", "builtin", "--plant", "double-release")
    before = tree(source.parent)
    result = cli("reduce", source, "-o", out, "--json", "-j1", *planted)
    assert result.code == 0
    assert result.json["signature"] == "double-free in realize_rc_reuse: string at RcDec"
    assert result.json["before"]["lines"] == 8
    assert result.json["after"] == {"lines": 1, "tokens": 14}
    assert 0 < result.json["attempts"] < 100
    assert '"long enough for the heap"' in out.read_text()
    assert tree(source.parent) == before
    finding = cli("check", out, "--json", *planted).json["findings"][0]
    assert (finding["kind"], finding["latent"]) == ("double-free", False)
    assert cli("dual", out, "--json", *planted).json["verdict"] == "memory-fault"


def test_a_snapshot_test_fails_until_the_fault_is_mended(cli, source, out):
    assert cli("reduce", source, "-o", out, "--snapshot", "--plant", "drop-release", *BUILTIN).code == 0
    assert (
        "// @test-arc-pass: realize_rc_reuse\n// @arctui-expect: realize_rc_reuse @main is sound\n" in out.read_text()
    )
    faulty = cli("test", out.parent, "--engine", "builtin", "--plant", "drop-release", "--bless", "--allow-faults")
    assert faulty.code == 1
    assert "expected that @main has no fault at realize_rc_reuse, but it has a leak" in faulty.out
    assert cli("test", out.parent, "--engine", "builtin", "--bless").code == 0


def test_a_program_with_imports_becomes_one_file(cli, write, out):
    write("lib/words.ori", 'pub @long () -> str = "a greeting that is far too long to be inline";\n')
    app = write("app/a.ori", b'\xef\xbb\xbfuse "../lib/words" { long };\r\n@main () -> int = long().len();\r\n')
    assert cli("reduce", app, "-o", out, "--json", "--plant", "double-release", *BUILTIN).json["imports"] == []
    assert "use" not in out.read_text()
    kept = cli(
        "reduce", app, "-o", out, "--test", 'grep -q "use .*words" {} && ls "$(dirname {})"/../lib/words.ori', *BUILTIN
    )
    assert "it still imports ../lib/words.ori" in kept.out
    assert kept.out.startswith("kept: the test exits 0")
    assert "is an input" in cli("reduce", app, "-o", app.parent / "../lib/words.ori", *BUILTIN).err


def test_with_nothing_to_keep_it_writes_nothing(cli, source, out):
    result = cli("reduce", source, "-o", out, "--json", *BUILTIN)
    assert (result.code, result.json["signature"], result.json["origin"]["engine"]) == (3, None, "builtin")
    assert cli("reduce", SAMPLES / "faults/one-arm-forgets.good.arc", "-o", out.with_suffix(".arc")).code == 3
    assert cli("reduce", source, "-o", out, "--test", "grep -q absent", *BUILTIN).code == 3
    assert not out.parent.exists()


def test_what_cannot_be_done_is_said_before_any_work(cli, source, out, write):
    os.link(source, linked := source.with_name("linked.ori"))
    log = SAMPLES / "rename.log"
    refusals = {
        "is an input": [linked, "-o", source],
        "not a regular file": [source, "-o", source.parent],
        "is a folder": [source.parent, "-o", out],
        "not a folder that may be written to": [source, "-o", source / "b.ori"],
        "the suffix .arc": [log, "-o", out],
        "a snapshot test is a source": [log, "-o", out.with_suffix(".arc"), "--snapshot"],
        "it does not compile": [write("typo.ori", "@main () -> int = nope;"), "-o", out, *BUILTIN],
        "recorded baselines cannot": [source, "-o", out, "--engine", "recorded"],
        "could not be run": [source, "-o", out, "--test", "./no-such-script"],
        "also exits 0 for an empty file": [source, "-o", out, "--test", f"grep -q shout {source} # {{}}"],
        "goes with no --keep": [source, "-o", out, "--test", "true", "--keep", "leak"],
    }
    for reason, arguments in refusals.items():
        result = cli("reduce", *arguments)
        assert (result.code, reason in result.err) == (2, True), result.err
    assert source.read_text() == PROGRAM
    assert not out.exists()


@pytest.mark.parametrize("command", ["grep -q 0..4", "cat {} | grep -q 0..4", 'grep -q 0..4 "$1"'])
def test_a_users_test_is_given_the_file(cli, write, out, command):
    awkward = write("it's $(here); a.ori", PROGRAM)
    assert cli("reduce", awkward, "-o", out, "--test", command, *BUILTIN).code == 0
    assert out.read_text() == "@main () -> void = { 0..4; }\n"


def test_a_failure_that_needs_a_comment_is_reduced_by_lines_and_words(cli, write, out):
    commented = write("a.ori", PROGRAM.replace("    let total", "    // the spell\n    let total"))
    cli("reduce", commented, "-o", out, "--test", "grep -q spell", *BUILTIN)
    assert out.read_text().strip() == "spell"


def test_a_users_test_reduces_ir_too(cli, out):
    ir = out.with_suffix(".arc")
    result = cli(
        "reduce", SAMPLES / "faults/unwind-edge-skips-release.good.arc", "-o", ir, "--test", "grep -q Resume", "--json"
    )
    assert result.json["after"]["tokens"] < result.json["before"]["tokens"] / 2
    assert "structure" not in cli("check", ir).out


def test_more_cores_give_the_same_text_and_no_text_is_tried_twice(source, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_SECONDS_ALONE", 0)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    texts = []
    for cores in (1, 3):
        log = tmp_path / f"{cores}.log"
        test = f"echo $(cksum < {{}}) $PPID >> {log}; grep -q 'times > 1' {{}} && grep -q print {{}}"
        texts.append(
            reduce(ReduceRequest(Target(source, Options(engine="builtin")), test=test, cores=cores), Job()).text
        )
        tries = [line.rpartition(" ") for line in log.read_text().splitlines()]
        assert len({text for text, _, _ in tries}) == len(tries)
        assert (len({process for _, _, process in tries}) > 2) == (cores > 1)
    assert texts[0] == texts[1]


def test_cancelling_gives_the_best_so_far_and_progress_was_told():
    told = []

    def on_progress(message):
        told.append(message)
        if "after 6 attempts" in message:
            job.cancel()

    job = Job(on_progress)
    found = reduce(ReduceRequest(Target(TOUR, Options(engine="builtin", plant="drop-release")), cores=1), job)
    assert found.interrupted
    assert found.attempts <= 7
    assert 20 < found.after.tokens < found.before.tokens
    assert any(message.startswith("reducing: ") and "lines of 36" in message for message in told)


def test_ctrl_c_writes_the_best_so_far(source, out, tmp_path):
    stuck = tmp_path / "stuck"
    test = f"grep -q shout {{}} || exit 1; test $(wc -c < {{}}) -gt 200 && exit 0; touch {stuck}; sleep 60"
    command = [*ARCTUI, "reduce", source, "-o", out, "--test", test, "--json", *BUILTIN]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        wait_for(stuck.exists)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=20)[0])
    assert (process.returncode, result["interrupted"]) == (0, True)
    assert "shout" in out.read_text()
    assert result["after"]["tokens"] < result["before"]["tokens"]


@pytest.mark.parametrize("february", ["real"], indirect=True)
@pytest.mark.parametrize("name", ["compiler-crash", "template-dropped", "leak-in-loop", "overflow-same-output"])
def test_a_real_compilers_failure_keeps_its_verdict(cli, february, out, name):
    path = FEBRUARY / f"{name}.ori"
    result = cli("reduce", path, "-o", out, "--json").json
    assert result["after"]["tokens"] <= result["before"]["tokens"]
    assert result["signature"].startswith(cli("dual", out, "--json").json["verdict"])
