"""A function being written, with an account of the references that it holds."""

from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

from arctui.ir.rules import Party
from tests.correct_ir import shapes
from tests.correct_ir.shapes import BOOL, CHAIN, CLOSURES, COUNTED, ENUMS, INT, LIST, STR, STRUCTS
from tests.correct_ir.text import Text

INPUT_BITS = 3
_MAX_DEPTH = 2


class Value(NamedTuple):
    var: str
    ty: str


class Debt(NamedTuple):
    """Something that outlives the construct being written, and that any exit from inside it must settle."""

    settle: Callable[[], None]
    on_unwinding: bool = True


def _form(call):
    return "" if call.startswith("@") else "Indirect"


class Body(Text):
    def __init__(self, program, returns, *, may_unwind):
        super().__init__()
        self.program = program
        self.rng = program.rng
        self.rules = program.rules
        self.returns = returns
        self.may_unwind = may_unwind
        self.bits = ""
        """The int that steers the branches."""
        self.owned = []
        """One entry for each reference that the next step is free to spend."""
        self.lent = []
        """Values that something else keeps alive."""
        self.debts = []
        self.maybe_borrowed = set()
        """Names that may be a borrowed parameter, which some rules treat specially."""
        self.read_last = []
        """Borrowed parameters that are read at each exit, so that the funding rule cannot apply to them."""
        self._depth = 0

    def chance(self, probability):
        return self.rng.random() < probability

    def any_type(self, among=COUNTED):
        """Mostly one that is at hand, so that values meet."""
        at_hand = [value for value in self.owned + self.lent if value.ty in among]
        if at_hand and self.chance(0.75):
            return self.rng.choice(at_hand).ty
        return self.rng.choice(list(among))

    def condition(self):
        mask = self.number(1 << self.rng.randrange(INPUT_BITS))
        return self.let(BOOL, f"{self.let(INT, f'{self.bits} & {mask}')} == {mask}")

    # Getting and giving up references

    def keep(self, var, ty):
        if ty in COUNTED:
            self.owned.append(Value(var, ty))

    def own(self, ty, text):
        var = self.let(ty, text)
        self.keep(var, ty)
        return var

    def finish_with(self, var, ty):
        if self.chance(0.5):
            self.emit(f"RcDec {var}")
        else:
            self.keep(var, ty)

    def take(self, ty, *, no_parameter=False):
        """A variable with one reference to give away."""
        if ty == INT:
            return self.bits
        barred = self.maybe_borrowed if no_parameter else ()
        choices = [value for value in self.owned + self.lent if value.ty == ty and value.var not in barred]
        if not choices or self.chance(0.15):
            return self.disguised(self.make(ty), ty)
        value = self.rng.choice(choices)
        if value in self.owned and self.chance(0.6):
            self.owned.remove(value)
        else:
            self.emit(f"RcInc {value.var}")
        return self.copy(*value) if self.chance(0.3) else value.var

    def disguised(self, var, ty):
        """Now and then the result of a call, of which the checker knows only the type."""
        if ty in ENUMS and self.chance(0.3):
            return self.let(ty, f"Apply @{self.program.identity(ty)}({var} [own])")
        return var

    def copy(self, var, ty):
        alias = self.let(ty, var)
        if var in self.maybe_borrowed:
            self.maybe_borrowed.add(alias)
        return alias

    @contextmanager
    def borrowing(self, ty):
        """A variable that stays alive for the length of the `with`."""
        choices = [value.var for value in self.lent if value.ty == ty]
        if choices and self.chance(0.7):
            yield self.rng.choice(choices)
            return
        var = self.take(ty)
        with self.owing(self.release_of(var)):
            yield var
        self.finish_with(var, ty)

    def make(self, ty):
        """A new value, which nothing else refers to."""
        if ty == STR:
            return self.let(STR, self._literal())
        if ty == LIST:
            items = [self.take(STR) for _ in range(self.rng.choice([0, 1, 1, 2]))]
            return self.let(LIST, f"Construct List({', '.join(items)})")
        if ty in CLOSURES:
            return self.program.closure(self, ty)
        tag = self.rng.randrange(len(ENUMS[ty])) if ty in ENUMS else None
        fields = ENUMS[ty][tag] if ty in ENUMS else STRUCTS[ty]
        return self.build(ty, tag, [self.take(field) for field in fields])

    def build(self, ty, tag, parts):
        return self.let(ty, f"Construct {shapes.constructor(ty, tag)}({', '.join(parts)})")

    def _literal(self):
        if self.chance(0.1):
            return self.rng.choice(['""', '"short"'])
        return f'"string {self.rng.randrange(99)} is too long to be inline"'

    def read(self, var, ty):
        if ty in (STR, LIST):
            self.let(INT, f"Apply @len({var} [borrow])")
        elif ty in CLOSURES or ty == CHAIN:
            self.emit(f"RcInc {var}")
            self.emit(f"RcDec {var}")
        else:
            self.let(BOOL, f"{var} == {var}")

    def release_owned(self):
        for var, _ in self.rng.sample(self.owned, len(self.owned)):
            self.emit(f"RcDec {var}")
        self.owned = []

    # Nesting

    def release_of(self, var):
        return Debt(lambda: self.emit(f"RcDec {var}"))

    @contextmanager
    def owing(self, *debts):
        before = self.debts
        self.debts = [*before, *debts]
        yield
        self.debts = before

    @contextmanager
    def lending(self, *values):
        before = self.lent
        self.lent = [*before, *values]
        yield
        self.lent = before

    @contextmanager
    def setting_aside(self, share=0.5):
        """Some references outlive a nested construct, which only borrows them."""
        aside = []
        free = []
        for value in self.owned:
            (aside if self.chance(share) else free).append(value)
        self.owned = free
        with self.owing(*[self.release_of(var) for var, _ in aside]), self.lending(*aside):
            yield
        self.owned += aside

    def carried_types(self):
        return [self.any_type() for _ in range(self.rng.choice([0, 1, 1, 2]))]

    def hand_over(self, label, types, *scalars):
        args = [self.take(ty) for ty in types]
        self.release_owned()
        self.jump(label, *args, *scalars)

    def receive(self, label, types, *scalar_types):
        """Start a block that `hand_over` jumps to. Returns its scalar parameters."""
        params = self.start(label, *types, *scalar_types)
        self.owned = [Value(var, ty) for var, ty in zip(params, types, strict=False)]
        self.maybe_borrowed.update(params)
        return params[len(types) :]

    def arms(self, labels, write_arm, *, joined=()):
        """Write each arm with `write_arm(index)`, and join them. An arm returns a reference of each `joined` type."""
        with self.setting_aside():
            types = self.carried_types()
            (join,) = self.labels(1)
            entry = self.owned
            for index, label in enumerate(labels):
                self.owned = list(entry)
                self.start(label)
                self.hand_over(join, types, *(write_arm(index) or ()))
            return self.receive(join, types, *joined)

    def region(self, most=2):
        """Some steps. Names that they define may not be used after the construct that they are in."""
        if self._depth > _MAX_DEPTH:
            return
        self._depth += 1
        for _ in range(self.rng.randint(1, most)):
            self.program.step(self)
        self._depth -= 1

    # Leaving

    def leave(self, result=None):
        """Return, or with no result go on unwinding. The account is left as it was, for the paths that stay."""
        owned = list(self.owned)
        self.release_owned()
        for debt in reversed(self.debts):
            if result or debt.on_unwinding:
                debt.settle()
        for value in self.read_last:
            self.read(*value)
        self.emit(f"Return {result}" if result else "Resume")
        self.owned = owned

    def call(self, ty, text, given=(), *, unwinds=False):
        """`text` is the callee and its arguments, and `given` the references that it takes."""
        if not unwinds and not (self.may_unwind and self.chance(0.15)):
            return self.let(ty, f"Apply{_form(text)} {text}")
        normal, unwind = self.labels(2)
        result = self.invoke(ty, text, normal, unwind)
        self.start(unwind)
        self.take_back(given)
        self.leave()
        self.start(normal)
        return result

    def invoke(self, ty, text, normal, unwind):
        return self.let(ty, f"Invoke{_form(text)} {text} normal {normal} unwind {unwind}")

    def take_back(self, given):
        """On an unwind edge."""
        if self.rules.unwinding_spends is Party.CALLER:
            for var in given:
                self.emit(f"RcDec {var}")

    def mark(self, *, is_taken):
        """Now and then the wrong one, where only what the callee does counts."""
        return "[own]" if is_taken != self.chance(0.15) else "[borrow]"
