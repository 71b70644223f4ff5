"""Time every command through every interface, beside floors and peers: `python -m benchmarks [GROUP...]`."""

import compileall
import os
import shutil
import sys
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from benchmarks import corpora, histories, inputs, real
from benchmarks.measure import (
    Cost,
    after_opening,
    first_paint,
    growth_over_saves,
    headless,
    idle_share,
    in_browser,
    median_cost,
)
from tests.standins import Toolchain

FLOOR = [sys.executable, Path(__file__).with_name("floor_apps.py").resolve()]
WIDGET_APP = [sys.executable, Path(__file__).with_name("widget_apps.py").resolve()]
PAINT_TURNS = 9
KEY_TURNS = 3
IR = r"bb\d+:"
PREVIOUS = os.environ.get("ARCTUI_PREVIOUS") and os.path.abspath(os.environ["ARCTUI_PREVIOUS"])
"""The source tree of an earlier release, to time beside this one."""
missed = []


def row(what, cost, floor=None, against="", at_most=None):
    ratio = f"{cost.seconds / floor.seconds:.2f}x {against}" if floor else ""
    if at_most:
        ratio += f" (at most {at_most}x)"
        if cost.seconds > floor.seconds * at_most:
            missed.append(what)
    mib = f"{cost.mib:.0f}" if cost.mib else ""
    print(f"| {what} | {cost.seconds * 1000:,.0f} | {mib} | {ratio} |", flush=True)
    return cost


def share(what, mib, ratio, against, at_most):
    if ratio > at_most:
        missed.append(what)
    print(f"| {what} | | {mib} | {ratio:.3f}x {against} (at most {at_most}x) |", flush=True)


def within(what, cost, seconds):
    return row(what, cost, Cost(seconds), f"the {seconds} s budget", 1)


@cache
def empty_app():
    return row("empty Textual app", first_paint(FLOOR, "READY", PAINT_TURNS))


def app(what, command, ready=IR, at_most=2):
    # A shared machine changes speed within a minute, so the command and its floor take turns.
    turns = [(first_paint(command, ready, 1), first_paint(FLOOR, "READY", 1)) for _ in range(PAINT_TURNS)]
    cost, floor = map(median_cost, zip(*turns, strict=True))
    return row(f"{what}, first paint", cost, floor, "empty app", at_most)


def keys(what, command, ready, acts, **more):
    viewer = [*FLOOR, *pair(20_000)]
    floors = []
    turns = []
    for _ in range(KEY_TURNS):
        floors += after_opening(viewer, IR, "f")
        turns.append(after_opening(command, ready, *acts.values(), **more))
    for name, costs in zip(acts, zip(*turns, strict=True), strict=True):
        row(f"{what}, {name}", median_cost(costs), median_cost(floors), "bare viewer", 2)


def outputs(what, command, floor=None, against="", at_most=None, html=True, **more):
    text = row(f"{what}, text", headless(f"{command} --plain", **more), floor, against, at_most)
    row(f"{what}, JSON", headless(f"{command} --json", **more), text, "text")
    if html:
        cost = headless(f"{command} --html report.html", **more)
        row(f"{what}, HTML ({os.path.getsize('report.html') / 1e6:.2f} MB)", cost, text, "text")
    return text


@cache
def pair(lines, function_size=None):
    names = [f"{lines}-{function_size}.{side}.arc" for side in "ab"]
    for name, text in zip(names, inputs.pair(lines, lines, function_size), strict=False):
        Path(name).write_text(text)
    return names


@cache
def real_pair(lines):
    names = [f"real-{lines}.{side}.arc" for side in "ab"]
    for name, text in zip(names, real.pair(lines), strict=True):
        Path(name).write_text(text)
    return names


@cache
def source(lines):
    name = f"{lines}.ori"
    Path(name).write_text(corpora.program(lines, lines))
    return name


@cache
def text_diff(lines):
    git = row(f"git diff, {lines:,} lines", headless(["git", "diff", "--no-index", *pair(lines)]))
    at_most = 4 if lines == 200_000 else None
    return outputs(f"diff, {lines:,} lines", "diff {} {}".format(*pair(lines)), git, "git diff", at_most)


@cache
def real_git_diff(lines):
    return row(f"git diff, {lines:,} real-shaped lines", headless(["git", "diff", "--no-index", *real_pair(lines)]))


def real_diff(lines):
    at_most = 4 if lines == 200_000 else None
    for form, flag in (("text", "--plain"), ("JSON", "--json")):
        cost = headless("diff {} {} {}".format(*real_pair(lines), flag))
        row(f"diff, {lines:,} real-shaped lines, {form}", cost, real_git_diff(lines), "git diff", at_most)


