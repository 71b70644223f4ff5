"""One command's JSON is enough to fix the bug."""

import json
import shlex
import shutil
from collections import defaultdict

import click
import pytest
from jsonschema import Draft202012Validator

from arctui.blame import aftermath
from arctui.cli.main import arctui
from arctui.report.documents.schema import DOCUMENTS, json_schema
from tests.helpers import ROOT, SAMPLES, arc
from tests.repositories import Repo, needs_git
from tests.samples import AFTER, HELLO, LEAK, LEAKY, LLVM, PROGRAM, TOUR
from tests.standins import FEBRUARY, FINAL

FAULTS = SAMPLES / "faults"
UNWINDING = FAULTS / "unwind-edge-skips-release"
PLANTS = ["drop-release", "double-release", "early-release", "drop-retain"]


@pytest.fixture(scope="module")
def definitions():
    """Stricter than the published ones, which leave room for more keys."""
    published = json_schema()["$defs"]
    return {
        name: each | {"additionalProperties": False} if "properties" in each else each
        for name, each in published.items()
    }


@pytest.fixture
def valid(cli, definitions):
    def run(command, *arguments):
        found = cli(command, "--json", *arguments).json
        Draft202012Validator({"$ref": f"#/$defs/{command}", "$defs": definitions}).validate(found)
        return found

    return run


@pytest.fixture
def snapshots(cli, write):
    source = write("corpus/a.ori", PROGRAM)
    cli("test", source.parent, "--engine", "builtin", "--bless")
    return source.parent


def test_the_committed_schema_is_current(cli):
    committed = json.loads((ROOT / "docs/schema.json").read_text())
    assert json.loads(cli("schema").out) == committed, "run `arctui schema > docs/schema.json`"
    assert committed["$defs"]["LedgerRow"]["properties"]["held"]["description"] == "After the row."
    assert "DualDocument" not in json.loads(cli("schema", "check").out)["$defs"]
    assert cli("schema", "completion").code == 2


def test_every_command_that_prints_json_has_a_schema():
    context = click.Context(arctui)
    commands = {name: arctui.get_command(context, name) for name in arctui.list_commands(context)}
    assert {name for name, each in commands.items() if any("--json" in p.opts for p in each.params)} == set(DOCUMENTS)


def test_the_output_of_the_commands_that_read_ir_fits_the_schema(valid, write):
    good = write("good.arc", FINAL)
    bad = write("bad.arc", LEAKY)
    assert valid("step", SAMPLES / "rename.log")["functions"]
    assert valid("demo")["functions"]
    assert valid("diff", good, bad)["functions"]
    assert valid("diff", "a.arc", good, "0", "100644", bad, "0", "100644")["path"] == "a.arc"
    assert valid("diff", "a.txt", good, "0", "100644", bad, "0", "100644")["text"]
    assert valid("check", FAULTS, SAMPLES / "rename.log")["findings"]
    assert valid("check", bad, "--repair", bad.with_name("out.arc"))["repaired"]
    assert valid("reduce", bad, "-o", bad.with_name("small.arc"))["signature"]
    assert valid("doctor", good)["engine"]
    assert valid("check", "missing.arc")["error"]
    write("census/a.arc", LEAKY.replace("inline", "inline, and then some\\n"))
    write("census/b.arc", LEAKY)
    (cause,) = valid("census", good.with_name("census"), "--record")["causes"]
    assert sorted(cause["cases"]) == ["a.arc", "b.arc"] and cause["signature"].startswith("leak")


def test_the_output_of_a_fuzzing_run_fits_the_schema(valid, tmp_path):
    assert valid("fuzz", "-o", tmp_path / "out", "--count", 2, "--plant", "drop-release", "--no-reduce")["groups"]


def test_the_output_of_a_history_fits_the_schema(valid, tmp_path, monkeypatch):
    needs_git(monkeypatch)
    repo = Repo(tmp_path)
    repo.commit("add", {"a.arc": LEAKY, "b.arc": FINAL})
    repo.write({"a.arc": None, "b.arc": LEAKY + "\n" * 99})
    assert len(valid("check", tmp_path, "--history")["commits"]) == 2
    assert any("removed_by" in function for function in valid("step", tmp_path, "--history")["functions"])


def repaired(findings, listings):
    """Each faulty function's IR with its repairs made, as the manual says to make them."""
    texts = {}
    for index, listing in enumerate(listings):
        rows = dict(enumerate(listing["ir"].splitlines(), 1))
        additions = defaultdict(list)
        edits = [edit for each in findings if each["listing"] == index for edit in each["repair"]["edits"]]
        for edit in edits:
            if edit["action"] != "add":
                rows[edit["ir_line"]] = ""
            if edit["action"] != "remove":
                additions[edit.get("to_ir_line", edit["ir_line"])].append(f"    {edit['instruction']}")
        lines = [text for at, row in rows.items() for text in (*additions[at], row) if text]
        texts[listing["function"]] = "\n".join([*lines, ""])
    return texts


