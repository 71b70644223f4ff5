"""Repairs, ledgers, rules and copy hints as `check` shows them, and `--repair`."""

import gzip
import os

import pytest

from arctui.blame import repairs
from tests.helpers import SAMPLES, arc
from tests.repair.test_search import LEDGER
from tests.samples import TOUR

GOOD = (LEDGER / "ledger.good.arc").read_text()
MISSING = GOOD.replace("    RcInc %0 [HeapPtr]\n    Jump bb5(", "    Jump bb5(")
SURPLUS = GOOD.replace("    RcInc %47 [FatPtr]\n", "    RcInc %47 [FatPtr]\n    RcInc %47 [FatPtr]\n")
LEAK = arc('%1: str [FatVal] = "text"; Return %0', "%0: bool [own]")
BEYOND_REPAIR = arc("Jump bb7", name="g")


@pytest.mark.parametrize("text", [MISSING, SURPLUS], ids=["missing", "surplus"])
def test_the_compilers_own_ir_is_restored(cli, write, tmp_path, text):
    result = cli("check", write("a.arc", text), "--repair", tmp_path / "out.arc", "--json")
    assert (result.code, len(result.json["findings"]), result.json["notes"]) == (1, 1, [])
    assert (tmp_path / "out.arc").read_text() == GOOD
    assert result.json["command"].endswith(f"--repair {tmp_path / 'out.arc'}")


def test_the_blame_goes_where_the_repair_does(cli, write):
    path = write("a.arc", MISSING)
    (finding,) = cli("check", path, "--json").json["findings"]
    assert (finding["kind"], finding["line"], finding["fault_line"]) == ("double-free", 676, 711)
    assert finding["message"].startswith("a retain of %0 is missing, so %8 is released")
    (edit,) = finding["repair"]["edits"]
    assert (edit["action"], edit["line"], edit["instruction"]) == ("add", 676, "RcInc %0 [HeapPtr]")
    ledger = [(entry["line"], entry["delta"], entry["held"]) for entry in finding["ledger"]]
    assert ledger[-2:] == [(708, -1, 0), (711, -1, -1)]
    assert [each["line"] for each in finding["consequences"]] == [812, 821, 757]
    text = cli("check", path).out
    assert "   708 | −1 → 0      RcDec %0 [HeapPtr]  ◂ given up here" in text
    assert "       +     RcInc %0 [HeapPtr]\n   676 |     Jump bb5(" in text
    assert "also clears double-free at line 812" in text


def test_a_ledger_and_its_landmarks_are_in_the_order_of_the_path(cli, write):
    rows = [line.split("|")[0].strip() for line in cli("check", write("a.arc", SURPLUS)).out.split("\n") if "|" in line]
    assert rows == ["186", "225", "226", "227", "230", "232", "233", "196"]


@pytest.mark.parametrize("kind", ["drop-release", "double-release", "early-release", "drop-retain"])
def test_a_planted_fault_is_one_finding_in_its_pass_and_its_repair_runs(cli, tmp_path, kind):
    out = tmp_path / "out.arc"
    found = cli("check", TOUR, "--plant", kind, "--repair", out, "--json").json
    (finding,) = found["findings"]
    assert (finding["phase"], len(finding["repair"]["edits"]), found["notes"]) == ("realize_rc_reuse", 1, [])
    assert cli("check", out, "--rules", "builtin").code == 0
    ran, usual = cli("run", out, "--rules", "builtin", "--json").json, cli("run", TOUR, "--json").json
    assert (ran["outcome"], ran["stdout"]) == ("returned", usual["stdout"])


@pytest.mark.parametrize("bad", sorted((SAMPLES / "faults").glob("*.bad.arc")), ids=lambda path: path.name)
def test_each_fault_of_the_gallery_is_repaired_to_run_as_its_twin_does(cli, tmp_path, bad):
    out = tmp_path / "out.arc"
    cli("check", bad, "--repair", out)
    assert cli("check", out).code == 0
    ran, good = cli("run", out, "--json").json, cli("run", str(bad).replace(".bad.", ".good."), "--json").json
    assert (ran["outcome"], ran["result"]) == (good["outcome"], good["result"])


