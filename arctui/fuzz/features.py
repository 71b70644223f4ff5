"""Learn which of the generator's features a compiler takes, by having its interpreter run them."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from arctui.engines.fuzzing import FuzzSupport
from arctui.engines.runs import BackEnds, Run, RunSettings
from arctui.machine.endings import Ending
from arctui.support.errors import ArctuiError
from arctui.support.job import Job

_AT_ONCE = 5
"""A compiler that lacks one feature lacks many, so halving a longer list would take more runs."""


def refused_features(support: FuzzSupport, back_ends: BackEnds, suffix: str, job: Job) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
        source = Path(folder, f"sample{suffix}")

        def run(features: Sequence[str]) -> Run:
            job.progress("learning what the compiler takes")
            source.write_text(support.sample(features))
            return back_ends.interpret(source, RunSettings(Path(folder), in_bulk=True), job)

        def takes(features: Sequence[str]) -> bool:
            return run(features).ending is Ending.RETURNED

        def refuses(feature: str) -> bool:
            # A crash is no refusal, but what the fuzzer is for.
            ran = run([feature])
            return ran.ending is not Ending.RETURNED and not ran.crash

        if takes(support.features):
            return []
        empty = run([])
        if empty.ending is not Ending.RETURNED:
            raise ArctuiError(f"this compiler does not run a program that only prints: {empty.message or empty.ending}")
        features = support.features
        batches = [features[at : at + _AT_ONCE] for at in range(0, len(features), _AT_ONCE)]
        return [feature for batch in batches if not takes(batch) for feature in batch if refuses(feature)]
