"""`dual`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import TARGET, engine_options, full_option, html_option, output_options, save_option
from arctui.cli.output import Output

if TYPE_CHECKING:
    from arctui.engines.protocol import Options
    from arctui.report.html.page import Page


@click.command()
@click.argument("file", type=TARGET)
@click.argument("arguments", nargs=-1, metavar="[-- ARGUMENTS...]")
@click.option("--sweep", "sweeping", is_flag=True, help="Also try each ORI_DISABLE_* switch on its own.")
@click.option("--keep-temp", is_flag=True, help="Keep the binary, the dumps and the outputs in a temporary folder.")
@click.option("-v", "--verbose", is_flag=True, help="Set ORI_LOG=debug for both runs, and print everything.")
@save_option
@full_option
@engine_options
@html_option
@output_options
def dual(
    file: Path,
    arguments: tuple[str, ...],
    sweeping: bool,
    keep_temp: bool,
    verbose: bool,
    save: Path | None,
    options: "Options",
    output: Output,
) -> int:
    """Run the interpreter and the compiled program, compare them, and find the cause of a difference.

    FILE is an .ori source, a recording made with --save, or an LLVM dump to look at.
    """
    from arctui.dual.model import EXIT_CODES, RECORDING, save_recording
    from arctui.dual.runner import DualRequest, complete_trace, run_dual
    from arctui.ori.recorded.engine import cannot_compile
    from arctui.targets.target import Target

    target = Target(file, options)
    request = DualRequest(
        target, tuple(text.encode(errors="replace").decode() for text in arguments), verbose, keep_temp, sweeping
    )
    if target.is_source and file.exists() and target.engine.origin.engine == "recorded":
        raise cannot_compile()
    if save:
        RECORDING.guard(save)
    if output.opens_app:
        from arctui.tui.replay import ReplayScreen

        screen = ReplayScreen(request, watch=output.watch, save=save)
        output.open(lambda: screen, target.config)
        run = screen.session.run
        return EXIT_CODES.get(run.results.verdict if run else "", 3)

    def once() -> int:
        from arctui.dual.sweep import find_switches, sweep
        from arctui.report.dual import dual_json, dual_report

        job = output.job()
        if sweeping:
            find_switches(target)
        run = run_dual(request, job)
        trials = sweep(request, run, job) if sweeping else []
        if save or output.html:
            complete_trace(run, request, job)
        if save:
            save_recording(save, run)

        def page() -> "Page":
            from arctui.report.html.pages import dual_page

            return dual_page(run, trials, request.command, target.config, job)

        output.emit(
            target.config,
            text=lambda: dual_report(run, trials, verbose),
            json=lambda: dual_json(run, trials),
            page=page,
            command=lambda: request.command,
        )
        return EXIT_CODES[run.results.verdict]

    return output.repeat(once, target.inputs)
