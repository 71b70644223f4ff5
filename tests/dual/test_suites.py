"""`dual` on files of tests."""

import csv
import os
import shutil

import pytest

from arctui.dual.suite_verdict import TestPair
from arctui.engines.suites import TestResult, TestStatus
from tests import suites
from tests.standins import FEBRUARY
from tests.suites import PASSES, Body

CASES = FEBRUARY.with_name("february_tests")
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))
SEEN = {
    "tests-only.ori": [],
    "tests-fail-differently.ori": [
        {"interpreter": {"fails": "integer overflow in addition"}, "llvm": {"fails": "explicit panic"}}
    ],
    "tests-print-differently.ori": [
        {
            "interpreter": {"stdout": "x\0abcdef\nhello from test\n"},
            "llvm": {"stdout": "x\0hello \nhello from test\n"},
        }
    ],
    "test-kills-runner.ori": [{}, {"llvm": {"signal": "SIGFPE"}}],
    "main-and-tests.ori": [{"llvm": {"fails": "expected test to fail with 'overflow', but test passed"}}],
}
MAIN = '@main () -> int = { print(msg: "bye"); 3 }\n'


class Compiler:
    def __init__(self, request, era):
        self.era = era
        self.cli = request.getfixturevalue("cli")
        self.write = request.getfixturevalue("write")
        self.chain = None
        if era == "real":
            self.binary = os.environ.get("ARCTUI_ORI")
            if not self.binary or not shutil.which("valgrind"):
                pytest.skip("ARCTUI_ORI is not set, or valgrind is not installed")
        else:
            self.chain = request.getfixturevalue("toolchain")
            self.binary = self.chain.ori

    def script(self, **behaviour):
        if self.chain:
            self.chain.script(era=self.era, **behaviour)

    def prepare(self, tests, more="", **behaviour):
        tests = list(tests.items()) if isinstance(tests, dict) else tests
        self.script(**suites.script_of(tests) | behaviour)
        self.source = self.write("work/suite.ori", suites.source_of(tests) + more)

    def run(self, *flags):
        return self.cli("dual", self.source, "--ori", self.binary, *flags)

    def dual(self, tests, *flags, **behaviour):
        self.prepare(tests, **behaviour)
        result = self.run("--json", *flags)
        result.tests = {test["name"]: test for test in result.json["tests"]}
        result.verdicts = {name: test["verdict"] for name, test in result.tests.items()}
        return result


@pytest.fixture(params=["february", "april", "latest", "real"])
def any_ori(request):
    return Compiler(request, request.param)


@pytest.fixture(params=["february", "real"])
def old_ori(request):
    return Compiler(request, request.param)


@pytest.fixture(params=["february", "latest"])
def stand_in(request):
    return Compiler(request, request.param)


@pytest.fixture
def latest(request):
    return Compiler(request, "latest")


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_each_file_gets_its_verdict(any_ori, row):
    any_ori.source = CASES / row["file"]
    any_ori.script(suite=SEEN[row["file"]], like="int-main.ori" if "main" in row["file"] else "no-main.ori")
    result = any_ori.run("--plain")
    assert result.out.splitlines()[-1][2:].startswith(f"{row['verdict']}: ")
    assert row["says"] in result.out
    assert "build failed" not in result.out
    assert result.code == (0 if row["verdict"] == "match" else 1)


def test_a_crash_is_narrowed_even_among_names_that_contain_each_other(any_ori):
    tests = [("test_a", PASSES), ("test_a_zero", suites.DIVIDES), ("test_a_zero_not", suites.ASSERTS)]
    result = any_ori.dual(tests)
    assert result.verdicts == {"test_a": "match", "test_a_zero": "mismatch", "test_a_zero_not": "both-fail"}
    assert "signal 8" in result.tests["test_a_zero"]["llvm"]["message"]
    assert "(test_a_zero)" in result.json["reason"]
    assert [path.name for path in any_ori.source.parent.iterdir()] == ["suite.ori"]


def test_tests_may_share_a_name(any_ori):
    # Among the rest, the interpreter runs the first one's body for the second too.
    second = PASSES._replace(interpreter={"fails": "division by zero", "after": True})
    result = any_ori.dual([("test", suites.DIVIDES), ("test", second), ("other", PASSES)])
    assert result.verdicts == {"test": "mismatch", "test#2": "match", "other": "match"}


def test_a_test_that_fails_alike_says_so_with_its_whole_message(any_ori):
    any_ori.prepare({"one": suites.ASSERTS, "two": suites.PANICS})
    result = any_ori.run("--plain")
    assert "✓ match: tests: 2 failed alike on both sides" in result.out
    assert "two\n                         lines\n" in result.out


