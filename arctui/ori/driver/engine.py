"""The real compiler, driven through its command line and environment."""

import os
import re
import shutil
import tempfile
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import DiagnosticCode, Origin, Program
from arctui.engines.baselines import SnapshotSource
from arctui.engines.protocol import Engine, EngineDescription, Options, Switches
from arctui.engines.runs import BackEnds
from arctui.engines.suites import TestRunner
from arctui.ori.driver.assumptions import assumptions_of
from arctui.ori.driver.back_ends import OriBackEnds
from arctui.ori.driver.builder import DUMPS, OriBuilder
from arctui.ori.driver.checkout import Checkout
from arctui.ori.driver.harness import Harness
from arctui.ori.driver.imports import imported_files, library_folders
from arctui.ori.driver.probe import abilities_of
from arctui.ori.driver.runtime import runtime_libraries
from arctui.ori.driver.snapshots import HarnessSnapshots
from arctui.ori.driver.suite import OriTestRunner
from arctui.ori.driver.valgrind import find_valgrind
from arctui.ori.driver.version import version_of
from arctui.ori.traits import DRIVER
from arctui.support.errors import ArctuiError
from arctui.support.files import decode, read_bytes
from arctui.support.job import Job
from arctui.support.sharing import hide_private
from arctui.support.stamps import stamp

_READS_THE_WORLD = re.compile(r"\buses\b[^=;]*\b(?:FileSystem|Http|Clock|Random|FFI)\b|\bextern\b|\b(?:has_)?embed\(")
_WORLD_WORDS = ("uses", "extern", "embed(")
"""Looking for these first is many times quicker."""
# These differ from one terminal to the next, and say nothing to a compiler.
_TERMINAL_VARIABLE = re.compile(r"_|OLDPWD|SHLVL|LINES|COLUMNS|WINDOWID|(?:TERM|TMUX|SSH_|XDG_SESSION|GPG_TTY).*")
_LEVEL_FLAG = "--opt="
_RELEASE = "--release"
_OPTIMISING = (_RELEASE, _LEVEL_FLAG)
_CUT_SHORT = (DiagnosticCode.TIMED_OUT, DiagnosticCode.INTERRUPTED)
_LIBRARY_SUFFIXES = (".ori", ".arc", ".toml")


