"""The two engines that compile Ori."""

from arctui.captures.model import EngineTraits
from arctui.ori.dialect.rules import OF_SOME_VERSION, OF_THE_BUILTIN_ENGINE

DRIVER = EngineTraits(
    "ori",
    rules=OF_SOME_VERSION,
    can_fill_in=True,
    binary_option="--ori",
    ledger_passes=("normalize_function", "realize_rc_reuse", "tail_calls", "unwind_cleanup", "merge_blocks"),
)
BUILTIN = EngineTraits(
    "builtin",
    label="builtin engine (not the Ori compiler)",
    rules=OF_THE_BUILTIN_ENGINE,
    has_all_ir=True,
    ledger_passes=(
        "normalize_function",
        "analyze_function",
        "realize_rc_reuse",
        "tail_calls",
        "merge_blocks",
        "realize_annotations",
    ),
)
