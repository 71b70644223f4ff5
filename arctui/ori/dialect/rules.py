"""The rules of each generation of the compiler, and the evidence that tells them apart."""

import re
from collections.abc import Collection

from arctui.ir.rules import Adapters, Party, RuleChoice, Rules
from arctui.ori.dialect import phases
from arctui.support.cached import cached

APRIL = Rules(
    name="april",
    unwinding_spends=Party.CALLER,
    list_add_spares_borrowed=True,
    adapters=Adapters.BORROW,
    may_return_views=True,
    may_skip_empty_variants=True,
    cleans_up_unwinding_late=True,
)
LATEST = Rules(
    name="latest",
    callers_may_fund=True,
    takes_disputed_operands=True,
    adapters=Adapters.EITHER,
    unwinds_from_arithmetic=True,
    may_return_views=True,
    may_skip_empty_variants=True,
    cleans_up_unwinding_late=True,
)
BUILTIN_RULES = Rules(name="builtin")
NAMED_RULES = (APRIL, LATEST, BUILTIN_RULES)

OF_THE_BUILTIN_ENGINE = RuleChoice((BUILTIN_RULES,), "the built-in engine made this IR", is_the_engines=True)
OF_SOME_VERSION = RuleChoice((LATEST, APRIL))
"""For IR of the real compiler that does not say which version made it."""
OF_ANY_ENGINE = RuleChoice((LATEST, APRIL), fallback=BUILTIN_RULES)

_LATEST_PHASES = (phases.CLASS_LEDGER, "ownership_applied", "emit_arg_ownership_prelude")
_BETWEEN_PHASES = frozenset({"emit_burden_ops", "eliminate_burden_ops", "cleanup_redundant_project_alias_decs"})
"""The versions that have these changed their conventions one at a time."""
_LATEST_SIGNS = ("=== ARC IR (emit path", "AIMS contract computed", "ori_arc::pipeline::aims_pipeline")
_UPSTREAM_SIGNS = ("=== ARC IR", "AIMS phase checkpoint", ": DoubleEndedIterator<")
# Each starts with plain text, which is quick to find, and takes the rest of its line, so a line is tried once.
_BUILTIN_WORDS = (r"step<.*", r"Invoke @__(?:add|sub|mul|div|rem)\(.*")
# Seldom needed, so compiled when first used.
_BUILTIN_LINE = r'[^\n"/]*%\d+: (?:step<[^\n]* @__iter_next\(|int \[Scalar\] = Invoke @__)'


class TextSigns:
    """What a text, which may hold several builds, shows of the compiler that printed it."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached
    def of_latest(self) -> str:
        return next((sign for sign in _LATEST_SIGNS if sign in self._text), "")

    @cached
    def of_upstream(self) -> bool:
        return any(sign in self._text for sign in _UPSTREAM_SIGNS)

    @cached
    def of_builtin(self) -> bool:
        text = self._text
        for word in _BUILTIN_WORDS:
            for found in re.finditer(word, text):
                if re.compile(_BUILTIN_LINE).match(text, text.rfind("\n", 0, found.start()) + 1):
                    return True
        return False


def rules_shown(signs: TextSigns, dumped: Collection[str], traced: Collection[str] = ()) -> RuleChoice:
    """`dumped` and `traced` are the phases at which a build printed IR, and those in its checkpoint trace."""
    seen = {*dumped, *traced}
    if phases.CLASS_LEDGER not in seen and not _BETWEEN_PHASES.isdisjoint(seen):
        return OF_SOME_VERSION
    for phase in _LATEST_PHASES:
        if phase in seen:
            return RuleChoice((LATEST,), f"the build has the phase {phase}")
    if phases.REALIZE in traced and "analyze_function" in traced:
        return RuleChoice((APRIL,), f"the trace goes from analyze_function to {phases.REALIZE} with no burden ops")
    if signs.of_builtin:
        # Text that was put together by hand may have the signs of both.
        fallback = LATEST if signs.of_upstream else None
        return RuleChoice((BUILTIN_RULES,), "the IR has forms that only the built-in engine emits", fallback)
    if signs.of_latest:
        return RuleChoice((LATEST,), f"the log has `{signs.of_latest}`")
    return OF_SOME_VERSION if signs.of_upstream else OF_ANY_ENGINE


def rules_of_text(text: str, dumped: Collection[str], traced: Collection[str]) -> RuleChoice:
    return rules_shown(TextSigns(text), dumped, traced)
