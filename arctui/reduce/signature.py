"""What "the same failure" means: a short text that shrinking a program leaves alone, and that another bug changes.

A signature holds nothing that the program chose: no name, number, literal or path. Nothing here compiles or runs.
"""

import re

from arctui.analysis.findings import Finding, FindingKind
from arctui.blame.judge import Blamed, Judgement
from arctui.captures.model import DiagnosticCode, Program
from arctui.dual.model import DualRun
from arctui.dual.suite_verdict import TestPair, TestVerdict, worst_first
from arctui.dual.verdict import DualVerdict, first_difference
from arctui.engines.runs import AuditSeverity, Crash, MemoryFault, Run
from arctui.engines.suites import TestResult
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.types import UNTYPED, TypeKind
from arctui.machine.endings import Ending

_LONGEST_MESSAGE = 120
_HANGS = "does not end"
_LOGGED = "logged: "
_QUOTED = re.compile(r"""(?<!\w)(?:'[^'\n]*'|"(?:[^"\\\n]|\\.)*"|`[^`\n]*`)""")
_NAME = re.compile(r"[%@][\w.$]+")
_NUMBER = re.compile(r"(?<![\w.])-?(?:0x[0-9a-fA-F]+|\d+(?:\.\d+)?)\b")
_DIGITS = re.compile(r"-?\d+(?:\.\d+)?")
_LOG_FIELDS = re.compile(r" \w+=.*")
_LOGGED_METHOD = re.compile(r" method=(\w+)")
_SIGNAL = re.compile(r"killed by signal \d+ \(([^)]*)\)")
_RUNTIME_PANIC = re.compile(r"overflow|(?:division|modulo|remainder) by zero|out of bounds|unwrap|assertion")
_THROUGH = re.compile(r"\(through (\w+)\)")


def signatures_of(judgement: Judgement | None, run: DualRun | None = None) -> list[str]:
    """Every failure that the results show, each once, the one to report first. Empty if there is none."""
    found = [of_finding(blamed) for blamed in judgement.faults] if judgement else []
    if run:
        ran = [of_main(run), *(of_test(run, pair) for pair in worst_first(run.results.tests)), of_audit(run)]
        # What the checker finds is the cause of what a run then does, unless the compiler never got to the end.
        crashes = [signature for signature in ran if signature and signature.startswith(DualVerdict.COMPILER_CRASH)]
        found = [*crashes, *found, *filter(None, ran)]
    return list(dict.fromkeys(found))


def cause_of(signature: str) -> str:
    """What the build logged, where that is part of the signature: one gap in a compiler has many symptoms."""
    _, is_logged, event = signature.partition(f"; {_LOGGED}")
    return _LOGGED + event if is_logged else signature


def is_a_hang(signature: str) -> bool:
    return _HANGS in signature


# The checker's faults


def of_finding(blamed: Blamed) -> str:
    function = blamed.listing.function if blamed.listing else None
    return f"{blamed.finding.kind} in {blamed.phase}: {_shape_of(blamed.finding, function)}"


def _shape_of(finding: Finding, function: Function | None) -> str:
    """What a fault is about, whichever pass made it."""
    if term := finding.term:
        return f"{term.dimension} is inferred as {term.inferred} and realized as {term.realized}"
    instr = function.instr_at(finding.row) if function else None
    if not function or not instr or finding.kind is FindingKind.STRUCTURE:
        return _normalised(re.sub(r"\bbb\d+", "a block", finding.message))
    shape = _instruction(instr, function)
    return shape if finding.var is None else f"{_value(function.type_of(finding.var).kind)} at {shape}"


def _instruction(instr: ops.Instr, function: Function) -> str:
    """A call is the same with an unwind edge and without, since code elsewhere decides which it gets."""
    if isinstance(instr, ops.DirectCall):
        receiver = function.type_of(instr.args[0]) if instr.args else UNTYPED
        is_builtin = function.dialect.builtin_effect(instr.callee.name, receiver) is not None
        return f"a call of @{instr.callee}" if is_builtin else "a call"
    if isinstance(instr, ops.IndirectCall):
        return "a call of a closure"
    return instr.mnemonic


def _value(kind: TypeKind) -> str:
    return "named type" if kind is TypeKind.NAMED else str(kind)


# What a dual run shows


def of_main(run: DualRun) -> str | None:
    """Of the build, and of the two runs of `@main`."""
    results = run.results
    if results.crash:
        interpreter_crashed = results.interpreter is not None and results.interpreter.crash is not None
        if interpreter_crashed:
            return f"{DualVerdict.COMPILER_CRASH}: in the interpreter, {_crash(results.crash.message)}"
        return of_crash(results.crash, run.program)
    interpreter, aot = results.interpreter, results.aot
    if results.has_only_tests or not interpreter or not aot:
        return None
    if run.main.verdict is DualVerdict.MEMORY_FAULT:
        fault = _memory_fault(aot.faults[0]) if aot.faults else str(aot.ending)
        # Code that a build leaves out can damage memory, but a leak needs no such excuse.
        signature = f"{DualVerdict.MEMORY_FAULT}: {fault}"
        return signature if aot.ending is Ending.LEAK else _with_log(signature, run.program)
    if run.main.verdict is DualVerdict.MISMATCH:
        return _with_log(f"{DualVerdict.MISMATCH}: {_difference(interpreter, aot)}", run.program)
    return None


