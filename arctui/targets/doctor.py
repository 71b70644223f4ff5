"""Which engine would be used, why, and what it can show."""

import shutil

from msgspec import Struct

from arctui.ori.choose import version_of
from arctui.ori.driver.engine import OriEngine
from arctui.support.config import FILE_NAME, nearest_folder
from arctui.targets.target import Target


class Diagnosis(Struct):
    engine: str
    reason: str
    origin: str
    can: list[str]
    cannot: list[str]
    binary: str | None = None
    version: str | None = None
    checkout: str | None = None
    config: str | None = None


def diagnose(target: Target) -> Diagnosis:
    engine, origin = target.engine, target.engine.origin
    found = Diagnosis(origin.engine, origin.reason, origin.label, [], [])
    if folder := nearest_folder(target.path):
        found.config = str(folder / FILE_NAME)
    if isinstance(engine, OriEngine):
        found.binary, found.version = str(engine.binary), version_of(engine.binary)
        found.checkout = str(engine.checkout.root) if engine.checkout else None
        found.can += "RC counts at every checkpoint", "the final IR", "IR after burden placement (not in April builds)"
        if not engine.checkout or not engine.checkout.corpus.is_dir():
            found.cannot.append("IR at every checkpoint: --full needs an Ori checkout with its snapshot harness")
        elif not shutil.which("cargo"):
            found.cannot.append("IR at every checkpoint: --full needs `cargo` on PATH")
        else:
            found.can.append("IR at every checkpoint, with --full")
    elif origin.engine == "recorded":
        found.can.append("the IR in baselines, dumps, logs and saved captures")
        found.cannot += "the effect of an edit: nothing is compiled", "checkpoints that were not recorded"
    else:
        found.can += "IR at every checkpoint of its own pipeline", "contracts, LLVM IR and dual runs"
        found.cannot += "what the real compiler does", "imports, capabilities or FFI"
    return found
