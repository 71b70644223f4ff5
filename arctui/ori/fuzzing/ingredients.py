"""The parts of the language that a source uses. Its text is enough, so this works on what no parser takes."""

import re

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_METHOD = re.compile(r"\.([a-z_]+)\(")
_SIGNS = {
    "an assignment": r"(?:[;{]|then|else|do)\s+\w+(?:\.\w+|\[[^]]*\])* \+?= ",
    "a struct": r"\btype \w+ = \{",
    "a sum type": r"\btype \w+ = \w",
    "a generic function": r"@\w+ ?<",
    "a method": r"\bimpl\b",
    "a closure": r"\((?:\w+: [^=\n]*)?\) -> (?![^\n]*=)|\(\w+ -> ",
    "a template": r"`",
    "a spread": r"\.\.\.",
    "a step": r"\bby\b",
    "a label": r"\bfor:",
    "a map": r'\{ ?"": ',
    "a Result": r"\b(?:Ok|Err|Result)\b",
    "`?`": r"[^?]\?(?!\?)",
    "`??`": r"\?\?",
    **{f"`{word}`": rf"\b{word}\b" for word in ("match", "yield", "while", "loop", "break", "continue")},
    **{f"`{word}`": rf"\b{word}\b" for word in ("catch", "try", "recurse", "div")},
}
# Programs use these only to print and to decide.
_INCIDENTAL = {"len", "iter", "collect", "is_some", "is_ok", "unwrap"}


def ingredients(source: str) -> set[str]:
    code = _STRING.sub('""', source)
    methods = {f"`.{name}`" for name in _METHOD.findall(code) if name not in _INCIDENTAL}
    return methods | {name for name, sign in _SIGNS.items() if re.search(sign, code)}
