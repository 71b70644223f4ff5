"""`dual`, `doctor` and `step` on a compiler with no dumps and no leak check."""

import csv

import pytest

from tests.standins import FEBRUARY

ROWS = list(csv.DictReader((FEBRUARY / "expected.tsv").read_text().splitlines(), delimiter="\t"))
EXITS = {"match": 0, "build-failed": 2, "timeout": 3, "unsupported": 3}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_each_program_gets_its_verdict(cli, february, row):
    limit = ["--timeout", 5] if "timeout" in row["verdict"] else []
    result = cli("dual", FEBRUARY / row["file"], "--json", *limit)
    assert result.json["verdict"] in row["verdict"].split("|")
    assert row["says"] in result.json["reason"]
    assert result.code == EXITS.get(result.json["verdict"], 1)


def test_the_value_of_main_is_no_part_of_the_output(cli, february):
    ran = cli("dual", FEBRUARY / "int-main.ori", "--json").json["runs"]["interpreter"]
    assert (ran["stdout"], ran["exit_code"]) == ("bye\n", 3)


def test_doctor_lists_what_held(cli, february):
    found = cli("doctor", "--json").json
    held = [assumption["text"] for assumption in found["assumptions"] if assumption["held"]]
    assert held == [
        "a small program builds and links",
        "`ori run` reports a panic, and exits 1",
        "a compiled program exits with the value of @main",
    ]
    assert found["can"] == ["LLVM IR", "leaks", "invalid accesses, with valgrind"]
    assert "ORI_DUMP_AFTER_LLVM prints LLVM IR: ORI_DEBUG_LLVM does" in cli("doctor").out


def test_step_says_what_the_binary_lacks(cli, february):
    result = cli("step", FEBRUARY / "int-main.ori")
    assert result.code == 2
    assert "prints neither ARC IR" in result.err
    assert "int-main.ori" not in result.err
    assert "E2001" in cli("step", FEBRUARY / "type-error.ori").err


def test_a_memory_fault_leads_into_the_llvm_ir(cli, february):
    found = cli("dual", FEBRUARY / "overflow-same-output.ori", "--json").json
    llvm = ["", *found["artifacts"]["llvm"].split("\n")]
    fault = found["memory_faults"][0]
    assert (fault["kind"], fault["at"]["function"], fault["made"]["function"]) == ("corruption", "@main", "@main")
    assert llvm[fault["at"]["llvm_line"]].startswith("define")
    assert "@ori_list_alloc_data(" in llvm[fault["made"]["llvm_line"]]


def test_the_log_comes_before_the_folded_warnings(cli, february):
    said = cli("dual", FEBRUARY / "template-dropped.ori", "--json").json["diagnostics"]
    assert [(each["code"], each["count"]) for each in said] == [("logged", 1), ("logged", 1), ("warning", 2)]
    assert said[0]["text"] == "WARN unresolved method call method=to_str recv_type=Idx::INT"
    assert cli("dual", FEBRUARY / "template-dropped.ori").out.count("E4001") == 1


def test_a_crash_is_told_in_the_verifiers_words(cli, february):
    result = cli("dual", FEBRUARY / "compiler-crash.ori")
    assert "crashed on @area: Basic Block in function '_ori_area' does not have terminator!\nlabel %entry" in result.out
    assert "before lowering" not in result.out
    assert "define" in cli("dual", FEBRUARY / "compiler-crash.ori", "--json").json["artifacts"]["llvm"]


def test_a_logged_line_has_no_addresses(cli, february):
    reason = cli("dual", FEBRUARY / "parcels-compiler-crash.ori", "--json").json["reason"]
    assert reason.endswith('rhs_type="i64"')


def test_a_backtrace_does_not_push_out_the_message(cli, february, monkeypatch):
    monkeypatch.setenv("RUST_BACKTRACE", "1")
    interpreter = cli("dual", FEBRUARY / "interpreter-crash.ori").out.partition("── compiled")[0]
    assert "Formatting argument out of range" in interpreter
    assert "lines left out" in interpreter


def test_a_release_build_and_the_sweep(cli, february):
    source = FEBRUARY / "debug-differs-from-release.ori"
    released = cli("dual", source, "--release", "--json").json
    assert (released["runs"]["aot"]["stdout"], released["origin"]["build_flags"]) == ("0\n", ["--release"])
    swept = cli("dual", source, "--sweep", "--json").json
    assert swept["verdict"] == "mismatch"
    assert [trial["switch"] for trial in swept["sweep"] if trial["effect"] == "run-changed"] == ["--release"]
    assert "--opt=z" in [trial["switch"] for trial in swept["sweep"]]


def test_a_stripped_program_is_said_to_have_no_names(cli, february):
    assert "stripped" in cli("dual", FEBRUARY / "overflow-same-output.ori", "--release", "--json").json["reason"]


@pytest.mark.parametrize("name", ["parcels-overflow.ori", "compiler-crash.ori"])
def test_a_recording_and_a_report_keep_the_findings(cli, february, tmp_path, name):
    first = cli("dual", FEBRUARY / name, "--save", tmp_path / "run.json", "--json").json
    again = cli("dual", tmp_path / "run.json", "--json").json
    whence = {"origin": None, "command": None}
    assert again | whence == first | whence
    assert cli("dual", tmp_path / "run.json", "--html", tmp_path / "run.html").code == 1
    assert first["reason"][:30] in (tmp_path / "run.html").read_text()
