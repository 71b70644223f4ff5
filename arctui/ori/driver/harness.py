"""Borrowing a checkout's snapshot harness without leaving a trace."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arctui.engines.protocol import Options
from arctui.ori.driver.checkout import Checkout
from arctui.support.errors import ArctuiError
from arctui.support.files import decode, locked
from arctui.support.job import Job
from arctui.support.process import run
from arctui.support.text import strip_colour
from arctui.support.walk import HARNESS_SCRATCH

_COMMAND = ("cargo", "test", "-p", "oric", "--test", "aims_snapshots")
_SECONDS = 1800.0
"""The first run compiles the compiler's test build."""


class Harness:
    def __init__(self, checkout: Checkout) -> None:
        self.corpus = checkout.corpus
        self.scratch = self.corpus / HARNESS_SCRATCH
        self._root = checkout.root
        self._target = checkout.root / "compiler/oric/target"
        self._actuals = self._target / "test-harness"
        # Exists for as long as the checkout is borrowed, so that a later run can finish the clean-up.
        self._journal = self._target / "arctui-borrowed"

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

    def run(self, options: Options, job: Job) -> tuple[int, str]:
        """The exit code and output. A mismatch with a baseline makes it non-zero."""
        job.progress(f"running `{' '.join(_COMMAND)}`")
        finished = run(_COMMAND, timeout=options.timeout or _SECONDS, job=job, env=options.env, cwd=self._root)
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
