"""Object lives from an `ORI_TRACE_RC` trace, which has only addresses."""

import re

from arctui.engines.runs import Trace
from arctui.machine.history import ALLOC, FAULT, FREE, MUTATE, RELEASE, RETAIN, FrozenHistory

_EVENT = re.compile(r"\[RC\] (\w+) +(0x\w+)(?: size=(\d+)| \S+ (?:rc=(-?\d{1,18})|(0x\w+)))")
_FATAL = re.compile(r"ori: (?:FATAL|ORI_RT_DEBUG)[^\n]*?(0x\w+)")
_UNFREED = re.compile(r"ptr=(0x\w+)[^\n]*\(unfreed\)")
TRACE_LINE = re.compile(r"\[RC\] [^\n]*\n?")


def read_trace(text: str, *, leaked: bool = False) -> Trace:
    """An address names a new object at each `alloc`, and follows its object through a `realloc`."""
    history = FrozenHistory([], [], [], [], [], [], [])
    labels, kinds, subjects, counts = history.labels, history.kinds, history.subjects, history.counts
    owners: dict[str, int] = {}
    held: list[int] = []
    for found in _EVENT.finditer(text):
        verb, address, size, count, moved_to = found.groups()
        subject = None if verb == "alloc" else owners.get(address)
        if subject is None:
            subject = owners[address] = len(labels)
            labels.append(f"{address} {size} bytes" if verb == "alloc" else f"{address}, allocated out of sight")
            held.append(1)
            kinds.append(ALLOC)
            subjects.append(subject)
            counts.append(1)
            if verb == "alloc":
                continue
        if not held[subject]:
            # `free` follows the release that reached zero. Anything else is a touch of freed memory.
            if verb == "free":
                continue
            kind = FAULT
        elif moved_to:
            kind, owners[moved_to] = MUTATE, owners.pop(address)
        else:
            held[subject] = max(0, int(count or 0))
            kind = RETAIN if verb == "inc" else RELEASE if held[subject] else FREE
        kinds.append(kind)
        subjects.append(subject)
        counts.append(held[subject])
    named = _FATAL.search(text) or (leaked and _UNFREED.search(text))
    culprit = owners.get(named[1]) if named else None
    if culprit is None and leaked:
        culprit = next((subject for subject, count in enumerate(held) if count), None)
    if culprit is not None:
        kinds.append(FAULT)
        subjects.append(culprit)
        counts.append(held[culprit])
    history.places = [-1] * len(kinds)
    return Trace(history, culprit=culprit)