def assert_sound(cli, write, source, phase, texts):
    """With those functions in place of the right compiler's, the program does as it should."""
    right = cli("step", source, "--engine", "builtin", "--at", phase, "--json").json["functions"]
    whole = write(
        "whole.arc", "".join(({each["name"]: each["checkpoints"][0]["ir"] for each in right} | texts).values())
    )
    assert texts and cli("check", whole, "--rules", "builtin").code == 0
    assert cli("run", whole, "--rules", "builtin", "--json").json["outcome"] == "returned"


@pytest.mark.parametrize("plant", PLANTS)
def test_a_planted_fault_is_repaired_from_the_json_of_check(valid, cli, write, plant):
    found = valid("check", TOUR, "--plant", plant)
    finding = found["findings"][0]
    listing = found["listings"][finding["listing"]]
    rows = [row.strip() for row in listing["ir"].splitlines()]
    source = TOUR.read_text().splitlines()
    last = finding["last_use"] if finding["kind"] == "leak" else finding["freed"]
    for place in (finding, finding["born"], last, finding["fault"], *finding["ledger"]):
        assert rows[place["ir_line"] - 1] == place["instruction"]
        assert "source" not in place or place["source"]["text"] == source[place["line"] - 1]
    assert finding["value"] in finding["message"]
    assert listing["compared_with"] == "analyze_function" and listing["changes"]
    assert_sound(cli, write, TOUR, finding["phase"], repaired(found["findings"], found["listings"]))
    (function,) = cli(*shlex.split(finding["command"])[1:], "--json").json["functions"]
    assert [point["ir"] for point in function["checkpoints"]] == [listing["ir"]]


def test_a_findings_command_names_its_own_file_of_a_folder(valid, cli, write):
    write("many/a.arc", FINAL)
    bad = write("many/it's.arc", LEAKY)
    (finding,) = valid("check", bad.parent)["findings"]
    assert shlex.split(finding["command"])[2] == str(bad)
    assert finding["source"] is None


@pytest.mark.parametrize("engine", ["builtin", "recorded"])
def test_a_findings_command_opens_the_log_or_the_baselines_and_not_a_source_that_they_name(valid, cli, write, engine):
    source = write("many/a.ori", PROGRAM)
    write(f"many/{AFTER}", FINAL)
    write("many/a.log", f"=== ARC IR after lowering: {source} ===\n{LEAKY}=== END ARC IR ===\n")
    for stem in ("gone", "also gone"):
        write(f"many/{stem}.main.realize_rc_reuse.after.arc", LEAKY.replace("a greeting", stem))
    found = valid("check", source.parent, "--engine", engine)
    assert len(found["findings"]) == 3
    for finding in found["findings"]:
        (function,) = cli(*shlex.split(finding["command"])[1:], "--json").json["functions"]
        assert [point["ir"] for point in function["checkpoints"]] == [found["listings"][finding["listing"]]["ir"]]
    assert "No such file" in valid("check", source.with_name("gone.ori"), "--engine", "builtin")["error"]


def test_a_move_in_lean_counts_only_the_lines_that_are_written(valid, write):
    rows = ["def f (x_1 : obj) : tagged :=", "dec x_1;", "let x_2 : tagged := g x_1;", "ret x_2"]
    text = "def g (x_1 : @& obj) : tagged :=\n  let x_2 : tagged := 0;\n  ret x_2\n" + "\n  ".join(rows) + "\n"
    found = valid("check", write("a.lcnf", text))
    (edit,) = found["findings"][0]["repair"]["edits"]
    lines = [row.strip() for row in found["listings"][0]["ir"].splitlines()]
    assert (lines[edit["ir_line"] - 1], lines[edit["to_ir_line"] - 1]) == ("dec x_1;", "ret x_2")


def test_ir_with_no_positions_is_traced_to_its_declaration(valid, toolchain):
    toolchain.script(final=LEAKY)
    source = valid("check", toolchain.source)["findings"][0]["source"]
    assert (source["line"], source["precision"], source["text"][:5]) == (2, "function", "@main")


def test_a_planted_fault_is_repaired_from_the_json_of_dual(valid, cli, write):
    found = valid("dual", TOUR, "--plant", "early-release")
    cause = found["cause"]
    first = cause["findings"][0]
    for key in ("instruction", "source", "born", "freed", "fault", "ledger", "repair", "command", "listing"):
        assert cause[key] == first[key] is not None
    assert [event["event"] for event in cause["life"]["events"]][-2:] == ["free", "fault"]
    assert_sound(cli, write, TOUR, cause["phase"], repaired(cause["findings"], found["listings"]))


