"""The step of a dual run that runs a file's tests."""

from msgspec.structs import replace

from arctui.dual.model import DualRun, MainResult, Results
from arctui.dual.suite_pairs import SuiteSide, pair_up
from arctui.dual.suite_verdict import TestPair, TestVerdict, compare_tests
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import RunSettings
from arctui.engines.suites import SOME_TEST, BackEnd, TestResult, TestRunner, TestStatus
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
    interpreter = SuiteSide(runner, target.path, BackEnd.INTERPRETER, settings, job)
    llvm = SuiteSide(runner, target.path, BackEnd.LLVM, settings, job)
    run.interrupted |= interpreter.run.interrupted or llvm.run.interrupted
    results = run.results
    results.tests = pair_up(interpreter, llvm)
    if not results.tests:
        return
    _check_memory(run, runner, target, settings, job)
    if target.compiler.has_main(text):
        _join_with_main(run)
        return
    results.interpreter = interpreter.run
    results.aot = replace(llvm.run, unchecked=results.tests_unchecked)
    results.verdict, results.reason = _judged(results)
    if run.program.failed and not run.program.functions:
        _explain_failed_build(run)


def _check_memory(run: DualRun, runner: TestRunner, target: Target, settings: RunSettings, job: Job) -> None:
    """Of the tests that agree. One that differs is told as that."""
    results = run.results
    agreeing = {pair.name: pair.llvm for pair in results.tests if pair.ran_alike}
    if not agreeing or settings.skips_valgrind:
        return
    if not settings.in_bulk and not target.options.valgrind and any(pair.verdict.differs for pair in results.tests):
        # The verdict is settled, and is not kept waiting for valgrind.
        return
    findings = runner.check_memory(target.path, agreeing, settings, job)
    run.interrupted |= findings.interrupted
    results.tests_unchecked = findings.unchecked
    pairs = {pair.name: pair for pair in results.tests}
    passed = TestResult(TestStatus.PASS)
    for label, fault in findings.faults.items():
        pair = pairs.get(label, TestPair(label, passed, passed))
        said = filter(None, [pair.llvm.message, f"valgrind: {fault.summary}", _advice(label, target)])
        pairs[label] = replace(pair, llvm=replace(pair.llvm, ending=fault.kind, message="\n".join(said)))
    results.tests = list(pairs.values())


def _advice(label: str, target: Target) -> str:
    if label != SOME_TEST:
        return "later tests may have faults of their own"
    return "no one test has it alone" if target.options.valgrind else "--valgrind looks for the test"


def _judged(results: Results) -> tuple[DualVerdict, str]:
    verdict, reason = compare_tests(results.tests)
    if verdict is DualVerdict.MATCH and results.tests_unchecked:
        return verdict, f"{reason}, but memory was not checked: {results.tests_unchecked}"
    return verdict, reason


def _explain_failed_build(run: DualRun) -> None:
    """It was only a way to get IR to look at, and matters only if the runner could not compile the tests either."""
    program = run.program
    run.results.audit = None
    if run.verdict is DualVerdict.BUILD_FAILED:
        # Unlike the runner's, these have a line and a column.
        run.results.reason += f"\n{program.errors}"
    else:
        run.results.crash = None
        program.failed = False
        program.diagnostics = [said for said in program.diagnostics if not said.error]


def _join_with_main(run: DualRun) -> None:
    results = run.results
    main = MainResult(run.verdict, results.reason)
    if run.program.refused and _errors_are_wanted(results.tests):
        main = MainResult(DualVerdict.UNSUPPORTED, "it cannot be built beside a test that asks for a compile error")
    results.main = main
    verdict, reason = _judged(results)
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
