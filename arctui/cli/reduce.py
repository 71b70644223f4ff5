"""`reduce`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import DESTINATION, TARGET, engine_options, full_option, output_options, valgrind_option
from arctui.cli.output import Output
from arctui.support.errors import Cancelled
from arctui.support.exit_codes import ExitCode
from arctui.support.job import Job

if TYPE_CHECKING:
    from arctui.engines.protocol import Options
    from arctui.reduce.model import ReduceRequest

_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@click.command()
@click.argument("file", type=TARGET)
@click.argument("arguments", nargs=-1, metavar="[-- ARGUMENTS...]")
@click.option(
    "-o",
    "--output",
    "out",
    type=DESTINATION,
    required=True,
    metavar="OUT",
    help="Where to write the result. Name an .arc file to reduce a source's IR.",
)
@click.option("--keep", metavar="TEXT", help="Of several failures, keep the one with this in its signature.")
@click.option("--function", metavar="NAME", help="Keep a fault that the checker finds in this function.")
@click.option("--test", metavar="COMMAND", help="Keep whatever makes this shell command exit 0. {} names the file.")
@click.option("--snapshot", is_flag=True, help="Write OUT as a snapshot test, with its expectation.")
@click.option("-j", "--jobs", type=click.IntRange(1, 256), metavar="N", help="Tries at a time; all cores by default.")
@full_option
@valgrind_option
@engine_options
@output_options
def reduce(
    file: Path,
    arguments: tuple[str, ...],
    out: Path,
    keep: str | None,
    function: str | None,
    test: str | None,
    snapshot: bool,
    jobs: int | None,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Shrink a failing source, IR file or log for as long as the same failure remains.

    The failure is the one that `check` or `dual` finds. Ctrl-C writes the best so far. Exits 0 if it wrote OUT, and 3
    if FILE shows nothing to keep.
    """
    from arctui.reduce.model import ReduceRequest
    from arctui.reduce.saving import guard
    from arctui.targets.target import Target

    if test is not None and (keep or function or arguments or snapshot or not test.strip()):
        raise click.UsageError("--test takes a command, and goes with no --keep, --function, --snapshot or arguments")
    target = Target(file, options)
    is_ir = not target.is_source or out.suffix == target.compiler.signs.ir_suffix
    guard(out, target, is_ir=is_ir, as_test=snapshot)
    as_text = tuple(argument.encode(errors="replace").decode() for argument in arguments)
    request = ReduceRequest(target, keep, function, is_ir, test, as_text, jobs)
    return output.repeat(lambda: _write(request, out, snapshot, output), target.inputs)


def _write(request: "ReduceRequest", out: Path, snapshot: bool, output: Output) -> ExitCode:
    from arctui.reduce import reducer
    from arctui.reduce.model import NothingToKeep
    from arctui.reduce.saving import save
    from arctui.report.documents.reduce import reduce_document, refusal_document
    from arctui.report.reduction import reduction_lines, refusal_lines

    target = request.target
    job = output.job()
    try:
        with _cancelled_by_a_signal(job):
            reduction = reducer.reduce(request, job)
    except Cancelled:
        raise click.Abort from None
    except NothingToKeep as error:
        refusal = error
        output.emit(
            target.config,
            text=lambda: refusal_lines(refusal),
            json=lambda: refusal_document(refusal),
            command=lambda: request.command(out, snapshot=snapshot),
        )
        return ExitCode.UNVERIFIED
    save(reduction, out, target, as_test=snapshot)
    output.emit(
        target.config,
        text=lambda: reduction_lines(reduction, out),
        json=lambda: reduce_document(reduction, out),
        command=lambda: request.command(out, snapshot=snapshot),
    )
    return ExitCode.CLEAN


@contextmanager
def _cancelled_by_a_signal(job: Job) -> Iterator[None]:
    """The first lets the work end in order. A second ends it as it would any command."""
    usual = {number: signal.getsignal(number) for number in _STOPPING}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def cancel(*_: object) -> None:
        restore()
        job.cancel()

    for number, handler in usual.items():
        if handler is not signal.SIG_IGN:
            signal.signal(number, cancel)
    try:
        yield
    finally:
        restore()
