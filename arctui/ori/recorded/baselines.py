"""Ori's `Baselines`: the files of upstream's snapshot harness."""

from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import Checkpoint, History, Program
from arctui.engines.baselines import BaselineFile, Baselines, SnapshotPlan
from arctui.ir.listing import Listing
from arctui.ori.dialect import phases
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.names import is_generated
from arctui.ori.dialect.rules import rules_of_text
from arctui.ori.directives import read_directives
from arctui.ori.driver.checkout import find_checkout
from arctui.ori.recorded.names import baseline_name, baselines_beside, group_baselines, phase_of
from arctui.ori.recorded.text import listing_of
from arctui.ori.traits import DRIVER
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text


class OriBaselines(Baselines):
    dialect = ORI
    default_owner = DRIVER
    actuals_folder = "the harness's `target/test-harness` folder"

    def is_baseline(self, path: Path) -> bool:
        return phase_of(path) is not None

    def path_of(self, source: Path, function: str, phase: str) -> Path:
        return source.with_name(baseline_name(source.stem, function, phase))

    def short_name(self, path: Path) -> str:
        return path.name.removesuffix(".arc").removesuffix(".after")

    def group(
        self, files: Iterable[Path], sources: Collection[Path], anywhere: Collection[str] = ()
    ) -> dict[Path, list[BaselineFile]]:
        return group_baselines(files, sources, anywhere)

    def beside(self, source: Path) -> list[BaselineFile]:
        return baselines_beside(source)

    def read_program(self, source: Path, files: list[BaselineFile]) -> Program:
        if not files:
            raise ArctuiError(f"{source}: no baselines beside it; compile it with --engine ori or --engine builtin")
        text = read_text(source) if source.exists() else ""
        histories: dict[str, History] = {}
        for file in sorted(files, key=lambda file: phases.rank(file.phase)):
            history = histories.setdefault(file.function, History(file.function, []))
            history.checkpoints.append(Checkpoint(file.phase, listing_of(read_text(file.path), str(file.path))))
        functions = sorted(histories.values(), key=lambda history: (is_generated(history.name), history.name))
        # Sibling baselines may have been blessed at different commits.
        texts = [point.listing.raw for history in functions for point in history.checkpoints if point.listing]
        rules = replace(rules_of_text("".join(texts), {file.phase for file in files}, ()), exact_calls=False)
        return Program(str(source), ORI, functions, text, str(source) if text else "", rules=rules)

    def read_listing(self, text: str, file: str) -> Listing:
        return listing_of(text, file)

    def plan(self, source: Path, text: str) -> SnapshotPlan:
        directives = read_directives(text)
        errors = [f"{source}:{line}: {reason}" for line, reason in directives.errors]
        if not directives.phases and not errors:
            errors.append(f"{source}: no directive; add a line such as `// @test-arc-pass: {phases.REALIZE}`")
        return SnapshotPlan(list(dict.fromkeys([phases.LOWERED, *directives.phases])), directives.pins, errors)

    def is_reserved(self, folder: Path) -> bool:
        checkout = find_checkout(folder)
        return checkout is not None and folder.is_relative_to(checkout.corpus.resolve())
