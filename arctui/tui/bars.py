"""The lines above and below every screen's panes."""

from collections.abc import Mapping

from arctui.report.styled import Line, Span, line, wrapped
from arctui.sessions.session import Remark
from arctui.tui.strips import Strips


class Bar(Strips):
    DEFAULT_CSS = "Bar { height: 1; }"
    surface = "panel"


class Header(Bar):
    """The origin is always on screen: beside the heading if it fits, and otherwise below it."""

    DEFAULT_CSS = "Header { dock: top; }"

    def show_heading(self, heading: list[Span], origin: str, answer: list[Span], *, planted: bool) -> None:
        spans = [(" ", ""), *heading]
        role = "fault" if planted else "muted"
        if len(Line(spans).text) + len(origin) + 3 <= self.app.size.width:
            lines = [Line([*spans, (f"{origin} ", f"right {role}")])]
        else:
            lines = [Line(spans), line((f" {origin}", role))]
        if answer:
            lines += _at_most_two_rows(line(" ", *answer), self.app.size.width)
        self.show(lines)
        self.styles.height = len(lines)


def _at_most_two_rows(entry: Line, width: int) -> list[Line]:
    """The second has all the rest, and is cut as any line is."""
    first, *rest = wrapped(entry, width)
    if not rest:
        return [first]
    return [first, line(" ", *(span for row in rest for span in [(" ", ""), *row.spans[1:]]))]


class RemarkBar(Bar):
    """A remark, until the next key. It lies on the panes' bottom border, so it hides neither text nor the keys."""

    DEFAULT_CSS = "RemarkBar { layer: remarks; dock: bottom; margin-bottom: 1; display: none; }"

    def say(self, remark: Remark | None) -> None:
        self.display = remark is not None
        if remark:
            self.show([line((f" {remark.text}", remark.role))])


class StatusBar(Bar):
    """The main keys, and the progress of work."""

    DEFAULT_CSS = "StatusBar { dock: bottom; }"

    def __init__(self, hints: Mapping[str, str]) -> None:
        """`hints` has a screen's word for each action; a space joins actions that share one."""
        super().__init__("footer")
        self._hints = hints
        self.remarks = RemarkBar("remark")
        self.progress = ""

    def say(self, remark: Remark | None) -> None:
        self.remarks.say(remark)

    def show_hints(self, hints: Mapping[str, str]) -> None:
        if hints != self._hints:
            self._hints = hints
            self._update()

    def show_progress(self, message: str) -> None:
        self.progress = message
        self._update()

    def on_mount(self) -> None:
        self._update()

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        if self.is_attached:
            self.show([self._hint_line()])

    def _hint_line(self) -> Line:
        spans: list[Span] = []
        progress = f" ◌ {self.progress}… (esc cancels) " if self.progress else ""
        room = self.app.size.width - 8 - len(progress)
        for names, word in self._hints.items():
            keys = "".join(map(self.app.key_for, names.split()))
            room -= len(keys) + len(word) + 3
            if room >= 0:
                spans += (f" {keys}", "accent"), (f" {word} ", "muted")
        return Line(
            [*spans, (f" {self.app.key_for('help')}", "accent"), (" help", "muted"), (progress, "right accent")]
        )
