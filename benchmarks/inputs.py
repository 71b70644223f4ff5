"""Seeded synthetic IR of any size, and a renumbered copy with a known number of real changes."""

import random
import re


class FunctionWriter:
    """Writes a correct function: straight runs, branches, loops and calls that may unwind."""

    def __init__(self, name, rng):
        self.rng = rng
        self.vars = 2
        self.blocks = 1
        self.lines = [f"fn @{name}(%0: [int] [own], %1: int [own]) -> int [entry: bb0]", "  bb0:"]
        self.items = "%0"
        self.total = "%1"

    def var(self):
        self.vars += 1
        return f"%{self.vars - 1}"

    def labels(self, count):
        self.blocks += count
        return [f"bb{number}" for number in range(self.blocks - count, self.blocks)]

    def emit(self, text):
        self.lines.append(f"    {text}")

    def let(self, ty, text):
        rep = {"str": "FatVal", "[int]": "RcPtr"}.get(ty, "Scalar")
        var = self.var()
        self.emit(f"{var}: {ty} [{rep}] = {text}")
        return var

    def start(self, label, *types):
        params = [self.var() for _ in types]
        listed = ", ".join(f"{var}: {ty}" for var, ty in zip(params, types, strict=True))
        self.lines.append(f"  {label}: ({listed})" if params else f"  {label}:")
        return params

    def straight(self):
        roll = self.rng.random()
        if roll < 0.4:
            text = self.let("str", f'"entry {self.rng.randrange(10**4)} of the long ledger"')
            alias = self.let("str", text)
            self.let("()", f"Apply @ori_print({alias} [borrow])")
            self.emit(f"RcDec {alias} [FatPtr]")
        elif roll < 0.6:
            alias = self.let("[int]", self.items)
            self.items = self.let("[int]", f"Apply @push({alias} [own], {self.total} [own])")
        else:
            number = self.let("int", self.rng.randrange(100))
            self.total = self.let("int", f"{self.let('int', self.total)} {self.rng.choice('+-')} {number}")

    def branch(self):
        test = self.let("bool", f"{self.total} < {self.let('int', self.rng.randrange(100))}")
        *arms, join = self.labels(3)
        self.emit(f"Branch {test} ? {arms[0]} : {arms[1]}")
        entry = self.items, self.total
        for arm in arms:
            self.items, self.total = entry
            self.start(arm)
            for _ in range(self.rng.randint(2, 4)):
                self.straight()
            self.emit(f"Jump {join}({self.items}, {self.total})")
        self.items, self.total = self.start(join, "[int]", "int")

    def loop(self):
        head, body, end = self.labels(3)
        self.emit(f"Jump {head}({self.items}, {self.total}, {self.let('int', 0)})")
        self.items, self.total, index = entry = self.start(head, "[int]", "int", "int")
        test = self.let("bool", f"{index} < {self.let('int', 3)}")
        self.emit(f"Branch {test} ? {body} : {end}")
        self.start(body)
        self.straight()
        step = self.let("int", f"{index} + {self.let('int', 1)}")
        self.emit(f"Jump {head}({self.items}, {self.total}, {step})")
        self.start(end)
        self.items, self.total, _ = entry

    def call(self):
        normal, unwind = self.labels(2)
        self.total = self.let("int", f"Invoke @len({self.items} [borrow]) normal {normal} unwind {unwind}")
        self.start(unwind)
        self.emit(f"RcDec {self.items} [HeapPtr]")
        self.emit("Resume")
        self.start(normal)

    def write(self, size):
        while len(self.lines) < size:
            self.rng.choice([self.branch, self.branch, self.loop, self.call, *[self.straight] * 9])()
        self.emit(f"RcDec {self.items} [HeapPtr]")
        self.emit(f"Return {self.total}")
        return self.lines


def functions(lines, seed=1, function_size=None):
    rng = random.Random(seed)
    written = []
    while lines > 0:
        written.append(FunctionWriter(f"step_{len(written)}", rng).write(function_size or rng.randint(20, 300)))
        lines -= len(written[-1])
    return written


def renumbered(lines, rng):
    """The same function with other variable and block numbers, and its blocks in another order."""
    text = "\n".join(lines)
    for sigil in ("%", "bb"):
        old = sorted(set(re.findall(rf"{sigil}\d+", text)))
        names = dict(zip(old, rng.sample(old, len(old)), strict=True))
        text = re.sub(rf"{sigil}\d+", lambda found, names=names: names[found[0]], text)
    header, *blocks = re.split(r"\n(?=  bb)", text)
    rng.shuffle(blocks)
    return "\n".join([header, *blocks]).split("\n")


def edited(written, changes, seed=2):
    """A renumbered copy in which exactly `changes` releases are dropped, doubled or preceded by a retain."""
    rng = random.Random(seed)
    sites = [(number, row) for number, lines in enumerate(written) for row, text in enumerate(lines) if "RcDec" in text]
    picked = set(rng.sample(sites, changes))
    copies = []
    for number, lines in enumerate(written):
        copy = []
        for row, text in enumerate(lines):
            if (number, row) not in picked:
                copy.append(text)
            elif "FatPtr" in text and rng.random() < 0.6:
                copy += [text, text] if rng.random() < 0.3 else []
            else:
                copy += [text.replace("RcDec", "RcInc"), text]
        copies.append(renumbered(copy, rng))
    return copies


def dump(written):
    body = "".join("\n".join(lines) + "\n\n" for lines in written)
    return f"=== ARC IR after lowering: ledger.ori ===\n  {len(written)} functions\n\n{body}=== END ARC IR ===\n"


def pair(lines, seed=1, function_size=None):
    """Two dumps, and the number of instructions that really differ."""
    written = functions(lines, seed, function_size)
    changes = lines * 965 // 20_000
    return dump(written), dump(edited(written, changes, seed + 1)), changes
