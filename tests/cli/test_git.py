import os
import shutil
import subprocess

import pytest

from tests.samples import LEAKY
from tests.standins import FINAL, SOURCE

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture
def git(write, tmp_path):
    """A repository with one of each kind of change staged."""
    isolation = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def call(*arguments, **env):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(
            command, cwd=tmp_path / "repo", env=os.environ | isolation | env, capture_output=True, text=True
        )

    files = {"changed.arc": FINAL, "deleted.arc": "fn @gone() -> () [entry: bb0]\n  bb0:\n    Resume\n"}
    files |= {"README.md": "old\n", "old.arc": FINAL.replace("main", "moved"), "z.ori": SOURCE}
    for name, text in files.items():
        write(f"repo/{name}", text)
    call("init")
    call("add", ".")
    call("commit", "-m", "first")
    call("rm", "deleted.arc")
    call("mv", "old.arc", "new.arc")
    write("repo/changed.arc", LEAKY)
    write("repo/added.arc", "fn @fresh(%0: int [own]) -> int [entry: bb0]\n  bb0:\n    Return %0\n")
    write("repo/README.md", "new\n")
    write("repo/z.ori", SOURCE.replace("too long", "far too long"))
    call("add", ".")
    return call


def test_as_an_external_diff(git):
    result = git("diff", "--cached", "-M", GIT_EXTERNAL_DIFF="arctui diff")
    assert (result.returncode, result.stderr) == (0, "")
    for text in (
        "@fresh  only in B",
        "@gone  only in A",
        "release removed",
        "old.arc → new.arc",
        "+new",
        "far too long",
    ):
        assert text in result.stdout


def test_under_difftool_both_sides_get_the_real_files_engine(git, write):
    write("repo/arctui.toml", 'engine = "recorded"')
    result = git("difftool", "--cached", "-y", "-x", "arctui diff")
    for text in ("@fresh  only in B", "@gone  only in A", "release removed"):
        assert text in result.stdout
    assert "builtin" not in result.stdout


def test_nothing_on_one_side(cli, write):
    path = write("a.arc", FINAL)
    assert cli("diff", os.devnull, path, "--json").json["summary"]["added"] == 4
    assert [cli(*command, os.devnull).code for command in (["diff", path], ["check"], ["step"], ["run"])] == [
        1,
        2,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("a\n", "b\n", ["@@ -1 +1 @@", "-a", "+b"]),
        ("", "b\n\n", ["@@ -0,0 +1,2 @@", "+b", "+"]),
        ("a\n", "a", ["@@ -1 +1 @@", "-a", "+a", "\\ No newline at end of file"]),
    ],
)
def test_a_text_diff_has_the_lines_that_git_gives(cli, write, before, after, expected):
    sides = write("old", before), "0", "100644", write("new", after), "0", "100644"
    assert cli("diff", "--json", "notes.md", *sides).json["text"][3:] == expected
