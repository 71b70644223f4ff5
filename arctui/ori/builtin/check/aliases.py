"""`alias.name`, where the alias is a module's, is one name and not a field or a method."""

from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax import tree


def member_of_module(cx: Context, node: tree.FieldAccess | tree.MethodCall, env: Env) -> tree.Name | None:
    """None if what stands before the dot is anything else."""
    owner = node.whole if isinstance(node, tree.FieldAccess) else node.receiver
    if not isinstance(owner, tree.Name):
        return None
    names = cx.catalogue.names_at(owner.span)
    if owner.name not in names.aliases or env.find(owner.name) or owner.name in names.constants:
        return None
    name = tree.qualified(owner.name, node.name)
    if name not in names and not cx.catalogue.variant(name, None, node.span):
        raise CompileError(f"`{names.aliases[owner.name]}` has no public `{node.name}`", node.span)
    return tree.Name(node.span, name)
