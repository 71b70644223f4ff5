"""The engine that runs the user's own `lean`."""

import codecs
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import Diagnostic, DiagnosticCode, Origin, Program
from arctui.engines.protocol import Assumption, Engine, EngineDescription, Modules, Options
from arctui.lean.dialect import phases
from arctui.lean.dialect.definition import LEAN, RULES
from arctui.lean.driver.modules import stream_modules
from arctui.lean.driver.printout import ended_midway, functions_of, read_printout
from arctui.lean.driver.toolchain import HOW_TO_GET, LAKE_FILES, Toolchain, find_toolchain, what_it_said
from arctui.lean.trace import read_trace
from arctui.lean.traits import DRIVER
from arctui.support.errors import ArctuiError, error_at
from arctui.support.files import decode, read_bytes, read_text
from arctui.support.job import Job
from arctui.support.process import Finished, run

_SECONDS = 600
_STDIN_MODULE = "_stdin"
"""What Lean calls a module with no name. Private names hold it, so two files' functions can then be compared."""
_IMPORT = re.compile(r"(?m)^(?:(?:public|private|meta) +)*import +(?:all +)?([\w.]+)")
_POSTPONED = re.compile(r"(set_option\s+compiler\.postponeCompile\s+)true")
"""It leaves the passes to a later run of Lean."""
_TRACED = (
    *(f"-Dweak.trace.Compiler.{phase}=true" for phase in phases.TRACED),
    *("-Dweak.trace.compiler.ir=true", "-Dpp.letVarTypes=true", "-Dpp.funBinderTypes=true"),
)
_ONLY_TRACES = "this Lean cannot run arctui's script, so its trace was read, and callees from other files are unknown"
_CANNOT = ["anything that runs: run, dual, test, census, reduce and fuzz", "the passes before toImpure"]


