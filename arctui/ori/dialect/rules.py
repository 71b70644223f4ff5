"""The rules that each engine's IR is held to."""

from arctui.ir.rules import Rules

UPSTREAM_RULES = Rules()
"""Versions of the real compiler differ, and its IR does not say which made it."""
BUILTIN_RULES = Rules(
    convention_is_known=True,
    callers_may_fund=False,
    may_skip_empty_variants=False,
    may_steer_by_flags=False,
    cleans_up_unwinding_late=False,
)
