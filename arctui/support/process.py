"""Child processes that are bounded in time, output and memory, and never outlive arctui."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from arctui.support.errors import ArctuiError
from arctui.support.files import MAX_BYTES
from arctui.support.job import Job
from arctui.support.memory import MemoryLimit

Stop = Literal["", "timeout", "output-limit", "memory-limit"]

# The guard leads the child's process group and waits on a pipe from arctui. The pipe
# closes however arctui ends, SIGKILL included, and the guard then kills the whole group.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")
_POLL_SECONDS = 0.025
_OUTSIDE_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Finished(Struct, frozen=True):
    code: int
    """Negative for death by a signal."""
    stdout: bytes
    stderr: bytes
    stopped: Stop
    seconds: float

    @property
    def interrupted(self) -> bool:
        """Whether a limit or someone else ended it. A wrapper script reports a signal as 128 and its number."""
        return bool(self.stopped) or -self.code in _OUTSIDE_SIGNALS or self.code - 128 in _OUTSIDE_SIGNALS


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
) -> Finished:
    """Run a command to its end or its limits. `env` overlays the environment; None unsets a name."""
    merged = {**os.environ, **(env or {}), "ORI_BLESS": None}
    started = time.monotonic()
    with subprocess.Popen(_GUARD, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0) as guard:
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={name: value for name, value in merged.items() if value is not None},
                cwd=cwd,
                process_group=guard.pid,
            )
        except OSError as error:
            raise ArctuiError(f"cannot run {command[0]}: {error.strerror}") from error
        memory = MemoryLimit(memory_mib, child.pid) if memory_mib else None
        with child:
            try:
                stdout, stderr, stopped = _collect(child, started + timeout, (output_limit, stdout_limit), memory, job)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(guard.pid, signal.SIGKILL)
                child.kill()
    return Finished(child.returncode, stdout, stderr, stopped, time.monotonic() - started)


def _collect(
    child: "subprocess.Popen[bytes]", deadline: float, limits: tuple[int, int], memory: MemoryLimit | None, job: Job
) -> tuple[bytes, bytes, Stop]:
    assert child.stdout and child.stderr
    outputs = bytearray(), bytearray()
    stopped: Stop = ""
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, outputs[0])
        selector.register(child.stderr, selectors.EVENT_READ, outputs[1])
        while not stopped:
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
            if sum(map(len, outputs)) > limits[0] or len(outputs[0]) > limits[1]:
                stopped = "output-limit"
            elif time.monotonic() > deadline:
                stopped = "timeout"
            elif memory and memory.is_exceeded():
                stopped = "memory-limit"
    return bytes(outputs[0]), bytes(outputs[1]), stopped
