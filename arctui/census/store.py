"""The recorded census on disk: sorted, with no timestamps and one file for each case, so that it merges in git."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from arctui.captures.model import RECORDED, Origin
from arctui.census.buckets import can_be_allowed, family_of
from arctui.census.model import Case, Census, Probe, by_bucket
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text, write_atomic
from arctui.support.job import Job
from arctui.support.stored import refuse_newer
from arctui.support.text import conflict_line
from arctui.support.walk import survey, walk

T = TypeVar("T")
RECORD_FOLDER = "census"
_CLEAN_SEGMENT = re.compile(r"(?!\.|target$)[A-Za-z0-9_.+-]{1,200}")


class CensusBaseline(msgspec.Struct):
    buckets: dict[str, list[str]]
    version: Literal[1] = 1


class _CaseFile(msgspec.Struct, omit_defaults=True):
    case: str
    buckets: list[str]
    digest: str = ""
    evidence: list[str] = []
    counts_references: bool = False
    lines: int = 0
    signature: str = ""
    reason: str = ""
    phase: str = ""
    function: str = ""


_SHARED_FIELDS = _CaseFile.__struct_fields__[2:]
"""Those that a `Case` has under the same names."""


class _Facts(msgspec.Struct):
    engine: str
    version: Literal[1] = 1
    checker_version: str = ""
    planted: str = ""
    probe: Probe | None = None
    schema: str | None = None
    """Only revl's census has one."""
    static_cases: bool = False


def read_json(path: Path, shape: type[T], text: str | None = None) -> T:
    """A bad merge leaves conflict markers or a key twice, and a plain parser would hide the second."""
    text = read_text(path) if text is None else text

    def no_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            keys = [key for key, _ in pairs]
            raise ValueError(f"duplicate key '{next(key for key in keys if keys.count(key) > 1)}'")
        return found

    if line := conflict_line(text):
        raise ArctuiError(f"{path}:{line}: a git conflict marker; resolve the merge, or record again")
    try:
        document = json.loads(text, object_pairs_hook=no_duplicates)
        if isinstance(document, dict):
            refuse_newer(path, document.get("version"))
        return msgspec.convert(document, shape)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise ArctuiError(f"{path}: {error}") from error


