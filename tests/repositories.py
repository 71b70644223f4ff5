"""Real git repositories, for the tests that read a history."""

import os
import shutil
import subprocess

import pytest


def needs_git(monkeypatch):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


class Repo:
    def __init__(self, root, *options):
        self.root = root
        root.mkdir(exist_ok=True)
        self.git("init", "--initial-branch=main", "--template=", *options)
        self.git("config", "maintenance.auto", "false")

    def git(self, *arguments, check=True, **given):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, check=check, **given)
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, subject, files=None):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch, files=None):
        """`files` settle any conflict."""
        self.git("merge", "--no-ff", "--no-commit", branch, check=False)
        return self.commit(f"merge {branch}", files)

    def load(self, commits):
        """Many commits in one process. Each is the indexes of its parents, and all its files. The last becomes HEAD."""
        stream = []
        for at, (parents, files) in enumerate(commits):
            stream.append(f"reset refs/heads/main\ncommit refs/heads/main\nmark :{at + 1}")
            stream.append(f"committer test <test@example.com> {1_700_000_000 + at} +0000\ndata <<END\n{at}\nEND")
            stream += (f"{'merge' if place else 'from'} :{parent + 1}" for place, parent in enumerate(parents))
            stream.append("deleteall")
            stream += (f"M 100644 inline {name}\ndata {len(text.encode())}\n{text}" for name, text in files.items())
        self.git("fast-import", "--quiet", "--force", input="\n".join([*stream, ""]).encode())
        self.git("reset", "--hard")
