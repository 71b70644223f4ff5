"""Seeds, shards, resuming and steering, over a census that only reads the text."""

import json
import shutil

import pytest

from arctui.census.model import Case, Judged
from arctui.fuzz import run
from arctui.fuzz.model import LANES
from arctui.fuzz.steering import round_from
from arctui.support.files import locked

COUNT = 5 * LANES + 3
TAIL_CALLS = "pass tail_calls"


class Census:
    """Only a program with a tail call reaches that pass, and one with `catch` leaks."""

    def __init__(self):
        self.judged = []
        self.stop_after = None
        self.shows_ir = True

    def case(self, name, text):
        constructs = ["instruction Return", *([TAIL_CALLS] if "@repeat1" in text else [])] if self.shows_ir else []
        if "catch(" in text:
            signature = f"leak in a_pass: {'list' if '[' in text else 'string'} at Return"
            return Case(name, "agree-refuse/leak", constructs=constructs, signature=signature, phase="a_pass")
        return Case(name, "agree-admit", constructs=constructs)

    def __call__(self, documents, options, job):
        for name, document in documents.items():
            if len(self.judged) == self.stop_after:
                raise KeyboardInterrupt
            self.judged.append(name)
            yield name, Judged([self.case(name, document.path.read_text())])


@pytest.fixture
def census(monkeypatch):
    stand_in = Census()
    monkeypatch.setattr(run, "judge_all", stand_in)
    monkeypatch.setattr("arctui.fuzz.request.refused_features", lambda *_: [])
    return stand_in


@pytest.fixture
def fuzz(cli, census, tmp_path):
    def invoke(folder, *more, count=COUNT):
        return cli("fuzz", "-o", tmp_path / folder, "--count", count, "--no-reduce", *more)

    return invoke


