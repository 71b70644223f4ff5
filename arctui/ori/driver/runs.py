"""Reading how the real interpreter, a compiled program, the audit and `ori test` ended."""

import re
import signal
from hashlib import sha256

from arctui.engines.runs import Audit, AuditFinding, Run, TestResult
from arctui.support.memory import over_limit
from arctui.support.process import Finished
from arctui.support.text import shortened, strip_colour

_KEPT_CHARACTERS = 2**20
# Exit codes 1 and 2 are also what @main may return, so stderr decides.
_ENDINGS = [
    (re.compile(pattern, re.MULTILINE), ending)
    for pattern, ending in (
        (r"^ori: (?:FATAL|ORI_RT_DEBUG).*(?:already-freed|double-free).*|^.*double free.*", "double-free"),
        (r"^ori: ORI_RT_DEBUG.*use-after-free.*", "use-after-free"),
        (r"^ori: FATAL.*|^(?:free|malloc|realloc|munmap_chunk)\(\): .*", "corruption"),
        (r"^ori: \d+ RC allocation.*not freed.*", "leak"),
        (r"^ori panic:.*|^error\[E6\d+\]:.*", "panicked"),
        (r"^error\[E\d+\]:.*", "compile-error"),
        (r"^thread '.*' (?:panicked|has overflowed).*", "crashed"),
    )
]
_AUDIT_FINDING = re.compile(r"^codegen audit: (error|warning|note): \[([^\]\n]*)\] (.*)", re.MULTILINE)
_TEST_LINE = re.compile(r"^ *(PASS|FAIL|SKIP|LLVM COMPILE FAIL): (\S+)(?: - (.*))?", re.MULTILINE)
_STATUSES = {"PASS": "pass", "FAIL": "fail", "SKIP": "skip", "LLVM COMPILE FAIL": "blocked"}


def read_run(finished: Finished, stderr: str, memory_mib: int) -> Run:
    stdout, stderr = finished.stdout.decode(errors="backslashreplace"), strip_colour(stderr)
    if (dropped := len(stderr) - _KEPT_CHARACTERS) > 0:
        stderr = f"… {dropped:,} earlier characters\n{stderr[dropped:]}"
    run = Run("returned", finished.code, stdout, stderr, seconds=finished.seconds, interrupted=finished.interrupted)
    if len(stdout.encode()) != len(finished.stdout):
        run.digest = sha256(finished.stdout).hexdigest()
    if finished.stopped:
        run.exit_code, run.stdout = None, shortened(stdout, _KEPT_CHARACTERS)
        run.ending = "timeout" if finished.stopped == "timeout" else "limit"
        reasons = {
            "timeout": "it ran past the time limit; raise --timeout if it needs more",
            "output-limit": "it printed more than 16 MiB",
            "memory-limit": over_limit(memory_mib),
        }
        run.message = reasons[finished.stopped]
    elif finished.code:
        said = ((found[0], ending) for pattern, ending in _ENDINGS if (found := pattern.search(run.stderr)))
        run.message, run.ending = next(said, ("", "returned"))
        if finished.code < 0:
            run.exit_code = 128 - finished.code
            if run.ending in ("returned", "panicked"):
                run.ending = "corruption" if -finished.code in (signal.SIGSEGV, signal.SIGBUS) else "crashed"
                run.message = f"killed by signal {-finished.code} ({signal.strsignal(-finished.code)})"
    return run


def read_audit(stderr: str) -> Audit:
    """A clean audit prints no summary, so the stats line is the only proof that it ran."""
    stderr = strip_colour(stderr[stderr.rfind("=== END LLVM IR") + 1 :])
    if findings := [AuditFinding(*parts) for parts in _AUDIT_FINDING.findall(stderr)]:
        return Audit("findings", findings)
    if "codegen stats: json:" in stderr:
        return Audit("clean")
    return Audit("could-not-run", reason="the build printed no audit")


def read_tests(run: Run, declared: list[str]) -> dict[str, TestResult]:
    """When a whole file fails to compile, the runner names no test, or fails them all for that reason."""
    results = {
        name: TestResult(_STATUSES[word], text) for word, name, text in _TEST_LINE.findall(strip_colour(run.stdout))
    }
    error = re.search(r"^ *ERROR: (.*)", run.stdout, re.MULTILINE)
    blocked = TestResult("blocked", error[1] if error else run.message or "the runner did not report it")
    if error:
        results = {name: blocked for name, result in results.items() if result.status == "fail"} | {
            name: result for name, result in results.items() if result.status != "fail"
        }
    return {name: results.get(name, blocked) for name in dict.fromkeys([*declared, *results])}
