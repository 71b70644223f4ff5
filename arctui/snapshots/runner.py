"""Run a corpus against its baselines."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from arctui.captures.model import Origin
from arctui.ori.dialect.phases import LOWERED
from arctui.ori.dialect.rules import rules_of
from arctui.ori.recorded.baselines import Baseline, baseline_name, group_baselines
from arctui.ori.recorded.engine import cannot_compile
from arctui.snapshots import actuals
from arctui.snapshots.directives import Directives, read_directives
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.support.config import read_config
from arctui.support.errors import ArctuiError
from arctui.support.files import ancestors, decode, read_bytes
from arctui.support.job import Job
from arctui.targets.command import command_for
from arctui.targets.inputs import find_inputs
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
        roots = (folder for folder in ancestors(source.path) if read_config(folder).baselines_by)
        return Corpus(Target(next(roots, source.path.parent), source.options), only=source.path)

    @cached_property
    def origin(self) -> Origin:
        if self.actual:
            # Files do not say who made them. They are the real compiler's unless --engine says otherwise.
            return Origin("builtin" if self.target.options.engine == "builtin" else "ori", saved_in=str(self.actual))
        if self.target.engine.origin.engine == "recorded":
            raise ArctuiError(f"{cannot_compile()}, or give --actual DIR")
        return self.target.engine.origin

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
        self.unread = found.unread + (find_inputs(self.actual, hidden=True).unread if self.actual else [])
        if not everything:
            problem = "has no `.ori` files" if self.root.is_dir() else "is not a folder"
            raise ArctuiError("\n".join([f"the corpus {self.root} {problem}", *found.unread]))
        baselines = group_baselines(found.ir_files, everything)
        rules = rules_of(self.origin.engine)
        gone = sorted(filter(self._is_wanted, baselines.keys() - set(everything)))
        planted_at = self.origin.planted.partition("@")[2]
        results = [
            ProgramResult(path, read_bytes(path), self.target.config.builtins, rules, planted_at)
            for path in filter(self._is_wanted, everything)
        ]
        if not results and not gone:
            wanted = f"is {self.only}" if self.only else f"has '{self.name_filter}' in its path"
            raise ArctuiError(f"no program in {self.root} {wanted}")
        directives = {result.source: _directives_of(result) for result in results}
        produced = iter(self._produce([result.source for result in results if not result.errors], everything, job))
        for done, result in enumerate(results, 1):
            if not result.errors:
                _compare(result, directives[result.source], next(produced), baselines.get(result.source, []))
            job.progress(f"testing {done}/{len(results)}")
            yield result
        for source in gone:
            result = ProgramResult(source, None)
            result.snapshots = [_stale(baseline, result) for baseline in baselines[source]]
            yield result

    def is_current(self, results: list[ProgramResult]) -> bool:
        """Whether a whole run's programs are still all that there are, and unedited."""
        tested = {result.source: result.text for result in results if result.text is not None}
        sources = filter(self._is_wanted, find_inputs(self.root).sources)
        return tested == {source: read_bytes(source) for source in sources}

    def exit_code(self, results: list[ProgramResult]) -> int:
        if any(result.failed for result in results):
            return 1
        return 3 if self.unread else 0

    def _produce(self, sources: list[Path], everything: list[Path], job: Job) -> Iterable[actuals.Produced]:
        if self.actual:
            return actuals.from_folder(sources, everything, self.actual)
        if self.origin.engine == "builtin":
            return actuals.from_builtin(sources, self.target.options, job)
        return actuals.from_harness(sources, self.target, self.target.engine, job) if sources else ()


def _directives_of(result: ProgramResult) -> Directives:
    directives = read_directives(decode(result.text or b""))
    result.errors += (f"{result.source}:{line}: {reason}" for line, reason in directives.errors)
    if not directives.phases and not result.errors:
        result.errors.append(f"{result.source}: no directive; add a line such as `// @test-arc-pass: realize_rc_reuse`")
    return directives


def _stale(baseline: Baseline, result: ProgramResult) -> Snapshot:
    return Snapshot(baseline.path, baseline.function, baseline.phase, read_bytes(baseline.path), None, result)


def _compare(
    result: ProgramResult, directives: Directives, produced: actuals.Produced, baselines: list[Baseline]
) -> None:
    source, texts = result.source, {key: text for key, text in produced.texts.items() if text}
    functions = sorted({function for function, _ in texts})
    if produced.error or not functions:
        result.errors.append(f"{source}: {produced.error or 'no IR was produced for it'}")
        return
    wanted = [(function, phase) for function in functions for phase in dict.fromkeys([LOWERED, *directives.phases])]
    if missed := next((key for key in wanted if key not in texts), None):
        result.errors.append(
            f"{source}: pass '{missed[1]}' was requested but never captured for function '{missed[0]}'"
        )
        return
    existing = {(baseline.function, baseline.phase): baseline for baseline in baselines}
    snapshots = {}
    for key in wanted:
        baseline = existing.pop(key, None)
        path = baseline.path if baseline else source.with_name(baseline_name(source.stem, *key))
        snapshots[key] = Snapshot(path, *key, read_bytes(path) if baseline else None, texts[key], result)
    result.snapshots = [*snapshots.values(), *(_stale(baseline, result) for baseline in existing.values())]
    for pin in directives.pins:
        key = pin.function, pin.phase
        if key not in texts or (pin.text in f"{decode(texts[key])}\n{produced.notes.get(key, '')}") != pin.present:
            failure = f"{source}:{pin.line}: expected that {pin.claim}" + ", but that IR was not captured" * (
                key not in texts
            )
            result.errors.append(failure)
            if key in snapshots:
                snapshots[key].broken_pins.append(failure)
