"""Which methods change `self`. Each returns the new `self` beside its result, and its caller stores that."""

from collections import defaultdict
from collections.abc import Iterator

from arctui.ori.builtin.check.catalogue import Catalogue, Method
from arctui.ori.builtin.check.places import path_to
from arctui.ori.builtin.check.types import Ty, Unknown, arguments_of, name_of
from arctui.ori.builtin.syntax.tree import Node


def find_changing_methods(catalogue: Catalogue) -> set[str]:
    """The stems of the methods that assign to `self`, or call such a method on a part of it."""
    callers: dict[str, list[str]] = defaultdict(list)
    pending = []
    for method in filter(_hands_self_back, catalogue.all_methods()):
        own_type = catalogue.method_of(method).bindings["Self"]
        for node, steps in _uses_of_self(method.decl.body):
            if node.kind == "assign":
                pending.append(method.stem)
                continue
            for called in catalogue.candidates(_type_along(catalogue, own_type, steps), node.value):
                callers[called.stem].append(method.stem)
    changing = set()
    while pending:
        if (stem := pending.pop()) not in changing:
            changing.add(stem)
            pending += callers[stem]
    return changing


def _hands_self_back(method: Method) -> bool:
    """A method that returns its own type changes only its copy, which the caller may keep or not."""
    takes_self = [param.name for param in method.decl.params[:1]] == ["self"]
    return takes_self and method.decl.result.value not in ("Self", method.impl.target.value)


def _uses_of_self(body: Node) -> Iterator[tuple[Node, list[Node]]]:
    """The assignments to, and method calls on, `self` or a part of it, each with the way to that part."""
    for node in body.walk():
        if node.kind in ("assign", "method"):
            root, *steps = path_to(node.kids[0])
            if (root.kind, root.value) == ("name", "self"):
                yield node, steps


def _type_along(catalogue: Catalogue, ty: Ty, steps: list[Node]) -> Ty:
    """A type parameter stays unknown, so that any method of the name may be meant and every instance agrees."""
    for step in steps:
        if step.kind == "field":
            ty = catalogue.fields(ty).get(step.value) or Unknown()
        else:
            ty = arguments_of(ty)[0] if name_of(ty) == "list" else Unknown()
    return ty
