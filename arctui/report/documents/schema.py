"""The JSON Schema of every command's document."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, get_args, get_type_hints

import msgspec

from arctui.report.documents.base import ErrorDocument
from arctui.report.documents.census import CensusDocument
from arctui.report.documents.check import CheckDocument
from arctui.report.documents.dual import DualDocument
from arctui.report.documents.fuzz import FuzzDocument
from arctui.report.documents.reduce import ReduceDocument
from arctui.report.documents.run import RunDocument
from arctui.report.documents.snapshots import SnapshotsDocument
from arctui.report.documents.steps import DiffDocument, StepDocument, TextDiffDocument, UnmergedDocument
from arctui.targets.doctor import Diagnosis

DOCUMENTS: dict[str, list[type]] = {
    "step": [StepDocument],
    "diff": [DiffDocument, TextDiffDocument, UnmergedDocument],
    "check": [CheckDocument],
    "run": [RunDocument],
    "dual": [DualDocument],
    "test": [SnapshotsDocument],
    "review": [SnapshotsDocument],
    "census": [CensusDocument],
    "reduce": [ReduceDocument],
    "fuzz": [FuzzDocument],
    "demo": [StepDocument],
    "doctor": [Diagnosis],
}
"""What each command may print, apart from an error."""


def json_schema(command: str | None = None) -> dict[str, Any]:
    """Of one command, or of all. Each command's own is in `$defs`, under its name."""
    wanted = {name: [*kinds, ErrorDocument] for name, kinds in DOCUMENTS.items() if command in (None, name)}
    roots = list(dict.fromkeys(kind for kinds in wanted.values() for kind in kinds))
    references, definitions = msgspec.json.schema_components(roots)
    for struct in _structs_in(roots, set()):
        properties = definitions[struct.__name__]["properties"]
        for field, text in _descriptions(struct):
            properties[field] = {"description": text, **properties[field]}
    by_kind = dict(zip(roots, references, strict=True))
    commands = {name: {"anyOf": [by_kind[kind] for kind in kinds]} for name, kinds in wanted.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"arctui {command or 'COMMAND'} --json",
        "description": "A later release may add keys, and values to an enum.",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in commands],
        "$defs": commands | dict(sorted(definitions.items())),
    }


def schema_text(command: str | None = None) -> str:
    return msgspec.json.format(msgspec.json.encode(json_schema(command)), indent=1).decode() + "\n"


def _structs_in(annotations: list[Any], seen: set[type]) -> Iterator[type]:
    for annotation in annotations:
        yield from _structs_in(list(get_args(annotation)), seen)
        if isinstance(annotation, msgspec.StructMeta) and annotation not in seen:
            seen.add(annotation)
            yield annotation
            yield from _structs_in(list(get_type_hints(annotation).values()), seen)


def _descriptions(struct: type) -> Iterator[tuple[str, str]]:
    """Python keeps no docstring for a field, so they are read from the source."""
    for owner in struct.__mro__:
        if owner.__module__.startswith("arctui."):
            (definition,) = ast.parse(inspect.getsource(owner)).body
            assert isinstance(definition, ast.ClassDef)
            for pair in pairwise(definition.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                        yield field, inspect.cleandoc(text)
