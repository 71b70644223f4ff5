"""Reducing what only a run shows, with a compiler that has several bugs and prints no IR."""

import pytest
from msgspec.structs import replace

from arctui.captures.model import Diagnostic, DiagnosticCode, Origin, Program
from arctui.engines.protocol import Engine
from arctui.engines.runs import Audit, AuditState, BackEnds, Build, CompiledRun, Crash, MemoryFault
from arctui.machine.endings import Ending
from arctui.ori.builtin.compiled import BuiltinBackEnds
from arctui.ori.compiler import OriCompiler
from arctui.ori.dialect.definition import ORI
from arctui.ori.traits import DRIVER

PROGRAM = """\
@steps (limit: int) -> int = { let sum = 0; for n in 0..limit by 3 do sum += n; sum }
@main () -> void = {
    print(msg: "first");
    print(msg: str(steps(limit: 9)));
    %s
}
"""


class Buggy(Engine, BackEnds):
    """It ignores `by 3`, takes `%` for `/`, returns from a panic, crashes on two operators, and overflows at will."""

    ignored_arguments = None
    origin = replace(Origin.of(DRIVER), binary="ori")

    def __init__(self, options, calls, overflows, leaks):
        self.options, self.calls, self.overflows, self.leaks = options, calls, overflows, leaks

    def back_ends(self):
        return self

    def interpret(self, source, settings, job):
        return BuiltinBackEnds(self.options, None).interpret(source, settings, job)

    def build(self, source, settings, job):
        text = source.read_text()
        program = Program(str(source), ORI, source=text)
        audit = Audit(AuditState.COULD_NOT_RUN)
        for operator, logged in (("<<", "ERROR no shift by=3"), (" ^ ", "WARN unresolved identifier name=x")):
            if operator in text:
                program.failed = True
                program.diagnostics = [Diagnostic(logged, DiagnosticCode.LOGGED, error=False)]
                return Build(program, audit, crash=Crash("Basic Block in '_ori_f' has no terminator", "one.rs:1"))
        self.calls.append("compiled" if self.options.build_flags else "linked")
        return Build(program, audit, Miscompiled(self, text))


class Miscompiled:
    def __init__(self, compiler, text):
        self.compiler, self.text = compiler, text

    def run(self, settings, job):
        wrong = settings.folder / "wrong.ori"
        wrong.write_text(self.text.replace(" by 3", "").replace(" % ", " / "))
        ran = self.compiler.interpret(wrong, settings, job)
        if ran.ending is Ending.PANICKED:
            ran = replace(ran, ending=Ending.RETURNED, exit_code=0, message="")
        if not settings.skips_valgrind:
            self.compiler.calls.append("valgrind")
            if self.compiler.overflows(self.text):
                fault = MemoryFault(Ending.CORRUPTION, "invalid write of size 8")
                ran = replace(ran, ending=fault.kind, faults=[fault], plain_ending=ran.ending)
            elif self.compiler.leaks:
                ran = replace(
                    ran, ending=Ending.LEAK, faults=[MemoryFault(Ending.LEAK, "lost")], plain_ending=ran.ending
                )
        return CompiledRun(ran)


@pytest.fixture
def reduced(cli, write, tmp_path, monkeypatch):
    def run(last_statement, *arguments, overflows=lambda text: False, leaks=False, program=PROGRAM):
        calls = []
        monkeypatch.setattr(
            OriCompiler, "choose_engine", lambda _, __, options, ___: Buggy(options, calls, overflows, leaks)
        )
        source = write("a.ori", program % last_statement)
        result = cli("reduce", source, "-o", tmp_path / "out.ori", "--json", "-j1", *arguments)
        return result.json, calls

    return run


def test_a_crash_does_not_slide_into_another_at_the_same_site(reduced):
    found, calls = reduced("let a = 1 ^ 2; for i in 0..2 do print(msg: str([i].len() << a))")
    assert found["signature"] == "compiler-crash: Basic Block in _ has no terminator; logged: no shift"
    assert "<<" in found["text"]
    assert "^" not in found["text"]
    assert found["after"]["lines"] == 1
    assert "compiled" in calls
    assert "linked" not in calls


def test_a_wrong_result_is_reduced_without_valgrind_and_saved_with_the_right_one(reduced, tmp_path):
    found, calls = reduced("()", "--snapshot")
    assert found["signature"] == "mismatch: the compiled program prints another number"
    assert " by 3" in found["text"]
    assert "@steps" not in found["text"]
    assert calls.count("valgrind") == 2
    assert '// @expect-exit: 0\n// @expect-stdout: "3\\n"\n' in (tmp_path / "out.ori").read_text()


@pytest.mark.parametrize(
    ("statements", "first", "second"),
    [
        ("print(msg: str(steps(limit: 9))); print(msg: str(7 % 4))", " by 3", " % "),
        ("print(msg: str(7 % 4)); print(msg: str(steps(limit: 9)))", " % ", " by 3"),
    ],
)
def test_of_two_bugs_that_print_wrong_numbers_the_first_is_kept(reduced, statements, first, second):
    found, _ = reduced(statements, program=PROGRAM.partition("\n")[0] + "\n@main () -> void = { %s }")
    assert found["signature"] == "mismatch: the compiled program prints another number"
    assert first in found["text"]
    assert second not in found["text"]
    assert found["text"].count("print") == 1


def test_a_leak_that_only_valgrind_sees_does_not_change_which_lines_are_wrong(reduced):
    found, _ = reduced("print(msg: str(7 % 4))", leaks=True)
    assert found["signature"] == "mismatch: the compiled program prints another number"
    assert found["text"].count("print") == 1


def test_the_interpreter_goes_on_panicking_for_the_same_reason(reduced):
    program = "@main () -> void = { let a = [1, 2]; let b: Option<int> = None; if a.len() > 1 then { %s } else todo() }"
    found, _ = reduced("unreachable()", program=program)
    assert found["signature"] == "mismatch: the interpreter panicked, the compiled program returned"
    assert found["text"] == "@main () -> void = unreachable();\n"


def test_a_slide_that_only_valgrind_sees_is_taken_back(reduced):
    found, _ = reduced("()", overflows=lambda text: "@steps" not in text)
    assert found["signature"].startswith("mismatch")
    assert "@steps" in found["text"]
    assert "first" not in found["text"]
    assert "limit" not in found["text"]


def test_a_memory_fault_does_not_slide_into_the_wrong_result_beside_it(reduced):
    found, _ = reduced("[7, 8, 9].reverse();", overflows=lambda text: "reverse" in text)
    assert found["signature"] == "memory-fault: corruption, invalid write"
    assert "reverse" in found["text"]
    assert " by " not in found["text"]


def test_a_failure_that_does_not_come_again_writes_nothing(reduced, tmp_path):
    once = iter([True])
    found, _ = reduced("()", overflows=lambda text: next(once, False))
    assert "did not come again" in found["error"]
    assert not (tmp_path / "out.ori").exists()
