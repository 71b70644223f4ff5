import json
import re
import subprocess
import textwrap

import pytest

from tests.helpers import ARCTUI, SAMPLES, arc
from tests.standins import FINAL, LOWERED, SOURCE

LOG = (SAMPLES / "rename.log").read_text()


def shape(document):
    return [
        (function["name"], [(point["phase"], point["ir"], point["rc_decs"]) for point in function["checkpoints"]])
        for function in document["functions"]
    ]


def test_baselines_beside_a_source(cli, write):
    source = write("a.ori", SOURCE)
    write("a.main.realize_rc_reuse.after.arc", FINAL)
    write("a.main.lowered.arc", LOWERED)
    write("a.b.ori", SOURCE)
    write("a.b.main.lowered.arc", LOWERED)
    document = cli("step", source, "--json").json
    assert document["engine"] == "recorded"
    assert shape(document) == [("main", [("lowered", LOWERED, 0), ("realize_rc_reuse", FINAL, 1)])]
    assert document["functions"][0]["checkpoints"][1]["changed_by"] == "a pass after lowered, up to realize_rc_reuse"
    assert len(cli("step", source.parent, "--json").json["functions"]) == 2


def test_a_log_keeps_counts_apart_from_ir(cli):
    (_, (name, points)) = shape(cli("step", SAMPLES / "rename.log", "--json").json)
    assert name == "rename"
    assert [phase for phase, ir, _ in points if ir] == ["emit_burden_ops", "final"]
    assert ("realize_rc_reuse", None, 3) in points


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: textwrap.indent(text, "\t  "),
        lambda text: re.sub(r"(?m)^ +", "", text),
        lambda text: re.sub(r"(?m)$", "  ", text),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("  ", "\xa0 ").replace("fn @", "fn\xa0@"),
        lambda text: re.sub(r"(%\d+|bb\d+|=)", "\x1b[1;32m\\1\x1b[0m", text),
        lambda text: f"$ ori build\n```\n{text}```\n   Compiling fn @x\nwarning: unused",
        lambda text: "".join(f"2026-05-01T10:{n % 60:02}:00.1Z {line}\n" for n, line in enumerate(text.splitlines())),
        lambda text: text.replace("  bb2:\n", "  bb2:\n2026-04-11T09:00:00Z  WARN ori: slow\n"),
    ],
)
def test_a_log_as_users_save_it_reads_like_the_clean_one(cli, write, save):
    clean = shape(cli("step", SAMPLES / "rename.log", "--json").json)
    assert shape(cli("step", write("saved.log", save(LOG)), "--json").json) == clean


def test_two_builds_in_one_log_stay_apart(cli, write):
    clean = shape(cli("step", SAMPLES / "rename.log", "--json").json)
    assert shape(cli("step", write("twice.log", LOG + LOG), "--json").json) == clean * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (bytes(range(256)) * 3 + b"\0" * 900, "not UTF-8"),
        (FINAL.encode("utf-16"), "UTF-16"),
        ("hello\n", "no ARC IR"),
        (FINAL[:-14], "bad.arc:5: the function is cut off"),
        ("error[E1001]: expected an expression\n --> a.ori:1:1\n", "a.ori:1:1"),
        ('{"format":"arctui-capture","version":9,"body":{}}', "upgrade arctui"),
        ('{"format":"arctui-capture","version":1,"body":{"ori', "damaged capture"),
    ],
)
def test_bad_input_gets_one_message(cli, write, content, message):
    result = cli("step", write("bad.arc", content))
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_missing_and_oversized_files(cli, write, tmp_path):
    assert "No such file" in cli("step", tmp_path / "gone.ori").err
    with write("huge.log", "").open("wb") as file:
        file.truncate(300 * 2**20)
    assert "limit of 256 MiB" in cli("step", tmp_path / "huge.log").err


def test_one_damaged_function_leaves_the_others(cli, write):
    result = cli("step", write("x.log", arc("%0: int = 1", name="cut") + "\n" + FINAL), "--json")
    assert result.code == 0
    assert shape(result.json) == [("cut", [("final", None, None)]), ("main", [("final", FINAL, 1)])]
    assert "x.log:3" in result.json["problems"][0]


def test_stdin():
    done = subprocess.run([*ARCTUI, "step", "-", "--json"], input=FINAL, capture_output=True, text=True, check=True)
    assert shape(json.loads(done.stdout)) == [("main", [("final", FINAL, 1)])]


def test_a_saved_capture_opens_whole_and_hides_the_home_folder(cli, write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    saved = tmp_path / "bug.json"
    first = cli("step", write("work/a.log", LOG), "--save", saved, "--json")
    assert shape(cli("step", saved, "--json").json) == shape(first.json)
    assert str(tmp_path) not in saved.read_text()
    assert cli("step", saved, "--save", saved).code == 0


def test_save_never_replaces_another_kind_of_file(cli, write):
    notes = write("notes.json", '{"mine": true}')
    assert cli("step", SAMPLES / "rename.log", "--save", notes).code == 2
    assert notes.read_text() == '{"mine": true}'


def test_escapes_in_ir_never_reach_the_terminal(cli, write):
    result = cli("step", write("x.arc", arc('%0: str = "\x1b]0:title\x07"; Return %0')))
    assert r"\x1b]0:title\x07" in result.out


def test_headless_commands_never_import_textual():
    code = "import sys; from arctui.cli.main import run; run(['demo']); sys.exit('textual' in sys.modules)"
    assert subprocess.run([ARCTUI[0], "-c", code], capture_output=True).returncode == 0


def test_the_real_corpus_opens(cli, corpus):
    document = cli("step", corpus / "ori/snapshots", "--json").json
    assert sum(len(function["checkpoints"]) for function in document["functions"]) == 41
