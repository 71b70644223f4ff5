"""The commit that `--at` names."""

from collections.abc import Container, Iterable

from arctui.history.model import UNCOMMITTED, Commit
from arctui.history.repository import Repository
from arctui.support.errors import ArctuiError


class Revisions:
    def __init__(self, repository: Repository, commits: Iterable[Commit]) -> None:
        self._repository = repository
        self._by_id = {commit.id: commit for commit in commits}

    def named(self, name: str) -> Commit:
        """By anything that git takes, or by a start of its id that no other commit up to HEAD shares."""
        known = "" if name == UNCOMMITTED else self._repository.commit_named(name)
        ids = [each for each in self._by_id if (each.startswith(name) if known is None else each == known)]
        if len(ids) != 1:
            how_many = "several commits" if ids else "no commit up to HEAD"
            raise ArctuiError(f"with --history, --at takes a commit, and {name} names {how_many}")
        return self._by_id[ids[0]]

    def with_ancestors(self, name: str) -> set[str]:
        reached = {self.named(name).id}
        for commit in reversed(self._by_id.values()):
            if commit.id in reached:
                reached.update(commit.parents)
        return reached

    def label_of(self, listed: Container[Commit], name: str) -> str:
        """A commit that is not listed has the files of its first parent."""
        commit = self.named(name)
        while commit not in listed and commit.parents:
            commit = self._by_id[commit.parents[0]]
        return commit.label
