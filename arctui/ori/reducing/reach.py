"""Which of a file's declarations lead to which."""

from collections.abc import Sequence

from arctui.ori.reducing.tree import Kind, Node


def names_declared(declaration: Node) -> set[str]:
    """An `impl` goes where any type in its header does."""
    kids = declaration.kids
    if declaration.kind is Kind.LET:
        return {word.text.strip() for word in kids[0].kids} - {"$"}
    if declaration.kind is Kind.TYPE:
        return {declaration.text, *(kid.text for kid in kids[-1].kids if kid.kind is Kind.VARIANT)}
    if declaration.kind is Kind.MEMBERS:
        return {name for name in kids[0].names if name[:1].isupper()}
    if declaration.kind is Kind.WORDS and "use" in declaration.names:
        return {name for kid in kids if kid.kind is Kind.GROUP for name in kid.names}
    return {declaration.text} if declaration.kind is Kind.FUNCTION else set()


def is_entry(declaration: Node) -> bool:
    name = declaration.text
    is_function = declaration.kind is Kind.FUNCTION
    return is_function and (name == "main" or name.startswith("test_") or "tests" in declaration.kids[1].names)


def reached_from(roots: Sequence[Node], file: Node) -> set[Node]:
    declaring: dict[str, list[Node]] = {}
    for declaration in file.kids:
        for name in names_declared(declaration):
            declaring.setdefault(name, []).append(declaration)
    reached = set(roots)
    pending = list(roots)
    while pending:
        for name in pending.pop().names:
            found = declaring.pop(name, ())
            pending += found
            reached.update(found)
    return reached


def roots_of(file: Node) -> list[Node]:
    """The entries, and whatever no other declaration leads to. A compiler can fail on code that is never called."""
    roots = list(filter(is_entry, file.kids))
    reached = reached_from(roots, file)
    mentioned = {name for kid in file.kids for name in kid.names - names_declared(kid)}
    unmentioned_first = sorted(file.kids, key=lambda kid: not mentioned.isdisjoint(names_declared(kid)))
    for declaration in unmentioned_first:
        if declaration not in reached:
            roots.append(declaration)
            reached |= reached_from([declaration], file)
    return roots
