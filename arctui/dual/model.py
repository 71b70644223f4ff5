"""A dual run."""

from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Capture, Diagnostic, DiagnosticCode, Program
from arctui.dual.suite_verdict import TestPair
from arctui.dual.verdict import DualVerdict, first_difference
from arctui.engines.llvm_dump import LlvmDump
from arctui.engines.runs import Artifact, Audit, Crash, NativeFormats, Run, Trace
from arctui.machine.endings import Ending
from arctui.machine.history import Site
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.blame.judge import Blamed, Judgement

NO_DEVIATION = "as the interpreter"


class CauseKind(StrEnum):
    PASS = "pass"
    CODEGEN = "codegen"
    UNKNOWN = "unknown"


class PartingKind(StrEnum):
    BRANCH = "branch"
    VALUE = "value"


class Parting(Struct, frozen=True):
    """The first instruction that does otherwise after the blamed pass than before it."""

    kind: PartingKind
    function: str
    row: int
    instruction: str
    turn: int
    """How many times it had run, this one included."""
    before: str
    after: str
    """The block that it went to, or the value that it gave."""
    earlier_name: str = ""
    """What the block that it used to go to was called, if the pass renamed it."""

    @property
    def text(self) -> str:
        did = "goes to" if self.kind is PartingKind.BRANCH else "gives"
        turn = f" on turn {self.turn:,}" if self.turn > 1 else ""
        renamed = f" (the old {self.earlier_name})" if self.earlier_name else ""
        return f"{did} {self.after}{turn}, not {self.before}{renamed} as before the pass"

    @property
    def sentence(self) -> str:
        return f"`{self.instruction}` {self.text}"


class Cause(Struct, omit_defaults=True):
    kind: CauseKind
    text: str
    phase: str | None = None
    function: str | None = None
    behaviours: dict[str, str | None] = {}
    """What the machine did at each checkpoint; None where it did as the interpreter."""
    parting: Parting | None = None

    def is_about(self, fault: "Blamed") -> bool:
        return (fault.history.name, fault.phase) == (self.function, self.phase)

    def spelt_out(self) -> "Cause":
        """As files and JSON have it, with words in place of None."""
        return replace(self, behaviours={phase: said or NO_DEVIATION for phase, said in self.behaviours.items()})

    def read_back(self) -> "Cause":
        behaviours = {phase: None if said == NO_DEVIATION else said for phase, said in self.behaviours.items()}
        return replace(self, behaviours=behaviours)


def first_logged(program: Program) -> Diagnostic | None:
    """A build that logs a problem has often left code out, and its later lines follow from that."""
    return next((said for said in program.diagnostics if said.code == DiagnosticCode.LOGGED), None)


class MainResult(Struct, frozen=True):
    verdict: DualVerdict
    reason: str


class Results(Struct, omit_defaults=True):
    """Filled in step by step."""

    verdict: DualVerdict | None = None
    reason: str = ""
    arguments: tuple[str, ...] = ()
    interpreter: Run | None = None
    aot: Run | None = None
    audit: Audit | None = None
    tests: list[TestPair] = []
    tests_unchecked: str = ""
    """Why nothing checked the tests' memory."""
    main: MainResult | None = None
    """Only where `verdict` is also that of some tests."""
    cause: Cause | None = None
    trace: Trace | None = None
    crash: Crash | None = None
    lacks: tuple[Artifact, ...] = ()

    @property
    def has_only_tests(self) -> bool:
        """The two runs are then those of the test runner."""
        return bool(self.tests) and not self.main


class DualRun(Struct, dict=True):
    capture: Capture
    results: Results
    formats: NativeFormats
    raw_trace: str = ""
    """Emptied once it is parsed."""
    trace_is_untied: bool = False
    """The trace comes from a real runtime, so its events name no instruction."""
    kept_in: str = ""
    interrupted: bool = False
    """Some step was ended from outside, so another try may go otherwise."""
    judgement: "Judgement | None" = None
    """The checker's, with repairs. `judged` makes it when it is first needed."""

    @property
    def program(self) -> Program:
        return self.capture.programs[0]

    @property
    def verdict(self) -> DualVerdict:
        """Of a run that has ended."""
        assert self.results.verdict
        return self.results.verdict

    @property
    def main(self) -> MainResult:
        return self.results.main or MainResult(self.verdict, self.results.reason)

    @property
    def exit_code(self) -> ExitCode:
        aot = self.results.aot
        if self.verdict is DualVerdict.MATCH and ((aot and aot.unchecked) or self.results.tests_unchecked):
            return ExitCode.UNVERIFIED
        return self.verdict.exit_code

    @property
    def fault_of_cause(self) -> "Blamed | None":
        """What the checker finds in the blamed function and pass."""
        cause = self.results.cause
        if not cause or not self.judgement:
            return None
        faults = [fault for fault in self.judgement.faults if cause.is_about(fault)]
        return min(faults, key=lambda fault: fault.is_latent, default=None)

    def cause_site(self) -> Site | None:
        """Where the runs part, or else the row that the checker blames, in the final IR."""
        cause = self.results.cause
        blamed = cause.parting if cause and cause.parting else self.fault_of_cause
        if not cause or not blamed:
            return None
        # Only a run that went wrong loads the diff.
        from arctui.captures.comparison import Comparison  # noqa: PLC0415
        from arctui.captures.lineage import carry_row  # noqa: PLC0415

        for track in Comparison(self.capture):
            phases = [step.phase for step in track.steps]
            if track.name == cause.function and cause.phase in phases:
                return track.name, carry_row(track, phases.index(cause.phase), len(phases) - 1, blamed.row)
        return None

    @cached_property
    def llvm(self) -> LlvmDump | None:
        return LlvmDump(self.program.llvm, self.formats.symbols) if self.program.llvm else None

    @property
    def arc_text(self) -> str | None:
        return "\n".join(listing.text for listing in self.program.at().values()) or None

    @property
    def differing_line(self) -> int | None:
        """Where the two outputs part. A test runner's output is not compared."""
        interpreter = self.results.interpreter
        aot = self.results.aot
        if not interpreter or not aot or interpreter.stdout == aot.stdout or self.results.has_only_tests:
            return None
        return first_difference(interpreter.stdout, aot.stdout)

    def load_trace(self) -> Trace | None:
        results = self.results
        if results.trace is None and self.raw_trace and results.aot:
            results.trace = self.formats.read_trace(self.raw_trace, leaked=results.aot.ending is Ending.LEAK)
            self.raw_trace = ""
        return results.trace
