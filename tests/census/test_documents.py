"""Which files of a corpus become cases."""

import re

import pytest

from tests.helpers import arc, tree
from tests.samples import (
    BRANCHING,
    LEAKY,
)
from tests.standins import FINAL


@pytest.fixture
def folder(write):
    return write("corpus/good.arc", FINAL).parent


def test_a_census_names_a_document_that_it_cannot_read(cli, folder, write):
    cli("census", folder, "--record")
    write("corpus/bad.arc", LEAKY.encode("utf-16"))
    (folder / "gone.ori").symlink_to("nowhere.ori")
    for _ in ("uncached", "cached"):
        result = cli("census", folder, "--check", "--json")
        assert result.code == 1
        assert sorted(problem.split(":")[1].rpartition("/")[2] for problem in result.json["problems"]) == [
            "bad.arc",
            "gone.ori",
        ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "not IR\n",
        f"<<<<<<< HEAD\n{FINAL}=======\n{LEAKY}>>>>>>> other\n",
        arc("%0: int = 1", name="main"),
        arc("%0: int = 1"),
        FINAL + arc("%0: int = 1"),
    ],
    ids=["empty", "not-ir", "conflict", "main-cut-off", "no-main-cut-off", "unused-function-cut-off"],
)
def test_ir_that_is_not_read_whole_is_never_green_or_recorded(cli, folder, write, text):
    cli("census", folder, "--record")
    recorded = tree(folder / "census")
    write("corpus/bad.arc", text)
    for _ in ("uncached", "cached"):
        result = cli("census", folder)
        assert result.code == 3
        assert re.search(r"not read: .*bad\.arc", result.out)
    assert cli("census", folder, "--check").code == 1
    assert cli("census", folder, "--record").code != 0
    assert tree(folder / "census") == recorded


def test_ir_with_no_main_gets_its_static_verdict(cli, folder, write):
    write("corpus/clean.arc", BRANCHING)
    write("corpus/open.arc", arc("%0: str = Apply @main(); Return %0"))
    write("corpus/leak.arc", LEAKY.replace("@main", "@other"))
    assert cli("census", folder, "--record", "--json").json["buckets"] == {
        "static-fault/leak": ["leak.arc"],
        "static-unverified": ["open.arc"],
        "static-clean": ["clean.arc"],
        "agree-admit": ["good.arc"],
    }
    write("corpus/clean.arc", arc("%0: str = Apply @elsewhere(); Return %0"))
    assert cli("census", folder, "--check", "--json").json["problems"] == [
        "new entry: clean.arc is in static-unverified"
    ]


def test_upstreams_history_is_all_counted(cli, corpus):
    result = cli("census", corpus / "ori/history", "--json").json
    assert result["n"] == len(list((corpus / "ori/history").rglob("*.arc")))
    assert "static-fault/use-after-free" in result["buckets"]


def test_a_deleted_case_is_named_and_an_undeclared_one_has_no_author(cli, folder, write, tmp_path):
    other = write("corpus/other.arc", FINAL)
    cli("census", folder, "--record")
    other.unlink()
    assert "recorded, and now gone: other.arc" in cli("census", folder).out
    cli("census", folder, "--html", tmp_path / "census.html")
    assert ">unknown  </span>good.arc" in (tmp_path / "census.html").read_text()
