"""The first drafts of a capture's IR."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from arctui.analysis.checker import ProgramCheck
from arctui.analysis.findings import FindingKind
from arctui.analysis.survey import Survey
from arctui.blame.judge import Blamed, Judgement
from arctui.engines.reducing import ReducingSupport
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.reduce.ir_draft import AT_FAULT, ONLY_FAULTY, ONLY_MENDED, IrDraft, IrSetting
from arctui.reduce.ir_tidying import changed, with_instrs
from arctui.repair.edits import Splices
from arctui.repair.effort import Effort
from arctui.repair.making import Examples, OpMaker
from arctui.repair.model import Mended, Repair
from arctui.repair.program import mend
from arctui.support.job import Job
from arctui.support.sharing import hide_home_in_message
from arctui.support.text import printable
from arctui.targets.target import RULES_COMMENT, Target


def ir_drafts(
    target: Target, judgement: Judgement, fault: Blamed | None, support: ReducingSupport, job: Job
) -> list[IrDraft]:
    """Of the checkpoint where the fault begins or, with no fault, of the last. The best comes first."""
    history = fault.history if fault else judgement.functions[-1].history
    judged = judgement.of(history)
    if not judged or not judged.checks or (fault and fault.index not in judged.checks):
        return []
    index = fault.index if fault else max(judged.checks)
    check = judged.checks[index]
    # The built-in engine's annotations are no part of the text.
    functions = {name: _annotated(function, {}) for name, function in check.scope.functions.items()}
    lines = [f"reduced by arctui, from IR of: {hide_home_in_message(judgement.capture.origin.label)}"]
    if not check.rules.is_open:
        lines.insert(0, f"{RULES_COMMENT}{check.rules.candidates[0].name}")
    heading = "".join([f"// {printable(line)}\n" for line in lines])
    makers = cache(partial(_maker, check, Examples(check.scope)))
    setting = IrSetting(support, heading, history.phases[index], history.name if fault else None, makers)
    if not fault:
        return [IrDraft(functions, setting)]
    setting = replace(setting, path=fault.finding.path)
    function = functions[history.name]
    versions = [
        *_with_repair(function, fault, judgement, target, job),
        _annotated(function, {fault.finding.row: AT_FAULT}),
    ]
    return [IrDraft({**functions, history.name: version}, setting) for version in versions]


def _maker(check: ProgramCheck, examples: Examples, name: str) -> OpMaker | None:
    is_sound = name in check.findings and all(finding.kind is not FindingKind.STRUCTURE for finding in check[name])
    if not is_sound or not check.subjects[name].counted:
        return None
    return OpMaker(Survey(check.scope.aliases(name), check.convention), examples)


def _with_repair(function: Function, fault: Blamed, judgement: Judgement, target: Target, job: Job) -> list[Function]:
    """The function with its other faults repaired and this one's repair marked, and then with all of them marked."""
    judged = judgement.of(fault.history)
    assert judged
    check = judged.checks[fault.index]
    mended = mend(check, target.config.builtins, [function.name], Effort(job)).get(function.name)
    if not isinstance(mended, Mended):
        return []
    own = [repair for repair in mended.repairs if fault.finding in repair.cleared]
    choices = [own, list(mended.repairs)] if 0 < len(own) < len(mended.repairs) else [list(mended.repairs)]
    return [_spliced(function, mended.repairs, marked) for marked in choices]


def _spliced(function: Function, repairs: Sequence[Repair], marked: Sequence[Repair]) -> Function:
    shown = Splices(edit for repair in marked for edit in repair.edits)
    made = Splices(edit for repair in repairs if repair not in marked for edit in repair.edits)

    def instrs_of(block: Block) -> Iterator[Instr]:
        for row, instr in function.instrs_of(block):
            yield from (changed(new) for new in made.inserted.get(row, ()))
            yield from (changed(new, note=ONLY_MENDED) for new in shown.inserted.get(row, ()))
            if row not in made.removed:
                yield changed(instr, note=ONLY_FAULTY) if row in shown.removed else instr

    return replace(
        function, blocks=tuple([replace(block, instrs=tuple(instrs_of(block))) for block in function.blocks])
    )


def _annotated(function: Function, notes: Mapping[int, str]) -> Function:
    """`notes` is by row."""
    rows = iter([row for row, _ in function.instrs])
    return with_instrs(function, lambda instr: [changed(instr, note=notes.get(next(rows), ""))])
