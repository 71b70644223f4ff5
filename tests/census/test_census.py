import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.census import run as census_run
from arctui.census import store
from arctui.census.buckets import classify
from tests.corpora import ir_corpus
from tests.helpers import SAMPLES, tree
from tests.samples import (
    HALF_RUN,
    LEAK,
    LEAKY,
    REASON,
)
from tests.standins import FINAL


@pytest.fixture
def folder(write):
    return ir_corpus(write)


def problems(cli, folder):
    result = cli("census", folder, "--check", "--json")
    assert result.code == bool(result.json["problems"])
    return result.json["problems"]


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize(
    ("arguments", "bucket"),
    [
        (("clean", [], None, False, True), "agree-admit"),
        (("clean", [], "leak", True, False), "false-admission/leak"),
        (("unverified", [], "leak", False, True), "false-admit/leak"),
        (("unverified", [], None, False, True), "unverified"),
        (("fault", ["contract", "leak"], "leak", False, True), "agree-refuse/leak"),
        (("fault", ["leak"], "double-free", False, True), "tag-mismatch/double-free->leak"),
        (("fault", ["leak"], None, False, True), "unconfirmed-alarm/leak"),
        (("fault", ["leak"], None, True, False), "divergence"),
        (("fault", ["leak"], None, False, False), "wrong-agreement"),
    ],
)
def test_buckets(arguments, bucket):
    assert classify(*arguments) == bucket


def test_source_programs(cli, write):
    sources = {
        "agree-admit": '// @expect-stdout: hi\n@main () -> void = print(msg: "hi");',
        "wrong-agreement": "// @expect-exit: 3\n@main () -> int = 4;",
        "build-failed": "@main (",
        "unsupported": "use std.math { sqrt }",
        "no-main": "@helper () -> int = 1;",
        "timeout": "@main () -> void = loop { () }",
    }
    root = [write(f"corpus/{bucket}.ori", text) for bucket, text in sources.items()][0].parent  # noqa: RUF015
    assert cli("census", root, "--json", "--timeout", 1.5).json["buckets"] == {
        name: [f"{name}.ori"] for name in sources
    }


def test_the_ratchet_fails_in_both_directions(cli, folder):
    assert "no baseline" in problems(cli, folder)[0]
    assert cli("census", folder, "--record").code == 0
    recorded = tree(folder / "census")
    assert json.loads(recorded["baseline.json"])["buckets"] == {"agree-refuse/leak": ["leak.arc"]}
    assert problems(cli, folder) == []
    assert "not enforced" in cli("census", folder, "--check").out
    cli("census", folder, "--record")
    assert tree(folder / "census") == recorded
    (folder / "leak.arc").write_text(FINAL)
    (folder / "good.arc").write_text(LEAKY)
    assert [problem.split(":")[0] for problem in problems(cli, folder)] == ["new entry", "stale entry"]


def test_a_false_admission_cannot_be_recorded_or_edited_away(cli, toolchain, write):
    toolchain.script(aot=LEAK)
    root = write("checkout/corpus/a.ori", toolchain.source.read_text()).parent
    assert cli("census", root, "--record", "--json").json["buckets"] == {"false-admission/leak": ["a.ori"]}
    assert "false-admission" not in (root / "census/baseline.json").read_text()
    (root / "census/baseline.json").write_text('{"buckets": {"false-admission/leak": ["a.ori"]}}')
    assert "false admission" in problems(cli, root)[0]


def test_a_failed_probe_is_published_as_failed(cli, folder, monkeypatch):
    assert cli("census", folder, "--json").json["probe"]["holds"]
    monkeypatch.setattr(store, "can_be_allowed", lambda _: True)
    result = cli("census", folder, "--record", "--json")
    assert (result.code, result.json["probe"]["holds"]) == (1, False)
    assert json.loads((folder / "census/facts.json").read_text())["probe"]["dropped_by_record"] is False


def test_each_test_function_is_a_case(cli, toolchain, write):
    root = write("checkout/corpus/a.ori", "@one tests _ () -> void = ();\n@two tests _ () -> void = ();").parent
    toolchain.script(suite=[{}, {"llvm": {"fails": "no"}}])
    assert cli("census", root, "--record", "--json").json["buckets"] == {
        "divergence": ["a.ori::two"],
        "agree-admit": ["a.ori::one"],
    }
    calls = len(toolchain.calls)
    assert (problems(cli, root), len(toolchain.calls)) == ([], calls)
    toolchain.ori.touch()
    assert (problems(cli, root), len(toolchain.calls)) == ([], 2 * calls)


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"buckets": {}, "buckets": {}}', "duplicate key"), ("{\n<<<<<<< ours\n=======\n", ":2: a git conflict")],
)
def test_a_badly_merged_baseline(cli, folder, write, text, message):
    write("corpus/census/baseline.json", text)
    result = cli("census", folder, "--check")
    assert result.code == 2
    assert message in result.err


