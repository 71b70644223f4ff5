"""Snapshot review: a queue of changed, new and stale snapshots, decided one key at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.engines.protocol import Options
from arctui.report import snapshots as report
from arctui.report.side_by_side import Marks
from arctui.report.steps import Place, change_lines
from arctui.report.styled import LazyLines, Line, Span, first_lines, line, paragraph
from arctui.sessions.review import BulkResult, Decision, ReviewSession
from arctui.snapshots.bless import Conflict
from arctui.snapshots.journal import Batch
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.snapshots.runner import Corpus
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.text import plural
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.actions import action_for, bindings
from arctui.tui.diff_view import DiffView
from arctui.tui.pane import Pane
from arctui.tui.tabs import Tabs
from arctui.tui.workbench import Workbench

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_DETAIL_ROWS = 200
_READING_SECONDS = 0.05


class Review(Workbench):
    AUTO_FOCUS = "#after"
    BINDINGS = bindings(
        *("bless", "reject", "skip", "bless_all", "reject_all", "skip_all", "bless_renumbered"),
        *("undo", "redo", "undo_earlier", "forward", "backward", "jump_back", "next_item", "previous_item"),
        *("filter", "fault", "next_tab", "raw", "layout", "pipeline", "dual"),
    )
    HINTS = {
        "bless": "bless",
        "reject": "reject",
        "skip": "skip",
        "bless_all reject_all skip_all": "all",
        "undo": "undo",
        "redo": "redo",
        "backward forward": "item",
        "filter": "filter",
        "raw": "raw diff",
        "pipeline": "pipeline",
        "bless_renumbered": "bless renumbered",
    }
    DEFAULT_CSS = """
    Review #queue { width: 46; }
    Review #details { height: 25%; min-height: 5; }
    Review.narrow #body { layout: vertical; }
    Review.narrow #queue { width: 1fr; height: 5; }
    """

    def __init__(self, corpus: Corpus, *, watch: bool = False) -> None:
        super().__init__()
        self.corpus, self._watch = corpus, watch
        self.session = ReviewSession(corpus)
        self._raw = False
        self.queue, self.view, self.details = Pane("queue"), DiffView(), Tabs("details", "Verdict", "Errors")

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(self.queue, Vertical(self.view, self.details), id="body")

    def on_mount(self) -> None:
        if self._watch:
            self.attempt(lambda: self.watch_files(self.corpus.inputs))
        self.action_reload()

    def action_reload(self) -> None:
        first = not self.session.results

        def task(job: Job) -> list[ProgramResult]:
            job.progress("testing")
            results: list[ProgramResult] = []
            waiting = first
            for result in self.corpus.run(job):
                results.append(result)
                if waiting and any(snapshot.status != "passed" for snapshot in result.snapshots):
                    # There is something to decide already, however long the rest takes.
                    self.post_and_wait(job, partial(self._arrived, list(results), complete=False))
                    waiting = False
            return results

        self.work("load", task, partial(self._arrived, complete=True), self.fail_or_complain if first else None)

    def _arrived(self, results: list[ProgramResult], *, complete: bool) -> None:
        self.session.take_results(results, complete=complete)
        self.update()

    @property
    def items(self) -> list[Snapshot]:
        return self.session.items

    @property
    def current(self) -> Snapshot | None:
        return self.session.current

    def heading(self) -> list[Span]:
        spans = [
            ("review ", "muted"),
            (self.corpus.root.name or str(self.corpus.root), "strong"),
            (f"  {len(self.session.undecided):,} to decide", "accent"),
        ]
        if broken := sum(bool(result.errors) for result in self.session.results):
            spans.append((f"  {plural(broken, 'program')} with errors", "fault"))
        if self.corpus.unread:
            spans.append((f"  {len(self.corpus.unread):,} not read", "unverified"))
        return spans

    def origin(self) -> str:
        return self.corpus.origin.label if self.session.results else ""

    def command(self) -> str:
        return self.corpus.command("review")

    def options(self) -> Options:
        return self.corpus.target.options

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.pages import snapshots_page

        return snapshots_page(self.session.results, self.corpus, f"review {self.corpus.root}", self.command())

    def location(self) -> tuple[Path, int] | None:
        return (self.current.program.source, 1) if self.current else None

    # Drawing

    def _queue_line(self, at: int) -> Line:
        item = self.items[at]
        glyph, role = report.MARKS[report.state_of(item)]
        name = item.path.name.removesuffix(".arc").removesuffix(".after")
        return line((f"{glyph} ", role), name, (f" {report.state_of(item)}", f"right {role}"))

    def draw(self) -> None:
        session = self.session
        self.set_class(self.narrow, "narrow")
        title = [("Queue", "label")]
        if self.items:
            title.append((f" {session.index + 1}/{len(self.items)}", "muted"))
        if session.name_filter:
            title.append((f" /{session.name_filter}", "accent"))
        self.queue.set_title(*title)
        self.queue.show(LazyLines(len(self.items), self._queue_line), session.index)
        self.details.draw_tabs()
        item = self.current
        if not self.changed(
            "item", item, self._raw, self.narrow, self.view.prefer_unified, self.details.tab, session.results
        ):
            return
        if item:
            self._draw_item(item)
            self.set_timer(_READING_SECONDS, self._prepare_next)
        else:
            self.view.show_text([line((self._why_empty(), "muted"))], "")
        self.details.show(
            self._verdict_lines(item) if item and self.details.tab == "Verdict" else self._error_lines(), 0
        )

    def _why_empty(self) -> str:
        if self.session.name_filter:
            return f"No match; {self.key_for('filter')} changes the filter."
        if not self.session.results:
            return "Nothing has been tested yet."
        return (
            f"Nothing to review. {self.key_for('undo_earlier')} lists earlier blessings; {self.key_for('quit')} quits."
        )

    def _verdict_lines(self, item: Snapshot) -> list[Line]:
        lines = report.assessment_lines(item)
        for error in item.program.errors:
            if error not in item.broken_pins:
                lines += paragraph(error, "fault")
        if item.status == "changed" and item.step.changed:
            lines += first_lines(change_lines(item.step), _DETAIL_ROWS)
        return lines

    def _error_lines(self) -> list[Line]:
        results = self.session.results
        errors = [entry for result in results for error in result.errors for entry in paragraph(error, "fault")]
        return errors + report.summary_lines(results, self.corpus.unread) if results else []

    def _prepare_next(self) -> None:
        """Check and align the next item while this one is being read."""
        for item in self.items[self.session.index + 1 : self.session.index + 2]:
            _ = item.assessment, item.step.diff.rows

    def _draw_item(self, item: Snapshot) -> None:
        if self._raw:
            self.view.show_text(report.raw_diff(item), "text diff")
            return
        sides = (item.assessment.before, item.assessment.after)
        old, new = (
            Marks(faults={f.row: f.kind for f in findings or () if f.severity == "fault"}) for findings in sides
        )
        titles = [("baseline", "label")], [("actual", "label"), (f" @{item.function} at {item.phase}", "accent")]
        self.view.show(item.step, titles, (old, new), narrow=self.narrow)
        self.view.new.place(0)
        self.view.next_change(1, from_edge=True)

    # Moving

    def moved(self, pane: Pane) -> None:
        if pane is self.queue:
            self.session.go(self.queue.cursor)
            self.update()

    def chosen(self, pane: Pane) -> None:
        if pane.current and isinstance(pane.current.link, Place):
            self.view.reveal(pane.current.link)
        elif pane is self.view.new:
            self.say(f"Values are followed in the stepper; {self.key_for('pipeline')} opens it.", "muted")
        self.view.new.focus()

    def next_change(self, direction: int) -> None:
        if not self.view.next_change(direction):
            self.say("No more changes that way.", "muted")

    def action_forward(self) -> None:
        self.step_through(self.queue, 1, "snapshot")

    def action_backward(self) -> None:
        self.step_through(self.queue, -1, "snapshot")

    action_next_item = action_forward
    action_previous_item = action_jump_back = action_backward

    def action_filter(self) -> None:
        def apply(text: str) -> None:
            self.session.set_filter(text)
            self.changed("item")
            self.update()

        self.ask("Filter snapshots; the keys for all then take only these", apply, self.session.name_filter, apply)

    def action_fault(self) -> None:
        def task(job: Job) -> int | None:
            def has_fault(item: Snapshot) -> bool:
                job.check()
                return item.assessment.verdicts[1] == "fault"

            return self.session.find_next(has_fault)

        def done(index: int | None) -> None:
            if index is None:
                self.say("No snapshot here has a fault.", "clean")
                return
            self.session.go(index)
            self.update()
            fault = next(finding for finding in self.items[index].assessment.after or () if finding.severity == "fault")
            self.view.reveal(Place(after=fault.row))
            self.say(f"{fault.kind}: {fault.message}", "fault")

        if self._is_idle():
            self.work("fault", task, done)

    def action_next_tab(self) -> None:
        self.details.switch()
        self.update()

    def action_raw(self) -> None:
        if self._chosen():
            self._raw = not self._raw
            self.update()

    def action_layout(self) -> None:
        if self._chosen():
            self._raw = False
            self.view.toggle_layout(self.narrow)
            self.update()

    # Deciding

    def _chosen(self) -> Snapshot | None:
        if not self.current:
            self.say(self._why_empty(), "muted")
        return self.current

    def _undecided(self) -> Snapshot | None:
        item = self._chosen()
        if item and item.is_written:
            self.say(f"It is already {item.decision}; {self.key_for('undo')} takes back the last decision.")
            return None
        return item if "bless" not in self._jobs or self._is_idle() else None

    def _is_idle(self) -> bool:
        if self.busy:
            self.say("Wait for the work in progress to end first.")
        return not self.busy

    def _advance(self) -> None:
        more = self.session.advance()
        self.update()
        if not more:
            self.say(
                f"All decided. {self.key_for('quit')} quits, and {self.key_for('undo')} takes back the last decision."
            )

    def _reload_after(self, conflict: Conflict) -> None:
        self.action_reload()
        self.complain(conflict)

    def _write(self, item: Snapshot) -> None:
        try:
            self.session.bless(item)
            self._advance()
        except Conflict as conflict:
            self._reload_after(Conflict(f"{conflict}. It is being loaded again."))
        except ArctuiError as error:
            self.complain(error)

    def action_bless(self) -> None:
        if not (item := self._undecided()):
            return
        if item.status != "stale" and not item.assessment.objections:
            self._write(item)
            return
        question = (
            "Delete this stale baseline?" if item.status == "stale" else "Bless this, in spite of the objections below?"
        )
        lines = [line(str(item.path)), *report.assessment_lines(item)[1:], line()]
        lines.append(line(("y", "accent"), " does it; any other key does not."))
        self.sheet(question, lines, lambda key: self._write(item) if key == "y" else None)

    def _bless_many(self, wanted: Callable[[Snapshot], bool]) -> None:
        undecided = self.session.undecided

        def done(result: BulkResult) -> None:
            self.session.go(
                next((at for at, item in enumerate(self.items) if item.decision in ("", "refused")), self.session.index)
            )
            self.update()
            advice = ""
            if result.refused:
                advice = f"; {result.refused:,} with a new fault or a broken expectation can only be blessed one by one"
            self.say(f"Blessed {result.blessed:,}{advice}.", "fault" if result.refused else "clean")
            if result.errors:
                self._reload_after(Conflict("\n".join(map(str, result.errors))))

        if self._is_idle():
            self.work("bless", lambda job: self.session.bless_all(list(filter(wanted, undecided)), job), done)

    def action_bless_all(self) -> None:
        self._bless_many(lambda _: True)

    def action_bless_renumbered(self) -> None:
        self._bless_many(lambda item: item.only_renumbered)

    def _set_aside(self, word: str) -> None:
        if item := self._undecided():
            self.session.set_aside(word, [item])
            self._advance()

    def _set_all_aside(self, word: str) -> None:
        if self._is_idle():
            self.session.set_aside(word, self.session.undecided)
            self._advance()

    def action_reject(self) -> None:
        self._set_aside("rejected")

    def action_skip(self) -> None:
        self._set_aside("skipped")

    def action_reject_all(self) -> None:
        self._set_all_aside("rejected")

    def action_skip_all(self) -> None:
        self._set_all_aside("skipped")

    # Taking back

    def _change_history(self, change: Callable[[], Decision | None], verb: str, otherwise: str) -> None:
        if not self._is_idle():
            return
        try:
            decision = change()
        except Conflict as conflict:
            self._reload_after(conflict)
            return
        except ArctuiError as error:
            self.complain(error)
            return
        self.update()
        if decision and not self.session.is_in_view(decision):
            self.action_reload()
        self.say(f"{verb} {decision.name}." if decision else otherwise)

    def action_undo(self) -> None:
        nothing = f"This review has no decision to take back; {self.key_for('undo_earlier')} lists earlier blessings."
        self._change_history(self.session.undo, "Took back", nothing)

    def action_redo(self) -> None:
        self._change_history(self.session.redo, "Made again:", "There is nothing to make again.")

    def action_undo_earlier(self) -> None:
        if self._is_idle():
            self.attempt(lambda: self._offer_next(self.session.earlier_batches()))

    def _offer_next(self, batches: Iterator[Batch]) -> None:
        def answered(batch: Batch, key: str | None) -> None:
            if key == "y":
                self._change_history(partial(self.session.revert, batch), "Made", "")
            elif action_for(key or "", self.app.config.keys) == "undo_earlier":
                self._offer_next(batches)

        def ask(batch: Batch | None) -> None:
            if not batch:
                self.say("No earlier blessing can be taken back.")
                return
            keys = line(
                ("y", "accent"),
                " does it; ",
                (self.key_for("undo_earlier"), "accent"),
                " shows an older one; any other key does not.",
            )
            self.sheet(
                "Take back this earlier blessing?", [keys, line(), *report.batch_lines(batch)], partial(answered, batch)
            )

        self.work("earlier", lambda _: next(batches, None), ask)

    # Other screens

    def _program(self) -> Snapshot | None:
        if self.current and self.current.program.text is not None:
            return self.current
        self.say("There is no program here to open.")
        return None

    def action_pipeline(self) -> None:
        from arctui.tui.stepper import Stepper

        if item := self._program():
            target = Target(item.program.source, self.options())
            loaded = item.program.as_comparison(self.corpus.origin) if self.corpus.actual else None
            function, phase = (None, None) if item.status == "stale" else (item.function, item.phase)
            self.app.push_screen(Stepper(Request(target), loaded, function=function, phase=phase))

    def action_dual(self) -> None:
        from arctui.dual.runner import DualRequest
        from arctui.tui.replay import ReplayScreen

        if item := self._program():
            self.app.push_screen(ReplayScreen(DualRequest(Target(item.program.source, self.options()))))
