"""The evaluator against a real interpreter, on the programs in the checkout around the binary that ARCTUI_ORI names."""

import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from arctui.engines.protocol import Options
from arctui.engines.runs import RunSettings
from arctui.engines.suites import BackEnd, TestStatus
from arctui.machine.endings import Ending
from arctui.ori.builtin.engine import BuiltinEngine
from arctui.support.job import Job

BINARY = Path(os.environ.get("ARCTUI_ORI", "")).resolve()
pytestmark = pytest.mark.skipif(not os.environ.get("ARCTUI_ORI"), reason="ARCTUI_ORI is not set")
ENGINE = BuiltinEngine(Options(), "")
RAW_STRING = re.compile(r'r(#+)"(.*?)"\1', re.DOTALL)
NO_SUCH_METHOD = "error[E6024]"
"""Some of the programs use methods that only the compiled side has."""
OF_ANOTHER_VERSION = ("test_map_debug", "test_list_negative_index", "test_str_negative_index")
"""February's interpreter does not quote a map's keys in `debug`, and counts a negative index from the end."""
TEST_LINE = re.compile(r"^  (PASS|FAIL|SKIP): (\w+)", re.MULTILINE)


@pytest.fixture
def checkout():
    for folder in BINARY.parents:
        if (folder / "compiler" / "ori_llvm").is_dir():
            return folder
    pytest.skip("the binary is not in a checkout")


def real(checkout, folder, *arguments):
    env = os.environ | {"ORI_STDLIB": str(checkout / "library")}
    return subprocess.run([BINARY, *arguments], cwd=folder, env=env, capture_output=True, text=True, timeout=60)


def aot_programs(checkout):
    for file in sorted(checkout.glob("compiler/ori_llvm/tests/aot/*.rs")):
        for number, found in enumerate(RAW_STRING.finditer(file.read_text())):
            if "@main" in found[2]:
                yield f"{file.stem}-{number}.ori", found[2]


def agrees(text, ours, theirs):
    if ours.ending is Ending.PANICKED:
        return theirs.returncode != 0 and theirs.stdout == ours.stdout and ours.message in theirs.stderr
    if theirs.returncode != 0 or not theirs.stdout.startswith(ours.stdout):
        return False
    # `ori run` prints the value of a main that has one as a last line.
    rest = theirs.stdout.removeprefix(ours.stdout)
    if re.search(r"@main\s*\(.*\)\s*->\s*void", text):
        return rest == ""
    return re.fullmatch(r"-?\d+\n", rest) is not None and int(rest) % 256 == ours.exit_code


def test_programs_end_as_in_the_real_interpreter(checkout, write, tmp_path):
    found = defaultdict(list)
    for name, text in aot_programs(checkout):
        path = write(name, text)
        ours = ENGINE.back_ends().interpret(path, RunSettings(tmp_path), Job())
        theirs = real(checkout, tmp_path, "run", path)
        if not ours.ending.is_normal:
            found["not run here"].append(name)
        elif agrees(text, ours, theirs):
            found["agree"].append(name)
        elif NO_SUCH_METHOD in theirs.stderr:
            found["not run there"].append(name)
        else:
            found["differ"].append(name)
    print({kind: len(names) for kind, names in found.items()})
    assert found["differ"] == []
    assert len(found["agree"]) > 0.85 * sum(map(len, found.values()))


def test_spec_tests_end_as_in_the_real_interpreter(checkout, tmp_path):
    counts = Counter()
    differ = []
    for path in sorted(checkout.glob("tests/spec/**/*.ori")):
        run, ours = ENGINE.test_runner().run_tests(path, BackEnd.INTERPRETER, RunSettings(tmp_path), Job())
        if run.has_diagnostics or not ours:
            continue
        counts["files"] += 1
        theirs = {
            name: status for status, name in TEST_LINE.findall(real(checkout, tmp_path, "test", "-v", path).stdout)
        }
        for label, result in ours.items():
            if result.status is TestStatus.LOST:
                counts["undecided"] += 1
            elif result.status.name == theirs.get(label.partition("#")[0]):
                counts["agree"] += 1
            elif label in OF_ANOTHER_VERSION:
                counts["of another version"] += 1
            else:
                differ.append(f"{path.relative_to(checkout)} {label}: {result.status} {result.message}")
    print(dict(counts))
    assert differ == []
    assert counts["agree"]
