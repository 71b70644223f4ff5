"""A whole program. Functions are written as steps ask for them, so each has a caller."""

import random

from tests.correct_ir import calls, control, flags, in_place, iterators, values
from tests.correct_ir.body import Body
from tests.correct_ir.functions import Passing, Signature, write_function
from tests.correct_ir.shapes import BOXED, COUNTED, INT, LIST, MAPPER, STR, STRUCTS, THUNK, representation

ENTRY = "catching"
"""It takes the int that steers the branches, and catches any panic so that a run always checks for leaks."""
_ENTRY_TEXT = f"""fn @{ENTRY}(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = Invoke @f(%0 [own]) normal bb1 unwind bb2
  bb1:
    Return %1
  bb2:
    Return %0
"""
_STEP_WEIGHTS = {
    values.use: 2,
    values.wrap: 3,
    values.push: 2,
    values.add_lists: 1,
    values.call_reader: 1,
    values.select: 1,
    values.open_struct: 3,
    values.match: 3,
    control.branch: 2,
    control.loop: 2,
    control.return_early: 1,
    control.panic: 2,
    flags.same_flag_twice: 1,
    flags.retain_and_release: 1,
    flags.two_flags: 0.5,
    flags.same_tag_twice: 1,
    flags.constant_flag: 0.5,
    flags.drop_flag: 0.5,
    flags.option_as_flag: 0.5,
    in_place.change_new_value: 1,
    in_place.change_unless_shared: 2,
    in_place.move_out_unless_shared: 1,
    in_place.reuse: 0.5,
    in_place.build_chain: 0.5,
    iterators.drain: 1,
    iterators.count_borrowed: 1,
    iterators.for_loop: 1.5,
    calls.call_function: 6,
    calls.recurse: 2,
    calls.call_thunk: 1,
    calls.call_mapper: 1,
    calls.call_for_view: 1,
}
STEPS = 3
"""How many a program has, unless more are asked for. Small ones find as much for their time, and are easier to read."""


class _Program:
    def __init__(self, seed, rules, steps):
        self.rng = random.Random(seed)
        self.rules = rules
        self.thunks_unwind = self.rng.random() < 0.3
        self.mappers_own = self.rng.random() < 0.5
        self.texts = []
        self.unfinished = []
        self._steps_left = steps
        self._callees = []
        self._names = 0

    def step(self, body):
        if self._steps_left > 0:
            self._steps_left -= 1
            (write,) = self.rng.choices(list(_STEP_WEIGHTS), list(_STEP_WEIGHTS.values()))
            write(body)

    def use_up_steps(self, body):
        while self._steps_left > 0:
            body.region()

    def _name(self, stem):
        self._names += 1
        return f"{stem}_{self._names}"

    def callee(self):
        rng = self.rng
        if self._callees and rng.random() < 0.4:
            return rng.choice(self._callees)
        params = [self._param() for _ in range(rng.randint(1, 2))]
        returns = rng.choice([INT, params[0][0], rng.choice(COUNTED)])
        signature = Signature(self._name("helper"), params, returns, may_unwind=rng.random() < 0.5)
        self._steps_left += 1
        self.unfinished.append(signature)
        self.texts.append(write_function(self, signature, Body.region))
        self.unfinished.pop()
        self._callees.append(signature)
        return signature

    def _param(self):
        if self.rules.callers_may_fund and self.rng.random() < 0.2:
            return LIST, Passing.FUNDED
        ty = self.rng.choice(self.rng.choice([(STR, LIST), COUNTED, COUNTED, BOXED]))
        return ty, self.rng.choice([Passing.OWNED, Passing.BORROWED])

    def closure(self, body, ty):
        captured = self.rng.choices([STR, LIST, *STRUCTS], k=self.rng.choice([0, 1, 1, 2]))
        params = [(capture, Passing.BORROWED) for capture in captured]
        if ty == MAPPER:
            params.append((STR, Passing.OWNED if self.mappers_own else Passing.BORROWED))
        name = self._name("__lambda_f")
        may_unwind = ty == THUNK and self.thunks_unwind
        signature = Signature(name, params, INT if ty == THUNK else STR, may_unwind, captures=1 + len(captured))
        self.texts.append(write_function(self, signature, lambda inner: inner.region(1)))
        arguments = [body.bits, *map(body.take, captured)]
        return body.let(ty, f"PartialApply @{name}({', '.join(arguments)})")

    def identity(self, ty):
        name = f"same_{COUNTED.index(ty)}"
        text = f"fn @{name}(%0: {ty} [own]) -> {ty} [entry: bb0]\n  bb0:\n    Return %0\n"
        if text not in self.texts:
            self.texts.append(text)
        return name

    def getter(self, ty, at):
        """A function that returns a field of its parameter with no reference."""
        name = self._name("getter")
        field = STRUCTS[ty][at]
        self.texts.append(
            f"fn @{name}(%0: {ty} [borrow]) -> {field} [entry: bb0]\n  bb0:\n"
            f"    %1: {field} [{representation(field)}] = Project %0.{at}\n    Return %1\n"
        )
        return name


def correct_program(seed, rules, steps=STEPS):
    """The text of each function. `@f` is the outermost that is generated."""
    program = _Program(seed, rules, steps)
    outermost = write_function(program, Signature("f", [], INT, may_unwind=True), program.use_up_steps)
    return [outermost, *program.texts, _ENTRY_TEXT]
