"""The stand-in's `ori test`: February's as the real binary printed it, and today's as its source says.

`suite` in the script has an entry for each test, in the source's order. An entry's `interpreter` and `llvm` say what
the test does there: `stdout`, `stderr`, and one of `fails`, `signal`, `code` or `hang`. One with `after` does that only
if another test has run. A test with no entry passes. `parse_error`, `type_error` and `llvm_error` stop the whole file.
An `llvm` entry's `valgrind` is the kind of error that valgrind finds in it.
"""

import json
import os
import re
import signal
from pathlib import Path

_TEST = re.compile(r"(?m)^((?:#.*\n)*)@(\w+) (tests )?")
_WORDS = {"Passed": "PASS", "Failed": "FAIL", "Skipped": "SKIP"}
_FRAMES = "<frame><ip>0x1</ip><fn>malloc</fn></frame>{}<frame><ip>0x3</ip><fn>main</fn></frame>"
_TOLD = {
    "Leak_DefinitelyLost": "<xwhat><text>24 bytes in 1 blocks are definitely lost in loss record 1 of 9</text></xwhat>",
    "InvalidWrite": "<what>Invalid write of size 8</what>",
}


def _error(kind, frame):
    return f"<error><kind>{kind}</kind>{_TOLD[kind]}<stack>{_FRAMES.format(frame)}</stack></error>"


def under_valgrind(script, arguments):
    """The compiler always leaks. A frame in a test's own code has only an address."""
    runner = _Runner(script, arguments[arguments.index("test") + 1 :])
    act = runner.run()
    errors = [_error("Leak_DefinitelyLost", "")]
    errors += [_error(kind, "<frame>\n<ip>0x2</ip>\n</frame>") for kind in runner.memory_errors]
    report = next(word for word in arguments if word.startswith("--xml-file=")).partition("=")[2]
    Path(report.replace("%p", str(os.getpid()))).write_text(
        "".join(errors) + "<status><state>FINISHED</state></status>"
    )
    return act


def ori_test(script, arguments):
    """What to print, and how to end."""
    if "--format=json" in arguments and script.get("refuses_json"):
        return {"stderr": "error: unknown flag '--format=json' for `ori test`\n", "code": 2}
    if "test_runner" in script:
        return script["test_runner"]
    return _Runner(script, arguments).run()


