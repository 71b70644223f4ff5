"""The real compiler, driven through its command line and environment."""

import os
import re
import shutil
import tempfile
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import Origin, Program
from arctui.engines.baselines import SnapshotSource
from arctui.engines.protocol import Engine, EngineDescription, Options, Switches
from arctui.engines.runs import BackEnds
from arctui.engines.suites import TestRunner
from arctui.ori.driver.back_ends import OriBackEnds
from arctui.ori.driver.builder import DUMPS, OriBuilder
from arctui.ori.driver.checkout import Checkout
from arctui.ori.driver.harness import Harness
from arctui.ori.driver.imports import imported_files, library_folders
from arctui.ori.driver.snapshots import HarnessSnapshots
from arctui.ori.driver.suite import OriTestRunner
from arctui.ori.driver.version import version_of
from arctui.ori.traits import DRIVER
from arctui.support.errors import ArctuiError
from arctui.support.files import decode, read_bytes
from arctui.support.job import Job
from arctui.support.sharing import hide_private
from arctui.support.stamps import stamp

_READS_THE_WORLD = re.compile(r"\buses\b[^=;]*\b(?:FileSystem|Http|Clock|Random|FFI)\b|\bextern\b|\b(?:has_)?embed\(")
# These differ from one terminal to the next, and say nothing to a compiler.
_TERMINAL_VARIABLE = re.compile(r"_|OLDPWD|SHLVL|LINES|COLUMNS|WINDOWID|(?:TERM|TMUX|SSH_|XDG_SESSION|GPG_TTY).*")
_LIBRARY_SUFFIXES = (".ori", ".arc", ".toml")


class OriEngine(Engine, Switches):
    def __init__(self, binary: Path, checkout: Checkout | None, options: Options, reason: str) -> None:
        self.options = options
        self._binary = binary
        self._checkout = checkout
        self._reason = reason
        self._builder = OriBuilder(binary, checkout, options)
        self._surroundings: dict[Path, str] = {}

    def recover(self) -> None:
        """Clean the checkout up after a run that was killed."""
        if self._checkout:
            Harness(self._checkout).recover()

    @property
    def origin(self) -> Origin:
        inherited = {name: value for name, value in sorted(os.environ.items()) if name.startswith("ORI_")}
        given = inherited | self.options.env
        env = hide_private({name: given[name] for name in given if name not in (*DUMPS, "ORI_BLESS", "ORI_BIN")})
        shown = self._binary.relative_to(Path.cwd()) if self._binary.is_relative_to(Path.cwd()) else self._binary
        built = self._binary.stat().st_mtime if self._binary.exists() else None
        return replace(Origin.of(DRIVER, self._reason), binary=str(shown), built=built, env=env)

    def capture(self, source: Path, job: Job) -> Program:
        with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
            program, _ = self._builder.build(source, Path(folder, "program"), {}, job)
        self._builder.fill_in_if_asked(program, job)
        return program

    def describe(self) -> EngineDescription:
        can = ["RC counts at every checkpoint", "the final IR", "IR after burden placement (not in April builds)"]
        cannot = []
        if not self._checkout or not self._checkout.corpus.is_dir():
            cannot.append("IR at every checkpoint: --full needs an Ori checkout with its snapshot harness")
        elif not shutil.which("cargo"):
            cannot.append("IR at every checkpoint: --full needs `cargo` on PATH")
        else:
            can.append("IR at every checkpoint, with --full")
        checkout = str(self._checkout.root) if self._checkout else None
        return EngineDescription(can, cannot, str(self._binary), version_of(self._binary), checkout)

    def inputs(self, source: Path) -> list[Path]:
        return [*imported_files(source), self._binary]

    def sources_of(self, source: Path) -> list[Path]:
        return imported_files(source)

    def fingerprint(self, source: Path) -> str | None:
        for path in filter(Path.is_file, imported_files(source)):
            if _READS_THE_WORLD.search(decode(read_bytes(path))):
                return None
        if source.parent not in self._surroundings:
            self._surroundings[source.parent] = self._digest_surroundings(source.parent)
        return f"{self._surroundings[source.parent]} {stamp([self._binary])}"

    def _digest_surroundings(self, folder: Path) -> str:
        env = {**os.environ, **self.options.env}
        libraries = library_folders(folder, env)
        if self._checkout:
            libraries.append(self._checkout.root / "library")
        runtimes = [binary.with_name("libori_rt.a") for binary in (self._binary, self._binary.resolve())]
        variables = sorted(item for item in env.items() if not _TERMINAL_VARIABLE.fullmatch(item[0]))
        described = ascii((variables, stamp([*runtimes, *libraries], _LIBRARY_SUFFIXES)))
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
        if not self._checkout:
            raise ArctuiError(
                "--sweep reads the switches from an Ori checkout, and none holds the source or the binary"
            )
        names = self._checkout.switch_names()
        if not names:
            raise ArctuiError(f"no ORI_DISABLE_* switch is named in {self._checkout.sources}")
        return names

    def with_switch(self, name: str) -> Engine:
        options = replace(self.options, env={**self.options.env, name: "1"}, full=False)
        return OriEngine(self._binary, self._checkout, options, self._reason)
