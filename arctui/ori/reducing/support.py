"""Ori's `ReducingSupport`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType

from arctui.engines.reducing import Draft, ReducingSupport
from arctui.engines.runs import Run
from arctui.machine.endings import Ending
from arctui.ori.dialect import phases
from arctui.ori.directives import PIN_KEY
from arctui.ori.reducing.brackets import TooDeep, count_pieces, read_pieces
from arctui.ori.reducing.declarations import read_file
from arctui.ori.reducing.draft import DEEPEST_TREE, SourceDraft
from arctui.ori.reducing.modules import with_imports_inlined
from arctui.ori.source import declared_tests, has_main
from arctui.support.text import printable, strip_colour

_LAST_PASS = "realize_annotations"


class OriReducingSupport(ReducingSupport):
    # A backtrace takes five times as long as the build that crashes.
    quick_env = MappingProxyType({"RUST_BACKTRACE": "0"})
    unlinked_flags = ("--emit=obj",)

    def drafts(self, source: Path, text: str, *, stays_well_typed: bool) -> Iterator[Draft]:
        with suppress(TooDeep, RecursionError):
            file = read_file(strip_colour(text))
            for each in (with_imports_inlined(file, source), file):
                if each.depth <= DEEPEST_TREE:
                    yield SourceDraft(each, stays_well_typed=stays_well_typed)

    def count_tokens(self, text: str) -> int:
        try:
            return count_pieces(read_pieces(text))
        except TooDeep:
            return len(re.findall(r"\w+|\S", text))

    def at_phase(self, function: str, phase: str) -> str:
        return function if phase == phases.FINAL else f"=== ARC IR after {phase} ===\n{function}"

    def snapshot_test(self, source: str, title: str, phase: str | None, function: str | None, run: Run | None) -> str:
        # The harness has no snapshot of the final IR, which is the last pass's.
        phase = _LAST_PASS if phase == phases.FINAL else phase or phases.REALIZE
        lines = [f"Regression test for {printable(title)}", f"@test-arc-pass: {phase}"]
        if function:
            lines.append(f"@{PIN_KEY}: {phase} @{function} is sound")
        elif not has_main(source) and not declared_tests(source):
            # A census does not build a file that has nothing to run.
            source += "\n@main () -> void = ();\n"
        if run and run.ending is Ending.RETURNED:
            lines.append(f"@expect-exit: {run.exit_code}")
            lines += [f"@expect-stdout: {json.dumps(run.stdout, ensure_ascii=False)}"] * bool(run.stdout)
        return "".join(f"// {line}\n" for line in lines) + "\n" + source
