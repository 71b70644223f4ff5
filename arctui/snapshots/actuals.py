"""Where a corpus's actual IR comes from: the built-in engine, upstream's harness, or files that CI left."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from arctui.engines.protocol import Engine, Options
from arctui.ori.driver.checkout import Checkout
from arctui.ori.recorded.baselines import Baseline, group_baselines
from arctui.support.errors import ArctuiError
from arctui.support.files import read_bytes
from arctui.support.job import Job
from arctui.support.text import last_of
from arctui.support.walk import walk
from arctui.targets.target import Target

_FAILURE = re.compile(r"^[^/\n]*(/[^\n]*?\.ori)(?:\[[^\]\n]*\])?: execute failed: (.*)", re.MULTILINE)
Key = tuple[str, str]
"""A function and a phase."""


class Produced(Struct):
    texts: dict[Key, bytes] = {}
    notes: dict[Key, str] = {}
    """What the built-in engine shows beside the IR."""
    error: str = ""


def _compile(task: tuple[Path, Options]) -> Produced:
    from arctui.ori.builtin.engine import BuiltinEngine

    try:
        program = BuiltinEngine(task[1], "").capture(task[0], Job())
    except ArctuiError as error:
        return Produced(error=str(error))
    produced = Produced(error=program.errors)
    for history in program.functions:
        for point in history.checkpoints:
            assert point.listing and point.function
            produced.texts[history.name, point.phase] = point.listing.text.encode()
            produced.notes[history.name, point.phase] = "\n".join(i.note for _, i in point.function.instrs if i.note)
    return produced


def from_builtin(sources: Sequence[Path], options: Options, job: Job) -> Iterator[Produced]:
    from arctui.support.pool import in_parallel

    results = in_parallel(
        _compile, [(source, options) for source in sources], job, seconds=options.timeout or 120, quick=40
    )
    return (Produced(error=str(result)) if isinstance(result, Exception) else result for result in results)


def from_folder(sources: Sequence[Path], everything: Sequence[Path], folder: Path) -> Iterator[Produced]:
    """Files are found by name. Programs that share a name are told apart by the folders that they lie in."""
    if not (files := walk(folder, ".arc", hidden=True)):
        raise ArctuiError(f"{folder}: no `.arc` files here; --actual wants the harness's `target/test-harness` folder")
    by_tail: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for source in everything:
        for tail in _tails(source):
            by_tail[tail].append(source)
    stems = {source.stem for source in everything}
    claims = defaultdict(list)
    for program, baselines in group_baselines(files, (), stems).items():
        longest = next((tail for tail in _tails(program) if tail in by_tail), ())
        if len(by_tail.get(longest, ())) == 1:
            claims[by_tail[longest][0]].append((len(longest), baselines))
    for source in sources:
        found = sorted(claims[source], key=lambda claim: -claim[0])
        if len(found) > 1 and found[0][0] == found[1][0]:
            yield Produced(error=f"both {found[0][1][0].path.parent} and {found[1][1][0].path.parent} have its files")
        else:
            yield Produced({(b.function, b.phase): read_bytes(b.path) for b in found[0][1]} if found else {})


def _tails(path: Path) -> list[tuple[str, ...]]:
    """Each way that a path ends, the longest first."""
    parts = tuple(os.path.abspath(path).split("/"))
    return [parts[start:] for start in range(len(parts))]


def from_harness(sources: Sequence[Path], target: Target, engine: Engine, job: Job) -> list[Produced]:
    """One run of upstream's test. A corpus that lies elsewhere is lent to the checkout's for that run."""
    from arctui.ori.driver.engine import OriEngine

    assert isinstance(engine, OriEngine)
    if not (checkout := engine.checkout):
        raise ArctuiError("snapshots of the real compiler come from its checkout's harness, and no checkout was found")
    with checkout.borrowed(job):
        places = _lend(sources, checkout)
        code, output = checkout.run_harness(target.options.env, target.options.timeout, job)
        failures = dict(_FAILURE.findall(output))
        actuals: dict[Path, list[Baseline]] = {}
        for folder in {place.parent for place in places}:
            written = checkout.actuals_for(folder)
            stems = {path.stem for path in folder.glob("*.ori")}
            for program, baselines in group_baselines(written.glob("*.arc"), (), stems).items():
                actuals[folder / program.name] = baselines
        results = []
        for place in places:
            texts = {(found.function, found.phase): read_bytes(found.path) for found in actuals.get(place, ())}
            results.append(Produced(texts, error=failures.get(str(place), "")))
    if code and "AIMS snapshot failures" not in output and not any(result.texts for result in results):
        raise ArctuiError("the snapshot harness did not run:\n" + "\n".join(last_of(output.splitlines(), 15)))
    return results


def _lend(sources: Sequence[Path], checkout: Checkout) -> list[Path]:
    """Where the harness will find each source."""
    corpus, scratch = checkout.corpus.resolve(), checkout.scratch.resolve()
    places = []
    for number, source in enumerate(sources):
        place = source.parent.resolve() / source.name
        if not place.is_relative_to(corpus):
            place = scratch / str(number) / source.name
            place.parent.mkdir(parents=True)
            shutil.copyfile(source, place)
        places.append(place)
    return places
