"""A crash of the compiler: what it said, and which function it was working on."""

import re
import signal

from arctui.engines.llvm_dump import LlvmDump, LlvmFunction
from arctui.engines.runs import STACK_OVERFLOW, Crash
from arctui.ori.driver.rust import first_panic
from arctui.ori.symbols import OriSymbols
from arctui.support.process import Finished

_NAMED = re.compile(r"in function '([^'\n]+)'")
_DECLINED = re.compile(r"declined for `([^`\n]+)`")
_OTHERWISE_NAMED = re.compile(r'(?m)^ptr @"?([^"\s]+)"?$')
_INSTRUCTION = re.compile(r"(?m)(?:^| \w+)  (\S.*)")
_RETURN_TYPE = re.compile(r"define (?:[a-z_]+ )*?(void|ptr|double|i\d+|[%{\[].*?) @")


def read_crash(finished: Finished, stderr: str, llvm: str | None = None) -> Crash | None:
    """None for an ordinary failure, or one that came from outside."""
    if finished.interrupted or not finished.code:
        return None
    if panic := first_panic(stderr):
        return Crash(panic.message, panic.site, panic.frame, _symbols_blamed(panic.message, llvm))
    if "has overflowed its stack" in stderr:
        return Crash(STACK_OVERFLOW)
    if finished.code < 0:
        last_words = stderr.strip().rpartition("\n")[2]
        is_from_llvm = last_words.startswith("LLVM ERROR") or "Assertion" in last_words
        return Crash(f"{killed_by(-finished.code)}\n{last_words}" if is_from_llvm else killed_by(-finished.code))
    return None


def killed_by(number: int) -> str:
    return f"killed by signal {number} ({signal.strsignal(number)})"


def _symbols_blamed(message: str, llvm: str | None) -> tuple[str, ...]:
    """The verifier names a function for some faults. For the rest it quotes instructions, which are looked up."""
    named = _NAMED.findall(message) or list(map(OriSymbols().symbol_of, _DECLINED.findall(message)))
    if not named and llvm:
        named = _holders(message, LlvmDump(llvm, OriSymbols()))
    return tuple(dict.fromkeys(named or _OTHERWISE_NAMED.findall(message)))


def _holders(message: str, dump: LlvmDump) -> list[str]:
    """Those that hold the most of the quoted instructions."""
    quoted = set(_INSTRUCTION.findall(message))
    scores = {}
    for function in dump.functions.values():
        held = quoted.intersection(line.strip() for line in dump.lines[function.line : function.end])
        scores[function.symbol] = sum(1 for text in held if not _is_proper_return(text, function, dump))
    best = max(scores.values(), default=0)
    return [symbol for symbol, score in scores.items() if best and score == best]


def _is_proper_return(instruction: str, function: LlvmFunction, dump: LlvmDump) -> bool:
    """Many functions have the same `ret`, and it is wrong only in those of another type."""
    declared = _RETURN_TYPE.match(dump.lines[function.line])
    return declared is not None and f"{instruction} ".startswith(f"ret {declared[1]} ")
