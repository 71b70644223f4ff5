"""The built-in engine, behind the same seam as the real compiler."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from arctui.analysis.scope import Scope
from arctui.analysis.structure import check_structure
from arctui.captures.model import Checkpoint, Diagnostic, DiagnosticCode, History, Origin, Program
from arctui.engines.protocol import Engine, EngineDescription, IrPasses, Options, Switches
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.mutate.faults import Mutation
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.lower.positions import in_own_file
from arctui.ori.builtin.pipeline import Compiled, Functions, Pass, Plant, run_passes
from arctui.ori.builtin.sources import Sources
from arctui.ori.dialect import phases
from arctui.ori.dialect.definition import ORI
from arctui.ori.driver.imports import imported_files
from arctui.ori.traits import BUILTIN
from arctui.support.errors import ArctuiError, error_at
from arctui.support.job import Job

if TYPE_CHECKING:
    from arctui.engines.baselines import SnapshotSource
    from arctui.engines.runs import BackEnds
    from arctui.engines.suites import TestRunner

_SWITCHES = {f"ORI_DISABLE_{each.upper()}": each for each in Pass if each is not Pass.LOWERED}
"""Given with --env, each turns one pass off."""


def parse_plant(text: str) -> Plant:
    kind, _, phase = text.partition("@")
    if kind not in list(Mutation):
        raise ArctuiError(f"--plant knows no fault '{kind}'; choose from {', '.join(Mutation)}")
    mutation = Mutation(kind)
    if mutation is Mutation.SWAP_BRANCH:
        fitting = list(Pass)
        default = Pass.MERGE_BLOCKS
    else:
        fitting = [each for each in Pass if phases.rank(each) >= phases.rank(Pass.REALIZE)]
        default = Pass.REALIZE
    if phase and phase not in fitting:
        raise ArctuiError(f"{kind} cannot be planted in '{phase}'; choose from {', '.join(fitting)}")
    return Plant(mutation, Pass(phase) if phase else default)


@cache
def _llvm_version() -> str:
    """The package alone does not load LLVM."""
    import llvmlite  # noqa: PLC0415 - only a census asks

    return str(llvmlite.__version__)


class BuiltinEngine(Engine, IrPasses, Switches):
    def __init__(self, options: Options, reason: str) -> None:
        self.options = options
        self._plant = parse_plant(options.plant) if options.plant else None
        if unknown := {name for name in options.env if name.startswith("ORI_DISABLE_")} - _SWITCHES.keys():
            raise ArctuiError(f"the built-in engine has no switch {min(unknown)}; choose from {', '.join(_SWITCHES)}")
        switched = {name: value for name, value in options.env.items() if name in _SWITCHES}
        self._disabled = [_SWITCHES[name] for name, value in switched.items() if value == "1"]
        planted = f"{self._plant.mutation}@{self._plant.after}" if self._plant else ""
        self._origin = replace(Origin.of(BUILTIN, reason), env=switched, planted=planted)

    @property
    def origin(self) -> Origin:
        return self._origin

    def describe(self) -> EngineDescription:
        return EngineDescription(
            can=[
                "IR at every checkpoint of its own pipeline",
                "contracts, LLVM IR, and dual runs of programs and tests",
            ],
            cannot=["what the real compiler does", "capabilities, FFI, or libraries other than std.testing"],
        )

    def inputs(self, source: Path) -> list[Path]:
        return imported_files(source)

    def sources_of(self, source: Path) -> list[Path]:
        return imported_files(source)

    def fingerprint(self, source: Path) -> str | None:
        return _llvm_version()

    def back_ends(self) -> "BackEnds":
        from arctui.ori.builtin.compiled import BuiltinBackEnds  # noqa: PLC0415 - it loads the evaluator and the machine

        return BuiltinBackEnds(self.options, self.compile)

    def test_runner(self) -> "TestRunner":
        from arctui.ori.builtin.suite.runner import BuiltinTestRunner  # noqa: PLC0415 - it loads the evaluator

        return BuiltinTestRunner(self.options, partial(run_passes, fault=self._plant, disabled=self._disabled))

    def snapshot_source(self) -> "SnapshotSource":
        from arctui.engines.captured_snapshots import CapturedSnapshots  # noqa: PLC0415 - it loads multiprocessing

        return CapturedSnapshots(self)

    def switches(self) -> Switches:
        return self

    def switch_names(self) -> list[str]:
        return list(_SWITCHES)

    def with_switch(self, name: str) -> Engine:
        options = replace(self.options, env={**self.options.env, name: "1"}, full=False)
        return BuiltinEngine(options, self._origin.reason)

    def capture(self, source: Path, job: Job) -> Program:
        program, _ = self.compile(source, job)
        return program

    def compile(self, source: Path, job: Job) -> tuple[Program, Compiled | None]:
        from arctui.ori.builtin import front  # noqa: PLC0415 - a cached census compiles nothing

        sources = Sources.starting_at(source)
        program = Program(str(source), ORI, source=sources.root.text, source_path=str(source), rules=BUILTIN.rules)
        try:
            lowered, program.names = front.lower_with_names(front.check_sources(sources, job))
        except CompileError as error:
            code = DiagnosticCode.UNSUPPORTED if error.unsupported else DiagnosticCode.REFUSED
            program.failed = True
            program.diagnostics.append(Diagnostic(error.render(sources), code))
            program.error_location = sources.location(error.span)
            return program, None
        program.imported = {str(file.path): file.text for file in sources.files if file is not sources.root}
        placed = [in_own_file(function, sources) for function in lowered]
        files = {function.name: str(file.path) for function, file in placed}
        return program, self._run_passes(program, [function for function, _ in placed], files, job)

    def continue_from(self, recorded: Program, job: Job) -> Program:
        """Run the passes on IR that another compiler lowered."""
        listings = _first_listings(recorded)
        functions = {listing.function.name: listing.function for listing in listings if listing.function}
        scope = Scope(functions)
        for listing in listings:
            _require_lowered(listing, scope)
        program = Program(recorded.name, ORI, rules=BUILTIN.rules)
        self._run_passes(program, list(functions.values()), {}, job)
        return program

    def _run_passes(self, program: Program, lowered: list[Function], files: dict[str, str], job: Job) -> Compiled:
        """Fills `program` in. `files` has the source of each function that has one."""
        histories = {function.name: History(function.name, [], complete=True) for function in lowered}

        def observe(phase: str, functions: Functions) -> None:
            for name, function in functions.items():
                points = histories[name].checkpoints
                if points and points[-1].function is function:
                    listing = points[-1].listing
                else:
                    listing = Listing.of(function, files.get(name, f"<{name} after {phase}>"))
                points.append(Checkpoint(phase, listing))

        compiled = run_passes(lowered, job, observe, fault=self._plant, disabled=self._disabled)
        for name, history in histories.items():
            history.contract = compiled.contracts.get(name)
        program.functions = list(histories.values())
        if self._plant:
            where = f"in @{compiled.planted_in}" if compiled.planted_in else "nowhere: this program has no place for it"
            program.diagnostics.append(Diagnostic(f"{self.origin.planted} was planted {where}", error=False))
        return compiled


def _first_listings(program: Program) -> list[Listing]:
    listings = []
    for history in program.functions:
        if found := [point.listing for point in history.checkpoints if point.listing]:
            listings.append(found[0])
    return listings


def _require_lowered(listing: Listing, scope: Scope) -> None:
    if listing.damage_error:
        raise listing.damage_error
    function = listing.function
    assert function
    findings = check_structure(function, reverse_postorder(function), scope)
    problems = [(finding.row, finding.message) for finding in findings]
    for row, instr in function.instrs:
        if isinstance(instr, ops.RcOp):
            problems.append((row, "it already has RC ops; give it a `.lowered.arc` file"))
    if problems:
        row, reason = problems[0]
        raise error_at(listing.file, listing.file_line(row), f"the built-in passes cannot run on this IR: {reason}")
