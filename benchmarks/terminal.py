"""A program in a private 200x50 tmux.

The screen is polled over one control-mode connection, so no process is spawned per sample.
Memory is the sum of VmHWM over the pane's live process tree, sampled every 20 ms (Linux).
"""

import os
import re
import shlex
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def process_tree(pid: int) -> list[int]:
    found = [pid]
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found += process_tree(int(child))
    return found


def high_water_kib(pid: int) -> int:
    with suppress(OSError):
        if match := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(match[1])
    return 0


class Terminal:
    """One command, held at a gate until Enter, in a tmux server of its own."""

    count = 0
    with_colour = False
    """A cursor that moves may change nothing but colours."""

    def __init__(self, command: list[str]) -> None:
        Terminal.count += 1
        script = f"echo gate; read _; {shlex.join(command)}; read _"
        server = f"arctui-benchmark-{os.getpid()}-{Terminal.count}"
        self.tmux = subprocess.Popen(
            [*f"tmux -L {server} -f {os.devnull} -u -C new-session -f no-output -x 200 -y 50 sh -c".split(), script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self.reply()
        self.pid = int(self.ask("display -p '#{pane_pid}'"))
        self.peak_kib = 0
        self.sampled = 0.0
        self.wait(lambda screen: "gate" in screen, 5)

    def reply(self) -> str:
        lines = None
        for line in self.tmux.stdout:
            if lines is None:
                lines = [] if line.startswith("%begin ") else None
            elif line.startswith(("%end ", "%error ")):
                return "".join(lines)
            else:
                lines.append(line)
        raise RuntimeError("tmux exited")

    def ask(self, command: str) -> str:
        print(command, file=self.tmux.stdin, flush=True)
        return self.reply()

    def screen(self) -> str:
        return self.ask("capture-pane -p -e" if self.with_colour else "capture-pane -p")

    def sample_memory(self) -> None:
        self.sampled = time.perf_counter()
        total = sum(map(high_water_kib, process_tree(self.pid)[1:]))
        self.peak_kib = max(self.peak_kib, total)

    def wait(self, done: Callable[[str], object], timeout: float) -> None:
        start = time.perf_counter()
        while not done(self.screen()):
            now = time.perf_counter()
            if now - start > timeout:
                raise TimeoutError
            if now - self.sampled > 0.02:
                self.sample_memory()
            time.sleep(0.001 if now - start < 1 else 0.01)

    def press(self, key: str, done: Callable[[str], object], timeout: float) -> float:
        start = time.perf_counter()
        self.ask(f"send-keys {key}")
        self.wait(done, timeout)
        return (time.perf_counter() - start) * 1000

    def settle(self, seconds: float) -> None:
        with suppress(TimeoutError):
            self.wait(lambda _: False, seconds)

    def close(self) -> None:
        for pid in process_tree(self.pid)[1:]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.tmux.communicate("kill-server\n")
