"""Reduce a target: find its failure, shrink it while that remains, and confirm the result."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from arctui.blame.judge import Judgement
from arctui.captures.model import Origin
from arctui.engines.compiler import Ability
from arctui.engines.reducing import Draft, ReducingSupport
from arctui.reduce.choosing import choose, faults_in
from arctui.reduce.command_probe import CommandProbe
from arctui.reduce.lines import PlainDraft
from arctui.reduce.model import NothingToKeep, ReduceRequest, Reduction, Size
from arctui.reduce.scratch import Scratch
from arctui.reduce.search import Probe, Trial, Tries, improvements, key_of
from arctui.reduce.signature import of_finding, signatures_of
from arctui.reduce.source_probe import Shown, SourceProbe, probe_for
from arctui.support.errors import ArctuiError, Cancelled
from arctui.support.files import STDIN, read_text
from arctui.support.job import Job
from arctui.support.text import plural
from arctui.targets.target import Target

_LARGEST_SOURCE = 2**20
_BY_TEST = "the test exits 0"


def reduce(request: ReduceRequest, job: Job) -> Reduction:
    """Writes no file. Once the search has begun, cancelling the job gives the best so far, marked as `interrupted`."""
    target = request.target
    support = support_for(target)
    require_one_file(target)
    if not target.is_source or request.as_ir:
        return _reduce_ir(request, support, job)
    text = read_text(target.path, _LARGEST_SOURCE)
    if request.test:
        return _reduce_source_by_test(request, request.test, text, support, job)
    if not target.engine.back_ends():
        raise target.refusal(Ability.REDUCE)
    return _reduce_source(request, text, support, job)


def require_one_file(target: Target) -> None:
    if target.path != STDIN and target.path.is_dir():
        raise ArctuiError(f"{target.path} is a folder; name the one file to reduce")


def support_for(target: Target) -> ReducingSupport:
    support = target.compiler.reducing_support()
    if not support:
        raise target.refusal(Ability.REDUCE)
    return support


class _Shrinking:
    """The texts that have held, the target's first."""

    def __init__(self, text: str, support: ReducingSupport, cores: int | None, job: Job) -> None:
        self.texts = [text]
        self.attempts = 0
        self.interrupted = False
        self._cores = cores
        self._job = job
        self._failed: dict[bytes, bool] = {}
        self._size_of = cache(lambda text: Size(len(text.splitlines()), support.count_tokens(text)))
        self._before = self._best = self._size_of(text)

    def run(self, probe: Probe, drafts: Callable[[str], Iterable[Draft]]) -> None:
        """From the last text. The probe is known to pass it."""
        known = {**self._failed, key_of(self.texts[-1]): True}
        tries = Tries(probe, self._job, self._cores, known)
        try:
            self._run(tries, drafts)
        except Cancelled:
            self.interrupted = True
        finally:
            tries.stop()
            self.attempts += tries.count
            self._failed = {key: False for key, holds in tries.known.items() if not holds}

    def _run(self, tries: Tries, drafts: Callable[[str], Iterable[Draft]]) -> None:
        for cut_up in (PlainDraft.of_lines, PlainDraft.of_words, None):
            if start := next(filter(tries.holds, drafts(self.texts[-1])), None):
                self._accept(start.text)
                self._descend(start, tries)
                return
            if cut_up:
                self._descend(cut_up(self.texts[-1]), tries)

    def _descend(self, start: Draft, tries: Tries) -> None:
        def report() -> None:
            size = f"{plural(self._best.lines, 'line')} of {self._before.lines:,}, {plural(self._best.tokens, 'token')}"
            self._job.progress(f"reducing: {size}, after {plural(self.attempts + tries.count, 'attempt')}")

        for draft in improvements(start, tries, report):
            self._accept(draft.text)

    def _accept(self, text: str) -> None:
        if text != self.texts[-1]:
            self.texts.append(text)
            self._best = self._size_of(text)

    def result(self, signature: str, origin: Origin, *, is_ir: bool) -> Reduction:
        # IR can grow on its way to being simpler, as when a call gives way to the releases of its arguments.
        text = min(reversed(self.texts), key=lambda each: self._size_of(each).tokens) if is_ir else self.texts[-1]
        after = self._size_of(text)
        return Reduction(text, signature, self._before, after, self.attempts, origin, is_ir, self.interrupted)


# Sources


