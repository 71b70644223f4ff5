"""`check`."""

from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, assert_never

import click

from arctui.cli.modules import judge_modules_of, module_option, modules_command, project_of
from arctui.cli.options import (
    DESTINATION,
    TARGET,
    at_option,
    engine_options,
    full_option,
    function_option,
    history_option,
    html_option,
    output_options,
)
from arctui.cli.output import Output
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode
from arctui.support.files import STDIN

if TYPE_CHECKING:
    from arctui.analysis.findings import Verdict
    from arctui.blame.judge import Judgement
    from arctui.blame.repaired_file import RepairedFile
    from arctui.engines.protocol import Options
    from arctui.report.documents.check import CheckDocument
    from arctui.report.documents.finding_writer import Reopen
    from arctui.report.html.page import Page
    from arctui.support.shell import ShellCommand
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


class _Check(NamedTuple):
    """What was asked for."""

    targets: "list[Target]"
    function: str | None
    at: str | None
    hints: bool
    out: Path | None
    sarif: Path | None
    output: Output
    modules: tuple[str, ...] = ()

    def guard(self) -> None:
        """Stop before any work is done, if a file may not be written."""
        if self.out:
            from arctui.blame.repaired_file import guard

            if len(self.targets) > 1:
                raise ArctuiError("--repair writes one file, so it takes one target")
            guard(self.out, self.targets[0], self.output.html)
        if self.sarif:
            from arctui.report import sarif

            others = [path.resolve() for path in (self.out, self.output.html) if path]
            if self.sarif == STDIN or self.sarif.resolve() in others:
                raise ArctuiError(f"--sarif needs a file of its own, and {self.sarif} is not one")
            sarif.guard(self.sarif)

    def inputs(self) -> list[Path]:
        return [path for target in self.targets for path in target.inputs()]

    def opening(self) -> "ShellCommand":
        from arctui.targets.command import command_for

        return command_for("check", self.targets)

    def reopener(self, target: "Target") -> "Reopen":
        from arctui.report.documents.reopening import Reopener

        return Reopener(target)

    def command(self) -> str:
        words = self.opening()
        words.option("--function", self.function)
        words.option("--at", self.at)
        words.flag("--hints", self.hints)
        words.option("--repair", self.out)
        return str(words)

    def judge(self, target: "Target") -> "Judgement":
        from arctui.blame.judge import Judgement

        job = self.output.job()
        capture = target.capture(job)
        if self.function or self.at:
            from arctui.captures.comparison import Comparison

            Comparison(capture).require(self.function, self.at)
        if not capture.functions:
            raise ArctuiError(f"{target.path}: there is no IR to check")
        only = [self.function.lstrip("@")] if self.function else None
        return Judgement(capture, target.config.builtins, job, self.at, only)

    def repair(self, judgements: "list[Judgement]") -> "RepairedFile | None":
        """Give the faults their repairs, and write `out`."""
        if not self.out and not any(each.finding.is_fault for judgement in judgements for each in judgement.blamed):
            return None
        from arctui.blame.repairs import Mender

        menders = [Mender(target.config.builtins, self.output.job()) for target in self.targets]
        for mender, judgement in zip(menders, judgements, strict=True):
            mender.explain(judgement)
        if not self.out:
            return None
        from arctui.blame.repaired_file import write_repaired

        return write_repaired(self.out, self.targets[0], judgements[0], menders[0])

    def run(self) -> ExitCode:
        from arctui.analysis.findings import worst
        from arctui.support.collector import collector_paused

        with collector_paused():
            judgements = list(map(self.judge, self.targets))
        self.report(judgements, self.repair(judgements))
        broken = any(program.failed for judgement in judgements for program in judgement.capture.programs)
        return _exit_code(worst(judgement.verdict for judgement in judgements), broken)

    def report(self, judgements: "list[Judgement]", repaired: "RepairedFile | None") -> None:
        from arctui.report.findings import check_report

        config = self.targets[0].config

        def page() -> "Page":
            from arctui.report.html.pages import check_page

            return check_page(judgements, self.command(), self.hints)

        @cache
        def document() -> "CheckDocument":
            from arctui.report.documents.check import check_document

            return check_document(judgements, list(map(self.reopener, self.targets)), repaired)

        if self.sarif:
            from arctui.report.sarif import write_sarif

            write_sarif(self.sarif, document(), self.command(), hints=self.hints)
        self.output.emit(
            config,
            text=lambda: chain(*(check_report(judgement, self.hints) for judgement in judgements)),
            json=document,
            page=page,
            command=self.command,
        )
        if repaired and not self.output.as_json:
            from arctui.report.repaired_file import repaired_file_lines

            self.output.print(repaired_file_lines(repaired), config)


class _HistoryCheck(_Check):
    def guard(self) -> None:
        from arctui.history.request import require_history

        if self.out or self.sarif:
            raise click.UsageError("--repair and --sarif are for the files as they are now; drop --history")
        for target in self.targets:
            require_history(target)

    def inputs(self) -> list[Path]:
        from arctui.history.request import HistoryRequest

        return [path for target in self.targets for path in HistoryRequest(target).inputs()]

    def opening(self) -> "ShellCommand":
        from arctui.history.request import history_command

        return history_command("check", self.targets)

    def reopener(self, target: "Target") -> "Reopen":
        from arctui.history.request import HistoryRequest

        return HistoryRequest(target).reopen

    def judge(self, target: "Target") -> "Judgement":
        from arctui.captures.comparison import Comparison
        from arctui.history.judgement import HistoryJudgement
        from arctui.history.loading import load_history

        capture = load_history(target, self.output.job(), self.at)
        Comparison(capture).require(self.function, None)
        return HistoryJudgement(capture, [self.function.lstrip("@")] if self.function else None)


class _ModuleCheck(_Check):
    """Its one target is the project's folder."""

    def opening(self) -> "ShellCommand":
        return modules_command(self.targets[0], self.modules)

    def reopener(self, target: "Target") -> "Reopen":
        return lambda module, _function, _phase: str(modules_command(target, [module.name]))

    def judge(self, target: "Target") -> "Judgement":
        return judge_modules_of(target, self.modules, self.output.job())


@click.command()
@click.argument("targets", type=TARGET, nargs=-1, metavar="TARGET...")
@module_option
@function_option
@at_option
@full_option
@history_option
@click.option("--hints", is_flag=True, help="Also list contracts that are only conservative.")
@click.option("--repair", "out", type=DESTINATION, metavar="OUT", help="Write the IR with its repairs made.")
@click.option("--sarif", type=DESTINATION, metavar="FILE", help="Also write the findings as SARIF.")
@engine_options
@html_option
@output_options
def check(
    targets: tuple[Path, ...],
    modules: tuple[str, ...],
    function: str | None,
    at: str | None,
    history: bool,
    hints: bool,
    out: Path | None,
    sarif: Path | None,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Find leaks, double frees, uses after free and broken contracts, without running anything."""
    from arctui.targets.target import Target

    kind: type[_Check] = _HistoryCheck if history else _Check
    subjects = [Target(path, options) for path in targets]
    if modules:
        kind = _ModuleCheck
        others = {"--function": function, "--at": at, "--repair": out, "--history": history, "--watch": output.watch}
        subjects = [project_of(targets, options, others=others)]
    elif not targets:
        raise click.UsageError("Missing argument 'TARGET...'.")
    request = kind(subjects, function, at, hints, out, sarif, output, modules)
    request.guard()
    return output.repeat(request.run, request.inputs)