class OriEngine(Engine, Switches):
    def __init__(
        self, binary: Path, checkout: Checkout | None, options: Options, reason: str, library: Path | None
    ) -> None:
        """`library` is the standard library to name, unless the user has named one."""
        if options.valgrind and not find_valgrind(options.env):
            raise ArctuiError("--valgrind was given, and there is no `valgrind` on PATH")
        self.options = options
        self._binary = binary
        self._checkout = checkout
        self._reason = reason
        self._library = library
        named = {"ORI_STDLIB": str(library)} if library and not os.environ.get("ORI_STDLIB") else {}
        self._builder = OriBuilder(binary, checkout, replace(options, env=named | options.env))
        self._surroundings: dict[Path, str] = {}
        self._digests: dict[tuple[Path, ...], str] = {}

    def recover(self) -> None:
        """Clean the checkout up after a run that was killed."""
        if self._checkout:
            Harness(self._checkout).recover()

    @property
    def origin(self) -> Origin:
        inherited = {name: os.environ[name] for name in sorted(os.environ) if name.startswith("ORI_")}
        given = inherited | self.options.env
        env = hide_private({name: given[name] for name in given if name not in (*DUMPS, "ORI_BLESS", "ORI_BIN")})
        shown = self._binary.relative_to(Path.cwd()) if self._binary.is_relative_to(Path.cwd()) else self._binary
        built = self._binary.stat().st_mtime if self._binary.exists() else None
        origin = Origin.of(DRIVER, self._reason)
        return replace(origin, binary=str(shown), built=built, env=env, build_flags=self.options.build_flags)

    def capture(self, source: Path, job: Job) -> Program:
        with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
            program = self._builder.build(source, Path(folder, "program"), {}, job).program
        if not program.functions and not program.refused and not program.has_diagnostic(*_CUT_SHORT):
            self._require_arc_ir(program, job)
        self._builder.fill_in_if_asked(program, job)
        return program

    def _require_arc_ir(self, program: Program, job: Job) -> None:
        abilities = abilities_of(self._builder, job)
        if abilities.arc_dump or abilities.checkpoint_trace or abilities.build_failure:
            return
        lack = (
            f"{self.origin.binary} prints neither ARC IR nor a checkpoint trace that arctui can read, for any program. "
            "`arctui dual` works without them, `arctui doctor` lists what it does print, "
            "and `--engine builtin` has passes to step through"
        )
        raise ArctuiError("\n".join(filter(None, [lack, program.errors])))

    def describe(self) -> EngineDescription:
        # A wrapper script stays the same while its compiler changes, so `doctor` is the way to probe again.
        abilities = abilities_of(self._builder, Job(), afresh=True)
        has_valgrind = find_valgrind(self.options.env) is not None
        shown = {
            "RC counts at every checkpoint": abilities.checkpoint_trace,
            "the final IR": abilities.arc_dump,
            "IR after burden placement": abilities.burden_dump,
            "LLVM IR": abilities.llvm_variable is not None,
            "the audit": abilities.audit,
            "the heap, event by event": abilities.rc_trace,
            "leaks": abilities.leak_check or has_valgrind,
            "invalid accesses, with valgrind": has_valgrind,
        }
        obstacle = self._obstacle_to_full(has_trace=abilities.checkpoint_trace)
        shown[
            f"IR at every checkpoint: {obstacle}" if obstacle else "IR at every checkpoint, with --full"
        ] = not obstacle
        return EngineDescription(
            [what for what, is_shown in shown.items() if is_shown],
            [what for what, is_shown in shown.items() if not is_shown],
            str(self._binary),
            version_of(self._binary),
            str(self._checkout.root) if self._checkout else None,
            assumptions_of(abilities, has_valgrind=has_valgrind),
        )

    def _obstacle_to_full(self, *, has_trace: bool) -> str | None:
        if not has_trace:
            return "--full needs the checkpoint trace"
        if not self._checkout or not self._checkout.corpus.is_dir():
            return "--full needs an Ori checkout with its snapshot harness"
        return None if shutil.which("cargo") else "--full needs `cargo` on PATH"

    def inputs(self, source: Path) -> list[Path]:
        return [*imported_files(source), self._binary, *self._runtimes_to_watch()]

    def _runtimes_to_watch(self) -> list[Path]:
        return [path for path in runtime_libraries(self._binary, self.options.env) if path.parent.is_dir()]

    def sources_of(self, source: Path) -> list[Path]:
        return imported_files(source)

    def fingerprint(self, source: Path) -> str | None:
        for path in filter(Path.is_file, imported_files(source)):
            text = decode(read_bytes(path))
            if any(word in text for word in _WORLD_WORDS) and _READS_THE_WORLD.search(text):
                return None
        if source.parent not in self._surroundings:
            self._surroundings[source.parent] = self._digest_surroundings(source.parent)
        return f"{self._surroundings[source.parent]} {stamp([self._binary])}"

    def _digest_surroundings(self, folder: Path) -> str:
        env = {**os.environ, **self._builder.options.env}
        libraries = library_folders(folder, env)
        if self._checkout:
            libraries.append(self._checkout.root / "library")
        # The folders of a corpus nearly all find the same libraries.
        found = tuple(libraries)
        if found not in self._digests:
            self._digests[found] = self._digest_tools(libraries, env)
        return self._digests[found]

    def _digest_tools(self, libraries: list[Path], env: dict[str, str]) -> str:
        tools = runtime_libraries(self._binary, env)
        if valgrind := find_valgrind(env):
            tools.append(Path(valgrind))
        variables = sorted(item for item in env.items() if not _TERMINAL_VARIABLE.fullmatch(item[0]))
        described = ascii((variables, stamp([*tools, *libraries], _LIBRARY_SUFFIXES)))
        return sha256(described.encode()).hexdigest()

    @property
    def is_slow(self) -> bool:
        return True

    def back_ends(self) -> BackEnds:
        return OriBackEnds(self._builder)

    def test_runner(self) -> TestRunner:
        return OriTestRunner(self._builder)

    def snapshot_source(self) -> SnapshotSource:
        return HarnessSnapshots(self._checkout, self.options)

    def switches(self) -> Switches:
        return self

    def switch_names(self) -> list[str]:
        variables = self._checkout.switch_names() if self._checkout else []
        levels = abilities_of(self._builder, Job()).optimisation_levels
        return [*variables, _RELEASE, *(_LEVEL_FLAG + level for level in levels)]

    def with_switch(self, name: str) -> Engine:
        options = replace(self.options, full=False)
        if name.startswith(_OPTIMISING):
            others = (flag for flag in options.build_flags if not flag.startswith(_OPTIMISING))
            options = replace(options, build_flags=(*others, name))
        else:
            options = replace(options, env={**options.env, name: "1"})
        return OriEngine(self._binary, self._checkout, options, self._reason, self._library)
