"""Seeded programs in ARC IR whose reference counting is right by construction."""

import random

from benchmarks.inputs import FunctionWriter

PAIR = "(str, [str])"
MAYBE = "str?"
LIST = "[str]"
THUNK = "() -> int"
REPS = {"str": "FatVal", THUNK: "FatVal", LIST: "RcPtr", PAIR: "Aggregate", MAYBE: "Aggregate"}
HELPERS = """
fn @__lambda_f_0(%0: str [borrow]) -> int [entry: bb0]
  captures: 1
  bb0:
    %1: int [Scalar] = Apply @len(%0 [borrow])
    Return %1

fn @risky(%0: str [own], %1: bool [own]) -> int [entry: bb0]
  bb0:
    Branch %1 ? bb1 : bb2
  bb1:
    %2: () [Scalar] = Invoke @ori_panic(%0 [own]) normal bb3 unwind bb4
  bb2:
    RcDec %0 [FatPtr]
    %3: int [Scalar] = 0
    Return %3
  bb3:
    Unreachable
  bb4:
    Resume

fn @catching(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: str [FatVal] = "a string that the caller lends out"
    %2: int [Scalar] = Invoke @f(%1 [borrow], %0 [own]) normal bb1 unwind bb2
  bb1:
    RcDec %1 [FatPtr]
    Return %2
  bb2:
    RcDec %1 [FatPtr]
    Return %0
"""


class Writer(FunctionWriter):
    """`owned` lists one (variable, type) for each reference held. The bits of %1 steer the branches."""

    def __init__(self, rng):
        super().__init__("f", rng)
        self.lines[0] = "fn @f(%0: str [borrow], %1: int [own]) -> int [entry: bb0]"
        self.owned = []
        self.outer = []

    def let(self, ty, text):
        var = self.var()
        self.emit(f"{var}: {ty} [{REPS.get(ty, 'Scalar')}] = {text}")
        return var

    def own(self, ty, text):
        self.owned.append((self.let(ty, text), ty))

    def condition(self, rare=False):
        mask = self.let("int", self.rng.choice([7, 11, 14]) if rare else 1 << self.rng.randrange(4))
        return self.let("bool", f"{self.let('int', f'%1 & {mask}')} == {mask}")

    def take(self, ty):
        """A variable with one reference to give away."""
        held = [entry for entry in self.owned if entry[1] == ty]
        if held and self.rng.random() < 0.8:
            var, _ = self.rng.choice(held)
            if self.rng.random() < 0.6:
                self.owned.remove((var, ty))
            else:
                self.emit(f"RcInc {var}")
            return self.let(ty, var) if self.rng.random() < 0.5 else var
        if ty == "str" and self.rng.random() < 0.2:
            self.emit("RcInc %0")
            return "%0"
        return self.let(ty, self.make(ty))

    def make(self, ty):
        """The text of a new value."""
        if ty == "str":
            return f'"string {self.rng.randrange(99)} is too long to be inline"'
        if ty == LIST:
            return f"Construct List({self.take('str')})"
        if ty == PAIR:
            return f"Construct Tuple({self.take('str')}, {self.take(LIST)})"
        if ty == THUNK:
            return f"PartialApply @__lambda_f_0({self.take('str')})"
        if self.rng.random() < 0.6:
            return f"Construct Variant(Option.0)({self.take('str')})"
        return "Construct Variant(Option.1)()"

    def release_all(self):
        for var, _ in self.rng.sample(self.owned, len(self.owned)):
            self.emit(f"RcDec {var}")
        self.owned = []

    def straight(self):
        ty = self.rng.choice(list(REPS))
        var = self.take(ty)
        roll = self.rng.random()
        if ty == PAIR and roll < 0.7:
            field = self.rng.randrange(2)
            self.own(("str", LIST)[field], f"Project {var}.{field}")
            if roll < 0.35:
                self.emit(f"rc_dec_partial {var} skip=[{field}]")
                return
            self.emit(f"RcInc {self.owned[-1][0]}")
        elif ty == LIST and roll < 0.5:
            var = self.let(LIST, f"Apply @push({var} [own], {self.take('str')} [own])")
        elif ty == THUNK:
            self.let("int", f"ApplyIndirect {var}()")
        else:
            self.let("bool", f"{var} == {var}")
        if self.rng.random() < 0.5:
            self.emit(f"RcDec {var}")
        else:
            self.owned.append((var, ty))

    def hand_over(self, label, types, *extra):
        args = [self.take(ty) for ty in types]
        self.release_all()
        self.emit(f"Jump {label}({', '.join([*args, *extra])})")

    def region(self, depth):
        for _ in range(self.rng.randint(1, 4)):
            nested = [self.branch, self.loop, self.unwrap] if depth < 2 else []
            self.rng.choice([*nested, lambda _: self.call(), *[lambda _: self.straight()] * 4])(depth + 1)

    def split(self):
        """Set some references aside, to outlive a nested construct untouched."""
        self.rng.shuffle(self.owned)
        cut = self.rng.randint(0, len(self.owned))
        self.outer.append(self.owned[:cut])
        self.owned = self.owned[cut:]
        return [self.rng.choice(list(REPS)) for _ in range(self.rng.randint(1, 2))]

    def rejoin(self, params, types):
        self.owned = self.outer.pop() + list(zip(params, types, strict=False))

    def branch(self, depth, subject=None):
        types = self.split()
        *arms, join = self.labels(3)
        if subject:
            self.emit(f"Switch {self.let('int', f'Project {subject}.0')} [0 => {arms[0]}, default => {arms[1]}]")
        else:
            self.emit(f"Branch {self.condition()} ? {arms[0]} : {arms[1]}")
        entry = self.owned
        for arm in arms:
            self.owned = list(entry)
            self.start(arm)
            if subject and arm == arms[0]:
                self.own("str", f"Project {subject}.1")
            self.region(depth)
            self.hand_over(join, types)
        self.rejoin(self.start(join, *types), types)

    def unwrap(self, depth):
        self.branch(depth, self.take(MAYBE))

    def loop(self, depth):
        types = self.split()
        head, body, end = self.labels(3)
        self.hand_over(head, types, self.let("int", 0))
        *params, index = self.start(head, *types, "int")
        limit = self.let("int", 2)
        self.emit(f"Branch {self.let('bool', f'{index} < {limit}')} ? {body} : {end}")
        self.start(body)
        self.owned = list(zip(params, types, strict=True))
        self.region(depth)
        one = self.let("int", 1)
        self.hand_over(head, types, self.let("int", f"{index} + {one}"))
        self.start(end)
        self.rejoin(params, types)

    def call(self):
        normal, unwind = self.labels(2)
        arguments = f"{self.take('str')} [own], {self.condition(rare=True)} [own]"
        self.let("int", f"Invoke @risky({arguments}) normal {normal} unwind {unwind}")
        self.start(unwind)
        for var, _ in [*self.owned, *(entry for kept in self.outer for entry in kept)]:
            self.emit(f"RcDec {var}")
        self.emit("Resume")
        self.start(normal)


def correct_program(seed):
    writer = Writer(random.Random(seed))
    writer.region(0)
    writer.region(0)
    writer.release_all()
    writer.emit("Return %1")
    return "\n".join(writer.lines) + "\n" + HELPERS