def test_an_empty_corpus_never_passes(cli, tmp_path):
    assert [cli("census", tmp_path, *flags).code for flags in ([], ["--record"], ["--check"])] == [3, 3, 1]
    assert not (tmp_path / "census").exists()


def test_the_lines_ledger_only_shrinks(cli, folder):
    ledger = folder / "census/lines.json"
    cli("census", folder, "--record", "--adopt", "lines")
    for disposition, complaint in (("", "no disposition"), ("TODO: look at this later", "boilerplate"), (REASON, None)):
        edit(ledger, lambda document, text=disposition: document["entries"]["half.arc @main"].update(disposition=text))
        assert [complaint in problem for problem in problems(cli, folder)] == [True] * bool(complaint)
    (folder / "half.arc").write_text(HALF_RUN.replace("bb2:\n", "bb2:\n    %1: int = 1\n"))
    cli("census", folder, "--record")
    assert "its budget is [1, 0]" in problems(cli, folder)[0]
    (folder / "half.arc").write_text(FINAL)
    assert "reached now" in problems(cli, folder)[0]
    cli("census", folder, "--record")
    assert problems(cli, folder) == []


def test_provenance(cli, folder, write):
    cli("census", folder, "--record", "--adopt", "provenance", "--generation", 0)
    edit(folder / "census/provenance.json", lambda document: document["floors"].update({".": 100}))
    assert problems(cli, folder) == []
    write("corpus/later.arc", FINAL)
    assert [("undeclared" in text, "below its floor" in text) for text in problems(cli, folder)] == [
        (False, True),
        (True, False),
    ]
    edit(folder / "census/provenance.json", lambda document: document.update(floors={".": 0, "nowhere": 0}))
    assert any("`nowhere` has 0 independent of 0" in text for text in problems(cli, folder))


def test_progress(cli, write, tmp_path):
    source = write("corpus/a.ori", (SAMPLES / "tour.ori").read_text())

    def verdict(*flags):
        return cli("census", source.parent, "--against", tmp_path / "old", "--json", *flags).json["progress"]["verdict"]

    cli("census", source.parent, "--record", "--plant", "drop-release")
    shutil.copytree(source.parent / "census", tmp_path / "old")
    assert (verdict("--plant", "drop-release"), verdict()) == ("unchanged", "improved")
    source.write_text(source.read_text() + "// edited\n")
    assert verdict() == "regressed"
    source.rename(source.with_name("b.ori"))
    assert verdict() == "regressed"


def test_shards_merge_into_the_whole(cli, folder, tmp_path):
    parts = [word for number in (1, 2, 3) for word in ("--merge", tmp_path / f"{number}.json")]
    for number in (1, 2, 3):
        assert cli("census", folder, "--shard", f"{number}/3", "--save", tmp_path / f"{number}.json").code == 0
    for partial in (["--shard", "1/3"], ["--filter", "leak"], parts[:4]):
        assert cli("census", folder, "--record", *partial).code == 2
    assert (
        cli("census", folder, "--record", "--json", *parts).json["buckets"]
        == cli("census", folder, "--json").json["buckets"]
    )
    (folder / "good.arc").write_text(LEAKY)
    assert "good.arc differs" in cli("census", folder, *parts).err


@given(st.text(min_size=1).filter(lambda text: not any(0xD800 <= ord(char) < 0xE000 for char in text)))
def test_any_id_stays_inside_the_cases_folder(case_id):
    path = store.case_path(SAMPLES, case_id)
    assert path.resolve().is_relative_to(SAMPLES / "cases")
    assert not any(part.startswith(".") for part in path.relative_to(SAMPLES).parts)


def test_a_recording_opens_with_nothing_run(cli, folder, monkeypatch):
    buckets = cli("census", folder, "--record", "--json").json["buckets"]
    monkeypatch.delattr(census_run.CensusRun, "run")
    assert cli("census", folder / "census", "--json").json["buckets"] == buckets
    assert cli("census", folder / "census", "--record").code == 2
    assert "nothing is built or run" in cli("census", folder / "census", "--plant", "drop-release").err


def test_revls_published_census(cli, corpus):
    result = cli("census", corpus / "revl/data/docs/census-artifact", "--json").json
    assert result["n"] >= 19
    assert result["buckets"]["frontier-declined"] == ["selfhost/lower.rvl"]


@pytest.mark.parametrize(
    ("text", "reason"), [('{"buckets": {}, "version": 2}', "upgrade arctui"), ('{"mine": 1}', "left alone")]
)
def test_recording_leaves_a_newer_or_foreign_baseline(cli, folder, write, text, reason):
    baseline = write(folder / "census/baseline.json", text)
    result = cli("census", folder, "--record")
    assert (result.code, reason in result.err, baseline.read_text()) == (2, True, text)


def test_newer_settings_ask_for_an_upgrade(cli, folder):
    (folder / "arctui.toml").write_text("version = 2\nnovelty = true\n")
    assert "format version 2; upgrade arctui" in cli("census", folder).err
