"""A debug build of today's runtime, driven by a list of `VERB ADDRESS SYMBOL...` with the innermost symbol first."""

import os


def backtrace(operation, symbols):
    frames = ["ori_rt::rc::debug::rc_trace_verbose_backtrace", operation, *symbols, "main", "_start"]
    lines = [f"{number:4}: {frame}\n" for number, frame in enumerate(frames)]
    lines.insert(1, "             at ./compiler/ori_rt/src/rc/debug.rs:140:25\n")
    return "".join(lines) + "\n"


class Stopped(Exception):
    pass


class Heap:
    def __init__(self, forgets_reused):
        """An older runtime keeps an address among the freed ones when it is allocated again."""
        self.forgets_reused = forgets_reused
        self.counts = {}
        self.freed = set()
        self.live = 0
        self.said = ""

    def trace(self, verb, text, symbols):
        mode = os.environ.get("ORI_TRACE_RC")
        if mode in ("1", "verbose"):
            self.said += f"[RC] {verb:<7} {text} (live={self.live})\n"
        if mode == "verbose":
            self.said += backtrace(f"ori_rc_{verb}", symbols)

    def check(self, failed, verb, address, complaint):
        if failed and os.environ.get("ORI_RT_DEBUG") == "1":
            self.said += f"ori: ORI_RT_DEBUG — ori_rc_{verb} on {address}: {complaint}\n"
            raise Stopped

    def do(self, verb, address, *symbols):
        if verb == "alloc":
            self.counts[address] = 1
            self.live += 1
            if self.forgets_reused:
                self.freed.discard(address)
            self.trace(verb, f"{address} size=40 align=8 → rc=1", symbols)
        elif verb == "free":
            self.check(address in self.freed, verb, address, "double-free detected")
            self.freed.add(address)
            self.live -= 1
            self.trace(verb, f"{address} size=40 align=8", symbols)
        else:
            self.count(verb, address, symbols)

    def count(self, verb, address, symbols):
        count = self.counts[address]
        implausible = f"implausible refcount {count} (expected 1..999999, likely use-after-free or corruption)"
        self.check(not 0 < count < 1_000_000, verb, address, implausible)
        self.check(address in self.freed, verb, address, "pointer was already freed (use-after-free)")
        count = self.counts[address] = count + (1 if verb == "inc" else -1)
        self.trace(verb, f"{address} → rc={count or '0 FREE'}", symbols)
        if not count:
            self.do("free", address, "_ori_drop$3", *symbols)


def run_heap(steps, *, forgets_reused):
    heap = Heap(forgets_reused)
    try:
        for step in steps:
            heap.do(*step.split())
    except Stopped:
        return {"stderr": heap.said, "code": 134}
    if heap.live and os.environ.get("ORI_CHECK_LEAKS") == "1":
        return {"stderr": f"{heap.said}ori: {heap.live} RC allocation(s) not freed (memory leak)\n", "code": 2}
    return {"stderr": heap.said}
