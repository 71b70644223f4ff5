"""A census of each of upstream's corpora, against a plain serial loop over `ori` and valgrind.

`ARCTUI_ORI=CHECKOUT/target/debug/ori python -m benchmarks.census [spec|aot]... [--every N]` prints both sets of counts
and the ratio of the times. It exits 1 if the counts differ or the ratio is over the limit. The loop shares no code with
arctui, and reads the formats of the February 2026 compiler.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

AT_MOST = 0.6
SECONDS = 10
RAW_STRING = re.compile(r'\br(#*)"(.*?)"\1', re.DOTALL)
MAIN = re.compile(r"(?m)^\s*(?:pub )?@main\b")
FAULT_EXIT = 97
VALGRIND = ["valgrind", "-q", "--leak-check=full", "--errors-for-leak-kinds=definite", f"--error-exitcode={FAULT_EXIT}"]
# arctui gives these for speed, so the loop does too.
VALGRIND += ["--read-inline-info=no", "--undef-value-errors=no", "--vgdb=no"]
COUNTED_AS = {
    "agree-admit": "agree",
    "unverified": "agree",
    "unchecked-memory": "agree",
    "divergence": "differ",
    "wrong-agreement": "fail on both",
    "false-admit": "memory fault",
    "unsupported": "skipped",
    "no-main": "nothing to run",
}


def extract_programs(checkout, folder):
    """The programs with `@main` inside upstream's Rust tests."""
    folder.mkdir()
    for rust in sorted((checkout / "compiler/ori_llvm/tests/aot").glob("*.rs")):
        programs = [text for _, text in RAW_STRING.findall(rust.read_text()) if MAIN.search(text)]
        for number, text in enumerate(programs):
            (folder / f"{rust.stem}-{number:03}.ori").write_text(text)


def call(*command, seconds=SECONDS):
    """A command that runs out of time has no exit code."""
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, None, "", "")


def judge_main(ori, source, binary):
    interpreted = call(ori, "run", source)
    built = call(ori, "build", source, "-o", binary)
    if "panicked at" in built.stderr + interpreted.stderr:
        return "compiler-crash"
    if built.returncode:
        return "build-failed"
    compiled = call(binary)
    stdout = interpreted.stdout
    code = interpreted.returncode
    if code == 0 and re.search(r"@main \(.*?\) -> int", source.read_text()):
        *printed, value = stdout.splitlines(keepends=True)
        stdout = "".join(printed)
        code = int(value) % 256
    both_panic = interpreted.returncode == 1 and "ori panic" in compiled.stderr
    differs = stdout != compiled.stdout or (code != compiled.returncode and not both_panic)
    if compiled.returncode is None:
        return "differ"
    checked = call(*VALGRIND, binary, seconds=10 * SECONDS)
    if differs and "Invalid " not in checked.stderr:
        return "differ"
    return "memory fault" if checked.returncode == FAULT_EXIT else "agree"


def summary_of(ori, source, back_end):
    stdout = call(ori, "test", "--verbose", f"--backend={back_end}", source).stdout
    counts = re.findall(r"(\d+) (passed|failed|skipped|llvm compile fail)", stdout.rpartition("Test Summary:")[2])
    return Counter({word: int(count) for count, word in counts})


def judge_tests(ori, source):
    """By the runner's own totals, which is enough where no test fails."""
    interpreted = summary_of(ori, source, "interpreter")
    compiled = summary_of(ori, source, "llvm")
    counts = Counter(agree=compiled["passed"], skipped=compiled["skipped"])
    counts["llvm-gap"] = compiled["llvm compile fail"]
    counts["differ"] = interpreted.total() - counts.total()
    return +counts


def serial_loop(ori, corpus, scratch, *, has_tests):
    counts = Counter()
    for source in sorted(corpus.rglob("*.ori")):
        found = judge_tests(ori, source) if has_tests else Counter()
        if MAIN.search(source.read_text()):
            found[judge_main(ori, source, scratch / "program")] += 1
        counts += found or Counter({"nothing to run": 1})
    return counts


def census(ori, corpus, scratch):
    command = [sys.executable, "-m", "arctui", "census", corpus, "--ori", ori, "--json"]
    env = os.environ | {"XDG_CACHE_HOME": str(scratch / "cache")}
    buckets = json.loads(subprocess.run(command, stdout=subprocess.PIPE, env=env, check=False).stdout)["buckets"]
    counts = Counter()
    for bucket, cases in buckets.items():
        family = bucket.partition("/")[0]
        counts[COUNTED_AS.get(family, family)] += len(cases)
    return counts


def timed(function, *arguments, **options):
    """The result, the wall time, and the processor time, which a busy machine changes less."""
    before = os.times()
    result = function(*arguments, **options)
    after = os.times()
    return result, after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4])


def prepare(name, checkout, scratch, every):
    corpus = scratch / name
    if name == "aot":
        extract_programs(checkout, corpus)
    else:
        shutil.copytree(checkout / "tests/spec", corpus)
    if every == 1:
        return corpus
    for number, source in enumerate(sorted(corpus.rglob("*.ori"))):
        if number % every:
            source.unlink()
    return corpus


def compare(name, ori, checkout, every):
    with tempfile.TemporaryDirectory(prefix="arctui-") as folder:
        scratch = Path(folder)
        corpus = prepare(name, checkout, scratch, every)
        direct, direct_seconds, direct_cpu = timed(serial_loop, ori, corpus, scratch, has_tests=name == "spec")
        counted, seconds, cpu = timed(census, ori, corpus, scratch)
    print(f"\n| {name} | Serial loop | Census |\n|---|---|---|")
    for kind in sorted(direct | counted):
        print(f"| {kind} | {direct[kind]:,} | {counted[kind]:,} |")
    ratio = seconds / direct_seconds
    print(f"| seconds | {direct_seconds:.1f} | {seconds:.1f} |")
    print(f"| processor seconds | {direct_cpu:.1f} | {cpu:.1f} |")
    print(f"\nThe counts {'are equal' if direct == counted else 'DIFFER'}. Time: {ratio:.2f}x (at most {AT_MOST}x).")
    return direct == counted and ratio <= AT_MOST


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", metavar="spec|aot", default=["spec", "aot"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each Nth file")
    arguments = parser.parse_args()
    if not set(arguments.corpora) <= {"spec", "aot"}:
        parser.error("the corpora are spec and aot")
    if not os.environ.get("ARCTUI_ORI"):
        parser.error("set ARCTUI_ORI to a binary inside its checkout")
    ori = Path(os.environ["ARCTUI_ORI"]).resolve()
    checkout = ori.parents[2]
    os.environ["ORI_STDLIB"] = str(checkout / "library")
    held = [compare(name, ori, checkout, arguments.every) for name in arguments.corpora]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
