"""A pane whose title is a row of tabs."""

from arctui.report.styled import Span
from arctui.tui.pane import Pane


class Tabs(Pane):
    def __init__(self, id: str, *names: str) -> None:
        super().__init__(id, always_marked=False)
        self.names, self.tab = list(names), names[0]

    def switch(self, name: str | None = None) -> None:
        """Show a tab, by default the next."""
        name = name or self.names[(self.names.index(self.tab) + 1) % len(self.names)]
        if name != self.tab and name in self.names:
            self.tab, self.cursor, self.top, self.pan = name, 0, 0, 0

    def draw_tabs(self) -> None:
        spans: list[Span] = []
        for name in self.names:
            spans += (f"[{name}]", "accent") if name == self.tab else (name, "muted"), (" ", "")
        self.set_title(*spans[:-1])
