"""What one compiler's IR has of its own: its text, its phases, its builtins and its source.

Every function and every program carries its dialect, so code that serves all compilers never has to choose one.
"""

from collections.abc import Collection, Container, Hashable, Iterator, Sequence, Set
from enum import Enum, auto
from typing import Protocol

from msgspec import Struct

from arctui.ir.model import Function, SourceRange
from arctui.ir.ops import Instr
from arctui.ir.receivers import BuiltinKey, Receiver
from arctui.ir.rules import RuleChoice, Rules
from arctui.ir.types import VarType
from arctui.support.config import BuiltinEffect
from arctui.support.errors import ArctuiError


class IrError(ArctuiError):
    """Text that is not a whole function. `line` counts from 0 at its header."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


class Reading(Struct, frozen=True):
    """A function, and how it lay in its text. Lines count from 0 at its header."""

    function: Function
    last_line: int
    skipped: list[int]
    """The lines that begin no row: blanks, log lines, and the later lines of a literal."""


class Fragment(Struct, frozen=True, gc=False):
    """A piece of highlighted text."""

    text: str
    role: str = ""
    """The theme role that styles it."""
    var: int | None = None
    block: int | None = None
    """The variable or the block that it names."""
    is_representation: bool = False
    is_spare: bool = False
    """Like a type, it may give way in a row that is too long."""


class Milestone(Enum):
    RC_INSERTION = auto()
    """Before it there are no counts to check."""
    UNWIND_CLEANUP = auto()
    """Before it, handles may still be held when a panic leaves a function."""


class Complaint(Enum):
    CONTRACT = auto()
    STRUCTURE = auto()


class CompilerReport(Struct, frozen=True):
    """A fault that the compiler found in its own IR."""

    complaint: Complaint
    function: str | None
    text: str


class CallHabits(Struct, frozen=True):
    """What a compiler and its runtime do at a call, beyond the operands that a builtin's row takes."""

    funding: tuple[int, ...] = ()
    """A borrowed parameter whose last use is at one of these positions is paid for by its function's callers."""
    starts_iterating: bool = False
    stops_iterating: bool = False
    copies_on_write: bool = False
    """It changes its subject in place, unless that is shared."""
    may_do_nothing: bool = False
    """Some operands leave it nothing to change, and it then makes no copy."""
    subject: int = 0
    """The position of the operand that it changes, or that its result is a view of."""
    passes_on: tuple[tuple[int, str], ...] = ()
    """The operands that it may have a builtin change in place, whole or in part, each with that builtin."""
    gives_part: bool = False
    """Its result is its subject or an element of that, with a reference of its own."""
    reads_cell: bool = False
    """Its result is what its subject holds, until a call that has effects changes that."""
    is_pure: bool = False
    """It is known to have no effects."""
    takes_closures_by_mark: bool = False
    """Versions differ on whether it takes a closure, and each marks the call by what it does."""
    is_lazy: bool = False
    """Its result goes on calling the closure that it is given."""


class HiddenEdges(Struct):
    """The ways into a function's handlers that no terminator names."""

    landings: dict[int, int] = {}
    """The block that a panic at each row goes to."""
    has_landing_blocks: bool = False
    """Whether blocks exist only for these edges, which shows that the compiler has them."""
    unplaced: list[int] = []
    """Landing blocks for which the text does not show the row."""


