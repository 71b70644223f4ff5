"""Run a corpus against its baselines."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import Origin
from arctui.engines.baselines import BaselineFile, Baselines, Pin, Produced, SnapshotPlan, SnapshotSource
from arctui.engines.compiler import Ability
from arctui.snapshots.actuals import ActualFiles
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode
from arctui.support.files import decode, read_bytes
from arctui.support.job import Job
from arctui.targets.command import command_for
from arctui.targets.inputs import find_inputs
from arctui.targets.settings import declaring_folder
from arctui.targets.target import Target


class Corpus:
    def __init__(
        self,
        target: Target,
        actual: Path | None = None,
        name_filter: str = "",
        only: Path | None = None,
        *,
        allow_faults: bool = False,
    ) -> None:
        self.target = target
        self.root = target.path
        self.actual = actual
        self.name_filter = name_filter
        self.only = only
        self.allow_faults = allow_faults
        self.unread: list[str] = []
        """What the latest run could not look at."""

    @staticmethod
    def around(source: Target) -> "Corpus":
        """One program, under the nearest folder that declares whose baselines lie below it, or else its own."""
        root = declaring_folder(source.path) or source.path.parent
        return Corpus(Target(root, source.options), only=source.path)

    @cached_property
    def baselines(self) -> Baselines:
        baselines = self.target.compiler.baselines()
        if not baselines:
            raise self.target.refusal(Ability.SNAPSHOT)
        return baselines

    @cached_property
    def origin(self) -> Origin:
        if self.actual:
            # Files do not say who made them. They are the default owner's unless --engine says otherwise.
            makers = (traits for traits in self.target.compiler.engines if traits.compiles)
            named = (traits for traits in makers if traits.name == self.target.options.engine)
            return replace(Origin.of(next(named, self.baselines.default_owner)), saved_in=str(self.actual))
        return self.target.engine.origin

    def _snapshot_source(self, all_sources: list[Path]) -> SnapshotSource:
        if self.actual:
            return ActualFiles(self.actual, all_sources, self.baselines, self.target.compiler.signs.ir_suffix)
        source = self.target.engine.snapshot_source()
        if not source:
            raise self.target.refusal(Ability.SNAPSHOT)
        return source

    def command(self, verb: str) -> str:
        command = command_for(verb, [self.target], compiles=not self.actual)
        command.option("--filter", self.name_filter or None)
        command.option("--only", self.only)
        command.option("--actual", self.actual)
        command.flag("--allow-faults", self.allow_faults)
        return str(command)

    def inputs(self) -> list[Path]:
        return [self.root, self.actual] if self.actual else self.target.inputs()

    def _is_wanted(self, source: Path) -> bool:
        named = not self.name_filter or self.name_filter in source.relative_to(self.root).as_posix()
        return named and (self.only is None or source.resolve() == self.only.resolve())

    def run(self, job: Job) -> Iterator[ProgramResult]:
        """Programs in order, then the leftovers of those that are gone."""
        found = find_inputs(self.root)
        everything = found.sources
        self.unread = list(found.unread)
        if not everything:
            problem = f"has no `{self.target.source_suffix}` files" if self.root.is_dir() else "is not a folder"
            raise ArctuiError("\n".join([f"the corpus {self.root} {problem}", *found.unread]))
        files = self.baselines.group(found.ir_files, everything)
        snapshot_source = self._snapshot_source(everything)
        if isinstance(snapshot_source, ActualFiles):
            self.unread += snapshot_source.found.unread
        results = [self._result_for(path, read_bytes(path)) for path in filter(self._is_wanted, everything)]
        gone = sorted(filter(self._is_wanted, files.keys() - set(everything)))
        if not results and not gone:
            wanted = f"is {self.only}" if self.only else f"has '{self.name_filter}' in its path"
            raise ArctuiError(f"no program in {self.root} {wanted}")
        plans = {result.source: self.baselines.plan(result.source, decode(result.text or b"")) for result in results}
        produced = iter(snapshot_source.produce([source for source, plan in plans.items() if not plan.errors], job))
        for done, result in enumerate(results, 1):
            plan = plans[result.source]
            if plan.errors:
                result.errors += plan.errors
            else:
                _compare(result, plan, next(produced), files.get(result.source, []))
            job.progress(f"testing {done}/{len(results)}")
            yield result
        for source in gone:
            result = self._result_for(source, None)
            result.snapshots = [_stale(file, result) for file in files[source]]
            yield result

    def _result_for(self, source: Path, text: bytes | None) -> ProgramResult:
        dialect = self.baselines.dialect
        rules = self.origin.traits.rules if self.origin.traits.compiles else dialect.rules_of_text("", (), ())
        rules = self.target.pinned(rules, dialect)
        return ProgramResult(source, text, self.origin, self.baselines, self.target.config.builtins, rules)

    def is_current(self, results: list[ProgramResult]) -> bool:
        """Whether a whole run's programs are still all that there are, and unedited."""
        tested = {result.source: result.text for result in results if result.text is not None}
        sources = filter(self._is_wanted, find_inputs(self.root).sources)
        return tested == {source: read_bytes(source) for source in sources}

    def exit_code(self, results: list[ProgramResult]) -> ExitCode:
        if any(result.failed for result in results):
            return ExitCode.FAULT
        return ExitCode.UNVERIFIED if self.unread else ExitCode.CLEAN


