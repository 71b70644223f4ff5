"""`step`, `diff` and `demo`."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import (
    TARGET,
    at_option,
    engine_options,
    full_option,
    function_option,
    history_option,
    html_option,
    output_options,
    save_option,
)
from arctui.cli.output import Output
from arctui.support.collector import collector_paused
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode
from arctui.support.files import STDIN

if TYPE_CHECKING:
    from arctui.captures.comparison import Comparison
    from arctui.engines.protocol import Options
    from arctui.report.documents.base import Document
    from arctui.report.html.page import Page
    from arctui.targets.request import Request


@click.command()
@click.argument("target", type=TARGET)
@function_option
@at_option
@full_option
@history_option
@save_option
@engine_options
@html_option
@output_options
def step(
    target: Path,
    function: str | None,
    at: str | None,
    history: bool,
    save: Path | None,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Walk a program's checkpoints side by side.

    TARGET is an .ori source, an .arc file, a compiler log, a saved capture, a folder of these, or - for stdin.
    """
    from arctui.targets.request import Request
    from arctui.targets.target import Target

    subject = Target(target, options)
    if not history:
        return _show(Request(subject), function, at, save, output)
    from arctui.history.request import HistoryRequest, require_history

    if save:
        raise click.UsageError("--save cannot keep a --history; share it with --html")
    require_history(subject)
    return _show(HistoryRequest(subject), function, at, None, output)


@click.command()
@click.argument("paths", type=TARGET, nargs=-1, required=True, metavar="A [B]")
@function_option
@at_option
@full_option
@engine_options
@html_option
@output_options
def diff(
    paths: tuple[Path, ...],
    function: str | None,
    at: str | None,
    binaries: tuple[str, ...],
    options: "Options",
    output: Output,
) -> ExitCode:
    """Compare two targets, or one source under two builds.

    Renumbering and block order count for nothing. With --ori twice, A gets the first compiler and B the
    second. --env and --plant apply to B alone. It also works as GIT_EXTERNAL_DIFF and under `git difftool -x`.
    """
    from arctui.engines.compiler import Ability
    from arctui.targets.request import Request
    from arctui.targets.target import Target

    if len(paths) > 2:
        from arctui.cli.git import is_git_call, show_for_git

        if is_git_call(paths):
            return show_for_git(paths, output)
        raise click.UsageError("give two targets, not more")
    a = paths[0]
    b = paths[1] if len(paths) == 2 else None
    two_builds = len(binaries) == 2 or bool(options.env or options.full or options.plant)
    if b is None and not two_builds and "GIT_DIFF_PATH_TOTAL" in os.environ:
        from arctui.cli.git import show_unmerged

        return show_unmerged(a, output)
    if len(binaries) > 2 or (b is None and not two_builds):
        raise click.UsageError("give two targets, or one source with --ori twice or with --env NAME=VALUE")
    if a == STDIN and b in (None, STDIN):
        raise click.UsageError("only one side can be read from stdin")
    # `git difftool -x` hands over temporary copies, and names the real file in BASE.
    copy_of = Path(os.environ["BASE"]) if "GIT_DIFFTOOL_EXTCMD" in os.environ and "BASE" in os.environ else None
    new = Target(b or a, options, copy_of)
    old = Target(a, options, copy_of).with_options(env={}, plant=None, ori=binaries[0] if binaries else None)
    if b is None and not (new.compiles and new.engine.origin.traits.compiles):
        raise ArctuiError(f"{a}: {new.compiler.refusal(Ability.COMPILE_TWICE)}")
    return _show(Request(new, old), function, at, None, output)


@click.command()
@html_option
@output_options
def demo(output: Output) -> ExitCode:
    """Open the stepper on a bundled sample."""
    from arctui.engines.protocol import Options
    from arctui.targets.offers import TOUR_ENGINE, tour
    from arctui.targets.request import Request
    from arctui.targets.target import Target

    return _show(Request(Target(tour().path, Options(TOUR_ENGINE))), None, None, None, output)


def _show(request: "Request", function: str | None, at: str | None, save: Path | None, output: Output) -> ExitCode:
    if output.watch and any(target.path == STDIN for target in request.targets):
        raise click.UsageError("--watch needs a file; stdin cannot be read twice")
    if not output.opens_app:
        if not output.watch and not any(target.compiles for target in request.targets):
            # What is read from a file is kept until the end, so looking for garbage would only cost time.
            click.get_current_context().with_resource(collector_paused())
        return output.repeat(
            lambda: _print(request, _load(request, save, output), function, at, output), request.inputs
        )
    from arctui.history.model import checkpoint_named

    loaded = None
    if save or not (request.is_slow or output.watch):
        loaded = _load(request, save, output)
        at = checkpoint_named(loaded.capture, at)
        # A name that is not there should be a plain error, before the app has opened.
        loaded.require(function, at)
    from arctui.tui.stepper import Stepper

    output.open(
        lambda: Stepper(request, loaded, function=function, phase=at, watch=output.watch), request.target.config
    )
    return ExitCode.CLEAN


def _load(request: "Request", save: Path | None, output: Output) -> "Comparison":
    if save:
        from arctui.captures.saved import CAPTURE, freeze

        CAPTURE.guard(save)
    comparison = request.load(output.job())
    if not len(comparison):
        raise ArctuiError("there is no IR to show")
    if save:
        CAPTURE.save(save, freeze(comparison.capture))
    return comparison


def _print(
    request: "Request", comparison: "Comparison", function: str | None, at: str | None, output: Output
) -> ExitCode:
    from arctui.history.model import checkpoint_named
    from arctui.report import text_steps

    config = request.target.config
    at = checkpoint_named(comparison.capture, at)
    chosen = comparison.choose(function, at)
    command = partial(request.command, function, at)

    def page() -> "Page":
        from arctui.report.html.pages import comparison_page

        return comparison_page(comparison, chosen, command(), config, output.job(), at)

    def document() -> "Document":
        from arctui.report.documents.steps import diff_document, step_document

        return diff_document(comparison, chosen) if request.other else step_document(comparison, chosen, at)

    if not request.other:
        text = partial(text_steps.step_report, comparison, chosen, at, output.colour)
        output.emit(config, text=text, json=document, page=page, command=command)
        return ExitCode.CLEAN
    if at:
        comparison.keep_only(at)
    text = partial(text_steps.diff_report, comparison, chosen, output.colour)
    output.emit(config, text=text, json=document, page=page, command=command)
    if comparison.differs(chosen):
        return ExitCode.FAULT
    return ExitCode.UNVERIFIED if comparison.gaps(chosen) else ExitCode.CLEAN
