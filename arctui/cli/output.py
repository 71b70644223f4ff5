"""Where a command's result goes."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode
from arctui.support.job import Job
from arctui.support.text import printable

if TYPE_CHECKING:
    from msgspec import Struct

    from arctui.report.html.page import Page
    from arctui.report.styled import Line
    from arctui.support.config import Config
    from arctui.tui.workbench import Workbench


def complain(error: object) -> None:
    print("\n".join(map(printable, f"arctui: {error}".split("\n"))), file=sys.stderr)


class JsonStream:
    """`--json` prints one document however a run ends, so the end has to know whether one is out."""

    def __init__(self, wanted: bool) -> None:
        self.owed = wanted

    def write(self, document: "Struct") -> None:
        from arctui.support.stored import encode_json

        self.owed = False
        write_out([encode_json(document), "\n"])

    def fail(self, error: object) -> None:
        if self.owed:
            from arctui.report.documents.base import ErrorDocument

            with suppress(ArctuiError):
                self.write(ErrorDocument(str(error)))


def write_out(chunks: Iterable[str]) -> None:
    try:
        sys.stdout.buffer.write("".join(chunks).encode(errors="replace"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # Click would turn this into exit code 1, which means a fault here.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise ArctuiError(f"cannot write the output: {error.strerror}") from error


class Output:
    def __init__(
        self,
        *,
        as_json: bool = False,
        plain: bool = False,
        html: Path | None = None,
        color: bool | None = None,
        theme: str | None = None,
        watch: bool = False,
    ) -> None:
        terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self.as_json = as_json
        self.html = html
        self.theme = theme
        self.watch = watch
        self.opens_app = terminal and not (as_json or plain or html)
        self.colour = terminal and not os.environ.get("NO_COLOR") if color is None else color
        self._monochrome = color is False
        self._json: JsonStream = click.get_current_context().obj
        if html:
            from arctui.report.html.page import guard

            guard(html)

    def emit(
        self,
        config: "Config",
        *,
        text: Callable[[], Iterable["Line"]],
        json: Callable[[], "Struct"],
        page: Callable[[], "Page"] | None = None,
        command: Callable[[], str] | None = None,
    ) -> None:
        if self.html and page:
            from arctui.report.html.writer import write_page

            write_page(self.html, page(), self.theme or config.theme)
        self._clear_progress()
        if self.as_json:
            from msgspec.structs import replace

            self._json.write(replace(json(), command=command()) if command else json())
        elif self.html:
            write_out([printable(f"wrote {self.html}"), "\n"])
        else:
            self.print(text(), config)

    def print(self, lines: Iterable["Line"], config: "Config") -> None:
        from arctui.report.styled import render

        self._clear_progress()
        theme = None
        if self.colour:
            from arctui.support.themes import load_theme

            theme = load_theme(self.theme or config.theme)
        write_out(render(lines, theme))

    def job(self) -> Job:
        """Shows progress on one line of a terminal's stderr."""
        if not sys.stderr.isatty():
            return Job()
        width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        return Job(lambda message: print(f"\x1b[K{printable(message)[:width]}", end="\r", file=sys.stderr))

    @staticmethod
    def _clear_progress() -> None:
        if sys.stderr.isatty():
            print("\x1b[K", end="", file=sys.stderr, flush=True)

    def repeat(self, once: Callable[[], ExitCode], inputs: Callable[[], list[Path]]) -> ExitCode:
        """Run once or, under `--watch`, after every change until interrupted."""
        if not self.watch:
            try:
                return once()
            finally:
                self._clear_progress()
        from arctui.support.stamps import stamp
        from arctui.support.watch import changes
        from arctui.targets.registry import watched_suffixes

        suffixes = watched_suffixes()
        waiting = changes(inputs, Job(), stamp(inputs(), suffixes), suffixes)
        while True:
            self._json.owed = self.as_json
            try:
                once()
            except ArctuiError as error:
                complain(error)
                self._json.fail(error)
            print("watching for changes; Ctrl-C stops", file=sys.stderr)
            next(waiting)

    def open(self, make_screen: Callable[[], "Workbench[Any]"], config: "Config") -> None:
        from arctui.tui.app import ArctuiApp
        from arctui.tui.router import screen_for

        if not sys.stdin.isatty():
            # The target came down a pipe, and the keys must come from the terminal.
            with suppress(OSError), open("/dev/tty", "rb") as terminal:
                os.dup2(terminal.fileno(), 0)
        if self._monochrome:
            os.environ["NO_COLOR"] = "1"
        app = ArctuiApp(make_screen, screen_for, config, self.theme)
        app.run()
        if app.failure:
            raise app.failure
        if app.return_code:
            raise SystemExit(ExitCode.FAILURE)
