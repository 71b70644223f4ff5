"""`doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.cli.options import TARGET, engine_options, output_options
from arctui.cli.output import Output
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from arctui.engines.protocol import Options


@click.command()
@click.argument("target", type=TARGET, default=Path())
@engine_options
@output_options
def doctor(target: Path, options: "Options", output: Output) -> ExitCode:
    """Say which engine would be used, why, what it can show, and which assumptions about its binary hold."""
    from arctui.report.styled import line
    from arctui.targets.doctor import diagnose
    from arctui.targets.target import Target

    subject = Target(target, options)
    found = diagnose(subject)
    facts = {
        "for": str(target.absolute()),
        "engine": found.origin,
        "because": found.reason,
        "version": found.version,
        "checkout": found.checkout,
        "config": found.config,
    }
    lines = [line((f"{name:<9}", "muted"), value) for name, value in facts.items() if value]
    lines += (line(("✓ shows  ", "clean"), text) for text in found.can)
    lines += (line(("✗ not    ", "unverified"), text) for text in found.cannot)
    for assumption in found.assumptions:
        if assumption.held:
            lines.append(line(("✓ held   ", "clean"), assumption.text))
        else:
            lines.append(line(("✗ failed ", "unverified"), assumption.text, (f": {assumption.instead}", "muted")))
    output.emit(subject.config, text=lambda: lines, json=lambda: found)
    return ExitCode.CLEAN
