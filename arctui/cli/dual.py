"""`dual`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import (
    TARGET,
    engine_options,
    full_option,
    html_option,
    output_options,
    save_option,
    valgrind_option,
)
from arctui.cli.output import Output
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.dual.runner import DualRequest
    from arctui.engines.protocol import Options
    from arctui.report.documents.dual import DualDocument
    from arctui.report.html.page import Page


@click.command()
@click.argument("file", type=TARGET)
@click.argument("arguments", nargs=-1, metavar="[-- ARGUMENTS...]")
@click.option("--sweep", "sweeping", is_flag=True, help="Also try each ORI_DISABLE_* switch and optimisation level.")
@click.option("--keep-temp", is_flag=True, help="Keep the binary, the dumps and the outputs in a temporary folder.")
@click.option("-v", "--verbose", is_flag=True, help="Set ORI_LOG=debug for both runs, and print everything.")
@click.option("--brief", is_flag=True, help="Leave the raw ARC IR and LLVM IR out of the text and the JSON.")
@save_option
@full_option
@valgrind_option
@engine_options
@html_option
@output_options
def dual(
    file: Path,
    arguments: tuple[str, ...],
    sweeping: bool,
    keep_temp: bool,
    verbose: bool,
    brief: bool,
    save: Path | None,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Run the interpreter and the compiled program, compare them, and find the cause of a difference.

    FILE is an .ori source, a recording made with --save, or an LLVM dump to look at.
    """
    from arctui.dual.recording import RECORDING
    from arctui.dual.runner import DualRequest, require_back_ends
    from arctui.targets.target import Target

    target = Target(file, options)
    as_text = tuple(argument.encode(errors="replace").decode() for argument in arguments)
    request = DualRequest(target, as_text, verbose, keep_temp, sweeping, brief=brief)
    if target.is_source and file.exists():
        require_back_ends(target)
    if save:
        RECORDING.guard(save)
    if not output.opens_app:
        return output.repeat(lambda: _print(request, save, output), target.inputs)
    from arctui.tui.replay import ReplayScreen

    screen = ReplayScreen(request, watch=output.watch, save=save)
    output.open(lambda: screen, target.config)
    run = screen.session.run
    return run.exit_code if run and run.results.verdict else ExitCode.UNVERIFIED


def _print(request: "DualRequest", save: Path | None, output: Output) -> ExitCode:
    from arctui.dual.recording import save_recording
    from arctui.dual.runner import complete_trace, run_dual
    from arctui.dual.sweep import require_switches, sweep
    from arctui.report.dual import dual_report

    job = output.job()
    if request.sweep:
        require_switches(request.target)
    run = run_dual(request, job)
    trials = sweep(request, run, job) if request.sweep else []
    if save or output.html:
        complete_trace(run, request, job)
    if save:
        save_recording(save, run)

    def page() -> "Page":
        from arctui.report.html.dual import dual_page

        return dual_page(run, trials, request.command, request.target.config, job)

    def document() -> "DualDocument":
        from arctui.report.documents.dual import dual_document

        return dual_document(run, trials, request, job)

    output.emit(
        request.target.config,
        text=lambda: dual_report(run, trials, request.verbose, with_ir=not request.brief),
        json=document,
        page=page,
        command=lambda: request.command,
    )
    return run.exit_code