class LeanEngine(Engine):
    def __init__(self, target: Path, options: Options) -> None:
        self.options = options
        self._target = target

    @cached_property
    def _toolchain(self) -> Toolchain:
        """It is found late, so that a command which cannot use Lean says that, and not how to install it."""
        return find_toolchain(self._target, self.options.env)

    @property
    def origin(self) -> Origin:
        origin = replace(Origin.of(DRIVER, "it is a Lean source"), env=self.options.env)
        with suppress(ArctuiError, OSError):
            program = self._toolchain.program
            return replace(origin, reason=self._toolchain.reason, binary=program, built=os.stat(program).st_mtime)
        return origin

    @property
    def is_slow(self) -> bool:
        return True

    def modules(self) -> Modules:
        return self._stream

    def _stream(self, names: Sequence[str], job: Job) -> Iterator[Program]:
        return stream_modules(self._toolchain, names, job)

    def _run(self, command: Sequence[str], job: Job) -> Finished:
        toolchain = self._toolchain
        seconds = self.options.timeout or _SECONDS
        done = run(command, timeout=seconds, job=job, env=toolchain.env, cwd=toolchain.folder)
        if done.stopped:
            raise ArctuiError(f"{Path(command[0]).name} was stopped at its {done.stopped}; --timeout allows more time")
        return done

    def capture(self, source: Path, job: Job) -> Program:
        if self._target.is_dir():
            # Each project below a folder has a toolchain of its own.
            return LeanEngine(source, self.options).capture(source, job)
        text = read_text(source)
        program = Program(str(source), LEAN, source=text, source_path=str(source), rules=RULES)
        with tempfile.TemporaryDirectory(prefix="arctui-") as scratch:
            # Lean reads neither a byte order mark nor a packed file.
            copy = Path(scratch, source.name)
            copy.write_text(_POSTPONED.sub(r"\1false", text), encoding="utf-8", errors="replace")
            setup = self._setup(source, Path(scratch), job)
            job.progress(f"compiling {source.name}")
            done = self._print_passes(str(copy), os.path.abspath(source), setup, job)
        printout = read_printout(done.stdout)
        if not printout and ended_midway(done.stdout):
            reason = "Lean stopped before the end of the file, by a crash or at an #eval that exits"
            raise ArctuiError(f"{source}: {reason}\n{what_it_said(done.stderr, done.code)}")
        if not printout:
            return self._traced(source, program, job)
        program.dialect, program.functions = functions_of(printout, str(source), text)
        errors = [message for message in printout.messages if message.error]
        for error in errors:
            said = error.text.rstrip().replace(os.path.abspath(source), str(source))
            program.diagnostics.append(Diagnostic(said, DiagnosticCode.REFUSED))
        program.failed = bool(errors)
        program.error_location = (source, errors[0].line) if errors else None
        return program

    def _print_passes(self, copy: str, source: str, setup: list[str], job: Job) -> Finished:
        return self._run(self._toolchain.running("print_passes.lean", copy, source, _STDIN_MODULE, *setup), job)

    def _setup(self, source: Path, scratch: Path, job: Job) -> list[str]:
        """As an editor does, this has Lake build the file's imports and say which options apply to it."""
        if not self._toolchain.is_lake:
            return []
        if read_bytes(source).startswith(codecs.BOM_UTF8):
            raise error_at(str(source), 1, "Lake cannot read past this byte order mark; save the file without it")
        job.progress(f"building the imports of {source.name}")
        done = self._run([self._toolchain.program, "setup-file", os.path.abspath(source)], job)
        if done.code:
            raise ArctuiError(f"{source}: Lake could not build its imports\n{_said(done)}")
        setup = scratch / "setup.json"
        setup.write_bytes(done.stdout)
        return [str(setup)]

    def _traced(self, source: Path, program: Program, job: Job) -> Program:
        """The script uses the compiler's own data structures, which change between versions. The options do not."""
        done = self._run([*self._toolchain.lean, *_TRACED, os.path.abspath(source)], job)
        try:
            (traced,), _ = read_trace(decode(done.stdout), Path(f"{source} (trace)"))
        except ArctuiError:
            return replace(program, failed=True, diagnostics=[Diagnostic(_said(done))] if done.code else [])
        diagnostics = [Diagnostic(_ONLY_TRACES, DiagnosticCode.WARNING, error=False)]
        diagnostics += map(Diagnostic, re.findall(r"(?m)^\S.*:\d+:\d+: error.*", decode(done.stdout)))
        return replace(
            program, dialect=traced.dialect, functions=traced.functions, diagnostics=diagnostics, failed=done.code != 0
        )

    def sources_of(self, source: Path) -> list[Path]:
        """An import is looked for below each folder between the source and its project."""
        found = [source]
        with suppress(ArctuiError):
            root = self._toolchain.folder
            folders = [folder for folder in Path(os.path.abspath(source)).parents if folder.is_relative_to(root)]
            for file in found:
                names = [name.replace(".", "/") + LEAN.source_suffix for name in _IMPORT.findall(read_text(file))]
                paths = [folder / name for name in names for folder in folders]
                found += [path for path in dict.fromkeys(paths) if path.is_file() and path not in found]
        return found

    def inputs(self, source: Path) -> list[Path]:
        settings: list[Path] = []
        with suppress(ArctuiError):
            settings = [self._toolchain.folder / name for name in (*LAKE_FILES, "lean-toolchain")]
        return self.sources_of(source) + [path for path in settings if path.is_file()]

    def describe(self) -> EngineDescription:
        try:
            toolchain = self._toolchain
        except ArctuiError:
            return EngineDescription(["a pasted trace"], [f"a source: no Lean 4 is on PATH; {HOW_TO_GET}"])
        job = Job()
        version = self._run([*toolchain.lean, "--version"], job)
        if version.code:
            raise ArctuiError(f"{toolchain.program} does not work\n{_said(version)}")
        with tempfile.NamedTemporaryFile("w", suffix=LEAN.source_suffix) as probe:
            probe.write("def probe (xs : Array Nat) := xs.push 1\n")
            probe.flush()
            printout = read_printout(self._print_passes(probe.name, probe.name, [], job).stdout)
        works = bool(printout and printout.checkpoints)
        can = ["IR after every pass from toImpure on", "the final IR of compiled modules, with check --module"]
        return EngineDescription(
            can if works else ["whatever its trace options print"],
            _CANNOT,
            toolchain.program,
            decode(version.stdout).strip(),
            str(toolchain.folder) if toolchain.is_lake else None,
            [Assumption("it runs arctui's script, which was written for Lean 4.33", works, _ONLY_TRACES)],
        )


def _said(done: Finished) -> str:
    return what_it_said(done.stdout + done.stderr, done.code)
