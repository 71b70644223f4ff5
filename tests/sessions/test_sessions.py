"""Each screen's logic, with no terminal."""

import subprocess
import sys

import pytest

from arctui.census.request import CensusRequest
from arctui.dual.runner import DualRequest
from arctui.engines.protocol import Options
from arctui.sessions.census import CensusSession
from arctui.sessions.debugger import DebuggerSession
from arctui.sessions.home import HomeSession
from arctui.sessions.replay import ReplaySession
from arctui.sessions.review import ReviewSession
from arctui.sessions.routes import ToReplay, ToStepper
from arctui.sessions.session import Confirmation, NotReady, Question
from arctui.sessions.stepper import StepperSession
from arctui.sessions.views import Memo
from arctui.snapshots.model import Decision
from arctui.snapshots.runner import Corpus
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.targets.target import Target
from tests.helpers import SAMPLES, tree
from tests.samples import LEAKY, MERGE_PROGRAM, PROGRAM
from tests.standins import FINAL

PLANTED = Target(SAMPLES / "tour.ori", Options(plant="drop-release"))


def texts(pane):
    return [entry.text for entry in pane.lines]


def stepper(target=PLANTED, **place):
    request = Request(target)
    session = StepperSession(request, **place)
    comparison = session.load(request, Job())
    session.take(request, comparison)
    return session, session.check(comparison, Job())


def test_no_session_needs_textual():
    modules = ", ".join(
        f"arctui.sessions.{name}" for name in ("stepper", "review", "replay", "census", "debugger", "home")
    )
    assert (
        subprocess.run([sys.executable, "-c", f"import sys, {modules}; sys.exit('textual' in sys.modules)"]).returncode
        == 0
    )


def test_a_memo_keeps_one_result_for_each_function():
    memo, items = Memo(), [2, 1]
    first = memo(sorted, items)
    assert memo(list, "ab") is memo(list, "ab")
    assert memo(sorted, items) is first
    assert memo(sorted, [2, 1]) is not first


def test_the_stepper_opens_on_the_fault_unless_the_user_has_moved():
    session, verdicts = stepper()
    with pytest.raises(NotReady, match="Still checking"):
        session.next_fault()
    session.take_verdicts(verdicts)
    view = session.view(160)
    assert (session.walk.track.name, session.walk.step.phase) == ("visit", "realize_rc_reuse")
    assert texts(view.details)[0].startswith("✗ leak")
    assert (view.reveal.place.after, session.view(160).reveal) == (session.state.selected.row, None)
    moved, verdicts = stepper()
    moved.next_function(1)
    moved.take_verdicts(verdicts)
    assert moved.state.selected is None


def test_the_stepper_draws_again_only_what_changed():
    session, _ = stepper(function="visit", phase="realize_rc_reuse")
    before = session.view(160)
    session.move_to_row(3)
    after = session.view(160)
    assert (after.diff.new.lines, after.details.lines) == (before.diff.new.lines, before.details.lines)
    assert (before.diff.old is not None, session.view(80).diff.old) == (True, None)


def test_the_debugger_is_reached_through_a_question_and_opens_on_the_fault():
    session, _ = stepper(function="visit", phase="realize_rc_reuse")
    question = session.execute()
    assert isinstance(question, Question)
    route = question.answer("")
    debugger = DebuggerSession(route.request, route.origin, route.execution)
    debugger.take(debugger.record([], Job()))
    assert (debugger.time, debugger.watched) == (debugger.end, debugger.timeline.outcome.culprit)
    debugger.go_to_birth()
    code = debugger.view(120).code
    assert "Old harbour customs house" in code.lines[code.cursor].text
    debugger.toggle_breakpoint()
    born = debugger.time
    debugger.unselect()
    debugger.travel(0)
    debugger.run_on(1)
    assert debugger.time == born


