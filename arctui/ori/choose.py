"""Which engine handles a source. The first rule that matches wins."""

import os
import shutil
from pathlib import Path

from arctui.engines.protocol import Engine, Options
from arctui.ori.driver.checkout import Checkout, find_checkout
from arctui.ori.recorded.baselines import baselines_beside, group_baselines
from arctui.ori.recorded.engine import RecordedEngine
from arctui.support.config import Config
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.walk import walk

_BUILD_ADVICE = "build one with `cargo build -p oric` in an Ori checkout and name it with --ori"


def choose_engine(target: Path, options: Options, config: Config) -> Engine:
    named = options.ori or os.environ.get("ORI_BIN")
    kind, reason = options.engine, "named by --engine"
    if not kind and not named:
        kind, reason = config.engine, "named in arctui.toml"
    if kind == "recorded":
        return RecordedEngine(reason)
    if kind == "builtin":
        return _builtin(options, reason)
    checkout = find_checkout(target)
    if named:
        binary = Path(os.path.abspath(shutil.which(named) or named))
        reason = "named by --ori" if options.ori else "named by ORI_BIN"
        return _ori(_working(binary), checkout or find_checkout(binary.resolve()), options, reason)
    if checkout and checkout.binary:
        return _ori(checkout.binary, checkout, options, "built in the enclosing checkout")
    if (on_path := shutil.which("ori")) and "Ori Compiler" in (version_of(Path(on_path)) or ""):
        binary = Path(os.path.abspath(on_path))
        return _ori(binary, checkout or find_checkout(binary.resolve()), options, "found on PATH")
    if not kind and _has_baselines(target):
        return RecordedEngine("no compiler found, and baselines lie beside the source")
    if checkout:
        raise ArctuiError(f"this Ori checkout has no compiler yet; {checkout.build_advice}")
    if kind:
        raise ArctuiError(f"no Ori compiler found; {_BUILD_ADVICE}")
    return _builtin(options, "no compiler and no baselines found")


def version_of(binary: Path) -> str | None:
    from arctui.support.process import run

    try:
        finished = run([binary, "--version"], timeout=10, job=Job(), output_limit=2**16)
    except ArctuiError:
        return None
    return None if finished.code else finished.stdout.decode(errors="replace").strip()


def _working(binary: Path) -> Path:
    if version_of(binary) is None:
        fault = "`--version` fails" if os.access(binary, os.X_OK) else "no such executable"
        raise ArctuiError(f"{binary} is not a working Ori compiler ({fault}); {_BUILD_ADVICE}")
    return binary


def _has_baselines(target: Path) -> bool:
    if not target.is_dir():
        return bool(baselines_beside(target))
    sources = walk(target, ".ori")
    return not group_baselines(walk(target, ".arc"), sources).keys().isdisjoint(sources)


def _ori(binary: Path, checkout: Checkout | None, options: Options, reason: str) -> Engine:
    from arctui.ori.driver.engine import OriEngine

    if checkout:
        checkout.recover()
    return OriEngine(binary, checkout, options, reason)


def _builtin(options: Options, reason: str) -> Engine:
    from arctui.ori.builtin.engine import BuiltinEngine

    return BuiltinEngine(options, reason)
