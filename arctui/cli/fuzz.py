"""`fuzz`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import DESTINATION, engine_options, output_options, parse_shard, valgrind_option
from arctui.cli.output import Output, complain
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.engines.protocol import Options


@click.command()
@click.option("-o", "--output", "folder", required=True, type=DESTINATION, metavar="DIR", help="Where to keep the run.")
@click.option("--seed", type=int, metavar="N", help="0, or that of the run in DIR.")
@click.option(
    "--count", type=click.IntRange(0, 10**6), default=200, metavar="N", help="How many in all; 200 by default."
)
@click.option("--shard", callback=parse_shard, metavar="I/N", help="Run one part; copy the parts' folders together.")
@click.option(
    "--towards",
    type=click.Path(path_type=Path, readable=False),
    metavar="CORPUS",
    help="Aim at what this corpus's constructs ledger lists.",
)
@click.option("--no-reduce", is_flag=True, help="Only find and group. A later run without it reduces.")
@valgrind_option
@engine_options
@output_options
def fuzz(
    folder: Path,
    seed: int | None,
    count: int,
    shard: tuple[int, int] | None,
    towards: Path | None,
    no_reduce: bool,
    options: "Options",
    output: Output,
) -> ExitCode:
    """Generate programs aimed at ownership, group their failures by cause, and reduce one of each group.

    Run it again on the same DIR to resume, or with a larger --count to go on.
    """
    from arctui.engines.compiler import Ability
    from arctui.fuzz.campaign import run_campaign
    from arctui.fuzz.folder import FuzzFolder
    from arctui.fuzz.model import LANES
    from arctui.fuzz.request import FuzzRequest
    from arctui.report.documents.fuzz import fuzz_document
    from arctui.report.fuzzing import fuzzing_report
    from arctui.targets.registry import compiler_of_project
    from arctui.targets.target import Target

    if output.watch:
        raise click.UsageError("fuzz has no input to --watch")
    if shard and shard[1] > LANES:
        raise click.UsageError(f"a run has at most {LANES} shards; give further machines other seeds")
    project = None if options.engine or options.ori else compiler_of_project(Path())
    if project and not project.fuzz_support():
        raise ArctuiError(f"{project.refusal(Ability.FUZZ)}. To fuzz another compiler from here, give --engine")
    target = Target(folder, options)
    if seed is None:
        held = FuzzFolder(folder, target.source_suffix).any_setting()
        seed = held.seed if held else 0
    request = FuzzRequest(target, seed, count, shard, towards, not no_reduce)

    def run() -> ExitCode:
        campaign = run_campaign(request, output.job())
        output.emit(
            target.config,
            text=lambda: fuzzing_report(campaign),
            json=lambda: fuzz_document(campaign),
            command=lambda: request.command,
        )
        return campaign.exit_code

    try:
        return output.repeat(run, list)
    except KeyboardInterrupt:
        complain("interrupted; the same command resumes")
        raise
