"""Read a function: turn the tree that its indentation shows into blocks."""

import re

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.dialect import Dialect, IrError, Reading
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import Instr
from arctui.ir.vocabulary import Blank
from arctui.lean.dialect.notation import ERASED, ERASED_NAME, UNWRITTEN, Notation, Opening, Place, Syntax
from arctui.lean.dialect.scopes import FIRST_BLOCK, NamedScope, NumberedScope, Unnamed
from arctui.lean.dialect.statements import Arm, Cases, Signature, Statement, read_signature, read_statement
from arctui.lean.dialect.types import TYPES, type_named

NEEDS_TYPES = "the trace has no types; print it with -Dpp.letVarTypes=true -Dpp.funBinderTypes=true"
_DEFINES_ERASED = ops.Literal(dst=ERASED, ty=TYPES["◾"], value=Blank.UNIT, spelling=ERASED_NAME, form=UNWRITTEN)
_OLDER_SYNTAX = re.compile(r"(?m)^[ \t]*(?:ret |jmp |case |let x_\d+ : |def \S+ \(x_1 : )")
_NEWER_SYNTAX = re.compile(r"(?m)^[ \t]*(?:return |goto |cases )")
_TRUTHS = {"Bool.false": 0, "Bool.true": 1}
_ENDINGS = frozenset({ops.Return, ops.Jump, ops.Unreachable})
_NUMBERED = NumberedScope()
_MAX_REMEMBERED = 100_000
_remembered: dict[str, Statement] = {}
"""Lines of the older syntax that have been read. Four in five of a library's are repeats."""


class _Open(Struct, gc=False):
    """A block that is being read."""

    id: int
    place: Place
    params: tuple[Param, ...] = ()
    instrs: list[Instr] = []


class _Fork(Struct, gc=False):
    """A `cases` that may have more arms, or a join point whose body is being read."""

    indent: int
    origin: _Open
    mark: int
    """Of the scope, as it was there."""
    cases: Cases | None = None
    variants: list[str] = []
    targets: list[int] = []


def syntax_of(text: str) -> Syntax:
    last = text.rstrip().rpartition("\n")[2].lstrip()
    if last.startswith(("ret ", "jmp ")):
        return Syntax.IR
    return Syntax.IR if _OLDER_SYNTAX.search(text) and not _NEWER_SYNTAX.search(text) else Syntax.LCNF


def read_header(line: str) -> Signature | None:
    line = line.strip()
    if not line.startswith("def ") or not line.endswith(" :="):
        return None
    return read_signature(line[4:-3])


def read_function(text: str, dialect: Dialect) -> Reading:
    first, *lines = text.rstrip().split("\n")
    header = read_header(first)
    if not header or not header.returns:
        raise IrError(0, "this is not the header of a function")
    reader = _Reader(_NUMBERED if syntax_of(text) is Syntax.IR else NamedScope())
    try:
        params = header.bound(reader.scope)
        reader.read(lines)
    except Unnamed as error:
        raise IrError(reader.line, f"`{error}` is not a variable or a join point") from None
    blocks = tuple([Block(block.id, block.params, tuple(block.instrs)) for block in reader.blocks])
    notation = reader.notation(params)
    function = Function(
        header.name, params, type_named(header.returns), FIRST_BLOCK, blocks, dialect, notation=notation
    )
    return Reading(function, len(lines), reader.skipped)