def write_json(path: Path, document: object) -> None:
    text = json.dumps(msgspec.to_builtins(document), indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    if not path.is_file() or path.read_bytes() != text.encode(errors="replace"):
        # Thousands of cases, which any run can make again, are not worth a wait for the disk each.
        write_atomic(path, text, sync=not isinstance(document, _CaseFile))


def case_path(folder: Path, case_id: str) -> Path:
    """The layout is revl's: an id that is not a plain relative path is escaped into one name."""
    segments = case_id.split("/")
    if segments[0] != "_escaped" and all(map(_CLEAN_SEGMENT.fullmatch, segments)):
        return folder / "cases" / f"{case_id}.json"
    name = re.sub(rb"[^A-Za-z0-9_.-]|^\.", lambda byte: b"%%%02X" % byte[0][0], case_id.encode()).decode()
    name = name if len(name) <= 240 else name[:200] + sha256(case_id.encode()).hexdigest()[:32]
    return folder / "cases/_escaped" / f"{name}.json"


def baseline_of(census: Census) -> CensusBaseline:
    buckets = by_bucket(census.cases).items()
    return CensusBaseline({bucket: [case.id for case in cases] for bucket, cases in buckets if can_be_allowed(bucket)})


def read_baseline(folder: Path) -> CensusBaseline | None:
    path = folder / "baseline.json"
    if not path.exists():
        return None
    baseline = read_json(path, CensusBaseline)
    if not all(map(family_of, baseline.buckets)) and not _is_foreign(folder):
        _require_known(baseline.buckets, path)
    return baseline


def _is_foreign(folder: Path) -> bool:
    return (folder / "facts.json").is_file() and read_json(folder / "facts.json", _Facts).schema is not None


def _require_known(buckets: Iterable[str], path: Path) -> None:
    for bucket in buckets:
        if not family_of(bucket):
            raise ArctuiError(f"{path}: damaged census: there is no bucket '{bucket}'; record again")


def is_recording(folder: Path) -> bool:
    return (folder / "facts.json").is_file() and ((folder / "cases").is_dir() or (folder / "cases.jsonl").is_file())


def _refuse_foreign(path: Path, key: str) -> None:
    """Matched as text, because recording again is the cure for a file that a merge left unparsable."""
    text = read_text(path) if path.exists() else ""
    if not text.strip():
        return
    if "GATE-CENSUS" in text:
        raise ArctuiError(f"{path.parent} holds another project's census, which arctui only reads")
    for version in re.findall(r'"version":\s*(\d{1,9})', text):
        refuse_newer(path, int(version))
    if f'"{key}"' not in text:
        raise ArctuiError(f"{path} is not part of an arctui census, so it is left alone; move it away first")


def write_census(folder: Path, census: Census) -> None:
    if census.partial or census.foreign:
        reason = census.why_partial or "this is another project’s census"
        raise ArctuiError(f"only a whole run can be recorded, and {reason}")
    _refuse_foreign(folder / "facts.json", "engine")
    _refuse_foreign(folder / "baseline.json", "buckets")
    paths = {case_path(folder, case.id): case for case in census.cases}
    for path, case in paths.items():
        write_json(path, _CaseFile(case.id, [case.bucket], **{name: getattr(case, name) for name in _SHARED_FIELDS}))
    for path in set(walk(folder / "cases", ".json")) - paths.keys():
        if '"buckets"' in read_text(path):
            path.unlink()
    facts = _Facts(
        engine=census.origin.engine,
        checker_version=census.checker_version,
        planted=census.origin.planted,
        probe=census.probe,
        static_cases=census.static_cases,
    )
    write_json(folder / "facts.json", facts)
    write_json(folder / "baseline.json", baseline_of(census))


def has_static_cases(folder: Path) -> bool:
    return not (folder / "facts.json").is_file() or read_json(folder / "facts.json", _Facts).static_cases


def recorded_but_gone(folder: Path, census: Census) -> list[str]:
    """Only the files of cases that the census lacks are read."""
    recorded = walk(folder / "cases", ".json")
    expected = {case_path(folder, case.id) for case in census.cases} if recorded else set()
    return sorted(read_json(path, _CaseFile).case for path in recorded if path not in expected)


def read_summary(folder: Path) -> Census:
    """A recorded census with only the cases that its baseline names, which is enough for a first screen."""
    facts = read_json(folder / "facts.json", _Facts)
    foreign = facts.schema is not None
    maker = f"revl’s {facts.engine}" if foreign else facts.engine
    origin = msgspec.structs.replace(Origin.of(RECORDED), planted=facts.planted, saved_in=f"{folder}, by {maker}")
    baseline = read_baseline(folder)
    buckets = baseline.buckets if baseline else {}
    cases = [Case(case_id, bucket) for bucket, ids in buckets.items() for case_id in ids]
    return Census(
        origin,
        facts.checker_version or facts.schema or "",
        cases,
        facts.probe,
        foreign=foreign,
        static_cases=facts.static_cases,
    )


def read_census(folder: Path, job: Job) -> Census:
    census = read_summary(folder)
    census.cases = sorted(_cases_in(folder, job, foreign=census.foreign), key=lambda case: case.id)
    return census


def _cases_in(folder: Path, job: Job, *, foreign: bool) -> Iterator[Case]:
    table = folder / "cases.jsonl"
    if table.is_file():
        rows = [read_json(table, tuple[str, str], row) for row in read_text(table).split("\n") if row.strip()]
        if not foreign:
            _require_known((bucket for _, bucket in rows), table)
        yield from (Case(case_id, bucket) for case_id, bucket in rows)
    tree = survey(folder / "cases")
    if tree.unread and (folder / "cases").exists():
        raise ArctuiError("\n".join(f"{path}: {reason}" for path, reason in tree.unread.items()))
    for done, path in enumerate(path for path in tree.files if path.suffix == ".json"):
        if not done % 2000:
            job.progress(f"read {done:,} cases")
        record = read_json(path, _CaseFile)
        if not str(path).endswith(f"cases{os.sep}{record.case}.json") and path != case_path(folder, record.case):
            raise ArctuiError(f"{path}: it holds the case {record.case}, which belongs in another file")
        if not foreign:
            _require_known(record.buckets, path)
        for bucket in record.buckets:
            yield Case(record.case, bucket, **{name: getattr(record, name) for name in _SHARED_FIELDS})
