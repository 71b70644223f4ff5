"""Time a terminal program in a private 200x50 tmux: first paint, key-to-paint, peak memory.

    tui_time.py --ready 'bb0:' [--runs 5] [--keys Down,NPage] [--presses 30] -- COMMAND...

First paint runs from releasing a waiting shell until --ready (a regex) matches the screen.
A key is painted when the screen matches --painted or, without it, differs from before.
The screen is polled over one control-mode connection, so no process is spawned per sample.
Memory is the sum of VmHWM over the pane's live process tree, sampled every 20 ms (Linux);
it can miss a child that lives for less than that. Prints one line of JSON.
"""

import argparse
import json
import os
import re
import shlex
import signal
import statistics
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


class Pane:
    """One command, held at a gate until Enter, in a tmux server of its own."""

    count = 0

    def __init__(self, command: list[str]) -> None:
        Pane.count += 1
        script = f"echo gate; read _; {shlex.join(command)}; read _"
        self.tmux = subprocess.Popen(
            [
                "tmux",
                "-L",
                f"tui-time-{os.getpid()}-{Pane.count}",
                "-f",
                os.devnull,
                "-u",
                "-C",
                "new-session",
                "-f",
                "no-output",
                "-x",
                "200",
                "-y",
                "50",
                "sh",
                "-c",
                script,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self.reply()
        self.pid = int(self.ask("display -p '#{pane_pid}'"))
        self.peak_kib, self.sampled = 0, 0.0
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
        return self.ask("capture-pane -p")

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ready", required=True, help="regex that marks the first useful screen")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--timeout", type=float, default=30)
    parser.add_argument("--settle", type=float, default=0.15, help="seconds idle after each paint")
    parser.add_argument("--setup", default="", help="untimed keys sent after first paint")
    parser.add_argument("--keys", default="", help="comma-separated tmux key names to time")
    parser.add_argument("--presses", type=int, default=30)
    parser.add_argument("--painted", help="regex that marks a key as painted")
    parser.add_argument("--show", action="store_true", help="print the last screen")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()

    paints, peak, keys, result = [], 0, {}, {}
    for _ in range(args.runs):
        pane = Pane(args.command)
        try:
            paints.append(pane.press("Enter", re.compile(args.ready).search, args.timeout))
            pane.settle(args.settle)
            if args.setup:
                pane.ask(f"send-keys {args.setup}")
                pane.settle(args.settle)
            for key in filter(None, args.keys.split(",")):
                for _ in range(args.presses):
                    done = re.compile(args.painted).search if args.painted else pane.screen().__ne__
                    elapsed = pane.press(key, done, args.timeout)
                    keys.setdefault(key, []).append(elapsed)
                    pane.settle(args.settle)
        except TimeoutError:
            result["timed_out_s"] = args.timeout
            break
        finally:
            pane.sample_memory()
            peak = max(peak, pane.peak_kib)
            if args.show:
                print(pane.screen())
            pane.close()

    if paints:
        result["first_paint_ms"] = round(statistics.median(paints), 1)
        result["range_ms"] = [round(min(paints)), round(max(paints))]
    result["peak_mib"] = round(peak / 1024, 1)
    for key, times in keys.items():
        times.sort()
        result[key] = {"p50": round(statistics.median(times), 1), "p95": round(times[int(len(times) * 0.95)], 1)}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
