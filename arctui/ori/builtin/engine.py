"""The built-in engine, behind the same seam as the real compiler."""

import time
from functools import cache
from pathlib import Path

from arctui.analysis.scope import Scope
from arctui.analysis.structure import check_structure
from arctui.captures.model import REFUSED, UNSUPPORTED, Checkpoint, Diagnostic, History, Origin, Program
from arctui.engines.protocol import Options
from arctui.engines.runs import RUN_SECONDS, Build, CompiledRun, Run, RunSettings
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.mutate.faults import Mutation
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.front import check_source, lower
from arctui.ori.builtin.pipeline import Compiled, Functions, Pass, Plant, run_passes
from arctui.ori.dialect import phases
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.rules import BUILTIN_RULES
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.support.text import strip_colour

SWITCHES = {f"ORI_DISABLE_{each.upper()}": each for each in Pass if each is not Pass.LOWERED}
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
    import llvmlite

    return str(llvmlite.__version__)


class BuiltinEngine:
    def __init__(self, options: Options, reason: str) -> None:
        self.options = options
        self._plant = parse_plant(options.plant) if options.plant else None
        if unknown := {name for name in options.env if name.startswith("ORI_DISABLE_")} - SWITCHES.keys():
            raise ArctuiError(f"the built-in engine has no switch {min(unknown)}; choose from {', '.join(SWITCHES)}")
        switched = {name: value for name, value in options.env.items() if name in SWITCHES}
        self._disabled = [SWITCHES[name] for name, value in switched.items() if value == "1"]
        planted = f"{self._plant.mutation}@{self._plant.after}" if self._plant else ""
        self.origin = Origin("builtin", reason, env=switched, planted=planted)

    def inputs(self, source: Path) -> list[Path]:
        return [source]

    def sources_of(self, source: Path) -> list[Path]:
        return [source]

    def fingerprint(self, source: Path) -> str | None:
        return _llvm_version()

    def capture(self, source: Path, job: Job) -> Program:
        return self.compile(source, job)[0]

    def compile(self, source: Path, job: Job) -> tuple[Program, Compiled | None]:
        text = strip_colour(read_text(source))
        program = Program(str(source), ORI, source=text, source_path=str(source), rules=BUILTIN_RULES)
        try:
            lowered = lower(check_source(text, job))
        except CompileError as error:
            program.failed = True
            code = UNSUPPORTED if error.unsupported else REFUSED
            program.diagnostics.append(Diagnostic(error.render(str(source), text), code))
            return program, None
        return program, self._run_passes(program, lowered, str(source), job)

    def interpret(self, source: Path, settings: RunSettings, job: Job) -> Run:
        from arctui.ori.builtin.evaluator.evaluator import evaluate

        text, started = strip_colour(read_text(source)), time.monotonic()
        try:
            program = check_source(text, job)
        except CompileError as error:
            return Run(
                UNSUPPORTED if error.unsupported else "compile-error", None, message=error.render(str(source), text)
            )
        ran = evaluate(program, settings.arguments, self.options.timeout or RUN_SECONDS, job, self.options.memory_mib)
        return Run(ran.outcome, ran.exit_code, ran.stdout, message=ran.message, seconds=time.monotonic() - started)

    def build(self, source: Path, settings: RunSettings, job: Job) -> Build:
        from arctui.ori.builtin.compiled import build_native

        return build_native(*self.compile(source, job))

    def run_compiled(self, build: Build, settings: RunSettings, job: Job) -> CompiledRun:
        from arctui.ori.builtin.compiled import run_build

        return run_build(build, settings, self.options.timeout or RUN_SECONDS, self.options.memory_mib, job)

    def continue_from(self, recorded: Program, job: Job) -> Program:
        """Run the passes on IR that another compiler lowered."""
        listings = [next(filter(None, (point.listing for point in h.checkpoints)), None) for h in recorded.functions]
        functions = {listing.function.name: listing.function for listing in listings if listing and listing.function}
        scope = Scope(functions)
        for listing in filter(None, listings):
            if not (function := listing.function):
                raise ArctuiError(listing.damage)
            problems = [(f.row, f.message) for f in check_structure(function, reverse_postorder(function), scope)]
            problems += (
                (row, "it already has RC ops; give it a `.lowered.arc` file")
                for row, i in function.instrs
                if isinstance(i, ops.RcOp)
            )
            if problems:
                row, reason = problems[0]
                raise ArctuiError(
                    f"{listing.file}:{listing.file_line(row)}: the built-in passes cannot run on this IR: {reason}"
                )
        program = Program(recorded.name, ORI, rules=BUILTIN_RULES)
        self._run_passes(program, list(functions.values()), "", job)
        return program

    def _run_passes(self, program: Program, lowered: list[Function], file: str, job: Job) -> Compiled:
        histories = {function.name: History(function.name, [], complete=True) for function in lowered}

        def observe(phase: str, functions: Functions) -> None:
            for name, function in functions.items():
                points = histories[name].checkpoints
                unchanged = points and points[-1].function is function
                listing = points[-1].listing if unchanged else Listing.of(function, file or f"<{name} after {phase}>")
                points.append(Checkpoint(phase, listing))

        compiled = run_passes(lowered, job, observe, fault=self._plant, disabled=self._disabled)
        for name, history in histories.items():
            history.contract = compiled.contracts.get(name)
        program.functions = list(histories.values())
        if self._plant:
            where = f"in @{compiled.planted_in}" if compiled.planted_in else "nowhere: this program has no place for it"
            program.diagnostics.append(Diagnostic(f"{self.origin.planted} was planted {where}", error=False))
        return compiled
