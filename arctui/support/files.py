"""Reading users' files and replacing them safely."""

import fcntl
import io
import os
import stat
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arctui.support.errors import ArctuiError

MAX_BYTES = 256 * 2**20
SCRATCH_PATTERN = ".arctui-*.tmp"
STDIN = Path("-")
_GZIP_MAGIC = b"\x1f\x8b"


def bundled(name: str) -> Path:
    """A top-level data folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).exists() else package.parent / name


def decode(data: bytes) -> str:
    text = data.removeprefix(BOM_UTF8).decode(errors="replace")
    # Looking for one character is many times quicker than looking for two.
    return text.replace("\r\n", "\n") if "\r" in text else text


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The content of a file, or of stdin for `-`."""
    try:
        with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as file:
            # A pipe or a device has no size to go by.
            size = os.fstat(file.fileno()).st_size
            _refuse_larger(path, size, limit)
            data = file.read() if size else file.read(limit + 1)
    except OSError as error:
        raise ArctuiError(f"{path}: {error.strerror}") from error
    _refuse_larger(path, len(data), limit)
    return data


def read_if_present(path: Path) -> bytes | None:
    return read_bytes(path) if os.path.lexists(path) else None


def _refuse_larger(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise ArctuiError(f"{path}: larger than the limit of {limit // 2**20} MiB; cut it down to the part you need")


def _gunzip(data: bytes, path: Path, limit: int) -> bytes:
    import gzip  # noqa: PLC0415 - start-up
    import zlib  # noqa: PLC0415 - start-up

    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ArctuiError(f"{path}: damaged gzip file: {error}") from error
    _refuse_larger(path, len(data), limit)
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return text_of(read_bytes(path, limit), path, limit)


def text_of(data: bytes, path: Path, limit: int = MAX_BYTES) -> str:
    """A file's content, unzipped and with LF line ends."""
    if data.startswith(_GZIP_MAGIC):
        data = _gunzip(data, path, limit)
    # A `\0` in a string literal is printed raw, so a few NULs do not make a file binary.
    head = data[:4096]
    if head.count(0) * 16 > len(head):
        raise ArctuiError(f"{path}: not UTF-8 text (it is binary, or UTF-16); save it as UTF-8")
    text = decode(data)
    # A lone CR may sit inside a string literal, so it ends lines only where nothing else does.
    return text if "\n" in text else text.replace("\r", "\n")


def write_atomic(path: Path, content: str | bytes, *, sync: bool = True) -> None:
    """Replace a file so that a crash, a full disk or, with `sync`, a power cut leaves it whole, old or new."""
    real = Path(os.path.realpath(path))
    scratch = real.with_name(SCRATCH_PATTERN.replace("*", os.urandom(6).hex()))
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with open(scratch, "xb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(real.stat().st_mode))
            if sync:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(real)
    except OSError as error:
        raise ArctuiError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def is_among(out: Path, paths: Iterable[Path]) -> bool:
    """Whether writing to `out` would change one of them."""
    for path in paths:
        if path != STDIN and os.path.realpath(path) == os.path.realpath(out):
            return True
        # A hard link has a path of its own, and so has the file behind stdin.
        with suppress(OSError, ValueError):
            if os.path.samestat(os.fstat(sys.stdin.fileno()) if path == STDIN else path.stat(), out.stat()):
                return True
    return False


def refuse_foreign(path: Path, signature: str, kind: str) -> None:
    """Stop unless `path` is free, or holds a file that starts with `signature`."""
    try:
        if not path.exists():
            return
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(signature)) in (b"", signature.encode()):
                    return
    except OSError as error:
        raise ArctuiError(f"cannot write {path}: {error.strerror}") from error
    raise ArctuiError(f"{path} exists and is not an arctui {kind}; choose another name or remove it")


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Hold an exclusive lock on a folder, which leaves no file in it. Yields whether it was taken."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            taken = True
        except BlockingIOError:
            taken = False
        yield taken
    finally:
        os.close(descriptor)


def ancestors(path: Path) -> list[Path]:
    """The folder that holds a target, then each folder above it."""
    path = Path(os.path.abspath(path))
    return [path, *path.parents] if path.is_dir() else list(path.parents)
