from tests.helpers import SAMPLES
from tests.samples import (
    MERGE_PROGRAM,
)


def test_a_bare_command_offers_what_it_finds(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(SAMPLES)
    assert all(
        command in cli().out
        for command in ("arctui step tour.ori", "arctui step rename.log", "arctui review snapshots")
    )
    monkeypatch.chdir(tmp_path)
    assert "arctui demo" in cli().out


def test_the_census_is_offered_where_the_programs_are(cli, write, tmp_path, monkeypatch):
    write("corpus/deep/a.ori", MERGE_PROGRAM)
    write("corpus/b.ori", MERGE_PROGRAM)
    monkeypatch.chdir(tmp_path)
    assert "arctui census corpus" in cli().out
