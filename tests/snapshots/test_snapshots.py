import os
import shutil

import pytest

from arctui.engines.protocol import Options
from arctui.ori.builtin.pipeline import Pass
from arctui.ori.directives import read_directives
from arctui.report.snapshots import summary_lines
from arctui.snapshots.bless import Blesser, Conflict
from arctui.snapshots.runner import Corpus
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target
from arctui.tui.review import Review
from tests.helpers import SAMPLES, drive, tree
from tests.standins import FINAL, LOWERED
from tests.tui.test_stepper import stepper

CORPUS = SAMPLES / "snapshots"
DIRECTIVE = "// @test-arc-pass: realize_rc_reuse\n"
PROGRAM = DIRECTIVE + '@main () -> void = print(msg: "a greeting too long to be inline");\n'
AFTER = "a.main.realize_rc_reuse.after.arc"
LEAKY = FINAL.replace("    RcDec %0 [FatPtr]\n", "")


def statuses(result):
    return {os.path.basename(snapshot["path"]): snapshot["status"] for snapshot in result.json["snapshots"]}


@pytest.fixture
def folder(cli, write):
    """A blessed corpus of two programs."""
    write("corpus/b.ori", PROGRAM)
    root = write("corpus/a.ori", PROGRAM).parent
    assert cli("test", root, "--bless").code == 0
    return root


def test_our_corpus_passes(cli):
    result = cli("test", CORPUS, "--json")
    assert (result.code, result.json["errors"], set(statuses(result).values())) == (0, [], {"passed"})
    assert result.json["passed"] >= 22
    assert all(read_directives(path.read_text()).pins for path in CORPUS.rglob("*.ori"))


@pytest.mark.parametrize("phase", list(Pass)[1:])
def test_switching_a_pass_off_fails_the_corpus(cli, phase):
    assert cli("test", CORPUS, "--env", f"ORI_DISABLE_{phase.upper()}=1").code == 1


@pytest.mark.parametrize(
    ("comment", "is_error"),
    [
        *((text, False) for text in ("// @", "/// @x", "// CHECKPOINT:", "// @[a] k: v", "// CHECK-NOT: x", "x // @y")),
        *(
            (text, True)
            for text in ("// @main returns 3", "// CHECK x", "// CHEKC: x", "// @revisions:", "// @[Not] k: v")
        ),
    ],
)
def test_the_directive_grammar(comment, is_error):
    assert bool(read_directives(comment).errors) == is_error


def test_every_failure_has_its_own_message(cli, folder, write):
    write("corpus/a.ori", PROGRAM.replace("greeting", "farewell"))
    write("corpus/new.ori", PROGRAM)
    write("corpus/plain.ori", "@main () -> void = ();")
    write("corpus/phase.ori", PROGRAM.replace("realize_rc_reuse", "nonesuch"))
    write("corpus/b.ori", DIRECTIVE + "@main (")
    write("corpus/pin.ori", PROGRAM + "// @arctui-expect: realize_rc_reuse @main lacks RcDec\n")
    write("corpus/gone.main.lowered.arc", LOWERED)
    result = cli("test", folder)
    assert result.code == 1
    for message in (
        "snapshot mismatch",
        "missing baseline",
        "no directive",
        "never captured",
        "expected a name",
        "lacks `RcDec`",
    ):
        assert message in result.out
    stale = [name for name, status in statuses(cli("test", folder, "--json")).items() if status == "stale"]
    assert stale == ["gone.main.lowered.arc"]
    assert cli("test", folder, "--bless", "--json").json["failed"] == 4
    assert (folder / "gone.main.lowered.arc").exists()


def test_an_empty_or_missing_corpus(cli, tmp_path):
    assert (cli("test", tmp_path).code, cli("test", tmp_path / "gone").code) == (2, 2)


def test_only_crlf_is_forgiven(cli, folder):
    text = (folder / AFTER).read_bytes()
    for content, code in ((text.replace(b"\n", b"\r\n"), 0), (text.rstrip(), 1), (b"\xef\xbb\xbf" + text, 1)):
        (folder / AFTER).write_bytes(content)
        assert cli("test", folder).code == code


def test_bulk_blessing_refuses_a_new_fault(cli, folder):
    before = tree(folder)
    result = cli("test", folder, "--bless", "--plant", "drop-release", "--json")
    assert (result.code, statuses(result)[AFTER], tree(folder)) == (1, "refused", before)
    assert cli("test", folder, "--bless", "--plant", "drop-release", "--allow-faults").code == 0
    (folder / "a.ori").write_text(PROGRAM.replace("greeting", "farewell"))
    assert cli("test", folder, "--bless", "--plant", "drop-release").code == 0


def test_bulk_blessing_refuses_a_planted_fault_that_the_checker_cannot_see(cli, tmp_path):
    corpus = shutil.copytree(CORPUS, tmp_path / "corpus")
    before = tree(corpus)
    result = cli("test", corpus, "accumulator", "--bless", "--plant", "swap-branch@tail_calls", "--json")
    assert (result.code, "refused" in statuses(result).values(), tree(corpus)) == (1, True, before)


def test_one_engine_never_blesses_anothers_baselines(cli, folder, write, toolchain):
    assert (folder / "arctui.toml").read_text() == 'baselines_by = "builtin"\nengine = "builtin"\n'
    before = tree(folder)
    assert (cli("test", folder, "--bless", "--ori", toolchain.ori).code, tree(folder)) == (2, before)
    write("corpus/theirs/a.main.lowered.arc", LOWERED)
    assert cli("test", write("corpus/theirs/a.ori", PROGRAM).parent, "--bless").code == 2
    write("corpus/arctui.toml", 'engine = "builtin"')
    assert "belong to the ori engine" in cli("test", folder, "--bless").err


