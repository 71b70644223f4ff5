"""Writes `february/recorded.json` from a real binary: `ARCTUI_ORI=… python -m tests.standins.record_february`."""

import json
import os
import re
import subprocess
import tempfile
from hashlib import sha256
from pathlib import Path

from arctui.ori.driver.probe import PROBES
from arctui.ori.driver.valgrind import OPTIONS

FOLDER = Path(__file__).with_name("february")
SECONDS = 5
FLAGS = {
    "returns.ori": ["", "--opt=0 --emit=obj", "--opt=3 --emit=obj"],
    "debug-differs-from-release.ori": ["", "--release", *(f"--opt={level}" for level in "0123sz")],
    "overflow-same-output.ori": ["", "--release"],
    "no-main.ori": ["--emit=obj"],
}


class Recorder:
    def __init__(self, binary, scratch):
        self.binary = binary
        self.scratch = scratch

    def tidied(self, text):
        """Without this machine's folders, and without what is only bulk."""
        text = text.replace(str(self.scratch), "SCRATCH").replace(str(self.binary.parents[2]), "CHECKOUT")
        text = re.sub(r"/\S*/\.cargo/", "CARGO/", text)
        text = re.sub(r"(?:; Function Attrs: [\w ()]*\\n)?declare [^\\]*\\n\\n?", "", text)
        text = re.sub(r"<(ip|obj|dir|file|line|args|preamble)>.*?</\1>", "", text, flags=re.DOTALL)
        return re.sub(r">\s+<", "><", text)

    def act(self, *command, **variables):
        env = os.environ | {"RUST_BACKTRACE": "1"} | variables
        try:
            ran = subprocess.run(command, capture_output=True, text=True, cwd=self.scratch, env=env, timeout=SECONDS)
        except subprocess.TimeoutExpired:
            return {"hang": True}
        ending = {"signal": -ran.returncode} if ran.returncode < 0 else {"code": ran.returncode}
        return {"stdout": ran.stdout, "stderr": self.tidied(ran.stderr), **ending}

    def build(self, name, *flags):
        program = self.scratch / "program"
        emitted = program.with_suffix(".o")
        for stale in (program, emitted):
            stale.unlink(missing_ok=True)
        built = {"build": self.act(self.binary, "build", name, "-o", program, *flags, ORI_DEBUG_LLVM="1")}
        if emitted.exists():
            built["object"] = sha256(emitted.read_bytes()).hexdigest()
        if program.exists():
            built["binary"] = self.act(program)
        if program.exists() and not built["binary"].get("hang"):
            self.act("valgrind", *OPTIONS, "--xml-file=xml", "--log-file=log", program, RUST_BACKTRACE="0")
            built["valgrind"] = {kind: self.tidied((self.scratch / kind).read_text()) for kind in ("xml", "log")}
        return built

    def program(self, name, text):
        (self.scratch / name).write_text(text)
        builds = {flags: self.build(name, *flags.split()) for flags in FLAGS.get(name, [""])}
        return {"source": text, "run": self.act(self.binary, "run", name), "builds": builds}


def main():
    sources = PROBES | {path.name: path.read_text() for path in sorted(FOLDER.glob("*.ori"))}
    with tempfile.TemporaryDirectory() as scratch:
        recorder = Recorder(Path(os.environ["ARCTUI_ORI"]).resolve(), Path(scratch))
        listed = recorder.act(recorder.binary, "help")["stdout"].splitlines(keepends=True)
        recorded = {
            "--version": recorder.act(recorder.binary, "--version"),
            "help": {"stdout": "".join(line for line in listed if "--opt=" in line)},
            "programs": {name: recorder.program(name, text) for name, text in sources.items()},
        }
    (FOLDER / "recorded.json").write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
