"""What `print_passes.lean` prints, and the program that it comes to."""

import re
from collections import defaultdict

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Checkpoint, History
from arctui.ir.dialect import Dialect
from arctui.ir.listing import Listing
from arctui.lean.dialect.declarations import Declarations
from arctui.lean.dialect.definition import LeanDialect
from arctui.lean.dialect.names import is_by_the_way, written_as
from arctui.lean.dialect.notation import APART
from arctui.lean.dialect.statements import words_of
from arctui.lean.driver.placing import Evidence, Placer
from arctui.lean.view_wrappers import ViewWrappers

_SIGN = b"\narctui passes: "
_SEPARATOR = re.compile(r"(«[^»]*»|[ \n();\[])")
_NUMBERED = re.compile(r".*\.\d+")
_THROWAWAY = re.compile(r"(?:^|\.)_(?:eval|example|tmp)\b")
"""Each `#eval` and `example` is compiled under the same name, and then forgotten."""


class _Checkpoint(Struct):
    function: str
    phase: str
    line: int
    """Of the command that was being compiled."""
    text: str = ""
    """Empty if the pass left it alone."""
    apart: str = ""
    """The same text, with a number after every name."""


class Message(Struct):
    text: str
    line: int
    error: bool


class Printout(Struct):
    checkpoints: list[_Checkpoint]
    evidence: Evidence
    messages: list[Message]
    signatures: list[str]
    imported: dict[str, str]
    """The final IR of some callees from other modules, and of their callees."""
    layouts: dict[str, bool]
    """Whether each constructor that is tested is a scalar."""


def read_printout(stdout: bytes) -> Printout | None:
    """None if the script did not get to its end."""
    _, sign, rest = stdout.rpartition(_SIGN)
    try:
        return msgspec.json.decode(rest.partition(b"\n")[0], type=Printout) if sign else None
    except msgspec.DecodeError:
        return None


def ended_midway(stdout: bytes) -> bool:
    """The script works, and it is the file that ended Lean."""
    return b"\narctui compiling\n" in stdout and b"\narctui compiled\n" not in stdout


def functions_of(printout: Printout, path: str, source: str) -> tuple[Dialect, list[History]]:
    """The user's definitions come before what the compiler adds to them."""
    by_function: dict[str, list[_Checkpoint]] = defaultdict(list)
    for point in printout.checkpoints:
        if not _THROWAWAY.search(point.function):
            earlier = by_function[point.function]
            earlier.append(point if point.text else replace(earlier[-1], phase=point.phase))
    known = Declarations("\n".join(line for line in printout.signatures if words_of(line)[1] not in by_function))
    for variant, is_bare in printout.layouts.items():
        known.declare_layout(variant, is_bare=is_bare)
    known.bodies.update(printout.imported)
    lines = {name: points[0].line for name, points in by_function.items()}
    finals = {name: points[-1].text for name, points in by_function.items()}
    placer = Placer(source, printout.evidence, lines, finals)
    dialect = LeanDialect(known, placer.place)
    histories = [_history(name, points, dialect, path, placer.line_of(name)) for name, points in by_function.items()]
    ViewWrappers().read(histories, "\n".join(finals.values()))

    def rank(history: History) -> tuple[bool, int, bool]:
        name = history.name
        return is_by_the_way(name), lines[name], not name.endswith(written_as(name))

    return dialect, sorted(histories, key=rank)


def _history(name: str, points: list[_Checkpoint], dialect: Dialect, path: str, line: int) -> History:
    listings: dict[str, Listing] = {}
    for point in points:
        if point.apart not in listings:
            listings[point.apart] = Listing(dialect, _with_names_apart(point.text, point.apart), path, line)
            listings[point.apart].is_compiled = True
    return History(name, [Checkpoint(point.phase, listings[point.apart]) for point in points], complete=True)


def _with_names_apart(text: str, apart: str) -> str:
    """Lean numbers its own variables, and prints the user's as they were written."""

    def word(plain: str, numbered: str) -> str:
        if plain == numbered or _NUMBERED.fullmatch(plain):
            return plain
        return f"{plain}{APART}{numbered.rpartition('.')[2]}"

    return "".join(map(word, _SEPARATOR.split(text), _SEPARATOR.split(apart))) + "\n"
