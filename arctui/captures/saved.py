"""The capture file that `--save` writes. docs/formats.md describes it."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.account import Account
from arctui.captures.model import Capture, Checkpoint, Diagnostic, EngineTraits, History, Maker, OriginFacts, Program
from arctui.captures.source_names import SourceNames
from arctui.ir import ops
from arctui.ir.contract import Contract
from arctui.ir.dialect import Dialect
from arctui.ir.listing import Listing
from arctui.ir.model import Block, Counts, Function, SourceRange
from arctui.ir.ops import Instr
from arctui.ir.rules import RuleChoice
from arctui.support.sharing import hide_home, hide_home_in_message
from arctui.support.stored import Format


class _Checkpoint(Struct, omit_defaults=True):
    phase: str
    ir: str | None = None
    counts: Counts | None = None
    file: str = ""
    line: int = 1
    skipped: list[int] = []
    written_in: str = ""
    maker: Maker = Maker.BUILD
    # What the text cannot hold, by row.
    literals: dict[int, str] = {}
    spans: dict[int, SourceRange] = {}
    notes: dict[int, str] = {}
    account: Account | None = None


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
    rules: str = ""
    rules_basis: str = ""
    """Their name and what settled them, if the engine alone does not."""
    imported: dict[str, str] = {}
    declarations: str = ""
    names: SourceNames | None = None


class SavedCapture(Struct):
    origin: OriginFacts
    programs: list[_Program]
    problems: list[str] = []


CAPTURE = Format("capture", 1, SavedCapture)


class WithCapture(Struct):
    capture: SavedCapture


RECORDED_CAPTURE = Format("recording", 1, WithCapture)
"""The part of a dual run's recording that the stepper and the checker can open."""


def freeze(capture: Capture) -> SavedCapture:
    problems = list(map(hide_home_in_message, capture.problems))
    return SavedCapture(capture.origin.shared(), list(map(_freeze_program, capture.programs)), problems)


def _freeze_program(program: Program) -> _Program:
    choice = program.rules
    names_rules = not choice.is_open and not choice.is_the_engines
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
        choice.exact_calls,
        choice.candidates[0].name if names_rules else "",
        choice.basis if names_rules else "",
        {hide_home_in_message(path): text for path, text in program.imported.items()},
        program.dialect.declarations,
        program.names,
    )


def _freeze(checkpoint: Checkpoint) -> _Checkpoint:
    listing = checkpoint.listing
    if not listing:
        return _Checkpoint(checkpoint.phase, counts=checkpoint.traced, account=checkpoint.account)
    dialect = listing.dialect
    instrs = listing.function.instrs if listing.function else []
    whole = {row: instr.text for row, instr in instrs if type(instr) is ops.String and not instr.cut}
    return _Checkpoint(
        checkpoint.phase,
        listing.exact_text,
        checkpoint.traced,
        hide_home_in_message(listing.file),
        listing.line,
        listing.skipped,
        maker=checkpoint.maker,
        written_in=hide_home_in_message(listing.written_in),
        literals={row: text for row, text in whole.items() if dialect.looks_cut(dialect.printed_part(text))},
        spans={row: instr.span for row, instr in instrs if instr.span},
        notes={row: instr.note for row, instr in instrs if instr.note},
        account=checkpoint.account,
    )


def thaw(saved: SavedCapture, path: Path, traits: EngineTraits, dialect_of: Callable[[str], Dialect]) -> Capture:
    """The file names only its engine, so the caller gives that engine's traits, and the dialect of a text."""
    programs = []
    for program in saved.programs:
        # A folder may hold recorded files beside its sources, and the engine made none of those.
        is_recorded = saved.origin.recorded_files > 0 and not program.source_path
        texts = (point.ir for function in program.functions for point in function.checkpoints if point.ir)
        dialect = dialect_of(next(texts, "")).knowing(program.declarations)
        is_the_engines = traits.rules.is_the_engines and not is_recorded
        rules = _thaw_rules(program, dialect, traits.rules if is_the_engines else None)
        programs.append(replace(_thaw_program(program, dialect, rules), saved_in=str(path)))
    origin = replace(saved.origin, saved_in=str(path)).with_traits(traits)
    return Capture(origin, programs, saved.problems)


def _thaw_rules(saved: _Program, dialect: Dialect, of_engine: RuleChoice | None) -> RuleChoice:
    for rules in dialect.named_rules:
        if rules.name == saved.rules:
            return RuleChoice((rules,), saved.rules_basis)
    if of_engine:
        return of_engine
    points = [point for function in saved.functions for point in function.checkpoints]
    text = "".join([point.ir or "" for point in points])
    dumped = {point.phase for point in points if point.ir}
    return dialect.rules_of_text(text, dumped, {point.phase for point in points if point.counts})


def _thaw_program(saved: _Program, dialect: Dialect, rules: RuleChoice) -> Program:
    histories = []
    for function in saved.functions:
        if checkpoints := [_thaw(checkpoint, dialect) for checkpoint in function.checkpoints]:
            histories.append(History(function.name, checkpoints, function.contract, function.complete))
    return Program(
        name=saved.name,
        dialect=dialect,
        functions=histories,
        source=saved.source,
        source_path=saved.source_path,
        llvm=saved.llvm,
        diagnostics=saved.diagnostics,
        failed=saved.failed,
        imported=saved.imported,
        names=saved.names,
        rules=replace(rules, exact_calls=saved.exact_calls),
    )


def _thaw(saved: _Checkpoint, dialect: Dialect) -> Checkpoint:
    if saved.ir is None:
        return Checkpoint(saved.phase, None, saved.counts, account=saved.account)
    listing = Listing(dialect, saved.ir, saved.file, saved.line)
    has_more_than_text = saved.literals or saved.spans or saved.notes or saved.skipped
    if has_more_than_text and listing.function:
        listing = Listing.of(_restored(listing.function, saved), saved.file, saved.line, saved.skipped)
    listing.written_in = saved.written_in
    return Checkpoint(saved.phase, listing, saved.counts, saved.maker, saved.account)


def _restored(function: Function, saved: _Checkpoint) -> Function:
    """With what its text could not hold."""

    def restore(row: int, instr: Instr) -> Instr:
        if row in saved.literals and type(instr) is ops.String:
            instr = replace(instr, text=saved.literals[row], cut=False)
        return replace(instr, span=saved.spans.get(row), note=saved.notes.get(row, ""))

    blocks = []
    for block in function.blocks:
        instrs = [restore(row, instr) for row, instr in function.instrs_of(block)]
        blocks.append(Block(block.id, block.params, tuple(instrs)))
    return replace(function, blocks=tuple(blocks))
