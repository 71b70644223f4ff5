"""Expressions, by precedence climbing."""

from enum import Enum

from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.literals import at_literal, parse_literal
from arctui.ori.builtin.syntax.operators import Arithmetic, BinaryOperator, Prefix, Relation, ShortCircuit
from arctui.ori.builtin.syntax.patterns import parse_pattern
from arctui.ori.builtin.syntax.tokens import TokenKind, Tokens
from arctui.ori.builtin.syntax.types import parse_type, parse_types

_LEVELS = ("??", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", ".. ..=", "<< >>", "+ -", "* / % div")
"""From the loosest to the tightest. `**` is tighter than a prefix, so it is read with those."""
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
_UNARY: dict[str, Prefix] = {operator.value: operator for operator in Prefix}
_BINARY: dict[str, BinaryOperator] = {
    operator.value: operator for family in (Arithmetic, Relation, ShortCircuit) for operator in family
}
_COMPOUND_ASSIGNMENTS = {
    f"{symbol}=": _BINARY[symbol] for symbol in ("+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", "&&", "||")
}
_LABELLED = ("for", "loop", "while", "break", "continue")
_CLOSERS = (",", ";", ")", "]", "}", "then", "else", "do", "yield")
_OPEN_ENDED = (tree.If, tree.For, tree.Loop, tree.Lambda, tree.Let, tree.Break, tree.Continue)
"""These end in an expression of their own, so they take a postfix only in brackets."""
_LOWER_CASE_TYPES = ("int", "float", "bool", "str", "char", "void", "byte")


class _Position(Enum):
    """Where an expression stands, if that changes how it is read."""

    ANYWHERE = "anywhere"
    HEAD = "head"
    """In the head of an `if`, `for` or `match`, a brace opens no struct."""
    GUARD = "guard"
    """In a guard, an arrow belongs to the arm."""


class ExpressionParser:
    """A method that is given `start` is called with its construct's first token already taken."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._position = _Position.ANYWHERE

    def expression(self, position: _Position = _Position.ANYWHERE) -> tree.Expr:
        outer = self._position
        self._position = position
        try:
            with self._tokens.nested():
                return self._assignment()
        finally:
            self._position = outer

    def _tail(self) -> tree.Expr:
        """An expression that runs to the end of the one it is part of."""
        return self.expression(self._position)

    def _at_closer(self) -> bool:
        return self._tokens.at(*_CLOSERS) or self._tokens.token.kind is TokenKind.END

    # Operators

    def _symbol(self) -> str:
        """The text of this token, with the rest of an operator that starts with `>`."""
        token = self._tokens.token
        if token.text == ">":
            for symbol in (">>=", ">>", ">="):
                if self._tokens.source.startswith(symbol, token.start):
                    return symbol
        return token.text

    def _take_symbol(self, symbol: str) -> None:
        self._tokens.seek(self._tokens.token.start + len(symbol))

    def _assignment(self) -> tree.Expr:
        tokens = self._tokens
        start = tokens.token.start
        left = self._binary(0)
        symbol = self._symbol()
        if symbol == "=" or symbol in _COMPOUND_ASSIGNMENTS:
            self._take_symbol(symbol)
            value = self._tail()
            return tree.Assign(tokens.span(start), left, _COMPOUND_ASSIGNMENTS.get(symbol), value)
        if symbol == "|>":
            raise tokens.refuse("the pipe operator")
        return left

    def _binary(self, lowest: int) -> tree.Expr:
        tokens = self._tokens
        start = tokens.token.start
        left = self._unary()
        while True:
            symbol = self._symbol()
            level = _PRECEDENCE.get(symbol)
            if level is None or level < lowest:
                return left
            tokens.deepen()
            self._take_symbol(symbol)
            if symbol in ("..", "..="):
                left = self._range(start, left, level, inclusive=symbol == "..=")
                continue
            operator = _BINARY[symbol]
            groups_to_the_right = operator is ShortCircuit.COALESCE
            with tokens.nested():
                right = self._binary(level if groups_to_the_right else level + 1)
            left = tree.Binary(tokens.span(start), operator, left, right)

    def _range(self, start: int, first: tree.Expr, level: int, *, inclusive: bool) -> tree.RangeLiteral:
        tokens = self._tokens
        endless = self._at_closer() or tokens.at("by")
        end = None if endless else self._binary(level + 1)
        step = self._binary(level + 1) if tokens.accept("by") else None
        return tree.RangeLiteral(tokens.span(start), first, end, step, inclusive)

    def _unary(self) -> tree.Expr:
        tokens = self._tokens
        start = tokens.token.start
        operator = _UNARY.get(tokens.token.text)
        if operator is None:
            return self._power()
        if operator is Prefix.NEGATE and self._sign_belongs_to_number():
            return self._postfix(start, parse_literal(tokens))
        with tokens.nested():
            tokens.take()
            operand = self._unary()
        return tree.Unary(tokens.span(start), operator, operand)

    def _sign_belongs_to_number(self) -> bool:
        """Not in `-2.abs()` or `-2 ** 2`, where the sign applies last."""
        number = self._tokens.following
        return number.kind is TokenKind.NUMBER and self._tokens.token_at(number.end).text not in (".", "**")

    def _power(self) -> tree.Expr:
        tokens = self._tokens
        first = tokens.token
        base = self._primary()
        if type(base) in _OPEN_ENDED and first.text != "(":
            return base
        base = self._postfix(first.start, base)
        if not tokens.accept("**"):
            return base
        with tokens.nested():
            exponent = self._unary()
        return tree.Binary(tokens.span(first.start), Arithmetic.POWER, base, exponent)

    # Postfixes

    def _postfix(self, start: int, expr: tree.Expr) -> tree.Expr:
        tokens = self._tokens
        while tokens.at(".", "(", "[", "?", "as") and not self._starts_statement():
            tokens.deepen()
            match tokens.take().text:
                case ".":
                    expr = self._member(start, expr)
                case "(":
                    args = tokens.listed(self._argument, ")")
                    expr = tree.Call(tokens.span(start), expr, args)
                case "[":
                    index = self.expression()
                    tokens.expect("]")
                    expr = tree.Index(tokens.span(start), expr, index)
                case "?":
                    expr = tree.Try(tokens.span(start), expr)
                case "as":
                    if tokens.at("?"):
                        raise tokens.refuse("`as?`")
                    target = parse_type(tokens)
                    expr = tree.Cast(tokens.span(start), expr, target)
        return expr

    def _starts_statement(self) -> bool:
        """After a block, a bracket on a new line starts the next statement."""
        tokens = self._tokens
        return tokens.at("(", "[") and tokens.after_brace and "\n" in tokens.source[tokens.offset : tokens.token.start]

    def _member(self, start: int, whole: tree.Expr) -> tree.MethodCall | tree.FieldAccess:
        tokens = self._tokens
        is_position = tokens.token.kind is TokenKind.NUMBER
        if not is_position and not tokens.token.is_word:
            raise tokens.unexpected("a field or method")
        name = tokens.take().text
        if name == "match":
            raise refuse("the method form of `match`", tokens.span(start))
        if is_position or not tokens.accept("("):
            return tree.FieldAccess(tokens.span(start), whole, name)
        args = tokens.listed(self._argument, ")")
        return tree.MethodCall(tokens.span(start), whole, name, args)

    def _argument(self) -> tree.Argument:
        tokens = self._tokens
        start = tokens.token.start
        if tokens.accept("..."):
            raise tokens.refuse("spread arguments")
        if tokens.token.is_word and tokens.following.text == ":" and not tokens.at(*_LABELLED):
            return self._labelled(start, tokens.take().text)
        value = self.expression()
        return tree.Argument(tokens.span(start), None, value)

    def _labelled(self, start: int, label: str) -> tree.Argument:
        tokens = self._tokens
        namesake = tree.Name(tokens.span(start), label)
        value = self.expression() if tokens.accept_label_colon() else namesake
        return tree.Argument(tokens.span(start), label, value)

    # What an operator applies to

    def _primary(self) -> tree.Expr:
        tokens = self._tokens
        if tokens.token.is_name or tokens.at("$"):
            return self._named()
        if at_literal(tokens):
            return parse_literal(tokens)
        if tokens.token.kind is TokenKind.KEYWORD:
            return self._keyword_expression()
        start = tokens.token.start
        if tokens.accept("{"):
            return self._braced(start)
        if tokens.accept("("):
            return self._parenthesised(start)
        if tokens.accept("["):
            items = tokens.listed(self._spreadable, "]")
            return tree.ListLiteral(tokens.span(start), items)
        if tokens.accept("`"):
            return self._template(start)
        if tokens.accept("#"):
            return tree.Length(tokens.span(start))
        raise tokens.unexpected("an expression")

    def _keyword_expression(self) -> tree.Expr:
        tokens = self._tokens
        start = tokens.token.start
        if tokens.accept("let"):
            return self._let(start)
        if tokens.accept("if"):
            return self._if(start)
        if tokens.accept("match"):
            return self._match(start)
        if tokens.accept("for"):
            return self._for(start)
        if tokens.accept("loop"):
            return self._loop(start)
        if tokens.accept("while"):
            return self._while(start)
        if tokens.at("break", "continue"):
            return self._break_or_continue()
        if tokens.at("with"):
            raise tokens.refuse("capabilities (`with`)")
        raise tokens.unexpected("an expression")

    def _named(self) -> tree.Expr:
        tokens = self._tokens
        start = tokens.token.start
        tokens.accept("$")
        name = tokens.name()
        if tokens.at("->") and self._position is not _Position.GUARD:
            tokens.take()
            body = self._tail()
            return tree.Lambda(tokens.span(start), [tree.LambdaParam(name)], None, body)
        self._refuse_by_name(start, name)
        if tokens.at("{") and name == "try":
            return self._try_block(start)
        if self._position is _Position.HEAD:
            return tree.Name(tokens.span(start), name)
        if tokens.at("{") and name == "unsafe":
            raise refuse("`unsafe` blocks", tokens.span(start))
        if tokens.at("{") and name[0].isupper():
            return self._struct(start, name)
        if not name[0].isupper() and tokens.at_capitalised_member and tokens.token_at(tokens.following.end).text == "{":
            tokens.take()
            return self._struct(start, tree.qualified(name, tokens.name()))
        return tree.Name(tokens.span(start), name)

    def _struct(self, start: int, name: str) -> tree.StructLiteral:
        tokens = self._tokens
        tokens.take()
        fields = tokens.listed(self._struct_field, "}")
        return tree.StructLiteral(tokens.span(start), name, fields)

    def _refuse_by_name(self, start: int, name: str) -> None:
        """Constructs outside the core that start like a variable, and would otherwise get a puzzling error."""
        tokens = self._tokens
        if tokens.at("::"):
            raise refuse("paths with `::`", tokens.span(start))
        if tokens.touching:
            if name == "b" and tokens.token.kind is TokenKind.CHAR:
                raise refuse("byte literals", tokens.span(start))
            if name == "block" and tokens.at(":") and tokens.following.start == tokens.token.end:
                raise refuse("labelled blocks", tokens.span(start))
            if tokens.at("<") and self._has_type_arguments():
                raise refuse("explicit type arguments", tokens.span(start))
        if name == "return":
            raise CompileError("Ori has no `return`; a block gives its last expression", tokens.span(start))

    def _has_type_arguments(self) -> bool:
        tokens = self._tokens
        offset = tokens.offset
        try:
            tokens.take()
            parse_types(tokens, ">")
            return tokens.at("(", ".") and tokens.touching
        except CompileError:
            return False
        finally:
            tokens.seek(offset)

    # Tuples and lambdas

    def _parenthesised(self, start: int) -> tree.Expr:
        tokens = self._tokens
        params = self._lambda_params()
        if params is not None:
            result = self._lambda_result()
            body = self._tail()
            return tree.Lambda(tokens.span(start), params, result, body)
        items = tokens.listed(self.expression, ")")
        if not items:
            return tree.Literal(tokens.span(start), None)
        if len(items) == 1 and not tokens.closed_after_comma(start):
            return items[0]
        return tree.TupleLiteral(tokens.span(start), items)

    def _lambda_params(self) -> list[tree.LambdaParam] | None:
        """Takes them and the arrow, or takes nothing if no lambda starts here."""
        tokens = self._tokens
        at_param = tokens.token.is_name and tokens.following.text in (",", ":", ")")
        if self._position is _Position.GUARD or not (at_param or tokens.at(")")):
            return None
        offset = tokens.offset
        try:
            params = tokens.listed(self._lambda_param, ")")
            if tokens.accept("->"):
                return params
        except CompileError as error:
            if error.unsupported:
                raise
        tokens.seek(offset)
        return None

    def _lambda_param(self) -> tree.LambdaParam:
        name = self._tokens.name()
        return tree.LambdaParam(name, self._annotation())

    def _annotation(self) -> tree.TypeExpr | None:
        return parse_type(self._tokens) if self._tokens.accept(":") else None

    def _lambda_result(self) -> tree.TypeExpr | None:
        """Only a following `=` tells a lambda's result type from its body."""
        tokens = self._tokens
        offset = tokens.offset
        try:
            result = parse_type(tokens)
            if not _could_be_variable(result) and tokens.accept("="):
                return result
        except CompileError:
            pass
        tokens.seek(offset)
        return None

    # Collections, blocks and templates

    def _spread(self) -> tree.Spread:
        start = self._tokens.take().start
        value = self.expression()
        return tree.Spread(self._tokens.span(start), value)

    def _spreadable(self) -> tree.Expr | tree.Spread:
        return self._spread() if self._tokens.at("...") else self.expression()

    def _struct_field(self) -> tree.Argument | tree.Spread:
        tokens = self._tokens
        if tokens.at("..."):
            return self._spread()
        start = tokens.token.start
        return self._labelled(start, tokens.name())

    def _braced(self, start: int) -> tree.Block | tree.MapLiteral:
        tokens = self._tokens
        if tokens.at("}", "...") or (tokens.token.is_name and tokens.following.text == ":"):
            return self._map(start, [])
        first = self.expression()
        if not tokens.at(":"):
            return self._block(start, first)
        entry = self._entry_with_key(first)
        if not tokens.at("}"):
            tokens.expect(",", "`,` or `}`")
        return self._map(start, [entry])

    def _block(self, start: int, first: tree.Expr) -> tree.Block:
        tokens = self._tokens
        statements = [first]
        while True:
            terminated = tokens.accept(";")
            if tokens.accept("}"):
                result = None if terminated else statements.pop()
                return tree.Block(tokens.span(start), statements, result)
            if not terminated and not tokens.after_brace:
                raise tokens.unexpected("`;` or `}`")
            statements.append(self.expression())

    def _try_block(self, start: int) -> tree.TryBlock:
        body = self._braced(self._tokens.take().start)
        if not isinstance(body, tree.Block):
            raise CompileError("`try` needs a block of statements", body.span)
        return tree.TryBlock(self._tokens.span(start), body)

    def _map(self, start: int, already_read: list[tree.MapEntry]) -> tree.MapLiteral:
        entries = [*already_read, *self._tokens.listed(self._entry, "}")]
        return tree.MapLiteral(self._tokens.span(start), entries)

    def _entry(self) -> tree.MapEntry | tree.Spread:
        return self._spread() if self._tokens.at("...") else self._entry_with_key(self.expression())

    def _entry_with_key(self, key: tree.Expr) -> tree.MapEntry:
        """A bare name is a string, and `[key]` is a computed key."""
        self._tokens.expect(":")
        match key:
            case tree.Name():
                key = tree.Literal(key.span, key.name)
            case tree.ListLiteral(items=[computed]) if not isinstance(computed, tree.Spread):
                key = computed
        return tree.MapEntry(key, self.expression())

    def _template(self, start: int) -> tree.TemplateString:
        tokens = self._tokens
        parts: list[tree.Literal | tree.Hole] = []
        while True:
            if text := tokens.template_text():
                parts.append(tree.Literal(tokens.span(start), text))
            if tokens.accept("`"):
                return tree.TemplateString(tokens.span(start), parts)
            tokens.expect("{", "a closing backtick")
            value = self.expression()
            parts.append(tree.Hole(value, self._format_spec()))
            tokens.expect("}")

    def _format_spec(self) -> str:
        tokens = self._tokens
        if not tokens.at(":"):
            return ""
        start = tokens.token.end
        end = tokens.source.find("}", start)
        if end < 0:
            return ""
        tokens.seek(end)
        return tokens.source[start:end]

    # Bindings and control flow

    def _let(self, start: int) -> tree.Let:
        tokens = self._tokens
        pattern = parse_pattern(tokens)
        declared = self._annotation()
        tokens.expect("=")
        value = self._tail()
        return tree.Let(tokens.span(start), pattern, declared, value)

    def _if(self, start: int) -> tree.If:
        tokens = self._tokens
        condition = self.expression(_Position.HEAD)
        tokens.expect("then")
        then = self._tail()
        otherwise = self._tail() if tokens.accept("else") else None
        return tree.If(tokens.span(start), condition, then, otherwise)

    def _match(self, start: int) -> tree.Match:
        tokens = self._tokens
        subject = self.expression(_Position.HEAD)
        tokens.expect("{")
        arms = []
        while not tokens.accept("}"):
            pattern = parse_pattern(tokens)
            guard = self.expression(_Position.GUARD) if tokens.accept("if") else None
            tokens.expect("->")
            arms.append(tree.Arm(pattern, guard, self.expression()))
            if not tokens.accept(",") and not tokens.at("}") and not tokens.after_brace:
                raise tokens.unexpected("`,` or `}`")
        return tree.Match(tokens.span(start), subject, arms)

    def _label(self) -> str | None:
        if self._tokens.touching and self._tokens.accept(":"):
            return self._tokens.name()
        return None

    def _for(self, start: int) -> tree.For:
        tokens = self._tokens
        label = self._label()
        if tokens.at("(") and tokens.following.text == "over":
            raise tokens.refuse("the `for(over:, match:)` pattern")
        pattern = parse_pattern(tokens)
        tokens.expect("in")
        source = self.expression(_Position.HEAD)
        guard = self.expression(_Position.HEAD) if tokens.accept("if") else None
        if tokens.at("for"):
            raise tokens.refuse("several `for` clauses in one loop")
        if not tokens.at("do", "yield"):
            raise tokens.unexpected("`do` or `yield`")
        yields = tokens.take().text == "yield"
        body = self._tail()
        return tree.For(tokens.span(start), label, pattern, source, guard, body, yields)

    def _loop(self, start: int) -> tree.Loop:
        label = self._label()
        body = self.expression()
        return tree.Loop(self._tokens.span(start), label, body)

    def _while(self, start: int) -> tree.Loop:
        """As `loop if condition then { body; } else break`."""
        label = self._label()
        condition = self.expression(_Position.HEAD)
        self._tokens.expect("do")
        body = tree.Block(condition.span, [self._tail()], None)
        turn = tree.If(condition.span, condition, body, tree.Break(condition.span, None, None))
        return tree.Loop(self._tokens.span(start), label, turn)

    def _break_or_continue(self) -> tree.Break | tree.Continue:
        keyword = self._tokens.take()
        label = self._label()
        value = None if self._at_closer() else self._tail()
        span = self._tokens.span(keyword.start)
        if keyword.text == "break":
            return tree.Break(span, label, value)
        return tree.Continue(span, label, value)


def _could_be_variable(written: tree.TypeExpr) -> bool:
    if not isinstance(written, tree.NamedType):
        return False
    return written.name.isidentifier() and not written.name[0].isupper() and written.name not in _LOWER_CASE_TYPES
