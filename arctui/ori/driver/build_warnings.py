"""What a build says short of an error. It may succeed with code left out, and then only these tell."""

import re
from collections import Counter

from arctui.captures.model import Diagnostic, DiagnosticCode
from arctui.support.text import shortened

_LOGGED = re.compile(r"^(?:\d{4}-\S+)? *(WARN|ERROR) (?:\S+: )*?(?:\w+::)*\w+: (.*)", re.MULTILINE)
_WARNING = re.compile(r"^warning(?:\[\w+\])?: .*", re.MULTILINE)
# The addresses in these differ from one build to the next, and would keep like lines apart.
_LLVM_OBJECT = re.compile(r'\w+\(\w+ \{ \w+: Type \{ address: 0x\w+, llvm_type: ("(?:[^"\\]|\\.)*") \} \}\)')
_ADDRESS = re.compile(r"address: 0x\w+, ")
_LONGEST = 400


def read_warnings(stderr: str, known: list[Diagnostic]) -> list[Diagnostic]:
    """Each once, with the log first and in its own order, since its later lines follow from its first."""
    told = {diagnostic.text for diagnostic in known}
    logged = [f"{level} {_tidied(text)}" for level, text in _LOGGED.findall(stderr) if text.rstrip() not in told]
    return _folded(logged, DiagnosticCode.LOGGED) + _folded(_WARNING.findall(stderr), DiagnosticCode.WARNING)


def _tidied(text: str) -> str:
    return shortened(_ADDRESS.sub("", _LLVM_OBJECT.sub(r"\1", text.rstrip())), _LONGEST)


def _folded(texts: list[str], code: DiagnosticCode) -> list[Diagnostic]:
    return [Diagnostic(text, code, error=False, count=count) for text, count in Counter(texts).items()]
