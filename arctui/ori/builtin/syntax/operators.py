"""Ori's operators. The value of each is its spelling."""

from enum import Enum


class UnaryOperator(Enum):
    NEGATE = "-"
    NOT = "!"
    INVERT = "~"


class Arithmetic(Enum):
    """The result has the type of the operands."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    REMAINDER = "%"
    FLOOR_DIVIDE = "div"
    POWER = "**"
    SHIFT_LEFT = "<<"
    SHIFT_RIGHT = ">>"
    BIT_AND = "&"
    BIT_OR = "|"
    BIT_XOR = "^"


class Comparison(Enum):
    EQUAL = "=="
    NOT_EQUAL = "!="
    LESS = "<"
    LESS_OR_EQUAL = "<="
    GREATER = ">"
    GREATER_OR_EQUAL = ">="

    @property
    def is_ordering(self) -> bool:
        return self not in (Comparison.EQUAL, Comparison.NOT_EQUAL)


class ShortCircuit(Enum):
    """The right operand is evaluated only if the left does not decide the result."""

    AND = "&&"
    OR = "||"
    COALESCE = "??"


BinaryOperator = Arithmetic | Comparison | ShortCircuit
