"""Pasted traces, which need no Lean."""

import random
import re
import textwrap

import pytest

from arctui.lean.dialect.definition import LEAN
from tests.helpers import SAMPLES, drive
from tests.lean.helpers import PLANTED, SWAP, TOUR, function
from tests.report.test_html import browser, report  # noqa: F401
from tests.tui.screens import stepper

ORIS_WORDS = re.compile(r"%\d|\bbb\d|@Tree|\bRc(?:Inc|Dec)\b|\bReturn\b")
SHADOWED = """\
def add (p : @&obj) (q : obj) : tobj :=
  let fst : tobj := oproj[0] p;
  let fst : tobj := oproj[0] q;
  inc fst;
  dec[ref] q;
  return fst
"""
SAVED_AS = {
    "CRLF and a BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "colour": lambda text: re.sub(r"\[Compiler\S+", "\x1b[32m\\g<0>\x1b[0m", text),
    "indented": lambda text: textwrap.indent(text, "     "),
    "dedented": lambda text: re.sub(r"(?m)^    ", "", text),
    "tabs": lambda text: re.sub(r"(?m)^(?:  )+", lambda found: "\t" * (len(found[0]) // 2), text),
    "from Lake": lambda text: text.replace("[Compiler", "info: Tour.lean:8:4: [Compiler") + "Build completed.\n",
    "from CI": lambda text: textwrap.indent(text, "2026-03-01T10:00:00.1234567Z "),
    "with a log line inside": lambda text: text.replace("      | Tree.node", "[2/9] Built A\n      | Tree.node"),
    "from an editor": lambda text: re.sub(r"size: \d+", "\\g<0> ▼", text),
    "quoted": lambda text: re.sub(r"(?m)^", "> ", text).replace("> \n", ">\n"),
    "from a container": lambda text: textwrap.indent(text, "build-1  | "),
    "numbered": lambda text: "".join(f"{at:>6}\t{line}\n" for at, line in enumerate(text.split("\n"), 1)),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "in a bug report": lambda text: (
        f"```lean\ndef g (x : UInt8) : UInt8 :=\n  x + 1\n```\nIt gives\n```\n{text}```\n  Why?"
    ),
}


def essence(document):
    return [(each["kind"], each["phase"], each["instruction"], each["path"]) for each in document["findings"]]


def test_a_fault_is_told_in_leans_words_and_blamed_on_its_pass(cli):
    text = cli("check", PLANTED).out
    assert "a retain of left.2 is missing, so left.2 is stored after its last reference was given up" in text
    assert "path: entry → Tree.node → Bool.true → resetjp.5 → Bool.false → Bool.true" in text
    assert "introduced by: expandResetReuse" in text
    document = cli("check", PLANTED, "--json")
    assert not ORIS_WORDS.search(text + document.out + cli("step", PLANTED).out)
    (finding,) = document.json["findings"]
    lines = PLANTED.read_text().split("\n")
    printed = document.json["listings"][0]["ir"].split("\n")
    for row in finding["ledger"]:
        assert lines[row["line"] - 1].strip() == printed[row["ir_line"] - 1].strip() == row["instruction"]


def test_the_text_is_printed_as_it_was_read(cli, write):
    (function,) = cli("step", PLANTED, "--json").json["functions"]
    assert len(function["checkpoints"]) == 4
    for point in function["checkpoints"]:
        assert textwrap.indent(point["ir"], "    ") in PLANTED.read_text()
    assert cli("step", write("a.txt", SWAP), "--json").json["functions"][0]["checkpoints"][0]["ir"] == SWAP


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_trace_as_it_is_really_saved(way, cli, write):
    saved = cli("check", write("pasted.txt", SAVED_AS[way](PLANTED.read_text())), "--json").json
    assert essence(saved) == essence(cli("check", PLANTED, "--json").json)
    assert len(saved["functions"]) == 1


def test_repair_changes_one_line_of_the_trace(cli, tmp_path):
    cli("check", PLANTED, "--repair", tmp_path / "out.log")
    repaired = (tmp_path / "out.log").read_text()
    before, added, after = repaired.rpartition("          inc left.2;\n")
    assert (before + after, bool(added)) == (PLANTED.read_text(), True)
    assert cli("check", tmp_path / "out.log").code == 0


def test_what_the_text_leaves_open_is_unverified(cli, write):
    def reason(text):
        (doubt,) = cli("check", write("a.log", text), "--json").json["unverified"]
        return doubt["message"]

    assert "two variables are named fst" in reason(SHADOWED)
    assert "-Dpp.letVarTypes=true" in reason("def f @&x : tobj :=\n  let _x.1 := g x x;\n  return _x.1\n")
    assert "unknown instruction `frob x_3`" in reason(SWAP.replace("inc x_3", "frob x_3"))
    assert "comes before RC insertion" in reason(f"[boxing]\n{SWAP}")


def test_variables_of_one_name_are_kept_apart_and_printed_alike():
    function = LEAN.read_function(SHADOWED.replace("fst :", "fst#1 :", 1)).function
    assert function.text() == SHADOWED
    assert LEAN.read_function(LEAN.exact_text(function)).function.blocks == function.blocks
    assert not LEAN.gap_in(LEAN.read_function(LEAN.exact_text(function)).function)


def test_bad_text_gets_a_line_and_a_reason(cli, write):
    assert (
        "a.log:17: the function is cut off"
        in cli("check", write("a.log", SWAP[: SWAP.index("        jmp block_8 x_10")])).err
    )
    assert "indented as Lean printed it" in cli("check", write("a.log", SWAP.replace("  let x_11", "   let x_11"))).err
    pure = "[Compiler.saveMono] size: 1\n    def f (x : UInt8) : UInt8 :=\n      return x\n"
    assert "from toImpure on" in cli("step", write("a.log", pure)).err


def test_no_damage_ends_in_a_crash(cli, write):
    chance = random.Random(1)
    texts = [SWAP, PLANTED.read_text().rpartition("[Compiler.")[2]]
    for _ in range(120):
        words = re.split(r"(\s+)", chance.choice(texts))
        for _ in range(chance.randint(1, 3)):
            words[chance.randrange(len(words))] = chance.choice([*words, "", "\0", "⊥", "«", "x_0", "sproj[1,"])
        path = write("a.lcnf", "".join(words))
        assert cli("check", path).code in (0, 1, 2, 3)
        assert cli("diff", write("b.lcnf", texts[0]), path).code in (0, 1, 2, 3)


def test_renumbering_is_no_change_and_any_other_token_is(cli, write):
    def changes(text):
        document = cli("diff", write("a.lcnf", SWAP), write("b.lcnf", text), "--json")
        return document.code, sum(document.json["summary"].values())

    assert changes(re.sub(r"(?<!ctor)_(\d+)", lambda found: f"_{int(found[1]) + 40}", SWAP)) == (0, 0)
    assert changes(SWAP.replace("dec x_1;", "dec[ref] x_1;")) == (1, 1)
    assert changes(SWAP.replace("List.nil →", "default →")) == (1, 1)
    assert changes(SWAP.replace("(x_9 : obj)", "(x_9 : @& obj)")) == (1, 0)


@pytest.mark.parametrize("target", [TOUR, TOUR.parent], ids=["file", "folder"])
def test_each_command_that_runs_things_says_that_it_does_not_for_lean(target, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    commands = [["run"], ["test"], ["census"]]
    commands += [["dual"], ["reduce", "-o", tmp_path / "out.lean"]] if target.is_file() else []
    for command in commands:
        result = cli(*command, target)
        assert result.code == 2
        assert re.search(r"arctui (does not|keeps no|takes no) .*Lean", result.err)
    assert "does not run Lean" in cli("run", PLANTED).err
    assert "does not generate Lean" in cli("fuzz", "--engine", "lean", "-o", tmp_path / "run").err
    (tmp_path / "lakefile.toml").touch()
    monkeypatch.chdir(tmp_path)
    assert "does not generate Lean" in cli("fuzz", "-o", "run").err


def test_with_no_lean_it_says_how_to_get_one(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "install it with elan" in cli("doctor", TOUR).out
    assert "install it with elan" in cli("step", TOUR).err
    assert "install it with elan" in cli("check", "--module", "Lean").err
    assert "does not go with --at" in cli("check", "--module", "Lean", "--at", "result").err


def test_a_lean_project_inside_a_corpus_is_no_input_and_a_stray_source_is_named(cli, write, tmp_path):
    write("a.ori", (SAMPLES / "tour.ori").read_text())
    write("proofs/lakefile.toml", "")
    write("proofs/Proof.lean", "")
    assert cli("check", tmp_path, "--json").json["problems"] == []
    write("Stray.lean", "")
    assert "Stray.lean: this folder is read as Ori" in cli("check", tmp_path).out


async def test_the_stepper_shows_leans_text_and_follows_a_clicked_name():
    async with drive(stepper(PLANTED)) as ui:
        await ui.press("f")
        walk = ui.screen.session.walk
        assert walk.shown.row_text(ui.screen.view.current.after) == "dec tree;"
        assert "retain of left.2 missing above" in ui.text
        assert not ORIS_WORDS.search(ui.text)
        assert "execute" not in ui.text
        region = ui.screen.query_one("#after").region
        rows = [row[region.x : region.right] for row in ui.text.split("\n")[region.y : region.bottom]]
        y = next(y for y, row in enumerate(rows) if "inc right.4" in row)
        await ui.pilot.click("#after", offset=(rows[y].index("right.4"), y))
        await ui.settle()
        assert walk.shown.var_name(walk.value) == "right.4"


def test_a_report_shows_leans_text_and_follows_a_value(report):  # noqa: F811
    page = report("step", PLANTED)
    assert "dec tree;" in page.locator("#code .row.here").inner_text()
    page.locator("#code .row.here [data-value]").last.click()
    assert set(page.locator("#code .lit").all_inner_texts()) == {"tree"}
    assert "resetjp.5" in page.locator("#graph").text_content()
    assert not ORIS_WORDS.search(page.locator("body").inner_text())


EXTERN = """[Compiler.saveImpure] size: 0
    def len (a : @&obj) : tobj :=
      extern
[Compiler.saveImpure] size: 2
    def lent (a : @&obj) : tobj :=
      let n : tobj := len a;
      return n
"""


def test_an_extern_in_a_trace_is_a_signature(cli, write):
    assert cli("check", write("a.log", EXTERN), "--json").json["verdict"] == "clean"
    owning = EXTERN.replace("len (a : @&obj)", "len (a : obj)")
    assert cli("check", write("a.log", owning), "--json").json["findings"][0]["kind"] == "double-free"


def test_a_sound_trace_has_no_fault_wherever_it_is_cut(cli, write):
    caller = function("(x_1 : @& obj)", "let x_2 : tobj := lent x_1;|ret x_2")
    callee = function("(x_1 : @& obj)", "let x_2 : tobj := proj[0] x_1;|inc x_2;|ret x_2").replace("def f", "def lent")
    lines = (caller + callee + SWAP).splitlines(keepends=True)
    codes = [cli("check", write("a.log", "".join(lines[:end]))).code for end in range(1, len(lines) + 1)]
    assert 1 not in codes
    assert (codes[4], codes[-5], codes[-1]) == (3, 3, 0)