def real_check(lines):
    file = real_pair(lines)[0]
    what = f"check, {lines:,} real-shaped lines"
    cost = headless(f"check {file} --plain")
    row(f"{what} ({lines / cost.seconds:,.0f} a second)", cost, real_git_diff(lines), "git diff")
    if PREVIOUS:
        previous = headless(["env", f"PYTHONPATH={PREVIOUS}", sys.executable, "-m", "arctui", "check", file])
        row(f"{what}, previous release ({lines / previous.seconds:,.0f} a second)", previous, cost, "this one")


def step():
    for lines in (2_000, 20_000, 200_000):
        app(f"step, {lines:,} lines", f"step {pair(lines)[0]}")
    app("step, one function of 5,500 lines", f"step {pair(5_500, 5_500)[0]}")
    keys("step, 200,000 lines", f"step {pair(200_000)[0]}", IR, {"next function": "]"}, settle=5)
    usual = outputs("step, 20,000 lines", f"step {pair(20_000)[0]}")
    outputs("step, 200,000 lines", f"step {pair(200_000)[0]}", usual, "a tenth", 12)


def diff():
    for lines in (20_000, 200_000):
        before, after = pair(lines)
        app(f"diff, {lines:,} lines", f"diff {before} {after}")
        real_diff(lines)
        ours = text_diff(lines)
        if lines == 20_000 and shutil.which("chromium") and find_spec("playwright"):
            headless(f"diff {before} {after} --html report.html", 1)
            within("diff, 20,000 lines, first pass in Chromium", in_browser("report.html"), 1)
        if shutil.which("delta"):
            row(f"delta, {lines:,} lines", headless(["delta", "-s", before, after], 1), ours, "arctui diff")
        if shutil.which("vimdiff"):
            cost = first_paint(["vimdiff", "-n", "-i", "NONE", before, after], IR, 1)
            row(f"vimdiff, {lines:,} lines, first paint", cost, empty_app(), "empty app")
    large = "diff {} {}".format(*pair(5_500, 5_500))
    app("diff, one function of 5,500 lines", large)
    app("diff, one function of 20,000 lines", "diff {} {}".format(*pair(20_000, 20_000)), at_most=None)
    keys("diff, one function", large, IR, {"page down": "NPage", "next change": "n"}, settle=3)
    if shutil.which("xdsl-gui"):
        constants = "".join(f"  %{n} = arith.constant {n} : i32\n" for n in range(2_000))
        Path("peer.mlir").write_text(f"builtin.module {{\n{constants}}}\n")
        cost = first_paint(["xdsl-gui", "peer.mlir"], r"arith\.constant", 1)
        row("xdsl-gui, 2,000 lines, first paint", cost, empty_app(), "empty app")


def check():
    for lines in (2_000, 20_000, 200_000):
        real_check(lines)
    outputs("check, 20,000 lines", f"check {pair(20_000)[0]}")
    outputs("check, 200,000 lines", f"check {pair(200_000)[0]}", text_diff(200_000), "diff")
    usual = row("check, one function of 2,000 lines", headless(f"check {pair(2_000, 2_000)[0]}"))
    row("check, one function of 20,000 lines", headless(f"check {pair(20_000, 20_000)[0]}"), usual, "a tenth", 12)


def run():
    for steps in (100_000, 1_000_000):
        Path("loop.arc").write_text(corpora.counting_loop(steps))
        outputs(f"run, {steps:,} steps", "run loop.arc", Cost(1), "one second", html=False)
    keys(
        "run, after 1,000,000 steps",
        "run loop.arc --debug",
        IR,
        {"step back": "h", "step on": "l"},
        setup="f",
        settle=6,
    )


def compile_():
    usual = outputs("step, 200 lines of Ori", f"step {source(200)}")
    outputs("step, 2,000 lines of Ori", f"step {source(2_000)}", usual, "a tenth", 12)
    app("step, 200 lines of Ori", f"step {source(200)}", at_most=None)
    keys("step, 200 lines of Ori", f"step {source(200)}", IR, {"next pass": "l h"})


def watch():
    watched = Path("watched.ori")

    def save(turn):
        watched.write_text(f"@first () -> int = {770_000 + turn};\n{corpora.program(200)}")
        return lambda screen: str(770_000 + turn) in screen

    save(-1)
    within(
        "watch, 200 lines of Ori, save to repaint",
        *after_opening(f"step {watched} --watch --function first", IR, save),
        0.25,
    )
    early, late = growth_over_saves(f"step {watched} --watch --function first", IR, save, 1_000)
    share("watch, memory after 1,000 saves", f"{late:.0f}", late / early, "after 100 saves", 1.1)
    corpora.programs("idle", 5_000, lines=10)
    for verb, ready in (("check", "watching for"), ("step", IR)):
        share(
            f"{verb} --watch, idle on 5,000 programs", "", idle_share(f"{verb} idle --watch", ready), "one core", 0.02
        )


