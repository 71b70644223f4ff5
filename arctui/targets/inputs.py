"""Which files in a folder are inputs, and which inputs could not be read. Every command asks here."""

import re
import zlib
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

from msgspec import Struct

from arctui.engines.compiler import Compiler
from arctui.support.files import MAX_BYTES
from arctui.support.walk import survey
from arctui.targets.registry import compiler_among, compilers, ir_suffixes, source_suffixes

_LOG_FILE = re.compile(r"\.log(?:[.-]\d+)?(?:\.gz)?$", re.IGNORECASE)
_TEXT_FILE = re.compile(r"(?:^[^.]*|\.(?:txt|out|err|stderr|stdout|dump))(?:\.gz)?$", re.IGNORECASE)
_JSON_FILE = re.compile(r"\.json(?:\.gz)?$", re.IGNORECASE)
_PACKINGS = (".bz2", ".xz", ".zst", ".zip")
_PACKED_LOG = re.compile(r"\.log(?:[.-]\d+)?\.(?:bz2|xz|zst|zip)$", re.IGNORECASE)
_PROSE = re.compile(r"README|LICEN[CS]E|NOTICE|CHANGELOG|CONTRIBUTING", re.IGNORECASE)
CAPTURE_SIGN = '"arctui-capture"'
RECORDING_SIGN = '"arctui-recording"'
_EXECUTABLE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"#!")


class Inputs(Struct):
    sources: list[Path] = []
    ir_files: list[Path] = []
    logs: list[Path] = []
    """Compiler logs and saved captures."""
    unread: list[str] = []
    """A run with any of these is never green."""


class _Endings:
    """How the names of every compiler's files end. Only a source's is matched by case."""

    def __init__(self) -> None:
        self.source = source_suffixes()
        self.ir = tuple(suffix.lower() + packing for suffix in ir_suffixes() for packing in ("", ".gz"))
        packed_sources = [suffix + packing for suffix in self.source for packing in (".gz", *_PACKINGS)]
        packed_ir = [suffix + packing for suffix in ir_suffixes() for packing in _PACKINGS]
        self.packed = tuple(map(str.lower, packed_sources + packed_ir))


def find_inputs(folder: Path, *, logs: bool = False, hidden: bool = False) -> Inputs:
    """`logs` is for the commands to which a log or a capture is an input."""
    tree = survey(folder, hidden=hidden)
    endings = _Endings()
    inputs = Inputs()
    sources = []
    unread = {path: reason for path, reason in tree.unread.items() if _may_hide_input(path, endings, logs)}
    # A folder has one engine, so it has the sources of one compiler.
    compiler = compiler_among(tree.files)
    for path in _outside_other_projects(tree.files, folder, compiler):
        name = path.name
        if name in compiler.signs.project:
            continue
        if name.endswith(endings.source):
            sources.append(path)
        elif name.lower().endswith(endings.ir):
            inputs.ir_files.append(path)
        elif name.lower().endswith(endings.packed) or (logs and _PACKED_LOG.search(name)):
            unread[path] = "arctui cannot read it packed like this; unpack it"
        elif logs and _is_compiler_output(path):
            inputs.logs.append(path)
    for path in sources:
        if path.name.endswith(compiler.dialect.source_suffix):
            inputs.sources.append(path)
        else:
            unread[path] = f"this folder is read as {compiler.name}; name this source on its own"
    inputs.unread = [f"{path}: {reason}" for path, reason in sorted(unread.items())]
    return inputs


def _outside_other_projects(files: list[Path], folder: Path, compiler: Compiler) -> list[Path]:
    """Another compiler's project is no more an input than any other language's, as with proofs beside a corpus."""
    signs = {name for other in compilers() if other is not compiler for name in other.signs.project}
    projects = {path.parent for path in files if path.name in signs} - {folder}
    own = compiler.dialect.source_suffix
    return [path for path in files if path.suffix == own or projects.isdisjoint(path.parents)] if projects else files


def _may_hide_input(path: Path, endings: _Endings, logs: bool) -> bool:
    """A name with no extension may be a folder's."""
    name = path.name
    if _PROSE.match(name):
        return False
    if name.endswith(endings.source) or name.lower().endswith(endings.ir) or (logs and _LOG_FILE.search(name)):
        return True
    with suppress(OSError):
        if path.is_fifo() or path.is_socket():
            return False
        return path.is_dir() or not path.suffix[1:].isalpha()
    return True


def _is_compiler_output(path: Path) -> bool:
    """Also true where that cannot be ruled out, so that reading the file says what is wrong with it."""
    name = path.name
    is_log = bool(_LOG_FILE.search(name))
    if _JSON_FILE.search(name):
        signs = [CAPTURE_SIGN, RECORDING_SIGN]
    elif is_log:
        signs = [sign for compiler in compilers() for sign in compiler.signs.output + compiler.signs.failure]
    elif _TEXT_FILE.search(name) and not _PROSE.match(name):
        signs = [sign for compiler in compilers() for sign in compiler.signs.output]
    else:
        return False
    try:
        with _opened(path, name) as file:
            head = file.read(4)
            if head.startswith(_EXECUTABLE_MAGIC):
                return False
            content = head + file.read(MAX_BYTES)
    except (OSError, EOFError, zlib.error):
        return True
    if is_log and (b"\0" in content or len(content) > MAX_BYTES):
        return True
    # Without its NULs, UTF-16 shows the signs too.
    content = content.replace(b"\0", b"")
    return any(sign.encode() in content for sign in signs)


def _opened(path: Path, name: str) -> BufferedIOBase:
    if not name.endswith(".gz"):
        return path.open("rb")
    import gzip  # noqa: PLC0415 - start-up

    return gzip.open(path)
