"""The whole command, with the real census and reducer."""

import shlex
from pathlib import Path

import pytest

from arctui.census.buckets import is_passing
from arctui.census.cases import judge_document
from arctui.engines.protocol import Options
from arctui.mutate.faults import Mutation
from arctui.ori.fuzzing.aims import LEADS_TO
from arctui.ori.fuzzing.programs import program
from arctui.targets.target import Target


def judged(write, text, plant=None):
    target = Target(write("a.ori", text), Options(engine="builtin", plant=plant))
    return judge_document((target, "a.ori")).cases[0]


def test_the_built_in_engine_takes_every_feature_and_passes(cli, tmp_path):
    ran = cli("fuzz", "-o", tmp_path / "out", "--count", 6, "--json")
    found = ran.json
    assert (ran.code, found["n"], found["groups"], found["left_out"]) == (0, 6, [], [])
    assert "instruction RcDec" in found["reached"]
    again = cli(*shlex.split(found["command"])[1:], "--json").json
    assert again == {**found, "resumed": 6}


def test_a_planted_fault_is_found_grouped_and_reduced_to_a_file_that_shows_it(cli, tmp_path):
    arguments = "fuzz", "-o", tmp_path / "out", "--count", 3, "--plant", "drop-release"
    ran = cli(*arguments, "--json")
    [group] = ran.json["groups"]
    assert (ran.code, group["count"], group["not_reduced"]) == (1, 3, None)
    assert group["lines"] <= 5 < len(Path(group["programs"][0]).read_text().splitlines())
    assert cli(*shlex.split(group["reopen"])[1:], "--json").json["verdict"] == "memory-fault"
    Path(group["file"]).write_text("// mine now\n")
    assert group["file"] in cli(*arguments).out
    assert Path(group["file"]).read_text() == "// mine now\n"


@pytest.mark.parametrize(
    ("plant", "cause"),
    [("swap-branch", "wrong result in merge_blocks"), ("drop-retain", "freed too soon in realize_rc_reuse")],
)
def test_the_symptoms_of_one_fault_have_one_cause(cli, tmp_path, plant, cause):
    arguments = "fuzz", "-o", tmp_path / "out", "--count", 8, "--plant", plant, "--no-reduce", "--json"
    [group] = cli(*arguments).json["groups"]
    assert group["cause"] == cause
    assert len({symptom.partition(" in ")[0] for symptom in group["symptoms"]}) > 1
    assert cause in "".join(path.read_text() for path in (tmp_path / "out/lanes").glob("*/lane.json"))


@pytest.mark.parametrize("kind", list(Mutation))
def test_each_kind_of_planted_fault_shows_within_a_few_programs(write, kind):
    assert any(not is_passing(judged(write, program(f"0/{number}"), kind).bucket) for number in range(1, 11))


@pytest.mark.parametrize(
    "name", ["Unary", "Select", "InvokeIndirect", "Resume", "Reuse", "Set", "normalize_function", "tail_calls"]
)
def test_the_features_for_a_rare_construct_lead_to_it(write, name):
    cases = (judged(write, program(str(seed), (), LEADS_TO[name][0])) for seed in range(12))
    assert any(construct.endswith(f" {name}") for case in cases for construct in case.constructs)


def test_an_engine_that_cannot_run_is_refused_before_anything_is_written(cli, tmp_path):
    ran = cli("fuzz", "-o", tmp_path / "out", "--engine", "recorded")
    assert (ran.code, "--engine" in ran.err, (tmp_path / "out").exists()) == (2, True, False)
