"""Make an edit, and clear away what it leaves with no use, so that one try does the work of many."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arctui.ori.reducing.reach import reached_from, roots_of
from arctui.ori.reducing.tree import ABSENT, UNIT, Kind, Node, literal, names_bound

Replacements = Mapping[Node, Node | None]
"""None drops a node from among its parent's children."""
_KEEPS_ITS_BRACES = (Kind.HEADED, Kind.WORDS)
_EAGER = {Kind.CALL, Kind.LABELLED, Kind.PUNNED, Kind.BINARY, Kind.PREFIX, Kind.POSTFIX, Kind.FIELD, Kind.INDEX}
_EAGER |= {Kind.LIST, Kind.TUPLE, Kind.STRUCT, Kind.TEMPLATE, Kind.HOLE, Kind.ASSIGN}
_EVALUATED_FIRST = {Kind.IF: [0], Kind.MATCH: [0], Kind.FOR: [1]}
_VOID_STATEMENTS = (Kind.ASSIGN, Kind.WHILE, Kind.JUMP)


class Edit(Struct, frozen=True):
    changes: frozenset[Hashable]
    replacements: Callable[[], Replacements]
    gain: float
    """Roughly the tokens that it saves, with all that it leaves unused."""
    odds: float = 1.0
    """That the result compiles and ends."""
    keeps_meaning: bool = False


def edit(name: str, node: Node, new: Node | None, gain: float, odds: float = 1.0) -> Edit:
    return Edit(frozenset([(name, node.serial)]), lambda: {node: new}, gain, odds)


def keeping_meaning(made: Edit) -> Edit:
    return replace(made, keeps_meaning=True)


def replaced(node: Node, replacements: Replacements) -> Node:
    """With nothing cleared away."""
    return _Editor(replacements, is_tidy=False).edited(node) or ABSENT


def replaced_and_tidied(file: Node, replacements: Replacements) -> Node:
    return _without_orphans(file, _Editor(replacements, is_tidy=True).edited(file) or file)


class _Editor:
    def __init__(self, replacements: Replacements, *, is_tidy: bool) -> None:
        self._pending = dict(replacements)
        self._is_tidy = is_tidy

    def edited(self, old: Node, parent: Node = ABSENT) -> Node | None:
        """A replacement may hold the node that it replaces, and others that are replaced."""
        node = self._pending.pop(old, old)
        if node is None:
            return None
        kids = [self.edited(kid, node) for kid in node.kids] if self._pending else list(node.kids)
        if any(new is not kid for new, kid in zip(kids, node.kids, strict=True)):
            if node.kind is Kind.BLOCK and kids[-1] is None:
                kids[-1] = ABSENT
            node = node.with_kids(kid for kid in kids if kid is not None)
        if node is old or not self._is_tidy:
            return node
        if node.kind is not Kind.BLOCK:
            return _with_statements_first(node)
        return _tidied(node, old, keeps_braces=parent.kind in _KEEPS_ITS_BRACES)


def _with_statements_first(node: Node) -> Node:
    """`f({ a; b })` is `{ a; f(b) }`, which is how a person would write it."""
    places = range(len(node.kids)) if node.kind in _EAGER else _EVALUATED_FIRST.get(node.kind, ())
    for at in places:
        kid = node.kids[at]
        if kid.kind is Kind.BLOCK and kid.kids[-1] and node.label != "expr":
            *statements, value = kid.kids
            rest = _with_statements_first(node.with_kid(at, value))
            return kid.with_kids([*statements, *(rest.kids if rest.kind is Kind.BLOCK else [rest])])
    return node


def _tidied(block: Node, old: Node, *, keeps_braces: bool) -> Node:
    *statements, value = _flattened(block)
    was_used = _lets_in_use(old.kids) if old.kind is Kind.BLOCK else set()
    kept: list[Node] = []
    needed = set(value.names)
    for statement in reversed(statements):
        if statement.kind is Kind.LET:
            is_idle = needed.isdisjoint(names_bound(statement.kids[0]))
            if is_idle and (statement.serial in was_used or is_atom(statement.kids[2])):
                continue
        elif is_atom(statement):
            continue
        kept.insert(0, statement)
        needed |= statement.names
    if value.text == UNIT:
        value = ABSENT
    if not value and kept and _is_void(kept[-1]):
        value = kept.pop()
    if kept or keeps_braces or value.kind is Kind.LET:
        return block.with_kids([*kept, value])
    return value or literal(UNIT)


def _flattened(block: Node) -> list[Node]:
    """An inner block's statements join the outer, unless a later one would then see their variables."""
    parts: list[Node] = []
    for at, kid in enumerate(block.kids):
        inner = kid.kids[2] if kid.kind is Kind.LET and kid.kids[2].kids[-1:] != (ABSENT,) else kid
        lets = [each for each in inner.kids if each.kind is Kind.LET]
        bound = {name for each in lets for name in names_bound(each.kids[0])}
        if inner.kind is not Kind.BLOCK or (bound and any(bound & later.names for later in block.kids[at + 1 :])):
            parts.append(kid)
        elif inner is kid:
            parts += [each for each in kid.kids if each or at == len(block.kids) - 1]
        else:
            parts += [*inner.kids[:-1], kid.with_kid(2, inner.kids[-1])]
    return parts


def _lets_in_use(statements: Sequence[Node]) -> set[int]:
    used = set()
    needed: set[str] = set()
    for statement in reversed(statements):
        if statement.kind is Kind.LET and not needed.isdisjoint(names_bound(statement.kids[0])):
            used.add(statement.serial)
        needed |= statement.names
    return used


def is_atom(node: Node) -> bool:
    return node.kind in (Kind.NAME, Kind.LITERAL)


def _is_void(node: Node) -> bool:
    if node.kind is Kind.CALL:
        return node.kids[0].text == "print"
    if node.kind is Kind.IF:
        return not node.kids[2]
    return node.kind in _VOID_STATEMENTS or (node.kind is Kind.FOR and node.text.endswith("do"))


def _without_orphans(old: Node, file: Node) -> Node:
    serials = {root.serial for root in roots_of(old)}
    reached = reached_from([kid for kid in file.kids if kid.serial in serials], file)
    return file.with_kids(kid for kid in file.kids if kid in reached)
