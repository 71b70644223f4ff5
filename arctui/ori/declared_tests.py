"""The tests that an Ori source declares, for when `ori test` does not name them."""

import re
from functools import lru_cache

from msgspec import Struct

# A comment, a string, a character or a template.
QUOTED = r"""//.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|`(?:\\.|[^`\\])*`"""
_DECLARATION = r"(?m)^([ \t]*)((?:#\[?\w+(?:\([^()]*\))?\]?\s*)*)(?:pub\s+)?@(\w+)(\s+tests\b)?"


class DeclaredTest(Struct, frozen=True):
    name: str
    name_end: int
    """An offset in the source."""
    line: int
    compile_only: bool
    skipped: bool
    must_fail: bool


@lru_cache(maxsize=4)
def read_declarations(source: str) -> tuple[DeclaredTest, ...]:
    """In the order of the runner's report, which has those with `#compile_fail` first."""
    code = re.sub(QUOTED, lambda found: " " * len(found[0]), source)
    tests = []
    line = 1
    counted_to = 0
    for found in re.finditer(_DECLARATION, code):
        indent, attributes, name, has_targets = found.groups()
        # A function is also a test by its name alone, but a method is not.
        if has_targets or (name.startswith("test_") and not indent):
            words = re.findall(r"#\[?(\w+)", attributes)
            line += source.count("\n", counted_to, found.end(3))
            counted_to = found.end(3)
            tests.append(
                DeclaredTest(name, found.end(3), line, "compile_fail" in words, "skip" in words, "fail" in words)
            )
    return tuple(sorted(tests, key=lambda test: not test.compile_only))
