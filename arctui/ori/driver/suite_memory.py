"""Running tests under valgrind. They are compiled into the runner's own process, so it is the compiler that is run."""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.engines.protocol import Options
from arctui.engines.runs import MemoryFault
from arctui.engines.suites import SOME_TEST, MemoryFindings
from arctui.machine.endings import Ending
from arctui.ori.driver.valgrind import OPTIONS, ValgrindReport, read_report
from arctui.support.files import decode
from arctui.support.job import Job
from arctui.support.process import run

_SECONDS = 120.0
_ERROR = re.compile(r"<error>.*?</error>", re.DOTALL)
# Code that was compiled in memory is in no object file, so its frames have only an address.
_COMPILED_FRAME = re.compile(r"</ip>\s*</frame>")


def watch_runner(valgrind: str, command: Sequence[str | Path], options: Options, job: Job) -> ValgrindReport:
    """What the tests' own code did. The compiler leaks too, and that is left out."""
    seconds = max(_SECONDS, options.timeout or 0)
    with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
        # The tests may run in a child, of a wrapper script or of the runner.
        reports = ["--trace-children=yes", f"--xml-file={folder.replace('%', '%%')}/%p.xml"]
        finished = run([valgrind, *OPTIONS, *reports, *command], timeout=seconds, job=job, env=options.env)
        documents = [decode(path.read_bytes()) for path in sorted(Path(folder).iterdir())]
    errors = [error for document in documents for error in _ERROR.findall(document) if _COMPILED_FRAME.search(error)]
    # No function of the tests has a symbol, and the `main` that valgrind names is the compiler's.
    faults = [replace(fault, at=None, made=None, freed=None) for fault in read_report("".join(errors), "").faults]
    if finished.stopped or finished.code not in (0, 1) or "<state>FINISHED</state>" not in "".join(documents):
        return ValgrindReport(
            faults, failure="valgrind did not see the tests to their end", interrupted=finished.interrupted
        )
    return ValgrindReport(faults)


class WatchedTests(Struct, frozen=True):
    labels: list[str]
    counts_leaks: bool
    """A test that panics leaves its blocks behind."""


def find_first_fault(
    batches: list[WatchedTests], watch: Callable[[list[str]], ValgrindReport], *, narrows_leaks: bool
) -> MemoryFindings:
    """Each run takes seconds, so only the first faulty test is looked for, by halving."""
    findings = MemoryFindings()
    for batch in filter(lambda batch: batch.labels, batches):
        report = watch(batch.labels)
        findings.unchecked = findings.unchecked or report.failure
        findings.interrupted |= report.interrupted
        faults = [fault for fault in report.faults if batch.counts_leaks or fault.kind is not Ending.LEAK]
        if not faults:
            continue
        is_leak = faults[0].kind is Ending.LEAK
        if is_leak and not narrows_leaks and len(batch.labels) > 1:
            findings.faults[SOME_TEST] = faults[0]
        else:
            label, fault = _narrowed(batch.labels, faults[0], watch)
            findings.faults[label] = fault
    return findings


def _narrowed(
    labels: list[str], fault: MemoryFault, watch: Callable[[list[str]], ValgrindReport]
) -> tuple[str, MemoryFault]:
    def seen_in(some: list[str]) -> MemoryFault | None:
        return next((found for found in watch(some).faults if found.kind is fault.kind), None)

    seen: MemoryFault | None = fault
    while len(labels) > 1:
        middle = len(labels) // 2
        seen = seen_in(labels[:middle])
        labels = labels[:middle] if seen else labels[middle:]
    seen = seen or seen_in(labels)
    return (labels[0], seen) if seen else (SOME_TEST, fault)
