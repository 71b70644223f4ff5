"""What is known of the pipeline's checkpoints when no trace gives their order."""

from collections.abc import Sequence
from typing import assert_never

from arctui.ir.dialect import Milestone

LOWERED = "lowered"
CLASS_LEDGER = "class_ledger_emission"
REALIZE = "realize_rc_reuse"
UNWIND_CLEANUP = "unwind_cleanup"
FINAL = "final"

REPEATING = ("compute_var_reprs", "detect_immortals", "normalize_function")
"""These run again, as a group, when `normalize_function` rewrites a function."""

ORDER = (
    LOWERED,
    "ownership_applied",
    *REPEATING,
    "normalize_with_trmc_complete",
    "analyze_function",
    "verify_trmc_soundness",
    "emit_arg_ownership_prelude",
    "emit_burden_ops",
    "eliminate_burden_ops",
    CLASS_LEDGER,
    REALIZE,
    "verify_fip_contract",
    "verify_post_emission",
    "aims_verify",
    "tail_calls",
    UNWIND_CLEANUP,
    "merge_blocks",
    "validate_primitive_facts_post_merge",
    "validate_variable_metadata",
    "realize_annotations",
    "cleanup_redundant_project_alias_decs",
    "verify_final",
    "verify_burden_balance",
    "fbip_enforcement",
    FINAL,
)
_RANKS = {phase: rank for rank, phase in enumerate(ORDER)}


def rank(phase: str) -> float:
    """A sort key. An unknown phase goes just before the final IR."""
    return _RANKS.get(phase, len(ORDER) - 1.5)


def phase_of(milestone: Milestone) -> str:
    match milestone:
        case Milestone.RC_INSERTION:
            return REALIZE
        case Milestone.UNWIND_CLEANUP:
            return UNWIND_CLEANUP
        case _:
            assert_never(milestone)


def has_run(milestone: Milestone, phases: Sequence[str], index: int) -> bool | None:
    """Whether a milestone has been reached by `phases[index]`. None if an unknown phase leaves that open."""
    needed = _RANKS[phase_of(milestone)]
    if any(_RANKS.get(phase, -1) >= needed for phase in phases[: index + 1]):
        return True
    if any(_RANKS.get(phase, len(ORDER)) <= needed for phase in phases[index:]):
        return False
    return None