class _Runner:
    def __init__(self, script, arguments):
        self.script = script
        self.is_latest = script["era"] == "latest"
        self.as_json = self.is_latest and "--format=json" in arguments
        self.side = "llvm" if "--backend=llvm" in arguments else "interpreter"
        self.has_worker = self.is_latest and self.side == "llvm"
        self.path = next(word for word in arguments if not word.startswith("-"))
        self.wanted = next((word.partition("=")[2] for word in arguments if word.startswith("--filter=")), "")
        self.results = []
        self.errors = []
        self.memory_errors = []
        self.stdout = ""
        self.stderr = ""

    def _tests(self):
        found = _TEST.findall(Path(self.path).read_text())
        tests = [(name, attributes) for attributes, name, targets in found if targets or name.startswith("test_")]
        entries = self.script.get("suite", []) + [{}] * len(tests)
        return [(*test, entry.get(self.side) or {}) for test, entry in zip(tests, entries, strict=False)]

    def run(self):
        if "parse_error" in self.script:
            self.errors.append(self.script["parse_error"])
            return self._report()
        regular = []
        for name, attributes, act in self._tests():
            if "compile_fail" not in attributes:
                regular.append((name, attributes, act))
            elif self.wanted in name:
                self._record(name, attributes, act)
        chosen = [test for test in regular if self.wanted in test[0]]
        if regular and "type_error" in self.script:
            self._block(regular, self.script["type_error"], "blocked by type errors")
        elif chosen and self.side == "llvm" and "llvm_error" in self.script:
            self.stderr += self.script.get("llvm_log", "")
            self._block(chosen, self.script["llvm_error"], f"LLVM compilation failed: {self.script['llvm_error']}")
        elif death := self._run_each(chosen):
            return death
        if self.has_worker and "teardown" in self.script:
            self.errors.append(
                f"test worker crashed during teardown ({self.script['teardown']}) after all tests reported"
            )
        return self._report()

    def _block(self, tests, error, reason):
        self.errors.append(error)
        self.results += [(name, "LlvmCompileFail" if self.side == "llvm" else "Failed", reason) for name, _, _ in tests]

    def _record(self, name, attributes, act):
        if self.has_worker and any(name == known for known, _, _ in self.results):
            return
        if skip := re.search(r'#skip\("(.*)"\)', attributes):
            self.results.append((name, "Skipped", skip[1]))
        else:
            self.results.append((name, "Failed" if "fails" in act else "Passed", act.get("fails", "")))

    def _run_each(self, tests):
        for at, (name, attributes, scripted) in enumerate(tests):
            act = {} if scripted.get("after") and not at else scripted
            self.stdout += act.get("stdout", "")
            self.stderr += act.get("stderr", "")
            self.memory_errors += [act["valgrind"]] if "valgrind" in act else []
            if not act.keys() & {"signal", "code", "hang"}:
                self._record(name, attributes, act)
            elif self.has_worker:
                self._lose_worker(name, act, [later for later, _, _ in tests[at + 1 :]])
                break
            else:
                return act | {"stdout": self.stdout, "stderr": self.stderr}
        return None

    def _lose_worker(self, name, act, later):
        if "hang" in act:
            budget = os.environ.get("ORI_TEST_WORKER_TIMEOUT_SECS", "120")
            how = f"watchdog timeout after {budget}s — worker killed (signal 9 (SIGKILL))"
        elif "signal" in act:
            how = f"signal {getattr(signal, act['signal']).value} ({act['signal']})"
        else:
            how = f"exit code {act['code']}"
        last = self.stderr.splitlines()
        tail = "\n".join([f"\n--- worker stderr (last {len(last)} lines) ---", *last]) if last else ""
        self.results.append((name, "Failed", f"test crashed: worker terminated by {how}{tail}"))
        self.results += [(other, "Failed", f"not run: test worker crashed ({how}) during '{name}'") for other in later]

    def _count(self, outcome):
        return sum(1 for _, known, _ in self.results if known == outcome)

    def _report(self):
        blocked = self._count("LlvmCompileFail")
        failed = self._count("Failed")
        if self.is_latest:
            failed += blocked
        code = 0
        if failed or (self.errors and not blocked):
            code = 1
        elif not self.results:
            code = 2
        report = self._json(failed, blocked) if self.as_json else self._text(failed, blocked, code)
        return {"stdout": self.stdout + report, "stderr": self.stderr, "code": code}

    def _json(self, failed, blocked):
        results = [
            {
                "name": name,
                "targets": [],
                "outcome": outcome if outcome == "Passed" else {outcome: text},
                "duration_ns": 9,
            }
            for name, outcome, text in self.results
        ]
        counts = {"passed": self._count("Passed"), "failed": failed, "skipped": self._count("Skipped")}
        counts |= {"skipped_unchanged": 0, "llvm_compile_fail": blocked, "duration_ns": 99}
        file = {"path": self.path, "results": results, **counts, "errors": self.errors}
        file["llvm_compile_error"] = blocked > 0
        return json.dumps({"files": [file], **counts}, separators=(",", ":"), ensure_ascii=False) + "\n"

    def _text(self, failed, blocked, code):
        lines = ["", self.path] if self.results or self.errors else []
        counts = f"  {self._count('Passed')} passed, {failed} failed, {self._count('Skipped')} skipped"
        if blocked:
            why = "failed: blocked by LLVM compilation error" if self.is_latest else "blocked"
            lines += [*(f"  ERROR: {error}" for error in self.errors), f"  ({blocked} tests {why})"]
            counts += f", {blocked} llvm compile fail\n  (1 file could not compile via LLVM)"
            counts += f"\n  Reasons:\n    1 file: {self.errors[0][:77]}"
        elif self.errors:
            lines += [f"  FAIL: {name} - {text}" for name, outcome, text in self.results if outcome == "Failed"]
            lines += [f"    ERROR: {error}" for error in self.errors]
            counts += ", 1 files with errors"
        else:
            for name, outcome, text in self.results:
                lines.append(f"  {_WORDS[outcome]}: {name} " + ("(21.17µs)" if outcome == "Passed" else f"- {text}"))
        lines += ["", "Test Summary:", counts, "  Completed in 5.58ms", "", ["OK", "FAILED", "NO TESTS FOUND"][code]]
        return "\n".join(lines) + "\n"
