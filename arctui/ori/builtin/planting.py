"""`--plant`: choose where a pass misbehaves."""

from collections.abc import Iterator, Mapping
from itertools import islice

from arctui.analysis.checker import Checker, Subject
from arctui.analysis.scope import Scope
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.machine.machine import Machine
from arctui.mutate.faults import MUTATORS

_TRIES = 60
_STEPS = 100_000


def plant(kind: str, functions: Mapping[str, Function], *, counted: bool) -> Function | None:
    """A faulty version of one function: by preference, the first whose fault shows when the program runs."""

    def behaviour(program: Mapping[str, Function]) -> tuple[object, bool]:
        if not (main := program.get("main")):
            return None, False
        ran = Machine(Linker(program), counting=counted, max_steps=_STEPS).run(main, [()] * len(main.params))
        return (ran.outcome, ran.exit_code, ran.stdout), ran.latent or ran.outcome == "limit"

    def is_flagged(mutant: Function) -> bool:
        scope = Scope({**functions, mutant.name: mutant}, strict=True)
        return any(
            f.severity == "fault" for f in Checker(scope, {mutant.name: Subject(counted=counted)}).run()[mutant.name]
        )

    def mutants() -> Iterator[Function]:
        return (mutant for function in functions.values() for mutant in MUTATORS[kind](function))

    usual, faint = behaviour(functions)[0], None
    for mutant in islice(mutants(), _TRIES):
        changed, is_faint = behaviour({**functions, mutant.name: mutant})
        if changed != usual and not is_faint:
            return mutant
        faint = faint or (mutant if changed != usual else None)
    return faint or next(filter(is_flagged, islice(mutants(), _TRIES)), None) or next(mutants(), None)
