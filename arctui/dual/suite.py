"""The step of a dual run that runs a file's tests."""

from arctui.dual.model import DualRun, MainResult
from arctui.dual.suite_pairs import Side, pair_up
from arctui.dual.suite_verdict import TestPair, TestVerdict, compare_tests
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import RunSettings
from arctui.engines.suites import BackEnd, TestStatus
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.targets.target import Target

_WORST_FIRST = list(dict.fromkeys(verdict.for_file for verdict in TestVerdict))


def add_tests(run: DualRun, target: Target, settings: RunSettings, job: Job) -> None:
    """`run` already has the verdict of `@main`, or the reason that there is none."""
    text = read_text(target.path)
    runner = target.engine.test_runner()
    if not runner or not target.compiler.declared_tests(text):
        return
    interpreter = Side(runner, target.path, BackEnd.INTERPRETER, settings, job)
    llvm = Side(runner, target.path, BackEnd.LLVM, settings, job)
    run.interrupted |= interpreter.run.interrupted or llvm.run.interrupted
    results = run.results
    results.tests = pair_up(interpreter, llvm)
    if not results.tests:
        return
    if target.compiler.has_main(text):
        _join_with_main(run)
        return
    results.interpreter = interpreter.run
    results.aot = llvm.run
    results.verdict, results.reason = compare_tests(results.tests)
    if run.program.failed and not run.program.functions:
        _forget_build(run)


def _forget_build(run: DualRun) -> None:
    """It was only a way to get IR to look at. The runner compiles the tests itself, and says what stops them."""
    run.results.audit = None
    if run.verdict is not DualVerdict.BUILD_FAILED:
        run.program.failed = False
        run.program.diagnostics = [said for said in run.program.diagnostics if not said.error]


def _join_with_main(run: DualRun) -> None:
    results = run.results
    main = MainResult(run.verdict, results.reason)
    if run.program.refused and _errors_are_wanted(results.tests):
        main = MainResult(DualVerdict.UNSUPPORTED, "it cannot be built beside a test that asks for a compile error")
    results.main = main
    verdict, reason = compare_tests(results.tests)
    if all(pair.verdict is TestVerdict.SKIPPED for pair in results.tests):
        verdict = main.verdict
    results.verdict = min(main.verdict, verdict, key=_WORST_FIRST.index)
    first, newline, rest = main.reason.partition("\n")
    results.reason = f"@main: {main.verdict}, {first}; {reason}{newline}{rest}"


def _errors_are_wanted(pairs: list[TestPair]) -> bool:
    results = [pair.interpreter for pair in pairs]
    if any(result.status is TestStatus.BLOCKED for result in results):
        return False
    return any(result.compile_only for result in results)
