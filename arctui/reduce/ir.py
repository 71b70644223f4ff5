"""Reduce IR or a log."""

from pathlib import Path

from msgspec.structs import replace

from arctui.blame.judge import Judgement
from arctui.engines.reducing import ReducingSupport
from arctui.reduce.choosing import choose, faults_in
from arctui.reduce.command_probe import BY_TEST, CommandProbe
from arctui.reduce.ir_probe import IrProbe
from arctui.reduce.ir_start import ir_drafts
from arctui.reduce.model import NothingToKeep, ReduceRequest, Reduction
from arctui.reduce.scratch import Scratch
from arctui.reduce.search import Trial
from arctui.reduce.shrinking import Shrinking
from arctui.reduce.signature import of_finding, signatures_of
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.targets.target import Target


def reduce_ir(request: ReduceRequest, support: ReducingSupport, job: Job) -> Reduction:
    target = request.target
    capture = target.capture(job)
    judgement = Judgement(capture, target.config.builtins, job)
    scratch = Scratch(Path(f"reduced{target.compiler.signs.ir_suffix}"))
    if request.test:
        drafts = ir_drafts(target, judgement, None, support, job)
        shrinking = Shrinking(_text_of(target, judgement), support, request.cores, job)
        if target.path.is_file() and not target.is_source and target.path.suffix != ".gz":
            scratch = Scratch(Path(target.path.name))
        command = CommandProbe.checked(request.test, scratch, shrinking.texts[0], target.options.timeout, job)
        shrinking.run(command, lambda text: drafts if text == shrinking.texts[0] else ())
        return shrinking.result(BY_TEST, capture.origin, is_ir=True)
    if not judgement.faults:
        raise NothingToKeep(
            f"{target.path} shows no failure to keep; the checker's verdict is {judgement.verdict}", capture.origin
        )
    faults = faults_in(judgement, request.function)
    signature = choose(list(map(of_finding, faults)), request.signature, target.path)
    fault = min((each for each in faults if of_finding(each) == signature), key=lambda each: each.is_latent)
    name = target.compiler.dialect.printed_name(fault.history.name)
    probe = IrProbe(signature, name, fault.is_latent, scratch, target.with_options())
    shrinking = Shrinking(_text_of(target, judgement), support, request.cores, job)
    drafts = ir_drafts(target, judgement, fault, support, job)
    if start := next((draft for draft in drafts if probe.holds(Trial(draft.text), job)), None):
        shrinking.start_from(start.text)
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
