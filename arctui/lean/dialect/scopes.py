"""Which variable a name means."""

from arctui.lean.dialect.notation import ERASED, ERASED_NAME, Syntax, without_number

FIRST_BLOCK = 10**9
"""Blocks are numbered from here, except the join points that have a number of their own."""
_DIGITS = 9


class Unnamed(Exception):
    """The word is no variable or join point of its syntax."""


class NumberedScope:
    """In the older syntax a name is its number, so a line means the same wherever it is."""

    syntax = Syntax.IR

    def is_local(self, word: str) -> bool:
        return word.startswith("x_") and word[2:].isdecimal()

    def use(self, word: str) -> int:
        return ERASED if word == ERASED_NAME else _number(word, "x_")

    def define(self, word: str) -> int:
        return _number(word, "x_")

    def join_point(self, word: str) -> int:
        return _number(word, "block_")


def _number(word: str, prefix: str) -> int:
    digits = word.removeprefix(prefix)
    if digits == word or not digits.isdecimal() or len(digits) > _DIGITS or digits[0] == "0":
        raise Unnamed(word)
    return int(digits)


class NamedScope:
    """In LCNF a name may be bound twice, and the text does not show which is meant. The inner one is taken."""

    syntax = Syntax.LCNF

    def __init__(self) -> None:
        self.names = [ERASED_NAME]
        """By variable."""
        self.unclear: list[str] = []
        """The names that were used while they could mean either of two variables."""
        self._meanings: dict[str, list[int]] = {ERASED_NAME: [ERASED]}
        self._bound: list[str] = []
        self._unbound: dict[str, int] = {}
        self._join_points: dict[str, int] = {}

    @property
    def mark(self) -> int:
        return len(self._bound)

    def leave(self, mark: int) -> None:
        """Forget all that was defined since then."""
        while len(self._bound) > mark:
            self._meanings[self._bound.pop()].pop()

    def is_local(self, word: str) -> bool:
        return word != ERASED_NAME and bool(self._meanings.get(word))

    def use(self, word: str) -> int:
        meanings = self._meanings.get(word)
        if not meanings:
            if word not in self._unbound:
                self._unbound[word] = self._new(word)
            return self._unbound[word]
        if len(meanings) > 1:
            self.unclear.append(word)
        return meanings[-1]

    def define(self, word: str) -> int:
        var = self._new(word)
        self._meanings.setdefault(word, []).append(var)
        self._bound.append(word)
        return var

    def _new(self, word: str) -> int:
        self.names.append(without_number(word))
        return len(self.names) - 1

    def join_point(self, word: str) -> int:
        return self._join_points.setdefault(word, len(self._join_points) + 1)
