"""Test files: the assertions' messages, the attributes, and each test's own heap, output and time."""

import pytest

from arctui.engines.protocol import Options
from arctui.engines.runs import RunSettings
from arctui.engines.suites import BackEnd
from arctui.ori.builtin.engine import BuiltinEngine
from arctui.support.job import Job

HEAD = """\
use std.testing { assert, assert_eq, assert_ne as differ, assert_some, assert_none, assert_ok, assert_err }
use std.testing { assert_panics, assert_panics_with }
"""
on_both_back_ends = pytest.mark.parametrize("back_end", BackEnd)


def declare(name, body, attribute=""):
    return f"{attribute}\n@{name} tests _ () -> void = {{ {body} }}\n"


@pytest.fixture
def run(write, tmp_path):
    def run_tests(text, back_end=BackEnd.INTERPRETER, **options):
        runner = BuiltinEngine(Options(**options), "").test_runner()
        return runner.run_tests(write("a.ori", HEAD + text), back_end, RunSettings(tmp_path), Job())[1]

    return run_tests


MESSAGES = {
    "assert(cond: false)": "",
    'assert_eq(actual: "a", expected: "b")': ": a != b",
    'assert_eq(actual: ["a"], expected: ["b", "c"])': ": [a] != [b, c]",
    "assert_eq(actual: None, expected: Some(1.5))": ": None != Some(1.5)",
    "assert_eq(actual: 0..1, expected: 0..2)": ": <range> != <range>",
    "differ(actual: (1, 'c'), unexpected: (1, 'c'))": ": values are equal: (1, c)",
    "assert_some(opt: [1].get(index: 1))": ": expected Some, got None",
    "assert_none(opt: Some(1))": ": expected None, got Some",
    "assert_ok(result: catch(expr: 1 / 0))": ": expected Ok, got Err",
    "assert_err(result: catch(expr: 1))": ": expected Err, got Ok",
    "assert_panics(f: () -> 1)": ": expected panic but succeeded",
    'assert_panics_with(f: () -> 1, msg: "b")': ": expected panic with: b but succeeded",
    'assert_panics_with(f: () -> panic(msg: "a"), msg: "b")': ": expected panic with: b but got: a",
    'assert_panics_with(f: () -> panic(msg: "a"), msg: "a"); [false].for_each(f: assert)': "",
}


@on_both_back_ends
def test_the_assertions_fail_in_the_librarys_words(run, back_end):
    results = run("".join(declare(f"t{number}", body) for number, body in enumerate(MESSAGES)), back_end)
    assert [result.message for result in results.values()] == [f"assertion failed{end}" for end in MESSAGES.values()]
    assert {(result.status, result.ending) for result in results.values()} == {("fail", None)}


@on_both_back_ends
def test_each_test_has_its_own_result_and_output(run, back_end):
    text = "@same () -> int = 1;\n" + declare("same", 'print(msg: "one"); assert_eq(actual: same(), expected: 1)')
    text += declare("same", 'let held = [`{same()}`]; print(msg: "two"); panic(msg: held[0])')
    text += declare("ori_print", "()") + declare("iter", "()")
    text += declare("skipped", "loop { () }", '#skip("not yet")')
    text += declare("expected", 'panic(msg: "it broke")', '#[fail("broke")]')
    text += declare("other", 'panic(msg: "no")', '#fail("broke")')
    text += declare("passed", "()", '#fail("broke")')
    assert {label: (each.status, each.message, each.output) for label, each in run(text, back_end).items()} == {
        "same": ("pass", "", "one\n"),
        "same#2": ("fail", "1", "two\n"),
        "ori_print": ("pass", "", ""),
        "iter": ("pass", "", ""),
        "skipped": ("skip", "not yet", None),
        "expected": ("pass", "", ""),
        "other": ("fail", "expected failure containing 'broke', but got: no", ""),
        "passed": ("fail", "expected test to fail with 'broke', but test passed", ""),
    }


@pytest.mark.parametrize(
    ("arguments", "body", "status"),
    [
        ('"type mismatch"', 'let x: int = "s";', "pass"),
        ('message: "unknown identifier"', "nothing", "pass"),
        ('"non-exhaustive"', "match Some(1) { None -> () }", "pass"),
        ('"bound twice"', "let (a, a) = (1, 2);", "pass"),
        ('"type mismatch"', "()", "fail"),
        ('"type mismatch"', "nothing", "fail"),
        ('"type mismatch"', "let (a, a) = (1, 2);", "lost"),
        ('"does not satisfy"', "()", "lost"),
        ('code: "E2001"', 'let x: int = "s";', "lost"),
        ('"byte"', "let x: byte = 1;", "lost"),
    ],
)
def test_a_compile_fail_test_is_judged_alone(run, arguments, body, status):
    results = run(declare("refused", body, f"#compile_fail({arguments})") + declare("plain", "()"))
    assert (results["refused"].status, results["refused"].compile_only) == (status, True)
    assert (results["plain"].status, results["plain"].line) == ("pass", 6)


@pytest.mark.parametrize(
    ("text", "status", "reason"),
    [
        ('@f () -> int = "s";', "blocked", "expected `int`"),
        ("@f () -> int = ;", "blocked", "expected an expression"),
        ("@t tests _ (n: int) -> void = ();", "blocked", "a test takes nothing"),
        ("@t tests _ () -> int = 1;", "blocked", "returns `void`"),
        ("#skip(1) @t tests _ () -> void = ();", "blocked", "takes a string"),
        ("@f (b: byte) -> int = 1;", "lost", "does not support"),
    ],
)
def test_a_file_that_does_not_compile_still_accounts_for_its_tests(run, text, status, reason):
    result = run(declare("plain", "()") + text)["plain"]
    assert result.status == status
    assert reason in result.message


@pytest.mark.parametrize(("fault", "ending"), [("drop-release", "leak"), ("double-release", "double-free")])
def test_a_memory_fault_is_its_tests_alone(run, fault, ending):
    faulty = declare("faulty", "let items = [1, 2]; let _ = items.len();", '#fail("")')
    results = run(declare("before", "()") + faulty + declare("after", "()"), BackEnd.LLVM, plant=fault)
    assert [result.ending for result in results.values()] == [None, ending, None]
    assert [result.status == "pass" for result in results.values()] == [True, False, True]


def test_a_hang_is_narrowed_to_its_test(run):
    text = declare("before", "()") + declare("hangs", "loop { () }") + declare("after", "()")
    for back_end, timeout in ((BackEnd.INTERPRETER, 0.2), (BackEnd.LLVM, 2)):
        assert [result.status for result in run(text, back_end, timeout=timeout).values()] == [
            "pass",
            "timeout",
            "pass",
        ]


def test_commands_take_a_test_file(cli, write):
    write("lib.ori", "@double (n: int) -> int = n * 2;")
    text = HEAD + 'use "../lib" { double }' + declare("doubles", "assert_eq(actual: double(n: 2), expected: 4)")
    path = write("_test/lib.test.ori", text + declare("refused", "nothing", '#compile_fail("unknown identifier")'))
    dual = cli("dual", path, "--json")
    assert (dual.code, dual.json["verdict"]) == (0, "match")
    assert dual.json["artifacts"]["audit"]["state"] == "clean"
    assert [function["name"] for function in cli("step", path, "--json").json["functions"]] == ["doubles", "lib.double"]
    assert cli("check", path).code == 0
    assert cli("census", path.parent, "--json").json["n"] == 2
