"""A signature ignores what a program chose, and keeps different bugs apart."""

import re

import pytest

from arctui.blame.judge import Judgement
from arctui.captures.model import Capture, Diagnostic, DiagnosticCode, Origin, Program
from arctui.dual.model import DualRun, Results
from arctui.dual.suite_verdict import TestPair
from arctui.dual.verdict import compare
from arctui.engines.protocol import Options
from arctui.engines.runs import CodePlace, Crash, MemoryFault, Run
from arctui.engines.suites import TestResult, TestStatus
from arctui.machine.endings import Ending
from arctui.ori.dialect.definition import ORI
from arctui.ori.native import OriNativeFormats
from arctui.reduce.sighting import sighting_of
from arctui.reduce.signature import cause_of, signatures_of
from arctui.support.job import Job
from arctui.targets.target import Target
from tests.helpers import SAMPLES

FAULTS = sorted((SAMPLES / "faults").glob("*.bad.arc"))
NO_TERMINATOR = "Basic Block in function '{}' does not have terminator!\nlabel %{}"


def signature_of(judgement, run=None):
    return next(iter(signatures_of(judgement, run)), None)


def judged(path, **options):
    return Judgement(Target(path, Options(**options)).capture(Job()), {}, Job())


def returned(stdout="", code=0):
    return Run(Ending.RETURNED, code, stdout)


def dual(interpreter=None, aot=None, *, crash=None, logged=(), source="", tests=()):
    diagnostics = [Diagnostic(text, DiagnosticCode.LOGGED, error=False) for text in logged]
    program = Program("a.ori", ORI, source=source, diagnostics=diagnostics)
    results = Results(interpreter=interpreter, aot=aot, crash=crash, tests=list(tests))
    if aot:
        results.verdict, results.reason = compare(interpreter, aot)
    return DualRun(Capture(Origin("ori"), [program]), results, OriNativeFormats())


@pytest.mark.parametrize("path", FAULTS, ids=lambda path: path.name)
def test_renumbering_changes_nothing(path, write):
    renumbered = re.sub(r"(%|\bbb)(\d+)", lambda found: f"{found[1]}{int(found[2]) + 40}", path.read_text())
    signatures = signatures_of(judged(path))
    assert signatures
    assert signatures_of(judged(write("other.arc", renumbered))) == signatures
    assert signature_of(judged(path.with_name(path.name.replace(".bad", ".good")))) is None


def test_a_finding_has_its_kind_its_pass_and_its_shape():
    planted = judged(SAMPLES / "tour.ori", engine="builtin", plant="double-release@merge_blocks")
    assert re.fullmatch(r"double-free in merge_blocks: [a-z ]+ at \w+", signature_of(planted))


def test_crashes_at_one_site_are_told_apart_by_message_and_log():
    def crashed(message, *logged):
        return signature_of(None, dual(crash=Crash(message, "module.rs:1654:9"), logged=logged))

    area = crashed(NO_TERMINATOR.format("_ori_area", "entry"), "WARN unresolved identifier name=r", "WARN later")
    assert area == "compiler-crash: Basic Block in function _ does not have terminator; logged: unresolved identifier"
    assert area == crashed(NO_TERMINATOR.format("_ori_f", "arm1"), "WARN unresolved identifier name=fee")
    assert area != crashed(NO_TERMINATOR.format("_ori_area", "entry"), 'ERROR icmp on non-int operands lhs="%a"')
    assert cause_of(area) == "logged: unresolved identifier"
    assert cause_of(crashed("oh")) == "compiler-crash: oh"
    assert area != crashed("Call parameter type does not match!", "WARN unresolved identifier name=r")
    assert crashed("the len is 3 but the index is 7") == crashed("the len is 0 but the index is 0")


def test_a_logged_method_is_named_unless_it_is_the_users():
    def dropped(method):
        logged = [f"WARN unresolved method call method={method} recv_type=Idx(201)"]
        source = "impl P {\n    @area (self) -> int = 1;\n}"
        return signature_of(None, dual(returned("a\n"), returned(), logged=logged, source=source))

    assert dropped("to_str").endswith("prints fewer lines; logged: unresolved method call `to_str`")
    assert dropped("area").endswith("logged: unresolved method call")


def test_each_way_for_runs_to_differ_has_its_own():
    right = returned("sum: 12\n")
    wrong = [
        returned("sum: 13\n"),
        returned("sum: ?\n"),
        returned(),
        returned("sum: 12\nmore\n"),
        returned("sum: 12\n", 1),
        Run(Ending.PANICKED, 1, message="index 3 is out of bounds"),
        Run(Ending.PANICKED, 1, message="the user's words"),
        Run(Ending.CRASHED, 136, message="killed by signal 8 (Floating point exception)"),
        Run(Ending.TIMEOUT, None, seconds=10),
    ]
    signatures = [signature_of(None, dual(right, each)) for each in wrong]
    assert len(set(signatures)) == len(wrong)
    assert signatures[0] == signature_of(None, dual(returned("7\n"), returned("-1\n")))
    assert signatures[6] == signature_of(None, dual(right, Run(Ending.PANICKED, 1, message="others")))
    assert signature_of(None, dual(right, right)) is None


def test_a_memory_fault_names_the_runtime_and_not_the_program():
    def overflowed(function, size, maker):
        made = CodePlace(f"@{function}", f"_ori_{function}", maker)
        fault = MemoryFault(Ending.CORRUPTION, f"invalid write of size {size}", CodePlace(function, function), made)
        return signature_of(None, dual(returned(), Run(Ending.CORRUPTION, 0, faults=[fault])))

    assert overflowed("weigh", 8, "ori_list_alloc") == "memory-fault: corruption, invalid write, made by ori_list_alloc"
    assert overflowed("main", 1, "ori_list_alloc") == overflowed("weigh", 8, "ori_list_alloc")
    assert overflowed("weigh", 8, "ori_rc_alloc") != overflowed("weigh", 8, "ori_list_alloc")


def test_tests_that_fail_alike_share_one():
    passed, failed = TestResult(TestStatus.PASS), TestResult(TestStatus.FAIL, "it was 3")
    pairs = [TestPair("a", passed, passed), TestPair("b", passed, failed), TestPair("c", passed, failed)]
    assert signatures_of(None, dual(tests=pairs)) == [
        "mismatch: a test gives pass in the interpreter and fail compiled"
    ]


def test_of_tests_that_fail_alike_an_edit_may_not_leave_only_a_later_one():
    passed, failed = TestResult(TestStatus.PASS), TestResult(TestStatus.FAIL, "it was 3")

    def seen(names):
        run = dual(tests=[TestPair(name, passed, failed) for name in names])
        return sighting_of(run, signature_of(None, run))

    assert [seen(names).follows(seen("ab")) for names in ("a", "b", "xy")] == [True, False, True]


def test_the_checkers_fault_comes_before_what_it_does_to_a_run_but_after_a_crash():
    judgement = judged(SAMPLES / "faults/one-arm-forgets.bad.arc")
    leaked = dual(returned(), Run(Ending.LEAK, 2))
    assert signatures_of(judgement, leaked) == ["leak in final: string at Return", "memory-fault: leak"]
    assert signature_of(judgement, dual(crash=Crash("oh"))) == "compiler-crash: oh"