class _Reader:
    def __init__(self, scope: NumberedScope | NamedScope) -> None:
        self.scope = scope
        self.line = 0
        self.skipped: list[int] = []
        self._block = _Open(FIRST_BLOCK, Place(Opening.ENTRY, "entry", 1), (), [_DEFINES_ERASED])
        self.blocks = [self._block]
        self._forks: list[_Fork] = []
        self._is_ended = False
        """Whether the block in hand has its terminator."""
        self._gap = ""

    def read(self, lines: list[str]) -> None:
        scope = self.scope
        remembered = _remembered if scope is _NUMBERED else {}
        for self.line, line in enumerate(lines, 1):
            text = line.lstrip()
            statement = remembered.get(text) or self._read_new(text.rstrip(), len(line) - len(text))
            if statement is None:
                self.skipped.append(self.line)
            elif type(statement) is Arm:
                self._begin_arm(statement, len(line) - len(text))
            else:
                if self._is_ended:
                    self._begin_sequel(len(line) - len(text))
                if type(statement) is Cases:
                    self._forks.append(_Fork(len(line) - len(text), self._block, self._mark(), statement))
                    self._is_ended = True
                elif type(statement) is Signature:
                    self._begin_join_point(statement, len(line) - len(text))
                else:
                    self._block.instrs.append(statement)
                    self._is_ended = type(statement) in _ENDINGS
        self._close_cases(-1)
        if not self._is_ended or self._forks:
            raise IrError(self.line, "the function is cut off")

    def _read_new(self, text: str, indent: int) -> Statement | None:
        if not text or text.startswith("--"):
            return None
        scope = self.scope
        if type(scope) is NamedScope and self._is_ended:
            # What an arm or a join point's body defined must be gone before this line's names are looked up.
            scope.leave(next((fork.mark for fork in reversed(self._forks) if fork.indent <= indent), scope.mark))
        statement = read_statement(text, scope)
        if isinstance(statement, ops.Node) and statement.dst != ops.NO_VAR and statement.ty.counted is None:
            self._doubt_type(statement.ty.text)
        elif type(scope) is NamedScope:
            self._doubt_names(scope)
        else:
            if len(_remembered) > _MAX_REMEMBERED:
                _remembered.clear()
            _remembered[text] = statement
        return statement

    def _mark(self) -> int:
        return self.scope.mark if type(self.scope) is NamedScope else 0

    # What the text leaves open

    def _doubt_type(self, text: str) -> None:
        self._gap = f"`{text}` is not a type of Lean's impure IR" if text else NEEDS_TYPES

    def _doubt_names(self, scope: NamedScope) -> None:
        if scope.unclear and not self._gap:
            reason = f"two variables are named {scope.unclear[0]}, and the trace does not show which is meant"
            self._gap = f"{reason}; open the source, or add trace.compiler.ir.result"

    def notation(self, params: tuple[Param, ...]) -> Notation:
        for param in params + tuple([param for block in self.blocks for param in block.params]):
            if param.ty.counted is None:
                self._doubt_type(param.ty.text)
        places = {block.id: block.place for block in self.blocks}
        if len(places) < len(self.blocks):
            raise IrError(0, "two join points have one name")
        scope = self.scope
        if type(scope) is NamedScope:
            return Notation(scope.syntax, places, scope.names, self._gap, is_exact=not scope.unclear)
        return Notation(scope.syntax, places, (), self._gap)

    # Blocks

    def _begin(self, block: _Open) -> None:
        self._block = block
        self.blocks.append(block)
        self._is_ended = False

    def _begin_arm(self, arm: Arm, indent: int) -> None:
        if not self._is_ended:
            raise IrError(self.line, "the code above this arm does not end")
        self._close_cases(indent)
        fork = self._forks[-1] if self._forks else None
        if not fork or not fork.cases or fork.indent != indent:
            raise IrError(self.line, "this arm is not level with a `cases`")
        place = Place(Opening.ARM, arm.variant or "default", fork.origin.place.depth + 1)
        self._begin(_Open(FIRST_BLOCK + len(self.blocks), place))
        fork.variants.append(arm.variant)
        fork.targets.append(self._block.id)

    def _begin_join_point(self, signature: Signature, indent: int) -> None:
        self._forks.append(_Fork(indent, self._block, self._mark()))
        place = Place(Opening.JOIN_POINT, signature.name, self._block.place.depth + 1, signature.returns)
        self._begin(_Open(self.scope.join_point(signature.name), place, signature.bound(self.scope)))

    def _begin_sequel(self, indent: int) -> None:
        self._close_cases(indent)
        fork = self._forks.pop() if self._forks else None
        if not fork or fork.cases or fork.indent != indent:
            raise IrError(self.line, "no path leads to this line; is the function indented as Lean printed it?")
        self._block.place.ends_join_point = True
        origin = fork.origin
        self._begin(_Open(FIRST_BLOCK + len(self.blocks), Place(Opening.SEQUEL, origin.place.name, origin.place.depth)))
        origin.instrs.append(ops.Jump(targets=(self._block.id,), form=UNWRITTEN))

    def _close_cases(self, indent: int) -> None:
        """Those that are indented further."""
        forks = self._forks
        while forks and forks[-1].indent > indent and (cases := forks[-1].cases):
            fork = forks.pop()
            if not fork.targets:
                raise IrError(self.line, "a `cases` has no arms")
            # Lean takes away a test of a Bool that has only one arm left.
            if len(fork.variants) == 1 and fork.variants[0] in _TRUTHS:
                raise IrError(self.line, f"the function is cut off: a `cases` has only the arm {fork.variants[0]}")
            fork.origin.instrs.append(_switch(cases, fork.variants, tuple(fork.targets)))


def _switch(cases: Cases, variants: list[str], targets: tuple[int, ...]) -> ops.Switch:
    """Only a Bool's constructors have numbers that are known from their names."""
    if len(variants) == 2 and variants[0] in _TRUTHS:
        return ops.Switch(args=(cases.var,), targets=targets, cases=(_TRUTHS[variants[0]],), form=cases.form)
    numbers = tuple(range(len(variants) - 1))
    return ops.Switch(args=(cases.var,), targets=targets, cases=numbers, variants=tuple(variants), form=cases.form)
