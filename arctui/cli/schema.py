"""`schema`."""

import click

from arctui.support.exit_codes import ExitCode


@click.command()
@click.argument("command", required=False)
def schema(command: str | None) -> ExitCode:
    """Print the JSON Schema of what --json prints, for one command or for all."""
    from arctui.cli.output import write_out
    from arctui.report.documents.schema import DOCUMENTS, schema_text

    if command is not None and command not in DOCUMENTS:
        raise click.UsageError(f"{command!r} prints no JSON; choose one of {', '.join(DOCUMENTS)}")
    write_out([schema_text(command)])
    return ExitCode.CLEAN
