"""A capture: functions by checkpoints, and where they came from."""

import time
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import asdict, replace

from arctui.captures.account import Account
from arctui.captures.source_names import SourceNames
from arctui.ir.contract import Contract
from arctui.ir.dialect import Dialect
from arctui.ir.listing import Listing
from arctui.ir.model import Counts, Function
from arctui.ir.rules import RuleChoice
from arctui.support.config import EngineName
from arctui.support.errors import FileLine
from arctui.support.sharing import hide_home, hide_home_in_message, hide_private
from arctui.support.text import age, plural


class EngineTraits(Struct, frozen=True):
    """What holds of all that an engine makes, even once that is stored and the engine is gone."""

    name: EngineName
    label: str = ""
    """Shown in place of the name."""
    rules: RuleChoice = RuleChoice()
    compiles: bool = True
    has_all_ir: bool = False
    """Whether every checkpoint comes with its IR."""
    can_fill_in: bool = False
    """Whether `--full` gives IR to the checkpoints that have only counts."""
    binary_option: str = ""
    """The option that names its binary, if there is one."""
    ledger_passes: tuple[str, ...] = ()
    """The passes that the reach ledger expects some program of a corpus to set off."""
    may_make_nothing: bool = False
    """Whether it is usual for a source to come to no IR, as one of proofs or of imports does."""


RECORDED = EngineTraits("recorded", compiles=False)
"""For IR of any compiler that is taken as it is."""


class OriginFacts(Struct, frozen=True, omit_defaults=True):
    """The part of an origin that is stored and printed."""

    engine: EngineName
    reason: str = ""
    binary: str = ""
    built: float | None = None
    env: dict[str, str] = {}
    planted: str = ""
    """`KIND@PHASE`, as `--plant` takes it."""
    saved_in: str = ""
    recorded_files: int = 0
    """How many of a folder's files were taken as they are, beside the sources that the engine compiled."""
    build_flags: tuple[str, ...] = ()

    def with_traits(self, traits: EngineTraits) -> "Origin":
        return replace(Origin(**asdict(self)), traits=traits)


class Origin(OriginFacts, frozen=True):
    traits: EngineTraits = RECORDED

    @staticmethod
    def of(traits: EngineTraits, reason: str = "") -> "Origin":
        return Origin(traits.name, reason, traits=traits)

    @property
    def facts(self) -> OriginFacts:
        return OriginFacts(**{name: getattr(self, name) for name in OriginFacts.__struct_fields__})

    def shared(self) -> OriginFacts:
        """As it may be written into a file for others."""
        env = {name: hide_home(value) for name, value in hide_private(self.env).items()}
        flags = tuple(map(hide_home_in_message, self.build_flags))
        binary = hide_home(self.binary)
        return replace(self.facts, binary=binary, saved_in=hide_home(self.saved_in), env=env, build_flags=flags)

    @property
    def planted_at(self) -> str:
        """The phase that was made to misbehave, if any."""
        return self.planted.partition("@")[2]

    @property
    def label(self) -> str:
        parts = [self.traits.label or self.engine]
        if self.planted:
            parts.append(f"PLANTED FAULT {self.planted}")
        if self.binary:
            parts.append(self.binary)
        if self.built is not None:
            parts.append(f"{age(time.time() - self.built)} old")
        parts += self.build_flags
        parts += (f"{name}={value}" for name, value in hide_private(self.env).items())
        if self.recorded_files:
            parts.append(f"and {plural(self.recorded_files, 'recorded file')}")
        if self.saved_in:
            parts.append(f"saved in {self.saved_in}")
        return " · ".join(parts)


def joined_labels(origins: Iterable[Origin]) -> str:
    return " ⇄ ".join(dict.fromkeys(origin.label for origin in origins))


class Maker(StrEnum):
    """Whose IR a checkpoint has. A compiler's snapshot harness does not take all the steps that its build takes."""

    BUILD = "build"
    HARNESS = "harness"
    BOTH = "both"


class Checkpoint(Struct, dict=True):
    phase: str
    listing: Listing | None = None
    traced: Counts | None = None
    maker: Maker = Maker.BUILD
    account: Account | None = None

    @property
    def function(self) -> Function | None:
        return self.listing.function if self.listing else None

    @cached_property
    def counts(self) -> Counts | None:
        if self.traced or not self.function:
            return self.traced
        return Counts.of(self.function)


