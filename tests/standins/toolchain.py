"""The stand-in programs: `toolchain.py STATE ori|cargo|valgrind|binary ARGS...`."""

import json
import os
import re
import shlex
import signal
import sys
import time
from pathlib import Path

from accounts import burden_sites, tell_of_ledger
from february_mode import february
from heap_runtime import run_heap
from ori_test_command import ori_test, under_valgrind

STATE, ARGS = Path(sys.argv[1]), sys.argv[2:]
SCRIPT = json.loads((STATE / "script.json").read_text())
for switch, changes in SCRIPT.get("switches", {}).items():
    if os.environ.get(switch) == "1" or switch in os.environ.get("BUILT_WITH", "").split():
        SCRIPT |= changes
IS_PROBE = any("arctui-probe-" in argument for argument in [*ARGS, os.environ.get("PROGRAM", "")]) or ARGS[1:] == [
    "help"
]
if IS_PROBE:
    # The script is about the test's own program. `probe` changes how the binary treats any other.
    SCRIPT = {key: SCRIPT[key] for key in ("era", "lowered", "final")} | SCRIPT.get("probe", {})
    SCRIPT.setdefault("llvm", "define void @_ori_main() {\n  ret void\n}")
APRIL = SCRIPT["era"] == "april"
RUNTIME = "ORI_CHECK_LEAKS RC allocation(s) not freed (memory leak)"
EARLY = ["compute_var_reprs", "detect_immortals", "normalize_function", "analyze_function"]
EARLY = EARLY if APRIL else ["ownership_applied", *EARLY, "class_ledger_emission"]
LATE = ["realize_rc_reuse", *SCRIPT.get("extra_phases", []), "tail_calls", "unwind_cleanup", "merge_blocks"]


def say(text):
    sys.stderr.write(text + "\n")


def on(name):
    return os.environ.get(name, "0") != "0"


def ir_at(phase):
    if phase == "class_ledger_emission" and "planned" in SCRIPT:
        return SCRIPT["planned"]
    return SCRIPT["final"] if phase in LATE else SCRIPT["lowered"]


def functions_at(phase):
    texts = re.split(r"(?m)^(?=fn @)", ir_at(phase))
    return {text[4:].partition("(")[0]: text for text in texts if text.startswith("fn @")}


def crash(message):
    say(f"\nthread 'ori-main' (5705) panicked at compiler/ori_arc/src/lib.rs:40:5:\n{message}")
    say("note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace")
    sys.exit(101)


def trace():
    for name in functions_at(EARLY[0]):
        trace_function(name)


def trace_function(name):
    target = "ori_arc::aims::pipeline" if APRIL else "ori_arc::pipeline::aims_pipeline"
    for phase in EARLY + LATE:
        ir = functions_at(phase).get(name, "")
        if phase == "class_ledger_emission":
            tell_of_ledger(SCRIPT, name, ir)
        if phase == "class_ledger_emission" and SCRIPT.get("declined") == name:
            crash(f"class-ledger replacement declined for `{name}`: not-clean")
        if f"{target}=info" in os.environ.get("ORI_LOG", "") and "ORI_LOG_TREE" not in os.environ:
            fields = {"function": f'"{name}"', "phase": f'"{phase}"', "rc_incs": ir.count("RcInc")}
            fields |= {"rc_decs": ir.count("RcDec"), "blocks": ir.count("\n  bb"), "vars": ir.count(" = ")}
            fields |= {} if APRIL else {"burden_sites": burden_sites(ir)}
            pairs = " ".join(f"\x1b[3m{key}\x1b[0m\x1b[2m=\x1b[0m{value}" for key, value in fields.items())
            say(f"\x1b[2m2026-04-11T09:00:00.6Z\x1b[0m \x1b[32m INFO\x1b[0m {target}: AIMS phase checkpoint {pairs}")
        if phase == "class_ledger_emission" and os.environ.get("ORI_DUMP_AFTER_BURDEN") == "1":
            say(f"=== ARC IR after class_ledger_emission ===\n{ir}")
            say(f"=== ARC IR after class_ledger_emission (ORI_DUMP_AFTER_BURDEN_ELIM compatibility) ===\n{ir}")


