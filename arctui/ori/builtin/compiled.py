"""The built-in engine's compiled side: LLVM IR, its own audit of that, and the native run."""

import time
from collections import Counter

from msgspec.structs import replace

from arctui.captures.model import Program
from arctui.engines.runs import Audit, AuditFinding, Build, CompiledRun, Run, RunSettings, Trace
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ori.builtin.llvm.emit import emit_module, symbol
from arctui.ori.builtin.llvm.launch import NativeJob, NativeResult, run_native
from arctui.ori.builtin.pipeline import Compiled, Functions
from arctui.ori.llvm_dump import LlvmDump
from arctui.support.job import Job
from arctui.support.memory import over_limit

_START_SECONDS = 5.0
"""Starting Python and compiling are not the program's time."""
_UNVERIFIED = "LLVM did not get to verify the module"


def build_native(program: Program, compiled: Compiled | None) -> Build:
    if not compiled:
        return Build(program, Audit("could-not-run", reason="the build failed before the audit"))
    module = emit_module(compiled.functions)
    program.llvm = module.text
    findings = reconcile(compiled.functions, module.text)
    # The verifier runs in the child, with the program, so the audit is not clean until then.
    audit = Audit("findings", findings) if findings else Audit("could-not-run", reason=_UNVERIFIED)
    return Build(program, audit, NativeJob(list(compiled.functions.values()), module, []))


def reconcile(functions: Functions, llvm: str) -> list[AuditFinding]:
    """Each function must have one LLVM call for each of its reachable RC ops."""
    dump, findings = LlvmDump(llvm), []
    for name, function in functions.items():
        counts = Counter(type(instr) for block in reverse_postorder(function) for instr in block.instrs)
        native = dump.functions.get(symbol(name))
        for op, kind in ((ops.RcInc, "inc"), (ops.RcDec, "dec")):
            calls = native.counts[kind] if native else 0
            if calls != counts[op]:
                text = f"{calls} calls of `ori_rc_{kind}` for {counts[op]} {op.__name__} in the ARC IR"
                findings.append(AuditFinding("error", symbol(name), text))
    return findings


def run_build(build: Build, settings: RunSettings, seconds: float, memory_mib: int, job: Job) -> CompiledRun:
    """Also completes the build's audit."""
    assert isinstance(build.artifact, NativeJob)
    started = time.monotonic()
    task = replace(build.artifact, arguments=list(settings.arguments))
    result = run_native(task, seconds + min(seconds, _START_SECONDS), job, memory_mib)
    elapsed = time.monotonic() - started
    verified = result if isinstance(result, NativeResult) else run_native(replace(task, run=False), 60, job)
    if isinstance(verified, NativeResult):
        findings = list(build.audit.findings)
        if verified.invalid:
            findings.append(AuditFinding("error", "", verified.invalid))
        build.audit = Audit("findings" if findings else "clean", findings)
    if result == "memory-limit":
        return CompiledRun(Run("limit", None, message=over_limit(memory_mib), seconds=elapsed))
    if not isinstance(result, NativeResult):
        message = "it ran past the time limit; raise --timeout if it needs more"
        return CompiledRun(Run("timeout", None, message=message, seconds=elapsed))
    if not result.outcome or not result.history:
        return CompiledRun(Run("compile-error", None, message=f"LLVM refused the module: {result.invalid}"))
    outcome = result.outcome
    remark = "" if result.complete else "The run had more events than are kept; the replay stops early."
    trace = Trace(result.history, result.output, outcome.culprit if result.complete else None, outcome.at, remark)
    return CompiledRun(Run(outcome.outcome, outcome.exit_code, outcome.stdout, "", outcome.message, elapsed), trace)