class History(Struct):
    """One function through the pipeline."""

    name: str
    checkpoints: list[Checkpoint]
    contract: Contract | None = None
    complete: bool = False
    """Whether every checkpoint that ran is listed, if only by its counts."""
    out_of_reach: str = ""
    """Why no run can get to a fault in it, if its engine knows. Such a fault is a note."""

    @property
    def phases(self) -> list[str]:
        return [checkpoint.phase for checkpoint in self.checkpoints]

    @property
    def title(self) -> str:
        """Its name as its dialect writes it."""
        sigils = (point.listing.dialect.sigil for point in self.checkpoints if point.listing)
        return next(sigils, "@") + self.name

    def with_ir(self, end: int | None = None) -> int | None:
        """The index of the last checkpoint before `end` that has IR."""
        indexes = reversed(range(len(self.checkpoints) if end is None else end))
        return next((index for index in indexes if self.checkpoints[index].listing), None)

    def changes_maker(self, before: int, after: int) -> bool:
        """Whether two checkpoints may differ with no pass to blame."""
        return {self.checkpoints[before].maker, self.checkpoints[after].maker} == {Maker.BUILD, Maker.HARNESS}

    def passes_between(self, before: int | None, after: int) -> str:
        """What to blame for a difference: one pass only if nothing unseen ran between."""
        phase = self.checkpoints[after].phase
        if before is None:
            return f"{phase} or an earlier pass" if after or not self.complete else phase
        if self.changes_maker(before, after):
            return f"the difference between the harness's IR and the build's, or any pass up to {phase}"
        if self.complete and after == before + 1:
            return phase
        passes = f"a pass after {self.checkpoints[before].phase}, up to {phase}"
        if not self.complete:
            return passes
        between = self.checkpoints[before : after + 1]
        if len({point.maker for point in between} - {Maker.BOTH}) > 1:
            return passes
        pairs = pairwise(between)
        recounted = [new.phase for old, new in pairs if _rc_totals(old) != _rc_totals(new)]
        return f"{passes}; RC counts change at {', '.join(recounted)}" if recounted else passes


def _rc_totals(checkpoint: Checkpoint) -> tuple[int, int] | None:
    return (checkpoint.counts.rc_incs, checkpoint.counts.rc_decs) if checkpoint.counts else None


class DiagnosticCode(StrEnum):
    """The codes of arctui's own diagnostics. A compiler's have whatever code it gave them."""

    TIMED_OUT = "timed-out"
    INTERRUPTED = "interrupted"
    UNSUPPORTED = "unsupported"
    """The source may be right, and uses what the engine lacks."""
    REFUSED = "refused"
    """The source is wrong."""
    CRASHED = "crashed"
    LOGGED = "logged"
    """A line of the compiler's own log, which may tell of code that it left out."""
    WARNING = "warning"


class Diagnostic(Struct, frozen=True):
    """Something the compiler said, as it said it."""

    text: str
    code: str = ""
    error: bool = True
    count: int = 1
    """How many times it was said."""


class Program(Struct):
    """Functions that can call each other."""

    name: str
    dialect: Dialect
    functions: list[History] = []
    source: str = ""
    source_path: str = ""
    llvm: str | None = None
    diagnostics: list[Diagnostic] = []
    failed: bool = False
    """The build did not finish, though some IR may have arrived first."""
    rules: RuleChoice = RuleChoice()
    recorded_from: str = ""
    """The source as it was when this recorded IR was first seen."""
    error_location: FileLine | None = None
    """What the first error points at."""
    imported: dict[str, str] = {}
    """The text of each source that it imports, by the path that the listings of that source's functions have."""
    names: SourceNames | None = None
    saved_in: str = ""
    """The saved capture that it was read from. The files that it names may since have changed."""

    def source_behind(self, listing: Listing | None) -> tuple[str, str]:
        """The path and the text of the source in which a function is written."""
        path = listing.written_in or listing.file if listing else None
        if path and path in self.imported:
            return path, self.imported[path]
        return self.source_path, self.source

    def at(self, phase: str | None = None) -> dict[str, Listing]:
        """Each function's IR at a phase, or by default its last."""
        return {
            history.name: checkpoint.listing
            for history in self.functions
            for checkpoint in history.checkpoints
            if checkpoint.listing and phase in (None, checkpoint.phase)
        }

    @property
    def phases_with_ir(self) -> list[str]:
        longest = sorted(self.functions, key=lambda history: -len(history.checkpoints))
        return list({point.phase: None for history in longest for point in history.checkpoints if point.listing})

    def has_diagnostic(self, *codes: str) -> bool:
        return any(diagnostic.code in codes for diagnostic in self.diagnostics)

    @property
    def refused(self) -> bool:
        """Whether the front end turned the source down, which it will do again."""
        in_front_end = any(self.dialect.is_front_end_error(diagnostic.code) for diagnostic in self.diagnostics)
        return in_front_end or self.has_diagnostic(DiagnosticCode.UNSUPPORTED, DiagnosticCode.REFUSED)

    @property
    def errors(self) -> str:
        return "\n".join(diagnostic.text for diagnostic in self.diagnostics if diagnostic.error)


def can_be_shown(programs: list[Program]) -> bool:
    """Whether any function has IR or counts. Raises if there is IR and all of it is damaged."""
    checkpoints = [point for program in programs for history in program.functions for point in history.checkpoints]
    if any(point.traced or point.function for point in checkpoints):
        return True
    first = checkpoints[0].listing if checkpoints else None
    if first and first.damage_error:
        raise first.damage_error
    return False


class Capture(Struct):
    origin: Origin
    programs: list[Program]
    problems: list[str] = []
    """What could not be read or built. The rest is still good."""
    folder: str = ""

    @property
    def functions(self) -> list[tuple[Program, History]]:
        return [(program, history) for program in self.programs for history in program.functions]

    def damage(self) -> list[str]:
        """Every damaged function. This reads them all."""
        listings = (point.listing for _, history in self.functions for point in history.checkpoints)
        return [listing.damage for listing in listings if listing and listing.damage]