def files(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def results(folder):
    lanes = sorted(folder.glob("lanes/*/lane.json"))
    return [json.loads(path.read_text())["body"]["results"] for path in lanes]


def test_shards_copied_together_are_the_whole_run(fuzz, census, tmp_path):
    whole = fuzz("whole", "--json").json
    sizes = [fuzz(f"part{number}", "--shard", f"{number}/5", "--json").json["n"] for number in range(1, 6)]
    for number in range(1, 6):
        shutil.copytree(tmp_path / f"part{number}", tmp_path / "merged", dirs_exist_ok=True)
    merged = fuzz("merged", "--json").json
    assert (whole["n"], sum(sizes), merged["resumed"], len(census.judged)) == (COUNT, COUNT, COUNT, 2 * COUNT)
    assert files(tmp_path / "merged") == files(tmp_path / "whole")
    assert [group["count"] for group in merged["groups"]] == [group["count"] for group in whole["groups"]]


@pytest.mark.parametrize("stop_after", [7, 2 * LANES + 30])
def test_an_interrupted_run_resumes_to_the_same_end(fuzz, census, tmp_path, stop_after):
    census.stop_after = stop_after
    stopped = fuzz("stopped", "--seed", 9)
    assert (stopped.code, "the same command resumes" in stopped.err) == (130, True)
    census.stop_after = None
    assert fuzz("stopped", "--json").json["resumed"] == stop_after
    assert len(census.judged) == COUNT
    fuzz("whole", "--seed", 9)
    assert files(tmp_path / "stopped") == files(tmp_path / "whole")


def test_a_larger_count_goes_on_and_a_smaller_one_runs_nothing(fuzz, census, tmp_path):
    fuzz("grown", count=60)
    fuzz("grown")
    assert fuzz("grown", "--json", count=10).json["n"] == 10
    assert len(census.judged) == COUNT
    fuzz("whole")
    assert files(tmp_path / "grown") == files(tmp_path / "whole")


def test_another_seed_gives_other_programs(fuzz, tmp_path):
    fuzz("one", "--seed", 1, count=20)
    fuzz("two", "--seed", 2, count=20)
    assert len({*files(tmp_path / "one/programs").values(), *files(tmp_path / "two/programs").values()}) == 40


def test_rounds_cover_every_turn_once():
    rounds = list(dict.fromkeys(map(round_from, range(32))))
    assert [turn for turns in rounds for turn in turns] == list(range(32))


def test_a_lane_is_steered_to_what_it_has_not_seen_and_only_until_it_has(fuzz, tmp_path, monkeypatch):
    monkeypatch.setattr("arctui.fuzz.request.all_constructs", lambda *_: [TAIL_CALLS, "instruction SetTag"])
    fuzz("out", count=16 * LANES)
    for lane in results(tmp_path / "out"):
        aims = [result.get("aim") for result in lane]
        first = next(turn for turn, result in enumerate(lane) if TAIL_CALLS in result.get("reached", ()))
        assert first < 4
        assert TAIL_CALLS not in aims[round_from(first).stop :]
        assert aims.count("instruction SetTag") == 2


def test_nothing_is_steered_where_reach_cannot_be_measured(fuzz, census, tmp_path):
    census.shows_ir = False
    assert "reach: not measured" in fuzz("out").out
    assert not any("aim" in result for lane in results(tmp_path / "out") for result in lane)


def test_what_a_corpus_lacks_stays_wanted_and_is_named(fuzz, tmp_path, write):
    write("corpus/census/constructs.json", json.dumps({"version": 1, "entries": {TAIL_CALLS: {}}}))
    ran = fuzz("out", "--towards", tmp_path / "corpus", count=LANES)
    assert sum("@repeat1" in text for text in files(tmp_path / "out/programs").values()) >= LANES * 2 // 3
    assert f"the corpus lacks {TAIL_CALLS}, which this reaches: {tmp_path}/out/programs/00001.ori" in ran.out
    assert "has no constructs ledger" in fuzz("other", "--towards", tmp_path).err


def test_a_passs_one_mistake_is_one_group_wherever_it_shows(fuzz):
    [group] = fuzz("out", "--json").json["groups"]
    assert (len(group["symptoms"]), sum(group["symptoms"].values())) == (2, group["count"])


def test_a_logged_problem_is_one_group_whatever_comes_of_it(fuzz, census):
    signatures = [
        "mismatch: a; logged: one",
        "compiler-crash: b; logged: one",
        "mismatch: a; logged: two",
        "mismatch: a",
    ]
    census.case = lambda name, _: Case(name, "divergence", signature=signatures[int(name[:5]) - 1])
    assert [group["count"] for group in fuzz("out", "--json", count=4).json["groups"]] == [2, 1, 1]


@pytest.mark.parametrize(
    ("bucket", "code", "said"),
    [
        ("agree-admit", 0, "✓ no failure in 2 programs"),
        ("unverified", 3, "not all were verified"),
        ("build-failed", 3, "00002.ori: the reason"),
        ("timeout", 3, "2 programs could not be judged"),
        ("gate-fault", 1, "gate-fault: the reason"),
        ("unconfirmed-alarm/leak", 1, "in 1 group"),
    ],
)
def test_only_a_run_that_judged_everything_is_green(fuzz, census, bucket, code, said):
    census.case = lambda name, _: Case(name, bucket, signature="a signature", reason="the reason")
    ran = fuzz("out", count=2)
    assert (ran.code, said in ran.out) == (code, True)


@pytest.mark.parametrize(
    ("more", "said"),
    [(["--seed", 4], "another seed"), (["--plant", "drop-retain"], "other options"), (["--shard", "1/25"], "at most")],
)
def test_a_run_goes_on_only_as_it_began(fuzz, tmp_path, more, said):
    fuzz("out", count=2)
    before = files(tmp_path / "out")
    ran = fuzz("out", *more)
    assert (ran.code, said in ran.err, files(tmp_path / "out")) == (2, True, before)


@pytest.mark.parametrize("name", ["out", "out/programs/00001.ori", "out/reduced/mine.ori"])
def test_a_users_file_is_never_written_over(fuzz, write, tmp_path, name):
    write(name, "mine")
    assert (fuzz("out", count=2).code, files(tmp_path)) == (2, {name: "mine"})


def test_a_file_in_the_way_of_a_later_program_stops_the_run(fuzz, write):
    fuzz("out", count=1)
    mine = write("out/programs/00002.ori", "mine")
    assert ("is in the way" in fuzz("out", count=2).err, mine.read_text()) == (True, "mine")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [('"version":1', '"version":2', "upgrade"), ('"number":1,', '"number":5,', "damaged"), ("agree-", "x", "damaged")],
)
def test_a_lane_that_cannot_be_trusted_is_named(fuzz, tmp_path, old, new, said):
    fuzz("out", count=1)
    lane = tmp_path / "out/lanes/00/lane.json"
    lane.write_text(lane.read_text().replace(old, new))
    ran = fuzz("out")
    assert (ran.code, said in ran.err, str(lane) in ran.err) == (2, True, True)


def test_shards_share_a_folder_but_never_a_lane(fuzz, tmp_path):
    fuzz("out", count=1)
    with locked(tmp_path / "out/lanes/00"):
        assert "another run is writing" in fuzz("out", count=4).err
        assert fuzz("out", "--shard", "2/2", "--json", count=4).json["n"] == 2
