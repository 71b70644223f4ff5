import cProfile
import csv
import json
import pstats
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arctui.blame.execution import Execution
from arctui.blame.judge import Judgement
from arctui.captures.model import Capture
from arctui.engines.protocol import Options
from arctui.ir.linker import Linker
from arctui.machine.machine import Machine
from arctui.mutate.faults import Mutation
from arctui.ori.builtin.engine import BuiltinEngine
from arctui.ori.builtin.evaluator.evaluator import evaluate
from arctui.ori.builtin.front import check_source, check_sources, lower
from arctui.ori.builtin.llvm.emit import emit_module
from arctui.ori.builtin.llvm.launch import NativeJob, run_native
from arctui.ori.builtin.pipeline import Pass, run_passes
from arctui.ori.builtin.sources import Sources
from arctui.ori.fuzzing.programs import program
from arctui.support.job import Job
from tests.helpers import ARCTUI, SAMPLES, drive, function
from tests.tui.screens import stepper

TOUR = SAMPLES / "tour.ori"


def run_everywhere(path, native=True):
    """What the evaluator makes of a program, once the checker, the machine and LLVM are seen to agree."""
    engine = BuiltinEngine(Options(), "")
    captured, compiled = engine.compile(path, Job())
    assert compiled, captured.errors
    judgement = Judgement(Capture(engine.origin, [captured]), {}, Job())
    assert (judgement.verdict, [b.finding for b in judgement.blamed if b.repaired_by]) == ("clean", [])
    expected = evaluate(check_sources(Sources.starting_at(path), Job()), [], 20, Job())
    runs = {phase: Execution(captured, "main", phase).run()[1] for phase in Pass}
    if native:
        task = NativeJob(list(compiled.functions.values()), emit_module(compiled.functions), [])
        runs["llvm"] = run_native(task, 30, Job()).outcome
    for name, ran in runs.items():
        assert (ran.outcome, ran.exit_code, ran.stdout, ran.notes) == (
            expected.outcome,
            expected.exit_code,
            expected.stdout,
            [],
        ), name
    return expected


EXPRESSIONS = {
    "(-7 / 2, -7 div 2, -7 % 3, 2 ** 10, 6 & 3, 1 << 4, ~5)": "(-3, -4, -1, 1024, 2, 16, -6)",
    "catch(expr: 9223372036854775807 + 1)": 'Err("integer overflow")',
    "catch(expr: -9223372036854775808 % -1)": 'Err("integer overflow")',
    "catch(expr: 1 / 0).is_err() && catch(expr: 1 << 64).is_err() && catch(expr: [1][-1]).is_err()": "true",
    "(1.5 * 2.0, 1.0 / 0.0, 0.1 + 0.2, -2.5 % 2.0, float(3), int(-2.9), 1e21)": "(3, inf, 0.30000000000000004, -0.5, 3, -2, 1000000000000000000000)",
    '("héllo".len(), "héllo"[1], "héllo"[# - 1], "a,b".split(sep: ","), \'x\')': '(6, "é", "o", ["a", "b"], \'x\')',
    '{ let n: Option<int> = None; (n ?? 4, n ?? Some(5), Some(1) ?? panic(msg: "lazy")) }': "(4, Some(5), 1)",
    "{ let i = 0; while i != 3 || false do i += 1; i }": "3",
    "{ let xs = [[1], [2]]; let ys = xs; xs[1][0] += 5; (xs, ys, [0, ...ys[0], 9]) }": "([[1], [7]], [[1], [2]], [0, 1, 9])",
    '{ let p = P { x: 1, y: "a" }; let q = p; p.x = 2; let { x, y } = p; (x, y, q, P { x: 9, ...q }.x) }': '(2, "a", P { x: 1, y: "a" }, 1)',
    "match [1, 2, 3] { [] -> [0], [1, ..rest] -> rest, [..] -> [9] }": "[2, 3]",
    "match (5, 'b') { (n @ 1..=5, 'a' | 'b') if n > 4 -> n, _ -> 0 }": "5",
    '{ let x = 1; let f = () -> x; x = 2; let id = v -> v; (f(), id(x), id("s")) }': '(1, 2, "s")',
    "for x in 0..9 yield { if x == 1 then continue; if x == 2 then continue 20; if x == 4 then break 40; x }": "[0, 20, 3, 40]",
    "for x in 9223372036854775806..=9223372036854775807 yield x % 2": "[0, 1]",
    "loop:outer { for x in [1, 2] do { if x == 2 then break:outer x * 10 } }": "20",
    "{ let it = [1, 2, 3].iter().map(x -> x * 2); let (a, rest) = it.next(); (a, rest.count(), it.rev().collect()) }": "(Some(2), 2, [6, 4, 2])",
    '(1..).iter().zip(repeat(value: "r")).skip(1).take(2).enumerate().collect()': '[(0, (2, "r")), (1, (3, "r"))]',
    '{ let s: Set<int> = [1, 2, 1].iter().collect(); (s.len(), {"a": 1}["b"], {a: 1}.insert("c", 2)) }': '(2, None, {"a": 1, "c": 2})',
    '(halve(n: 8), halve(n: 6), P { x: 3, y: "" }.twice(), 4.twice())': '(Ok(2), Err("odd"), 6, 8)',
    '{ let order = ""; sub(b: { order += "b"; 1 }, a: { order += "a"; 3 }); order }': '"ba"',
    '`{7:03}|{"a":>3}|{2.5:.2}|{Some(1)}|{{}}`': '"007|  a|2.50|Some(1)|{}"',
    "(None < Some(0), [1, 2] < [1, 3], len(collection: [1]), catch(expr: assert_eq(actual: 1, expected: 2)))": '(true, true, 1, Err("assertion failed: 1 != 2"))',
}
DECLARATIONS = """
type P = { x: int, y: str }
trait Sized { @size (self) -> int  @twice (self) -> int = self.size() * 2; }
impl Sized for P { @size (self) -> int = self.x; }
impl int: Sized { @size (self) -> int = self; }
@half (n: int) -> Result<int, str> = if n % 2 == 0 then Ok(n / 2) else Err("odd");
@halve (n: int) -> Result<int, str> = half(n: half(n:)?);
@sub (a: int, b: int) -> int = a - b;
"""


