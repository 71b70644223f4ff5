"""`--plant`: choose where a pass misbehaves."""

from collections.abc import Iterator, Mapping
from itertools import islice

from arctui.analysis.checker import Checker, Subject
from arctui.analysis.findings import Verdict, verdict_of
from arctui.analysis.scope import Scope
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.machine.endings import Ending
from arctui.machine.machine import Machine, Outcome
from arctui.mutate.faults import Mutation, mutants
from arctui.ori.dialect.rules import OF_THE_BUILTIN_ENGINE

_TRIES = 60
_STEPS = 100_000


def plant(mutation: Mutation, functions: Mapping[str, Function], *, counted: bool) -> Function | None:
    """A faulty version of one function: by preference, the first whose fault shows when the program runs."""

    def candidates() -> Iterator[Function]:
        return islice((mutant for function in functions.values() for mutant in mutants(mutation, function)), _TRIES)

    shown = _first_that_shows(candidates(), functions, counted) if "main" in functions else None
    if shown:
        return shown
    for mutant in candidates():
        if _is_flagged(mutant, functions, counted):
            return mutant
    return next(candidates(), None)


def _first_that_shows(
    candidates: Iterator[Function], functions: Mapping[str, Function], counted: bool
) -> Function | None:
    """One that only runs on, or harms only a value with no heap memory, is second best."""
    usual = _behaviour(_run(functions, counted))
    faint = None
    for mutant in candidates:
        ran = _run({**functions, mutant.name: mutant}, counted)
        if _behaviour(ran) == usual:
            continue
        if not ran.latent and ran.outcome is not Ending.LIMIT:
            return mutant
        if faint is None:
            faint = mutant
    return faint


def _run(functions: Mapping[str, Function], counted: bool) -> Outcome:
    main = functions["main"]
    machine = Machine(Linker(functions), counting=counted, max_steps=_STEPS)
    return machine.run(main, [() for _ in main.params])


def _behaviour(ran: Outcome) -> tuple[Ending, int | None, str]:
    return ran.outcome, ran.exit_code, ran.stdout


def _is_flagged(mutant: Function, functions: Mapping[str, Function], counted: bool) -> bool:
    scope = Scope({**functions, mutant.name: mutant}, rules=OF_THE_BUILTIN_ENGINE)
    findings = Checker(scope, {mutant.name: Subject(counted=counted)}).run()[mutant.name]
    return verdict_of(findings) is Verdict.FAULT
