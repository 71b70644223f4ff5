"""The real compiler, driven through its command line and environment."""

import os
import re
import tempfile
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from arctui.captures.model import INTERRUPTED, TIMED_OUT, Diagnostic, Origin, Program
from arctui.engines.protocol import Options
from arctui.engines.runs import RUN_SECONDS, Build, CompiledRun, Run, RunSettings, TestResult
from arctui.machine.plain import MAX_OUTPUT
from arctui.ori.dialect import phases
from arctui.ori.dialect.log import read_log
from arctui.ori.driver.checkout import Checkout
from arctui.ori.driver.imports import imported_files, library_folders
from arctui.ori.driver.rc_trace import TRACE_LINE
from arctui.ori.driver.runs import read_audit, read_run, read_tests
from arctui.support.errors import ArctuiError
from arctui.support.files import decode, read_bytes, read_text
from arctui.support.job import Job
from arctui.support.process import Finished, run
from arctui.support.sharing import hide_private
from arctui.support.stamps import stamp
from arctui.support.text import last_of, strip_colour

BUILD_SECONDS = 120.0

# The checkpoint event's target moved between versions, so the filter names both.
_TRACE = "warn,ori_arc::aims::pipeline=info,ori_arc::pipeline::aims_pipeline=info,ori_arc::aims::interprocedural=debug"
DUMPS: dict[str, str | None] = {
    "ORI_LOG": _TRACE,
    "ORI_LOG_TREE": None,
    "ORI_DUMP_AFTER_ARC": "1",
    "ORI_DUMP_AFTER_BURDEN": "1",
    "ORI_DUMP_AFTER_BURDEN_ELIM": "1",
}
_MAIN = re.compile(r"^\s*(?:pub\s+)?@main\b", re.MULTILINE)
_READS_THE_WORLD = re.compile(r"\buses\b[^=;]*\b(?:FileSystem|Http|Clock|Random|FFI)\b|\bextern\b|\b(?:has_)?embed\(")
# These differ from one terminal to the next, and say nothing to a compiler.
_TERMINAL_VARIABLE = re.compile(r"_|OLDPWD|SHLVL|LINES|COLUMNS|WINDOWID|(?:TERM|TMUX|SSH_|XDG_SESSION|GPG_TTY).*")


def has_main(source: str) -> bool:
    return bool(_MAIN.search(source))


def declared_tests(source: str) -> list[str]:
    return re.findall(r"(?m)^\s*(?:pub\s+)?@(\w+)\s+tests\b", source)


