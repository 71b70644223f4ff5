import pytest

from tests.repositories import Repo, needs_git


@pytest.fixture
def repo(tmp_path, monkeypatch):
    needs_git(monkeypatch)
    made = Repo(tmp_path / "repo")
    monkeypatch.chdir(made.root)
    return made
