"""Source text to the typed core tree, and on to lowered IR."""

from arctui.ir.model import Function
from arctui.ori.builtin.check.program import CoreProgram, check_module
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.lower.expressions import lower_program
from arctui.ori.builtin.stack import with_deep_stack
from arctui.ori.builtin.syntax.declarations import parse_module
from arctui.support.job import Job

MAX_SOURCE = 2 * 2**20


def check_source(source: str, job: Job) -> CoreProgram:
    if len(source) > MAX_SOURCE:
        raise CompileError(
            "the source is larger than the built-in engine's limit of 2 MiB", (1, 1, 1), unsupported=True
        )
    return with_deep_stack(lambda: check_module(parse_module(source), job))


def lower(program: CoreProgram) -> list[Function]:
    return with_deep_stack(lambda: lower_program(program))
