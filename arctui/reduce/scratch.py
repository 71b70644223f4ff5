"""A folder in which a text stands in for a target, so that the target itself is never touched."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from arctui.support.files import read_bytes
from arctui.targets.target import Target


class Scratch(Struct, frozen=True):
    name: Path
    imports: dict[Path, bytes] = {}
    """Each lies where it does from `name`."""

    @staticmethod
    def for_source(target: Target) -> "Scratch":
        source = Path(os.path.abspath(target.path))
        files = [Path(os.path.abspath(path)) for path in target.engine.sources_of(source) if path.is_file()]
        root = os.path.commonpath([path.parent for path in (source, *files)])
        imports = {path.relative_to(root): read_bytes(path) for path in files if path != source}
        return Scratch(source.relative_to(root), imports)

    @contextmanager
    def holding(self, text: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="arctui-", ignore_cleanup_errors=True) as folder:
            for name, content in {**self.imports, self.name: text.encode(errors="replace")}.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            yield Path(folder, self.name)
