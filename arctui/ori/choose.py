"""Which engine handles a source. The first rule that matches wins."""

import os
import shutil
from pathlib import Path

from arctui.captures.model import RECORDED
from arctui.engines.protocol import Engine, Options
from arctui.ori.driver.checkout import Checkout, find_checkout, nearest_library
from arctui.ori.driver.version import version_of
from arctui.ori.recorded.names import has_baselines
from arctui.ori.traits import BUILTIN
from arctui.support.config import Config
from arctui.support.errors import ArctuiError

_BUILD_ADVICE = "build one with `cargo build -p oric` in an Ori checkout and name it with --ori"


def choose_engine(target: Path, options: Options, config: Config) -> Engine:
    named_binary = options.ori or os.environ.get("ORI_BIN")
    if options.engine or named_binary:
        wanted = options.engine
        reason = "named by --engine"
    else:
        wanted = config.engine
        reason = "named in arctui.toml"
    if wanted == RECORDED.name:
        return _recorded(options, reason)
    if wanted == BUILTIN.name:
        return _builtin(options, reason)
    checkout = find_checkout(target) or find_checkout(Path())
    if found := _find_binary(named_binary, checkout, options):
        return _driver(target, *found, options)
    if not wanted and has_baselines(target):
        return _recorded(options, "no compiler found, and baselines lie beside the source")
    if checkout:
        raise ArctuiError(f"this Ori checkout has no compiler yet; {checkout.build_advice}")
    if wanted:
        raise ArctuiError(f"no Ori compiler found; {_BUILD_ADVICE}")
    return _builtin(options, "no compiler and no baselines found")


def _find_binary(named_binary: str | None, checkout: Checkout | None, options: Options) -> tuple[Path, str] | None:
    """With the reason for it."""
    if named_binary:
        binary = Path(os.path.abspath(shutil.which(named_binary) or named_binary))
        if version_of(binary) is None:
            fault = "`--version` fails" if os.access(binary, os.X_OK) else "no such executable"
            raise ArctuiError(f"{binary} is not a working Ori compiler ({fault}); {_BUILD_ADVICE}")
        return binary, "named by --ori" if options.ori else "named by ORI_BIN"
    if checkout and checkout.binary:
        return checkout.binary, "built in the enclosing checkout"
    on_path = shutil.which("ori")
    if on_path and "Ori Compiler" in (version_of(Path(on_path)) or ""):
        return Path(os.path.abspath(on_path)), "found on PATH"
    return None


def _driver(target: Path, binary: Path, reason: str, options: Options) -> Engine:
    from arctui.ori.driver.engine import OriEngine  # noqa: PLC0415 - only the chosen engine is loaded

    checkout = find_checkout(target) or find_checkout(binary.resolve()) or find_checkout(Path())
    engine = OriEngine(binary, checkout, options, reason, nearest_library(target, checkout))
    engine.recover()
    return engine


def _refuse_driver_options(options: Options, engine: str) -> None:
    given = [*options.build_flags, "--valgrind"] if options.valgrind else options.build_flags
    if given:
        raise ArctuiError(f"{given[0]} needs the real compiler, and the engine is `{engine}`; name one with --ori")


def _recorded(options: Options, reason: str) -> Engine:
    from arctui.ori.recorded.engine import RecordedEngine  # noqa: PLC0415 - only the chosen engine is loaded

    _refuse_driver_options(options, RECORDED.name)
    return RecordedEngine(options, reason)


def _builtin(options: Options, reason: str) -> Engine:
    from arctui.ori.builtin.engine import BuiltinEngine  # noqa: PLC0415 - only the chosen engine is loaded

    _refuse_driver_options(options, BUILTIN.name)
    return BuiltinEngine(options, reason)