def of_crash(crash: Crash, program: Program) -> str:
    """Of a build."""
    return _with_log(f"{DualVerdict.COMPILER_CRASH}: {_crash(crash.message)}", program)


def of_test(run: DualRun, pair: TestPair) -> str | None:
    interpreter, llvm = pair.interpreter, pair.llvm
    if pair.verdict is TestVerdict.COMPILER_CRASH:
        where, crashed = ("in the interpreter, ", interpreter) if interpreter.in_compiler else ("", llvm)
        return f"{DualVerdict.COMPILER_CRASH}: {where}{_crash(crashed.message)}"
    if pair.verdict is TestVerdict.MEMORY_FAULT:
        through = _THROUGH.search(llvm.message)
        return f"{DualVerdict.MEMORY_FAULT}: {llvm.ending} in a test" + (f", through {through[1]}" if through else "")
    if pair.verdict is not TestVerdict.MISMATCH:
        return None
    if interpreter.status is llvm.status and not pair.messages_differ:
        difference = f"in a test, {_output_difference(interpreter.output or '', llvm.output or '')}"
    else:
        difference = f"a test gives {_test_ending(interpreter)} in the interpreter and {_test_ending(llvm)} compiled"
    return _with_log(f"{DualVerdict.MISMATCH}: {difference}", run.program)


def of_audit(run: DualRun) -> str | None:
    findings = run.results.audit.findings if run.results.audit else []
    errors = (finding.text for finding in findings if finding.severity is AuditSeverity.ERROR)
    return next((f"audit: {_normalised(text)}" for text in errors), None)


def _memory_fault(fault: MemoryFault) -> str:
    """The runtime's functions are named, and the program's are not."""
    what = "leak" if fault.kind is Ending.LEAK else f"{fault.kind}, {_normalised(fault.text.partition(' of size')[0])}"
    places = {"in": fault.at, "made by": fault.made, "freed by": fault.freed}
    return ", ".join([what, *(f"{how} {place.callee}" for how, place in places.items() if place and place.callee)])


def _difference(interpreter: Run, aot: Run) -> str:
    ending = aot.plain_ending or aot.ending
    if ending is Ending.LEAK:
        # The runtime's own check fires only once the program has returned.
        ending = Ending.RETURNED
    if interpreter.ending is not ending:
        compiled = _ending(ending, aot.message if ending is aot.ending else "")
        return f"the interpreter {_ending(interpreter.ending, interpreter.message)}, the compiled program {compiled}"
    if (interpreter.stdout, interpreter.digest) != (aot.stdout, aot.digest):
        return _output_difference(interpreter.stdout, aot.stdout)
    return "the exit codes differ"


def _ending(ending: Ending, message: str) -> str:
    if ending.is_unfinished:
        return _HANGS
    return f"{ending}{_reason(message)}" if ending in (Ending.PANICKED, Ending.CRASHED) else str(ending)


def _test_ending(result: TestResult) -> str:
    return f"{result.status}{_reason(result.message)}"


def _reason(message: str) -> str:
    """Only what a runtime says, since the other words of a panic are the program's own."""
    if signal := _SIGNAL.search(message):
        return f" ({signal[1]})"
    known = _RUNTIME_PANIC.search(message.partition("\n")[0])
    return f" ({known[0]})" if known else ""


def _output_difference(interpreted: str, compiled: str) -> str:
    expected, actual = interpreted.split("\n"), compiled.split("\n")
    if len(expected) != len(actual):
        return f"the compiled program prints {'fewer' if len(actual) < len(expected) else 'more'} lines"
    at = first_difference(interpreted, compiled)
    is_in_numbers = _DIGITS.sub("0", expected[at]) == _DIGITS.sub("0", actual[at])
    return f"the compiled program prints {'another number' if is_in_numbers else 'other text'}"


# The compiler's own words


def _crash(message: str) -> str:
    """Not the site, which all invalid LLVM shares. After a signal's name come the compiler's last words."""
    first, _, rest = message.partition("\n")
    if signal := _SIGNAL.match(first):
        return f"{signal[1]}: {_normalised(rest)}" if rest else signal[1]
    return _normalised(first)


def _with_log(signature: str, program: Program) -> str:
    return "; ".join(filter(None, [signature, first_logged(program)]))


def first_logged(program: Program) -> str | None:
    """A build's first log line tells apart the causes of one symptom. Its later lines follow from the first."""
    first = next((said.text for said in program.diagnostics if said.code == DiagnosticCode.LOGGED), None)
    if first is None:
        return None
    event = _normalised(_LOG_FIELDS.sub("", first.partition(" ")[2]))
    method = _LOGGED_METHOD.search(first)
    if method and not program.dialect.declaration(program.source, method[1]):
        event += f" `{method[1]}`"
    return _LOGGED + event


def _normalised(message: str) -> str:
    line = message.strip().partition("\n")[0]
    return _NUMBER.sub("N", _NAME.sub("_", _QUOTED.sub("_", line)))[:_LONGEST_MESSAGE].rstrip(" !.:")
