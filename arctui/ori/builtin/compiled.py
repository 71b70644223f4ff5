"""The built-in engine's back ends: the evaluator, and LLVM IR with its audit and its native run."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import Program
from arctui.engines.llvm_dump import LlvmDump, RcCall
from arctui.engines.protocol import Options
from arctui.engines.runs import (
    FAILED_BEFORE_AUDIT,
    Audit,
    AuditFinding,
    AuditSeverity,
    AuditState,
    BackEnds,
    Build,
    CompiledRun,
    Executable,
    Run,
    RunSettings,
    Trace,
)
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.front import check_sources
from arctui.ori.builtin.llvm.emit import emit_module, symbol
from arctui.ori.builtin.llvm.launch import NativeJob, NativeResult, run_native
from arctui.ori.builtin.pipeline import Compiled, Functions
from arctui.ori.builtin.runs import evaluated, native_finished, native_seconds, native_stopped, not_compiled
from arctui.ori.builtin.sources import Sources
from arctui.ori.source import declared_tests
from arctui.ori.symbols import OriSymbols
from arctui.support.job import Job

_VERIFY_SECONDS = 60
_AUDITED = "It checks only that LLVM accepts the module, with one call for each RC op."


class BuiltinBackEnds(BackEnds):
    ignored_arguments = None

    def __init__(self, options: Options, compile: Callable[[Path, Job], tuple[Program, Compiled | None]]) -> None:
        self._options = options
        self._compile = compile

    def interpret(self, source: Path, settings: RunSettings, job: Job) -> Run:
        sources = Sources.starting_at(source)
        started = time.monotonic()
        try:
            program = check_sources(sources, job)
        except CompileError as error:
            return not_compiled(error, sources)
        return evaluated(program, "main", settings.arguments, self._options, job, started)

    def build(self, source: Path, settings: RunSettings, job: Job) -> Build:
        program, compiled = self._compile(source, job)
        if not compiled:
            return Build(program, Audit(AuditState.COULD_NOT_RUN, reason=FAILED_BEFORE_AUDIT))
        module = emit_module(compiled.functions)
        program.llvm = module.text
        findings = reconcile(compiled.functions, module.text)
        if findings:
            audit = Audit(AuditState.FINDINGS, findings)
        else:
            # The verifier runs in the child, with the program, so the audit is not clean until then.
            audit = Audit(AuditState.COULD_NOT_RUN, reason="LLVM did not get to verify the module")
        task = NativeJob(list(compiled.functions.values()), module, [])
        executable = _JitProgram(task, findings, self._options)
        if "main" not in compiled.functions and declared_tests(program.source):
            # Its tests run elsewhere, and bring back no audit.
            audit = executable.verify(job) or audit
        return Build(program, audit, executable)


def reconcile(functions: Functions, llvm: str) -> list[AuditFinding]:
    """Each function must have one LLVM call for each of its reachable RC ops."""
    dump = LlvmDump(llvm, OriSymbols())
    findings = []
    for name, function in functions.items():
        counts = Counter(type(instr) for block in reverse_postorder(function) for instr in block.instrs)
        native = dump.functions.get(symbol(name))
        for op, kind in ((ops.RcInc, RcCall.INC), (ops.RcDec, RcCall.DEC)):
            calls = native.counts[kind] if native else 0
            if calls != counts[op]:
                text = f"{calls} calls of `ori_rc_{kind}` for {counts[op]} {op.__name__} in the ARC IR"
                findings.append(AuditFinding(AuditSeverity.ERROR, symbol(name), text))
    return findings


class _JitProgram(Executable):
    def __init__(self, task: NativeJob, findings: list[AuditFinding], options: Options) -> None:
        self._task = task
        self._findings = findings
        self._options = options

    def run(self, settings: RunSettings, job: Job) -> CompiledRun:
        started = time.monotonic()
        task = replace(self._task, arguments=list(settings.arguments), in_bulk=settings.in_bulk)
        result = run_native(task, native_seconds(self._options), job, self._options.memory_mib)
        elapsed = time.monotonic() - started
        if isinstance(result, NativeResult):
            return replace(_finished(result, elapsed), audit=self._audit(result))
        return CompiledRun(native_stopped(result, elapsed, self._options), audit=self.verify(job))

    def verify(self, job: Job) -> Audit | None:
        verified = run_native(replace(self._task, run=False), _VERIFY_SECONDS, job)
        return self._audit(verified) if isinstance(verified, NativeResult) else None

    def _audit(self, verified: NativeResult) -> Audit:
        findings = list(self._findings)
        if verified.invalid:
            findings.append(AuditFinding(AuditSeverity.ERROR, "", verified.invalid))
        return Audit(AuditState.FINDINGS, findings) if findings else Audit(AuditState.CLEAN, reason=_AUDITED)


def _finished(result: NativeResult, seconds: float) -> CompiledRun:
    run = native_finished(result, seconds)
    outcome = result.outcome
    if not outcome or not result.history:
        return CompiledRun(run)
    trace = Trace(result.history, result.output, stopped_at=outcome.at)
    if result.complete:
        trace.culprit = outcome.culprit
    else:
        trace.remark = "The run had more events than are kept; the replay stops early."
    return CompiledRun(run, trace)
