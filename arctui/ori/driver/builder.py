"""`ori build`, with every dump on."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import assert_never

from msgspec import Struct

from arctui.captures.model import Diagnostic, DiagnosticCode, Program
from arctui.engines.protocol import Options
from arctui.engines.runs import Crash
from arctui.ori.diagnostics import first_error_location
from arctui.ori.dialect import phases
from arctui.ori.dialect.accounts import LEDGER_TARGET
from arctui.ori.dialect.log import read_log
from arctui.ori.dialect.modules import joined
from arctui.ori.driver.checkout import Checkout
from arctui.ori.driver.crash import read_crash
from arctui.ori.driver.full import fill_in
from arctui.ori.driver.harness import Harness
from arctui.ori.driver.quoted_llvm import quoted_modules
from arctui.ori.driver.remark_positions import locate_remarks
from arctui.ori.source import has_main
from arctui.ori.symbols import OriSymbols
from arctui.support.errors import ArctuiError
from arctui.support.files import decode, read_text
from arctui.support.job import Job
from arctui.support.process import Finished, Stop, run
from arctui.support.text import ends_of, strip_colour

BUILD_SECONDS = 120.0
Variables = Mapping[str, str | None]
"""None unsets a name."""

# The checkpoint event's target moved between versions, so the filter names both.
_TRACE = "warn,ori_arc::aims::pipeline=info,ori_arc::pipeline::aims_pipeline=info,ori_arc::aims::interprocedural=debug"
DUMPS: Variables = {
    "ORI_LOG": f"{_TRACE},{LEDGER_TARGET}=debug",
    "ORI_LOG_TREE": None,
    "ORI_DUMP_AFTER_ARC": "1",
    "ORI_DUMP_AFTER_BURDEN": "1",
    "ORI_DUMP_AFTER_BURDEN_ELIM": "1",
    # `--emit-rc-remarks` would turn the verifier on. Among the checkpoints, a remark's place tells namesakes apart.
    "ORI_RC_REMARKS": "/dev/stderr",
}
_VERIFIER_FAILED = "E5001"


class BuildOutput(Struct, frozen=True):
    program: Program
    stderr: str
    """Without colour."""
    crash: Crash | None


class OriBuilder:
    def __init__(self, binary: Path, checkout: Checkout | None, options: Options) -> None:
        self.binary = binary
        self.checkout = checkout
        self.options = options

    def build(self, source: Path, output: Path, env: Variables, job: Job) -> BuildOutput:
        compiled = self._build_once(source, output, env, job)
        program = compiled.program
        verifying = {**os.environ, **self.options.env, **env}.get("ORI_VERIFY_ARC") not in (None, "0")
        dumped = any(phases.FINAL in history.phases for history in program.functions)
        if verifying and program.has_diagnostic(_VERIFIER_FAILED) and not dumped:
            # Latest stops at a verifier failure, before the dump that would explain it.
            verdict = program.diagnostics
            compiled = self._build_once(source, output, {**env, "ORI_VERIFY_ARC": None}, job)
            program = compiled.program
            program.diagnostics = list(dict.fromkeys(verdict + program.diagnostics))
        locate_remarks(program, source)
        program.error_location = first_error_location(program)
        return compiled

    def fill_in_if_asked(self, program: Program, job: Job) -> None:
        if not self.options.full or not program.functions:
            return
        if not self.checkout:
            raise ArctuiError("--full needs an Ori checkout around the source or the binary, for its harness")
        fill_in(program, Harness(self.checkout), self.options, job)

    def _build_once(self, source: Path, output: Path, env: Variables, job: Job) -> BuildOutput:
        text = read_text(source)
        job.progress(f"building {source.name}")
        command: list[str | Path] = [self.binary, "build", as_argument(source), "-o", output, *self.options.build_flags]
        if not has_main(text):
            # `--lib` would still link, and fail.
            command.append("--emit=obj")
        timeout = self.options.timeout or BUILD_SECONDS
        finished = run(command, timeout=timeout, job=job, env={**self.options.env, **DUMPS, **env})
        stderr = decode(finished.stderr)
        programs, problems = read_log(stderr, f"<build of {source}>")
        program = _whole_program(programs, source, text)
        program.diagnostics += (Diagnostic(problem, error=False) for problem in problems)
        program.llvm = quoted_modules(stderr) or program.llvm
        stderr = strip_colour(stderr)
        crash = read_crash(finished, stderr, program.llvm)
        program.failed = finished.code != 0 or finished.stopped is not None
        if finished.interrupted:
            code = DiagnosticCode.TIMED_OUT if finished.stopped is Stop.TIMEOUT else DiagnosticCode.INTERRUPTED
            program.diagnostics.append(Diagnostic(_failure(finished, stderr), code))
        elif crash:
            program.diagnostics.append(Diagnostic(crash.told("the compiler", OriSymbols()), DiagnosticCode.CRASHED))
        elif program.failed and not program.errors:
            program.diagnostics.append(Diagnostic(_failure(finished, stderr)))
        return BuildOutput(program, stderr, crash)


def _whole_program(modules: list[Program], source: Path, text: str) -> Program:
    """A module is named after its file if it got as far as its final dump."""
    last = modules[-1]
    if os.path.isfile(last.name) and not os.path.samefile(last.name, source):
        modules = [*modules, Program(str(source), last.dialect, rules=last.rules)]
    root = modules[-1]
    root.name = root.source_path = str(source)
    root.source = text
    return joined(modules) if len(modules) > 1 else root


def as_argument(source: Path) -> str:
    """A path that cannot be taken for an option."""
    return f"./{source}" if str(source).startswith("-") else str(source)


def _failure(finished: Finished, stderr: str) -> str:
    match finished.stopped:
        case Stop.TIMEOUT:
            return f"the compiler was stopped after {finished.seconds:.0f} s; raise --timeout if it needs more"
        case Stop.OUTPUT_LIMIT:
            return "the compiler was stopped: it printed more than 256 MiB"
        case Stop.MEMORY_LIMIT:
            return "the compiler was stopped: it used too much memory"
        case None:
            ending = f"was killed by signal {-finished.code}" if finished.code < 0 else f"exited with {finished.code}"
            return "\n".join([f"the compiler {ending}", *ends_of(_last_words(stderr), 12)])
        case _:
            assert_never(finished.stopped)


def _last_words(stderr: str) -> list[str]:
    """What follows the last dump."""
    _, banner, rest = stderr.rpartition("=== END ")
    lines = rest.splitlines()
    if banner:
        lines = lines[1:]
    return [line for line in lines if line.strip() and "AIMS " not in line]
