"""A user's own test of whether a text still fails."""

import re

from msgspec import Struct

from arctui.reduce.model import NothingToKeep
from arctui.reduce.scratch import Scratch
from arctui.reduce.search import Trial
from arctui.reduce.sighting import Sighting
from arctui.support.errors import ArctuiError
from arctui.support.files import decode
from arctui.support.job import Job
from arctui.support.process import Finished, run
from arctui.support.text import last_of

BY_TEST = "the test exits 0"
"""In place of a signature."""
_FIRST_SECONDS = 600.0
_LEAST_SECONDS = 5.0
_SLOWEST = 10
"""A try may take this many times as long as the first."""
_CANNOT_RUN = (126, 127)


class CommandProbe(Struct, frozen=True):
    script: str
    scratch: Scratch
    seconds: float

    @staticmethod
    def checked(command: str, scratch: Scratch, text: str, timeout: float | None, job: Job) -> "CommandProbe":
        """Raises unless the command passes the text, and looks at the file that it is given."""
        names_its_file = re.search(r"\{\}|\$\{?[1@]", command)
        script = command.replace("{}", '"$1"') if names_its_file else f'{command.rstrip()} "$1"'
        first = CommandProbe(script, scratch, timeout or _FIRST_SECONDS)._run(text, job)
        said = "".join(f"\n  {line}" for line in last_of(decode(first.stderr).splitlines(), 5))
        if first.stopped:
            raise ArctuiError(f"--test was stopped after {first.seconds:.0f} s ({first.stopped}); see --timeout")
        if first.code in _CANNOT_RUN:
            raise ArctuiError(f"--test could not be run:{said}")
        if first.code:
            raise NothingToKeep(f"--test exits with {first.code}, and must exit 0 while the failure remains{said}")
        probe = CommandProbe(script, scratch, timeout or max(_LEAST_SECONDS, _SLOWEST * first.seconds))
        if probe.sight(Trial(""), job):
            raise ArctuiError("--test also exits 0 for an empty file; it must look at the file that `{}` names")
        return probe

    def sight(self, trial: Trial, job: Job) -> Sighting | None:
        finished = self._run(trial.text, job)
        return None if finished.code or finished.stopped else Sighting()

    def _run(self, text: str, job: Job) -> Finished:
        with self.scratch.holding(text) as path:
            return run(["/bin/sh", "-c", self.script, "sh", path], timeout=self.seconds, job=job)
