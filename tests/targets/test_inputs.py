"""A run that left an input unread is never green, and names it."""

import gzip
import json
import os

import pytest

from arctui.report.styled import first_lines, line
from arctui.support.walk import survey
from tests.helpers import SAMPLES, arc
from tests.snapshots.test_snapshots import LEAKY, PROGRAM
from tests.standins import FINAL, LOWERED

FRAME = "=== ARC IR after lowering: a.ori ===\n"
BRANCHING = arc("Branch %0 ? bb1 : bb2; bb1:; Return %0; bb2:; Return %0", "%0: bool [own]", "bool")
PANIC = "thread 'worker' panicked at src/pool.rs:10:5:\nindex out of bounds\nnote: run with `RUST_BACKTRACE=1`\n"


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


@pytest.mark.parametrize(("receiver", "verdict"), [("Cache", "unverified"), ("[str]", "clean")])
def test_a_method_of_a_users_type_is_no_builtin(cli, write, receiver, verdict):
    text = arc("%1: int [Scalar] = Apply @get(%0 [borrow]); Return %1", f"%0: {receiver} [borrow]", "int")
    assert cli("check", write("a.arc", text), "--json").json["verdict"] == verdict


def test_findings_that_are_not_listed_are_counted(cli, write):
    arms = "; ".join(f"bb{n}:; RcDec %0 [FatPtr]; RcDec %0 [FatPtr]; Return %1" for n in range(1, 6))
    switch = "Switch %1 [1 => bb1, 2 => bb2, 3 => bb3, 4 => bb4, default => bb5]"
    result = cli("check", write("a.arc", arc(f"{switch}; {arms}", "%0: str [own], %1: int [own]", "int")), "--json")
    assert len(result.json["findings"]) == 3
    assert "2 more faults of %0" in result.json["notes"][0]["message"]


def test_a_list_that_is_cut_says_so(cli, write, monkeypatch):
    assert [entry.text for entry in first_lines([line("a"), line("b"), line("c")], 1)] == ["a", "… and 2 more"]
    for number in range(33):
        monkeypatch.chdir(write(f"many/f{number}.arc", arc("Resume", name=f"f{number}")).parent)
    assert "… and 13 more" in cli().out
    assert "… and 3 more" in cli("step", ".", "--function", "nonesuch").err


def report_data(path):
    return json.loads(path.read_text().partition('type="application/json">')[2].partition("</script>")[0])


def test_a_report_holds_only_what_was_checked(cli, tmp_path):
    tour, report = [SAMPLES / "tour.ori", "--plant", "drop-release"], tmp_path / "report.html"
    for command in ("step", "check"):
        cli(command, *tour, "--function", "main", "--html", report)
        assert [track["name"] for track in report_data(report)] == ["main"]
        assert "✗ fault" not in report.read_text()
        assert "more not checked" in report.read_text()
    cli("check", *tour, "--at", "analyze_function", "--html", report)
    assert {track["steps"][-1]["phase"] for track in report_data(report)} == {"analyze_function"}


def test_a_function_that_lacks_the_checkpoint_is_unverified(cli, write):
    write("corpus/a.main.merge_blocks.after.arc", FINAL)
    result = cli("check", write("corpus/b.main.lowered.arc", LOWERED).parent, "--at", "merge_blocks", "--json")
    assert (result.code, result.json["unverified"][0]["message"]) == (3, "it has no checkpoint named merge_blocks")


@pytest.mark.parametrize("row", range(1, BRANCHING.count("\n") + 1))
def test_another_threads_panic_changes_nothing(cli, write, row):
    lines = BRANCHING.splitlines(keepends=True)
    noisy = write("noisy.log", "".join([*lines[:row], PANIC, *lines[row:]]))
    assert (cli("check", noisy).code, cli("diff", noisy, write("a.arc", BRANCHING)).code) == (0, 0)


@pytest.mark.parametrize("margin", ["{:6}\t", "{}:", "{:>4} │ ", "{:<4}| "])
def test_a_numbered_listing_is_the_same_ir(cli, write, margin):
    text = (SAMPLES / "faults/break-skips-iterator-drop.good.arc").read_text()
    numbered = "".join(margin.format(number) + row for number, row in enumerate(text.splitlines(keepends=True), 1))
    assert cli("diff", write("listing.txt", numbered), write("a.arc", text)).code == 0


def test_a_log_that_ends_between_blocks_is_cut_off_and_no_fault(cli, write):
    result = cli("check", write("a.log", FRAME + FINAL + "\n" + BRANCHING.partition("  bb2:")[0]))
    assert (result.code, "cut off before bb2" in result.out) == (3, True)


def test_a_merge_conflict_is_named(cli, write):
    text = FINAL.replace("    RcDec %0 [FatPtr]\n", "<<<<<<< HEAD\n    RcDec %0 [FatPtr]\n=======\n>>>>>>> topic\n")
    for name in ("a.arc", "corpus/a.main.merge_blocks.after.arc"):
        write(name, text)
    root = write("corpus/b.arc", FINAL).parent
    assert "a.arc:5: a git conflict marker" in cli("check", root.with_name("a.arc")).err
    assert "after.arc:5: a git conflict marker" in cli("check", root).out


def test_recorded_ir_beside_a_source_keeps_its_own_rules(cli, write):
    """Upstream may have the caller pay for a borrowed list that is used up; the built-in engine never does."""
    write("mixed/main.ori", "@main () -> int = 0;")
    funded = arc("%1: [int] [RcPtr] = Apply @reverse(%0 [own]); Return %1", "%0: [int] [borrow]", "[int]")
    folder = write("mixed/funded.arc", funded).parent
    saved = folder.with_name("mixed.json")
    cli("step", folder, "--engine", "builtin", "--save", saved)
    targets = [[folder / "funded.arc"], [folder, "--engine", "builtin"], [saved]]
    assert {cli("check", *target, "--json").json["verdict"] for target in targets} == {"unverified"}
