"""Everything in `v1/` was written by the first release, and must open whole. Never regenerate it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from arctui.engines.protocol import Options
from arctui.snapshots.queue import ReviewQueue
from arctui.snapshots.runner import Corpus
from arctui.support.job import Job
from arctui.support.themes import load_theme
from arctui.targets.settings import read_config
from arctui.targets.target import Target
from tests.helpers import tree


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1"))


def printed_then(name):
    document = json.loads(Path(f"expected/{name}.json").read_text())
    document["origin"].pop("reason", None)
    return document


def within(then, now):
    """Later releases may add keys."""
    if isinstance(then, dict):
        return {key: within(value, now.get(key)) for key, value in then.items()}
    if isinstance(then, list) and len(then) == len(now):
        return [within(old, new) for old, new in zip(then, now, strict=True)]
    return now


@pytest.mark.parametrize(
    ("name", "command"),
    [("capture", "step capture.json"), ("recording", "dual recording.json"), ("census", "census corpus/census")],
)
def test_it_prints_what_it_printed_then(cli, name, command):
    then = printed_then(name)
    assert within(then, cli(*command.split(), "--json").json) == then


@pytest.mark.parametrize("name", ["capture.json", "recording.json"])
def test_whole_literals_and_source_lines_are_kept(cli, name):
    ran = cli("run", name, "--json").json
    assert (ran["outcome"], ran["born"]["line"]) == ("leak", 5)
    assert ran["stdout"] == "a greeting that is longer than the forty bytes that a dump prints!\n"


def test_the_recording_replays_its_trace(cli):
    cli("dual", "recording.json", "--html", "replay.html")
    shown = re.sub(r"<[^>]*>", "", Path("replay.html").read_text())
    assert "✗ #0 str: alloc in @main row 3, fault in @main row 23" in shown


@pytest.mark.parametrize("flags", [[], ["--merge", "shard-1.json", "--merge", "shard-2.json"]])
def test_the_census_passes_its_check(cli, isolated, flags):
    (isolated / "cache/arctui").mkdir(parents=True)
    shutil.copy("census.sqlite", isolated / "cache/arctui")
    result = cli("census", "corpus", "--check", "--against", "corpus", "--json", *flags)
    assert (result.json["problems"], result.json["not_enforced"], result.code) == ([], [], 0)
    assert result.json["progress"] == {"verdict": "unchanged", "moves": []}


def test_recording_again_migrates_the_census(cli):
    assert "too old to hold 2 files with no @main" in cli("census", "corpus", "--check").out
    ledger = Path("corpus/census/lines.json").read_text()
    cli("census", "corpus", "--record", "--adopt", "provenance", "--generation", 1)
    result = cli("census", "corpus", "--check", "--json")
    assert (result.code, result.json["allowance"]["static-unverified"]) == (0, ["open.arc"])
    assert Path("corpus/census/lines.json").read_text() == ledger


def test_an_old_record_never_excuses_a_fault(cli):
    Path("corpus/helper.arc").write_text(Path("corpus/helper.arc").read_text().replace("str [borrow]", "str [own]"))
    assert "new entry: helper.arc is in static-fault/leak" in cli("census", "corpus", "--check").out


def test_the_journal_is_migrated_and_can_be_taken_back(cli):
    assert cli("test", "corpus").code == 0
    before = tree(Path("corpus"))
    session = ReviewQueue(Corpus(Target(Path("corpus"), Options())))
    shutil.copytree("undo", session.blesser.journal.folder)
    session.take_results(list(session.corpus.run(Job())))
    (batch,) = session.earlier_batches()
    session.revert(batch)
    assert (len(batch.changes), list(Path("corpus").glob("greet.*.arc"))) == (4, [])
    session.undo()
    assert tree(Path("corpus")) == before


def test_settings_and_a_theme():
    config, theme = read_config(Path("corpus")), load_theme("theme.toml")
    assert (config.engine, config.baselines_by, config.theme) == ("builtin", "builtin", "colour-blind")
    assert (config.keys, config.builtins["my_runtime_call"].result) == ({"forward": "right,ctrl+n"}, "view")
    assert (theme.palette.accent, str(theme.roles["release"])) == ("#ffb454", "bold #ff7eb6")


def test_a_report_is_known_as_one_and_replaced(cli):
    assert cli("check", "corpus/helper.arc", "--html", "report.html").code == 0
    assert "helper" in Path("report.html").read_text()
