"""Shell commands that reproduce a request. They get shared, so they hold no private value and no home folder."""

import os
import shlex
from pathlib import Path

from arctui.support.sharing import HIDDEN, below_home, is_private
from arctui.support.text import printable


def quote(word: str) -> str:
    """What cannot be shown, such as a byte that is not UTF-8, is left for `printf` to make."""
    if printable(word) == word or word.endswith("\n"):
        return shlex.quote(word)
    characters = [chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}" for byte in os.fsencode(word)]
    return f"\"$(printf '{''.join(characters)}')\""


def quote_path(path: Path | str) -> str:
    text = str(path)
    rest = below_home(text)
    if rest is None:
        return quote(f"./{text}" if text.startswith("-") and text != "-" else text)
    return f"~/{quote(rest[1:])}" if rest[1:] else "~"


def assignment(name: str, value: str) -> str:
    """A private value is left for the reader's own environment to give."""
    if value == HIDDEN or is_private(name, value):
        return f'{name}="${name}"'
    rest = below_home(value)
    if rest is None:
        return f"{name}={quote(value)}"
    # Not every shell expands a tilde inside an argument.
    return f'{name}="$HOME"{quote(rest)}'


class ShellCommand:
    def __init__(self, verb: str, *targets: Path) -> None:
        self._variables: list[str] = []
        self._words = ["arctui", verb, *map(quote_path, targets)]

    def variable(self, name: str, value: str) -> None:
        self._variables.append(assignment(name, value))

    def flag(self, name: str, given: bool) -> None:
        if given:
            self._words.append(name)

    def option(self, name: str, value: Path | str | float | None) -> None:
        if isinstance(value, Path):
            self._words += name, quote_path(value)
        elif value is not None:
            self._words += name, quote(str(value).removesuffix(".0") if isinstance(value, float) else str(value))

    def executable_option(self, name: str, path: str) -> None:
        """A bare name would be looked for on PATH."""
        self._words += name, quote_path(path if "/" in path else f"./{path}")

    def assignment_option(self, option: str, name: str, value: str) -> None:
        self._words += option, assignment(name, value)

    def program_arguments(self, arguments: tuple[str, ...]) -> None:
        if arguments:
            self._words += "--", *map(quote, arguments)

    def __str__(self) -> str:
        return " ".join(self._variables + self._words)
