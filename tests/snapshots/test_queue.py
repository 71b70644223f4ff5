import os
import shutil

import pytest

from arctui.engines.protocol import Options
from arctui.snapshots import bless, journal
from arctui.snapshots.bless import Conflict
from arctui.snapshots.model import Decision
from arctui.snapshots.queue import ReviewQueue
from arctui.snapshots.runner import Corpus
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.corpora import edited_corpus, pending
from tests.helpers import tree
from tests.samples import (
    AFTER,
    LEAKY,
    PROGRAM,
)


@pytest.fixture
def folder(cli, write):
    return edited_corpus(cli, write)


def reload(session):
    session.take_results(list(session.corpus.run(Job())))
    return session


def opened(folder):
    return reload(ReviewQueue(Corpus(Target(folder, Options()))))


def decisions(session):
    return [item.decision or "" for item in session.items]


def test_undo_takes_back_a_rejection_and_never_an_earlier_blessing(folder):
    before, session = tree(folder), opened(folder)
    session.set_aside(Decision.REJECTED, [session.current])
    session.set_aside(Decision.SKIPPED, session.undecided)
    assert session.undo().name == "the skipping of 5 snapshots"
    assert session.undo().name == "the rejection of a.main.lowered.arc"
    assert (session.undo(), decisions(session), tree(folder)) == (None, [""] * 6, before)
    session.redo()
    assert decisions(session) == ["rejected", "", "", "", "", ""]


def test_undo_and_redo_of_a_batch_survive_a_reload(folder):
    before, session = tree(folder), opened(folder)
    session.bless_all(session.items, Job())
    blessed = tree(folder)
    reload(session).undo()
    assert (tree(folder), decisions(session)) == (before, [""] * 6)
    reload(session).redo()
    assert (tree(folder), decisions(session), session.finish(Job())) == (blessed, ["blessed"] * 6, 0)


def test_a_new_decision_ends_what_can_be_redone(folder):
    session = opened(folder)
    session.bless(session.current)
    session.undo()
    session.set_aside(Decision.SKIPPED, [session.current])
    assert session.redo() is None


def test_redo_never_blesses_for_a_source_that_was_edited(folder):
    session = opened(folder)
    session.bless(session.current)
    session.undo()
    (folder / "a.ori").write_text(PROGRAM)
    before = tree(folder)
    with pytest.raises(Conflict, match=r"a\.ori has changed"):
        session.redo()
    assert tree(folder) == before


def test_one_review_never_undoes_anothers_decision(folder):
    one, other = opened(folder), opened(folder)
    other.bless_all(other.items, Job())
    blessed = tree(folder)
    assert (one.undo(), tree(folder)) == (None, blessed)
    one.revert(next(one.earlier_batches()))
    assert other.finish(Job()) == 1
    one.undo()
    assert (tree(folder), one.finish(Job())) == (blessed, 0)


def test_a_batch_comes_back_whole_or_not_at_all(folder):
    session = opened(folder)
    session.set_aside(Decision.SKIPPED, [session.current])
    session.bless_all(session.items, Job())
    (folder / "b.main.lowered.arc").write_text(LEAKY)
    edited = tree(folder)
    with pytest.raises(Conflict, match=r"b\.main\.lowered\.arc has changed"):
        session.undo()
    assert (tree(folder), session.finish(Job())) == (edited, 1)
    assert "skipping" in session.undo().name


def test_a_blessing_that_was_edited_since_is_not_offered_for_undoing(folder):
    session = opened(folder)
    session.bless_all(session.items, Job())
    assert len(list(opened(folder).earlier_batches())) == 1
    (folder / "b.main.lowered.arc").write_text(LEAKY)
    assert list(opened(folder).earlier_batches()) == []


