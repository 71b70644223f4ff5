"""A run that left an input unread is never green, and names it."""

import gzip
import json
import os

import pytest

from arctui.support.walk import survey
from tests.samples import (
    FRAME,
    LEAKY,
    PROGRAM,
)
from tests.standins import FINAL


@pytest.fixture
def folder(write):
    return write("corpus/good.arc", FINAL).parent


@pytest.fixture
def locked_out(monkeypatch):
    """Permissions do not stop root, so the refusal is made here."""
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("private"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("build.log", LEAKY.encode("utf-16")),
        ("build.txt", LEAKY.encode("utf-16")),
        ("build.log", LEAKY[:90]),
        ("build.log", FRAME + FINAL),
        ("build.log", "error[E1001]: expected an expression\n --> a.ori:1:8\n"),
        ("build.log.gz", gzip.compress(LEAKY.encode(), mtime=0)[:40]),
        ("build.log.xz", b"\xfd7zXZ"),
        ("saved.json", '{"format":"arctui-capture","version":99,"body":{}}'),
        ("saved.json", '{"format":"arctui-capture","version":1,"body":{"ori'),
        ("bad.arc", LEAKY.encode("utf-16")),
    ],
)
def test_an_input_that_cannot_be_read(cli, folder, write, name, content):
    write(f"corpus/{name}", content)
    for command in (["check", folder], ["diff", folder, folder]):
        result = cli(*command)
        assert (result.code, name in result.out) == (3, True)
    assert name in cli("step", folder).out


@pytest.mark.parametrize("name", ["build.log.gz", "build.log.2.gz", "leak.arc.gz", "log", "build.stderr", "BUILD.LOG"])
def test_logs_under_other_names_are_read(cli, folder, write, name):
    path = write(f"corpus/{name}", gzip.compress(LEAKY.encode()) if name.endswith(".gz") else LEAKY)
    assert (cli("check", folder).code, cli("check", path).code) == (1, 1)


def test_what_is_plainly_no_input_is_passed_over(cli, folder, write):
    for name in ("README.md", "README.txt", "notes.rs", "leak.arc.orig"):
        write(f"corpus/{name}", LEAKY)
    write("corpus/notes.txt", "nothing to see".encode("utf-16"))
    write("corpus/server.log", "listening on port 80\n")
    write("corpus/steps.json", json.dumps({"ir": LEAKY}))
    write("corpus/program", b"\x7fELF fn @")
    (folder / "picture.png").symlink_to("gone.png")
    assert [cli(command, folder).code for command in ("check", "census")] == [0, 0]


def test_a_folder_that_cannot_be_listed(cli, write, locked_out):
    root = write("corpus/a.ori", PROGRAM).parent
    cli("test", root, "--bless")
    cli("census", root, "--record")
    (root / "private").mkdir()
    for *command, code in (
        ("check", 3),
        ("test", 3),
        ("review", 3),
        ("run", 3),
        ("census", 3),
        ("census", "--check", 1),
    ):
        result = cli(*command, root)
        assert (result.code, "private: Permission denied" in result.out) == (code, True), command
    assert cli("census", root, "--record").code == 2


def test_linked_folders_are_followed_once(cli, folder, write):
    elsewhere = write("elsewhere/leak.arc", LEAKY).parent
    write("corpus/real/inner.arc", FINAL)
    for name, target in (("a-link", elsewhere), ("b-link", elsewhere), ("alias", "real"), ("loop", ".")):
        (folder / name).symlink_to(target)
    assert [str(path.relative_to(folder)) for path in survey(folder).files] == [
        "a-link/leak.arc",
        "good.arc",
        "real/inner.arc",
    ]
    assert cli("check", folder).code == 1
    assert cli("census", folder, "--json").json["buckets"]["agree-refuse/leak"] == ["a-link/leak.arc"]
