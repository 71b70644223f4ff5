"""Expressions, by precedence climbing."""

from collections.abc import Callable

from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.patterns import LITERAL_KINDS, parse_literal, parse_pattern, parse_type
from arctui.ori.builtin.syntax.tokens import KEYWORDS, Tokens
from arctui.ori.builtin.syntax.tree import ABSENT, Node

_LEVELS = ("??", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", ".. ..=", "<< >>", "+ -", "* / % div")
_BINDING = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_ASSIGNMENTS = {
    f"{operator}=" for operator in ("", "+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", "&&", "||")
}
_LABELLED = ("for", "loop", "while", "break", "continue")
_CLOSERS = (",", ";", ")", "]", "}", "then", "else", "do", "yield", "end")


class ExpressionParser:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._in_head = False
        """In the head of an `if`, `for` or `match`, a brace opens no struct."""
        self._in_guard = False
        """In a guard, an arrow belongs to the arm."""

    def _node(self, kind: str, start: int, value: object = None, *kids: Node) -> Node:
        return Node(kind, self.tokens.span(start), value, list(kids))

    def expression(self, *, head: bool = False, guard: bool = False) -> Node:
        saved = self._in_head, self._in_guard
        self._in_head, self._in_guard = head, guard
        try:
            with self.tokens.nested():
                start = self.tokens.token.start
                left = self._binary(0)
                if (operator := self._operator()) in _ASSIGNMENTS:
                    self.tokens.seek(self.tokens.token.start + len(operator))
                    return self._node("assign", start, operator[:-1], left, self._tail())
                if operator == "|>":
                    raise self.tokens.refuse("the pipe operator")
                return left
        finally:
            self._in_head, self._in_guard = saved

    def _tail(self) -> Node:
        """An expression that runs to the end of the one it is part of."""
        return self.expression(head=self._in_head, guard=self._in_guard)

    def _operator(self) -> str:
        token = self.tokens.token
        if token.kind != ">":
            return token.kind
        return next(text for text in (">>=", ">>", ">=", ">") if self.tokens.source.startswith(text, token.start))

    def _binary(self, lowest: int) -> Node:
        tokens, start = self.tokens, self.tokens.token.start
        left = self._unary()
        while _BINDING.get(operator := self._operator(), -1) >= lowest:
            tokens.deepen()
            tokens.seek(tokens.token.start + len(operator))
            level = _BINDING[operator]
            if operator in ("..", "..="):
                endless = tokens.token.kind in _CLOSERS or tokens.token.text == "by"
                end = ABSENT if endless else self._binary(level + 1)
                step = self._binary(level + 1) if tokens.accept("by") else ABSENT
                left = self._node("range", start, operator == "..=", left, end, step)
            else:
                with tokens.nested():
                    right = self._binary(level + (operator != "??"))
                left = self._node("binary", start, operator, left, right)
        return left

    def _unary(self) -> Node:
        tokens, start = self.tokens, self.tokens.token.start
        if tokens.token.kind == "-" and tokens.following.kind == "number":
            after = tokens.token_at(tokens.following.end).kind
            if after not in (".", "**"):
                return self._postfix(parse_literal(tokens), start)
        if tokens.token.kind in ("-", "!", "~"):
            with tokens.nested():
                return self._node("unary", start, tokens.take().kind, self._unary())
        base = self._primary()
        if (
            base.kind in ("if", "for", "yield", "loop", "lambda", "let", "break", "continue")
            and tokens.source[start] != "("
        ):
            return base
        base = self._postfix(base, start)
        if tokens.accept("**"):
            with tokens.nested():
                return self._node("binary", start, "**", base, self._unary())
        return base

    def _postfix(self, node: Node, start: int) -> Node:
        tokens = self.tokens
        while tokens.token.kind in (".", "(", "[", "?", "as"):
            # After a block, a bracket on a new line starts the next statement.
            gap = tokens.source[tokens.offset - 1 : tokens.token.start]
            if tokens.token.kind in "([" and gap.startswith("}") and "\n" in gap:
                break
            tokens.deepen()
            match tokens.take().kind:
                case ".":
                    if tokens.token.kind not in ("name", "number", *KEYWORDS):
                        raise tokens.unexpected("a field or method")
                    name = tokens.take().text
                    if name == "match":
                        raise refuse("the method form of `match`", tokens.span(start))
                    called = not name[0].isdigit() and tokens.accept("(")
                    node = self._node(
                        "method" if called else "field", start, name, node, *self._arguments() if called else ()
                    )
                case "(":
                    node = self._node("call", start, None, node, *self._arguments())
                case "[":
                    index = self.expression()
                    tokens.expect("]")
                    node = self._node("index", start, None, node, index)
                case "?":
                    node = self._node("try", start, None, node)
                case _:
                    if tokens.token.kind == "?":
                        raise tokens.refuse("`as?`")
                    node = self._node("cast", start, None, node, parse_type(tokens))
        return node

    def _arguments(self) -> list[Node]:
        return self.tokens.listed(self._argument, ")")

    def _argument(self, *, in_struct: bool = False) -> Node:
        tokens, start = self.tokens, self.tokens.token.start
        if tokens.accept("..."):
            if not in_struct:
                raise tokens.refuse("spread arguments")
            return self._node("spread", start, None, self.expression())
        if not in_struct and not (tokens.token.kind in ("name", *KEYWORDS) and self._is_label_colon()):
            return self._node("arg", start, None, self.expression())
        label = tokens.name() if in_struct else tokens.take().text
        punned = self._node("name", start, label)
        explicit = tokens.accept(":") and tokens.token.kind not in (",", ")", "}")
        return self._node("arg", start, label, self.expression() if explicit else punned)

    def _is_label_colon(self) -> bool:
        return self.tokens.following.kind == ":" and self.tokens.token.kind not in _LABELLED

    def _primary(self) -> Node:
        tokens, token = self.tokens, self.tokens.token
        start = token.start
        if token.kind in LITERAL_KINDS:
            return parse_literal(tokens)
        if token.kind in ("name", "$"):
            return self._named()
        if token.kind == "with":
            raise tokens.refuse("capabilities (`with`)")
        parsers: dict[str, Callable[[int], Node]] = {
            "(": self._parenthesised,
            "[": self._list,
            "{": self._braced,
            "`": self._template,
            "if": self._if,
            "match": self._match,
            "let": self._let,
            "for": self._for,
            "loop": lambda start: self._node("loop", start, self._label(), self.expression()),
            "while": self._while,
            "break": lambda start: self._leave("break", start),
            "continue": lambda start: self._leave("continue", start),
            "#": lambda start: self._node("length", start),
        }
        if token.kind not in parsers:
            raise tokens.unexpected("an expression")
        tokens.take()
        return parsers[token.kind](start)

    def _named(self) -> Node:
        tokens, start = self.tokens, self.tokens.token.start
        tokens.accept("$")
        name = tokens.name()
        node, kind = self._node("name", start, name), tokens.token.kind
        if kind == "->" and not self._in_guard:
            tokens.take()
            return self._node("lambda", start, None, ABSENT, self._tail(), Node("arg", node.span, name, [ABSENT]))
        self._refuse_by_name(name, start)
        if kind == "{" and name == "try":
            return self._attempt(start)
        if kind == "{" and not self._in_head:
            if name == "unsafe":
                raise refuse("`unsafe` blocks", node.span)
            if name[0].isupper():
                tokens.take()
                return self._node("struct", start, name, *tokens.listed(lambda: self._argument(in_struct=True), "}"))
        return node

    def _refuse_by_name(self, name: str, start: int) -> None:
        """Constructs outside the core that start like a variable, and would otherwise get a puzzling error."""
        tokens, kind = self.tokens, self.tokens.token.kind
        touching = tokens.token.start == tokens.offset
        if kind == "::":
            raise refuse("paths with `::`", tokens.span(start))
        if touching and (name, kind) == ("b", "char"):
            raise refuse("byte literals", tokens.span(start))
        if touching and (name, kind) == ("block", ":") and tokens.following.start == tokens.token.end:
            raise refuse("labelled blocks", tokens.span(start))
        if touching and kind == "<" and self._has_type_arguments():
            raise refuse("explicit type arguments", tokens.span(start))
        if name == "return":
            raise CompileError("Ori has no `return`; a block gives its last expression", tokens.span(start))

    def _has_type_arguments(self) -> bool:
        tokens, offset = self.tokens, self.tokens.offset
        try:
            tokens.take()
            tokens.listed(lambda: parse_type(tokens), ">")
            return tokens.token.kind in ("(", ".") and tokens.token.start == tokens.offset
        except CompileError:
            return False
        finally:
            tokens.seek(offset)

    def _attempt(self, start: int) -> Node:
        if (body := self._braced(self.tokens.take().start)).kind != "block":
            raise CompileError("`try` needs a block of statements", body.span)
        return self._node("attempt", start, None, body)

    def _parenthesised(self, start: int) -> Node:
        tokens = self.tokens
        if not self._in_guard and (params := self._lambda_params()) is not None:
            return self._node("lambda", start, None, self._result_type(), self._tail(), *params)
        items = tokens.listed(self.expression, ")")
        if len(items) == 1 and not tokens.closed_after_comma(start):
            return items[0]
        return self._node("tuple", start, None, *items) if items else self._node("literal", start)

    def _lambda_params(self) -> list[Node] | None:
        tokens, offset = self.tokens, self.tokens.offset
        if tokens.token.kind != ")" and (tokens.token.kind != "name" or tokens.following.kind not in (",", ":", ")")):
            return None

        def param() -> Node:
            start, name = tokens.token.start, tokens.name()
            return self._node("arg", start, name, parse_type(tokens) if tokens.accept(":") else ABSENT)

        try:
            params = tokens.listed(param, ")")
            if tokens.accept("->"):
                return params
        except CompileError as error:
            if error.unsupported:
                raise
        tokens.seek(offset)
        return None

    def _result_type(self) -> Node:
        """Only a following `=` tells a lambda's result type from its body."""
        offset = self.tokens.offset
        try:
            result = parse_type(self.tokens)
            known = (
                result.kids
                or result.value[0].isupper()
                or result.value in ("int", "float", "bool", "str", "char", "void", "byte")
            )
            if known and self.tokens.accept("="):
                return result
        except CompileError:
            pass
        self.tokens.seek(offset)
        return ABSENT

    def _spreadable(self) -> Node:
        start = self.tokens.token.start
        return self._node("spread", start, None, self.expression()) if self.tokens.accept("...") else self.expression()

    def _list(self, start: int) -> Node:
        return self._node("list", start, None, *self.tokens.listed(self._spreadable, "]"))

    def _braced(self, start: int) -> Node:
        tokens = self.tokens
        if tokens.token.kind in ("}", "...") or (tokens.token.kind == "name" and tokens.following.kind == ":"):
            return self._node("map", start, None, *tokens.listed(self._entry, "}"))
        statements: list[Node] = []
        has_result = False
        while not tokens.accept("}"):
            statements.append(self.expression())
            if len(statements) == 1 and tokens.token.kind == ":":
                entries = [self._entry(statements[0])]
                if tokens.token.kind != "}":
                    tokens.expect(",", "`,` or `}`")
                return self._node("map", start, None, *entries, *tokens.listed(self._entry, "}"))
            has_result = not tokens.accept(";")
            if has_result and tokens.token.kind != "}" and tokens.source[tokens.offset - 1] != "}":
                raise tokens.unexpected("`;` or `}`")
        return self._node("block", start, has_result, *statements)

    def _entry(self, key: Node | None = None) -> Node:
        if (key := key or self._spreadable()).kind == "spread":
            return key
        self.tokens.expect(":")
        if key.kind == "name":
            key = Node("literal", key.span, key.value)
        elif key.kind == "list" and len(key.kids) == 1:
            key = key.kids[0]
        return Node("entry", key.span, None, [key, self.expression()])

    def _template(self, start: int) -> Node:
        tokens, parts = self.tokens, []
        while True:
            if text := tokens.template_text():
                parts.append(self._node("literal", start, text))
            if tokens.accept("`"):
                return self._node("template", start, None, *parts)
            tokens.expect("{", "a closing backtick")
            value, spec = self.expression(), ""
            if tokens.token.kind == ":" and (end := tokens.source.find("}", tokens.token.end)) >= 0:
                spec = tokens.source[tokens.token.end : end]
                tokens.seek(end)
            tokens.expect("}")
            parts.append(Node("format", value.span, spec, [value]))

    def _if(self, start: int) -> Node:
        condition = self.expression(head=True)
        self.tokens.expect("then")
        then = self._tail()
        return self._node("if", start, None, condition, then, self._tail() if self.tokens.accept("else") else ABSENT)

    def _match(self, start: int) -> Node:
        tokens, subject = self.tokens, self.expression(head=True)
        tokens.expect("{")
        arms = []
        while not tokens.accept("}"):
            pattern = parse_pattern(tokens)
            guard = self.expression(guard=True) if tokens.accept("if") else ABSENT
            tokens.expect("->")
            arms.append(Node("arm", pattern.span, None, [pattern, guard, self.expression()]))
            if not tokens.accept(",") and tokens.token.kind != "}" and tokens.source[tokens.offset - 1] != "}":
                raise tokens.unexpected("`,` or `}`")
        return self._node("match", start, None, subject, *arms)

    def _let(self, start: int) -> Node:
        pattern = parse_pattern(self.tokens)
        declared = parse_type(self.tokens) if self.tokens.accept(":") else ABSENT
        self.tokens.expect("=")
        return self._node("let", start, None, pattern, declared, self._tail())

    def _label(self) -> str | None:
        return self.tokens.name() if self.tokens.token.start == self.tokens.offset and self.tokens.accept(":") else None

    def _for(self, start: int) -> Node:
        tokens, label = self.tokens, self._label()
        if tokens.token.kind == "(" and tokens.following.text == "over":
            raise tokens.refuse("the `for(over:, match:)` pattern")
        pattern = parse_pattern(tokens)
        tokens.expect("in")
        source = self.expression(head=True)
        condition = self.expression(head=True) if tokens.accept("if") else ABSENT
        if tokens.token.kind == "for":
            raise tokens.refuse("several `for` clauses in one loop")
        if tokens.token.kind not in ("do", "yield"):
            raise tokens.unexpected("`do` or `yield`")
        kind = "yield" if tokens.take().kind == "yield" else "for"
        return self._node(kind, start, label, pattern, source, condition, self._tail())

    def _while(self, start: int) -> Node:
        label, condition = self._label(), self.expression(head=True)
        self.tokens.expect("do")
        body = Node("block", condition.span, False, [self._tail()])
        leave = Node("break", condition.span, None, [ABSENT])
        return self._node("loop", start, label, Node("if", condition.span, None, [condition, body, leave]))

    def _leave(self, kind: str, start: int) -> Node:
        label = self._label()
        return self._node(kind, start, label, ABSENT if self.tokens.token.kind in _CLOSERS else self._tail())
