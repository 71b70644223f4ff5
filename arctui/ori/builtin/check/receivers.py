"""Which methods change `self`. Each returns the new `self` beside its result, and its caller stores that."""

from collections import defaultdict

from arctui.ori.builtin.check.catalogue import Catalogue, DeclaredMethod, head_name
from arctui.ori.builtin.check.places import Selector, split_path
from arctui.ori.builtin.check.types import SELF, Ty, TypeName, Unsolved, arguments_of, name_of
from arctui.ori.builtin.syntax import tree


def find_changing_methods(catalogue: Catalogue) -> set[str]:
    """The stems of the methods that assign to `self`, or call such a method on a part of it."""
    callers: dict[str, list[str]] = defaultdict(list)
    pending = []
    for method in filter(_hands_self_back, catalogue.all_methods()):
        nodes = list(tree.walk(method.decl.body))
        if any(isinstance(node, tree.Assign) and _is_part_of_self(node.target) for node in nodes):
            pending.append(method.stem)
        for called in _called_on_self(catalogue, method, nodes):
            callers[called.stem].append(method.stem)
    changing = set()
    while pending:
        stem = pending.pop()
        if stem not in changing:
            changing.add(stem)
            pending += callers[stem]
    return changing


def _hands_self_back(method: DeclaredMethod) -> bool:
    """A method that returns its own type changes only its copy, which the caller may keep or not."""
    return method.decl.takes_self and head_name(method.decl.result) not in (SELF, head_name(method.impl.target))


def _is_part_of_self(node: tree.Expr) -> bool:
    root, _ = split_path(node)
    return isinstance(root, tree.Name) and root.name == "self"


def _called_on_self(catalogue: Catalogue, method: DeclaredMethod, nodes: list[tree.Expr]) -> list[DeclaredMethod]:
    """The methods that it may call on `self` or a part of it."""
    own_type = catalogue.method_of(method).bindings[SELF]
    called = []
    for node in nodes:
        if isinstance(node, tree.MethodCall) and _is_part_of_self(node.receiver):
            _, accesses = split_path(node.receiver)
            called += catalogue.candidates(_type_along(catalogue, own_type, accesses), node.name)
    return called


def _type_along(catalogue: Catalogue, ty: Ty, accesses: list[Selector]) -> Ty:
    """A type parameter stays unknown, so that any method of the name may be meant and every instance agrees."""
    for access in accesses:
        if isinstance(access, tree.FieldAccess):
            ty = catalogue.fields(ty).get(access.name, Unsolved())
        elif name_of(ty) == TypeName.LIST:
            ty = arguments_of(ty)[0]
        else:
            ty = Unsolved()
    return ty
