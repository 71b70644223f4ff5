"""`test` and `review`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import TARGET, Command, decorate, engine_options, html_option, output_options
from arctui.cli.output import Output
from arctui.support.errors import ArctuiError

if TYPE_CHECKING:
    from arctui.report.html.page import Page
    from arctui.snapshots.runner import Corpus
    from arctui.sources.engine import Options


def _corpus_options(command: Command) -> Command:
    return decorate(
        command,
        click.argument("folder", type=TARGET, metavar="DIR"),
        click.argument("name", required=False, metavar="[FILTER]"),
        click.option("-k", "--filter", "keyword", metavar="TEXT", help="Only programs with this in their path."),
        click.option("--actual", type=TARGET, metavar="DIR", help="Take the actual files from here; compile nothing."),
        click.option("--allow-faults", is_flag=True, help="Let bulk blessing take a snapshot that adds a fault."),
        engine_options,
        html_option,
        output_options,
    )


def _corpus(folder: Path, options: "Options", actual: Path | None, name_filter: str | None) -> "Corpus":
    from arctui.snapshots.runner import Corpus
    from arctui.sources.target import Target

    if not folder.is_dir():
        raise ArctuiError(f"the corpus {folder} is not a folder")
    return Corpus(Target(folder, options), actual, name_filter or "")


def _run(corpus: "Corpus", output: Output, *, bless: bool, allow_faults: bool) -> int:
    from arctui.report.snapshots import test_json, test_report

    def once() -> int:
        results, errors = list(corpus.run(output.job())), []
        if bless:
            from arctui.snapshots.bless import Blesser

            blesser = Blesser(corpus.root, corpus.origin.engine)
            blesser.require_ownership(result.source.parent for result in results)
            errors = blesser.bless_all((s for result in results for s in result.snapshots), allow_faults=allow_faults)

        def page() -> "Page":
            from arctui.report.html.pages import snapshots_page

            return snapshots_page(results, corpus.origin, f"test {corpus.root}", corpus.command("test"))

        output.emit(
            corpus.target.config,
            text=lambda: test_report(results, corpus.origin, output.colour),
            json=lambda: test_json(results, corpus.origin),
            page=page,
        )
        if errors:
            raise ArctuiError("\n".join(map(str, errors)))
        return int(any(result.failed for result in results))

    return output.repeat(once, corpus.inputs)


@click.command()
@click.option("--bless", is_flag=True, help="Write the changed and new baselines, except any that adds a fault.")
@_corpus_options
def test(
    folder: Path,
    name: str | None,
    keyword: str | None,
    actual: Path | None,
    allow_faults: bool,
    bless: bool,
    options: "Options",
    output: Output,
) -> int:
    """Compare a corpus's IR with its baselines, as upstream's snapshot harness does."""
    if bless and output.watch:
        raise click.UsageError("--bless with --watch would bless every edit unseen; use `arctui review --watch`")
    return _run(_corpus(folder, options, actual, keyword or name), output, bless=bless, allow_faults=allow_faults)


@click.command()
@_corpus_options
def review(
    folder: Path,
    name: str | None,
    keyword: str | None,
    actual: Path | None,
    allow_faults: bool,
    options: "Options",
    output: Output,
) -> int:
    """Go through changed, new and stale snapshots by keyboard."""
    corpus = _corpus(folder, options, actual, keyword or name)
    if not output.opens_app:
        return _run(corpus, output, bless=False, allow_faults=False)
    from arctui.tui.review import Review

    screen = Review(corpus, allow_faults=allow_faults, watch=output.watch)
    output.open(lambda: screen, corpus.target.config)
    return int(any(result.failed for result in screen.results))
