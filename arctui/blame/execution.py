"""Set the machine up for one checkpoint of a program, under the rules that the checker holds it to."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from arctui.analysis.checker import Checker, ProgramCheck
from arctui.analysis.conduct import Conduct
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason
from arctui.analysis.scope import Scope
from arctui.blame.aftermath import Biographer, Biography
from arctui.blame.unwinds import SteeredMachine, Unwind, parse_unwind
from arctui.captures.model import Capture, History, Program
from arctui.ir.dialect import Milestone
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.machine.arguments import parse_arguments
from arctui.machine.machine import MAX_STEPS, Outcome
from arctui.support.config import BuiltinEffect
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.memory import DEFAULT_MIB
from arctui.support.text import first_of
from arctui.targets.command import command_for
from arctui.targets.target import Target


def program_with(capture: Capture, function: str) -> Program:
    holders = [
        program for program in capture.programs if any(history.name == function for history in program.functions)
    ]
    if len(holders) > 1 and capture.folder:
        raise ArctuiError(f"{len(holders)} programs in {capture.folder} have @{function}; name one of them")
    if not holders:
        names = ", ".join(first_of(list(dict.fromkeys(history.name for _, history in capture.functions)), 30))
        raise ArctuiError(f"there is no @{function}; choose one of {names} with --function")
    return holders[-1]


class RunRequest(Struct, frozen=True):
    target: Target
    entry: str = "main"
    phase: str | None = None
    arguments: tuple[str, ...] = ()
    max_steps: int | None = None
    unwinds: tuple[str, ...] = ()
    subject: int | None = None
    """The object whose life is asked for."""

    def command(self, *, debug: bool = False) -> str:
        command = command_for("run", [self.target])
        command.option("--function", self.entry)
        command.option("--at", self.phase)
        for argument in self.arguments:
            command.option("--arg", argument)
        command.option("--max-steps", self.max_steps)
        for unwind in self.unwinds:
            command.option("--unwind", unwind)
        command.option("--object", self.subject)
        command.flag("--debug", debug)
        return str(command)


def prepare(
    capture: Capture, program: Program, entry: str, phase: str | None, builtins: Mapping[str, BuiltinEffect]
) -> "Execution":
    return Execution(program, entry, phase, builtins)


class Execution:
    def __init__(
        self,
        program: Program,
        entry: str = "main",
        phase: str | None = None,
        builtins: Mapping[str, BuiltinEffect] | None = None,
    ) -> None:
        self.program = program
        self.entry = entry
        self.listings: dict[str, Listing] = program.at(phase)
        history = next(history for history in program.functions if history.name == entry)
        if entry not in self.listings:
            with_ir = ", ".join(point.phase for point in history.checkpoints if point.listing) or "none"
            raise ArctuiError(f"@{entry} has no IR at {phase or 'any checkpoint'}; checkpoints with IR: {with_ir}")
        if self.listings[entry].damage:
            raise ArctuiError(self.listings[entry].damage)
        index = _checkpoint_of(history, phase, self.listings[entry])
        self.phase = history.phases[index]
        self.counting = program.dialect.has_run(Milestone.RC_INSERTION, history.phases, index) is not False
        functions = {name: listing.function for name, listing in self.listings.items() if listing.function}
        contracts = {history.name: history.contract for history in program.functions if history.contract}
        self._scope = Scope(functions, builtins, rules=program.rules, contracts=contracts)
        self._unwinds: dict[Unwind, str] = {}

    def force_unwinds(self, places: Sequence[str]) -> None:
        """In every run from now on."""
        self._unwinds = {parse_unwind(place, self.functions): place for place in places}

    @property
    def function(self) -> Function:
        return self._scope.functions[self.entry]

    @property
    def functions(self) -> Mapping[str, Function]:
        return self._scope.functions

    @cached_property
    def _check(self) -> ProgramCheck | None:
        """None where the rules alone say how the program runs."""
        choice = self._scope.rules
        rules = choice.candidates[0]
        has_summary = bool(self.function.params) and (rules.callers_may_fund or rules.may_return_views)
        return Checker(self._scope).run() if self.counting and (choice.is_open or has_summary) else None

    @cached_property
    def convention(self) -> Convention:
        return (
            self._check.convention if self._check else Convention(Conduct(self._scope, self._scope.rules.candidates[0]))
        )

    @property
    def _depends_on_rules(self) -> bool:
        found = self._check.findings.values() if self._check else ()
        return any(finding.reason is DoubtReason.OPEN_RULES for findings in found for finding in findings)

    def run(
        self,
        arguments: Sequence[str] = (),
        job: Job | None = None,
        *,
        max_steps: int = MAX_STEPS,
        recording: bool = False,
        tracing: bool = False,
        unwind_from: Collection[int] = (),
        memory_mib: int = DEFAULT_MIB,
        biographer: Biographer | None = None,
    ) -> tuple[SteeredMachine, Outcome]:
        values = parse_arguments(self.function, arguments)
        machine = SteeredMachine(
            self._scope.linker,
            counting=self.counting,
            conduct=self.convention.conduct,
            summaries=self.convention.summaries,
            max_steps=max_steps,
            recording=recording,
            tracing=tracing,
            # A step that is never reached keeps the machine counting them, so that each event has its step.
            unwind_from=[*unwind_from, max_steps] if self._unwinds or biographer is not None else unwind_from,
            memory_mib=memory_mib,
        )
        machine.steer(self._unwinds)
        if biographer is not None:
            machine.heap.history = biographer
        outcome = machine.run(self.function, values, job, self.convention.summary(self.entry))
        missed = [place for unwind, place in self._unwinds.items() if unwind in machine.missed]
        outcome.notes.extend(f"the run never got to {place}, so it did not unwind there" for place in missed)
        if self._depends_on_rules:
            rules = self.convention.rules.name
            outcome.notes.append(f"this ran under the {rules} rules, and may end otherwise under others; see --rules")
        return machine, outcome

    def life_of(
        self,
        subject: int,
        arguments: Sequence[str],
        job: Job,
        max_steps: int = MAX_STEPS,
        memory_mib: int = DEFAULT_MIB,
    ) -> Biography | None:
        """The object at fault is known only at the end, so this is a second run. None if it never makes that object."""
        biographer = Biographer(subject)
        self.run(arguments, job, max_steps=max_steps, memory_mib=memory_mib, biographer=biographer)
        return biographer.biography()


def _checkpoint_of(history: History, phase: str | None, listing: Listing) -> int:
    if not phase:
        return history.with_ir() or 0
    return next(at for at, point in enumerate(history.checkpoints) if point.listing is listing and point.phase == phase)
