"""Options that several commands share."""

import re
from collections.abc import Callable
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arctui.cli.output import Output
from arctui.support.exit_codes import ExitCode

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class _Destination(click.Path):
    """click takes the next word as the value, so `--repair --json` would write a file named `--json`."""

    def convert(self, value: str | PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and value.startswith("--"):
            self.fail(f"it takes a name to write to, and {value} looks like an option; for that name, write ./{value}")
        return super().convert(value, param, ctx)


Command = Callable[..., ExitCode]
TARGET = click.Path(path_type=Path, allow_dash=True, readable=False)
DESTINATION = _Destination(path_type=Path, readable=False)
_OUTPUT_FLAGS = ("-o", "--output", "--out-dir", "--emit", "--lib", "--dylib", "--wasm")

function_option = click.option("--function", metavar="NAME", help="Only this function.")
at_option = click.option("--at", metavar="PHASE", help="Only this checkpoint.")
save_option = click.option("--save", type=DESTINATION, metavar="FILE", help="Write a file that opens with no compiler.")
html_option = click.option("--html", type=DESTINATION, metavar="FILE", help="Write a self-contained report.")
valgrind_option = click.option("--valgrind", is_flag=True, help="Use valgrind even if the binary checks for leaks.")
history_option = click.option("--history", is_flag=True, help="Take the git commits of baselines as the checkpoints.")
full_option = click.option("--full", is_flag=True, help="Get IR at every checkpoint from the checkout's harness.")


def _engine_names() -> list[str]:
    from arctui.targets.registry import known_engines

    return list(known_engines())


def _rule_names() -> list[str]:
    from arctui.targets.registry import known_rules

    return known_rules()


class _RegistryChoice(click.Choice[str]):
    """The registry is asked only when the names are needed, since it loads every compiler's dialect."""

    def __init__(self, names: Callable[[], list[str]]) -> None:
        super().__init__([])
        self._names = names

    def _choice(self) -> click.Choice[str]:
        return click.Choice(self._names())

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return self._choice().convert(value, param, ctx)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str | None:
        return self._choice().get_metavar(param, ctx)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> "list[CompletionItem]":
        return self._choice().shell_complete(ctx, param, incomplete)


def decorate(command: Command, *options: Callable[[Command], Command]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def _assignments(_context: click.Context, _param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for value in values:
        found = re.fullmatch(r"([A-Za-z_]\w*)=(.*)", value, re.DOTALL)
        if not found:
            raise click.BadParameter(f"{value!r} is not NAME=VALUE")
        if found[1] == "ORI_BLESS":
            raise click.BadParameter("arctui never passes ORI_BLESS on; use `arctui review` to bless")
        pairs[found[1]] = found[2]
    return pairs


def parse_shard(_context: click.Context, _param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if not text:
        return None
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N")
    return int(found[1]), int(found[2])


def _build_flags(_context: click.Context, _param: click.Parameter, flags: tuple[str, ...]) -> tuple[str, ...]:
    for flag in flags:
        if flag.partition("=")[0] in _OUTPUT_FLAGS:
            raise click.BadParameter(f"{flag} changes what the build writes, which is for arctui to choose")
    return flags


def engine_options(command: Command) -> Command:
    """Passes the command `options`. `diff` also gets `binaries`, since it takes `--ori` twice."""

    @wraps(command)
    def wrapper(
        engine: str | None,
        ori: tuple[str, ...],
        env: dict[str, str],
        timeout: float | None,
        max_memory: int | None,
        plant: str | None,
        rules: str | None,
        release: bool,
        build_flags: tuple[str, ...],
        **rest: Any,
    ) -> ExitCode:
        from arctui.engines.protocol import Options

        if command.__name__ == "diff":
            rest["binaries"] = ori
        elif len(ori) > 1:
            raise click.UsageError("only `arctui diff` takes --ori twice")
        full = rest.pop("full", False)
        valgrind = rest.pop("valgrind", False)
        flags = ("--release", *build_flags) if release else build_flags
        options = Options(
            engine, ori[-1] if ori else None, env, full, timeout, plant, max_memory, rules, flags, valgrind
        )
        return command(options=options, **rest)

    return decorate(
        wrapper,
        click.option("--engine", type=_RegistryChoice(_engine_names), help="Where IR comes from."),
        click.option("--rules", type=_RegistryChoice(_rule_names), help="The ownership rules to hold IR to."),
        click.option("--ori", multiple=True, metavar="BINARY", help="The Ori compiler to run."),
        click.option("--env", multiple=True, metavar="NAME=VALUE", callback=_assignments, help="Set for the compiler."),
        click.option("--release", is_flag=True, help="Pass --release to `ori build`."),
        click.option(
            "--build-flag",
            "build_flags",
            multiple=True,
            metavar="FLAG",
            callback=_build_flags,
            help="Pass any other flag to `ori build`, such as --opt=2.",
        ),
        click.option("--plant", metavar="KIND[@PHASE]", help="Make a built-in pass misbehave, such as drop-release."),
        click.option(
            "--timeout",
            type=click.FloatRange(0, 86400, min_open=True),
            metavar="SECONDS",
            help="The limit for each build and each run.",
        ),
        click.option(
            "--max-memory",
            type=click.IntRange(1, 2**30),
            metavar="MIB",
            help="The limit on a program's resident memory; 2048 by default.",
        ),
    )


def output_options(command: Command) -> Command:
    """Passes the command `output`."""

    @wraps(command)
    def wrapper(**given: Any) -> ExitCode:
        chosen = {
            name: given.pop(name) for name in ("as_json", "plain", "html", "color", "theme", "watch") if name in given
        }
        return command(output=Output(**chosen), **given)

    return decorate(
        wrapper,
        click.option("--plain", is_flag=True, help="Print text instead of opening the app."),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON document."),
        click.option("--watch", is_flag=True, help="Run again whenever an input changes."),
        click.option("--color/--no-color", default=None, help="Colour is on in a terminal, unless NO_COLOR is set."),
        click.option("--theme", metavar="NAME", help="dark, light, colour-blind, or one of your own."),
    )