def fail(note):
    say(f"error[E5001]: LLVM module verification failed\n  = note: LLVM says: {note}\n")
    sys.exit(1)


def perform(act):
    """Print, then end, as the script says."""
    sys.stdout.buffer.write(act.get("stdout", "").encode("latin-1" if act.get("latin1") else "utf-8"))
    sys.stdout.flush()
    sys.stderr.write(act.get("stderr", ""))
    sys.stderr.flush()
    while act.get("flood"):
        sys.stdout.write("y\n" * 2**16)
    if act.get("hang"):
        (STATE / "hanging").write_text(str(os.getpid()))
        time.sleep(120)
    if act.get("signal"):
        os.kill(os.getpid(), getattr(signal, str(act["signal"]), act["signal"]))
    sys.exit(act.get("code", 0))


def front_end(file):
    if "SYNTAX ERROR" in Path(file).read_text():
        say(f"error[E1001]: expected an expression\n --> {file}:1:8\n  |\n1 | let x =\n  |        ^\n")
        sys.exit(1)


def build(file, *flags):
    front_end(file)
    if "build" in SCRIPT:
        perform(SCRIPT["build"])
    if not APRIL and not re.search(r"(?m)^@main", Path(file).read_text()) and "--emit=obj" not in flags:
        say(f"error[E5006]: cannot build executable '{file}': no @main function was declared\n")
        sys.exit(1)
    if "use std." in Path(file).read_text() and not finds_library(file):
        say(f"error[E2003]: module not found\n --> {file}:1:1\n")
        sys.exit(1)
    say(SCRIPT.get("log", ""))
    root = dict(SCRIPT)
    for name, module in root.get("modules", {}).items():
        SCRIPT.clear()
        SCRIPT.update({"lowered": module["final"]} | module)
        build_module(Path(file).resolve().parent / name)
    SCRIPT.clear()
    SCRIPT.update(root)
    build_module(Path(file).resolve() if "modules" in root else file)
    link(flags[flags.index("-o") + 1], [file] if IS_PROBE else [], SCRIPT.get("runtime", RUNTIME) + str(flags[2:]))


def finds_library(file):
    """It looks above the path as it was given. A test that lays out no library has one installed."""

    def is_above(path):
        return any((above / "library/std").is_dir() for above in path.parents)

    return "ORI_STDLIB" in os.environ or is_above(Path(file)) or not is_above(Path(file).resolve())


def build_module(file):
    trace()
    if on("ORI_VERIFY_ARC") and "verifier" in SCRIPT:
        fail(SCRIPT["verifier"])
    if on("ORI_DUMP_AFTER_ARC"):
        say(f"=== ARC IR after lowering: {file} ===\n  1 functions\n\n{SCRIPT['final']}\n=== END ARC IR ===")
        for name, ir in functions_at(LATE[-1]).items():
            trace_function(name) if APRIL else say(f"=== ARC IR (emit path, prepared) ===\n{ir}")
    if "crash" in SCRIPT:
        crash(SCRIPT["crash"])
    if "codegen_error" in SCRIPT:
        fail(SCRIPT["codegen_error"])
    if on("ORI_DUMP_AFTER_LLVM"):
        say(f"=== LLVM IR after codegen: {file} ===\n{SCRIPT.get('llvm', '; empty')}\n=== END LLVM IR ===")
    if on("ORI_AUDIT_CODEGEN"):
        if SCRIPT.get("audit") == "crash":
            say("thread 'main' panicked at verify/mod.rs")
            sys.exit(101)
        say("\n".join(SCRIPT.get("audit", [])))
        say('codegen stats: json: {"schema_version":1,"optimized":false,"functions":[]}')
        if any("audit: error" in line for line in SCRIPT.get("audit", [])):
            fail("RC audit found 1 error(s) — aborting")


def link(output, arguments, runtime=""):
    switches = " ".join(name for name in SCRIPT.get("switches", {}) if os.environ.get(name) == "1")
    command = shlex.join([sys.executable, "-S", __file__, str(STATE), "binary", *arguments])
    start = f'PROGRAM="$0" BUILT_WITH="{switches}" exec {command} "$@"'
    Path(output).write_text(f"#!/bin/sh\n#{json.dumps(arguments)}\n# {runtime}\n{start}\n")
    Path(output).chmod(0o755)


