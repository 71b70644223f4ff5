"""`check --module`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arctui.support.errors import ArctuiError

if TYPE_CHECKING:
    from arctui.blame.judge import Judgement
    from arctui.engines.protocol import Options
    from arctui.support.job import Job
    from arctui.support.shell import ShellCommand
    from arctui.targets.target import Target

module_option = click.option(
    "--module", "modules", multiple=True, metavar="NAME", help="Check a compiled Lean module, with its imports."
)


def project_of(targets: Sequence[Path], options: "Options", *, others: Mapping[str, object]) -> "Target":
    """The folder whose modules are meant. `others` are the options that do not go with them, as they were given."""
    from arctui.targets.registry import compilers
    from arctui.targets.target import Target

    if given := [name for name, value in others.items() if value]:
        raise click.UsageError(f"--module checks final IR as a whole, so it does not go with {given[0]}")
    if len(targets) > 1 or not all(target.is_dir() for target in targets):
        raise click.UsageError("with --module, the only target there can be is the project's folder")
    project = Target(targets[0] if targets else Path(), options)
    project.compiler = next(compiler for compiler in compilers() if compiler.has_modules())
    return project


def modules_command(project: "Target", names: Sequence[str]) -> "ShellCommand":
    from arctui.targets.command import command_for

    command = command_for("check", [project], compiles=False)
    for name in names:
        command.option("--module", name)
    return command


def judge_modules_of(project: "Target", names: Sequence[str], job: "Job") -> "Judgement":
    from arctui.blame.imports import judge_modules

    engine = project.engine
    modules = engine.modules()
    assert modules
    judgement = judge_modules(modules(names, job), names, engine.origin, project.config.builtins, job)
    if not judgement.counts:
        raise ArctuiError(f"{', '.join(names)}: there is no IR to check")
    return judgement
