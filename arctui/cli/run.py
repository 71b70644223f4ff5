"""`run`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import TARGET, engine_options, full_option, output_options
from arctui.cli.output import Output
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.engines.protocol import Options


@click.command()
@click.argument("target", type=TARGET)
@click.option("--function", default="main", metavar="NAME", help="Run this function instead of @main.")
@click.option("--arg", "arguments", multiple=True, metavar="LITERAL", help='An argument, such as 3, "text" or [1, 2].')
@click.option("--at", metavar="PHASE", help="Run the IR of this checkpoint instead of the last.")
@click.option("--max-steps", type=click.IntRange(1), metavar="N", help="Stop after this many instructions.")
@click.option("--debug", is_flag=True, help="Open the run in the debugger.")
@full_option
@engine_options
@output_options
def run(
    target: Path,
    function: str,
    arguments: tuple[str, ...],
    at: str | None,
    max_steps: int | None,
    debug: bool,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Execute IR on a checked heap, and stop at the first memory fault."""
    from arctui.blame.execution import RunRequest, prepare, program_with
    from arctui.captures.model import Capture
    from arctui.machine.machine import MAX_STEPS
    from arctui.report.notices import notices
    from arctui.report.origin import origin_json
    from arctui.report.runs import run_json, run_report
    from arctui.targets.target import Target

    subject = Target(target, options)
    entry = function.lstrip("@")
    request = RunRequest(subject, entry, at, arguments, max_steps)

    def once() -> ExitCode:
        job = output.job()
        capture = subject.capture(job)
        execution = prepare(capture, program_with(capture, entry), entry, at, subject.config.builtins)
        if debug and output.opens_app:
            from arctui.machine.arguments import parse_arguments
            from arctui.tui.debugger import Debugger

            # An argument that cannot be read should be a plain error, before the app has opened.
            parse_arguments(execution.function, arguments)
            output.open(lambda: Debugger(request, capture.origin, execution), subject.config)
            return ExitCode.CLEAN
        _, outcome = execution.run(arguments, job, max_steps=max_steps or MAX_STEPS, memory_mib=options.memory_mib)
        output.emit(
            subject.config,
            text=lambda: [
                *notices(Capture(capture.origin, [], capture.problems)),
                *run_report(execution, outcome, capture.origin.label),
            ],
            json=lambda: {
                **run_json(execution, outcome),
                "problems": capture.problems,
                "origin": origin_json(capture.origin),
            },
            command=request.command,
        )
        ending = outcome.outcome
        if ending.is_memory_fault:
            return ExitCode.FAULT
        return ExitCode.CLEAN if ending.is_normal and not capture.problems else ExitCode.UNVERIFIED

    return once() if debug else output.repeat(once, subject.inputs)