def test_the_replay_plays_to_either_end_and_leads_to_the_cause():
    session = ReplaySession(DualRequest(PLANTED))
    assert session.view(120) is None
    session.take(session.perform(Job(), session.take))
    for direction, goal in ((-1, 0), (1, session.end)):
        session.toggle_play(direction)
        while session.playing:
            session.play_frame()
        assert session.time == goal
    route = session.step_through()
    assert (route.function, route.phase) == ("visit", "realize_rc_reuse")
    assert (session.view(120).llvm is not None, session.view(80).llvm) == (True, None)


def test_the_review_asks_before_it_blesses_a_fault(cli, write):
    root = write("corpus/a.ori", PROGRAM).parent
    cli("test", root, "--bless")
    before, session = tree(root), ReviewSession(Corpus(Target(root, Options(plant="drop-release"))))
    session.queue.take_results(session.test(Job(), lambda _: None))
    assert session.go_to_fault(session.find_fault(Job())).text.startswith("leak")
    confirmation = session.bless()
    assert (isinstance(confirmation, Confirmation), tree(root)) == (True, before)
    confirmation.confirmed()
    assert texts(session.view(120).queue) == ["✓ a.main.realize_rc_reuse blessed"]
    session.undo()
    assert (tree(root), session.view(120).outdated) == (before, False)


def test_the_census_walks_its_faults_and_is_not_green_before_its_end(write):
    write("corpus/good.arc", FINAL)
    write("corpus/leak.arc", LEAKY)
    root = write("corpus/static.arc", LEAKY.replace("@main", "@other")).parent
    session = CensusSession(CensusRequest(Target(root, Options())))
    assert session.exit_code() == 3
    session.take(session.run(Job(), lambda _: None), finished=True)
    visited = []
    for _ in range(3):
        session.next_fault()
        visited.append(session.subject.id)
    assert (visited, session.exit_code()) == (["static.arc", "leak.arc", "static.arc"], 0)
    assert session.choose().request.target.path == root / "static.arc"


def test_home_gives_the_engine_only_to_what_is_compiled(write):
    write("work/a.ori", PROGRAM)
    session = HomeSession(write("work/b.arc", FINAL).parent, Options("builtin", plant="drop-release"))
    session.take(session.search(Job()))
    session.set_filter("a.ori")
    assert (type(session.replay()), session.replay().target.options.plant) == (ToReplay, "drop-release")
    session.set_filter("b.arc")
    assert (type(session.open()), session.open().request.target.options) == (ToStepper, Options())


def review_that_is_still_testing(write, names):
    for name in names:
        root = write(f"corpus/{name}.ori", MERGE_PROGRAM).parent
    session, early = ReviewSession(Corpus(Target(root, Options()))), []
    results = session.test(Job(), early.extend)
    session.queue.take_results(early, complete=False)
    return session, results


@pytest.mark.parametrize("decide", [ReviewSession.bless, lambda session: session.set_aside(Decision.SKIPPED)])
def test_a_review_that_runs_ahead_of_its_tests_goes_on_when_they_end(write, decide):
    session, results = review_that_is_still_testing(write, "abc")
    while session.queue.undecided:
        reply = decide(session)
    assert reply.text == "The other programs are not tested yet."
    assert "more to decide" in session.take_results(results).text
    assert session.queue.current is session.queue.undecided[0]
    assert session.queue.current.program.source.name == "b.ori"


def test_a_review_is_all_decided_only_once_its_tests_have_ended(write):
    session, results = review_that_is_still_testing(write, "a")
    assert "All decided" not in session.set_all_aside(Decision.SKIPPED).text
    assert "All decided" in session.take_results(results).text


def test_the_end_of_the_tests_leaves_a_reader_on_the_same_snapshot(write):
    session, results = review_that_is_still_testing(write, "ab")
    session.bless()
    session.next_item(-1)
    shown = session.queue.current
    assert session.take_results(results) is None
    assert session.queue.current is shown
