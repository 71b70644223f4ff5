"""The course of one reduction: the texts that have held, from the target's on."""

from collections.abc import Callable, Iterable
from functools import cache

from arctui.captures.model import Origin
from arctui.engines.reducing import Draft, ReducingSupport
from arctui.reduce.lines import PlainDraft
from arctui.reduce.model import Reduction, Size
from arctui.reduce.search import Probe, Tries, improvements, key_of
from arctui.reduce.sighting import Sighting
from arctui.support.errors import Cancelled
from arctui.support.job import Job
from arctui.support.text import plural


class Shrinking:
    """The texts that have held, the target's first."""

    def __init__(self, text: str, support: ReducingSupport, cores: int | None, job: Job) -> None:
        self.texts = [text]
        self.attempts = 0
        self.interrupted = False
        self._cores = cores
        self._job = job
        self._failed: list[bytes] = []
        self._size_of = cache(lambda text: Size(len(text.splitlines()), support.count_tokens(text)))
        self._before = self._best = self._size_of(text)

    def start_from(self, text: str) -> None:
        """For a target whose own text would not show the failure in a file of another name."""
        self.texts = [text]
        self._best = self._size_of(text)

    def run(self, probe: Probe, drafts: Callable[[str], Iterable[Draft]], seen: Sighting | None = None) -> None:
        """From the last text, in which the probe is known to see that."""
        tries = Tries(probe, self._job, self._cores)
        tries.last = seen or Sighting()
        tries.known = {**dict.fromkeys(self._failed), key_of(self.texts[-1]): tries.last}
        try:
            self._run(tries, drafts)
        except Cancelled:
            self.interrupted = True
        finally:
            tries.stop()
            self.attempts += tries.count
            self._failed = [key for key, sighting in tries.known.items() if not sighting]

    def _run(self, tries: Tries, drafts: Callable[[str], Iterable[Draft]]) -> None:
        for cut_up in (PlainDraft.of_lines, PlainDraft.of_words, None):
            if start := next(filter(tries.shows_the_signature, drafts(self.texts[-1])), None):
                self._accept(start.text)
                self._descend(start, tries)
                return
            if cut_up:
                self._descend(cut_up(self.texts[-1]), tries)

    def _descend(self, start: Draft, tries: Tries) -> None:
        def report() -> None:
            size = f"{plural(self._best.lines, 'line')} of {self._before.lines:,}, {plural(self._best.tokens, 'token')}"
            self._job.progress(f"reducing: {size}, after {plural(self.attempts + tries.count, 'attempt')}")

        for draft in improvements(start, tries, report):
            self._accept(draft.text)

    def _accept(self, text: str) -> None:
        if text != self.texts[-1]:
            self.texts.append(text)
            self._best = self._size_of(text)

    def result(self, signature: str, origin: Origin | None, *, is_ir: bool) -> Reduction:
        # IR can grow on its way to being simpler, as when a call gives way to the releases of its arguments.
        text = min(reversed(self.texts), key=lambda each: self._size_of(each).tokens) if is_ir else self.texts[-1]
        after = self._size_of(text)
        return Reduction(text, signature, self._before, after, self.attempts, origin, is_ir, self.interrupted)
