"""`test` and `review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arctui.cli.options import TARGET, Command, decorate, engine_options, html_option, output_options
from arctui.cli.output import Output
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.engines.protocol import Options
    from arctui.report.documents.snapshots import SnapshotsDocument
    from arctui.report.html.page import Page
    from arctui.snapshots.runner import Corpus


def _corpus_options(command: Command) -> Command:
    return decorate(
        command,
        click.argument("folder", type=TARGET, metavar="DIR"),
        click.argument("name", required=False, metavar="[FILTER]"),
        click.option("-k", "--filter", "keyword", metavar="TEXT", help="Only programs with this in their path."),
        click.option("--only", type=TARGET, metavar="FILE", help="Only this program."),
        click.option("--actual", type=TARGET, metavar="DIR", help="Take the actual files from here; compile nothing."),
        click.option("--allow-faults", is_flag=True, help="Let bulk blessing take a snapshot that adds a fault."),
        engine_options,
        html_option,
        output_options,
    )


def _corpus(
    folder: Path,
    name: str | None,
    keyword: str | None,
    only: Path | None,
    actual: Path | None,
    allow_faults: bool,
    options: "Options",
) -> "Corpus":
    from arctui.engines.compiler import Ability
    from arctui.snapshots.runner import Corpus
    from arctui.targets.target import Target

    if not folder.is_dir():
        Target(folder, options).refuse_if_never_run(Ability.SNAPSHOT)
        raise ArctuiError(f"the corpus {folder} is not a folder")
    return Corpus(Target(folder, options), actual, keyword or name or "", only, allow_faults=allow_faults)


def _run(corpus: "Corpus", output: Output, *, bless: bool) -> ExitCode:
    from arctui.report.snapshots import test_report

    def once() -> ExitCode:
        job = output.job()
        results = list(corpus.run(job))
        errors: list[ArctuiError] = []
        if bless:
            from arctui.snapshots.bless import Blesser

            blesser = Blesser(corpus.root, corpus.origin.engine)
            blesser.require_ownership(result.source.parent for result in results)
            snapshots = [snapshot for result in results for snapshot in result.snapshots]
            _, errors = blesser.bless_all(snapshots, job, allow_faults=corpus.allow_faults)
        unwritten = "\n".join(map(str, errors))

        def page() -> "Page":
            from arctui.report.html.snapshots import snapshots_page

            return snapshots_page(results, corpus, f"test {corpus.root}", corpus.command("test"))

        def document() -> "SnapshotsDocument":
            from arctui.report.documents.snapshots import snapshots_document

            found = snapshots_document(results, corpus, job)
            if errors:
                found.error = unwritten
            return found

        output.emit(
            corpus.target.config,
            text=lambda: test_report(results, corpus, output.colour),
            json=document,
            page=page,
            command=lambda: corpus.command("test"),
        )
        if errors:
            raise ArctuiError(unwritten)
        return corpus.exit_code(results)

    return output.repeat(once, corpus.inputs)


@click.command()
@click.option("--bless", is_flag=True, help="Write the changed and new baselines, except any that adds a fault.")
@_corpus_options
def test(bless: bool, output: Output, **given: Any) -> ExitCode:
    """Compare a corpus's IR with its baselines, as upstream's snapshot harness does."""
    if bless and output.watch:
        raise click.UsageError("--bless with --watch would bless every edit unseen; use `arctui review --watch`")
    return _run(_corpus(**given), output, bless=bless)


@click.command()
@_corpus_options
def review(output: Output, **given: Any) -> ExitCode:
    """Go through changed, new and stale snapshots by keyboard."""
    corpus = _corpus(**given)
    if not output.opens_app:
        return _run(corpus, output, bless=False)
    from arctui.report.snapshots import summary_lines
    from arctui.tui.review import Review

    screen = Review(corpus, watch=output.watch)
    output.open(lambda: screen, corpus.target.config)
    queue = screen.session.queue
    code = queue.finish(output.job())
    unread = corpus.unread if queue.complete else ["the programs that were still to be tested", *corpus.unread]
    output.print(summary_lines(queue.results, unread), corpus.target.config)
    return code
