"""Shared files keep their data and lose what is private, and their commands reproduce them."""

import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.support.shell import quote
from tests.helpers import ARCTUI, drive, wait_for
from tests.samples import LEAKY, PROGRAM
from tests.standins import FINAL, SOURCE
from tests.tui.screens import stepper

SECRETS = {
    "APIKEY": "hunter2",
    "URL": "https://me:hunter2@host",
    "ORI_TOKEN": "hunter2",
    "ORI_MIRROR": "http://me:hunter2@h",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def test_hiding_the_home_folder_changes_no_data(cli, write, home):
    text = f"{home}/a and https://example.com{home}/index.html"
    source = write("a.ori", f'@main () -> int = {{ print(msg: "{text}"); "{text}".len() % 200 }}')
    cli("step", source, "--save", home / "capture.json")
    cli("dual", source, "--save", home / "run.json", "--html", home / "run.html")
    for saved in ("capture.json", "run.json"):
        ran = cli("run", home / saved, "--json").json
        assert (ran["stdout"], ran["exit_code"]) == (f"{text}\n", len(text) % 200)
    assert cli("dual", home / "run.json", "--json").json["runs"]["aot"]["stdout"] == f"{text}\n"
    assert f"{text}</p>" in (home / "run.html").read_text()
    for saved in ("capture.json", "run.json", "run.html"):
        assert str(source) not in (home / saved).read_text()


def test_no_report_names_the_home_folder(cli, write, home):
    root = write("corpus/a.ori", PROGRAM).parent
    write("corpus/broken.ori", PROGRAM + "@oops (")
    write("corpus/leak.arc", LEAKY)
    write("corpus/cut.log", FINAL + "fn @g() -> () [entry: bb0]\n  bb0:\n")
    write("corpus/unread.arc", b"\0" * 99)
    commands = [[verb, root] for verb in ("step", "check", "test", "census")]
    for command in (*commands, ["diff", root, root], ["dual", root / "broken.ori"]):
        saving = ["--save", home / f"{command[0]}.json"] if command[0] in ("step", "dual", "census") else []
        cli(*command, "--html", home / "report.html", *saving)
        for path in (home / "report.html", *saving[1:]):
            assert str(home) not in path.read_text(), command


def test_a_case_id_keeps_its_name(cli, write, home):
    root = write(f"corpus/gc{home}/a.arc", LEAKY).parents[len(home.parts)]
    cli("census", root, "--record")
    assert cli("census", root, "--check", "--json").json["allowance"] == {"agree-refuse/leak": [f"gc{home}/a.arc"]}


def test_private_values_stay_out_of_shared_files(cli, toolchain, home):
    flags = [f"--env={name}={value}" for name, value in (SECRETS | {"ORI_MODE": "fast"}).items()]
    for verb, target in (("step", toolchain.source), ("dual", toolchain.source), ("census", toolchain.root)):
        cli(verb, target, *flags, "--save", home / f"{verb}.json", "--html", home / "report.html")
        for path in (home / f"{verb}.json", home / "report.html"):
            assert ("hunter2" in path.read_text(), "fast" in path.read_text()) == (False, True)
    command = cli("check", toolchain.source, *flags, "--json").json["command"]
    assert all(f'--env {name}="${name}"' in command for name in SECRETS)
    assert toolchain.builds[-1]["env"]["ORI_TOKEN"] == "hunter2"


def without_timings(document):
    for run in document.get("runs", {}).values():
        run.pop("seconds")
    return document


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("step SOURCE --function main --at merge_blocks --plant drop-release", 0),
        ("step SOURCE --ori ORI --env ORI_STDLIB=CORPUS --env APIKEY=hunter2", 0),
        ("diff SOURCE --env ORI_DISABLE_REALIZE_RC_REUSE=1 --at merge_blocks", 1),
        ("diff SOURCE LOWERED", 3),
        ("check SOURCE LOWERED --hints --function main", 3),
        ("check LOWERED --engine builtin", 0),
        ("run SOURCE --max-steps 1", 3),
        ("run ECHO --function f --arg -3 --max-memory 100", 0),
        ("dual LOOP --timeout 0.3", 3),
        ("dual SOURCE --sweep -- --json", 0),
        ("test CORPUS --only SOURCE --allow-faults", 1),
        ("review CORPUS a.ori --actual CORPUS", 1),
        ("census CORPUS --check", 1),
        ("census CORPUS --shard 1/2 -k a", 0),
    ],
)
def test_a_reproducing_command_reproduces(cli, write, toolchain, home, command, code):
    source = write("my corpus/a.ori", PROGRAM)
    names = {
        "SOURCE": source,
        "CORPUS": source.parent,
        "LOWERED": write("my corpus/b.main.lowered.arc", LEAKY.replace("[borrow]", "[own]")),
        "ECHO": write("it's.ori", "@f (n: int) -> int = n;"),
        "LOOP": write("loop.ori", "@main () -> void = loop { () }"),
        "ORI": toolchain.ori,
    }
    words = [str(names.get(word, word)).replace("=CORPUS", f"={source.parent}") for word in command.split()]
    first = cli(words[0], "--json", *words[1:])
    assert str(home) not in first.json["command"]
    with_json = 'arctui() { verb=$1; shift; command arctui "$verb" --json "$@"; }'
    script = f"{with_json}; {first.json['command']}"
    again = subprocess.run(["sh", "-c", script], env=os.environ | {"APIKEY": "hunter2"}, capture_output=True)
    assert (first.code, again.returncode) == (code, code)
    assert without_timings(json.loads(again.stdout)) == without_timings(first.json)


