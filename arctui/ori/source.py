"""What can be told of an Ori source without compiling it."""

import re

_MAIN = r"(?m)^\s*(?:pub\s+)?@main\b"
_TEST = r"(?m)^\s*(?:pub\s+)?@(\w+)\s+tests\b"


def has_main(source: str) -> bool:
    return re.search(_MAIN, source) is not None


def declared_tests(source: str) -> list[str]:
    return re.findall(_TEST, source)
