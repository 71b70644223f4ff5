"""Running a compiled program under valgrind, and reading its report."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from msgspec import Struct
from msgspec.structs import replace

from arctui.engines.runs import CodePlace, MemoryFault
from arctui.machine.endings import Ending
from arctui.ori.symbols import OriSymbols
from arctui.support.files import decode, read_if_present
from arctui.support.job import Job
from arctui.support.process import Finished, run
from arctui.support.text import plural

SLOWDOWN = 60
"""How many times as long as usual a program may take under valgrind."""
_OWN_MIB = 512
OPTIONS = (
    "--command-line-only=yes",
    "--tool=memcheck",
    "--quiet",
    "--xml=yes",
    "--leak-check=full",
    "--show-leak-kinds=definite",
    "--num-callers=40",
    # An overflow by a few fields would reach valgrind's own records past the usual 16 bytes.
    "--redzone-size=64",
    "--child-silent-after-fork=yes",
    # Start-up is nearly all of the cost, and these cut it by a third.
    "--read-inline-info=no",
    "--undef-value-errors=no",
    "--vgdb=no",
)
# A damaged heap may take valgrind down with it, and leave the document unclosed.
_RECORD = re.compile(r"<(error|fatal_signal)>.*?</\1>", re.DOTALL)
_ADDRESS = re.compile(r"^Address 0x\w+ is | (?:alloc|free)'d$")
_REWORDED = {"InvalidFree": "invalid free", "InvalidJump": "jump to an invalid address"}
"""Valgrind's own words for these speak of C++, or of the next line of its log."""
_SYMBOLS = OriSymbols()


class ValgrindReport(Struct, frozen=True):
    faults: list[MemoryFault] = []
    """Leaks come last."""
    overflowed_stack: bool = False
    failure: str = ""
    """Why it did not see the program to its end."""
    interrupted: bool = False


def find_valgrind(env: Mapping[str, str]) -> str | None:
    return shutil.which("valgrind", path=env.get("PATH"))


def check_memory(
    valgrind: str, command: list[str], env: Mapping[str, str | None], seconds: float, memory_mib: int, job: Job
) -> ValgrindReport:
    """The report is written beside the program."""
    xml = Path(f"{command[0]}.valgrind.xml")
    log = Path(f"{command[0]}.valgrind.log")
    for stale in (xml, log):
        stale.unlink(missing_ok=True)
    files = [option.replace("%", "%%") for option in (f"--xml-file={xml}", f"--log-file={log}")]
    finished = run(
        [valgrind, *OPTIONS, *files, *command],
        timeout=seconds,
        job=job,
        env={**env, "RUST_BACKTRACE": "0"},
        memory_mib=4 * memory_mib + _OWN_MIB,
    )
    document = decode(read_if_present(xml) or b"")
    said = decode(read_if_present(log) or b"")
    report = read_report(document, said)
    if "<state>FINISHED</state>" in document:
        return report
    return replace(report, failure=_failure(finished, said), interrupted=finished.interrupted)


def _failure(finished: Finished, log: str) -> str:
    if finished.stopped:
        return f"valgrind was stopped ({finished.stopped})"
    first_line = (log or decode(finished.stderr)).strip().partition("\n")[0]
    return f"valgrind failed: {first_line or f'it exited with {finished.code}'}"


def read_report(document: str, log: str) -> ValgrindReport:
    overflowed = "Stack overflow in thread" in log
    faults: list[MemoryFault] = []
    for found in _RECORD.finditer(document):
        try:
            record = ElementTree.fromstring(found[0])
        except ElementTree.ParseError:
            continue
        if record.tag == "error" and not (overflowed and "'s stack" in record.findtext("auxwhat", "")):
            faults += _error(record)
        elif record.findtext("signame") in ("SIGSEGV", "SIGBUS") and not overflowed and not faults:
            event = record.findtext("event", "Invalid access")
            faults.append(MemoryFault(Ending.CORRUPTION, _in_sentence(event), _place(record.find("stack"))))
    # Valgrind lists the smallest leak first.
    leaks = [fault for fault in reversed(faults) if fault.kind is Ending.LEAK]
    return ValgrindReport(_folded([fault for fault in faults if fault.kind is not Ending.LEAK]) + leaks, overflowed)


def _error(record: ElementTree.Element) -> list[MemoryFault]:
    kind = record.findtext("kind", "")
    what = _REWORDED.get(kind) or _in_sentence(record.findtext("what") or kind)
    at, *history = [_place(stack) for stack in record.findall("stack")] or [None]
    if kind == "Leak_DefinitelyLost":
        lost = plural(int(record.findtext("xwhat/leakedbytes", "0")), "byte")
        blocks = plural(int(record.findtext("xwhat/leakedblocks", "0")), "block")
        return [MemoryFault(Ending.LEAK, f"{lost} in {blocks} definitely lost", made=at)]
    if kind.startswith("Leak_"):
        return []
    address = record.findtext("auxwhat", "")
    if not history:
        return [MemoryFault(Ending.CORRUPTION, what, at, address=_in_sentence(address))]
    address_in_block = _ADDRESS.sub("", address)
    if not address.endswith(" free'd"):
        return [MemoryFault(Ending.CORRUPTION, what, at, made=history[0], address=address_in_block)]
    ending = Ending.DOUBLE_FREE if kind == "InvalidFree" else Ending.USE_AFTER_FREE
    made = history[1] if len(history) > 1 else None
    return [MemoryFault(ending, what, at, made=made, freed=history[0], address=address_in_block)]


def _in_sentence(text: str) -> str:
    return text[:1].lower() + text[1:]


def _place(stack: ElementTree.Element | None) -> CodePlace | None:
    """The innermost of the program's own functions or, where they were all inlined, the C `main`."""
    if stack is None:
        return None
    callee = None
    for frame in stack.findall("frame"):
        symbol = frame.findtext("fn")
        if symbol and (symbol == "main" or _SYMBOLS.demangle(symbol) != symbol):
            return CodePlace(_SYMBOLS.demangle(symbol), symbol, callee)
        callee = symbol
    return None


def _folded(faults: list[MemoryFault]) -> list[MemoryFault]:
    """One overflow is an error for each field that it touches."""
    alike: dict[MemoryFault, list[MemoryFault]] = {}
    for fault in faults:
        alike.setdefault(replace(fault, address=""), []).append(fault)
    return [replace(group[0], count=len(group)) for group in alike.values()]