def _reduce_source(request: ReduceRequest, text: str, support: ReducingSupport, job: Job) -> Reduction:
    target = request.target
    probe, others = probe_for(request, support, job)
    shrinking = _Shrinking(text, support, request.cores, job)

    def drafts(text: str) -> Iterable[Draft]:
        return support.drafts(target.path, text, stays_well_typed=True)

    shrinking.run(probe, drafts)
    thorough = probe.without_shortcuts
    reached = len(shrinking.texts)
    shown = _confirm(shrinking, probe.as_dual_would(target), target)
    if len(shrinking.texts) < reached and not shrinking.interrupted and thorough != probe:
        shrinking.run(thorough, drafts)
        shown = _confirm(shrinking, probe.as_dual_would(target), target)
    reduction = shrinking.result(probe.signature, target.engine.origin, is_ir=False)
    return replace(
        reduction,
        phase=shown.fault.phase if shown.fault else None,
        function=shown.fault.history.name if shown.fault else None,
        interpreted=shown.interpreted,
        imports=_imports_left(reduction.text, probe.scratch, target),
        others=tuple(others),
    )


def _confirm(shrinking: _Shrinking, probe: SourceProbe, target: Target) -> Shown:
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


def _reduce_source_by_test(
    request: ReduceRequest, test: str, text: str, support: ReducingSupport, job: Job
) -> Reduction:
    target = request.target
    probe = CommandProbe.checked(test, Scratch.for_source(target), text, target.options.timeout, job)
    shrinking = _Shrinking(text, support, request.cores, job)
    shrinking.run(probe, lambda text: support.drafts(target.path, text, stays_well_typed=False))
    reduction = shrinking.result(_BY_TEST, target.engine.origin, is_ir=False)
    return replace(reduction, imports=_imports_left(reduction.text, probe.scratch, target))


# IR


def _reduce_ir(request: ReduceRequest, support: ReducingSupport, job: Job) -> Reduction:
    from arctui.reduce.ir_probe import IrProbe, ir_drafts  # noqa: PLC0415 - it loads the search for repairs

    target = request.target
    capture = target.capture(job)
    judgement = Judgement(capture, target.config.builtins, job)
    scratch = Scratch(Path(f"reduced{target.compiler.signs.ir_suffix}"))
    if request.test:
        drafts = ir_drafts(target, judgement, None, support, job)
        shrinking = _Shrinking(_text_of(target, judgement), support, request.cores, job)
        if target.path.is_file() and not target.is_source and target.path.suffix != ".gz":
            scratch = Scratch(Path(target.path.name))
        command = CommandProbe.checked(request.test, scratch, shrinking.texts[0], target.options.timeout, job)
        shrinking.run(command, lambda text: drafts if text == shrinking.texts[0] else ())
        return shrinking.result(_BY_TEST, capture.origin, is_ir=True)
    if not judgement.faults:
        raise NothingToKeep(
            f"{target.path} shows no failure to keep; the checker's verdict is {judgement.verdict}", capture.origin
        )
    faults = faults_in(judgement, request.function)
    signature = choose(list(map(of_finding, faults)), request.signature, target.path)
    fault = min((each for each in faults if of_finding(each) == signature), key=lambda each: each.is_latent)
    name = target.compiler.dialect.printed_name(fault.history.name)
    probe = IrProbe(signature, name, fault.is_latent, scratch, target.with_options())
    shrinking = _Shrinking(_text_of(target, judgement), support, request.cores, job)
    drafts = ir_drafts(target, judgement, fault, support, job)
    if start := next((draft for draft in drafts if probe.holds(Trial(draft.text), job)), None):
        shrinking.run(probe.tolerating(start, job), lambda _: [start])
    elif probe.holds(Trial(shrinking.texts[0]), job):
        # The fault rests on what a log says beside the IR, such as a contract.
        shrinking.run(probe, lambda _: ())
    else:
        raise ArctuiError(f"{target.path}: the text of its IR does not show `{signature}` by itself; reduce the source")
    others = tuple([each for each in signatures_of(judgement) if each != signature])
    reduction = shrinking.result(signature, capture.origin, is_ir=True)
    return replace(reduction, phase=fault.phase, function=name, others=others)


def _text_of(target: Target, judgement: Judgement) -> str:
    """Of its file if that is IR or a log, and otherwise of its last IR."""
    capture = judgement.capture
    if target.path.is_file() and not target.is_source and not capture.origin.saved_in:
        return read_text(target.path)
    return "\n".join(listing.text for program in capture.programs for listing in program.at().values())
