"""What can be told of an Ori source without compiling it."""

import re

from arctui.ori.declared_tests import read_declarations

_MAIN = r"(?m)^\s*(?:pub\s+)?@main\b"
_MAIN_TYPE = rf"{_MAIN}\s*\([^)]*\)\s*->\s*([^\s=]+)"


def has_main(source: str) -> bool:
    return re.search(_MAIN, source) is not None


def main_value_type(source: str) -> str | None:
    """None if `@main` gives no value."""
    found = re.search(_MAIN_TYPE, source)
    return found[1] if found and found[1] not in ("void", "()", "Never") else None


def may_catch(source: str) -> bool:
    return re.search(r"\b(?:catch|assert_panics\w*)\s*\(", source) is not None


def declared_tests(source: str) -> list[str]:
    return [test.name for test in read_declarations(source)]
