"""Reduce a target, in the way that its kind calls for."""

from arctui.engines.compiler import Ability
from arctui.engines.reducing import ReducingSupport
from arctui.reduce.model import ReduceRequest, Reduction
from arctui.reduce.source import reduce_source, reduce_source_by_test
from arctui.support.errors import ArctuiError
from arctui.support.files import STDIN, read_text
from arctui.support.job import Job
from arctui.targets.target import Target

_LARGEST_SOURCE = 2**20


def reduce(request: ReduceRequest, job: Job) -> Reduction:
    """Writes no file. Once the search has begun, cancelling the job gives the best so far, marked as `interrupted`."""
    target = request.target
    support = support_for(target)
    require_one_file(target)
    if not target.is_source or request.as_ir:
        from arctui.reduce.ir import reduce_ir  # noqa: PLC0415 - it loads the search for repairs

        return reduce_ir(request, support, job)
    text = read_text(target.path, _LARGEST_SOURCE)
    if request.test:
        return reduce_source_by_test(request, request.test, text, support, job)
    if not target.engine.back_ends():
        raise target.refusal(Ability.REDUCE)
    return reduce_source(request, text, support, job)


def require_one_file(target: Target) -> None:
    if target.path != STDIN and target.path.is_dir():
        raise ArctuiError(f"{target.path} is a folder; name the one file to reduce")


def support_for(target: Target) -> ReducingSupport:
    support = target.compiler.reducing_support()
    if not support:
        raise target.refusal(Ability.REDUCE)
    return support
