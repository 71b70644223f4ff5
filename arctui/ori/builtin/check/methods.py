"""What `receiver.name(args)` means: a declared method, a constructor, a closure in a field or a builtin."""

from msgspec.structs import replace

from arctui.ir.model import SourceRange
from arctui.ir.receivers import Receiver
from arctui.ir.vocabulary import NO_TAG
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.aliases import member_of_module
from arctui.ori.builtin.check.build import builtin, constant, read, sequence, temporary
from arctui.ori.builtin.check.calls import arrange, call_closure, call_function, construct, follow_hint
from arctui.ori.builtin.check.catalogue import REFUSED_TYPES
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.defaults import default_of
from arctui.ori.builtin.check.indexing import element_of, select_field
from arctui.ori.builtin.check.operators import OPERATOR_METHODS, combine
from arctui.ori.builtin.check.overloads import require_plain
from arctui.ori.builtin.check.places import Assignable, split_path
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.signatures import builtin_method, declaration_of, is_inherent
from arctui.ori.builtin.check.text import to_debug, to_str
from arctui.ori.builtin.check.types import (
    INT,
    NUMBERS,
    PRIMITIVES,
    SELF,
    STR,
    VOID,
    Ty,
    Type,
    TypeName,
    Unsolved,
    function_of,
    name_of,
    spell,
    unify,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree
from arctui.ori.dialect.builtin_row import StructuralUse


def named_type(cx: Context, node: tree.Expr, env: Env) -> Ty | None:
    """The type that a receiver names, as in `Point.new()` or `Shape.Circle`."""
    if isinstance(node, tree.FieldAccess):
        node = member_of_module(cx, node, env) or node
    if not isinstance(node, tree.Name) or env.find(node.name):
        return None
    if node.name in cx.catalogue.names_at(node.span).constants:
        return None
    if node.name in cx.callee.bindings:
        return cx.callee.bindings[node.name]
    if ty := cx.catalogue.named(node.name, node.span):
        return ty
    if node.name in REFUSED_TYPES:
        raise refuse(f"the type `{node.name}`", node.span)
    if cx.catalogue.is_trait(node.name, node.span) and not cx.catalogue.variant(node.name, None, node.span):
        raise refuse("calling a method through its trait", node.span)
    return None


def infer_method_call(cx: Context, node: tree.MethodCall, env: Env, hint: Ty | None) -> core.Expr:
    if member := member_of_module(cx, node, env):
        return cx.infer(tree.Call(node.span, member, node.args), env, hint)
    if owner := named_type(cx, node.receiver, env):
        return _call_on_type(cx, owner, node, env, hint)
    return call_method(cx, cx.infer(node.receiver, env), node, env, hint)


def _call_on_type(cx: Context, owner: Ty, node: tree.MethodCall, env: Env, hint: Ty | None) -> core.Expr:
    if callee := cx.catalogue.method(owner, node.name, node.span):
        return call_function(cx, callee, node, env, hint)
    if variant := cx.catalogue.variant_of(owner, node.name):
        return construct(cx, variant, node.args, node.span, env, hint)
    if node.name == "default" and not node.args:
        follow_hint(owner, hint)
        return default_of(cx, owner, node.span)
    raise refuse(f"`{spell(owner)}.{node.name}`, which this program does not define", node.span)


def call_method(cx: Context, receiver: core.Expr, node: tree.MethodCall, env: Env, hint: Ty | None) -> core.Expr:
    ty = cx.type_of(receiver)
    if ty.name == TypeName.NEVER:
        return receiver
    if callee := _declared_method(cx, ty, node):
        if cx.catalogue.changes_self(callee):
            return _call_changing(cx, callee, receiver, node, env, hint)
        return call_function(cx, callee, node, env, hint, receiver)
    if name_of(cx.catalogue.selectable_fields(ty).get(node.name)) == TypeName.FUNCTION:
        return call_closure(cx, select_field(cx, receiver, node.name, node.span), node, env)
    if expansion := _expand(cx, receiver, ty, node, env):
        return expansion
    if node.name == "eq":
        node = replace(node, name="equals")
    if node.name == "join" and ty.name in (TypeName.LIST, TypeName.ITERATOR):
        receiver = _with_printed_items(cx, receiver, ty, env, node.span)
    return _call_builtin(cx, receiver, node, env, hint)


def _declared_method(cx: Context, ty: Type, node: tree.MethodCall) -> core.Callee | None:
    """Built-in methods count as inherent. Generic code and a trait's default methods, though, mean the trait's."""
    caller = cx.callee
    if is_inherent(ty.name, node.name):
        is_generic = any(name != SELF for name in caller.bindings)
        if not is_generic and not cx.catalogue.is_trait_method(caller.decl):
            return None
    return cx.catalogue.method(ty, node.name, node.span)


def _call_changing(
    cx: Context, callee: core.Callee, receiver: core.Expr, node: tree.MethodCall, env: Env, hint: Ty | None
) -> core.Expr:
    """Store the new `self` where the receiver came from. A receiver that no variable holds is changed and lost."""
    root, _ = split_path(node.receiver)
    holder = None
    statements: list[core.Expr] = []
    if isinstance(root, tree.Name) and env.find(root.name):
        holder = Assignable(cx, node.receiver, env)
        statements += holder.statements
        receiver = holder.value
    both = temporary(call_function(cx, callee, node, env, hint, receiver), env.depth, statements)
    if holder:
        new_self = select_field(cx, both, "0", node.span)
        statements.append(holder.store(new_self, node.span))
    return sequence(statements, select_field(cx, both, "1", node.span))


def _expand(cx: Context, receiver: core.Expr, ty: Type, node: tree.MethodCall, env: Env) -> core.Expr | None:
    """The built-in methods that stand for some other expression."""
    span = node.span
    match node.name, node.args:
        case "to_str", []:
            return to_str(cx, receiver)
        case "debug", []:
            return to_debug(cx, receiver)
        case "unwrap", [] if list(cx.catalogue.selectable_fields(ty)) == [tree.NEWTYPE_FIELD]:
            return select_field(cx, receiver, tree.NEWTYPE_FIELD, span)
        case "len", [] if ty.name == TypeName.TUPLE:
            return sequence([receiver], constant(len(ty.args), span))
        case "into", [] if ty.name == TypeName.STR and cx.catalogue.is_standard_error(TypeName.ERROR):
            return core.MakeRecord(Type(TypeName.ERROR), span, NO_TAG, [receiver])
        case "flatten", [] if ty.name == TypeName.LIST and cx.known(ty.args[0], span).name != TypeName.LIST:
            return receiver
        case name, [operand] if name in OPERATOR_METHODS and ty.name in NUMBERS:
            return combine(cx, OPERATOR_METHODS[name], receiver, cx.infer(operand.value, env), span)
    return None


def _with_printed_items(cx: Context, items: core.Expr, ty: Type, env: Env, span: SourceRange) -> core.Expr:
    """`join` can print primitives itself. Anything else is first mapped through its `to_str`."""
    cx.wake()
    item = core.Local("", ty.args[0], depth=env.depth + 1)
    if name_of(item.ty) in PRIMITIVES:
        return items
    decl = cx.catalogue.declared_by_program(item.ty)
    if decl and "Printable" not in decl.derives and not cx.catalogue.candidates(item.ty, "to_str"):
        raise CompileError(f"`{decl.name}` is not Printable, so it cannot be joined", span)
    text = core.Deferred(STR, span)
    text.resolve(to_str(cx, read(item, span)))
    printer = core.Lambda(function_of(item.ty, STR), span, [item], item.depth, text)
    return builtin("map", Type(ty.name, (STR,)), span, items, printer)


def _call_builtin(cx: Context, receiver: core.Expr, node: tree.MethodCall, env: Env, hint: Ty | None) -> core.Expr:
    name = node.name
    span = node.span
    ty = cx.type_of(receiver)
    row = builtin_method(ty.name, name)
    if row is None:
        if cx.catalogue.declared_by_program(ty):
            raise CompileError(f"`{spell(ty)}` has no method `{name}`", span)
        raise refuse(f"a method `{name}` on `{spell(ty)}`", span)
    decl = declaration_of(row)
    bindings = _signature_bindings(ty, name, span)
    element = bindings["T"]
    params = cx.catalogue.param_types(decl, bindings)
    result = cx.catalogue.resolve(decl.result, bindings)
    statements, args = arrange(cx, params, node.args, env, span, receiver=receiver, lenient=True)
    if name in ("flatten", "flat_map") and ty.name != TypeName.OPTION:
        unify(bindings["Inner"], element_of(cx.known(bindings["Nested"], span), span))
    if name == "collect" and ty.name == TypeName.ITERATOR and name_of(hint) == TypeName.SET:
        name = "__collect_set"
        result = Type(TypeName.SET, (element,))
        require_plain(cx, element, StructuralUse.HASHED, span)
    if row.structural:
        require_plain(cx, ty if row.receiver is Receiver.ANY else element, row.structural, span)
    return sequence(statements, builtin(name, result, span, *args))


def _signature_bindings(receiver: Type, method: str, span: SourceRange) -> dict[str, Ty]:
    """What the type parameters of a built-in method's signature stand for."""
    # A range has no type argument, and its items are integers.
    first = receiver.args[0] if receiver.args else INT
    second = receiver.args[1] if len(receiver.args) > 1 else VOID
    bindings = {SELF: receiver, "T": first, "V": second, "U": Unsolved(), "Inner": Unsolved()}
    bindings["Nested"] = first if method == "flatten" else Unsolved()
    if method == "iter":
        bindings["Item"] = element_of(receiver, span)
    return bindings