def test_upstreams_corpus_is_safe_from_the_builtin_engine(cli, corpus, tmp_path):
    copy = shutil.copytree(corpus / "ori/snapshots", tmp_path / "copy", copy_function=shutil.copyfile)
    before = tree(copy)
    assert (cli("test", copy, "--bless", "--engine", "builtin").code, tree(copy)) == (2, before)
    assert "--engine" in cli("test", copy).err


def test_the_real_harness_runs_once_and_old_actuals_are_ignored(cli, toolchain, write):
    for name, text in (("a", PROGRAM), ("b", PROGRAM + "SYNTAX ERROR")):
        (toolchain.corpus / f"{name}.ori").write_text(text)
    write(f"checkout/compiler/oric/target/test-harness/{toolchain.corpus}/a.old.lowered.arc", LOWERED)
    result = cli("test", toolchain.corpus, "--bless", "--json")
    assert statuses(result) == {"a.main.lowered.arc": "blessed", AFTER: "blessed"}
    assert (toolchain.corpus / AFTER).read_bytes() == FINAL.encode()
    assert "front-end error" in result.json["errors"][0]
    assert [call["args"][0] for call in toolchain.calls] == ["cargo"]


def test_actual_files_from_ci(cli, write):
    for part, text in (("x", FINAL), ("y", LEAKY)):
        root = write(f"corpus/{part}/a.ori", PROGRAM).parent.parent
        write(f"corpus/{part}/{AFTER}", FINAL)
        write(f"ci/target/test-harness/ci/corpus/{part}/a.main.lowered.arc", LOWERED)
        write(f"ci/target/test-harness/ci/corpus/{part}/{AFTER}", text)
    result = cli("test", root, "--actual", root.parent / "ci", "--bless", "--json")
    assert [snapshot["status"] for snapshot in result.json["snapshots"]] == ["blessed", "passed", "blessed", "refused"]


def pending(folder):
    results = Corpus(Target(folder, Options())).run(Job())
    return [snapshot for result in results for snapshot in result.snapshots if snapshot.status != "passed"]


def test_nothing_is_written_over_a_change_or_through_a_link(folder, write, monkeypatch):
    (folder / AFTER).write_text(LEAKY)
    (shown,), (again,) = pending(folder), pending(folder)
    with monkeypatch.context() as full_disk:
        full_disk.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        with pytest.raises(ArctuiError, match="No space"):
            Blesser(folder, "builtin").bless(shown)
    assert (folder / AFTER).read_text() == LEAKY
    Blesser(folder, "builtin").bless(shown)
    with pytest.raises(Conflict):
        Blesser(folder, "builtin").bless(again)
    (folder / AFTER).unlink()
    (folder / AFTER).symlink_to(outside := write("outside.arc", LEAKY))
    with pytest.raises(ArctuiError, match="outside the corpus"):
        Blesser(folder, "builtin").bless(pending(folder)[0])
    assert outside.read_text() == LEAKY


def review(folder, **options):
    return lambda: Review(Corpus(Target(folder, Options(**options))))


async def test_review_keys_and_undo_after_a_restart(folder, write):
    for name in "ab":
        write(f"corpus/{name}.ori", PROGRAM.replace("greeting", "farewell"))
    write("corpus/gone.main.lowered.arc", LOWERED)
    before = tree(folder)
    async with drive(review(folder)) as ui:
        await ui.press("r", "s", "V")
        assert "+++ actual" in ui.text
        await ui.press("a", "A")
        assert [item.decision or "" for item in ui.screen.session.queue.items] == [
            "rejected",
            "skipped",
            "blessed",
            "blessed",
            "",
        ]
        await ui.press("a", "n")
        assert (folder / "gone.main.lowered.arc").exists()
        await ui.press("a", "y")
        assert "2 blessed, 1 deleted" in summary_lines(ui.screen.session.queue.results, [])[0].text
    async with drive(review(folder)) as ui:
        await ui.press("Z", "y", "Z", "y", "Z", "y")
        assert len(ui.screen.session.queue.items) == 5
    assert tree(folder) == before


async def test_a_fault_needs_its_own_confirmation(folder):
    before = tree(folder)
    async with drive(review(folder, plant="drop-release")) as ui:
        assert "clean → fault" in ui.text
        await ui.press("A", "a", "a")
        assert tree(folder) == before
        await ui.press("a", "y", "P")
        assert "RcDec" not in (folder / AFTER).read_text()
        assert "Passes" in ui.text


async def test_renumbered_snapshots_and_a_conflict(folder):
    text = (folder / AFTER).read_text()
    (folder / AFTER).write_text(text.replace("%0", "%9"))
    (other := folder / AFTER.replace("a.", "b.", 1)).write_text(LEAKY)
    async with drive(review(folder)) as ui:
        await ui.press("number_sign")
        assert ((folder / AFTER).read_text(), other.read_text()) == (text, LEAKY)
        other.write_text(LOWERED)
        await ui.press("a")
        assert (other.read_text(), ui.screen.session.queue.current.expected) == (LOWERED, LOWERED.encode())


async def test_blessing_from_the_stepper(folder):
    text = (folder / AFTER).read_text()
    (folder / AFTER).write_text(LEAKY)
    async with drive(stepper(folder / "a.ori")) as ui:
        await ui.press("a", "a")
    assert (folder / AFTER).read_text() == text
