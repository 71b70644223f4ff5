"""Read a trace as it is pasted or logged: in either syntax, with or without its headings, among other output."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from arctui.captures.model import Checkpoint, History, Program, can_be_shown
from arctui.ir.listing import Listing
from arctui.lean.dialect import phases
from arctui.lean.dialect.declarations import Declarations
from arctui.lean.dialect.definition import RULES, LeanDialect
from arctui.lean.dialect.parser import read_header
from arctui.lean.dialect.statements import NAME
from arctui.lean.dialect.types import TYPES
from arctui.lean.view_wrappers import ViewWrappers
from arctui.support.errors import ArctuiError, error_at
from arctui.support.text import CONFLICT, conflict_line, strip_colour

_HEADING = re.compile(r"\[(Compiler\.)?([A-Za-z_]+)\](?: size: \d+)?[^\w\[]*(?=$|def )")
"""An editor puts an arrow after it."""
_HEADER = re.compile(rf"(.*?)(def {NAME}.* :=)\s*$")
_EXTERN_BODY = "extern"
_DECLARED = re.compile(rf"\s*def ({NAME})(.*) :=\s*")
_CODE = re.compile(
    r"\s*(?:(?:let|ret|return|jmp|goto|cases?|jp|[ous]?set|setTag|del|\|) |(?:inc|dec)[ \[]|block_|⊥|\S+ →$)"
)
_ENDING = re.compile(r"\s*(?:(?:ret|return|jmp|goto) |⊥|.*;$|case .* of$)")
_BUILT = re.compile(r":= ctor_\d+(\.[\d.]+)?\[(\S+)\]([; ])")
_ARM = re.compile(rf"\s*\| (?!_ )({NAME}) =>")
_READS_FIELD = re.compile(r":= [ous]proj\[")
_STAMP = re.compile(r"(?m)^(?:[^\t\n]*\t[^\t\n]*\t)?\d{4}-\d\d-\d\dT[\d:.]+Z ")
_MARGINED = re.compile(r"(?m)^[ \t]*(\S.{0,120}?)[ \t]+def \S.* :=[ \t]*\n(.*)")
_PURE = re.compile(r"\s*(?:fun |\| \S+ \S.* =>$|let .* # \d+;$)")
"""Only the passes before `toImpure` print these."""
_HOW = (
    "arctui reads Lean's IR from toImpure on, as -Dtrace.Compiler.saveImpure=true or trace.compiler.ir.result prints it"
)


class _Printed(Struct):
    """A function's text, and the pass that it was printed after."""

    name: str
    phase: str | None
    """None for a pass whose IR is still pure."""
    line: int
    lines: list[str]


def read_trace(text: str, path: Path) -> tuple[list[Program], list[str]]:
    if conflict := conflict_line(text):
        raise error_at(str(path), conflict, CONFLICT)
    text = _without_margin(_STAMP.sub("", strip_colour(text)).replace("\xa0", " "))
    lines = text.expandtabs().split("\n")
    known = _declared_by(text, lines)
    dialect = LeanDialect(known)
    histories: dict[str, History] = {}
    occurrences: Counter[str] = Counter()
    for printed in _functions(lines):
        if printed.phase is None:
            continue
        key = _key(printed.name, occurrences[printed.name])
        if key not in histories or _starts_again(histories[key], printed.phase):
            occurrences[printed.name] += 1
            key = _key(printed.name, occurrences[printed.name])
            histories[key] = History(key, [])
        if printed.phase == phases.FIRST:
            # A pass of an earlier phase may share its name with a later one.
            histories[key].checkpoints.clear()
            _learn_layouts(printed.lines, known)
        listing = Listing(dialect, "\n".join(printed.lines) + "\n", str(path), printed.line)
        histories[key].checkpoints.append(Checkpoint(printed.phase, listing))
    for history in histories.values():
        history.complete = phases.are_all(history.phases)
    ViewWrappers().read(histories.values(), text)
    program = Program(str(path), dialect, list(histories.values()), rules=RULES)
    if not can_be_shown([program]):
        raise ArctuiError(f"{path}: no function is in here; {_HOW}")
    return [program], []


def _declared_by(text: str, lines: list[str]) -> Declarations:
    known = Declarations(text)
    for scalars, variant, after in _BUILT.findall(text):
        known.declare_layout(variant, is_bare=not scalars and after == ";")
    for line, following in pairwise(lines):
        if following.strip() == _EXTERN_BODY and (extern := _DECLARED.fullmatch(line)):
            known.declare(extern[1], extern[2])
    return known


def _without_margin(text: str) -> str:
    """A quotation, a container's log and a numbered listing put the same before each line, digits aside."""
    for found in _MARGINED.finditer(text):
        words = [re.sub(r"\d+", r"\\d+", re.escape(word)) for word in found[1].split()]
        margin = re.compile(r"(?m)^[ \t]*" + r"[ \t]+".join(words) + r"(?:[ \t]|$)")
        if (start := margin.match(found[2])) and _CODE.match(found[2], start.end()):
            return margin.sub("", text)
    return text


def _learn_layouts(lines: list[str], known: Declarations) -> None:
    """`toImpure` begins each arm by reading every field of its constructor, needed or not."""
    for line, following in pairwise(lines):
        if arm := _ARM.fullmatch(line):
            known.declare_layout(arm[1], is_bare=not _READS_FIELD.search(following))


def _key(name: str, occurrence: int) -> str:
    return name if occurrence < 2 else f"{name}#{occurrence}"


def _starts_again(history: History, phase: str) -> bool:
    """As `_eval` does, or a function that is pasted twice."""
    return phase in history.phases and not phases.may_repeat(phase)


def _functions(lines: list[str]) -> Iterator[_Printed]:
    phase: str | None = phases.FINAL
    for at, line in enumerate(lines):
        if "[" in line and not _CODE.match(line) and (heading := _HEADING.search(line)):
            phase = _phase_after(heading, phase)
        found = _HEADER.match(line) if line.rstrip().endswith(" :=") and not _CODE.match(line) else None
        header = read_header(found[2]) if found else None
        is_extern = bool(header) and [following.strip() for following in lines[at + 1 : at + 2]] == [_EXTERN_BODY]
        if found and header and header.returns in TYPES and not is_extern:
            body = _body(lines, at + 1, len(found[1]) if found[1].isspace() else 0)
            # Source that is pasted with its trace may have such a header too.
            if any(map(_ENDING.match, body)) or (not body and header.returns.islower()):
                is_pure = any(map(_PURE.match, body))
                yield _Printed(header.name, None if is_pure else phase, at + 1, [found[2], *body])


def _phase_after(heading: re.Match[str], current: str | None) -> str | None:
    is_lcnf, name = heading.groups()
    if is_lcnf:
        return None if phases.is_pure(name) else name
    return name if phases.is_known(name) else current


def _body(lines: list[str], start: int, indent: int) -> list[str]:
    """Up to its last line of code. Another program's line in the middle of it is made blank."""
    body: list[str] = []
    length = 0
    for at in range(start, len(lines)):
        line = lines[at].rstrip()
        is_inside = not line[: indent + 1].strip()
        if _CODE.match(line) and (is_inside or (not indent and length == len(body) and _ENDING.match(line))):
            length = len(body) + 1
        elif line.lstrip().startswith(("def ", "extern ", "```")) or _HEADING.search(line):
            break
        elif not is_inside:
            line = ""
        body.append(line)
    return body[:length]