def test_a_cause_tells_of_the_fault_that_a_run_can_see_before_a_latent_one(valid, toolchain):
    toolchain.script(
        final=LEAKY.replace("%0", "%7").replace("  bb0:\n", '  bb0:\n    %0: str [FatVal] = "short"\n'), aot=LEAK
    )
    cause = valid("dual", toolchain.source)["cause"]
    assert [each["latent"] for each in cause["findings"]] == [False, True]
    assert cause["repair"]["edits"][0]["instruction"] == "RcDec %7 [FatPtr]"


def test_a_diff_of_folders_says_whose_function_differs(valid, write):
    for name, text in {"old/a.arc": FINAL, "old/b.arc": FINAL, "new/a.arc": FINAL, "new/b.arc": LEAKY}.items():
        last = write(name, text)
    (function,) = valid("diff", last.parent.with_name("old"), last.parent)["functions"]
    assert (function["name"], function["program"]) == ("main", str(last))


def test_a_wrong_result_has_its_parting_and_brief_keeps_it(valid):
    found = valid("dual", TOUR, "--plant", "swap-branch", "--brief")
    cause = found["cause"]
    assert cause["instruction"] == cause["parting"]["at"]["instruction"] == cause["parting"]["instruction"]
    assert cause["source"]["text"] == TOUR.read_text().splitlines()[cause["source"]["line"] - 1]
    (listing,) = found["listings"]
    assert listing["ir"] is None and cause["instruction"] in [change["after"] for change in listing["changes"]]


def test_a_fault_below_the_ir_has_the_life_of_the_compiled_runs_object(valid, toolchain):
    toolchain.script(aot=LEAK)
    cause = valid("dual", toolchain.source)["cause"]
    assert (cause["kind"], cause["repair"]) == ("codegen", None)
    first = cause["life"]["events"][0]
    assert (first["event"], first["step"]) == ("alloc", None)


def test_with_no_arc_ir_the_evidence_still_has_its_source(valid, february):
    source = FEBRUARY / "parcels-overflow.ori"
    fault = valid("dual", source, "--brief")["memory_faults"][0]
    assert fault["made"]["source"]["text"].startswith(fault["made"]["function"]) and fault["made"]["instruction"]
    crash = valid("dual", FEBRUARY / "compiler-crash.ori")["crash"]
    assert [each["text"].split()[0] for each in crash["sources"]] == crash["functions"] != []


def test_a_mismatch_has_its_first_differing_line(valid, toolchain):
    toolchain.script(aot={"stdout": HELLO + "more\n"})
    assert valid("dual", toolchain.source)["difference"] == {"line": 2, "interpreter": None, "aot": "more"}


def test_brief_leaves_out_the_ir_and_nothing_else(valid, cli, toolchain):
    toolchain.script(llvm=LLVM)
    whole = valid("dual", toolchain.source)
    brief = valid("dual", toolchain.source, "--brief")
    assert whole["artifacts"]["arc"] == FINAL and LLVM in whole["artifacts"]["llvm"]
    assert brief["artifacts"] == whole["artifacts"] | {"arc": None, "llvm": None}
    assert brief["command"] == f"{whole['command']} --brief"
    assert brief.keys() == whole.keys() and brief["runs"]["aot"]["stdout"] == HELLO
    text = cli("dual", toolchain.source, "--brief", "--verbose").out
    assert "fn @main" not in text and "define" not in text


@pytest.mark.parametrize("command", ["test", "review"])
def test_a_snapshot_has_its_changes_and_its_faults(valid, cli, write, snapshots, command):
    found = valid(command, snapshots, "--plant", "drop-release")
    passed, changed = sorted(found["snapshots"], key=lambda entry: entry["status"] != "passed")
    assert (passed["changes"], "diff" in passed) == ([], False)
    (change,) = changed["changes"]
    baseline = (snapshots / AFTER).read_text().splitlines()
    assert (change["kind"], change["before"]) == ("release-removed", baseline[change["before_line"] - 1].strip())
    assert f"\n-    {change['before']}\n" in changed["diff"]
    assert (changed["verdict_before"], changed["verdict_after"]) == ("clean", "fault")
    assert_sound(cli, write, snapshots / "a.ori", changed["phase"], repaired(changed["findings"], found["listings"]))
    assert cli(*shlex.split(changed["command"])[1:], "--json").json["snapshots"] == found["snapshots"]


def test_new_and_stale_snapshots_have_their_text(valid, snapshots):
    shutil.move(snapshots / AFTER, snapshots / AFTER.replace("a.", "gone."))
    entries = {entry["status"]: entry for entry in valid("test", snapshots)["snapshots"]}
    assert "\n+fn @main" in entries["new"]["diff"] and "\n-fn @main" in entries["stale"]["diff"]


