"""Ori's `Baselines`: the files of upstream's snapshot harness."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import Checkpoint, History, Program
from arctui.engines.baselines import BaselineFile, Baselines, SnapshotPlan
from arctui.ir.listing import Listing
from arctui.ori.dialect import phases
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.names import is_generated
from arctui.ori.dialect.rules import UPSTREAM_RULES
from arctui.ori.directives import read_directives
from arctui.ori.driver.checkout import find_checkout
from arctui.ori.recorded.names import baseline_name, phase_of
from arctui.ori.recorded.text import listing_of
from arctui.ori.traits import DRIVER
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text

_NAME = re.compile(r"(.+\..+)\.(?:lowered|(\w+)\.after)\.arc", re.DOTALL)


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
        stems = defaultdict(set)
        for source in sources:
            stems[source.parent].add(source.stem)
        groups: dict[tuple[Path, str], list[BaselineFile]] = defaultdict(list)
        for path in files:
            if found := _NAME.fullmatch(path.name):
                # Stems and function names may both hold dots, so the longest stem that exists wins.
                head = found[1]
                folder = path.parent
                cuts = [at for at in range(len(head) - 2, 0, -1) if head[at] == "."]
                cut = next((at for at in cuts if head[:at] in stems[folder] or head[:at] in anywhere), cuts[0])
                groups[folder, head[:cut]].append(BaselineFile(path, head[cut + 1 :], found[2] or phases.LOWERED))
        return {folder / f"{stem}.ori": members for (folder, stem), members in groups.items()}

    def beside(self, source: Path) -> list[BaselineFile]:
        siblings = sorted(path for path in source.parent.glob("*") if path.name.startswith(source.stem + "."))
        return self.group(siblings, [path for path in siblings if path.suffix == ".ori"]).get(source, [])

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
        rules = replace(UPSTREAM_RULES, exact_calls=False)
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
