"""The census walk: buckets, their cases, and the evidence."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.census.ledgers import Gap, dispose
from arctui.census.model import FAMILIES, Case, Census, family
from arctui.census.request import CensusRequest, load_older
from arctui.census.standing import Standing
from arctui.census.store import read_summary
from arctui.engines.protocol import Options
from arctui.ir.model import Function
from arctui.report import census as report
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane
from arctui.tui.tabs import Tabs
from arctui.tui.workbench import Workbench

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_REFRESH_SECONDS = 0.25
_SEEN_IN_A_RUN = ("false-admission", "false-admit", "divergence", "wrong-agreement", "timeout")


class CensusScreen(Workbench):
    AUTO_FOCUS = "#list"
    BINDINGS = bindings(
        "forward", "backward", "next_item", "previous_item", "filter", "next_tab", "pipeline", "dual", "fault"
    )
    HINTS = {
        "backward forward": "bucket",
        "select": "open",
        "filter": "filter",
        "next_tab": "tab",
        "pipeline": "stepper",
        "dual": "replay",
    }
    DEFAULT_CSS = """
    CensusScreen #buckets { width: 64; }
    CensusScreen.narrow #body { layout: vertical; }
    CensusScreen.narrow #buckets { width: 1fr; height: 7; }
    """

    def __init__(self, request: CensusRequest, *, watch: bool = False) -> None:
        super().__init__()
        self.request, self._watch = request, watch
        self.standing: Standing | None = None
        self.bucket = self.name_filter = ""
        self._finished = False
        self.buckets, self.preview = Pane("buckets", "Buckets"), Pane("preview", "Evidence", always_marked=False)
        self.entries = Tabs("list", "Cases", "Reach", "Provenance", "Summary")

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(self.buckets, Vertical(self.entries, self.preview), id="body")

    def on_mount(self) -> None:
        if self._watch:
            self.attempt(lambda: self.watch_files(self.request.target.inputs))
        self.action_reload()

    def action_reload(self) -> None:
        request = self.request

        def task(job: Job) -> Standing:
            shown = time.monotonic()

            def so_far(census: Census) -> Standing:
                return request.standing(replace(census, cases=list(census.cases), partial="still working"))

            def show(census: Census) -> None:
                nonlocal shown
                if time.monotonic() - shown > _REFRESH_SECONDS:
                    self.post(job, partial(self._arrived, so_far(census), False))
                    shown = time.monotonic()

            job.progress("starting")
            if request.recording:
                self.post_and_wait(job, partial(self._arrived, so_far(read_summary(request.recording)), False))
            return request.standing(
                request.census(job, show), load_older(request.against, job) if request.against else None
            )

        self.work("run", task, partial(self._arrived, finished=True), None if self.standing else self.fail_or_complain)

    def _arrived(self, standing: Standing, finished: bool) -> None:
        # Until the user picks one, the most dangerous bucket stays selected.
        if self.standing and self.bucket == next(iter(self._groups(self.standing)), ""):
            self.bucket = ""
        self.standing, self._finished = standing, finished
        self.update()

    def heading(self) -> list[Span]:
        spans = [("census ", "muted"), (self.request.target.path.name or str(self.request.target.path), "strong")]
        if standing := self.standing:
            spans.append((f"  n={len(standing.census.cases):,}" + "+" * (not self._finished), "accent"))
            if standing.census.unread:
                spans.append((f"  {len(standing.census.unread):,} not read; see Summary", "unverified"))
            spans += [(f"  {standing.progress.verdict}", "changed")] if standing.progress else []
        return spans

    def origin(self) -> str:
        return self.standing.census.origin.label if self.standing else ""

    def command(self) -> str:
        return self.request.command

    def options(self) -> Options:
        return self.request.target.options

    def not_ready(self) -> str:
        return "" if self.standing else "No case has been judged yet."

    def exit_code(self) -> int:
        """A census that was left before its end is never green."""
        code = self.standing.exit_code(checking=False) if self.standing else 0
        return code if code or self._finished else 3

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.pages import census_page

        title = f"census {self.request.target.path}"
        standing = self.standing
        if not standing:
            return None
        # The report lists what --check would, so its command has to check too.
        command = replace(self.request, check=self._is_checked(standing)).command
        return census_page(standing, self._problems(standing), title, command)

    def location(self) -> tuple[Path, int] | None:
        return (target.path, 1) if (target := self._open_subject()) else None

    @staticmethod
    def _is_checked(standing: Standing) -> bool:
        return bool(standing.baseline and standing.live and not standing.census.partial)

    def _problems(self, standing: Standing) -> list[str]:
        return standing.problems(checking=self._is_checked(standing))

    def _groups(self, standing: Standing) -> dict[str, list[Case]]:
        """The buckets, with the entries that only the baseline still has."""
        groups = dict(standing.buckets)
        for case in standing.stale:
            groups[case.bucket] = [case, *groups.get(case.bucket, ())]
        return groups

    def draw(self) -> None:
        self.set_class(self.narrow, "narrow")
        self.entries.draw_tabs()
        if not (standing := self.standing):
            return
        if self.changed("lists", standing, self.bucket, self.name_filter, self.entries.tab):
            groups = self._groups(standing)
            self.bucket = self.bucket if self.bucket in groups else next(iter(groups), "")
            largest = max(map(len, groups.values()), default=0)
            rows = [report.bucket_line(name, len(standing.buckets.get(name, ())), largest, 0) for name in groups]
            self.buckets.set_title(("Buckets", "label"), (f" /{self.name_filter}" * bool(self.name_filter), "accent"))
            self.buckets.show(rows, list(groups).index(self.bucket) if groups else 0)
            empty = [line(("Nothing here. A corpus is a folder of `.ori` programs or `.arc` files.", "muted"))]
            no_match = [line((f"No match; {self.key_for('filter')} changes the filter.", "muted"))]
            self.entries.show(
                self._entry_lines(standing, groups.get(self.bucket, []))
                or (no_match if self.name_filter else empty * self._finished)
            )
        self._draw_preview(standing)

    def _entry_lines(self, standing: Standing, cases: list[Case]) -> Sequence[Line]:
        tab, wanted = self.entries.tab, self.name_filter
        if tab == "Summary":
            problems = self._problems(standing)
            return [
                *(line(("✗ ", "fault"), text) for text in problems),
                *report.progress_lines(standing),
                *report.summary_lines(standing),
            ]
        if tab == "Reach":
            head = [report.reach_line(standing.figures)] if standing.figures else []
            gaps = [gap for gap in standing.gaps if wanted in gap.name]
            return LazyLines(
                len(head) + len(gaps),
                lambda at: head[at] if at < len(head) else report.gap_line(standing, gaps[at - len(head)]),
            )
        if tab == "Provenance":
            return report.provenance_lines(standing, wanted)
        listed = [case for case in cases if wanted in case.id]
        return LazyLines(
            len(listed), lambda at: line(report.case_mark(standing, listed[at]), listed[at].id, link=listed[at])
        )

    @property
    def _subject(self) -> Case | Gap | None:
        return self.entries.current.link if self.entries.current else None

    def _draw_preview(self, standing: Standing) -> None:
        subject = self._subject
        if not self.changed("preview", subject, standing):
            return
        if isinstance(subject, Case):
            meaning = "" if standing.census.foreign else FAMILIES.get(family(subject.bucket), "")
            head = line((subject.bucket, report.bucket_role(subject.bucket)), (f"  {meaning}", "muted"))
            self.preview.show_prose([head, *map(line, subject.evidence)], 0)
        elif isinstance(subject, Gap):
            invitation = f"{self.key_for('select')} writes its disposition."
            self.preview.show([line(report.disposition_of(standing, subject) or (invitation, "muted"))], 0)
            if subject.document:
                self.work("shade", partial(self._shade, subject), partial(self._show_shaded, subject))
        else:
            self.preview.show([])

    def _shade(self, gap: Gap, _job: Job) -> tuple[Function, set[int]] | None:
        from arctui.census.cases import unreached_rows

        return unreached_rows(self._target_for(gap.document), gap.function)

    def _show_shaded(self, gap: Gap, found: tuple[Function, set[int]] | None) -> None:
        from arctui.analysis.aliases import Aliases
        from arctui.report.side_by_side import Column

        if found and gap == self._subject:
            column = Column(Aliases(found[0]))
            column.marks.unreached = found[1]
            self.preview.show(column.lines(), min(found[1], default=0))

    def _target_for(self, document: str) -> Target:
        root: Path = self.request.folder.parent
        return self.request.target.document(root / document)

    def moved(self, pane: Pane) -> None:
        if pane is self.buckets and self.buckets.current:
            self.bucket, self.entries.cursor = self.buckets.current.link, 0
            self.entries.switch("Cases")
        self.update()

    def on_pane_clicked(self, event: Pane.Clicked) -> None:
        if event.pane is self.entries:
            self.entries.switch(event.word or self.entries.tab)
            self.update()

    def chosen(self, pane: Pane) -> None:
        subject = self._subject
        if pane is self.buckets:
            self.entries.focus()
        elif isinstance(subject, Gap) and self.standing:
            self._ask_disposition(self.standing, subject)
        elif isinstance(subject, Case):
            in_run = family(subject.bucket) in _SEEN_IN_A_RUN and subject.document.endswith(".ori")
            self.action_dual() if in_run else self.action_pipeline()

    def _ask_disposition(self, standing: Standing, gap: Gap) -> None:
        def save(text: str) -> None:
            dispose(self.request.folder, gap, text)
            fresh = self.request.standing(standing.census)
            fresh.progress = standing.progress
            self._arrived(fresh, self._finished)

        if self.request.recording:
            self.say("A recording is read-only; open the corpus to write dispositions.")
        else:
            self.ask(f"Why does nothing execute {gap.name}?", save, report.disposition_of(standing, gap))

    def _open_subject(self) -> Target | None:
        subject = self._subject
        document = subject.document if subject and not (self.standing and self.standing.census.foreign) else ""
        if document and ".." not in Path(document).parts and not Path(document).is_absolute():
            target = self._target_for(document)
            if target.path.is_file():
                return target
        self.say("This entry has no file here to open.")
        return None

    def action_pipeline(self) -> None:
        from arctui.tui.stepper import Stepper

        if target := self._open_subject():
            self.app.push_screen(Stepper(Request(target)))

    def action_dual(self) -> None:
        from arctui.dual.runner import DualRequest
        from arctui.tui.replay import ReplayScreen

        if target := self._open_subject():
            self.app.push_screen(ReplayScreen(DualRequest(target)))

    def action_forward(self) -> None:
        self.step_through(self.buckets, 1, "bucket")

    def action_backward(self) -> None:
        self.step_through(self.buckets, -1, "bucket")

    action_next_item, action_previous_item = action_forward, action_backward

    def action_fault(self) -> None:
        """The next case in a bucket of faults, wrapping round."""
        groups = self._groups(self.standing) if self.standing else {}
        listed = {name: [case for case in cases if self.name_filter in case.id] for name, cases in groups.items()}
        places = [
            (name, at) for name in listed if report.bucket_role(name) == "fault" for at in range(len(listed[name]))
        ]
        if not places:
            self.say("No case here has a fault.", "clean")
            return
        here = self.bucket, self.entries.cursor
        position = (places.index(here) + 1) % len(places) if here in places and self.entries.tab == "Cases" else 0
        self.entries.switch("Cases")
        self.bucket, self.entries.cursor = places[position]
        self.changed("lists")
        self.update()
        self.say(f"Fault {position + 1:,} of {len(places):,}.", "muted")

    def action_next_tab(self) -> None:
        self.entries.switch()
        self.update()

    def action_filter(self) -> None:
        def apply(text: str) -> None:
            self.name_filter, self.entries.cursor = text, 0
            self.update()

        self.ask("Filter by name", apply, self.name_filter, on_edit=apply)
