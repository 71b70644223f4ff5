"""A version 1 file with a value that arctui does not know is damaged."""

import json
import re
import shutil
from pathlib import Path

import pytest

MERGE = "census corpus --merge shard-1.json --merge shard-2.json"


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1"))


@pytest.mark.parametrize(
    ("name", "key", "command"),
    [
        ("capture.json", "engine", "step capture.json"),
        ("recording.json", "engine", "step recording.json"),
        *(("recording.json", key, "dual recording.json") for key in ("engine", "verdict", "ending", "state", "kind")),
        *(("shard-2.json", key, MERGE) for key in ("engine", "partial", "bucket")),
    ],
)
def test_a_saved_file(cli, name, key, command):
    text, changes = re.subn(rf'"{key}":"[^"]*"', f'"{key}":"novel"', Path(name).read_text())
    assert changes
    Path(name).write_text(text)
    result = cli(*command.split())
    assert (result.code, f"{name}: damaged" in result.err, "'novel'" in result.err) == (2, True, True)


@pytest.mark.parametrize("key", ["engine", "baselines_by"])
def test_settings(cli, key):
    Path("corpus/arctui.toml").write_text(f'{key} = "novel"')
    assert f"arctui.toml: Invalid enum value 'novel' - at `$.{key}`" in cli("doctor", "corpus").err


def test_a_baseline_is_mended_by_recording_again(cli):
    Path("corpus/census/baseline.json").write_text('{"buckets": {"novel": ["a.arc"]}}')
    assert "damaged census: there is no bucket 'novel'" in cli("census", "corpus", "--check").err
    assert cli("census", "corpus", "--record").code == 0


def test_only_another_projects_census_has_buckets_of_its_own(cli):
    Path("corpus/census/cases/a.arc.json").write_text('{"case": "a.arc", "buckets": ["novel"]}')
    assert "a.arc.json: damaged census" in cli("census", "corpus/census").err
    facts = Path("corpus/census/facts.json")
    facts.write_text(json.dumps(json.loads(facts.read_text()) | {"schema": "theirs"}))
    assert cli("census", "corpus/census", "--json").json["buckets"]["novel"] == ["a.arc"]


def test_a_filtered_shard_is_still_known_as_one(cli):
    cli("census", "corpus", "--shard", "1/2", "--filter", "e", "--save", "one.json")
    cli("census", "corpus", "--shard", "2/2", "--save", "two.json")
    assert "run with a filter" in cli("census", "corpus", "--merge", "one.json", "--merge", "two.json").err
