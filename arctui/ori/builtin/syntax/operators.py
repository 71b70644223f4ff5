"""Ori's operators. The value of each is the IR's operator, or else its spelling; both print as written."""

from enum import Enum

from arctui.ir.vocabulary import Operator, UnaryOperator


class Prefix(Enum):
    NEGATE = UnaryOperator.NEGATE
    NOT = UnaryOperator.NOT
    COMPLEMENT = UnaryOperator.COMPLEMENT


class Arithmetic(Enum):
    """The result has the type of the operands."""

    ADD = Operator.ADD
    SUBTRACT = Operator.SUBTRACT
    MULTIPLY = Operator.MULTIPLY
    DIVIDE = Operator.DIVIDE
    REMAINDER = Operator.REMAINDER
    FLOOR_DIVIDE = Operator.FLOOR_DIVIDE
    POWER = Operator.POWER
    SHIFT_LEFT = Operator.SHIFT_LEFT
    SHIFT_RIGHT = Operator.SHIFT_RIGHT
    BIT_AND = Operator.BIT_AND
    BIT_OR = Operator.BIT_OR
    BIT_XOR = Operator.BIT_XOR


class Relation(Enum):
    EQUAL = Operator.EQUAL
    NOT_EQUAL = Operator.NOT_EQUAL
    LESS = Operator.LESS
    LESS_OR_EQUAL = Operator.LESS_OR_EQUAL
    GREATER = Operator.GREATER
    GREATER_OR_EQUAL = Operator.GREATER_OR_EQUAL

    @property
    def is_ordering(self) -> bool:
        return self not in (Relation.EQUAL, Relation.NOT_EQUAL)


class ShortCircuit(Enum):
    """The right operand is evaluated only if the left does not decide the result."""

    AND = "&&"
    OR = "||"
    COALESCE = "??"


BinaryOperator = Arithmetic | Relation | ShortCircuit
