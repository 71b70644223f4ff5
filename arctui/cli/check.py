"""`check`."""

from itertools import chain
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
    from arctui.blame.judge import Judgement
    from arctui.blame.repaired_file import RepairedFile
    from arctui.engines.protocol import Options
    from arctui.report.documents.check import CheckDocument
    from arctui.report.html.page import Page
    from arctui.targets.target import Target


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


def _guard(out: Path, targets: "list[Target]", output: Output) -> None:
    from arctui.blame.repaired_file import guard

    if len(targets) > 1:
        raise ArctuiError("--repair writes one file, so it takes one target")
    guard(out, targets[0], output.html)


def _repair(
    targets: "list[Target]", judgements: "list[Judgement]", out: Path | None, output: Output
) -> "RepairedFile | None":
    """Give the faults their repairs, and write `out`."""
    if not out and not any(blamed.finding.is_fault for judgement in judgements for blamed in judgement.blamed):
        return None
    from arctui.blame.repairs import Mender

    menders = [Mender(target.config.builtins, output.job()) for target in targets]
    for mender, judgement in zip(menders, judgements, strict=True):
        mender.explain(judgement)
    if not out:
        return None
    from arctui.blame.repaired_file import write_repaired

    return write_repaired(out, targets[0], judgements[0], menders[0])


@click.command()
@click.argument("targets", type=TARGET, nargs=-1, required=True, metavar="TARGET...")
@function_option
@at_option
@full_option
@click.option("--hints", is_flag=True, help="Also list contracts that are only conservative.")
@click.option(
    "--repair", "out", type=click.Path(path_type=Path), metavar="OUT", help="Write the IR with its repairs made."
)
@engine_options
@html_option
@output_options
def check(
    targets: tuple[Path, ...],
    function: str | None,
    at: str | None,
    hints: bool,
    out: Path | None,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Find leaks, double frees, uses after free and broken contracts, without running anything."""
    from arctui.analysis.findings import worst
    from arctui.blame.judge import Judgement
    from arctui.report.findings import check_report
    from arctui.support.collector import collector_paused
    from arctui.targets.command import command_for
    from arctui.targets.target import Target

    subjects = [Target(path, options) for path in targets]

    if out:
        _guard(out, subjects, output)

    def judge(target: Target) -> Judgement:
        job = output.job()
        capture = target.capture(job)
        if function or at:
            from arctui.captures.comparison import Comparison

            Comparison(capture).require(function, at)
        if not capture.functions:
            raise ArctuiError(f"{target.path}: there is no IR to check")
        return Judgement(capture, target.config.builtins, job, at, [function.lstrip("@")] if function else None)

    def command() -> str:
        words = command_for("check", subjects)
        words.option("--function", function)
        words.option("--at", at)
        words.flag("--hints", hints)
        words.option("--repair", out)
        return str(words)

    def once() -> ExitCode:
        with collector_paused():
            judgements = list(map(judge, subjects))
        verdict = worst(judgement.verdict for judgement in judgements)
        repaired = _repair(subjects, judgements, out, output)

        def page() -> "Page":
            from arctui.report.html.pages import check_page

            return check_page(judgements, command(), hints)

        def document() -> "CheckDocument":
            from arctui.report.documents.check import check_document
            from arctui.report.documents.reopening import Reopener

            return check_document(judgements, list(map(Reopener, subjects)), repaired)

        output.emit(
            subjects[0].config,
            text=lambda: chain(*(check_report(judgement, hints) for judgement in judgements)),
            json=document,
            page=page,
            command=command,
        )
        if repaired and not output.as_json:
            from arctui.report.repaired_file import repaired_file_lines

            output.print(repaired_file_lines(repaired), subjects[0].config)
        broken = any(program.failed for judgement in judgements for program in judgement.capture.programs)
        return _exit_code(verdict, broken)

    return output.repeat(once, lambda: [path for target in subjects for path in target.inputs()])
