"""Object lives from an `ORI_TRACE_RC` trace, which has only addresses and, if it is verbose, backtraces."""

import re

from arctui.engines.runs import Trace
from arctui.machine.history import NO_ROW, FrozenHistory, HeapEvent, Site
from arctui.ori.driver.backtraces import events_of, has_backtraces, place_of

_EVENT = re.compile(r"\[RC\] (\w+) +(0x\w+)(?: size=(\d+)| \S+ (?:rc=(-?\d{1,18})|(0x\w+)))")
_FATAL = re.compile(r"ori: (?:FATAL|ORI_RT_DEBUG)[^\n]*?(0x\w+)")
_UNFREED = re.compile(r"ptr=(0x\w+)[^\n]*\(unfreed\)")
TRACE_LINE = re.compile(r"\[RC\] [^\n]*\n?")


class _TraceReader:
    """An address names a new object at each `alloc`, and follows its object through a `realloc`."""

    def __init__(self) -> None:
        self.history = FrozenHistory([], [], [], [], [], [], [])
        self.owners: dict[str, int] = {}
        self.held: list[int] = []

    def read(self, text: str) -> None:
        # A trace may have millions of events, so this loop looks nothing up that it can keep at hand.
        owners = self.owners
        held = self.held
        add_kind = self.history.kinds.append
        add_subject = self.history.subjects.append
        add_count = self.history.counts.append
        for found in _EVENT.finditer(text):
            verb, address, size, count, moved_to = found.groups()
            if verb == "alloc":
                self._allocate(address, f"{address} {size} bytes")
                continue
            subject = owners.get(address)
            if subject is None:
                subject = self._allocate(address, f"{address}, allocated out of sight")
            if not held[subject]:
                # `free` follows the release that reached zero. Anything else is a touch of freed memory.
                if verb == "free":
                    continue
                add_kind(HeapEvent.FAULT)
            elif moved_to:
                owners[moved_to] = owners.pop(address)
                add_kind(HeapEvent.MUTATE)
            else:
                held[subject] = max(0, int(count or 0))
                if verb == "inc":
                    add_kind(HeapEvent.RETAIN)
                else:
                    add_kind(HeapEvent.RELEASE if held[subject] else HeapEvent.FREE)
            add_subject(subject)
            add_count(held[subject])

    def read_verbose(self, text: str) -> None:
        history = self.history
        numbers: dict[Site, int] = {}
        for event, backtrace in events_of(text):
            self.read(event)
            place = place_of(backtrace)
            number = numbers.setdefault((place.function.replace("@", ""), NO_ROW), len(numbers)) if place else -1
            history.places += [number] * (len(history.kinds) - len(history.places))
        history.sites = list(numbers)

    def _allocate(self, address: str, label: str) -> int:
        subject = self.owners[address] = len(self.held)
        self.history.labels.append(label)
        self.held.append(1)
        self.record(HeapEvent.ALLOC, subject)
        return subject

    def record(self, kind: int, subject: int) -> None:
        history = self.history
        history.kinds.append(kind)
        history.subjects.append(subject)
        history.counts.append(self.held[subject])

    def culprit(self, text: str, leaked: bool) -> int | None:
        named = _FATAL.search(text)
        if not named and leaked:
            named = _UNFREED.search(text)
        if named and named[1] in self.owners:
            return self.owners[named[1]]
        if leaked:
            return next((subject for subject, count in enumerate(self.held) if count), None)
        return None


def read_trace(text: str, *, leaked: bool = False) -> Trace:
    reader = _TraceReader()
    if has_backtraces(text):
        reader.read_verbose(text)
    else:
        reader.read(text)
    culprit = reader.culprit(text, leaked)
    if culprit is not None:
        reader.record(HeapEvent.FAULT, culprit)
    history = reader.history
    history.places += [-1] * (len(history.kinds) - len(history.places))
    return Trace(history, culprit=culprit)
