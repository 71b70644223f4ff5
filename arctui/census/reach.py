"""What the machine executes of a program's last IR."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from arctui.blame.execution import Execution
from arctui.captures.comparison import Comparison
from arctui.captures.model import Capture, Program
from arctui.census.ledgers import instruction_construct, pass_construct, strategy_construct
from arctui.census.model import Coverage
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.machine.machine import Outcome
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target

_MAX_STEPS = 3_000_000


class Reach:
    def __init__(self, capture: Capture, target: Target, entries: Iterable[str]) -> None:
        program = capture.programs[-1]
        self._capture = capture
        self.functions = {name: listing.function for name, listing in program.at().items() if listing.function}
        self.rows: dict[str, set[int]] = defaultdict(set)
        self.outcomes: dict[str, Outcome] = {}
        for entry in self.functions.keys() & set(entries):
            with suppress(ArctuiError):
                execution = Execution(program, entry, None, target.config.builtins)
                machine, outcome = execution.run(
                    tracing=True, max_steps=_MAX_STEPS, memory_mib=target.options.memory_mib
                )
                self.outcomes[entry] = outcome
                for name, rows in machine.reached.items():
                    self.rows[name] |= rows

    def unreached(self, function: Function) -> set[int]:
        return _runnable(function).keys() - self.rows[function.name]

    def counts_references(self, entry: str) -> bool:
        return entry in self.outcomes and self.outcomes[entry].rc_ops > 0

    def coverage(self) -> dict[str, Coverage]:
        coverage = {}
        for name, function in self.functions.items():
            runnable = _runnable(function)
            missed = self.unreached(function)
            counting = {row for row, instr in runnable.items() if isinstance(instr, ops.RcInc | ops.Release)}
            coverage[name] = Coverage(len(runnable), len(missed), len(counting), len(counting & missed))
        return coverage

    def constructs(self) -> list[str]:
        """By their names in the constructs ledger."""
        names = {
            pass_construct(step.phase) for track in Comparison(self._capture) for step in track.steps if step.changed
        }
        for name, function in self.functions.items():
            for row, instr in function.instrs:
                if row in self.rows[name]:
                    names.update(_constructs_of(instr))
        return sorted(names)


def _constructs_of(instr: Instr) -> list[str]:
    names = [instruction_construct(instr.mnemonic)]
    if isinstance(instr, ops.RcInc | ops.RcDec) and instr.strategy:
        names.append(strategy_construct(str(instr.strategy)))
    elif isinstance(instr, ops.RcOp):
        names.append(strategy_construct(""))
    return names


def _runnable(function: Function) -> dict[int, Instr]:
    """The instructions that some run could execute, by row."""
    return {
        row: instr
        for block in reverse_postorder(function)
        for row, instr in function.instrs_of(block)
        if type(instr) is not ops.Unreachable
    }


def unreached_rows(target: Target, name: str) -> tuple[Program, Function, set[int]] | None:
    """The program, one function's last IR, and its rows that the machine never executed."""
    capture = target.capture(Job())
    reach = Reach(capture, target, ["main", *target.compiler.declared_tests(capture.programs[0].source)])
    function = reach.functions.get(name)
    return (capture.programs[-1], function, reach.unreached(function)) if function else None
