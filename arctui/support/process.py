"""Child processes that are bounded in time, output and memory, and never outlive arctui."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import IO

from msgspec import Struct

from arctui.support.errors import ArctuiError
from arctui.support.files import MAX_BYTES
from arctui.support.job import Job
from arctui.support.memory import MemoryLimit

# The guard leads the child's process group and waits on a pipe from arctui. The pipe
# closes however arctui ends, SIGKILL included, and the guard then kills the whole group.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")
_POLL_SECONDS = 0.025
_OUTSIDE_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Stop(StrEnum):
    """Why arctui ended a child."""

    TIMEOUT = "timeout"
    OUTPUT_LIMIT = "output-limit"
    MEMORY_LIMIT = "memory-limit"


class Finished(Struct, frozen=True):
    code: int
    """Negative for death by a signal."""
    stdout: bytes
    stderr: bytes
    stopped: Stop | None
    seconds: float

    @property
    def interrupted(self) -> bool:
        """Whether a limit or someone else ended it. A wrapper script reports a signal as 128 and its number."""
        return self.stopped is not None or -self.code in _OUTSIDE_SIGNALS or self.code - 128 in _OUTSIDE_SIGNALS


def run(
    command: Sequence[str | Path],
    *,
    timeout: float,
    job: Job,
    env: Mapping[str, str | None] | None = None,
    cwd: Path | None = None,
    output_limit: int = MAX_BYTES,
    stdout_limit: int = MAX_BYTES,
    memory_mib: int | None = None,
    stdin: IO[bytes] | None = None,
) -> Finished:
    """Run a command to its end or its limits. `env` overlays the environment; None unsets a name."""
    merged = {**os.environ, **(env or {}), "ORI_BLESS": None}
    started = time.monotonic()
    with subprocess.Popen(_GUARD, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0) as guard:
        try:
            child = subprocess.Popen(
                command,
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={name: value for name, value in merged.items() if value is not None},
                cwd=cwd,
                process_group=guard.pid,
            )
        except OSError as error:
            raise ArctuiError(f"cannot run {command[0]}: {error.strerror}") from error
        memory = MemoryLimit(memory_mib, child.pid) if memory_mib else None
        limits = _Limits(started + timeout, output_limit, stdout_limit, memory)
        with child:
            try:
                stdout, stderr, stopped = _collect(child, limits, job)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(guard.pid, signal.SIGKILL)
                child.kill()
    return Finished(child.returncode, stdout, stderr, stopped, time.monotonic() - started)


class _Limits(Struct, frozen=True):
    deadline: float
    output_bytes: int
    stdout_bytes: int
    memory: MemoryLimit | None

    def exceeded(self, stdout: bytearray, stderr: bytearray) -> Stop | None:
        if len(stdout) + len(stderr) > self.output_bytes or len(stdout) > self.stdout_bytes:
            return Stop.OUTPUT_LIMIT
        if time.monotonic() > self.deadline:
            return Stop.TIMEOUT
        if self.memory and self.memory.is_exceeded():
            return Stop.MEMORY_LIMIT
        return None


def _collect(child: "subprocess.Popen[bytes]", limits: _Limits, job: Job) -> tuple[bytes, bytes, Stop | None]:
    assert child.stdout and child.stderr
    stdout = bytearray()
    stderr = bytearray()
    stopped = None
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, stdout)
        selector.register(child.stderr, selectors.EVENT_READ, stderr)
        while stopped is None:
            job.check()
            exited = child.poll() is not None
            if selector.get_map():
                ready = selector.select(0 if exited else _POLL_SECONDS)
            else:
                ready = []
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
            # A grandchild may hold the pipes open, so the end is the child's exit and not their closing.
            if exited and not ready:
                break
            for key, _ in ready:
                if chunk := os.read(key.fd, 2**20):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            stopped = limits.exceeded(stdout, stderr)
    return bytes(stdout), bytes(stderr), stopped