def _stale(file: BaselineFile, result: ProgramResult) -> Snapshot:
    return Snapshot(file.path, file.function, file.phase, read_bytes(file.path), None, result)


def _compare(result: ProgramResult, plan: SnapshotPlan, produced: Produced, files: list[BaselineFile]) -> None:
    """Gives `result` its snapshots and its errors."""
    source = result.source
    texts = {key: text for key, text in produced.texts.items() if text}
    functions = sorted({function for function, _ in texts})
    if produced.error or not functions:
        result.errors.append(f"{source}: {produced.error or 'no IR was produced for it'}")
        return
    wanted = [(function, phase) for function in functions for phase in plan.phases]
    if missed := [key for key in wanted if key not in texts]:
        function, phase = missed[0]
        result.errors.append(f"{source}: pass '{phase}' was requested but never captured for function '{function}'")
        return
    existing = {file.key: file for file in files}
    snapshots = {}
    for key in wanted:
        file = existing.pop(key, None)
        path = file.path if file else result.baselines.path_of(source, *key)
        snapshots[key] = Snapshot(path, *key, read_bytes(path) if file else None, texts[key], result)
    result.snapshots = [*snapshots.values(), *(_stale(file, result) for file in existing.values())]
    for pin in plan.pins:
        if failure := _pin_failure(pin, source, produced, snapshots.get((pin.function, pin.phase))):
            result.errors.append(failure)
            if (pin.function, pin.phase) in snapshots:
                snapshots[pin.function, pin.phase].broken_pins.append(failure)


def _pin_failure(pin: Pin, source: Path, produced: Produced, snapshot: Snapshot | None) -> str | None:
    key = pin.function, pin.phase
    expectation = f"{source}:{pin.line}: expected that {pin.claim}"
    text = produced.texts.get(key)
    if not text:
        return f"{expectation}, but that IR was not captured"
    if pin.text is None:
        return _fault_against(expectation, snapshot)
    is_present = pin.text in f"{decode(text)}\n{produced.notes.get(key, '')}"
    return None if is_present == pin.present else expectation


def _fault_against(expectation: str, snapshot: Snapshot | None) -> str | None:
    from arctui.snapshots.safety import actual_faults  # noqa: PLC0415 - it loads the checker, which few tests need

    if not snapshot:
        return f"{expectation}, but no directive asks for that pass"
    faults = actual_faults(snapshot)
    return f"{expectation}, but it has a {faults[0].kind}: {faults[0].message}" if faults else None
