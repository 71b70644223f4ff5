"""Reduce a source, and confirm the result."""

import os
from bisect import bisect_left
from collections.abc import Iterable

from msgspec.structs import replace

from arctui.engines.reducing import Draft, ReducingSupport
from arctui.reduce.command_probe import BY_TEST, CommandProbe
from arctui.reduce.model import ReduceRequest, Reduction
from arctui.reduce.scratch import Scratch
from arctui.reduce.shrinking import Shrinking
from arctui.reduce.source_probe import Shown, SourceProbe
from arctui.reduce.source_start import start_of
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target


def reduce_source(request: ReduceRequest, text: str, support: ReducingSupport, job: Job) -> Reduction:
    target = request.target
    start = start_of(request, support, job)
    probe = start.probe
    shrinking = Shrinking(text, support, request.cores, job)

    def drafts(text: str) -> Iterable[Draft]:
        return support.drafts(target.path, text, stays_well_typed=True)

    shrinking.run(probe, drafts, start.sighting)
    thorough = probe.without_shortcuts
    reached = len(shrinking.texts)
    shown = _confirm(shrinking, probe.as_dual_would(target), target)
    if len(shrinking.texts) < reached and not shrinking.interrupted and thorough != probe:
        shrinking.run(thorough, drafts, shown.sighting)
        shown = _confirm(shrinking, probe.as_dual_would(target), target)
    reduction = shrinking.result(probe.signature, target.engine.origin, is_ir=False)
    return replace(
        reduction,
        phase=shown.fault.phase if shown.fault else None,
        function=shown.fault.history.name if shown.fault else None,
        interpreted=shown.interpreted,
        imports=_imports_left(reduction.text, probe.scratch, target),
        others=start.others,
    )


def _confirm(shrinking: Shrinking, probe: SourceProbe, target: Target) -> Shown:
    """Goes back to the last text that shows the failure once more, with no shortcut. It is not cancelled."""
    texts = shrinking.texts
    shown: dict[int, Shown | None] = {}

    def is_lost(at: int) -> bool:
        if at not in shown:
            shown[at] = probe.shown_by(texts[at], Job())
        return shown[at] is None

    if is_lost(len(texts) - 1):
        del texts[max(1, bisect_left(range(len(texts)), True, key=is_lost)) :]
    if is_lost(len(texts) - 1):
        raise ArctuiError(f"{target.path}: the failure did not come again for a copy of the file ({probe.signature})")
    return shown[len(texts) - 1] or Shown()


def _imports_left(text: str, scratch: Scratch, target: Target) -> tuple[str, ...]:
    if not scratch.imports:
        return ()
    with scratch.holding(text) as path:
        files = [file for file in target.engine.sources_of(path) if file != path and file.is_file()]
        return tuple([os.path.relpath(file, path.parent) for file in files])


def reduce_source_by_test(
    request: ReduceRequest, test: str, text: str, support: ReducingSupport, job: Job
) -> Reduction:
    target = request.target
    probe = CommandProbe.checked(test, Scratch.for_source(target), text, target.options.timeout, job)
    shrinking = Shrinking(text, support, request.cores, job)
    shrinking.run(probe, lambda text: support.drafts(target.path, text, stays_well_typed=False))
    reduction = shrinking.result(BY_TEST, None, is_ir=False)
    return replace(reduction, imports=_imports_left(reduction.text, probe.scratch, target))
