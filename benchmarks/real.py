"""IR in the shape of real programs, of any size, and a copy as a later compiler might print it.

The programs are upstream's if ARCTUI_CORPUS is set, and otherwise the samples. Each is compiled by the built-in engine
and then repeated with other names, literals, types and numbers, so that remembering a function cannot pass for speed.
"""

import os
import random
import re
import string
from functools import cache
from pathlib import Path

from arctui.engines.protocol import Options
from arctui.ir import ops
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ori.builtin.engine import BuiltinEngine
from arctui.ori.dialect.names import INSTANCE_MARKER
from arctui.support.job import Job

SAMPLES = Path(__file__).resolve().parent.parent / "sample-ir"
CORPUS = os.environ.get("ARCTUI_CORPUS")
SOURCES = Path(CORPUS, "ori/programs").resolve() if CORPUS else SAMPLES
CHANGED = 0.1
"""The share of functions in which the later compiler does something else."""
RENUMBERED = 0.1
"""The share that it only numbers differently."""


@cache
def _programs(folder):
    engine = BuiltinEngine(Options("builtin"), "")
    programs = [engine.capture(path, Job()) for path in sorted(folder.rglob("*.ori"))]
    return [program for program in programs if program.functions and not program.failed]


class _Variant:
    """One more copy of a program, whose calls stay within it."""

    def __init__(self, program, serial, rng):
        self.functions = {name: listing.function for name, listing in program.at().items()}
        self.linker = Linker(self.functions)
        self.types = re.findall(r"(?m)^(?:pub )?type (\w+)", program.source)
        self.serial = serial
        self.offset = rng.randrange(1000)
        self.letters = str.maketrans(string.ascii_lowercase, "".join(rng.sample(string.ascii_lowercase, 26)))

    def texts(self):
        for function in self.functions.values():
            yield "\n".join(self._row(function, row) for row in range(len(function.rows)))

    def _row(self, function, row):
        text = function.dialect.print_row(function, row)
        instr = function.instr_at(row)
        if isinstance(instr, ops.String):
            definition, _, literal = text.partition(" = ")
            return f"{definition} = {literal.translate(self.letters)}"
        # 0 and 1 are also tags and flags.
        if isinstance(instr, ops.Literal) and type(instr.value) is int and 1 < instr.value < 2**32:
            text = text.removesuffix(instr.spelling) + str(instr.value + self.offset)
        if not isinstance(instr, ops.DirectCall) or isinstance(self.linker.resolve(instr, function), Function):
            text = re.sub(r"@([^\s()]+)", self._function_name, text)
        return re.sub(r"(?<![\w@$])[A-Z]\w*", self._type_name, text)

    def _function_name(self, found):
        name, marker, instance = found[1].partition(INSTANCE_MARKER)
        return f"@{name}_v{self.serial}{marker}{instance}"

    def _type_name(self, found):
        return f"{found[0]}{self.serial}" if found[0] in self.types else found[0]


def _variables(text):
    return sorted({int(number) for number in re.findall(r"%(\d+)", text)})


def _renamed(text, names):
    return re.sub(r"%(\d+)", lambda found: f"%{names[int(found[1])]}", text)


def _with_gaps(text, rng):
    """Passes delete variables, so real numbering has holes."""
    names = {}
    skipped = 0
    for var in _variables(text):
        skipped += rng.choice([0, 0, 0, 0, 1, 2])
        names[var] = var + skipped
    return _renamed(text, names)


def _essence(text):
    """A function without its name and its numbering."""
    in_order = dict.fromkeys(int(number) for number in re.findall(r"%(\d+)", text))
    return _renamed(text, {var: at for at, var in enumerate(in_order)}).partition("(")[2]


def _with_constant(text, value):
    constant = f"    %{max(_variables(text), default=0) + 1}: int [Scalar] = {value}\n"
    return re.sub(r"(?m)^  bb.*\n", lambda label: label[0] + constant, text, count=1)


def functions(lines, seed=1, folder=SOURCES):
    """The text of each function. No two are alike, even with their names and numbering set aside."""
    rng = random.Random(seed)
    programs = _programs(folder)
    written = {}
    while lines > 0:
        for program in rng.sample(programs, len(programs)):
            for text in _Variant(program, len(written), rng).texts():
                if _essence(text) in written:
                    text = _with_constant(text, 2**32 + len(written))
                written[_essence(text)] = _with_gaps(text, rng)
                lines -= text.count("\n") + 2
            if lines <= 0:
                break
    return list(written.values())


def _changed(text, rng):
    """With a few RC ops dropped, moved or wrapped in a retain, or else with one more instruction."""
    rows = text.split("\n")
    sites = [at for at, row in enumerate(rows) if row.startswith(("    RcInc", "    RcDec"))]
    if not sites:
        return _with_constant(text, rng.randrange(100))
    for at in sorted(rng.sample(sites, min(len(sites), rng.randint(1, 3))), reverse=True):
        roll = rng.random()
        if roll < 0.4:
            del rows[at]
        elif roll < 0.7 and rows[at - 1].startswith("    "):
            rows.insert(at - 1, rows.pop(at))
        else:
            rows.insert(at, rows[at].replace("RcDec", "RcInc"))
    return "\n".join(rows)


def later(written, seed=2):
    rng = random.Random(seed)
    copies = []
    for text in written:
        roll = rng.random()
        if roll < CHANGED:
            text = _changed(text, rng)
        # Half of the changed functions are renumbered too.
        if CHANGED / 2 < roll < CHANGED + RENUMBERED:
            text = _with_gaps(text, rng)
        copies.append(text)
    return copies


def pair(lines, seed=1, folder=SOURCES):
    written = functions(lines, seed, folder)
    return ["\n\n".join(texts) + "\n" for texts in (written, later(written, seed + 1))]
