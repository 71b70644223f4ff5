"""`diff` as git's external diff program."""

import re
from collections.abc import Sequence
from pathlib import Path

from arctui.captures.comparison import Comparison
from arctui.cli.output import Output
from arctui.engines.protocol import Options
from arctui.report.documents.steps import DiffDocument, TextDiffDocument, UnmergedDocument, diff_document
from arctui.report.snapshots import text_diff
from arctui.report.styled import Line, line, paragraph
from arctui.report.text_steps import function_diffs
from arctui.support.config import Config
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode
from arctui.support.files import read_bytes
from arctui.targets.registry import ir_suffixes
from arctui.targets.request import Request
from arctui.targets.settings import load_config
from arctui.targets.target import Target

_MODE = re.compile(r"[0-7]{6}|\.")


def is_git_call(arguments: Sequence[Path]) -> bool:
    """git passes a path, then a file, hash and mode for each side. A rename adds the new path and a description."""
    return len(arguments) in (7, 9) and all(_MODE.fullmatch(str(arguments[at])) for at in (3, 6))


def show_for_git(arguments: Sequence[Path], output: Output) -> ExitCode:
    """git stops at any exit code but 0. It hands over every kind of file, so whatever is not IR gets a text diff."""
    name = arguments[0]
    old = arguments[1]
    new = arguments[4]
    new_name = arguments[7] if len(arguments) == 9 else name
    title = f"diff {name}" if new_name == name else f"diff {name} → {new_name}"
    lines = [line((title, "strong"))]
    comparison = None
    try:
        comparison = _compare_ir(old, new, output) if new_name.suffix in (*ir_suffixes(), ".log") else None
    except ArctuiError as error:
        lines += paragraph(str(error), "unverified")
    document: DiffDocument | TextDiffDocument
    if comparison is not None:
        chosen = comparison.choose(None)
        lines += function_diffs(comparison, chosen, output.colour)
        document = diff_document(comparison, chosen)
        document.path = str(name)
    else:
        lines += _compare_text(old, new, f"a/{name}", f"b/{new_name}")
        document = TextDiffDocument(str(name), [entry.text for entry in lines])
    output.emit(load_config(name), text=lambda: [*lines, line()], json=lambda: document)
    return ExitCode.CLEAN


def show_unmerged(path: Path, output: Output) -> ExitCode:
    """git names only the path of a file that is not merged yet."""
    output.emit(Config(), text=lambda: [line(f"{path}: unmerged")], json=lambda: UnmergedDocument(str(path), True))
    return ExitCode.CLEAN


def _compare_ir(old: Path, new: Path, output: Output) -> Comparison:
    comparison = Request(Target(new, Options()), Target(old, Options())).load(output.job())
    if gaps := comparison.gaps(comparison.choose(None)):
        raise ArctuiError("\n".join(gaps))
    return comparison


def _compare_text(old: Path, new: Path, old_name: str, new_name: str) -> list[Line]:
    try:
        before = read_bytes(old)
        after = read_bytes(new)
    except ArctuiError as error:
        return paragraph(str(error), "unverified")
    if b"\0" in before or b"\0" in after:
        return [line("The binary files differ." if before != after else "The contents are the same.")]
    return text_diff(before, after, old_name, new_name)