def test_the_language(write):
    prints = "".join(f"    print(msg: ({expression}).debug());\n" for expression in EXPRESSIONS)
    printed = run_everywhere(write("a.ori", f"{DECLARATIONS}@main () -> void = {{\n{prints}}}")).stdout
    assert dict(zip(EXPRESSIONS, printed.splitlines(), strict=True)) == EXPRESSIONS


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / (1 - 1)", "division by zero"),
        ("4611686018427387904 * 2", "integer overflow"),
        ("-(-9223372036854775808)", "integer overflow"),
    ],
)
def test_native_arithmetic_panics(write, body, message):
    ran = run_everywhere(write("a.ori", f"@main () -> int = {body};"))
    assert (ran.outcome, ran.exit_code, ran.message) == ("panicked", 1, message)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('@main () -> int =\n  1 + "a";', 'expected `int`, found `str`\n --> {}:2:7\n2 |   1 + "a";\n  |       ^^^'),
        ("@main () -> int = { let $x = 1; x = 2; x }", "cannot be assigned"),
        ("@main () -> int = { let x = 1; let f = () -> { x = 2 }; 0 }", "captured"),
        ("@main () -> int = match Some(1) { Some(x) if x > 0 -> 1, None -> 0 }", "does not cover"),
        ("@main () -> int = nope;", "`nope` is not defined"),
        ('@main () -> int = "open', "not closed"),
        ("@main () -> int = 9223372036854775808;", "64 bits"),
        ("@f<T> (x: T) -> int = f(x: [x]);\n@main () -> int = f(x: 1);", "grows without bound"),
        ("type N<T> = A | B(next: N<[T]>);\n@main () -> int = { let n: N<int> = A; 0 }", "grows without bound"),
        ("@main () -> int = " + "(" * 5000 + "1" + ")" * 5000, "nested past the limit"),
        ("@main () -> int = 1" + " + 1" * 5000, "nested past the limit"),
        ("use std.math { sqrt }", "does not support imports"),
        ("@f () -> int uses Http = 1;", "does not support capabilities"),
        ('extern "c" { }', "use the real compiler"),
    ],
    ids=lambda value: value[:30],
)
def test_errors(cli, write, source, message):
    path = write("a.ori", source)
    result = cli("step", path)
    assert result.code == 2
    assert message.replace("{}", str(path)) in result.err


def test_every_pass_does_something_in_the_tour(cli):
    run_everywhere(TOUR)
    document = cli("step", TOUR, "--json").json
    points = [point for function in document["functions"] for point in function["checkpoints"]]
    assert {point["phase"] for point in points if point["changed_by"]} == set(Pass) - {"lowered"}
    final = "".join(point["ir"] for point in points if point["phase"] == "realize_annotations")
    assert all(text in final for text in ("Reuse", " x2", "Select", "= null"))
    assert document == cli("step", TOUR, "--json").json


