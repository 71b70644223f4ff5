"""What one binary was seen to do, and where that is kept."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct
from platformdirs import user_cache_path

from arctui.support.errors import ArctuiError
from arctui.support.files import locked, write_atomic
from arctui.support.job import Job
from arctui.support.stamps import stamp

_POLL_SECONDS = 0.02


class MainValue(StrEnum):
    """What becomes of the value of an `int` `@main`."""

    EXIT_CODE = "exit-code"
    PRINTED = "printed"
    """As the last line, and the exit code is 0."""
    UNKNOWN = "unknown"


class Conventions(Struct, frozen=True):
    """How a program ends on one back end."""

    main_value: MainValue = MainValue.UNKNOWN
    panic_code: int | None = None
    """Negative for a signal. None if no panic could be run."""
    panic_is_read: bool = False
    """Whether arctui knows the words in which a panic is told."""


class Abilities(Struct, frozen=True, kw_only=True):
    interpreter: Conventions = Conventions()
    compiled: Conventions = Conventions()
    build_failure: str = ""
    """Why the probes did not build. What they would have shown is then unknown."""
    arc_dump: bool = False
    burden_dump: bool = False
    checkpoint_trace: bool = False
    llvm_variable: str | None = None
    """The variable that makes a build print its LLVM IR."""
    audit: bool = False
    rc_trace: bool = False
    leak_check: bool = False
    optimisation_levels: tuple[str, ...] = ()
    heeds_levels: bool = False


@cache
def _own_code() -> str:
    """Another arctui may ask other questions, or read the answers otherwise."""
    return ascii(stamp([Path(__file__).parent], (".py",)))


class AbilityCache:
    """One file for each binary. Any trouble with it only means that the binary is probed again."""

    def __init__(self, binary: Path, runtimes: list[Path]) -> None:
        self._folder = user_cache_path("arctui") / "binaries" / sha256(bytes(binary)).hexdigest()[:32]
        self._file = self._folder / "abilities.json"
        self._identity = [binary, *runtimes]

    def identity(self) -> str:
        return sha256(ascii((stamp(self._identity), _own_code())).encode()).hexdigest()

    def get(self, identity: str) -> Abilities | None:
        try:
            known, abilities = msgspec.json.decode(self._file.read_bytes(), type=tuple[str, Abilities])
        except (OSError, msgspec.MsgspecError, UnicodeError):
            return None
        return abilities if known == identity else None

    def put(self, identity: str, abilities: Abilities) -> None:
        with suppress(ArctuiError):
            write_atomic(self._file, msgspec.json.encode((identity, abilities)), sync=False)

    @contextmanager
    def turn(self, job: Job) -> Iterator[None]:
        """So that workers that start together probe once between them."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        if not os.access(self._folder, os.R_OK):
            yield
            return
        while True:
            with locked(self._folder, wait=False) as taken:
                if taken:
                    yield
                    return
            job.check()
            time.sleep(_POLL_SECONDS)
