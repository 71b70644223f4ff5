"""An Ori checkout: finding it, and borrowing its snapshot harness without leaving a trace."""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from arctui.support.errors import ArctuiError
from arctui.support.files import ancestors, decode, locked
from arctui.support.job import Job
from arctui.support.text import strip_colour
from arctui.support.walk import HARNESS_SCRATCH

HARNESS_COMMAND = ("cargo", "test", "-p", "oric", "--test", "aims_snapshots")
HARNESS_SECONDS = 1800.0
"""The first run compiles the compiler's test build."""


def find_checkout(*starts: Path) -> "Checkout | None":
    for start in starts:
        for folder in ancestors(start):
            if (folder / "compiler/oric").is_dir() or (folder / "compiler/ori_arc").is_dir():
                return Checkout(folder.resolve())
    return None


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.corpus = root / "compiler/oric/tests/aims-snapshots"
        self.scratch = self.corpus / HARNESS_SCRATCH
        self._target = root / "compiler/oric/target"
        self._actuals = self._target / "test-harness"
        # Exists for as long as the checkout is borrowed, so that a later run can finish the clean-up.
        self._journal = self._target / "arctui-borrowed"

    @property
    def binary(self) -> Path | None:
        builds = (self.root / "target" / profile / "ori" for profile in ("debug", "release"))
        return next((path for path in builds if path.is_file()), None)

    @property
    def build_advice(self) -> str:
        return f"build it with `cargo build -p oric` in {self.root}"

    def actuals_for(self, folder: Path) -> Path:
        """Where the harness writes the snapshots of the programs in a corpus folder."""
        return self._actuals.joinpath(*folder.resolve().parts[1:])

    @contextmanager
    def borrowed(self, job: Job) -> Iterator[None]:
        """Inside, `scratch` may be filled, and any actual file is from this run."""
        if not self.corpus.is_dir():
            raise ArctuiError(f"{self.corpus} is missing, so this checkout has no snapshot harness")
        while True:
            with locked(self.corpus, wait=False) as taken:
                if taken:
                    try:
                        self._restore()
                        self._set_aside()
                        yield
                    except OSError as error:
                        raise ArctuiError(f"the harness needs a writable checkout: {error}") from error
                    finally:
                        with suppress(OSError):
                            self._restore()
                    return
            job.progress("waiting for another arctui that is using this checkout's harness")
            time.sleep(0.1)

    def run_harness(self, env: Mapping[str, str], timeout: float | None, job: Job) -> tuple[int, str]:
        """The exit code and output. A mismatch with a baseline makes it non-zero."""
        from arctui.support.process import run

        job.progress(f"running `{' '.join(HARNESS_COMMAND)}`")
        finished = run(HARNESS_COMMAND, timeout=timeout or HARNESS_SECONDS, job=job, env=env, cwd=self.root)
        if finished.stopped:
            raise ArctuiError(
                f"the snapshot harness was stopped ({finished.stopped}); raise --timeout if it needs more"
            )
        return finished.code, strip_colour(decode(finished.stdout + finished.stderr))

    def recover(self) -> None:
        """Clean up after a run that was killed."""
        if self._journal.exists() and self.corpus.is_dir():
            with suppress(OSError), locked(self.corpus, wait=False) as taken:
                if taken:
                    self._restore()

    def _set_aside(self) -> None:
        made_target = not self._target.exists()
        self._journal.mkdir(parents=True)
        if made_target:
            (self._journal / "made-target").touch()
        if self._actuals.exists():
            self._actuals.rename(self._journal / "kept")
        (self._journal / "running").touch()

    def _restore(self) -> None:
        """Each step can be repeated, so a kill in the middle of this is recoverable too."""
        if not self._journal.exists():
            return
        shutil.rmtree(self.scratch, ignore_errors=True)
        if (self._journal / "running").exists():
            shutil.rmtree(self._actuals, ignore_errors=True)
            (self._journal / "running").unlink()
        if (self._journal / "kept").exists():
            (self._journal / "kept").rename(self._actuals)
        made_target = (self._journal / "made-target").exists()
        shutil.rmtree(self._journal)
        if made_target:
            self._target.rmdir()