class Dialect(Hashable, Protocol):
    @property
    def named_rules(self) -> Sequence[Rules]:
        """Those that `--rules` may name."""

    def rules_of_text(self, text: str, dumped: Collection[str], traced: Collection[str]) -> RuleChoice:
        """By the evidence in IR, and in the phases at which it was printed and traced."""

    @property
    def source_suffix(self) -> str:
        """How the name of a source file ends, with the dot."""

    @property
    def sigil(self) -> str:
        """What stands before a function's name."""

    @property
    def comment(self) -> str:
        """What starts a line of comment."""

    @property
    def script_pattern(self) -> str:
        """A JavaScript pattern by which a report can highlight rows itself, which keeps it small. It may be empty.

        Each group is named for its role, and the digits in the `variable` group are the variable.
        """

    @property
    def declarations(self) -> str:
        """What it has been told of things outside a program's own text, in the form that `knowing` takes."""

    def knowing(self, declarations: str) -> "Dialect":
        """The same dialect, for a program that relies on these."""

    def read_function(self, text: str) -> Reading:
        """The text starts at the header, and may run on into other output. Raises `IrError`."""

    def print_row(self, function: Function, row: int) -> str:
        """With its indent."""

    def exact_text(self, function: Function) -> str:
        """Its text, with whatever more it takes to read the same variables back."""

    def unwritten_rows(self, function: Function) -> Set[int]:
        """The labels and instructions that the text only implies. The last row is never one."""

    def gap_in(self, function: Function) -> str:
        """What its text leaves open that the checker needs, if anything. It is then only shown and compared."""

    def var_name(self, function: Function, var: int) -> str: ...

    def block_name(self, function: Function, block: int) -> str: ...

    def op_name(self, function: Function, instr: Instr) -> str:
        """What a message calls an instruction."""

    def printed_part(self, literal: str) -> str:
        """What the printed IR shows of a string literal."""

    def looks_cut(self, printed: str) -> bool:
        """Whether a string literal that is printed like this may be the start of a longer one."""

    def highlight_row(self, function: Function, row: int) -> list[Fragment]:
        """The text of `print_row`, in pieces."""

    def highlight_source(self, text: str) -> list[Fragment]:
        """Part or all of one line."""

    def phase_rank(self, phase: str) -> float:
        """A sort key that puts phases in the pipeline's order."""

    def phase_of(self, milestone: Milestone) -> str:
        """The phase that reaches a milestone."""

    def has_run(self, milestone: Milestone, phases: Sequence[str], index: int) -> bool | None:
        """Whether a milestone has been reached by `phases[index]`. None if an unknown phase leaves that open."""

    def printed_name(self, function: str) -> str:
        """The name in a function's header. Namesakes share one."""

    def written_as(self, function: str) -> str:
        """The definition in source that the compiler made a function from."""

    def made_from(self, function: str) -> str:
        """What the source calls, where the IR calls this specialisation or variant of it."""

    def short_name(self, function: str) -> str:
        """For a list or a title, where its whole name may not fit."""

    def called_as(self, function: str) -> str:
        """The name that call sites may give a function. Namesakes, and instances of a generic function, share one."""

    def is_user_drop(self, function: str) -> bool:
        """Whether a function is the `drop` of its parameter's type."""

    def call_habits(self, name: str, receiver: VarType) -> CallHabits:
        """`receiver` is the type of the first argument."""

    def hidden_edges(self, function: Function, reachable: Container[int]) -> HiddenEdges | None:
        """Asked only of a function with blocks that are not `reachable` by its terminators."""

    def builtin_effect(self, name: str, receiver: VarType) -> BuiltinEffect | None:
        """None if the name is no builtin's, given the type of the first argument."""

    def is_bare(self, variant: str) -> bool | None:
        """Whether a constructor's values are scalars in a pointer's place, with no cell. None if that is unknown."""

    def builtins_meant(self, name: str, receiver: Receiver) -> Sequence[BuiltinKey]:
        """The declared builtins that a call may mean, the most particular first. The machine runs no others."""

    def declaration(self, source: str, function: str) -> SourceRange | None:
        """Where the source declares a function, or the one that the compiler made it from."""

    def compiler_reports(self, diagnostic: str) -> Iterator[CompilerReport]:
        """The faults in IR that one of the compiler's messages tells of."""

    def is_front_end_error(self, code: str) -> bool:
        """Whether a diagnostic's code says that the source itself was refused."""