def test_output_is_put_down_to_its_test(any_ori):
    result = any_ori.dual({"test_a": suites.PRINTS, "test_b": suites.PRINTS_OTHERWISE, "test_c": PASSES})
    assert result.verdicts == {"test_a": "match", "test_b": "mismatch", "test_c": "match"}
    assert result.tests["test_b"]["interpreter"]["output"] == "x\0abcdef\n"


def test_a_gap_in_llvm_has_its_reason_and_spares_a_test_that_must_not_compile(any_ori):
    tests = {"one": suites.NOT_COVERED, "two": suites.REJECTED, "three": suites.SKIPPED}
    result = any_ori.dual(tests, **suites.GAP)
    assert result.verdicts == {"two": "match", "one": "llvm-gap", "three": "llvm-gap"}
    assert (result.json["verdict"], result.code) == ("unsupported", 3)
    assert any_ori.run("--plain").out.count(f"    ERROR {suites.GAP_REASON}") == 1


def test_a_test_that_must_not_compile_is_no_failed_build(any_ori):
    any_ori.prepare({"one": suites.REJECTED, "two": suites.SKIPPED}, "// SYNTAX ERROR\n", like="type-error.ori")
    result = any_ori.run("--plain")
    assert (result.code, result.out.splitlines()[-1]) == (0, "✓ match: tests: 1 match, 1 skipped")
    assert "failed" not in result.out


def test_a_type_error_is_a_failed_build(any_ori):
    result = any_ori.dual({"one": suites.ILL_TYPED, "two": suites.REJECTED}, type_error="type mismatch")
    assert (result.verdicts, result.code) == ({"two": "match", "one": "build-failed"}, 2)
    assert "type mismatch" in result.tests["one"]["interpreter"]["message"]


def test_a_syntax_error_is_a_failed_build(any_ori):
    result = any_ori.dual({"one": Body("{ let = }")}, parse_error="35..36: expected binding pattern, found =")
    assert (result.verdicts, result.code) == ({"one": "build-failed"}, 2)


def test_endless_recursion_is_no_memory_fault(any_ori):
    assert any_ori.dual({"one": suites.RECURSES}).verdicts == {"one": "unsupported"}


def test_a_crash_of_the_interpreter_is_the_compilers(any_ori):
    result = any_ori.dual({"one": suites.BREAKS_INTERPRETER})
    assert (result.json["verdict"], result.code) == ("compiler-crash", 1)


def test_a_function_is_a_test_by_its_name(any_ori):
    any_ori.prepare({}, "@test_plain () -> void = ();\n// @gone tests _ () -> void = ();\n")
    assert [test["name"] for test in any_ori.run("--json").json["tests"]] == ["test_plain"]


def test_main_and_the_tests_each_keep_their_result(latest):
    latest.prepare({"one": suites.ASSERTS, "two": suites.DIVIDES}, MAIN, aot={"stdout": "other\n"})
    result = latest.run("--plain")
    assert "@main: mismatch, stdout differs from line 1; tests: 1 mismatch (two), 1 failed alike" in result.out
    assert "≠ other" in result.out
    latest.prepare({"one": PASSES}, MAIN, aot={"stdout": "other\n"})
    assert latest.run("--json").json["verdict"] == "mismatch"
    latest.prepare({"one": suites.SKIPPED}, MAIN)
    assert latest.run("--json").json["verdict"] == "match"


def test_main_beside_a_test_that_must_not_compile(any_ori):
    any_ori.prepare({"one": suites.REJECTED}, f"{MAIN}// SYNTAX ERROR\n", like="type-error.ori")
    found = any_ori.run("--json").json
    assert (found["verdict"], found["tests"][0]["verdict"]) == ("unsupported", "match")


def test_a_hang_is_narrowed_to_its_test(stand_in):
    result = stand_in.dual({"one": PASSES, "two": Body("()", {}, {"hang": True}), "three": PASSES}, "--timeout", 3)
    assert {name: test["llvm"]["status"] for name, test in result.tests.items()} == {
        "one": "pass",
        "two": "timeout",
        "three": "pass",
    }
    assert {call["env"].get("ORI_TEST_WORKER_TIMEOUT_SECS") for call in stand_in.chain.calls} == {None, "1"}


