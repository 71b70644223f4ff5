"""The `arctui` command."""

import gc
import os
import signal
import sys
from importlib import import_module
from itertools import takewhile
from typing import NoReturn

import click

from arctui import __version__
from arctui.cli.output import JsonStream, complain
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode

_MODULES = {
    "step": "step",
    "diff": "step",
    "check": "check",
    "run": "run",
    "dual": "dual",
    "test": "snapshots",
    "review": "snapshots",
    "census": "census",
    "reduce": "reduce",
    "fuzz": "fuzz",
    "demo": "step",
    "doctor": "doctor",
    "schema": "schema",
    "completion": "completion",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"arctui.cli.{_MODULES[cmd_name]}"), cmd_name)
        return command


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="arctui")
@click.pass_context
def arctui(context: click.Context) -> None:
    """Debug the Ori compiler's reference-counting pipeline: which pass, instruction, value and path.

    With no command, it offers what it finds in the current folder.

    Exit codes: 0 clean or equal; 1 a fault or difference; 2 usage, compile or infrastructure
    failure; 3 nothing wrong found, but something unverified.
    """
    if not context.invoked_subcommand:
        from arctui.cli.home import offer

        offer()


def run(arguments: list[str]) -> int:
    # The options are looked at here because a usage error comes before click has parsed them.
    json = JsonStream("--json" in takewhile(lambda word: word != "--", arguments))
    try:
        return int(arctui.main(arguments, "arctui", standalone_mode=False, obj=json) or ExitCode.CLEAN)
    except click.ClickException as error:
        error.show()
        json.fail(error.format_message())
    except (click.Abort, KeyboardInterrupt):
        json.fail("interrupted")
        return 128 + signal.SIGINT
    except SystemExit:
        json.fail("terminated")
        raise
    except (ArctuiError, OSError) as error:
        complain(error)
        json.fail(error)
    except Exception as error:
        problem = f"internal error: {error!r}. Please report it; ARCTUI_DEBUG=1 shows where it happened."
        json.fail(problem)
        if os.environ.get("ARCTUI_DEBUG"):
            raise
        # Python would exit with 1, which here means that a fault was found.
        complain(problem)
    return ExitCode.FAILURE


def _leave(number: int, _frame: object) -> NoReturn:
    raise SystemExit(128 + number)


def main() -> NoReturn:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _leave)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
