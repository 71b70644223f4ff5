"""Source text to the typed core tree, and on to lowered IR."""

from pathlib import Path

from arctui.captures.source_names import SourceNames, Variant
from arctui.ir.model import Function
from arctui.ori.builtin.check.program import CoreProgram, check_program
from arctui.ori.builtin.lower.expressions import lower_program
from arctui.ori.builtin.modules.linking import LinkedProgram, link
from arctui.ori.builtin.modules.loading import load_modules
from arctui.ori.builtin.sources import Sources
from arctui.ori.builtin.stack import with_deep_stack
from arctui.support.job import Job


def link_sources(sources: Sources, job: Job) -> LinkedProgram:
    """The files that the root imports are added to `sources`, even if this fails."""
    return with_deep_stack(lambda: link(sources, load_modules(sources, job)))


def check_linked(program: LinkedProgram, job: Job) -> CoreProgram:
    return with_deep_stack(lambda: check_program(program, job))


def check_sources(sources: Sources, job: Job) -> CoreProgram:
    return check_linked(link_sources(sources, job), job)


def check_source(text: str, job: Job) -> CoreProgram:
    """For a program that is in no file."""
    return check_sources(Sources(Path("<source>"), text), job)


def lower(program: CoreProgram) -> list[Function]:
    functions, _ = lower_with_names(program)
    return functions


def lower_with_names(program: CoreProgram) -> tuple[list[Function], SourceNames]:
    names = SourceNames()
    for decl in program.catalogue.program.types:
        variants = [Variant(variant.name, tuple(variant.fields)) for variant in decl.variants]
        if decl.is_sum:
            names.sums[decl.name] = variants
        else:
            names.structs[decl.name] = variants[0]
    return with_deep_stack(lambda: lower_program(program, names.variables)), names
