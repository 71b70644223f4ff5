"""Seeded IR that gives any value to any instruction."""

import random

from arctui.ir.vocabulary import Operator
from arctui.ori.dialect.builtin_table import BUILTINS
from tests.helpers import arc

VALUES = [
    "int = 0",
    "int = 1",
    "int = -1",
    "int = 3",
    "int = 9223372036854775807",
    "int = -9223372036854775808",
    "float = 1.5",
    "float = NaN",
    "float = -inf",
    "bool = true",
    "char = 'é'",
    "() = ()",
    'str = ""',
    'str = "12"',
    'str = ">08.2"',
    'str = "{"P":[["P","x"]],"E":[[]]}"',
    f'str = "{"x" * 37}..."',
    "[int] = Construct List(%1, %3)",
    "[str] = Construct List(%13, %1, %6)",
    "[[int]] = Construct List(%17, %17)",
    "{str: int} = Construct Map(%13, %1)",
    "{int} = Construct Set(%1, %7)",
    "range<int> = Construct Tuple(%0, %3, %1, %0)",
    "range<int> = Construct Tuple(%5, %4, %1, %1)",
    "range<int> = Construct Tuple(%0, %13)",
    "(int, str) = Construct Tuple(%1, %13)",
    "str? = Construct Variant(Option.0)(%13)",
    "str? = Construct Variant(Option.0)()",
    "str? = Construct Variant(Option.1)()",
    "str? [RcPtr] = Construct Variant(Option.0)(%1)",
    "result<int, int> = Construct Variant(Result.1)(%1)",
    "result<int, int> = Construct Variant(Result.7)(%1)",
    "ordering = Construct Variant(Ordering.5)()",
    "P [RcPtr] = Construct Struct(P)(%1, %13)",
    "E = Construct Variant(E.0)(%17)",
    "(int) -> int = PartialApply @one()",
    "(int, int) -> int = PartialApply @two()",
    "() -> int = PartialApply @absent()",
    "Iterator<int> = Apply @iter(%18 [borrow])",
    "Iterator<int> = Apply @map(%38 [borrow], %35 [borrow])",
    "byte = 200",
    "duration = 9223372036854775807Nanoseconds",
    "size = 4Kilobytes",
    "[byte] = Construct List(%40)",
    "Error = Construct Struct(Error)(%13, %17)",
    "Error [RcPtr] = Construct Struct(Error)(%1)",
    "Error? = Construct Variant(Option.0)(%44)",
]
"""Each defines the variable whose number is its position."""
HELPERS = arc("Return %0", "%0: int [own]", name="one") + arc(
    "Return %1", "%0: int [borrow], %1: int [own]", name="two"
)
NAMES = sorted({row.name for row in BUILTINS})
_TYPES = ["int", "bool", "float", "char", "str", "[int]", "{int}", "range<int>", "P [RcPtr]", "byte", "size"]
_CONSTRUCTORS = ["List", "Map", "Set", "Tuple", "Struct(P)", "Variant(Option.0)", "Closure(@one)", "Novel"]
_FORMS = [
    "= {v}",
    "= {v} {operator} {v}",
    "= {v} {operator} {v}",
    "= {sign}{v}",
    "= " + "9" * 350,
    "= Project {v}.{n}",
    "= Construct {constructor}({vars})",
    "= Reuse {v} {constructor}({vars})",
    "= Select {v} ? {v} : {v}",
    "= IsShared {v}",
    "= Reset {v}",
    "= ApplyIndirect {v}({marked})",
    "Set {v}.{n} = {v}",
    "SetTag {v}.tag = {n}",
    "RcInc {v}",
    "RcInc {v} x99999999999999999999",
    "RcDec {v}",
    "rc_dec_partial {v} skip=[{n}]",
    "rc_dec_field {v}.{n}",
    "rc_dec_variant({v})",
    "Switch {v} [1 => {next}, default => {next}]; {next}:",
    "Branch {v} ? {next} : {next}; {next}:",
]
_CALLS = ["= Apply @{name}({marked})", "= Invoke @{name}({marked}) normal {next} unwind {next}; {next}:"]


def program(lines):
    """The lines come after all of `VALUES`, which are retained so often that they can be stored in each other."""
    values = [f"%{var}: {text}; RcInc %{var} x50" for var, text in enumerate(VALUES)]
    return HELPERS + arc("; ".join([*values, *lines]))


class _Slots:
    def __init__(self, rng, dst):
        self.rng = rng
        self.dst = dst

    def var(self):
        """Often a recent result, and now and then one that is not defined."""
        first = len(VALUES) if self.rng.random() < 0.3 and self.dst > len(VALUES) else 0
        return f"%{self.rng.randrange(first, self.dst)}"

    def __getitem__(self, slot):
        rng = self.rng
        operands = [self.var() for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 2, 3]))]
        return {
            "v": self.var(),
            "n": rng.randrange(4),
            "operator": rng.choice(list(Operator)),
            "sign": rng.choice("-!~?"),
            "constructor": rng.choice(_CONSTRUCTORS),
            "name": rng.choice([*NAMES, "one", "two"]),
            "next": f"bb{self.dst}",
            "vars": ", ".join(operands),
            "marked": ", ".join(f"{operand} [{rng.choice(['own', 'borrow'])}]" for operand in operands),
        }[slot]


def random_program(seed):
    rng = random.Random(seed)
    lines = []
    for dst in range(len(VALUES), len(VALUES) + 4):
        line = rng.choice(_CALLS if rng.random() < 0.25 else _FORMS).format_map(_Slots(rng, dst))
        lines.append(f"%{dst}: {rng.choice(_TYPES)} {line}" if line.startswith("=") else line)
    return program([*lines, f"Return %{dst}"])
