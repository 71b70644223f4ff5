"""The `IsShared` tests that have one answer on every path. The answer can steer a value of another family."""

from collections import defaultdict

from arctui.analysis.cells import Sharing
from arctui.analysis.explorer import Explorer
from arctui.analysis.families import Family, families_of
from arctui.analysis.moment import Moment
from arctui.ir import ops


def certain_answers(explorer: Explorer) -> dict[int, bool]:
    """By the variable that holds each."""
    survey = explorer.survey
    tested = [instr.source for _, instr in survey.function.instrs if type(instr) is ops.IsShared]
    values = {survey.roots[var] for var in tested if var in survey.roots}
    certain: dict[int, bool] = {}
    if values:
        for family in families_of(survey, values):
            certain |= _in_family(explorer, family)
    return certain


def _in_family(explorer: Explorer, family: Family) -> dict[int, bool]:
    answers: dict[int, set[bool]] = defaultdict(set)

    def listen(now: Moment) -> None:
        instr = now.survey.function.instr_at(now.row)
        if type(instr) is ops.IsShared:
            answers[instr.dst].update(_possible_answers(now, instr))

    found = explorer.explore(family, observer=listen)
    certain = {var: min(heard) for var, heard in answers.items() if len(heard) == 1}
    # A write that waits on an open answer ends its path here, though a run may go on to other tests.
    is_cut_short = bool(found.faults) and len(certain) < len(answers)
    return certain if found.is_complete and not is_cut_short else {}


def _possible_answers(now: Moment, test: ops.IsShared) -> tuple[bool, ...]:
    cell = now.cell(test.source)
    if not cell or cell.is_unconstrained or cell.is_inline:
        return True, False
    if cell.is_surely_shared():
        return (True,)
    return (False,) if cell.sharing is Sharing.ALONE else (True, False)