def dual():
    usual = outputs("dual, 200 lines of Ori", f"dual {source(200)}")
    outputs("dual, 2,000 lines of Ori", f"dual {source(2_000)}", usual, "a tenth", 12, runs=1)
    app("dual, 200 lines of Ori", f"dual {source(200)}", "✓ match", at_most=None)
    chain = Toolchain(Path("checkout").resolve())
    script = f"{chain.ori} run {chain.source}; {chain.ori} build {chain.source} -o binary; ./binary"
    theirs = row("a stand-in compiler and its program", headless(["sh", "-c", script]))
    within("dual, added to the compiler's time", Cost(headless(f"dual {chain.source}").seconds - theirs.seconds), 0.3)
    for events in (100_000, 1_000_000):
        chain.script(aot={"stdout": "other\n", "stderr": corpora.trace(events)})
        headless(f"dual {chain.source} --save run.json", 1)
        within(f"dual, a recording of {events:,} events, first paint", first_paint("dual run.json", "peak", 3), 3)
        outputs(f"dual, a recording of {events:,} events", "dual run.json", runs=1)
    keys("dual, 1,000,000 events", "dual run.json", "peak", {"scrub": "l h"}, settle=3)


def snapshots():
    usual = None
    for count in (100, 1_000):
        corpora.snapshots(str(count), count)
        corpus = f"{count}/corpus --actual {count}/actual"
        app(f"review, {count} snapshots", f"review {corpus}")
        usual = outputs(f"test, {count} snapshots", f"test {corpus}", usual, "a tenth", 12 if usual else None)
    keys("review, 1000 snapshots", f"review {corpus}", IR, {"bless to next": "a"}, settle=2)
    chain = Toolchain(Path("harness/checkout").resolve())
    tenths = {}
    os.environ["PATH"] = f"{chain.tools}{os.pathsep}{os.environ['PATH']}"
    for count in (500, 5_000):
        corpora.harness_programs(chain.corpus, count)
        corpora.namesakes(f"namesakes-{count}", count)
        for what, corpus in (
            ("programs in one folder, stand-in harness", str(chain.corpus)),
            ("programs of one name, --actual", f"namesakes-{count}/corpus --actual namesakes-{count}/actual"),
        ):
            cost = headless(f"test {corpus} --plain", 1)
            tenth = tenths.get(what)
            tenths[what] = row(f"test, {count:,} {what}", cost, tenth, "a tenth", 12 if tenth else None)


def history():
    tenth = None
    for commits in (2_000, 20_000):
        folder = f"history-{commits}"
        histories.repository(folder, commits)
        log = row(f"git log --raw, {commits:,} commits", headless(["git", "-C", folder, "log", "--raw", "--", "*.arc"]))
        what = f"check --history, {commits:,} commits"
        command = f"check {folder}/snapshots --history"
        tenth = outputs(what, command, tenth or log, "a tenth" if tenth else "git log", 12 if tenth else None)


def census():
    def forget():
        shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)

    usual = None
    for count in (10, 100):
        corpora.programs(f"programs-{count}", count)
        cost = headless(f"census programs-{count} --plain", 1, forget)
        usual = row(f"census, {count} programs, text", cost, usual, "a tenth", 12 if usual else None)
    outputs("census, 100 programs again", "census programs-100", Cost(1), "the 1 s budget", 1)
    for count in (2_000, 20_000):
        corpora.recorded_census(f"recorded-{count}", count)
        app(f"census, {count:,} recorded cases", f"census recorded-{count}", "divergence", 3)
        outputs(f"census, {count:,} recorded cases", f"census recorded-{count}")


def widgets():
    """A widget may fill itself in after the first frame, so each is timed until its own text shows."""
    shown = {"Footer": "action a", "Tabs": "Contract", "OptionList": "function_0", "DataTable": "function_0"}
    for name, text in shown.items():
        app(f"bare Textual app with {name}", [*WIDGET_APP, name], text, at_most=None)


GROUPS = {
    group.__name__.rstrip("_"): group
    for group in (step, diff, check, run, compile_, watch, dual, snapshots, history, census, widgets)
}

if unknown := set(sys.argv[1:]) - GROUPS.keys():
    sys.exit(f"no group {min(unknown)}; the groups are {', '.join(GROUPS)}")
# An installed package has its bytecode, and so do the floors' libraries.
compileall.compile_dir(Path(__file__).parent.parent / "arctui", quiet=1)
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ |= {f"XDG_{kind}_HOME": f"{folder}/xdg/{kind.lower()}" for kind in ("CONFIG", "CACHE", "STATE")}
    print("| What | ms | MiB | Ratio |\n|---|--:|--:|---|")
    for name in sys.argv[1:] or GROUPS:
        GROUPS[name]()
print("\nOver target: " + "; ".join(missed) if missed else "\nEvery target is met.")
