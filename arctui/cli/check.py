"""`check`."""

from pathlib import Path
from typing import TYPE_CHECKING, assert_never

import click

from arctui.cli.options import (
    TARGET,
    at_option,
    engine_options,
    full_option,
    function_option,
    html_option,
    output_options,
)
from arctui.cli.output import Output
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.analysis.findings import Verdict
    from arctui.engines.protocol import Options
    from arctui.report.html.page import Page


def _exit_code(verdict: "Verdict", build_failed: bool) -> ExitCode:
    from arctui.analysis.findings import Verdict

    match verdict:
        case Verdict.FAULT:
            return ExitCode.FAULT
        case Verdict.CLEAN:
            return ExitCode.FAILURE if build_failed else ExitCode.CLEAN
        case Verdict.UNVERIFIED:
            return ExitCode.FAILURE if build_failed else ExitCode.UNVERIFIED
        case _:
            assert_never(verdict)


@click.command()
@click.argument("targets", type=TARGET, nargs=-1, required=True, metavar="TARGET...")
@function_option
@at_option
@full_option
@click.option("--hints", is_flag=True, help="Also list contracts that are only conservative.")
@engine_options
@html_option
@output_options
def check(
    targets: tuple[Path, ...], function: str | None, at: str | None, hints: bool, options: "Options", output: Output
) -> ExitCode:
    """Find leaks, double frees, uses after free and broken contracts, without running anything."""
    from arctui.analysis.findings import worst
    from arctui.blame.judge import Judgement
    from arctui.captures.comparison import Comparison
    from arctui.report.findings import check_json, check_report
    from arctui.support.collector import collector_paused
    from arctui.targets.command import command_for
    from arctui.targets.target import Target

    subjects = [Target(path, options) for path in targets]

    def judge(target: Target) -> Judgement:
        job = output.job()
        capture = target.capture(job)
        Comparison(capture).require(function, at)
        if not capture.functions:
            raise ArctuiError(f"{target.path}: there is no IR to check")
        return Judgement(capture, target.config.builtins, job, at, [function.lstrip("@")] if function else None)

    def command() -> str:
        words = command_for("check", subjects)
        words.option("--function", function)
        words.option("--at", at)
        words.flag("--hints", hints)
        return str(words)

    def once() -> ExitCode:
        with collector_paused():
            judgements = list(map(judge, subjects))
        verdict = worst(judgement.verdict for judgement in judgements)

        def page() -> "Page":
            from arctui.report.html.pages import check_page

            return check_page(judgements, command(), hints)

        output.emit(
            subjects[0].config,
            text=lambda: (entry for judgement in judgements for entry in check_report(judgement, hints)),
            json=lambda: check_json(judgements, verdict),
            page=page,
            command=command,
        )
        broken = any(program.failed for judgement in judgements for program in judgement.capture.programs)
        return _exit_code(verdict, broken)

    return output.repeat(once, lambda: [path for target in subjects for path in target.inputs()])