def test_a_run_has_the_life_of_the_object_at_fault_and_its_callers(valid):
    found = valid("run", TOUR, "--plant", "drop-retain")
    events = found["life"]["events"]
    assert f"#{found['life']['object']} " in found["message"]
    assert (events[0]["event"], events[0]["at"]) == ("alloc", found["born"])
    assert [(each["event"], each["at"]) for each in events[-2:]] == [
        ("free", found["freed"]),
        ("fault", found["stopped"]),
    ]
    assert events[-1]["step"] == found["steps"] - 1
    assert found["callers"][-1]["function"] == "main"
    assert f"@{found['stopped']['function']}(" in found["callers"][0]["instruction"]


def test_a_deep_stack_is_cut_and_counted(valid, write):
    body = "%1: int = 0; %2: bool = %0 > %1; Branch %2 ? bb1 : bb2; bb1:; %3: int = 1; %4: int = %0 - %3"
    body += (
        "; %5: int = Apply @f(%4 [own]); Return %5; bb2:; %6: [int] = Construct List(); RcDec %6; RcDec %6; Return %0"
    )
    found = valid("run", write("a.arc", arc(body, "%0: int [own]")), "--function", "f", "--arg", "60")
    assert (found["outcome"], len(found["callers"]), found["callers_left_out"]) == ("double-free", 50, 10)


def test_a_private_variable_is_in_no_origin_even_if_a_capture_holds_it(valid, cli, write, tmp_path):
    saved = tmp_path / "saved.json"
    cli("step", write("a.arc", LEAKY), "--save", saved)
    capture = json.loads(saved.read_text())
    capture["body"]["origin"]["env"] = {"ORI_API_TOKEN": "hunter2"}
    found = valid("check", write("saved.json", json.dumps(capture)))
    assert "ORI_API_TOKEN" in found["origins"][0]["env"] and "hunter2" not in json.dumps(found)


def test_any_objects_life_can_be_asked_for_and_a_long_one_keeps_its_ends(valid, cli, write, monkeypatch):
    path = write(
        "a.arc", FINAL.replace("    RcDec", "    RcInc %0 [FatPtr]\n    RcDec %0 [FatPtr]\n" * 5 + "    RcDec")
    )
    assert valid("run", path)["life"] is None
    monkeypatch.setattr(aftermath, "MAX_EVENTS", 4)
    life = valid("run", path, "--object", 0)["life"]
    assert [(each["event"], each["count"]) for each in life["events"]] == [
        ("alloc", 1),
        ("retain", 2),
        ("release", 1),
        ("free", 0),
    ]
    assert life["events_left_out"] == 8
    assert "8 events left out" in cli("run", path, "--object", 0).out
    assert "no object #1" in cli("run", path, "--object", 1).err


@pytest.mark.parametrize(("twin", "left"), [("good", []), ("bad", ["%3: [int] [RcPtr] = Construct List(%1, %2)"])])
def test_a_findings_unwind_path_can_be_forced(valid, cli, twin, left):
    (finding,) = valid("check", f"{UNWINDING}.bad.arc")["findings"]
    request = ["run", f"{UNWINDING}.{twin}.arc", "--function", finding["function"], "--arg", 1]
    assert valid(*request)["outcome"] == "returned"
    found = valid(*request, "--unwind", f"{finding['function']}:{finding['path'][-2]}")
    assert (found["outcome"], [each["born"]["instruction"] for each in found["unreleased"]]) == ("panicked", left)
    assert [(each["step"], each["at"]["ir_line"]) for each in found["unwinds"]] == [(4, 7)]
    assert cli(*shlex.split(found["command"])[1:], "--json").json == found
    assert ("never released" in cli(*shlex.split(found["command"])[1:]).out) == bool(left)


def test_an_unwind_is_forced_on_the_turn_that_is_named(valid, cli, write):
    body = """%0: int = 0; Jump bb1(%0)
        bb1: (%1: int); %2: int = Invoke @next(%1 [own]) normal bb2 unwind bb4
        bb2:; %3: int = 5; %4: bool = %2 < %3; Branch %4 ? bb3 : bb4
        bb3:; Jump bb1(%2)
        bb4:; Return %1"""
    following = arc("%1: int = 1; %2: int = %0 + %1; Return %2", "%0: int [own]", "int", "next")
    path = write("loop.arc", following + arc(body, returns="int", name="main"))
    assert [valid("run", path, "--unwind", place)["exit_code"] for place in ("main:bb1", "@main:bb1:3")] == [0, 2]
    missed = cli("run", path, "--unwind", "main:bb1:6")
    assert missed.code == 3 and "never got to main:bb1:6" in missed.out
    for place in ("main:bb2", "main", "main:bb1:0"):
        assert "there is main:bb1" in cli("run", path, "--unwind", place).err