def evaluate(file, *, compiled):
    """Enough of the language for a probe: a panic, or joined literals and then a value."""
    text = Path(file).read_text()
    literals = re.findall(r'"(.*?)"', text)
    if "panic(" in text:
        return {"stderr": f"{'ori panic' if compiled else 'error[E6051]'}: {literals[0]}\n", "code": 1}
    traced = "[RC] alloc   0x10 size=64 align=8 → rc=1 (live=1)\n" if compiled and on("ORI_TRACE_RC") else ""
    return {"stdout": "".join(reversed(literals)) + "\n", "stderr": traced, "code": int(text.split()[-2])}


def harness():
    corpus = Path("compiler/oric/tests/aims-snapshots").resolve()
    failures = []
    # It skips steps that a build takes, so its IR may be other IR.
    SCRIPT.update(SCRIPT.get("harness", {}))
    for source in sorted(corpus.rglob("*.ori")):
        text = source.read_text()
        actuals = Path("compiler/oric/target/test-harness", *source.parent.parts[1:])
        if re.search(r"(?m)^// @\w+ ", text) or "SYNTAX ERROR" in text:
            failures.append(f"{source}[]: execute failed: 1 front-end error(s)")
            continue
        if "declined" in SCRIPT:
            crash("class-ledger replacement declined")
        actuals.mkdir(parents=True, exist_ok=True)
        (actuals / f"{source.stem}.main.lowered.arc").write_text(SCRIPT["lowered"])
        for phase in re.findall(r"(?m)^// @test-arc-pass: (.*)", text):
            if phase not in EARLY + LATE:
                failures.append(
                    f"{source}[]: execute failed: pass '{phase}' was requested but never captured for function 'main'."
                )
                break
            (actuals / f"{source.stem}.main.{phase}.after.arc").write_text(ir_at(phase))
    perform(
        SCRIPT.get(
            "cargo",
            {"stdout": f"AIMS snapshot failures ({len(failures)} failed):\n" + "\n".join(failures), "code": 101},
        )
    )


with (STATE / ("probes.jsonl" if IS_PROBE else "calls.jsonl")).open("a") as log:
    log.write(json.dumps({"args": ARGS, "env": {k: v for k, v in os.environ.items() if k.startswith("ORI_")}}) + "\n")
GREETING = {"stdout": "a greeting too long to be inline\n"}
if ARGS[0] == "valgrind" and "valgrind" in SCRIPT:
    perform(SCRIPT["valgrind"])
if ARGS[0] == "valgrind" and "--backend=llvm" in ARGS:
    perform(under_valgrind(SCRIPT, ARGS[1:]))
if SCRIPT["era"] == "february" and (act := february(SCRIPT, ARGS, link)):
    perform(act)
match ARGS:
    case ["ori", "--version"]:
        print("Ori Compiler 2026.04.17.1-alpha")
    case ["ori", "build", *rest]:
        build(*rest)
    case ["ori", "help"]:
        print("Usage: ori <command> [options]")
    case ["ori", "run", file] if IS_PROBE:
        perform(SCRIPT.get(f"run {Path(file).stem}") or evaluate(file, compiled=False))
    case ["binary", file] if IS_PROBE:
        perform(SCRIPT.get(f"binary {Path(file).stem}") or evaluate(file, compiled=True))
    case ["valgrind", *rest]:
        report = next(argument for argument in rest if argument.startswith("--xml-file=")).partition("=")[2]
        Path(report).write_text(SCRIPT.get("xml", "") + "<status><state>FINISHED</state></status>")
    case ["ori", "run", file]:
        front_end(file)
        perform(SCRIPT.get("interpreter", GREETING))
    case ["ori", "test", *rest]:
        perform(ori_test(SCRIPT, rest))
    case ["binary", *_] if "heap" in SCRIPT:
        perform(GREETING | run_heap(SCRIPT["heap"], forgets_reused=SCRIPT.get("forgets_reused", True)))
    case ["binary", *_]:
        perform(SCRIPT.get("aot", GREETING))
    case ["cargo", "test", "-p", "oric", "--test", "aims_snapshots"]:
        harness()
    case _:
        sys.exit(f"unexpected call: {ARGS}")
