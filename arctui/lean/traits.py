"""What holds of all that Lean's engine makes."""

from arctui.captures.model import EngineTraits
from arctui.lean.dialect.definition import RULES

DRIVER = EngineTraits("lean", rules=RULES, has_all_ir=True, may_make_nothing=True)