@given(st.binary(min_size=1, max_size=12).filter(lambda word: b"\0" not in word))
def test_any_word_survives_the_shell(word):
    assert subprocess.run(["sh", "-c", f"printf %s {quote(os.fsdecode(word))}"], capture_output=True).stdout == word


async def test_a_review_opened_from_the_stepper_covers_one_program(cli, write):
    write("corpus/aa.ori", PROGRAM)
    source = write("corpus/a.ori", PROGRAM)
    cli("test", source.parent, "--bless")
    async with drive(stepper(source)) as ui:
        await ui.press("a")
        words = ui.screen.session.command().split()
    assert cli(*words[1:], "--json").json["passed"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["step", "BROKEN"],
        ["check", "/no/such/file"],
        ["test"],
        ["census", "--nonsense"],
        ["nonsense"],
        ["dual", "/dev/null"],
    ],
)
def test_json_is_printed_on_every_exit(cli, write, arguments):
    result = cli(*(write("a.ori", "@main (") if word == "BROKEN" else word for word in arguments), "--json")
    assert (result.code, list(result.json)) == (2, ["error"])


def test_json_is_printed_when_arctui_is_terminated(toolchain):
    toolchain.script(build={"hang": True})
    with subprocess.Popen([*ARCTUI, "step", toolchain.source, "--json"], stdout=subprocess.PIPE) as process:
        wait_for((toolchain.state / "hanging").exists)
        process.terminate()
        assert json.loads(process.stdout.read()) == {"error": "terminated"}


def test_a_file_name_that_is_not_utf8(cli, write, tmp_path):
    source = write(os.fsdecode(b"corpus/caf\xe9.ori"), PROGRAM)
    write(os.fsdecode(b"corpus/caf\xe9 too.ori"), SOURCE + "@oops (")
    for verb, target, flags, code in (
        ("step", source, ["--save", tmp_path / "capture.json"], 0),
        ("check", source.parent, [], 3),
        ("dual", source, ["--save", tmp_path / "run.json"], 0),
        ("census", source.parent, ["--record", "--save", tmp_path / "census.json"], 0),
        ("test", source.parent, ["--bless"], 1),
    ):
        result = cli(verb, target, *flags, "--json", "--html", tmp_path / "report.html")
        assert (result.code, "caf" in result.out, "\ufffd" in result.out) == (code, True, False), verb
    assert cli("check", tmp_path / "capture.json").code == 0
