"""Stand-ins for `ori`, `cargo` and `valgrind` that speak the formats read from upstream's source, or recorded."""

import json
import sys
from pathlib import Path

FEBRUARY = Path(__file__).with_name("february")
"""Programs, with what February's compiler really did with each."""
LOWERED = """\
fn @main() -> () [entry: bb0]
  bb0:
    %0: str [FatVal] = "a greeting too long to be inline"
    %1: () [Scalar] = Apply @ori_print(%0 [own])
    Return %1
"""
FINAL = LOWERED.replace("[own])\n", "[borrow])\n    RcDec %0 [FatPtr]\n")
SOURCE = '// @main prints a greeting\n@main () -> void = print(msg: "a greeting too long to be inline");\n'


class Toolchain:
    """A checkout with a built compiler. `script` says how it behaves."""

    def __init__(self, root):
        self.root, self.tools = root, root.parent / "tools"
        self.corpus = root / "compiler/oric/tests/aims-snapshots"
        self.corpus.mkdir(parents=True)
        self.state = root.parent / "state"
        self.state.mkdir()
        self.ori = root / "target/debug/ori"
        self.valgrind = self.tools / "valgrind"
        for path, role in ((self.ori, "ori"), (self.tools / "cargo", "cargo"), (self.valgrind, "valgrind")):
            path.parent.mkdir(parents=True, exist_ok=True)
            program = Path(__file__).with_name("toolchain.py")
            path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{program}" "{self.state}" {role} "$@"\n')
            path.chmod(0o755)
        self.source = root / "hello.ori"
        self.source.write_text(SOURCE)
        self.script()

    def script(self, **behaviour):
        defaults = {"era": "latest", "lowered": LOWERED, "final": FINAL}
        (self.state / "script.json").write_text(json.dumps(defaults | behaviour))

    @property
    def calls(self):
        return self._logged("calls.jsonl")

    @property
    def probes(self):
        """The calls by which arctui learnt about the binary, which `calls` leaves out."""
        return self._logged("probes.jsonl")

    def _logged(self, name):
        log = self.state / name
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def builds(self):
        return [call for call in self.calls if call["args"][:2] == ["ori", "build"]]
