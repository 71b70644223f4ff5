"""The capture file that `--save` writes. docs/formats.md describes it."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Capture, Checkpoint, Diagnostic, History, Origin, Program
from arctui.ir.contract import Contract
from arctui.ir.listing import Listing
from arctui.ir.model import Block, Counts, SourceRange
from arctui.ir.syntax import cut_literal
from arctui.support.sharing import hide_home, hide_home_in_message
from arctui.support.stored import Format


class _Checkpoint(Struct, omit_defaults=True):
    phase: str
    ir: str | None = None
    counts: Counts | None = None
    file: str = ""
    line: int = 1
    skipped: list[int] = []
    # What the text cannot hold, by row.
    literals: dict[int, str] = {}
    spans: dict[int, SourceRange] = {}
    notes: dict[int, str] = {}


class _Function(Struct, omit_defaults=True):
    name: str
    checkpoints: list[_Checkpoint]
    contract: Contract | None = None
    complete: bool = False


class _Program(Struct, omit_defaults=True):
    name: str
    functions: list[_Function]
    source: str = ""
    source_path: str = ""
    llvm: str | None = None
    diagnostics: list[Diagnostic] = []
    failed: bool = False
    exact_calls: bool = True


class SavedCapture(Struct):
    origin: Origin
    programs: list[_Program]
    problems: list[str] = []


CAPTURE = Format("capture", 1, SavedCapture)


class WithCapture(Struct):
    capture: SavedCapture


RECORDED_CAPTURE = Format("recording", 1, WithCapture)
"""The part of a dual run's recording that the stepper and the checker can open."""
_PLAIN_FIELDS = [field for field in _Program.__struct_fields__ if field != "functions"]


def freeze(capture: Capture) -> SavedCapture:
    problems = list(map(hide_home_in_message, capture.problems))
    return SavedCapture(capture.origin.shared(), list(map(_freeze_program, capture.programs)), problems)


def _freeze_program(program: Program) -> _Program:
    return _Program(
        hide_home_in_message(program.name),
        [
            _Function(history.name, list(map(_freeze, history.checkpoints)), history.contract, history.complete)
            for history in program.functions
        ],
        program.source,
        hide_home(program.source_path),
        program.llvm,
        [replace(said, text=hide_home_in_message(said.text)) for said in program.diagnostics],
        program.failed,
        program.exact_calls,
    )


def thaw(saved: SavedCapture, path: Path) -> Capture:
    programs = [
        Program(
            functions=[
                History(function.name, list(map(_thaw, function.checkpoints)), function.contract, function.complete)
                for function in program.functions
                if function.checkpoints
            ],
            **{field: getattr(program, field) for field in _PLAIN_FIELDS},
        )
        for program in saved.programs
    ]
    return Capture(replace(saved.origin, saved_in=str(path)), programs, saved.problems)


def _freeze(checkpoint: Checkpoint) -> _Checkpoint:
    listing = checkpoint.listing
    if not listing:
        return _Checkpoint(checkpoint.phase, counts=checkpoint.traced)
    instrs = listing.function.instrs if listing.function else []
    strings = [(row, instr.name) for row, instr in instrs if instr.op == "String" and not instr.nums]
    return _Checkpoint(
        checkpoint.phase,
        listing.text,
        checkpoint.traced,
        hide_home_in_message(listing.file),
        listing.line,
        listing.skipped,
        literals={row: text for row, text in strings if cut_literal(text).endswith("...")},
        spans={row: instr.span for row, instr in instrs if instr.span},
        notes={row: instr.note for row, instr in instrs if instr.note},
    )


def _thaw(saved: _Checkpoint) -> Checkpoint:
    if saved.ir is None:
        return Checkpoint(saved.phase, None, saved.counts)
    listing = Listing(saved.ir, saved.file, saved.line)
    if (saved.literals or saved.spans or saved.notes or saved.skipped) and (function := listing.function):
        blocks = []
        for block in function.blocks:
            instrs = []
            for row, instr in enumerate(block.instrs, function.label_rows[block.id] + 1):
                if row in saved.literals and instr.op == "String":
                    instr = replace(instr, name=saved.literals[row], nums=())
                instrs.append(replace(instr, span=saved.spans.get(row), note=saved.notes.get(row, "")))
            blocks.append(Block(block.id, block.params, tuple(instrs)))
        listing = Listing.of(replace(function, blocks=tuple(blocks)), saved.file, saved.line, saved.skipped)
    return Checkpoint(saved.phase, listing, saved.counts)
