"""Snapshot review: a queue of changed, new and stale snapshots, decided one key at a time."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.report import snapshots as report
from arctui.report.side_by_side import Marks
from arctui.report.steps import Place, change_lines
from arctui.report.styled import LazyLines, Line, Span, line, paragraph
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.snapshots.runner import Corpus
from arctui.sources.request import Request
from arctui.sources.target import Target
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.text import plural
from arctui.tui.actions import bindings
from arctui.tui.diff_view import DiffView
from arctui.tui.pane import Pane
from arctui.tui.workbench import Workbench

if TYPE_CHECKING:
    from arctui.report.html.page import Page
    from arctui.snapshots.bless import Blesser

_WRITTEN = ("blessed", "deleted")
_DETAIL_ROWS = 200
_READING_SECONDS = 0.05


class Review(Workbench):
    AUTO_FOCUS = "#after"
    BINDINGS = bindings(
        *("bless", "reject", "skip", "bless_all", "reject_all", "skip_all", "bless_renumbered", "undo"),
        *("forward", "backward", "jump_back", "next_item", "previous_item", "raw", "layout", "pipeline"),
    )
    HINTS = {
        "bless": "bless",
        "reject": "reject",
        "skip": "skip",
        "bless_all reject_all skip_all": "all",
        "undo": "undo",
        "backward forward": "item",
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

    def __init__(self, corpus: Corpus, *, allow_faults: bool = False, watch: bool = False) -> None:
        super().__init__()
        self.corpus, self._allow_faults, self._watch = corpus, allow_faults, watch
        self.results: list[ProgramResult] = []
        self.items: list[Snapshot] = []
        self.index = 0
        self._raw = False
        self.queue, self.view, self.details = Pane("queue"), DiffView(), Pane("details", "Verdict", always_marked=False)

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(self.queue, Vertical(self.view, self.details), id="body")

    def on_mount(self) -> None:
        self.app.parting_lines = lambda: report.summary_lines(self.results) if self.results else []
        self.action_reload(first=True)

    def action_reload(self, first: bool = False) -> None:
        decided = {(item.path, item.expected, item.actual): item.decision for item in self.items if item.decision}
        written = {item.path: item for item in self.items if item.decision in _WRITTEN}
        shown = self.current.path if self.current else None

        def task(job: Job) -> list[ProgramResult]:
            job.progress("testing")
            results: list[ProgramResult] = []
            for result in self.corpus.run(job):
                results.append(result)
                if first and not self.items and any(snapshot.status != "passed" for snapshot in result.snapshots):
                    # There is something to decide already, however long the rest takes.
                    self.post_and_wait(job, partial(self._arrived, list(results)))
            return results

        def done(results: list[ProgramResult]) -> None:
            for result in results if not first else ():
                for at, snapshot in enumerate(result.snapshots):
                    old = written.get(snapshot.path)
                    if old and snapshot.status == "passed" and old.actual == snapshot.actual:
                        old.program, result.snapshots[at] = result, old
                    elif (decision := decided.get((snapshot.path, snapshot.expected, snapshot.actual))) not in (
                        None,
                        *_WRITTEN,
                    ):
                        snapshot.decision = decision or ""
            self._arrived(results, shown)
            if first and self._watch:
                self.watch_files(self.corpus.inputs)

        self.work("load", task, done, self.fail_or_complain if first else None)

    def _arrived(self, results: list[ProgramResult], shown: object = None) -> None:
        self.results = results
        self.items = [snapshot for result in results for snapshot in result.snapshots if snapshot.status != "passed"]
        self.index = next(
            (at for at, item in enumerate(self.items) if item.path == shown),
            min(self.index, max(0, len(self.items) - 1)),
        )
        self.update()

    @property
    def current(self) -> Snapshot | None:
        return self.items[self.index] if self.items else None

    def heading(self) -> list[Span]:
        left = sum(not item.decision for item in self.items)
        spans = [
            ("review ", "muted"),
            (self.corpus.root.name or str(self.corpus.root), "strong"),
            (f"  {left:,} to decide", "accent"),
        ]
        broken = sum(bool(result.errors) for result in self.results)
        return [*spans, (f"  {plural(broken, 'program')} with errors" * bool(broken), "fault")]

    def origin(self) -> str:
        return self.corpus.origin.label if self.results else ""

    def command(self) -> str:
        return self.corpus.command("review")

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.pages import snapshots_page

        return snapshots_page(self.results, self.corpus.origin, f"review {self.corpus.root}", self.command())

    def location(self) -> tuple[Path, int] | None:
        return (self.current.program.source, 1) if self.current else None

    def _queue_line(self, at: int) -> Line:
        item = self.items[at]
        glyph, role = report.MARKS[report.state_of(item)]
        return line(
            (f"{glyph} ", role),
            item.path.name.removesuffix(".arc").removesuffix(".after"),
            (f" {report.state_of(item)}", f"right {role}"),
        )

    def draw(self) -> None:
        self.set_class(self.narrow, "narrow")
        self.queue.set_title(("Queue", "label"), (f" {self.index + 1}/{len(self.items)}" * bool(self.items), "muted"))
        self.queue.show(LazyLines(len(self.items), self._queue_line), self.index)
        errors = [entry for result in self.results for error in result.errors for entry in paragraph(error, "fault")]
        if not (item := self.current):
            nothing = (
                f"Nothing to review. {self.key_for('undo')} takes back the last blessing; {self.key_for('quit')} quits."
            )
            self.view.show_text([line((nothing, "muted"))] * bool(self.results), "")
            self.details.show(errors or (report.summary_lines(self.results) if self.results else []))
        elif self.changed("item", item, self._raw, self.narrow, self.view.prefer_unified, len(errors)):
            self._draw_item(item)
            changes = (
                islice(change_lines(item.step), _DETAIL_ROWS) if item.status == "changed" and item.step.changed else ()
            )
            self.details.show([*report.assessment_lines(item), *changes, *errors], 0)
            self.set_timer(_READING_SECONDS, self._prepare_next)

    def _prepare_next(self) -> None:
        """Check and align the next item while this one is being read."""
        for item in self.items[self.index + 1 : self.index + 2]:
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

    def moved(self, pane: Pane) -> None:
        if pane is self.queue:
            self._go(self.queue.cursor)

    def chosen(self, pane: Pane) -> None:
        if pane.current and isinstance(pane.current.link, Place):
            self.view.reveal(pane.current.link)
        self.view.new.focus()

    def next_change(self, direction: int) -> None:
        if not self.view.next_change(direction):
            self.say("No more changes that way.", "muted")

    def _go(self, index: int) -> None:
        self.index = max(0, min(index, len(self.items) - 1))
        self.update()

    def _advance(self) -> None:
        order = [*range(self.index + 1, len(self.items)), *range(self.index + 1)]
        if (following := next((at for at in order if not self.items[at].decision), None)) is not None:
            self._go(following)
        else:
            self.update()
            self.say(
                f"All decided. {self.key_for('quit')} quits, and {self.key_for('undo')} takes back the last blessing."
            )

    def action_forward(self) -> None:
        self._go(self.index + 1)

    def action_backward(self) -> None:
        self._go(self.index - 1)

    action_next_item = action_forward
    action_previous_item = action_jump_back = action_backward

    def action_raw(self) -> None:
        self._raw = not self._raw
        self.update()

    def action_layout(self) -> None:
        self.view.toggle_layout(self.narrow)
        self.update()

    @cached_property
    def _blesser(self) -> "Blesser":
        from arctui.snapshots.bless import Blesser

        return Blesser(self.corpus.root, self.corpus.origin.engine)

    def _write(self, item: Snapshot) -> None:
        from arctui.snapshots.bless import Conflict

        try:
            self._blesser.bless(item)
            self._advance()
        except Conflict as conflict:
            self.action_reload()
            self.say(f"{conflict}. It is being loaded again.", "fault")
        except ArctuiError as error:
            self.complain(error)

    def action_bless(self) -> None:
        if not (item := self.current):
            return
        if item.decision in _WRITTEN:
            self.say(f"It is already {item.decision}; {self.key_for('undo')} takes that back.")
        elif item.status == "stale" or item.assessment.objections:
            question = (
                "Delete this stale baseline?"
                if item.status == "stale"
                else "Bless this, in spite of the objections below?"
            )
            lines = [
                line(str(item.path)),
                *report.assessment_lines(item)[1:],
                line(),
                line(("y", "accent"), " does it; any other key does not."),
            ]
            self.sheet(question, lines, lambda key: self._write(item) if key == "y" else None)
        else:
            self._write(item)

    def _bless_many(self, items: list[Snapshot]) -> None:
        def task(job: Job) -> list[ArctuiError]:
            def announced() -> Iterator[Snapshot]:
                for done, item in enumerate(items):
                    job.progress(f"blessing {done}/{len(items)}")
                    yield item

            self._blesser.require_ownership(item.path.parent for item in items)
            return self._blesser.bless_all(announced(), allow_faults=self._allow_faults)

        def done(errors: list[ArctuiError]) -> None:
            blessed, refused = (sum(item.decision == word for item in items) for word in ("blessed", "refused"))
            self._go(next((at for at, item in enumerate(self.items) if item.decision in ("", "refused")), self.index))
            advice = f"; {refused:,} with a new fault or a broken expectation can only be blessed one by one" * bool(
                refused
            )
            self.say(f"Blessed {blessed:,}{advice}.", "fault" if refused else "clean")
            if errors:
                self.action_reload()
                self.complain(ArctuiError("\n".join(map(str, errors))))

        if self.busy:
            self.say("Wait for the work in progress to end first.")
        else:
            self.work("bless", task, done)

    def action_bless_all(self) -> None:
        self._bless_many([item for item in self.items if not item.decision])

    def action_bless_renumbered(self) -> None:
        self._bless_many([item for item in self.items if not item.decision and item.only_renumbered])

    def _decide(self, decision: str, items: list[Snapshot]) -> None:
        for item in items:
            item.decision = item.decision if item.decision in _WRITTEN else decision
        if items:
            self._advance()

    def action_reject(self) -> None:
        self._decide("rejected", self.items[self.index : self.index + 1])

    def action_skip(self) -> None:
        self._decide("skipped", self.items[self.index : self.index + 1])

    def action_reject_all(self) -> None:
        self._decide("rejected", [item for item in self.items if not item.decision])

    def action_skip_all(self) -> None:
        self._decide("skipped", [item for item in self.items if not item.decision])

    def action_undo(self) -> None:
        def undo() -> None:
            restored = {path.resolve() for path in self._blesser.undo()}
            known = [
                at
                for at, item in enumerate(self.items)
                if item.decision in _WRITTEN and item.path.resolve() in restored
            ]
            for at in known:
                self.items[at].decision = ""
            self._go(known[0] if known else self.index)
            if len(known) < len(restored):
                self.action_reload()
            self.say(f"Put back {plural(len(restored), 'baseline')}." if restored else "There is nothing to undo.")

        if self.results and not self.busy:
            self.attempt(undo)

    def action_pipeline(self) -> None:
        from arctui.tui.stepper import Stepper

        if not (item := self.current) or item.program.text is None:
            self.say("There is no program to step through.")
            return
        target = Target(item.program.source, self.corpus.target.options)
        loaded = item.program.as_comparison(self.corpus.origin) if self.corpus.actual else None
        place = (None, None) if item.status == "stale" else (item.function, item.phase)
        self.app.push_screen(Stepper(Request(target), loaded, function=place[0], phase=place[1]))
