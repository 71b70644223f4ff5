"""What a program relies on and does not define: its callees' signatures and its constructors' layouts.

As text, a signature is an `extern` line as Lean prints it, and a layout is `-- scalar NAME` or `-- boxed NAME`.
The IR of a callee from another module, which only the copy hints read, has `-- | ` before each line.
"""

import re
from functools import lru_cache

from msgspec import Struct

from arctui.ir.dialect import CallHabits
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Mark
from arctui.lean.dialect.library import ALWAYS_KNOWN, CORE_LAYOUTS, HABITS, with_result
from arctui.lean.dialect.statements import NAME, read_signature
from arctui.support.config import BuiltinEffect

_EXTERN = re.compile(rf"(?m)^[ \t]*extern ({NAME})((?: \(.*\))? : \S+)[ \t]*$")
_LAYOUT = re.compile(rf"(?m)^[ \t]*-- (scalar|boxed) ({NAME})[ \t]*$")
_QUOTE = "-- | "
_BODY = re.compile(rf"(?m)^-- \| def ({NAME}).*\n(?:-- \|  .*\n)+")
_NO_HABITS = CallHabits()
_PURE = CallHabits(is_pure=True)


class _Callee(Struct, frozen=True):
    effect: BuiltinEffect
    is_pure: bool
    text: str
    """What follows its name."""


class Declarations:
    def __init__(self, text: str = "") -> None:
        self._callees: dict[str, _Callee] = {}
        self._bare: dict[str, bool] = {}
        self.bodies: dict[str, str] = {}
        self.learn(text)

    def learn(self, text: str) -> None:
        """From whichever of its lines are declarations."""
        for name, signature in _EXTERN.findall(text):
            self.declare(name, signature)
        self._bare.update((name, layout == "scalar") for layout, name in _LAYOUT.findall(text))
        for found in _BODY.finditer(text):
            self.bodies[found[1]] = found[0].replace(f"\n{_QUOTE}", "\n").removeprefix(_QUOTE)

    def declare(self, name: str, signature: str) -> None:
        self._callees[name] = _callee(signature)

    def declare_layout(self, variant: str, *, is_bare: bool) -> None:
        self._bare.setdefault(variant, is_bare)

    def text(self) -> str:
        lines = [f"extern {name}{callee.text}\n" for name, callee in self._callees.items()]
        lines += [f"-- {'scalar' if is_bare else 'boxed'} {name}\n" for name, is_bare in self._bare.items()]
        lines += [f"{_QUOTE}{line}\n" for body in self.bodies.values() for line in body.rstrip().split("\n")]
        return "".join(lines)

    def is_bare(self, variant: str) -> bool | None:
        known = self._bare.get(variant)
        return CORE_LAYOUTS.get(variant) if known is None else known

    def effect(self, name: str) -> BuiltinEffect | None:
        callee = self._callees.get(name)
        return with_result(name, callee.effect) if callee else ALWAYS_KNOWN.get(name)

    def habits(self, name: str) -> CallHabits:
        if name in HABITS:
            return HABITS[name]
        callee = self._callees.get(name)
        return _PURE if callee and callee.is_pure else _NO_HABITS


@lru_cache(maxsize=1 << 15)
def _callee(text: str) -> _Callee:
    signature = read_signature(f"_{text}")
    params = signature.params if signature else ()
    taken = tuple([at for at, (_, _, mark) in enumerate(params) if mark is Mark.OWN])
    return _Callee(BuiltinEffect(taken), all(ty.kind is not TypeKind.WORLD for _, ty, _ in params), text)
