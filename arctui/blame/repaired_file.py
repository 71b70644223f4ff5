"""Write a target's IR with its repairs made."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.blame.judge import FunctionJudgement, Judgement
from arctui.blame.repairs import Mender
from arctui.captures.model import RECORDED, History, Program
from arctui.engines.protocol import Options
from arctui.ir import ops
from arctui.ir.dialect import Dialect
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.ir.rules import RuleChoice
from arctui.repair.model import Mended
from arctui.repair.rewriting import is_same_code, patched, whole_text
from arctui.support.config import FILE_NAME
from arctui.support.errors import ArctuiError
from arctui.support.files import STDIN, decode, is_among, read_bytes, read_text, write_atomic
from arctui.support.job import Job
from arctui.support.sharing import hide_home_in_message
from arctui.support.text import printable
from arctui.targets.target import RULES_COMMENT, Target

_GZIP_SUFFIX = ".gz"


class RepairedFile(Struct, frozen=True):
    """What `--repair` did."""

    path: Path
    is_written: bool
    repairs: int = 0
    unrepaired: tuple[History, ...] = ()
    """The functions that are as faulty as they were."""
    rules_to_name: str = ""
    """Those of the verdict, if the file does not show them by itself."""
    cut_literals: int = 0
    """How many were whole, and could not be written so."""


def guard(out: Path, target: Target, report: Path | None) -> None:
    """Stop before any work is done, if the repaired IR may not go there."""
    if target.path != STDIN and target.path.is_dir():
        raise ArctuiError("--repair writes one file, so it needs one file as its target, and not a folder")
    if out == STDIN or (out.exists() and not out.is_file()):
        raise ArctuiError(f"--repair: {out} is not a regular file; name one to write")
    if is_among(out, target.inputs()):
        raise ArctuiError(f"--repair: {out} is an input, and inputs are never overwritten; choose another name")
    if report and is_among(out, [report]):
        raise ArctuiError(f"--repair and --html both name {out}")
    if not {out.suffix, out.resolve().suffix}.isdisjoint([target.source_suffix, _GZIP_SUFFIX, Path(FILE_NAME).suffix]):
        raise ArctuiError(f"--repair writes IR as text; give {out} the suffix {target.compiler.signs.ir_suffix}")


def write_repaired(out: Path, target: Target, judgement: Judgement, mender: Mender) -> RepairedFile:
    """Nothing is written unless something was repaired."""
    finals = mender.finals(judgement)
    unrepaired = tuple(judged.history for judged, result in finals if not isinstance(result, Mended))
    repaired = [(judged, result) for judged, result in finals if isinstance(result, Mended)]
    if not repaired:
        return RepairedFile(out, is_written=False, unrepaired=unrepaired)
    mended = {_final_listing(judged): result for judged, result in repaired}
    first = repaired[0][0]
    content = _edited_input(target, judgement, mended)
    cut_literals = 0
    if content is None:
        functions = _whole_program(judgement, first, mended)
        texts = list(map(whole_text, functions))
        content = (_heading(judgement, first.rules, unrepaired, functions[0].dialect) + "\n".join(texts)).encode(
            errors="replace"
        )
        cut_literals = sum(map(_literals_lost, functions, texts))
    write_atomic(out, content)
    count = sum(len(result.repairs) for result in mended.values())
    return RepairedFile(out, True, count, unrepaired, _rules_to_name(out, first.rules), cut_literals)


def _final_listing(judged: FunctionJudgement) -> Listing:
    listing = judged.history.checkpoints[max(judged.at)].listing
    assert listing
    return listing


def _edited_input(target: Target, judgement: Judgement, mended: Mapping[Listing, Mended]) -> bytes | None:
    """None unless the target is a file of IR text, and reads as the repaired IR once it is edited."""
    origin = judgement.capture.origin
    path = target.path
    if origin.traits is not RECORDED or origin.saved_in or target.is_source or not path.is_file():
        return None
    text = read_text(path).encode() if path.suffix == _GZIP_SUFFIX else read_bytes(path)
    edits = {listing: [edit for each in result.repairs for edit in each.edits] for listing, result in mended.items()}
    content = patched(text, edits)
    before = _listings(judgement.capture.programs)
    try:
        after = _listings(target.read_ir(decode(content), path)[1])
    except ArctuiError:
        return None
    wanted = [mended[listing].function if listing in mended else listing.function for listing in before]
    is_right = is_same_code(list(filter(None, wanted)), [listing.function for listing in after if listing.function])
    return content if is_right else None


def _listings(programs: Iterable[Program]) -> list[Listing]:
    points = (point for program in programs for history in program.functions for point in history.checkpoints)
    return [point.listing for point in points if point.listing]


def _whole_program(judgement: Judgement, member: FunctionJudgement, mended: Mapping[Listing, Mended]) -> list[Function]:
    """Each function that was checked beside one, under the name that the IR gives it."""
    if len(judgement.capture.programs) > 1:
        raise ArctuiError("--repair writes one program, and this target holds several that are not in a file of text")
    by_name = {result.function.name: result.function for result in mended.values()}
    functions = member.checks[max(member.checks)].scope.functions
    return [
        replace(by_name.get(name, function), name=function.dialect.printed_name(name))
        for name, function in functions.items()
    ]


def _heading(judgement: Judgement, rules: RuleChoice | None, unrepaired: Iterable[History], dialect: Dialect) -> str:
    """No compiler made this text, so it says who did."""
    lines = [f"repaired by arctui, from IR of: {hide_home_in_message(judgement.capture.origin.label)}"]
    if rules and not rules.is_open:
        lines.insert(0, f"{RULES_COMMENT}{rules.candidates[0].name}")
    lines += [f"not repaired: {history.title}" for history in unrepaired]
    return "".join([f"{dialect.comment} {printable(line)}\n" for line in lines]) + dialect.declarations + "\n"


def _literals_lost(function: Function, text: str) -> int:
    return sum(1 for _, instr in function.instrs if type(instr) is ops.String and instr.text not in text)


def _rules_to_name(out: Path, rules: RuleChoice | None) -> str:
    """The file is opened as a later command would open it."""
    if not rules or rules.is_open:
        return ""
    reopened = Target(out, Options())
    found = Judgement(reopened.capture(Job()), reopened.config.builtins, Job()).rules
    name = rules.candidates[0].name
    return "" if any(choice.candidates == rules.candidates for choice in found) else name
