"""The real compiler's snapshots, from one run of upstream's test."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from arctui.engines.baselines import BaselineFile, Produced, SnapshotSource
from arctui.engines.protocol import Options
from arctui.ori.driver.checkout import Checkout
from arctui.ori.driver.harness import Harness
from arctui.ori.recorded.names import group_baselines
from arctui.support.errors import ArctuiError
from arctui.support.files import read_bytes
from arctui.support.job import Job
from arctui.support.text import last_of

_FAILURE = re.compile(r"^[^/\n]*(/[^\n]*?\.ori)(?:\[[^\]\n]*\])?: execute failed: (.*)", re.MULTILINE)


class HarnessSnapshots(SnapshotSource):
    def __init__(self, checkout: Checkout | None, options: Options) -> None:
        self._checkout = checkout
        self._options = options

    def produce(self, sources: Sequence[Path], job: Job) -> list[Produced]:
        if not sources:
            return []
        if not self._checkout:
            raise ArctuiError(
                "snapshots of the real compiler come from its checkout's harness, and no checkout was found"
            )
        harness = Harness(self._checkout)
        with harness.borrowed(job):
            places = _lend(sources, harness)
            code, output = harness.run(self._options, job)
            failures = dict(_FAILURE.findall(output))
            written = _written_for(places, harness)
            results = []
            for place in places:
                texts = {file.key: read_bytes(file.path) for file in written.get(place, ())}
                results.append(Produced(texts, error=failures.get(str(place), "")))
        if code and "AIMS snapshot failures" not in output and not any(result.texts for result in results):
            raise ArctuiError("the snapshot harness did not run:\n" + "\n".join(last_of(output.splitlines(), 15)))
        return results


def _lend(sources: Sequence[Path], harness: Harness) -> list[Path]:
    """Where the harness will find each source. One that lies outside its corpus is copied there."""
    corpus = harness.corpus.resolve()
    scratch = harness.scratch.resolve()
    places = []
    for number, source in enumerate(sources):
        place = source.parent.resolve() / source.name
        if not place.is_relative_to(corpus):
            place = scratch / str(number) / source.name
            place.parent.mkdir(parents=True)
            shutil.copyfile(source, place)
        places.append(place)
    return places


def _written_for(places: list[Path], harness: Harness) -> dict[Path, list[BaselineFile]]:
    written = {}
    for folder in {place.parent for place in places}:
        stems = {path.stem for path in folder.glob("*.ori")}
        for program, files in group_baselines(harness.actuals_for(folder).glob("*.arc"), (), stems).items():
            written[folder / program.name] = files
    return written
