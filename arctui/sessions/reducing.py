"""Reducing the failure that a screen shows, and saving the result."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arctui.reduce.model import ReduceRequest, Reduction
from arctui.reduce.saving import save
from arctui.report.reduction import reduction_lines
from arctui.report.styled import Span, line
from arctui.sessions.session import Confirmation, Question, Remark, Reply
from arctui.support.errors import ArctuiError


class Reduced:
    def __init__(self, request: ReduceRequest, reduction: Reduction, snapshot_key: str) -> None:
        self._request = request
        self._reduction = reduction
        self._snapshot_key = snapshot_key

    def offer(self) -> Reply:
        keys: list[Span | str] = [("y", "accent"), " saves it"]
        others: dict[str, Callable[[], Reply]] = {}
        if not self._reduction.is_ir:
            keys += ", and ", (self._snapshot_key, "accent"), " saves it as a snapshot test with its expectation"
            others["bless"] = partial(self._ask_name, as_test=True)
        lines = [line(*keys, "."), line(), *reduction_lines(self._reduction)]
        was, now = self._request.function, self._reduction.function
        if was and now and was != now:
            lines.append(line((f"The same failure was in @{was}, and is now in @{now}.", "unverified")))
        return Confirmation("Reduced", lines, partial(self._ask_name, as_test=False), others)

    def _ask_name(self, *, as_test: bool) -> Reply:
        target = self._request.target
        suffix = target.compiler.signs.ir_suffix if self._reduction.is_ir else target.source_suffix
        question = "Write the snapshot test to" if as_test else "Write it to"
        return Question(question, partial(self._save, as_test=as_test), f"{target.path.stem}-reduced{suffix}")

    def _save(self, name: str, *, as_test: bool) -> Reply:
        """A name that will not do is asked for again, so that the result is not lost."""
        if not name.strip():
            return None
        path = Path(os.path.expanduser(name))
        try:
            if os.path.lexists(path):
                raise ArctuiError(f"{name} exists")
            save(self._reduction, path, self._request.target, as_test=as_test)
        except ArctuiError as error:
            return Question(f"{error}. Write it to", partial(self._save, as_test=as_test), name)
        return Remark(f"Wrote {path}")
