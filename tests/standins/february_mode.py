"""February's `ori`, and valgrind on its programs: they say again what `record_february.py` saw the real ones say."""

import json
import os
import re
import sys
from pathlib import Path

RECORDED = json.loads((Path(__file__).parent / "february/recorded.json").read_text())
LLVM_DUMP = re.compile(r"^=== LLVM IR for .*\n.*\n=== END IR ===\n", re.MULTILINE)


def name_of(file, script):
    """A file of tests is built and run `like` a recorded program."""
    if "like" in script:
        return script["like"]
    text = Path(file).read_text()
    for name, program in RECORDED["programs"].items():
        if program["source"] == text:
            return name
    sys.exit(f"nothing was recorded for {file}")


def built(name, flag):
    return RECORDED["programs"][name]["builds"][flag]


def build(script, link, file, _, output, *flags):
    name = name_of(file, script)
    flag = " ".join(flags)
    recorded = built(name, flag)
    if "object" in recorded:
        Path(output).with_suffix(".o").write_text(recorded["object"])
    if "binary" in recorded:
        link(output, [name, flag])
    act = recorded["build"]
    return act if "ORI_DEBUG_LLVM" in os.environ else act | {"stderr": LLVM_DUMP.sub("", act["stderr"])}


def valgrind(script, arguments):
    files = dict(argument.partition("=")[::2] for argument in arguments)
    program = next(argument for argument in arguments if not argument.startswith("--"))
    recorded = built(*json.loads(Path(program).read_text().splitlines()[1].removeprefix("#")))
    for kind, text in script.get("report", recorded["valgrind"]).items():
        Path(files[f"--{kind}-file"]).write_text(text)
    return recorded["binary"]


def february(script, arguments, link):
    """What to print, and how to end. None for what every era does alike."""
    match arguments:
        case ["ori", "--version" | "help" as command]:
            return RECORDED[command]
        case ["ori", "run", file]:
            return RECORDED["programs"][name_of(file, script)]["run"]
        case ["ori", "build", *rest]:
            return build(script, link, *rest)
        case ["binary", name, flag]:
            return built(name, flag)["binary"]
        case ["valgrind", *rest]:
            return valgrind(script, rest)
    return None
