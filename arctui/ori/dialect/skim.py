"""Ori's `Skimmer`. It knows only the layout that the compiler prints, and leaves any other to the parser."""

import re
from functools import cache

MAX_LINE = 2**20

_N = r"[0-9]{1,20}+"
_PARAM = rf"%{_N}: [^%/\n]"
_HEADER = (
    rf"fn @[^\s(/]++\((?:(?:{_PARAM}[^%/\n]*, (?=%))*+{_PARAM}[^%/\n]*? \[(?:own|borrow)\])?\)"
    rf" -> [^%/\n]+ \[entry: bb{_N}\]\n(?:  captures: {_N}\n)?"
)
_LABEL = rf"  bb{_N}:(?: \((?:{_PARAM}[^%/\n]*, (?=%))*+{_PARAM}[^%/\n]*\))?\n"
# A line that is not understood is kept as it is, unless it opens a literal that may run on.
_STRAIGHT = r"""    (?:%[0-9][^=\n]*+= (?:[^I"'\n].*+|"[^\n]*"|'.'|Is.*+)|(?:Rc|rc_|burden_|Set).*+)\n"""
_TERMINATOR = (
    rf"    (?:Jump bb{_N}(?:\([%0-9, ]*+\))?|Return %{_N}|Resume|Unreachable|Branch %{_N} \? bb{_N} : bb{_N}"
    rf"|Switch %{_N} \[[^/\n]* default => bb{_N}\]|%{_N}: [^=/\n]*+= Invoke[^/\n]* unwind bb{_N})\n"
)
_VARIABLE = rf"%({_N})\b"
_BLOCK = rf"bb(?<= bb)({_N})\b"
_UNUSUAL_BLOCK = r"bb(?<![ \w]bb)[0-9]"
_NAME_IN_LITERAL = r'"[^\n]*(?:%|bb)'


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    function = rf"{_HEADER}(?:{_LABEL}(?:{_STRAIGHT})*+{_TERMINATOR})++\n*+"
    return re.compile(function), re.compile(r"\n  bb0*([0-9]+)")


def is_whole(text: str) -> bool:
    function, label = _patterns()
    if len(text) > MAX_LINE or not function.fullmatch(text):
        return False
    labels = label.findall(text)
    return len(set(labels)) == len(labels)


def are_renumberings(old: str, new: str) -> bool:
    if old.count("\n") != new.count("\n") or re.search(_NAME_IN_LITERAL, old):
        return False
    for sigil, name in (("%", _VARIABLE), ("bb", _BLOCK)):
        old_parts = re.split(name, old)
        new_parts = re.split(name, new)
        if len(old_parts) != len(new_parts) or not _one_to_one(old_parts[1::2], new_parts[1::2]):
            return False
        old = f"{sigil}0".join(old_parts[::2])
        new = f"{sigil}0".join(new_parts[::2])
    return old == new and not re.search(_UNUSUAL_BLOCK, old)


def _one_to_one(old: list[str], new: list[str]) -> bool:
    pairs = set(zip(old, new, strict=True))
    return len(pairs) == len({int(left) for left, _ in pairs}) == len({int(right) for _, right in pairs})