def test_undo_keeps_an_edit_that_is_made_while_it_runs(folder, monkeypatch):
    session = opened(folder)
    session.bless_all(session.items, Job())
    blessed, write_atomic = tree(folder), bless.write_atomic

    def editing_another(path, content):
        write_atomic(path, content)
        if path == folder / "a.main.lowered.arc":
            (folder / "b.main.lowered.arc").write_text(LEAKY)

    monkeypatch.setattr(bless, "write_atomic", editing_another)
    with pytest.raises(Conflict, match=r"b\.main\.lowered\.arc has changed"):
        session.undo()
    assert tree(folder) == blessed | {"b.main.lowered.arc": LEAKY.encode()}


def test_a_write_that_fails_halfway_is_rolled_back(folder, monkeypatch):
    session = opened(folder)
    session.bless_all(session.items, Job())
    blessed, write_atomic = tree(folder), bless.write_atomic

    def failing(path, content):
        if path.name.startswith("b."):
            raise ArctuiError("No space left on device")
        write_atomic(path, content)

    with monkeypatch.context() as full_disk:
        full_disk.setattr(bless, "write_atomic", failing)
        with pytest.raises(ArctuiError, match="No space"):
            session.undo()
    assert tree(folder) == blessed
    assert session.undo().name == "the blessing of 6 snapshots"


def test_what_no_longer_applies_never_blocks_older_blessings(folder):
    session = opened(folder)
    for item in session.items[0], session.items[2], session.items[4]:
        session.bless(item)
    shutil.rmtree(folder / "deep")
    session.items[2].path.write_bytes(session.items[2].expected)
    (session.blesser.journal.folder / "batch-99999999999999999999.json").write_text("{")
    assert [[change.path for change in batch.changes] for batch in opened(folder).earlier_batches()] == [
        [b"a.main.lowered.arc"]
    ]


def test_the_exit_code_sees_edits_and_an_unfinished_run(folder, write):
    session = opened(folder)
    session.bless_all(session.items, Job())
    assert session.finish(Job()) == 0
    write("corpus/new.ori", PROGRAM)
    assert session.finish(Job()) == 1
    assert ReviewQueue(session.corpus).finish(Job()) == 3


def test_the_journal_is_pruned(folder, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BATCHES", 3)
    for item in pending(folder):
        blesser = bless.Blesser(folder, "builtin")
        blesser.bless(item)
    assert [batch.changes[0].path[:6] for batch in blesser.journal.batches()] == [b"deep/c", b"deep/c", b"b.main"]


def test_only_an_old_journal_of_a_corpus_that_is_gone_is_removed(folder, cli, write):
    journals = {}
    for name in ("gone", "kept", "recent"):
        root = write(f"{name}/a.ori", PROGRAM).parent
        cli("test", root, "--bless")
        journals[name] = journal.Journal(root).folder
    for name in ("gone", "kept"):
        os.utime(journals[name], (0, 0))
    for name in ("gone", "recent"):
        shutil.rmtree(folder.with_name(name))
    cli("test", folder, "--bless")
    assert [name for name, path in journals.items() if path.exists()] == ["kept", "recent"]


def test_blessing_notices_an_edited_source(folder):
    before, shown = tree(folder), pending(folder)[0]
    (folder / "a.ori").write_text(PROGRAM)
    with pytest.raises(Conflict, match=r"a\.ori changed"):
        bless.Blesser(folder, "builtin").bless(shown)
    assert shown.path.read_bytes() == before[shown.path.name]


def test_an_old_fault_does_not_excuse_a_new_one(cli, write):
    two = LEAKY.replace("    Return", '    %2: str [FatVal] = "another string, too long to be inline"\n    Return')
    root = write("corpus/a.ori", PROGRAM).parent
    write(f"corpus/{AFTER}", LEAKY)
    write("ci/a.main.lowered.arc", LEAKY)
    actual = write(f"ci/{AFTER}", two).parent
    result = cli("test", root, "--actual", actual, "--bless", "--json")
    assert [(found["status"], found["objections"]) for found in result.json["snapshots"][1:]] == [
        ("refused", ["leak: %2 is still held at Return"])
    ]
