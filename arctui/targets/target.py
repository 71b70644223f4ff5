"""From whatever the user names to a capture."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from arctui.captures.model import RECORDED, Capture, Origin, Program, can_be_shown
from arctui.engines.compiler import Ability, Compiler
from arctui.engines.protocol import Engine, Options
from arctui.ir.dialect import Dialect
from arctui.ir.rules import RuleChoice
from arctui.support.config import FILE_NAME, Config
from arctui.support.errors import ArctuiError
from arctui.support.files import STDIN, read_text
from arctui.support.job import Job
from arctui.support.walk import walk
from arctui.targets.inputs import find_inputs
from arctui.targets.registry import compiler_of_file, compiler_of_target, compiler_of_text, has_engine
from arctui.targets.settings import load_config

if TYPE_CHECKING:
    from arctui.engines.baselines import BaselineFile

NOTHING = Path(os.devnull)
"""What git names as the other side of an added or deleted file."""
RULES_COMMENT = "arctui rules: "
"""`--repair` starts the IR that it prints with a comment that names its rules."""
_FROM_FILE = Origin.of(RECORDED, "the IR is read from the file")


def _take_stated_rules(text: str, programs: list[Program]) -> None:
    for program in programs:
        for rules in program.dialect.named_rules:
            if text.startswith(f"{program.dialect.comment} {RULES_COMMENT}{rules.name}\n"):
                program.rules = program.rules.settled(rules, "the file's first line names them")


class Target:
    """A source, a file of IR, a log, a saved capture, a folder of these, or stdin."""

    def __init__(self, path: Path, options: Options, copy_of: Path | None = None) -> None:
        """`copy_of` is the file whose settings and engine apply, where `path` is git's temporary copy of it."""
        self.path = path
        self.options = options
        self._home = copy_of or path

    def with_options(self, **changes: object) -> "Target":
        return Target(self.path, replace(self.options, **changes), self._home)

    def with_engine(self, engine: Engine) -> "Target":
        target = Target(self.path, engine.options, self._home)
        target.engine = engine
        return target

    def document(self, path: Path) -> "Target":
        """One file of this folder. A source uses the folder's engine; IR is taken as it is."""
        if path.suffix != self.source_suffix:
            return Target(path, self.options.limits_only())
        inner = Target(path, self.options)
        if inner._has_only_baselines():
            return Target(path, replace(self.options.limits_only(), engine=RECORDED.name))
        if self.compiles:
            inner.engine = self.engine
            inner.config = self.config
        return inner

    @cached_property
    def config(self) -> Config:
        return load_config(self._home)

    @cached_property
    def compiler(self) -> Compiler:
        """As far as names tell. A log is read by whichever compiler knows its text."""
        return compiler_of_target(self.path, self.options.engine)

    @cached_property
    def engine(self) -> Engine:
        compiler = self.compiler
        config = self.config
        if self.options.engine and not has_engine(compiler, self.options.engine):
            raise ArctuiError(f"{self.path}: {compiler.name} has no engine named {self.options.engine}")
        if config.engine and not has_engine(compiler, config.engine):
            # The preference is for the project's other sources.
            config = replace(config, engine=None)
        return compiler.choose_engine(self._home, self.options, config)

    def refusal(self, lacking: Ability) -> ArctuiError:
        return ArctuiError(self.compiler.refusal(lacking))

    def refuse_if_never_run(self, wanted: Ability) -> None:
        """For a command to say, before any work or any other complaint, that it is not for this compiler."""
        if not self.compiler.runs_programs:
            raise self.refusal(wanted)

    @property
    def source_suffix(self) -> str:
        return self.compiler.dialect.source_suffix

    @property
    def is_source(self) -> bool:
        return self.path.suffix == self.source_suffix and not self.path.is_dir()

    @cached_property
    def compiles(self) -> bool:
        """Whether an engine is involved at all."""
        return self.is_source or (self.path.is_dir() and bool(walk(self.path, self.source_suffix)))

    def has_baselines(self) -> bool:
        baselines = self.compiler.baselines()
        return baselines is not None and bool(baselines.beside(self.path))

    def _has_only_baselines(self) -> bool:
        """Baselines are a program, under their source's name, even if that is not there."""
        return not self.path.exists() and self.has_baselines()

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
            return Capture(_FROM_FILE, [Program(str(NOTHING), self.compiler.dialect)])
        if self.path != STDIN and self.path.is_dir():
            capture = self._folder(job)
        elif self.is_source:
            # A source that cannot be read is said to be so before any engine is looked for.
            if self.options.engine != RECORDED.name or not self._has_only_baselines():
                read_text(self.path)
            program = self._compiled(self.path, job)
            capture = Capture(self.engine.origin, [program])
        else:
            capture = self._file(self.path, job)
        traits = capture.origin.traits
        if self.options.plant and not capture.origin.planted:
            raise self.refusal(Ability.PLANT)
        if self.options.full and not (traits.has_all_ir or traits.can_fill_in):
            raise self.refusal(Ability.FILL_IN)
        for program in capture.programs:
            program.rules = self.pinned(program.rules, program.dialect)
        return capture

    def pinned(self, choice: RuleChoice, dialect: Dialect) -> RuleChoice:
        """`--rules` outranks the engine, which outranks the project's setting, which outranks evidence."""
        name = self.options.rules
        basis = "--rules names them"
        if name is None and not choice.is_the_engines:
            name = self.config.rules
            basis = f"{FILE_NAME} names them"
        for rules in dialect.named_rules:
            if rules.name == name:
                return choice.settled(rules, basis)
        return choice

    def _compiled(self, source: Path, job: Job, *, is_one_of_many: bool = False) -> Program:
        program = self.engine.capture(source, job)
        if can_be_shown([program]):
            return program
        if program.errors:
            raise ArctuiError(program.errors, program.error_location)
        ir_name = self.compiler.signs.ir_name
        if self.engine.origin.traits.may_make_nothing:
            if is_one_of_many:
                return program
            raise ArctuiError(f"{source}: no {ir_name} came of it, since it defines nothing that is compiled")
        raise ArctuiError(f"{source}: no {ir_name} came of it; does it define a function that is not generic?")

    def _file(self, path: Path, job: Job) -> Capture:
        text = self._stdin if path == STDIN else read_text(path)
        if text[:100].lstrip().startswith("{"):
            from arctui.targets.stored import read_saved  # noqa: PLC0415 - most files are not saved captures

            if saved := read_saved(text, path):
                return saved
        compiler, programs, problems = self.read_ir(text, path)
        is_named_ir_file = path == self.path and path.suffix == compiler.signs.ir_suffix
        passes = compiler.passes_for_ir(self.options) if is_named_ir_file else None
        if not passes:
            return Capture(_FROM_FILE, programs, problems)
        return Capture(passes.origin, [passes.continue_from(program, job) for program in programs], problems)

    def read_ir(self, text: str, path: Path) -> tuple[Compiler, list[Program], list[str]]:
        """Whose IR a text is, its programs, and what is wrong with it."""
        compiler = compiler_of_file(path) or compiler_of_text(text, self.compiler)
        programs, problems = compiler.read_ir(text, path)
        _take_stated_rules(text, programs)
        return compiler, programs, problems

    def _folder(self, job: Job) -> Capture:
        found = find_inputs(self.path, logs=True)
        origin = self.engine.origin if found.sources else _FROM_FILE
        capture = Capture(origin, [], list(found.unread), str(self.path).removesuffix("."))
        baselines = self.compiler.baselines()
        groups = baselines.group(found.ir_files, found.sources) if baselines else {}
        grouped = {file.path for files in groups.values() for file in files}
        paths = sorted({*found.sources, *found.ir_files, *found.logs, *groups} - grouped)
        to_compile = set(found.sources) if origin.traits.compiles else set()
        compiled = 0
        first_location = None
        for done, path in enumerate(paths, 1):
            job.progress(f"reading {path.name} ({done}/{len(paths)})")
            try:
                if path in to_compile:
                    capture.programs.append(self._compiled(path, job, is_one_of_many=True))
                    compiled += 1
                else:
                    recorded = self._recorded(path, groups.get(path, []), job)
                    capture.programs += recorded.programs
                    capture.problems += recorded.problems
            except ArctuiError as error:
                capture.problems.append(str(error) if str(path) in str(error) else f"{path}: {error}")
                first_location = first_location or error.location
        if not capture.functions:
            kinds = f"`{self.source_suffix}`, `{self.compiler.signs.ir_suffix}` or log files"
            raise ArctuiError("\n".join(capture.problems) or f"{self.path}: no {kinds} in here", first_location)
        if to_compile:
            capture.origin = replace(origin, recorded_files=len(capture.programs) - compiled)
        return capture

    def _recorded(self, path: Path, files: "list[BaselineFile]", job: Job) -> Capture:
        """A source's baselines, or else a file of its own."""
        baselines = self.compiler.baselines()
        if baselines and (files or path.suffix == self.source_suffix):
            return Capture(_FROM_FILE, [baselines.read_program(path, files)])
        capture = self._file(path, job)
        # A log or a capture names its source, which may be in the folder too, and may have changed since.
        for program in capture.programs:
            program.name = str(path)
        return capture
