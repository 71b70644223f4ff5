"""What `ORI_RT_DEBUG` reports, held against the RC trace of the same run."""

import re

from msgspec import Struct

from arctui.engines.runs import CodePlace, MemoryFault
from arctui.machine.endings import Ending
from arctui.ori.driver.backtraces import events_of, place_of

# The lines that only warn, of an empty list or an index, have no address.
_REPORT = re.compile(
    r"^ori: ORI_RT_DEBUG \S+ ((\w+) on (0x\w+): (?:implausible refcount (-?\d{1,20}))?.*)", re.MULTILINE
)
_EVENT = re.compile(r"\[RC\] (\w+) +(0x\w+)(?: \S+ (0x\w+))?(?:.* rc=(-?\d{1,20}))?")
_FREE = "ori_rc_free"
_IMMORTAL = 2**63 - 1


class _Report(Struct, frozen=True):
    text: str
    operation: str
    address: str
    count: int | None
    """What the block's header held, if that is the complaint."""


class _Block(Struct):
    """The last one that the trace shows at an address."""

    count: int = 1
    made: CodePlace | None = None
    freed: CodePlace | None = None
    is_freed: bool = False


def is_false_alarm(stderr: str) -> bool:
    """The checks also stop right programs: at a million references and, in older runtimes, at a reused address."""
    report = _report_in(stderr)
    if not report:
        return False
    if report.count == _IMMORTAL:
        return True
    block = _block_at(report.address, stderr)
    if not block or block.is_freed:
        return False
    if report.count is not None:
        return report.count == block.count > 0
    return block.count > 0 or report.operation == _FREE


def reported_fault(stderr: str) -> MemoryFault | None:
    report = _report_in(stderr)
    if not report:
        return None
    block = _block_at(report.address, stderr)
    if not block:
        return MemoryFault(Ending.CORRUPTION if report.count is not None else _misuse(report), report.text)
    kind = _misuse(report) if block.is_freed or block.count <= 0 else Ending.CORRUPTION
    return MemoryFault(kind, report.text, made=block.made, freed=block.freed)


def _misuse(report: _Report) -> Ending:
    """Of a dead block. The runtime calls a second release a use."""
    releases = {"dec", "free", "drop"}.intersection(report.operation.split("_"))
    return Ending.DOUBLE_FREE if releases else Ending.USE_AFTER_FREE


def _report_in(stderr: str) -> _Report | None:
    start = stderr.find("ori: ORI_RT_DEBUG")
    found = _REPORT.search(stderr, start) if start >= 0 else None
    return _Report(found[1], found[2], found[3], int(found[4]) if found[4] else None) if found else None


def _block_at(address: str, trace: str) -> _Block | None:
    blocks: dict[str, _Block] = {}
    for event, backtrace in events_of(trace):
        found = _EVENT.match(event)
        if not found:
            continue
        verb, at, moved_to, count = found.groups()
        if verb == "alloc":
            blocks[at] = _Block(made=place_of(backtrace))
            continue
        block = blocks.setdefault(at, _Block())
        if moved_to:
            blocks[moved_to] = _Block(block.count, block.made)
        if count:
            block.count = int(count)
        else:
            block.is_freed = True
            block.freed = place_of(backtrace)
    return blocks.get(address)
