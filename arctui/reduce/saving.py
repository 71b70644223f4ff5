"""Writing a reduced program, as it is or as a snapshot test."""

import os
from pathlib import Path

from arctui.reduce.model import Reduction
from arctui.reduce.reducer import require_one_file, support_for
from arctui.support.config import FILE_NAME
from arctui.support.errors import ArctuiError
from arctui.support.files import STDIN, is_among, write_atomic
from arctui.targets.target import Target

_NEEDS_A_SOURCE = "a snapshot test is a source, and this is IR; reduce the source that it came from"


def guard(out: Path, target: Target, *, is_ir: bool, as_test: bool = False) -> None:
    """Stop before any work is done, if the result may not go there."""
    require_one_file(target)
    if out == STDIN or (out.exists() and not out.is_file()):
        raise ArctuiError(f"{out} is not a regular file; name one to write")
    if is_among(out, target.inputs()):
        raise ArctuiError(f"{out} is an input, and inputs are never overwritten; choose another name")
    if is_ir and as_test:
        raise ArctuiError(_NEEDS_A_SOURCE)
    suffix = target.compiler.signs.ir_suffix if is_ir else target.source_suffix
    other = target.source_suffix if is_ir else target.compiler.signs.ir_suffix
    is_misnamed = not {out.suffix, out.resolve().suffix}.isdisjoint([other, ".gz", Path(FILE_NAME).suffix])
    if is_misnamed or (as_test and out.suffix != suffix):
        raise ArctuiError(f"the result is {'IR' if is_ir else 'a source'}, so give {out} the suffix {suffix}")
    folder = next(above for above in out.absolute().parents if above.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ArctuiError(f"cannot write {out}: {folder} is not a folder that may be written to")


def snapshot_test(reduction: Reduction, target: Target) -> str:
    """It fails until the fault is mended: under `test` for one of the checker's, and under `census` for a run's."""
    if reduction.is_ir:
        raise ArctuiError(_NEEDS_A_SOURCE)
    return support_for(target).snapshot_test(
        reduction.text, reduction.signature, reduction.phase, reduction.function, reduction.interpreted
    )


def save(reduction: Reduction, out: Path, target: Target, *, as_test: bool = False) -> None:
    guard(out, target, is_ir=reduction.is_ir, as_test=as_test)
    write_atomic(out, snapshot_test(reduction, target) if as_test else reduction.text)
