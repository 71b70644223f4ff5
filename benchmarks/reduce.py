"""`arctui reduce` beside C-Vise and Shrink Ray: the tokens that each leaves, and the CPU time that it takes.

    python -m benchmarks.reduce --ori BINARY --shrinkray PATH --kept peers.json FILE... FILE:PLANT...

A FILE fails with BINARY, and a FILE:PLANT with that fault planted in the built-in engine. Each reducer gets one core.
The peers ask arctui's own probe, kept warm behind a local socket, so a try costs all three the same.
"""

import argparse
import json
import resource
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from arctui.engines.protocol import Options
from arctui.reduce.model import ReduceRequest
from arctui.reduce.reducer import support_for
from arctui.reduce.source_start import start_of
from arctui.support.files import decode
from arctui.support.job import Job
from arctui.targets.target import Target

CLIENT = """\
#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/{port}
echo "$PWD/case.ori" >&3
read -r answer <&3
[ "$answer" = yes ]
"""
STARVED_SECONDS = 0.5


def own_cpu():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def tree_cpu(pid):
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
    return total


class Referee(socketserver.TCPServer):
    """Answers a peer's tries, and keeps the one with the fewest tokens, whether or not the peer does."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Question)
        self.support = support_for(target)
        self.probe = start_of(ReduceRequest(target), self.support, Job()).probe
        self.best = target.path.read_text()
        self.answers = {}
        self.refunded = 0.0

    def holds(self, text):
        if text not in self.answers:
            self.answers[text] = self.tried(text)
            if self.answers[text]:
                self.best = min(self.best, text, key=self.support.count_tokens)
        return self.answers[text]

    def tried(self, text):
        """A try that may have timed out only because the machine was busy is made again, at no charge."""
        for _ in range(3):
            started, spent = time.monotonic(), own_cpu()
            holds = False
            with suppress(Exception):
                holds = self.probe.shown_by(text, Job()) is not None
            wall, spent = time.monotonic() - started, own_cpu() - spent
            if holds or wall < STARVED_SECONDS or spent > wall / 8:
                break
            self.refunded += spent
        return holds


class Question(socketserver.StreamRequestHandler):
    def handle(self):
        # A peer may give a try up, and remove its folder.
        with suppress(OSError):
            text = decode(Path(self.rfile.readline().decode().strip()).read_bytes())
            self.wfile.write(b"yes\n" if self.server.holds(text) else b"no\n")


def run_peer(command, target, cap):
    with Referee(target) as referee, tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "test.sh")
        script.write_text(CLIENT.format(port=referee.server_address[1]))
        script.chmod(0o755)
        Path(folder, "case.ori").write_text(referee.best)
        threading.Thread(target=referee.serve_forever, daemon=True).start()
        # This thread only watches, so its own time is taken off.
        started = own_cpu() - time.thread_time()
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        peer = psutil.Popen([*command, str(script), "case.ori"], cwd=folder, **quiet)
        seconds = 0
        while seconds < cap and peer.poll() is None:
            time.sleep(0.5)
            seconds = own_cpu() - time.thread_time() - started - referee.refunded + tree_cpu(peer.pid)
        is_capped = peer.poll() is None
        for process in [*peer.children(recursive=True), peer] if is_capped else ():
            with suppress(psutil.Error):
                process.kill()
        status = peer.wait()
        referee.shutdown()
        if status and not is_capped:
            sys.exit(f"{command[0]} ended with status {status} on {target.path}")
        return {
            "tokens": referee.support.count_tokens(referee.best),
            "seconds": round(seconds, 1),
            "tries": len(referee.answers),
            "capped": is_capped,
            "confirmed": referee.probe.without_shortcuts.shown_by(referee.best, Job()) is not None,
            "text": referee.best,
        }


def run_arctui(target):
    options = target.options
    engine = ["--engine", "builtin", "--plant", options.plant] if options.plant else ["--ori", options.ori]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "arctui", "reduce", target.path, "-o", f"{folder}/out.ori", "-j1", "--json"]
        started = own_cpu()
        found = json.loads(subprocess.run([*command, *engine], capture_output=True, check=True).stdout)
    return {
        "tokens": found["after"]["tokens"],
        "seconds": round(own_cpu() - started, 1),
        "tries": found["attempts"],
        "before": found["before"],
    }


def cell(result):
    marks = "*" * result.get("capped", False) + "!" * (not result.get("confirmed", True))
    return f"{result['tokens']:,}{marks} | {result['seconds']:.1f} | {result['tries']:,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", metavar="FILE[:PLANT]")
    parser.add_argument("--ori")
    parser.add_argument("--cvise", default="cvise")
    parser.add_argument("--shrinkray", default="shrinkray")
    parser.add_argument("--cap", type=float, default=60, help="CPU seconds for one run of a peer")
    parser.add_argument("--kept", type=Path, help="holds the peers' results, so that each is measured once")
    parser.add_argument("--peers-only", action="store_true")
    given = parser.parse_args()
    peers = {
        "C-Vise": [given.cvise, "--not-c", "-n", "1", "--timeout", "300"],
        "Shrink Ray": [
            given.shrinkray,
            "--parallelism=1",
            "--ui=basic",
            "--formatter=none",
            "--no-history",
            "--timeout=300",
        ],
    }
    kept = json.loads(given.kept.read_text()) if given.kept and given.kept.exists() else {}
    rows = []
    print(f"Tokens, CPU seconds and tries for arctui, {', '.join(peers)}. * hit the cap; ! lost the failure.")
    for case in given.cases:
        file, _, plant = case.partition(":")
        target = Target(Path(file), Options(engine="builtin", plant=plant) if plant else Options(ori=given.ori))
        results = kept.setdefault(case, {})
        for name in [name for name in peers if name not in results]:
            results[name] = run_peer(peers[name], target, given.cap)
            if given.kept:
                given.kept.write_text(json.dumps(kept, indent=1))
        if not given.peers_only:
            rows.append([run_arctui(target), *(results[name] for name in peers)])
            before = rows[-1][0]["before"]
            cells = " | ".join(map(cell, rows[-1]))
            print(f"| {Path(case).name} | {before['lines']} | {before['tokens']} | {cells} |", flush=True)
    keys = ("tokens", "seconds", "tries")
    totals = [{key: sum(each[key] for each in column) for key in keys} for column in zip(*rows, strict=True)]
    print(f"| In all | | | {' | '.join(map(cell, totals))} |")


if __name__ == "__main__":
    main()
