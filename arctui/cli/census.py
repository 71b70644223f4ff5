"""`census`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import TARGET, engine_options, html_option, output_options, save_option
from arctui.cli.output import Output
from arctui.support.errors import ArctuiError

if TYPE_CHECKING:
    from arctui.census.model import Census
    from arctui.engines.protocol import Options
    from arctui.report.html.page import Page


def _shard(_context: click.Context, _param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text or "")
    if text and not (found and 1 <= int(found[1]) <= int(found[2])):
        raise click.BadParameter("write it as I/N, with I from 1 to N")
    return (int(found[1]), int(found[2])) if found else None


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
@click.option("--shard", callback=_shard, metavar="I/N", help="Run one part of the corpus; keep it with --save.")
@click.option("--merge", multiple=True, type=TARGET, metavar="FILE", help="Use these saved shards instead of running.")
@save_option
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
) -> int:
    """Sort every program of a corpus into a bucket, and measure what a green run does not prove.

    DIR is a corpus to run, or a recorded census to open.
    """
    from arctui.census.request import CensusRequest, load_older
    from arctui.targets.target import Target

    if not folder.is_dir():
        raise ArctuiError(f"{folder} is not a folder")
    request, writes = (
        CensusRequest(Target(folder, options), name_filter, shard, merge, against, check),
        record or bool(adopt),
    )
    if check and writes:
        raise click.UsageError("--check changes nothing; use it without --record and --adopt")
    if (writes or check) and (name_filter or shard):
        raise ArctuiError("--record, --adopt and --check need the whole corpus; drop the filter, or --merge the shards")
    if (writes or check) and request.recording:
        raise ArctuiError(
            f"{request.recording} is a recording, which is read-only; name the corpus, with an engine that can run it"
        )
    if ("provenance" in adopt) != (generation is not None):
        raise click.UsageError("--adopt provenance and --generation N go together; 1 or more for what a model wrote")
    if output.opens_app and not (writes or check or save):
        from arctui.tui.census import CensusScreen

        screen = CensusScreen(request, watch=output.watch)
        output.open(lambda: screen, request.target.config)
        return screen.exit_code()

    def once() -> int:
        from arctui.report.census import census_json, census_report

        job = output.job()
        older = load_older(against, job) if against else None
        if save:
            from arctui.census.run import SHARD

            SHARD.guard(save)
        result = request.census(job)
        if save:
            SHARD.save(save, result.shared())
        if writes and result.unread:
            raise ArctuiError("\n".join(["only a whole run can be recorded, and these were not read:", *result.unread]))
        if writes and result.cases:
            _write(request.folder, result, record, adopt, generation)
        standing = request.standing(result, older)
        problems = standing.problems(checking=check)

        def page() -> "Page":
            from arctui.report.html.pages import census_page

            return census_page(standing, problems, f"census {folder}", request.command)

        output.emit(
            request.target.config,
            text=lambda: census_report(standing, problems),
            json=lambda: census_json(standing, problems),
            page=page,
            command=lambda: request.command,
        )
        return standing.exit_code(checking=check)

    return output.repeat(once, request.target.inputs)


def _write(folder: Path, result: "Census", record: bool, adopt: tuple[str, ...], generation: int | None) -> None:
    from arctui.census import ledgers, provenance, store

    if record:
        store.write_census(folder, result)
    gaps = ledgers.gaps(result)
    for name in ledgers.LEDGERS:
        if record or name in adopt:
            ledgers.record_ledger(folder, name, gaps, adopt=name in adopt)
    if generation is not None:
        provenance.declare(folder, {case.document for case in result.cases}, generation)
