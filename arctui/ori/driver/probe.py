"""Learning what a binary prints and checks, from two tiny programs."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from arctui.engines.runs import AuditState
from arctui.machine.endings import Ending
from arctui.ori.dialect import phases
from arctui.ori.dialect.log import read_log
from arctui.ori.driver.abilities import Abilities, AbilityCache, Conventions, MainValue
from arctui.ori.driver.audit import read_audit
from arctui.ori.driver.builder import BUILD_SECONDS, DUMPS, OriBuilder, Variables
from arctui.ori.driver.quoted_llvm import quoted_modules
from arctui.ori.driver.rc_trace import read_trace
from arctui.ori.driver.runs import ending_told_in
from arctui.ori.driver.runtime import runtime_libraries
from arctui.support.errors import ArctuiError
from arctui.support.files import decode, read_if_present
from arctui.support.job import Job
from arctui.support.process import Finished, run
from arctui.support.text import strip_colour

_VALUE = 7
_PRINTED = "a text that is too long to be inline, and its tail\n"
_RETURNS = f"""\
@join (head: str) -> str = head + ", and its tail";

@main () -> int = {{
    print(msg: join(head: "a text that is too long to be inline"));
    {_VALUE}
}}
"""
_PANICS = '@main () -> void = panic(msg: "on purpose");\n'
PROBES = {"returns.ori": _RETURNS, "panics.ori": _PANICS}
LLVM_VARIABLES = ("ORI_DUMP_AFTER_LLVM", "ORI_DEBUG_LLVM")
# These say where things are. Any other `ORI_*` variable could change what a probe sees.
_LOCATIONS = ("ORI_STDLIB", "ORI_SYSROOT", "ORI_WORKSPACE_DIR")
# A leak check is silent on a correct program, so it is known by its switch and its complaint being linked in.
_LEAK_CHECK_SIGNS = (b"ORI_CHECK_LEAKS", b"RC allocation", b"not freed")
_LISTED_LEVELS = re.compile(r"--opt=\S+ [^:\n]*: *(\w(?:, *\w)+)\b")
_USUAL_LEVELS = ("0", "1", "2", "3")


def abilities_of(builder: OriBuilder, job: Job, *, afresh: bool = False) -> Abilities:
    env = builder.options.env
    cache = AbilityCache(builder.binary, runtime_libraries(builder.binary, env))
    identity = cache.identity()
    if not afresh and (known := cache.get(identity)):
        return known
    with cache.turn(job):
        if not afresh and (known := cache.get(identity)):
            return known
        job.progress("learning what this compiler can do")
        with tempfile.TemporaryDirectory(prefix="arctui-probe-") as folder:
            abilities = _Probe(builder.binary, env, Path(folder), job).observe()
        # A missing linker or a full disk says nothing lasting about the binary.
        if not abilities.build_failure:
            cache.put(identity, abilities)
    return abilities


class _Probe:
    def __init__(self, binary: Path, env: Mapping[str, str], folder: Path, job: Job) -> None:
        self._binary = binary
        self._job = job
        switches = (name for name in {**os.environ, **env} if name.startswith("ORI_"))
        unset = dict.fromkeys(name for name in switches if not name.startswith(_LOCATIONS))
        self._env: Variables = {**env, **unset, "RUST_BACKTRACE": "0"}
        for name, text in PROBES.items():
            (folder / name).write_text(text)
        self._returns = folder / "returns.ori"
        self._panics = folder / "panics.ori"

    def observe(self) -> Abilities:
        usual, older = LLVM_VARIABLES
        builds = {
            usual: self._build(self._returns, {**DUMPS, usual: "1", "ORI_AUDIT_CODEGEN": "1"}),
            older: self._build(self._panics, {older: "1"}),
        }
        stderr = decode(builds[usual].stderr)
        programs, _ = read_log(stderr, "<probe>")
        points = [point for program in programs for history in program.functions for point in history.checkpoints]
        dumped = {point.phase for point in points if point.function}
        returned = self._execute(self._returns)
        return Abilities(
            interpreter=_conventions(self._interpret(self._returns), self._interpret(self._panics)),
            compiled=_conventions(returned, self._execute(self._panics)),
            build_failure="" if returned else _why_not_built(builds[usual]),
            arc_dump=phases.FINAL in dumped,
            burden_dump=bool(dumped - {phases.FINAL}),
            checkpoint_trace=any(point.traced for point in points),
            llvm_variable=next((name for name, build in builds.items() if _has_llvm(decode(build.stderr))), None),
            audit=read_audit(stderr).state is not AuditState.COULD_NOT_RUN,
            rc_trace=returned is not None and bool(read_trace(decode(returned.stderr)).history.kinds),
            leak_check=returned is not None and _links_leak_check(self._returns.with_suffix("")),
            optimisation_levels=self._levels(),
            heeds_levels=self._object_at("0") != self._object_at("3"),
        )

    def _run(self, command: list[str | Path], env: Variables) -> Finished:
        finished = run(command, timeout=BUILD_SECONDS, job=self._job, env={**self._env, **env})
        if finished.interrupted:
            # Nothing may be concluded from it, still less kept.
            raise ArctuiError(f"{self._binary} was stopped while arctui tried it on a tiny program")
        return finished

    def _build(self, source: Path, env: Variables) -> Finished:
        return self._run([self._binary, "build", source, "-o", source.with_suffix("")], env)

    def _interpret(self, source: Path) -> Finished:
        return self._run([self._binary, "run", source], {})

    def _execute(self, source: Path) -> Finished | None:
        program = source.with_suffix("")
        return self._run([program], {"ORI_TRACE_RC": "1"}) if os.access(program, os.X_OK) else None

    def _object_at(self, level: str) -> bytes | None:
        output = self._returns.with_name(f"level-{level}.o")
        self._run([self._binary, "build", self._returns, "-o", output, f"--opt={level}", "--emit=obj"], {})
        return read_if_present(output)

    def _levels(self) -> tuple[str, ...]:
        listed = _LISTED_LEVELS.search(decode(self._run([self._binary, "help"], {}).stdout))
        return tuple(re.findall(r"\w", listed[1])) if listed else _USUAL_LEVELS


def _conventions(returned: Finished | None, panicked: Finished | None) -> Conventions:
    main_value = _main_value(returned) if returned else MainValue.UNKNOWN
    if not panicked or not panicked.code:
        return Conventions(main_value)
    ending, _ = ending_told_in(strip_colour(decode(panicked.stderr)))
    return Conventions(main_value, panicked.code, ending is Ending.PANICKED)


def _main_value(returned: Finished) -> MainValue:
    seen = returned.code, decode(returned.stdout)
    if seen == (_VALUE, _PRINTED):
        return MainValue.EXIT_CODE
    if seen == (0, f"{_PRINTED}{_VALUE}\n"):
        return MainValue.PRINTED
    return MainValue.UNKNOWN


def _has_llvm(stderr: str) -> bool:
    programs, _ = read_log(stderr, "<probe>")
    llvm = quoted_modules(stderr) or programs[-1].llvm or ""
    return re.search(r"(?m)^define ", llvm) is not None


def _links_leak_check(program: Path) -> bool:
    content = program.read_bytes()
    return all(sign in content for sign in _LEAK_CHECK_SIGNS)


def _why_not_built(build: Finished) -> str:
    errors = re.findall(r"(?m)^error\b.*", strip_colour(decode(build.stderr)))
    return str(errors[0]) if errors else f"the build exited with {build.code}, and left no program"