class OriEngine:
    def __init__(self, binary: Path, checkout: Checkout | None, options: Options, reason: str) -> None:
        self.binary, self.checkout, self.options, self._reason = binary, checkout, options, reason
        self._surroundings: dict[Path, str] = {}

    @property
    def origin(self) -> Origin:
        inherited = {name: value for name, value in sorted(os.environ.items()) if name.startswith("ORI_")}
        given = inherited | self.options.env
        env = hide_private({name: given[name] for name in given if name not in (*DUMPS, "ORI_BLESS", "ORI_BIN")})
        shown = self.binary.relative_to(Path.cwd()) if self.binary.is_relative_to(Path.cwd()) else self.binary
        built = self.binary.stat().st_mtime if self.binary.exists() else None
        return Origin("ori", self._reason, str(shown), built, env)

    def inputs(self, source: Path) -> list[Path]:
        return [*imported_files(source), self.binary]

    def sources_of(self, source: Path) -> list[Path]:
        return imported_files(source)

    def fingerprint(self, source: Path) -> str | None:
        for path in filter(Path.is_file, imported_files(source)):
            if _READS_THE_WORLD.search(decode(read_bytes(path))):
                return None
        if source.parent not in self._surroundings:
            env = {**os.environ, **self.options.env}
            libraries = library_folders(source.parent, env)
            if self.checkout:
                libraries.append(self.checkout.root / "library")
            runtimes = [binary.with_name("libori_rt.a") for binary in (self.binary, self.binary.resolve())]
            variables = sorted(item for item in env.items() if not _TERMINAL_VARIABLE.fullmatch(item[0]))
            described = ascii((variables, stamp([*runtimes, *libraries])))
            self._surroundings[source.parent] = sha256(described.encode()).hexdigest()
        return f"{self._surroundings[source.parent]} {stamp([self.binary])}"

    def capture(self, source: Path, job: Job) -> Program:
        with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
            program, _ = self._build(source, Path(folder, "program"), {}, job)
        return self._filled(program, job)

    def _filled(self, program: Program, job: Job) -> Program:
        if self.options.full and program.functions:
            from arctui.ori.driver.full import fill_in

            if not self.checkout:
                raise ArctuiError("--full needs an Ori checkout around the source or the binary, for its harness")
            remarks = fill_in(program, self.checkout, self.options.env, self.options.timeout, job)
            program.diagnostics += (Diagnostic(remark, error=False) for remark in remarks)
        return program

    def _call(self, arguments: list[str | Path], env: Mapping[str, str | None], job: Job) -> Finished:
        timeout = self.options.timeout or BUILD_SECONDS
        return run([self.binary, *arguments], timeout=timeout, job=job, env={**self.options.env, **env})

    def _build(self, source: Path, output: Path, env: Mapping[str, str | None], job: Job) -> tuple[Program, str]:
        """Build with every dump on. Returns the program and the compiler's stderr."""
        text = read_text(source)
        job.progress(f"building {source.name}")
        arguments: list[str | Path] = ["build", as_argument(source), "-o", output]
        finished = self._call(arguments if has_main(text) else [*arguments, "--lib"], {**DUMPS, **env}, job)
        stderr = decode(finished.stderr)
        programs, problems = read_log(stderr, f"<build of {source}>")
        program = programs[0]
        program.functions += (history for extra in programs[1:] for history in extra.functions)
        program.name, program.source_path, program.source = str(source), str(source), text
        program.diagnostics += (Diagnostic(problem, error=False) for problem in problems)
        program.failed = bool(finished.code or finished.stopped)
        if finished.interrupted:
            code = TIMED_OUT if finished.stopped == "timeout" else INTERRUPTED
            program.diagnostics.append(Diagnostic(_failure(finished, stderr), code))
        elif program.failed and not program.errors:
            program.diagnostics.append(Diagnostic(_failure(finished, stderr)))
        verifying = {**os.environ, **self.options.env, **env}.get("ORI_VERIFY_ARC") not in (None, "0")
        if verifying and "E5001" in program.errors and not any(self._dumped(program)):
            # Latest stops at a verifier failure, before the dump that would explain it.
            verdict = program.diagnostics
            program, stderr = self._build(source, output, {**env, "ORI_VERIFY_ARC": None}, job)
            program.diagnostics = list(dict.fromkeys(verdict + program.diagnostics))
        return program, stderr

    def _execute(
        self, command: list[str | Path], env: Mapping[str, str | None], job: Job, seconds: float = RUN_SECONDS
    ) -> Finished:
        timeout = self.options.timeout or seconds
        env = {**self.options.env, **env}
        memory = self.options.memory_mib
        return run(command, timeout=timeout, job=job, env=env, stdout_limit=MAX_OUTPUT, memory_mib=memory)

    def interpret(self, source: Path, settings: RunSettings, job: Job) -> Run:
        if taken := {"-c", "--compile", "--profile"}.intersection(settings.arguments):
            raise ArctuiError(f"`ori run` would take the argument {taken.pop()} for itself")
        finished = self._execute(
            [self.binary, "run", as_argument(source), *settings.arguments], _logging(settings), job
        )
        return read_run(finished, decode(finished.stderr), self.options.memory_mib)

    def build(self, source: Path, settings: RunSettings, job: Job) -> Build:
        output, dumps = settings.folder / "program", {"ORI_DUMP_AFTER_LLVM": "1"}
        program, stderr = self._build(source, output, {**dumps, "ORI_AUDIT_CODEGEN": "1"}, job)
        audit = read_audit(stderr)
        interrupted = program.has_diagnostic(TIMED_OUT, INTERRUPTED)
        if program.failed and audit.state != "clean" and not program.refused and not program.has_diagnostic(TIMED_OUT):
            # An audit that finds an error, or breaks, stops the build; it must not cost the binary or the dumps.
            audit.reason = program.errors if audit.state == "could-not-run" else ""
            program, _ = self._build(source, output, {**dumps, "ORI_AUDIT_CODEGEN": None}, job)
        if program.failed and audit.state == "could-not-run":
            audit.reason = "the build failed before the audit"
        return Build(self._filled(program, job), audit, None if program.failed else output, interrupted)

    def run_compiled(self, build: Build, settings: RunSettings, job: Job) -> CompiledRun:
        command: list[str | Path] = [str(build.artifact), *settings.arguments]
        env = {**_logging(settings), "ORI_CHECK_LEAKS": "1"}
        finished = self._execute(command, {**env, "ORI_TRACE_RC": "1"}, job)
        if finished.stopped in ("timeout", "output-limit") and finished.stderr.count(b"[RC] ") > 10_000:
            # Tracing slows a program and swells its output, so it gets a chance without.
            finished = self._execute(command, {**env, "ORI_TRACE_RC": None}, job)
        stderr = decode(finished.stderr)
        return CompiledRun(read_run(finished, TRACE_LINE.sub("", stderr), self.options.memory_mib), raw_trace=stderr)

    def run_tests(
        self, source: Path, settings: RunSettings, job: Job, *, llvm: bool
    ) -> tuple[Run, dict[str, TestResult]]:
        command: list[str | Path] = [self.binary, "test", "--verbose", *["--backend=llvm"] * llvm, as_argument(source)]
        finished = self._execute(command, {**_logging(settings), "ORI_CHECK_LEAKS": "1"}, job, BUILD_SECONDS)
        ran = read_run(finished, decode(finished.stderr), self.options.memory_mib)
        return ran, read_tests(ran, declared_tests(read_text(source)))

    @staticmethod
    def _dumped(program: Program) -> list[bool]:
        return [phases.FINAL in history.phases for history in program.functions]


def _logging(settings: RunSettings) -> dict[str, str | None]:
    return {"ORI_LOG": "debug"} if settings.verbose else {}


def as_argument(source: Path) -> str:
    """A path that cannot be taken for an option."""
    return f"./{source}" if str(source).startswith("-") else str(source)


def _failure(finished: Finished, stderr: str) -> str:
    if finished.stopped == "timeout":
        return f"the compiler was stopped after {finished.seconds:.0f} s; raise --timeout if it needs more"
    if finished.stopped:
        return "the compiler was stopped: it printed more than 256 MiB"
    after_dump = strip_colour(stderr).rpartition("=== END ")[2].splitlines()["=== END " in stderr :]
    said = [line for line in after_dump if line.strip() and "AIMS " not in line]
    ending = f"was killed by signal {-finished.code}" if finished.code < 0 else f"exited with {finished.code}"
    return "\n".join([f"the compiler {ending}", *last_of(said, 12)])