@pytest.mark.parametrize(("other", "verdict"), [(0.1, "mismatch"), (0.11, "timeout")])
def test_a_hang_is_a_mismatch_at_a_hundred_times_the_other_side(other, verdict):
    ended = TestResult(TestStatus.PASS, seconds=other)
    stopped = TestResult(TestStatus.TIMEOUT, seconds=10.0)
    assert (TestPair("a", ended, stopped).verdict, TestPair("a", stopped, ended).verdict) == (verdict, verdict)
    assert TestPair("a", stopped, stopped).verdict == "timeout"


@pytest.mark.parametrize("act", [{"signal": "SIGFPE"}, {"stdout": "stale\n"}])
def test_what_no_test_does_alone_is_not_lost(request, act):
    result = Compiler(request, "february").dual({"one": PASSES, "two": Body("()", {}, act | {"after": True})})
    assert result.verdicts == {"one": "match", "two": "match", "(all together)": "mismatch"}


def test_json_is_used_where_it_is_printed(latest):
    message = "a message\n  PASS: forged (1ms)"
    tests = {"one": Body("()", {"fails": message}, {"fails": message})}
    assert latest.dual(tests).tests["one"]["llvm"]["message"] == message
    assert latest.dual({"one": suites.ASSERTS}, refuses_json=True).verdicts == {"one": "both-fail"}


@pytest.mark.parametrize(
    ("act", "verdict"),
    [
        ({"fails": "ARC leak: 2 allocation(s) not freed"}, "memory-fault"),
        (
            {"signal": "SIGABRT", "stderr": "ori: FATAL — ori_rc_dec called on already-freed allocation\n"},
            "memory-fault",
        ),
        ({"signal": "SIGSEGV"}, "memory-fault"),
        ({"code": 101, "stderr": "thread 'ori-main' (5) panicked at a.rs:1:1:\nno\n"}, "compiler-crash"),
    ],
)
def test_what_a_worker_died_of(latest, act, verdict):
    assert latest.dual({"one": Body("()", {}, act), "two": PASSES}).verdicts == {"one": verdict, "two": "match"}


def test_a_worker_that_dies_after_its_tests(latest):
    result = latest.dual({"one": PASSES}, teardown="signal 11 (SIGSEGV)")
    assert result.verdicts == {"one": "match", "(all together)": "memory-fault"}


def test_a_report_in_an_unknown_format_is_never_a_match(stand_in):
    result = stand_in.dual({"one": PASSES}, test_runner={"stdout": "ok 1 - one\n"})
    assert (result.verdicts, result.code) == ({"one": "unsupported"}, 3)
    assert "no report that arctui can read" in result.tests["one"]["llvm"]["message"]


def test_valgrind_finds_the_test_that_overruns(old_ori):
    result = old_ori.dual({"one": PASSES, "two": suites.OVERRUNS})
    assert (result.verdicts, result.code) == ({"one": "match", "two": "memory-fault"}, 1)
    assert "invalid write of size 8" in result.tests["two"]["llvm"]["message"]


def test_a_leak_is_narrowed_on_request(request):
    compiler = Compiler(request, "february")
    tests = {"one": PASSES, "two": suites.LEAKS, "three": PASSES}
    assert compiler.dual(tests).verdicts["(some test)"] == "memory-fault"
    assert compiler.dual(tests, "--valgrind").verdicts == {"one": "match", "two": "memory-fault", "three": "match"}


def test_a_test_that_panics_may_leave_its_blocks(old_ori):
    assert old_ori.dual({"one": suites.PANICS_AS_ASKED}).code == 0


def test_tests_whose_memory_nothing_checked(request, without_valgrind):
    result = Compiler(request, "february").dual({"one": PASSES})
    assert (result.json["verdict"], result.code) == ("match", 3)
    assert "memory was not checked" in result.json["reason"]


def test_a_recording_keeps_the_tests(latest, tmp_path):
    latest.prepare({"one": suites.DIVIDES, "two": suites.PRINTS_OTHERWISE}, MAIN)
    live = latest.run("--json", "--save", tmp_path / "run.json").json
    assert latest.cli("dual", tmp_path / "run.json", "--json").json["tests"] == live["tests"]


def test_a_test_alone_finds_the_same_imports(request):
    real = Compiler(request, "real")
    real.write("shared.ori", "pub @zero () -> int = 0;\n")
    real.prepare({"a": Body("{ let _ = zero(); }"), "ab": suites.DIVIDES})
    real.source.write_text('use "../shared" { zero }\n' + real.source.read_text())
    assert [test["verdict"] for test in real.run("--json").json["tests"]] == ["match", "mismatch"]
