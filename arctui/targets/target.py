"""From whatever the user names to a capture."""

import os
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import Capture, Origin, Program
from arctui.engines.protocol import Engine, Options
from arctui.ori.choose import choose_engine
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.rules import rules_of
from arctui.ori.recorded.baselines import Baseline, baselines_beside, group_baselines
from arctui.ori.recorded.engine import can_be_shown, from_baselines, from_text, no_baselines
from arctui.support.config import Config, load_config
from arctui.support.errors import ArctuiError
from arctui.support.files import STDIN, read_text
from arctui.support.job import Job
from arctui.support.walk import walk
from arctui.targets.inputs import find_inputs

NOTHING = Path(os.devnull)
"""What git names as the other side of an added or deleted file."""
_FROM_FILE = Origin("recorded", "the IR is read from the file")


class Target:
    """An Ori source, an `.arc` file, a log, a saved capture, a folder of these, or stdin."""

    def __init__(self, path: Path, options: Options, copy_of: Path | None = None) -> None:
        """`copy_of` is the file whose settings and engine apply, where `path` is git's temporary copy of it."""
        self.path, self.options = path, options
        self._home = copy_of or path

    def with_options(self, **changes: object) -> "Target":
        return Target(self.path, replace(self.options, **changes), self._home)

    def document(self, path: Path) -> "Target":
        """One file of this folder. A source uses the folder's engine; IR is taken as it is."""
        if path.suffix != ".ori":
            return Target(path, self.options.limits_only())
        inner = Target(path, self.options)
        if self.compiles:
            inner.engine, inner.config = self.engine, self.config
        return inner

    @cached_property
    def config(self) -> Config:
        return load_config(self._home)

    @cached_property
    def engine(self) -> Engine:
        return choose_engine(self._home, self.options, self.config)

    @property
    def is_source(self) -> bool:
        return self.path.suffix == ".ori" and not self.path.is_dir()

    @cached_property
    def compiles(self) -> bool:
        """Whether an engine is involved at all."""
        return self.is_source or (self.path.is_dir() and bool(walk(self.path, ".ori")))

    def has_baselines(self) -> bool:
        return bool(baselines_beside(self.path))

    @cached_property
    def _stdin(self) -> str:
        return read_text(STDIN)

    def inputs(self) -> list[Path]:
        """What to watch. Unlike `capture`, this works on a source that does not compile."""
        if not self.path.is_dir():
            return self.engine.inputs(self.path) if self.is_source else [self.path]
        found = find_inputs(self.path, logs=True)
        files = [file for source in found.sources for file in self.engine.inputs(source)]
        outside = [file for file in files if not file.is_relative_to(self.path)]
        return list(dict.fromkeys([self.path, *found.logs, *outside]))

    def capture(self, job: Job) -> Capture:
        if self.path == NOTHING:
            return Capture(_FROM_FILE, [Program(str(NOTHING), ORI)])
        if self.path != STDIN and self.path.is_dir():
            capture = self._folder(job)
        elif self.is_source:
            read_text(self.path)
            program = self._compiled(self.path, job)
            capture = Capture(self.engine.origin, [program])
        else:
            capture = self._file(self.path, job)
        if self.options.plant and not capture.origin.planted:
            raise ArctuiError("only the built-in engine plants faults; add --engine builtin, on a source or lowered IR")
        if self.options.full and capture.origin.engine == "recorded":
            raise ArctuiError("--full needs an `.ori` source and the real compiler; recorded IR cannot be filled in")
        return capture

    def _compiled(self, source: Path, job: Job) -> Program:
        program = self.engine.capture(source, job)
        if can_be_shown([program]):
            return program
        raise ArctuiError(
            program.errors or f"{source}: no ARC IR came of it; does it define a function that is not generic?"
        )

    def _file(self, path: Path, job: Job) -> Capture:
        text = self._stdin if path == STDIN else read_text(path)
        if text[:100].lstrip().startswith("{"):
            from arctui.captures.saved import CAPTURE, RECORDED_CAPTURE, thaw

            saved = None
            if CAPTURE.recognises(text):
                saved = CAPTURE.load(text, path)
            elif RECORDED_CAPTURE.recognises(text):
                saved = RECORDED_CAPTURE.load(text, path).capture
            if saved:
                return thaw(saved, path, ORI, rules_of(saved.origin.engine))
        programs, problems = from_text(text, path)
        if self.options.engine != "builtin" or path != self.path or path.suffix != ".arc":
            return Capture(_FROM_FILE, programs, problems)
        from arctui.ori.builtin.engine import BuiltinEngine

        engine = BuiltinEngine(self.options, "named by --engine, and run on recorded IR")
        return Capture(engine.origin, [engine.continue_from(program, job) for program in programs], problems)

    def _folder(self, job: Job) -> Capture:
        found = find_inputs(self.path, logs=True)
        origin = self.engine.origin if found.sources else _FROM_FILE
        capture = Capture(origin, [], list(found.unread), str(self.path).removesuffix("."))
        groups = group_baselines(found.ir_files, found.sources)
        grouped = {baseline.path for baselines in groups.values() for baseline in baselines}
        paths = sorted({*found.sources, *found.ir_files, *found.logs, *groups} - grouped)
        to_compile = set() if origin.engine == "recorded" else set(found.sources)
        compiled = 0
        for done, path in enumerate(paths, 1):
            job.progress(f"reading {path.name} ({done}/{len(paths)})")
            try:
                if path in to_compile:
                    capture.programs.append(self._compiled(path, job))
                    compiled += 1
                else:
                    self._add_recorded(capture, path, groups.get(path), job)
            except ArctuiError as error:
                capture.problems.append(str(error) if str(path) in str(error) else f"{path}: {error}")
        if not capture.functions:
            raise ArctuiError("\n".join(capture.problems) or f"{self.path}: no `.ori`, `.arc` or log files in here")
        if to_compile:
            capture.origin = replace(origin, recorded_files=len(capture.programs) - compiled)
        return capture

    def _add_recorded(self, capture: Capture, path: Path, baselines: list[Baseline] | None, job: Job) -> None:
        if baselines:
            capture.programs.append(from_baselines(path, baselines, read_text(path) if path.exists() else ""))
        elif path.suffix == ".ori":
            raise no_baselines(path)
        else:
            found = self._file(path, job)
            capture.programs += found.programs
            capture.problems += found.problems
