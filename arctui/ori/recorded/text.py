"""IR that the compiler left in a file: a baseline, a dump or a log."""

from pathlib import Path

from arctui.captures.model import Program, can_be_shown
from arctui.ir.listing import Listing
from arctui.ori.diagnostics import first_error_location
from arctui.ori.dialect import phases
from arctui.ori.dialect.builds import read_builds
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.log import read_log
from arctui.ori.recorded.names import phase_of
from arctui.support.errors import ArctuiError, error_at
from arctui.support.files import STDIN
from arctui.support.text import CONFLICT, conflict_line


def listing_of(text: str, file: str) -> Listing:
    """The one function in a snapshot's text; a damaged listing if there is none."""
    if conflict := conflict_line(text):
        return Listing.damaged(ORI, text, file, conflict, CONFLICT)
    programs, _ = read_log(text, file)
    listings = [listing for program in programs for listing in program.at().values()]
    if len(listings) > 1:
        reason = "a second function begins, and a snapshot holds only one"
        return Listing.damaged(ORI, text, file, listings[1].line, reason)
    return listings[0] if listings else Listing(ORI, text, file)


def read_ir(text: str, path: Path) -> tuple[list[Program], list[str]]:
    """The programs in an `.arc` file or a log. Raises if not one function can be shown."""
    file = "<stdin>" if path == STDIN else str(path)
    if not text or text.isspace():
        raise ArctuiError(f"{file}: the file is empty")
    if conflict := conflict_line(text):
        raise error_at(file, conflict, CONFLICT)
    programs, problems = read_builds(text, file, phase_of(path) or phases.FINAL)
    if can_be_shown(programs):
        return [program for program in programs if program.functions], problems
    if errors := programs[0].errors:
        message = f"{file}: this build failed before it printed any IR:\n{errors}"
        raise ArctuiError(message, first_error_location(programs[0]))
    hint = "it has only LLVM IR" if programs[0].llvm else "no line starts with `fn @`, and a source must end in `.ori`"
    if path == STDIN and not programs[0].llvm:
        hint = "no line starts with `fn @`, and a source in any language must be named as a file"
    raise ArctuiError(f"{file}: no ARC IR found ({hint}); get some with `ORI_DUMP_AFTER_ARC=1 ori build FILE 2> log`")
