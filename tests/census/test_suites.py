"""A census of test files and programs, on a compiler with no dumps and no leak check."""

import shutil

import pytest

from tests import suites
from tests.standins import FEBRUARY
from tests.suites import PASSES

BY_NAME = f"@test_plain () -> void = {PASSES.code}\n"


@pytest.fixture
def census(cli, february, request, write):
    def take(tests, *flags, more="", **behaviour):
        if february == "stand-in":
            request.getfixturevalue("toolchain").script(era="february", **suites.script_of(tests) | behaviour)
        source = write("corpus/a.ori", suites.source_of(tests) + more)
        write("corpus/none.ori", "@helper () -> int = 1;\n")
        return cli("census", source.parent, "--json", *flags).json

    return take


def test_every_test_is_a_case(census):
    tests = [("same", PASSES), ("same", PASSES), ("fails", suites.ASSERTS), ("dies", suites.DIVIDES)]
    tests += [("skipped", suites.SKIPPED), ("rejected", suites.REJECTED)]
    found = census(tests, "--record", more=BY_NAME)
    assert found["buckets"] == {
        "wrong-agreement": ["a.ori::fails"],
        "divergence": ["a.ori::dies"],
        "unchecked-memory": ["a.ori::same", "a.ori::same#2", "a.ori::test_plain"],
        "unverified": ["a.ori::rejected"],
        "unsupported": ["a.ori::skipped"],
        "no-main": ["none.ori"],
    }
    assert census(tests, "--check", more=BY_NAME)["problems"] == []


def test_a_gap_is_its_own_bucket_with_its_reason(census):
    found = census([("one", suites.NOT_COVERED)], **suites.GAP)
    assert found["buckets"]["llvm-gap"] == ["a.ori::one"]
    assert any(suites.GAP_REASON in line for line in found["evidence"]["a.ori::one"])


def test_valgrind_checks_the_tests_on_request(census):
    assert census([("one", suites.LEAKS)], "--valgrind")["buckets"]["false-admit/leak"] == ["a.ori::one"]


def test_a_main_that_does_not_build_is_a_case_beside_the_tests(cli, toolchain, write):
    toolchain.script(era="february", like="compiler-crash.ori")
    source = write("corpus/a.ori", suites.source_of([("one", PASSES)]) + "@main () -> void = ();\n")
    assert cli("census", source.parent, "--ori", toolchain.ori, "--json").json["buckets"] == {
        "compiler-crash": ["a.ori"],
        "unchecked-memory": ["a.ori::one"],
    }


def test_programs_go_by_their_verdicts(cli, february, tmp_path):
    buckets = {
        "divergence": ["leak-and-wrong-value.ori"],
        "compiler-crash": ["compiler-crash.ori", "interpreter-crash.ori"],
        "false-admit/leak": ["leak-in-loop.ori"],
        "build-failed": ["type-error.ori"],
        "unverified": ["int-main.ori"],
    }
    (tmp_path / "corpus").mkdir()
    for names in buckets.values():
        for name in names:
            shutil.copy(FEBRUARY / name, tmp_path / "corpus")
    assert cli("census", tmp_path / "corpus", "--json").json["buckets"] == buckets


def test_a_program_whose_memory_nothing_checked(cli, toolchain, without_valgrind, write):
    toolchain.script(era="february")
    source = write("corpus/a.ori", (FEBRUARY / "int-main.ori").read_text())
    found = cli("census", source.parent, "--ori", toolchain.ori, "--json").json
    assert found["buckets"] == {"unchecked-memory": ["a.ori"]}


def test_a_file_with_no_ir_to_judge_is_not_built(cli, toolchain, write):
    toolchain.script(era="february")
    source = write("corpus/a.ori", suites.source_of([("one", PASSES)]))
    cli("census", source.parent, "--ori", toolchain.ori)
    assert [call["args"][1] for call in toolchain.calls if "--version" not in call["args"]] == ["test", "test"]
