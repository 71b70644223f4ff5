"""The passes of Lean's impure phase, and those of the pipeline that earlier versions had in its place."""

from collections.abc import Sequence

from arctui.ir.dialect import Milestone

FIRST = "toImpure"
FINAL = "final"
"""Of IR that is pasted with no heading."""
_RC_INSERTION = "explicitRc"
_UNCOUNTED = (
    *(FIRST, "resetReuse", "elimDeadVars", "simpCase", "inferBorrow", "explicitBoxing"),
    *("elim_dead_branches", "push_proj", "reset_reuse", "elim_dead", "simp_case", "borrow", "boxing"),
)
_COUNTED = (
    *(_RC_INSERTION, "expandResetReuse", "coalesceRc", "simpleGround", "detectSimpleGround", "toposort", "saveImpure"),
    *("rc", "expand_reset_reuse", "result", FINAL),
)
_ON_BOTH_SIDES = ("init", "pushProj", "push_proj", "inferVisibility")
"""Each runs before RC insertion and after it, in one version or across versions."""
_ORDER = ("init", FIRST, "pushProj", *_UNCOUNTED[1:], *_COUNTED)
TRACED = (FIRST, "pushProj", *_UNCOUNTED[1:6], *_COUNTED[:3], "pushProj", "saveImpure")
"""The passes that change a function, and the last."""
_PURE = (
    *("init", "pullInstances", "cse", "simp", "floatLetIn", "findJoinPoints", "pullFunDecls", "reduceJpArity"),
    *("eagerLambdaLifting", "specialize", "saveBase", "toMono", "structProjCases", "extendJoinPointContext"),
    *("reduceArity", "commonJoinPointArgs", "lambdaLifting", "elimDeadBranches", "saveMono", "extractClosed"),
)


def is_pure(lcnf_phase: str) -> bool:
    return lcnf_phase in _PURE


def may_repeat(phase: str) -> bool:
    return phase in _ON_BOTH_SIDES or phase == "result"


def are_all(phases: Sequence[str]) -> bool:
    """Whether a trace has every pass that changes a function, from RC insertion or earlier to where it stops."""
    listed = tuple(phase for phase in phases if phase in TRACED)
    starts = range(TRACED.index(_RC_INSERTION) + 1)
    is_a_run = any(TRACED[start : start + len(listed)] == listed for start in starts)
    return bool(listed) and is_a_run and (phases[-1] in TRACED or listed[-1] == TRACED[-1])


def is_known(phase: str) -> bool:
    return phase in _ORDER or phase in _ON_BOTH_SIDES


def rank(phase: str) -> float:
    return _ORDER.index(phase) if phase in _ORDER else _ORDER.index(FINAL) - 0.5


def phase_of(milestone: Milestone) -> str:
    return _RC_INSERTION


def has_run(milestone: Milestone, phases: Sequence[str], index: int) -> bool | None:
    """Nothing unwinds, so both milestones are one."""
    if any(phase in _COUNTED for phase in phases[: index + 1]):
        return True
    later = [phase for phase in phases[index:] if phase not in _ON_BOTH_SIDES]
    return False if any(phase in _UNCOUNTED or phase in (_RC_INSERTION, "rc") for phase in later) else None