def test_a_saved_capture_keeps_whole_literals(cli, write, tmp_path):
    text = "a literal that is far longer than the forty bytes that are printed"
    cli("step", write("a.ori", f'@main () -> void = print(msg: "{text}");'), "--save", tmp_path / "a.json")
    assert cli("run", tmp_path / "a.json", "--json").json["stdout"] == text + "\n"


@pytest.mark.parametrize("kind", [kind for kind in Mutation if kind != "swap-branch"])
@pytest.mark.parametrize("phase", ["realize_rc_reuse", "merge_blocks"])
def test_a_planted_fault_is_blamed_on_its_pass(cli, kind, phase):
    result = cli("check", TOUR, "--plant", f"{kind}@{phase}", "--json").json
    assert {finding["introduced_by"] for finding in result["findings"]} == {phase}
    assert result["origins"][0]["planted"] == f"{kind}@{phase}"


def test_an_endless_program_is_stopped(write):
    stopped = evaluate(check_source("@main () -> void = loop { () }", Job()), [], 0.05, Job())
    endless = evaluate(
        check_source("@f (n: int) -> int = 1 + f(n:);\n@main () -> int = f(n: 0);", Job()), [], 30, Job()
    )
    assert (stopped.outcome, endless.outcome) == ("timeout", "limit")


def test_llvmlite_is_not_imported_by_stepping():
    code = "import sys; from arctui.cli.main import run; run(['demo']); sys.exit('llvmlite' in sys.modules)"
    assert subprocess.run([ARCTUI[0], "-c", code], capture_output=True).returncode == 0


async def test_the_source_pane_follows_the_cursor():
    async with drive(stepper(TOUR, function="announce", phase="lowered")) as ui:
        await ui.answer("slash", "@ori_print")
        await ui.press("t", "t", "t", "t")
        assert "print(msg: name)" in ui.screen.details.current.text
        assert "builtin engine" in ui.text


@given(st.integers())
def test_generated_programs_agree(tmp_path_factory, seed):
    path = tmp_path_factory.mktemp("generated") / "a.ori"
    path.write_text(program(str(seed)))
    assert run_everywhere(path, native=seed % 3 == 0).outcome == "returned"


def test_real_programs(corpus, cli):
    folder = corpus / "ori/programs"
    for row in csv.DictReader(
        (folder / "expected.tsv").read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    ):
        if row["exit_code"] == "compile-error":
            assert cli("step", folder / row["path"]).code == 2
        else:
            ran = run_everywhere(folder / row["path"])
            assert (ran.exit_code, ran.stdout) == (
                int(row["exit_code"]),
                "" if row["stdout"] == "-" else json.loads(row["stdout"]),
            )


def test_real_snapshot_programs_and_lowered_ir(corpus, cli):
    result = cli("check", corpus / "ori/snapshots", "--engine", "builtin", "--json").json
    assert (result["verdict"], result["problems"]) == ("clean", [])
    for path in (corpus / "ori/snapshots").rglob("*.lowered.arc"):
        assert cli("check", path, "--engine", "builtin").code == 0, path


def test_the_passes_stay_linear_with_many_values_live():
    def calls(count):
        lets = "".join(f'let a{n} = "x" + str({n}); if a{n}.len() > 2 then print(msg: a{n});' for n in range(count))
        names = ", ".join(f"a{n}" for n in range(count))
        lowered = lower(check_source(f"@main () -> int = {{ {lets} [{names}].len() }}", Job()))
        profile = cProfile.Profile()
        profile.runcall(run_passes, lowered, Job())
        return pstats.Stats(profile).total_calls

    assert calls(400) <= 12 * calls(40)


def test_filling_a_shared_cells_hole_is_no_mutation_natively_either():
    body = (
        "%0: Chain [RcPtr] = null; %1: Chain [RcPtr] = Construct Variant(Chain.1)(%0); RcInc %1 [HeapPtr];"
        "%2: Chain [RcPtr] = Construct Variant(Chain.0)(); Set %1.0 = %2; RcDec %1 [HeapPtr]; %3: () = (); Return %3"
    )
    functions = {"main": function(body, name="main")}
    native = run_native(NativeJob(list(functions.values()), emit_module(functions), []), 30, Job()).outcome
    assert native.outcome == Machine(Linker(functions)).run(functions["main"]).outcome == "leak"
