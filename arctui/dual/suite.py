"""The step of a dual run that runs a file's tests."""

from msgspec.structs import replace

from arctui.dual.model import DualRun
from arctui.dual.suite_verdict import TestPair, compare_tests
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import RunSettings
from arctui.engines.suites import BackEnd, TestStatus
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.targets.target import Target


def add_tests(run: DualRun, target: Target, settings: RunSettings, job: Job) -> None:
    """`run` already has the verdict of `@main`, or the reason that there is none."""
    results = run.results
    text = read_text(target.path)
    runner = target.engine.test_runner()
    if not runner or not target.compiler.declared_tests(text):
        return
    if target.compiler.has_main(text) and results.verdict is not DualVerdict.MATCH:
        return
    job.progress("running the tests in the interpreter")
    interpreter, interpreted = runner.run_tests(target.path, BackEnd.INTERPRETER, settings, job)
    job.progress("running the tests through LLVM")
    aot, compiled = runner.run_tests(target.path, BackEnd.LLVM, settings, job)
    run.interrupted |= interpreter.interrupted or aot.interrupted
    results.tests = [
        TestPair(name, result, compiled.get(name, replace(result, status=TestStatus.BLOCKED)))
        for name, result in interpreted.items()
    ]
    if not results.interpreter:
        results.interpreter = interpreter
    if not results.aot or aot.ending.is_memory_fault:
        results.aot = aot
    results.verdict, results.reason = compare_tests(results.tests, interpreter, aot)
