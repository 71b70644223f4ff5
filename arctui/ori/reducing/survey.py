"""What each name in a program stands for, and the type that each expression has and is wanted to have."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import assert_never

from msgspec import Struct

from arctui.ori.reducing import precedence
from arctui.ori.reducing.tree import ABSENT, UNIT, Kind, Node, field_patterns, names_bound, sole_name
from arctui.ori.reducing.types import (
    BOOL,
    CHAR,
    FLOAT,
    FUNCTION,
    INT,
    LIST,
    MAP,
    STR,
    TUPLE,
    UNKNOWN,
    VOID,
    Type,
    result_of_method,
    written_type,
)

UNUSED = Type("unused")
"""What is wanted of a statement."""
_LOOP = "break"
"""A loop binds this name, so that a jump is no more moved out of its loop than a variable is out of its scope."""
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_WRAPPERS = {"Some": ("Option", 0), "Ok": ("Result", 0), "Err": ("Result", 1)}
_PRELUDE = {"print": VOID, "str": STR, "int": INT, "float": FLOAT, "len": INT, "assert": VOID, "assert_eq": VOID}


class Binding(Struct, eq=False):
    name: str
    owner: Node
    """A `let`, a parameter, a loop or an arm."""
    type: Type
    uses: list[Node] = []
    is_fixed: bool = False
    """It is assigned to, or named among words that were not recognised, so no value can stand in for it."""


_Scope = Mapping[str, Binding]


class Survey:
    def __init__(self, file: Node) -> None:
        self.file = file
        methods = [member for kid in file.kids if kid.kind is Kind.MEMBERS for member in kid.kids]
        self.functions = {kid.text: kid for kid in file.kids if kid.kind is Kind.FUNCTION}
        self.methods = {member.text: member for member in methods if member.kind is Kind.FUNCTION}
        self.definitions = {kid.text: kid.kids[-1] for kid in file.kids if kid.kind is Kind.TYPE}
        self.variants = {
            variant.text: (Type(name), variant)
            for name, definition in self.definitions.items()
            if definition.kind is Kind.SUM
            for variant in definition.kids
        }
        self.has: dict[Node, Type] = {}
        """For each expression that is a value, inner ones first."""
        self.wanted: dict[Node, Type] = {}
        self.scopes: dict[Node, _Scope] = {}
        self.free: dict[Node, frozenset[Binding]] = {}
        """The bindings that it uses and does not make."""
        self.bindings: dict[Node, list[Binding]] = defaultdict(list)
        """By their owner."""
        self.binding_of: dict[Node, Binding] = {}
        self.mentions: dict[str, list[Node]] = defaultdict(list)
        """Of each name that nothing local binds."""
        self.calls: dict[Node, list[Node]] = defaultdict(list)
        """Of each function, method and variant that the file declares."""
        self.parents = {kid: node for node in file.walk() for kid in node.kids}
        self._function = ABSENT
        constants: dict[str, Binding] = {}
        for kid in sorted(file.kids, key=lambda kid: kid.kind is not Kind.LET):
            self._visit(kid, constants, UNUSED)
            if kid.kind is Kind.LET:
                constants = constants | {binding.name: binding for binding in self.bindings[kid]}

    def fields_of(self, ty: Type) -> Sequence[Node]:
        definition = self.definitions.get(ty.name)
        return definition.kids if definition and definition.kind is Kind.RECORD else ()

    def _visit(self, node: Node, scope: _Scope, wanted: Type = UNKNOWN) -> Type:
        if not node:
            return VOID
        found = self._type_of(node, scope, wanted)
        used = frozenset[Binding]().union(*[self.free.get(kid, ()) for kid in node.kids])
        if node in self.binding_of:
            used |= {self.binding_of[node]}
        self.free[node] = frozenset([binding for binding in used if scope.get(binding.name) is binding])
        if found is not None:
            self.has[node] = found
            self.wanted[node] = wanted
            self.scopes[node] = scope
        return found or UNKNOWN

    def _type_of(self, node: Node, scope: _Scope, wanted: Type) -> Type | None:  # noqa: C901
        """None for what is no value."""
        kids = node.kids
        match node.kind:
            case Kind.WORD:
                self._use(node, node.text.strip(), scope, is_fixed=True)
            case Kind.FUNCTION:
                self._function = node
                self._each(kids[:2] + kids[3:4], scope)
                self._visit(kids[4], self._with_params(kids[2], scope), written_type(kids[3]))
            case Kind.LABELLED | Kind.PUNNED:
                self._visit(kids[0], scope, wanted)
            case Kind.LET:
                self._let(node, scope)
            case (
                Kind.ABSENT
                | Kind.WORDS
                | Kind.GROUP
                | Kind.FILE
                | Kind.PARAMS
                | Kind.PARAM
                | Kind.TYPE
                | Kind.RECORD
                | Kind.SUM
                | Kind.VARIANT
                | Kind.MEMBERS
                | Kind.TEXT
                | Kind.HOLE
                | Kind.ENTRY
                | Kind.ARM
            ):
                self._each(kids, scope)
            case Kind.NAME:
                return self._name(node, scope)
            case Kind.LITERAL:
                return _type_of_literal(node.text)
            case Kind.TEMPLATE:
                self._each(kids, scope)
                return STR
            case Kind.LIST:
                items = [self._visit(kid, scope, wanted.arg(0)) for kid in kids]
                return Type(LIST, (next(filter(None, items), UNKNOWN),))
            case Kind.TUPLE:
                return Type(TUPLE, tuple([self._visit(kid, scope, wanted.arg(at)) for at, kid in enumerate(kids)]))
            case Kind.MAP:
                self._each(kids, scope)
                pair = kids[0].kids if kids and kids[0].kind is Kind.ENTRY else (node, node)
                return Type(MAP, tuple([self.has.get(part, UNKNOWN) for part in pair]))
            case Kind.STRUCT:
                self.mentions[node.text].append(node)
                self._arguments(kids, self.fields_of(Type(node.text)), scope)
                return Type(node.text)
            case Kind.CALL:
                return self._call(node, scope, wanted)
            case Kind.FIELD:
                return self._field(self._visit(kids[0], scope), node.text)
            case Kind.INDEX:
                return self._index(node, scope)
            case Kind.POSTFIX:
                value = self._visit(kids[0], scope)
                return value.arg(0) if node.text == "?" else Type(node.text.split()[-1])
            case Kind.PREFIX:
                value = self._visit(kids[0], scope)
                return None if node.text == "..." else value
            case Kind.BINARY:
                return self._binary(node, scope, wanted)
            case Kind.ASSIGN:
                self._visit(kids[1], scope, self._place(kids[0], scope))
                return VOID
            case Kind.BLOCK:
                return self._block(node, scope, wanted)
            case Kind.IF:
                self._visit(kids[0], scope, BOOL)
                then = self._visit(kids[1], scope, _of_a_branch(wanted) if kids[2] else VOID)
                return self._visit(kids[2], scope, _of_a_branch(wanted) or then) or then
            case Kind.MATCH:
                return self._match(node, scope, _of_a_branch(wanted))
            case Kind.FOR:
                return self._for(node, scope, wanted)
            case Kind.WHILE:
                self._visit(kids[0], scope, BOOL)
                self._visit(kids[1], self._bind(node, {_LOOP: UNKNOWN}, scope), UNUSED)
                return VOID
            case Kind.HEADED:
                is_loop = node.text.startswith("loop")
                inner = self._bind(node, {_LOOP: UNKNOWN}, scope) if is_loop else scope
                self._visit(kids[0], inner, UNUSED if is_loop else UNKNOWN)
                return UNKNOWN
            case Kind.WITH:
                self._visit(kids[0], scope)
                return self._visit(kids[1], scope, wanted)
            case Kind.LAMBDA:
                result = written_type(kids[1])
                body = self._visit(kids[2], self._with_params(kids[0], scope), result or wanted.arg(-1))
                params = [written_type(param.kids[0]) if param.kids else UNKNOWN for param in kids[0].kids]
                return Type(FUNCTION, (*params, result or body))
            case Kind.JUMP:
                self._each(kids, scope)
                self._use(node, _LOOP, scope)
                return UNKNOWN
            case _:
                assert_never(node.kind)
        return None

    def _each(self, nodes: Sequence[Node], scope: _Scope) -> None:
        for node in nodes:
            self._visit(node, scope)

    def _concrete(self, ty: Type) -> Type:
        """Without type parameters, which by custom are single letters."""
        is_parameter = ty.name == "Self" or (len(ty.name) == 1 and ty.name not in self.definitions)
        return UNKNOWN if is_parameter else Type(ty.name, tuple(map(self._concrete, ty.args)))

    def declared_type(self, field: Node) -> Type:
        """Of a parameter or a field."""
        return self._concrete(written_type(field.kids[0])) if field.kind is Kind.PARAM else UNKNOWN

    # Names

    def _use(self, node: Node, name: str, scope: _Scope, *, is_fixed: bool = False) -> Binding | None:
        binding = scope.get(name)
        if not binding:
            self.mentions[name].append(node)
            return None
        binding.uses.append(node)
        binding.is_fixed |= is_fixed
        self.binding_of[node] = binding
        return binding

    def _name(self, node: Node, scope: _Scope) -> Type:
        if binding := self._use(node, node.text.removeprefix("$"), scope):
            return binding.type
        if node.text in self.variants:
            return self.variants[node.text][0]
        return Type("Option", (UNKNOWN,)) if node.text == "None" else UNKNOWN

    def _place(self, node: Node, scope: _Scope) -> Type:
        found = self._visit(node, scope)
        while True:
            self.has.pop(node, None)
            if node.kind not in (Kind.FIELD, Kind.INDEX):
                break
            node = node.kids[0]
        if node in self.binding_of:
            self.binding_of[node].is_fixed = True
        return found

    def _bind(self, owner: Node, types: Mapping[str, Type], scope: _Scope) -> _Scope:
        made = {name: Binding(name, owner, ty) for name, ty in types.items()}
        self.bindings[owner] += made.values()
        return {**scope, **made}

    def _with_params(self, params: Node, scope: _Scope) -> _Scope:
        inner = scope
        for param in params.kids:
            self._visit(param, scope)
            names = [param.text] if param.kind is Kind.PARAM else names_bound(param)
            inner = self._bind(param, dict.fromkeys(names, self.declared_type(param)), inner)
        return inner

    def _matched(self, pattern: Node, ty: Type) -> dict[str, Type]:
        if name := sole_name(pattern):
            return {name: ty}
        found = dict.fromkeys(names_bound(pattern), UNKNOWN)
        for word in pattern.walk():
            if word.kind is Kind.WORD and word.text.strip()[0].isupper():
                self.mentions[word.text.strip()].append(word)
        if pattern.kids and pattern.kids[-1].kind is Kind.GROUP and pattern.kids[-1].text.endswith("("):
            for part, part_type in zip(
                pattern.kids[-1].kids, self._payload(pattern.kids[0].text.strip(), ty), strict=False
            ):
                found |= self._matched(part, part_type)
        for name, _, inner in field_patterns(pattern):
            found |= self._matched(inner, self._field(ty, name))
        return found

    def _payload(self, constructor: str, ty: Type) -> Sequence[Type]:
        if constructor in self.variants:
            return list(map(self.declared_type, self.variants[constructor][1].kids))
        return [ty.arg(_WRAPPERS[constructor][1])] if constructor in _WRAPPERS else ty.args

    def _let(self, node: Node, scope: _Scope) -> None:
        pattern, annotation, value = node.kids
        self._visit(annotation, scope)
        declared = written_type(annotation)
        found = self._visit(value, scope, declared)
        self._bind(node, self._matched(pattern, declared or found), scope)

    # Expressions

    def _block(self, node: Node, scope: _Scope, wanted: Type) -> Type:
        inner = scope
        for statement in node.kids[:-1]:
            self._visit(statement, inner, UNUSED)
            if statement.kind is Kind.LET:
                inner = {**inner, **{binding.name: binding for binding in self.bindings[statement]}}
        return self._visit(node.kids[-1], inner, wanted)

    def _match(self, node: Node, scope: _Scope, wanted: Type) -> Type:
        subject = self._visit(node.kids[0], scope)
        found = UNKNOWN
        for arm in node.kids[1:]:
            if arm.kind is not Kind.ARM:
                self._visit(arm, scope)
                continue
            pattern, guard, body = arm.kids
            inner = self._bind(arm, self._matched(pattern, subject), scope)
            self._visit(guard, inner, BOOL)
            found = self._visit(body, inner, wanted or found) or found
            self.free[arm] = self.free.get(guard, frozenset()) | self.free[body]
        return found

    def _for(self, node: Node, scope: _Scope, wanted: Type) -> Type:
        pattern, source, guard, body = node.kids
        item = self._visit(source, scope).item
        inner = self._bind(node, {**self._matched(pattern, item), _LOOP: UNKNOWN}, scope)
        self._visit(guard, inner, BOOL)
        if node.text.endswith("yield"):
            return Type(LIST, (self._visit(body, inner, wanted.arg(0)),))
        self._visit(body, inner, UNUSED)
        return VOID

    def _binary(self, node: Node, scope: _Scope, wanted: Type) -> Type:
        left, right = node.kids
        if node.text in (*precedence.RANGES, "by"):
            self._visit(left, scope, UNKNOWN if node.text == "by" else INT)
            self._visit(right, scope, INT)
            return Type("Range", (INT,))
        is_comparison = node.text in _COMPARISONS
        found = self._visit(left, scope, UNKNOWN if is_comparison or node.text == "??" else _of_a_branch(wanted))
        if node.text == "??":
            return self._visit(right, scope, found.arg(0))
        other = self._visit(right, scope, found)
        self.wanted[left] = self.wanted.get(left) or other
        return BOOL if is_comparison else found or other

    def _field(self, whole: Type, name: str) -> Type:
        if name.isdecimal():
            return whole.arg(int(name))
        return next((self.declared_type(field) for field in self.fields_of(whole) if field.text == name), UNKNOWN)

    def _index(self, node: Node, scope: _Scope) -> Type:
        whole = self._visit(node.kids[0], scope)
        self._visit(node.kids[1], scope, whole.arg(0) if whole.name == MAP else INT)
        if whole.name == MAP:
            return Type("Option", (whole.arg(1),))
        return STR if whole == STR else whole.arg(0)

    def _arguments(self, arguments: Sequence[Node], params: Sequence[Node], scope: _Scope) -> None:
        given = {argument: param for param, argument in pair_up(params, arguments).items()}
        for argument in arguments:
            self._visit(argument, scope, self.declared_type(given[argument]) if argument in given else UNKNOWN)

    def _call(self, node: Node, scope: _Scope, wanted: Type) -> Type:
        callee, *arguments = node.kids
        callee_type = self._visit(callee, scope)
        is_named = callee.kind is Kind.NAME and callee not in self.binding_of
        if callee.kind is Kind.FIELD or is_named:
            del self.has[callee]
        functions = self.functions if is_named else self.methods if callee.kind is Kind.FIELD else {}
        is_recursion = is_named and callee.text == "self"
        if function := self._function if is_recursion else functions.get(callee.text):
            self.calls[function].append(node)
            self._arguments(arguments, given_params(function), scope)
            return self._concrete(written_type(function.kids[3]))
        if is_named and callee.text in self.variants:
            ty, variant = self.variants[callee.text]
            self.calls[variant].append(node)
            self._arguments(arguments, variant.kids, scope)
            return ty
        if is_named:
            return self._builtin_call(callee.text, arguments, scope, wanted)
        for at, argument in enumerate(arguments):
            self._visit(argument, scope, callee_type.arg(at))
        if callee.kind is Kind.FIELD and not callee_type:
            return result_of_method(self.has.get(callee.kids[0], UNKNOWN), callee.text)
        return callee_type.arg(-1)

    def _builtin_call(self, name: str, arguments: Sequence[Node], scope: _Scope, wanted: Type) -> Type:
        wrapper, position = _WRAPPERS.get(name, ("", 0))
        for argument in arguments:
            self._visit(
                argument, scope, STR if name in ("print", "panic") else wanted.arg(position) if wrapper else UNKNOWN
            )
        first = self.has.get(arguments[0].value, UNKNOWN) if arguments else UNKNOWN
        if name == "catch":
            return Type("Result", (first, STR))
        if wrapper == "Result":
            return Type(wrapper, (UNKNOWN, first) if position else (first, UNKNOWN))
        return Type(wrapper, (first,)) if wrapper else _PRELUDE.get(name, UNKNOWN)


def given_params(function: Node) -> list[Node]:
    """Those that a call has arguments for."""
    return [param for param in function.kids[2].kids if param.text != "self"]


def pair_up(params: Sequence[Node], arguments: Sequence[Node]) -> dict[Node, Node]:
    """The argument for each parameter that is given one."""
    by_name = {param.text: param for param in params}
    pairs = {}
    for at, argument in enumerate(arguments):
        if argument.label in by_name:
            pairs[by_name[argument.label]] = argument
        elif argument.label is None and at < len(params) and argument.text != "...":
            pairs[params[at]] = argument
    return pairs


def _of_a_branch(wanted: Type) -> Type:
    """Branches must agree even where no one uses their value."""
    return UNKNOWN if wanted == UNUSED else wanted


def _type_of_literal(text: str) -> Type:
    if text[0].isdigit():
        return FLOAT if "." in text else INT if text[-1].isdigit() else UNKNOWN
    by_text = {UNIT: VOID, "true": BOOL, "false": BOOL, "#": INT}
    return by_text.get(text) or {'"': STR, "'": CHAR}.get(text[0], UNKNOWN)
