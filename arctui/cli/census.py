"""`census`."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from arctui.cli.options import (
    TARGET,
    engine_options,
    html_option,
    output_options,
    parse_shard,
    save_option,
    valgrind_option,
)
from arctui.cli.output import Output
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.census.model import Census
    from arctui.census.request import CensusRequest
    from arctui.engines.protocol import Options
    from arctui.report.documents.census import CensusDocument
    from arctui.report.html.page import Page


class _Writes(NamedTuple):
    record: bool
    adopt: tuple[str, ...]
    generation: int | None

    @property
    def any(self) -> bool:
        return self.record or bool(self.adopt)


@click.command()
@click.argument("folder", type=TARGET, metavar="DIR")
@click.option("--record", is_flag=True, help="Write the baseline, the cases and any adopted ledger to DIR/census.")
@click.option("--check", is_flag=True, help="Fail on any difference from what is recorded, in either direction.")
@click.option(
    "--adopt", multiple=True, type=click.Choice(["constructs", "lines", "provenance"]), help="Start enforcing this."
)
@click.option(
    "--generation", type=click.IntRange(0, 10**6), metavar="N", help="For --adopt provenance: that of undeclared files."
)
@click.option("--against", type=TARGET, metavar="OLD", help="Say whether this is progress over a recorded census.")
@click.option("-k", "--filter", "name_filter", default="", metavar="TEXT", help="Only files with this in their path.")
@click.option("--shard", callback=parse_shard, metavar="I/N", help="Run one part of the corpus; keep it with --save.")
@click.option("--merge", multiple=True, type=TARGET, metavar="FILE", help="Use these saved shards instead of running.")
@save_option
@valgrind_option
@engine_options
@html_option
@output_options
def census(
    folder: Path,
    record: bool,
    check: bool,
    adopt: tuple[str, ...],
    generation: int | None,
    against: Path | None,
    name_filter: str,
    shard: tuple[int, int] | None,
    merge: tuple[Path, ...],
    save: Path | None,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Sort every program of a corpus into a bucket, and measure what a green run does not prove.

    DIR is a corpus to run, or a recorded census to open.
    """
    from arctui.census.request import CensusRequest
    from arctui.engines.compiler import Ability
    from arctui.targets.target import Target

    if not folder.is_dir():
        Target(folder, options).refuse_if_never_run(Ability.CENSUS)
        raise ArctuiError(f"{folder} is not a folder")
    request = CensusRequest(Target(folder, options), name_filter, shard, merge, against, check)
    writes = _Writes(record, adopt, generation)
    _refuse_conflicts(request, writes)
    if output.opens_app and not (writes.any or check or save):
        from arctui.tui.census import CensusScreen

        screen = CensusScreen(request, watch=output.watch)
        output.open(lambda: screen, request.target.config)
        return screen.session.exit_code()
    return output.repeat(lambda: _run(request, writes, save, output), request.target.inputs)


def _refuse_conflicts(request: "CensusRequest", writes: _Writes) -> None:
    if request.check and writes.any:
        raise click.UsageError("--check changes nothing; use it without --record and --adopt")
    needs_whole_run = writes.any or request.check
    if needs_whole_run and (request.name_filter or request.shard):
        raise ArctuiError("--record, --adopt and --check need the whole corpus; drop the filter, or --merge the shards")
    if needs_whole_run and request.recording:
        raise ArctuiError(
            f"{request.recording} is a recording, which is read-only; name the corpus, with an engine that can run it"
        )
    options = request.target.options
    if (options.plant or options.env or options.build_flags or options.valgrind) and request.recording:
        raise ArctuiError(
            f"{request.recording} is a recording, so nothing is built or run; "
            "--plant, --env, --valgrind and build flags need the corpus, with an engine that can run it"
        )
    if ("provenance" in writes.adopt) != (writes.generation is not None):
        raise click.UsageError("--adopt provenance and --generation N go together; 1 or more for what a model wrote")


def _run(request: "CensusRequest", writes: _Writes, save: Path | None, output: Output) -> ExitCode:
    from arctui.census.request import load_older
    from arctui.census.shards import SHARD, save_shard
    from arctui.report.census import census_report

    job = output.job()
    older = load_older(request.against, job) if request.against else None
    if save:
        SHARD.guard(save)
    result = request.census(job)
    if save:
        save_shard(save, result)
    if writes.any:
        _write(request, result, writes)
    standing = request.standing(result, older)
    problems = standing.problems(checking=request.check)

    def page() -> "Page":
        from arctui.report.html.census import census_page

        return census_page(standing, problems, f"census {request.target.path}", request.command)

    def document() -> "CensusDocument":
        from arctui.report.documents.census import census_document

        return census_document(standing, problems)

    output.emit(
        request.target.config,
        text=lambda: census_report(standing, problems),
        json=document,
        page=page,
        command=lambda: request.command,
    )
    return standing.exit_code(checking=request.check)


def _write(request: "CensusRequest", result: "Census", writes: _Writes) -> None:
    from arctui.census import ledgers, provenance, store

    if result.unread:
        raise ArctuiError("\n".join(["only a whole run can be recorded, and these were not read:", *result.unread]))
    if not result.cases:
        return
    folder = request.folder
    if writes.record:
        store.write_census(folder, result)
    gaps = ledgers.gaps(result, request.constructs(result))
    for name in ledgers.LedgerName:
        if writes.record or name in writes.adopt:
            ledgers.record_ledger(folder, name, gaps, adopt=name in writes.adopt)
    if writes.generation is not None:
        provenance.declare(folder, {case.document for case in result.cases}, writes.generation)
