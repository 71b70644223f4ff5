"""A quick sample of what `python -m benchmarks.soundness` tries at length."""

import pytest

from arctui.analysis import checker
from benchmarks import soundness
from tests.correct_ir.properties import Trial

SAMPLE = 120


def tried(seeds):
    trial = Trial()
    for seed in seeds:
        trial.run(seed)
    return trial


@pytest.mark.parametrize("first", [0, SAMPLE])
def test_no_false_alarm_and_no_missed_fault(first):
    trial = tried(range(first, first + SAMPLE))
    assert not trial.failures, str(trial.failures[0])
    assert trial.counts["correct: clean"] >= 0.95 * SAMPLE
    assert trial.counts["mutants: fault"] >= SAMPLE


def test_a_checker_that_finds_nothing_is_caught(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(checker, "ownership_findings", lambda *_, **__: [])
    monkeypatch.setattr("sys.argv", ["soundness", "10", "--keep", str(tmp_path)])
    assert soundness.main() == 1
    assert "a clean program has a fault" in capsys.readouterr().out
    assert "fn @f(" in next(tmp_path.iterdir()).read_text()


@pytest.mark.parametrize("seed", [1009988, 1033468, 1061952, 1082519, 2037688])
def test_rare_programs_that_are_easy_to_misjudge(seed):
    trial = tried([seed])
    assert trial.counts["programs"] == 1
    assert not trial.failures, str(trial.failures[0])
