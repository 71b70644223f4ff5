"""`run`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import TARGET, engine_options, full_option, html_option, output_options
from arctui.cli.output import Output
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.blame.execution import Execution, RunRequest
    from arctui.captures.model import Capture
    from arctui.engines.protocol import Options
    from arctui.report.documents.run import RunDocument
    from arctui.report.html.page import Page
    from arctui.report.styled import Line


@click.command()
@click.argument("target", type=TARGET)
@click.option("--function", default="main", metavar="NAME", help="Run this function instead of @main.")
@click.option("--arg", "arguments", multiple=True, metavar="LITERAL", help='An argument, such as 3, "text" or [1, 2].')
@click.option("--at", metavar="PHASE", help="Run the IR of this checkpoint instead of the last.")
@click.option("--max-steps", type=click.IntRange(1), metavar="N", help="Stop after this many instructions.")
@click.option(
    "--unwind",
    "unwinds",
    multiple=True,
    metavar="FUNCTION:bbN[:TURN]",
    help="Make the Invoke that ends this block panic.",
)
@click.option("--object", "subject", type=click.IntRange(0), metavar="N", help="Tell the life of heap object #N.")
@click.option("--debug", is_flag=True, help="Open the run in the debugger.")
@full_option
@engine_options
@html_option
@output_options
def run(
    target: Path,
    function: str,
    arguments: tuple[str, ...],
    at: str | None,
    max_steps: int | None,
    unwinds: tuple[str, ...],
    subject: int | None,
    debug: bool,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Execute IR on a checked heap, and stop at the first memory fault."""
    from arctui.blame.execution import RunRequest, prepare, program_with
    from arctui.engines.compiler import Ability
    from arctui.targets.registry import require_runnable
    from arctui.targets.target import Target

    request = RunRequest(Target(target, options), function.lstrip("@"), at, arguments, max_steps, unwinds, subject)
    config = request.target.config

    def once() -> ExitCode:
        request.target.refuse_if_never_run(Ability.RUN)
        capture = request.target.capture(output.job())
        for program in capture.programs:
            require_runnable(program.dialect)
        execution = prepare(capture, program_with(capture, request.entry), request.entry, at, config.builtins)
        execution.force_unwinds(unwinds)
        if not (debug and output.opens_app):
            return _print(request, capture, execution, output)
        from arctui.machine.arguments import parse_arguments
        from arctui.tui.debugger import Debugger

        # An argument that cannot be read should be a plain error, before the app has opened.
        parse_arguments(execution.function, arguments)
        output.open(lambda: Debugger(request, capture.origin, execution), config)
        return ExitCode.CLEAN

    return once() if debug else output.repeat(once, request.target.inputs)


def _print(request: "RunRequest", capture: "Capture", execution: "Execution", output: Output) -> ExitCode:
    from arctui.blame.aftermath import Biographer, unreleased_by
    from arctui.captures.model import Capture
    from arctui.machine.machine import MAX_STEPS
    from arctui.report.notices import notices
    from arctui.report.runs import life_report, run_report, unwind_lines

    job = output.job()
    max_steps = request.max_steps or MAX_STEPS
    memory_mib = request.target.options.memory_mib
    biographer = None if request.subject is None else Biographer(request.subject)
    machine, outcome = execution.run(
        request.arguments, job, max_steps=max_steps, memory_mib=memory_mib, biographer=biographer
    )
    life = None if biographer is None else biographer.biography()
    if request.subject is not None and not life:
        numbering = "they are numbered from 0, as they are made"
        raise ArctuiError(f"--object: this run makes no object #{request.subject}; {numbering}")
    if not life and outcome.culprit is not None and (output.as_json or output.html):
        life = execution.life_of(outcome.culprit, request.arguments, job, max_steps, memory_mib)

    def text() -> "Iterator[Line]":
        yield from notices(Capture(capture.origin, [], capture.problems))
        yield from run_report(execution, outcome, capture.origin.label)
        if machine.unwound:
            yield from unwind_lines(execution, machine.unwound, unreleased_by(machine, outcome))
        if life:
            yield from life_report(execution, life)

    def document() -> "RunDocument":
        from arctui.report.documents.run import run_document

        return run_document(capture, execution, machine, outcome, life)

    def page() -> "Page":
        from arctui.captures.comparison import Comparison
        from arctui.report.html.page import Section
        from arctui.report.html.pages import run_page

        traced, _ = execution.run(request.arguments, job, max_steps=max_steps, tracing=True, memory_mib=memory_mib)
        assert traced.heap.history is not None
        comparison = Comparison(Capture(capture.origin, [execution.program]))
        config = request.target.config
        made = run_page(comparison, execution, outcome, traced.heap.history, request.command(), config, job)
        if life:
            made.sections.insert(1, Section("Life", life_report(execution, life)))
        return made

    output.emit(request.target.config, text=text, json=document, page=page, command=request.command)
    ending = outcome.outcome
    if ending.is_memory_fault:
        return ExitCode.FAULT
    return ExitCode.CLEAN if ending.is_normal and not capture.problems and not machine.missed else ExitCode.UNVERIFIED
