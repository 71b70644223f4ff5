"""What can be told of an Ori source without compiling it."""

import re

from arctui.ori.declared_tests import read_declarations

_MAIN = r"(?m)^\s*(?:pub\s+)?@main\b"


def has_main(source: str) -> bool:
    return re.search(_MAIN, source) is not None


def declared_tests(source: str) -> list[str]:
    return [test.name for test in read_declarations(source)]
