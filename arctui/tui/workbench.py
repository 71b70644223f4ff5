"""The actions that every screen has."""

import os
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.binding import Binding

from arctui.engines.protocol import Options
from arctui.report.styled import line
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.tui.actions import ACTIONS, bindings, keys_of
from arctui.tui.frame import Frame
from arctui.tui.pane import Pane

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_COMMON = (
    *("down", "up", "page_down", "page_up", "top", "bottom", "pan_right", "pan_left", "next_pane", "previous_pane"),
    *("select", "search", "next", "previous", "escape", "copy_command", "reload", "next_theme"),
    *("export", "edit", "home", "help", "palette", "quit"),
)


class Workbench(Frame, inherit_bindings=False):
    BINDINGS = bindings(*_COMMON)

    # What a screen supplies

    def command(self) -> str:
        raise NotImplementedError

    def options(self) -> Options:
        """What the user asked of the engine, which holds for whatever is opened from here."""
        raise NotImplementedError

    def page(self, job: Job) -> "Page | None":
        """The screen as a report. This runs off the UI thread."""
        return None

    def location(self) -> tuple[Path, int] | None:
        """The file and line to open in an editor."""
        return None

    def chosen(self, pane: Pane) -> None:
        """Enter was pressed in a pane."""

    def step_through(self, pane: Pane, direction: int, noun: str) -> None:
        before = pane.cursor
        pane.move(direction)
        if pane.cursor == before:
            self.say(f"There is no {'next' if direction > 0 else 'previous'} {noun}.", "muted")

    def next_change(self, direction: int) -> None:
        self.say("Nothing to step to here; / starts a search.")

    def unselect(self) -> bool:
        """Undo one thing that Escape should undo. Returns whether there was one."""
        return False

    # Actions

    @property
    def pane(self) -> Pane:
        return self.focused if isinstance(self.focused, Pane) else self.query(Pane).first()

    def action_down(self) -> None:
        self.pane.move(1)

    def action_up(self) -> None:
        self.pane.move(-1)

    def action_page_down(self) -> None:
        self.pane.move(self.pane.size.height, scroll=True)

    def action_page_up(self) -> None:
        self.pane.move(-self.pane.size.height, scroll=True)

    def action_top(self) -> None:
        self.pane.move(-self.pane.cursor)

    def action_bottom(self) -> None:
        self.pane.move(len(self.pane.lines))

    def action_pan_right(self) -> None:
        self.pane.shift(16)

    def action_pan_left(self) -> None:
        self.pane.shift(-16)

    def action_next_pane(self) -> None:
        self.focus_next()

    def action_previous_pane(self) -> None:
        self.focus_previous()

    def action_select(self) -> None:
        self.attempt(partial(self.chosen, self.pane))

    def on_pane_clicked(self, event: Pane.Clicked) -> None:
        if event.twice:
            self.action_select()

    def action_search(self) -> None:
        pane = self.pane

        def search(text: str) -> None:
            # `%1` should not find `%12`.
            pattern = re.escape(text) + (r"(?!\d)" if re.search(r"(%|bb)\d+$", text) else "")
            self._set_search(pane, re.compile(pattern, re.IGNORECASE if text.islower() else 0) if text else None)
            if text and not pane.find(1, here=True):
                self._set_search(pane, None)
                self.say(f"No match for {text} in this pane.")

        self.ask("Search", search)

    @staticmethod
    def _set_search(pane: Pane, query: re.Pattern[str] | None) -> None:
        for side in filter(None, (pane, pane.twin)):
            side.query_text = query
            side.redraw()

    def action_next(self, direction: int = 1) -> None:
        if not self.pane.query_text:
            self.next_change(direction)
        elif not self.pane.find(direction):
            self.say("No match here. Escape ends the search.")

    def action_previous(self) -> None:
        self.action_next(-1)

    def action_escape(self) -> None:
        if self._progress:
            self.cancel_work(watcher=False)
            self.say(f"Cancelled. {self.key_for('reload')} starts again.")
        elif self.pane.query_text:
            self._set_search(self.pane, None)
        elif self.unselect():
            self.update()
            if len(self.app.screen_stack) > 1:
                self.say(f"Selection cleared; {self.key_for('escape')} again goes back.", "muted")
        elif len(self.app.screen_stack) > 1:
            self.dismiss()
        else:
            self.say(f"There is nothing to go back to; {self.key_for('quit')} quits.", "muted")

    def action_copy_command(self) -> None:
        def copy() -> None:
            self.app.copy_to_clipboard(self.command())
            self.say(f"Copied: {self.command()}")

        self.attempt(copy)

    def action_export(self) -> None:
        def write(path: Path, job: Job) -> str:
            from arctui.report.html.page import write_page

            job.progress("writing the report")
            if not (page := self.page(job)):
                return "There is nothing to export here yet; open something first."
            write_page(path, page, self.app.theme_name)
            return f"Wrote {path}"

        def start(name: str) -> None:
            if name.strip():
                self.work("export", partial(write, Path(os.path.expanduser(name))), self.say)

        self.ask("Write an HTML report to", start, "arctui-report.html")

    def action_edit(self) -> None:
        from textual.app import SuspendNotSupported

        from arctui.support.editor import editor_command, run_editor

        if not (place := self.location()) or not os.path.isfile(place[0]):
            self.say("There is no file on this machine behind this view.")
            return
        try:
            command = editor_command(*place)
            with self.app.suspend():
                problem = run_editor(command)
        except (ArctuiError, SuspendNotSupported) as error:
            problem = str(error)
        self.say(
            problem or f"Back from the editor. {self.key_for('reload')} loads the file again." * (not self.watching)
        )

    def action_home(self) -> None:
        from arctui.tui.home import Home

        if isinstance(self, Home):
            self.say("This is the list.", "muted")
        else:
            self.app.push_screen(Home(Path(), self.options()))

    def action_next_theme(self) -> None:
        self.attempt(lambda: self.say(f"Theme: {self.app.next_theme()}"))

    def _action_names(self) -> list[str]:
        declared = (vars(kind).get("BINDINGS", ()) for kind in type(self).__mro__ if issubclass(kind, Workbench))
        return [binding.action for group in declared for binding in group if isinstance(binding, Binding)]

    def action_help(self) -> None:
        rows = [(" ".join(keys_of(name, self.app.config.keys)), ACTIONS[name].help) for name in self._action_names()]
        self.sheet("Keys", [line((f"{keys:<15}", "accent"), text) for keys, text in rows])

    def action_palette(self) -> None:
        names = {
            f"{name.replace('_', ' ')}: {ACTIONS[name].help}  ({self.key_for(name)})": name
            for name in self._action_names()
        }
        commands = [(text, partial(self.app.run_action, name, self)) for text, name in names.items()]
        self.app.search_commands(commands, "Find an action…")

    def action_quit(self) -> None:
        self.app.exit()