def test_faults_that_the_checker_left_unlisted_get_their_repairs_too(cli, write):
    arms = "; ".join(f"bb{n}:; %1{n}: int = Apply @len(%1 [borrow]); Return %0" for n in range(1, 6))
    switch = "Switch %0 [1 => bb1, 2 => bb2, 3 => bb3, 4 => bb4, default => bb5]"
    found = cli("check", write("a.arc", arc(f"{switch}; {arms}", "%0: int [own], %1: str [own]")), "--json").json
    assert [(each["path"][-1], each["repair"]["other_repairs"]) for each in found["findings"]] == [
        (f"bb{n}", 4) for n in range(1, 6)
    ]
    assert found["notes"] == []


def test_an_old_mistake_that_shows_in_a_new_place_is_not_blamed_on_the_later_pass(cli, write):
    def dump(phase, last_arm):
        body = f"Branch %0 ? bb1 : bb2; bb1:; RcDec %1; Return %0; bb2:; {last_arm}"
        return f"=== ARC IR after {phase} ===\n" + arc(body, "%0: bool [own], %1: str [borrow]")

    log = dump("realize_rc_reuse", "Unreachable") + dump("merge_blocks", "RcDec %1; Return %0")
    findings = cli("check", write("a.log", log), "--json").json["findings"]
    assert [each["phase"] for each in findings] == ["realize_rc_reuse"]


def test_literals_are_written_whole(cli, write, tmp_path):
    long = "a literal that is a good deal longer than the forty bytes of a dump"
    source = write("a.ori", f'@main () -> void = print(msg: "{long}");\n')
    cli("check", source, "--plant", "drop-release", "--repair", tmp_path / "out.arc")
    assert cli("run", tmp_path / "out.arc", "--json").json["stdout"] == f"{long}\n"
    assert cli("check", tmp_path / "out.arc", "--json").json["rules"] == "builtin"
    assert "PLANTED FAULT" in (tmp_path / "out.arc").read_text()


def test_rules_that_the_new_file_does_not_show_are_named(cli, write, tmp_path):
    assert (
        "with --rules april"
        in cli("check", write("a.arc", LEAK), "--rules", "april", "--repair", tmp_path / "o.arc").out
    )


@pytest.mark.parametrize(("margin", "ending"), [(b"", b"\r\n"), (b"12:00:01 ", b"\n")])
def test_the_users_text_is_kept(cli, write, tmp_path, margin, ending):
    def dressed(text):
        return b"".join(margin + line + ending for line in [b"caf\xe9", *text.encode().splitlines()])

    cli("check", write("a.log", dressed(LEAK)), "--repair", tmp_path / "out.log")
    assert (tmp_path / "out.log").read_bytes() == dressed(LEAK.replace("Return", "RcDec %1 [FatPtr]\n    Return"))


def test_a_packed_log_is_written_unpacked(cli, write, tmp_path):
    log = (SAMPLES / "rename.log").read_text()
    cli("check", write("a.log.gz", gzip.compress(log.encode())), "--repair", tmp_path / "out.log")
    assert len((tmp_path / "out.log").read_text().splitlines()) == len(log.splitlines()) - 1
    assert cli("check", tmp_path / "out.log").code == 0


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_overwritten(cli, write, tmp_path, link):
    path = out = write("a.arc", LEAK)
    if link:
        out = tmp_path / "b.arc"
        link(path, out)
    result = cli("check", path, "--repair", out)
    assert (result.code, path.read_text()) == (2, LEAK)
    assert "is an input" in result.err


def test_what_cannot_be_written_is_refused(cli, write, tmp_path):
    path, out = write("a.arc", LEAK), tmp_path / "out.arc"
    for arguments in (
        [path, path, "--repair", out],
        [tmp_path, "--repair", out],
        [path, "--repair", tmp_path],
        [path, "--repair", "-"],
        [path, "--repair", tmp_path / "b.ori"],
        [path, "--repair", out, "--html", out],
    ):
        assert cli("check", *arguments).code == 2
    assert [each.name for each in tmp_path.iterdir()] == ["a.arc"]


