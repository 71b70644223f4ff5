"""IR that a compiler left in files: baselines, dumps and logs. Nothing is compiled."""

from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from arctui.captures.model import Checkpoint, History, Origin, Program
from arctui.ir.listing import Listing
from arctui.ori.dialect import phases
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.names import is_generated
from arctui.ori.dialect.rules import UPSTREAM_RULES
from arctui.ori.recorded.baselines import Baseline, baselines_beside, phase_of
from arctui.support.errors import ArctuiError
from arctui.support.files import STDIN, read_text
from arctui.support.job import Job
from arctui.support.text import CONFLICT, conflict_line


class RecordedEngine:
    def __init__(self, reason: str) -> None:
        self.origin = Origin("recorded", reason)

    def capture(self, source: Path, job: Job) -> Program:
        text, baselines = read_text(source), baselines_beside(source)
        if not baselines:
            raise no_baselines(source)
        return from_baselines(source, baselines, text)

    def inputs(self, source: Path) -> list[Path]:
        return [source, source.with_name(f"{source.stem}.*.arc")]

    def sources_of(self, source: Path) -> list[Path]:
        return [source]

    def fingerprint(self, source: Path) -> str | None:
        return None

    def interpret(self, *_: object) -> NoReturn:
        raise cannot_compile()

    build = run_compiled = interpret


def cannot_compile() -> ArctuiError:
    return ArctuiError("recorded baselines cannot be compiled or run; choose --engine ori or --engine builtin")


def no_baselines(source: Path) -> ArctuiError:
    return ArctuiError(f"{source}: no baselines beside it; compile it with --engine ori or --engine builtin")


def from_baselines(source: Path, baselines: list[Baseline], text: str) -> Program:
    histories: dict[str, History] = {}
    for baseline in sorted(baselines, key=lambda baseline: phases.rank(baseline.phase)):
        history = histories.setdefault(baseline.function, History(baseline.function, []))
        history.checkpoints.append(Checkpoint(baseline.phase, listing_of(read_text(baseline.path), str(baseline.path))))
    functions = sorted(histories.values(), key=lambda history: (is_generated(history.name), history.name))
    # Sibling baselines may have been blessed at different commits.
    rules = replace(UPSTREAM_RULES, exact_calls=False)
    return Program(str(source), ORI, functions, text, str(source) if text else "", rules=rules)


def listing_of(text: str, file: str) -> Listing:
    """The one function in a snapshot's text; a damaged listing if there is none."""
    if conflict := conflict_line(text):
        return Listing.damaged(ORI, text, file, conflict, CONFLICT)
    programs, _ = read_log(text, file)
    listings = [listing for program in programs for listing in program.at().values()]
    if len(listings) > 1:
        return Listing.damaged(
            ORI, text, file, listings[1].line, "a second function begins, and a snapshot holds only one"
        )
    return listings[0] if listings else Listing(ORI, text, file)


def can_be_shown(programs: list[Program]) -> bool:
    """Whether any function has IR or counts. Raises if there is IR and all of it is damaged."""
    checkpoints = [point for program in programs for history in program.functions for point in history.checkpoints]
    if any(point.traced or point.function for point in checkpoints):
        return True
    if checkpoints and checkpoints[0].listing:
        raise ArctuiError(checkpoints[0].listing.damage)
    return False


def from_text(text: str, path: Path) -> tuple[list[Program], list[str]]:
    """The programs in an `.arc` file or a log. Raises if not one function can be shown."""
    file = "<stdin>" if path == STDIN else str(path)
    if not text or text.isspace():
        raise ArctuiError(f"{file}: the file is empty")
    if conflict := conflict_line(text):
        raise ArctuiError(f"{file}:{conflict}: {CONFLICT}")
    programs, problems = read_log(text, file, phase_of(path) or phases.FINAL)
    if can_be_shown(programs):
        return [program for program in programs if program.functions], problems
    if errors := programs[0].errors:
        raise ArctuiError(f"{file}: this build failed before it printed any IR:\n{errors}")
    hint = "it has only LLVM IR" if programs[0].llvm else "no line starts with `fn @`, and a source must end in `.ori`"
    raise ArctuiError(f"{file}: no ARC IR found ({hint}); get some with `ORI_DUMP_AFTER_ARC=1 ori build FILE 2> log`")
