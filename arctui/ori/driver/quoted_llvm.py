"""LLVM IR from a compiler that prints each module as one quoted, escaped line."""

import re

from arctui.ori.driver.rust import unescaped

_MODULE = re.compile(r'^"(; ModuleID = .*)"$', re.MULTILINE)


def quoted_modules(stderr: str) -> str | None:
    """All of a build's modules, in the order in which they were compiled."""
    if '"; ModuleID' not in stderr:
        return None
    return "\n".join(map(unescaped, _MODULE.findall(stderr))) or None