@pytest.mark.parametrize(
    ("text", "why"), [(GOOD, "no fault to repair"), (BEYOND_REPAIR, "no repair for @g")], ids=["clean", "beyond"]
)
def test_nothing_is_written_without_a_repair(cli, write, tmp_path, text, why):
    assert why in cli("check", write("a.arc", text), "--repair", tmp_path / "out.arc").out
    assert not (tmp_path / "out.arc").exists()


def test_faults_that_are_left_in_the_new_file_are_named(cli, write, tmp_path):
    result = cli("check", write("a.arc", LEAK + BEYOND_REPAIR), "--repair", tmp_path / "out.arc")
    assert "it still has the faults of @g" in result.out


def test_a_function_with_no_repair_is_named_as_its_dialect_writes_it(cli, write, tmp_path):
    path = write("a.lcnf", "def f (x_1 : obj) : obj :=\n  jmp block_9 x_1\n")
    assert "there is no repair for f\n" in cli("check", path, "--repair", tmp_path / "out.lcnf").out


def test_a_fault_with_no_repair_says_why(cli, write):
    path = write("a.arc", arc('%1: str = "text"; RcDec %1; %2: int = Apply @mystery(%1 [borrow]); Return %2'))
    (finding,) = cli("check", path, "--json").json["findings"]
    assert (finding["repair"], finding["no_repair"]) == (None, "not-found")
    assert "= no repair: no change to its RC ops" in cli("check", path).out


def test_no_search_is_made_for_clean_ir_or_for_a_verdict_alone(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr(repairs, "mend", None)
    assert cli("check", write("a.arc", GOOD), "--html", tmp_path / "a.html").code == 0
    assert cli("census", write("b.arc", LEAK).parent, "--json").json["n"] == 2


def test_a_verdict_names_its_rules(cli, write):
    path = write("a.arc", arc("%0: int = 1; Return %0", name="main"))
    opened, named = cli("check", path, "--json").json, cli("check", path, "--rules", "april", "--json").json
    assert (opened["rules"], opened["functions"][0]["rules_candidates"]) == (None, ["latest", "april"])
    assert (named["rules"], named["functions"][0]["rules_basis"]) == ("april", "--rules names them")
    assert cli("check", path, TOUR, "--json").json["rules"] is None
    assert cli("check", path).out.endswith("; rules: open (latest or april)\n")
    assert "rules: april, since --rules names them" in cli("run", path, "--rules", "april").out
    assert cli("run", TOUR, "--json").json["rules"] == "builtin"


def test_copies_in_loops_come_first_across_functions(cli, write):
    push = "RcInc %1; %2: [int] [RcPtr] = Apply @push(%1 [own], %0 [own]); RcDec %2"
    params = "%0: bool [own], %1: [int] [own]"
    once = arc(f"{push}; Return %1", params, name="once")
    looped = arc(f"Jump bb1; bb1:; {push}; Branch %0 ? bb1 : bb2; bb2:; Return %1", params, name="looped")
    path = write("a.arc", once + looped)
    hints = cli("check", path, "--json").json["hints"]
    assert [(hint["kind"], hint["function"]) for hint in hints] == [("copy", "looped"), ("copy", "once")]
    text = cli("check", path).out
    assert text.index("@looped") < text.index("@once")
    assert "Return %1  ◂ still held for this" in text


def test_namesakes_go_by_the_name_in_the_ir(cli, write, tmp_path):
    text = arc("RcDec %1; Return %0", "%0: bool [own], %1: str [own]", name="size")
    text += arc("Return %0", "%0: bool [own], %1: [int] [own]", name="size")
    found = cli("check", write("a.arc", text), "--repair", tmp_path / "out.arc", "--json").json
    assert [each["name"] for each in found["functions"]] == ["size", "size"]
    assert [each["function"] for each in found["findings"]] == ["size"]
    assert cli("check", tmp_path / "out.arc").code == 0
