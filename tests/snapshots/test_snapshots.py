import os
import shutil

import pytest

from arctui.ori.builtin.pipeline import Pass
from arctui.ori.directives import read_directives
from arctui.snapshots.bless import Blesser, Conflict
from arctui.support.errors import ArctuiError
from tests.corpora import blessed_corpus, pending
from tests.helpers import SAMPLES, tree
from tests.samples import (
    AFTER,
    DIRECTIVE,
    LEAKY,
    PROGRAM,
)
from tests.standins import FINAL, LOWERED

CORPUS = SAMPLES / "snapshots"


def statuses(result):
    return {os.path.basename(snapshot["path"]): snapshot["status"] for snapshot in result.json["snapshots"]}


@pytest.fixture
def folder(cli, write):
    return blessed_corpus(cli, write)


def test_our_corpus_passes(cli):
    result = cli("test", CORPUS, "--json")
    assert (result.code, result.json["errors"], set(statuses(result).values())) == (0, [], {"passed"})
    assert result.json["passed"] >= 22
    assert all(read_directives(path.read_text()).pins for path in CORPUS.rglob("*.ori"))


@pytest.mark.parametrize("phase", list(Pass)[1:])
def test_switching_a_pass_off_fails_the_corpus(cli, phase):
    assert cli("test", CORPUS, "--env", f"ORI_DISABLE_{phase.upper()}=1").code == 1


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
