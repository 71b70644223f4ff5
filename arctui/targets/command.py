"""The part of a reproducing command that names targets and their engine."""

from collections.abc import Sequence
from pathlib import Path

from arctui.engines.protocol import Options
from arctui.support.shell import ShellCommand
from arctui.targets.target import Target


def command_for(verb: str, targets: Sequence[Target], *, compiles: bool = True) -> ShellCommand:
    """It names the engine that was used, wherever the choice came from. The last target's options are the request's."""
    command = ShellCommand(verb, *(target.path for target in targets))
    options = targets[-1].options
    origins = [target.engine.origin for target in targets if compiles and target.compiles]
    inherited = {name: value for origin in origins for name, value in origin.env.items() if name not in options.env}
    for name, value in inherited.items():
        command.variable(name, value)
    has_one_engine = len({origin.engine for origin in origins}) == 1
    binaries = list(dict.fromkeys(origin.binary for origin in origins))
    if has_one_engine and origins[0].traits.binary_option and (len(binaries) == 1 or verb == "diff"):
        for binary in binaries:
            command.executable_option(origins[0].traits.binary_option, binary)
    elif has_one_engine and len(origins) == len(targets):
        command.option("--engine", origins[0].engine)
    else:
        # One flag would change what the other targets get.
        add_engine_choice(command, options)
    add_settings(command, options)
    return command


def add_engine_choice(command: ShellCommand, options: Options) -> None:
    command.option("--engine", options.engine)
    if options.ori:
        command.option("--ori", Path(options.ori) if options.ori.startswith("/") else options.ori)


def add_settings(command: ShellCommand, options: Options) -> None:
    for name, value in options.env.items():
        command.assignment_option("--env", name, value)
    command.option("--rules", options.rules)
    command.flag("--full", options.full)
    for flag in options.build_flags:
        command.option("--build-flag", flag)
    command.flag("--valgrind", options.valgrind)
    command.option("--plant", options.plant)
    command.option("--timeout", options.timeout)
    command.option("--max-memory", options.max_memory)
