"""The names under which a source imports from other files."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

_USE = re.compile(r'(?m)^[ \t]*(?:pub\s+)?(?:use|extension)\s+"([^"\n\0]+)"\s*(?:as\s+(\w+)|\{([^}]*)\})')
_ITEM = re.compile(r"\s*(?:::)?@?(\w+)(?:\s+as\s+(\w+))?")
_COMMENT = re.compile(r'(?m)^([^"\n]*?)//.*')


class Use(Struct, frozen=True):
    files: tuple[str, ...]
    """The real paths that it may mean."""
    alias: str | None
    items: dict[str, str]
    """What each local name is called in the other file."""

    def original_of(self, local: str) -> str | None:
        alias, _, name = local.rpartition(".")
        return name if alias and alias == self.alias else self.items.get(local)


def read_uses(source: str, path: str) -> Iterator[Use]:
    for named, alias, listed in _USE.findall(_COMMENT.sub(r"\1", source)):
        base = os.path.join(os.path.dirname(path), named)
        files = tuple(map(os.path.realpath, (f"{base}.ori", os.path.join(base, "mod.ori"), base)))
        items = filter(None, map(_ITEM.match, listed.split(",")))
        yield Use(files, alias or None, {item[2] or item[1]: item[1] for item in items})
