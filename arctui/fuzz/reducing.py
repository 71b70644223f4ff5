"""Reduce many programs, one on each core. That wastes no try, as sharing one reduction among the cores does."""

from collections.abc import Sequence
from pathlib import Path

from arctui.fuzz.model import Result
from arctui.fuzz.request import FuzzRequest
from arctui.reduce.model import ReduceRequest
from arctui.reduce.reducer import reduce
from arctui.support.files import write_atomic
from arctui.support.job import Job
from arctui.support.pool import in_parallel

_SECONDS = 1800


def reduce_all(request: FuzzRequest, examples: Sequence[Result], job: Job) -> dict[int, str]:
    """Writes each one's reduced file. Gives, by number, why it did not."""
    folder = request.folder
    tasks = []
    for example in examples:
        document = request.document(folder.program(example.number))
        tasks.append((ReduceRequest(document, example.signature, cores=1), folder.reduced(example)))
    problems = {}
    job.progress(f"reducing {len(tasks):,} programs")
    results = in_parallel(_reduce_to_file, tasks, job, seconds=_SECONDS)
    for done, (example, error) in enumerate(zip(examples, results, strict=True), 1):
        if error:
            problems[example.number] = " ".join(str(error).split()) or repr(error)
        job.progress(f"reduced {done:,} of {len(tasks):,} programs")
    return problems


def _reduce_to_file(task: tuple[ReduceRequest, Path]) -> None:
    request, out = task
    write_atomic(out, reduce(request, Job()).text)
