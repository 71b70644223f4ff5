"""A compiler with nothing of Ori's, and none of the optional parts.

A source has a line `NAME OP...` for each function. Each function owns one list, and each op is `inc` or `dec` on it.
The `written` phase has no ops yet, and `counted` has them. A function's IR is `toy NAME`, its ops, and `ret`.
"""

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Checkpoint, Diagnostic, EngineTraits, History, Origin, Program
from arctui.engines.compiler import Compiler, FileSigns
from arctui.engines.protocol import Engine, EngineDescription
from arctui.ir.dialect import CallHabits, Fragment, IrError, Milestone, Reading
from arctui.ir.listing import Listing
from arctui.ir.rules import RuleChoice, Rules
from arctui.support.errors import ArctuiError
from tests.helpers import function

PHASES = ["written", "counted"]
RULES = Rules(name="toy")
TRAITS = EngineTraits("toyc", "the toy compiler", RuleChoice((RULES,), is_the_engines=True), has_all_ir=True)
# The shared instructions are built by way of Ori's parser only to keep this short.
_INSTRUCTIONS = {"inc": "RcInc %0", "dec": "RcDec %0", "ret": "Resume"}
_WORDS = {"RcInc": "inc", "RcDec": "dec", "Resume": "ret"}


class ToyDialect(Struct, frozen=True):
    source_suffix = ".toy"
    sigil = ""
    comment = "#"
    declarations = script_pattern = ""
    named_rules = (RULES,)

    def knowing(self, declarations):
        return self

    def exact_text(self, function):
        return function.text()

    def unwritten_rows(self, function):
        return set()

    def gap_in(self, function):
        return ""

    def var_name(self, function, var):
        return "the list"

    def block_name(self, function, block):
        return "start"

    def op_name(self, function, instr):
        return _WORDS[instr.mnemonic]

    def written_as(self, function):
        return function

    short_name = made_from = written_as

    def rules_of_text(self, text, dumped, traced):
        return TRAITS.rules

    def is_user_drop(self, function):
        return False

    def call_habits(self, name, receiver):
        return CallHabits()

    def hidden_edges(self, function, reachable):
        return None

    def read_function(self, text):
        header, *words = text.strip().split("\n")
        body = [word.strip() for word in words if word != "start:"]
        if body[-1:] != ["ret"]:
            raise IrError(len(words), "no `ret`")
        built = function("; ".join(_INSTRUCTIONS[word] for word in body), "%0: [int] [own]", name=header.split()[1])
        return Reading(replace(built, dialect=self), len(words), [])

    def print_row(self, function, row):
        if instr := function.instr_at(row):
            return f"  {_WORDS[instr.mnemonic]}"
        return "start:" if row else f"toy {function.name}"

    def highlight_row(self, function, row):
        return [Fragment(self.print_row(function, row))]

    def highlight_source(self, text):
        return [Fragment(text)]

    def printed_part(self, literal):
        return literal

    def looks_cut(self, printed):
        return False

    def phase_rank(self, phase):
        return PHASES.index(phase)

    def phase_of(self, milestone: Milestone):
        return "counted"

    def has_run(self, milestone, phases, index):
        return phases[index] == "counted"

    def printed_name(self, function):
        return function

    def called_as(self, function):
        return function

    def builtin_effect(self, name, receiver):
        return None

    def declaration(self, source, function):
        return None

    def compiler_reports(self, diagnostic):
        return iter(())

    def is_front_end_error(self, code):
        return True


TOY = ToyDialect()


def ir(name, *ops):
    return "".join([f"toy {name}\nstart:\n", *(f"  {op}\n" for op in (*ops, "ret"))])


class ToyEngine(Engine):
    def __init__(self, options):
        self.options = options

    @property
    def origin(self):
        return Origin.of(TRAITS, "it is the only one")

    def capture(self, source, job):
        program = Program(str(source), TOY, source=source.read_text(), source_path=str(source), rules=TRAITS.rules)
        for number, line in enumerate(program.source.splitlines(), 1):
            name, *ops = line.split()
            if set(ops) - {"inc", "dec"}:
                program.diagnostics.append(Diagnostic("no such op"))
                program.error_location = source, number
                return replace(program, functions=[], failed=True)
            listings = [Listing(TOY, text, str(source)) for text in (ir(name), ir(name, *ops))]
            program.functions.append(History(name, list(map(Checkpoint, PHASES, listings)), complete=True))
        return program

    def describe(self):
        return EngineDescription(["both phases"], ["anything that runs"], version="toyc 1")


class ToyCompiler(Compiler):
    name = "Toy"
    dialect = TOY
    signs = FileSigns(ir_suffix=".tir", ir_name="toy IR", ir=("\nstart:\n",), output=("\nstart:\n",))
    engines = (TRAITS,)

    def choose_engine(self, target, options, config):
        return ToyEngine(options)

    def read_ir(self, text, path):
        if not text.startswith("toy "):
            raise ArctuiError(f"{path}: no toy IR")
        history = History(text.split()[1], [Checkpoint("counted", Listing(TOY, text, str(path)))])
        return [Program(str(path), TOY, [history], rules=TRAITS.rules)], []
