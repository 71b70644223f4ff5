"""The findings of `check` as SARIF 2.1.0, with what GitHub's code scanning requires."""

import hashlib
import re
from collections import Counter
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from arctui import __version__
from arctui.analysis.findings import FindingKind
from arctui.captures.model import Origin
from arctui.report.documents.check import CheckDocument
from arctui.report.documents.findings import FindingEntry, ListingEntry
from arctui.report.documents.spots import Spot
from arctui.report.findings import LATENT
from arctui.report.sarif_places import Json, Places
from arctui.support.files import refuse_foreign, write_atomic
from arctui.support.sharing import hide_home_in_message
from arctui.support.stored import encode_json
from arctui.support.text import plural

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SIGNATURE = f'{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{{"driver":{{"name":"arctui"'
MAX_RESULTS = 5000
"""GitHub shows no more."""
_NUMBER = re.compile(r"(?<=[%a-z_.#])\d+\b")
"""One that ends a name, as in `%3`, `bb3`, `x_3` and `left.3`."""
_LINK = re.compile(r"\[([^\[\]]*)\]\(")


class _Rule(Struct, frozen=True):
    level: str
    short: str
    full: str


_RULES = {
    FindingKind.LEAK: _Rule(
        "error", "A reference is never released", "On some path, a function ends while it still holds a reference."
    ),
    FindingKind.DOUBLE_FREE: _Rule(
        "error",
        "A reference is given up twice",
        "On some path, a function releases a dead value, or spends a reference that it does not hold.",
    ),
    FindingKind.USE_AFTER_FREE: _Rule(
        "error",
        "A value is used after its last release",
        "On some path, a function reads, passes or returns a value that may be dead.",
    ),
    FindingKind.CONTRACT: _Rule(
        "error", "A contract is broken", "A function's body or one of its calls disagrees with its ownership contract."
    ),
    FindingKind.STRUCTURE: _Rule(
        "error", "The IR is not well formed", "The IR breaks a rule of form, such as by using an undefined variable."
    ),
    FindingKind.REDUNDANT_PAIR: _Rule(
        "note", "A retain and a release cancel", "A retain and a release of one value can both be removed."
    ),
    FindingKind.COPY: _Rule(
        "note", "A change in place is a copy", "A value is changed while another reference is held, so it is copied."
    ),
}
_HELP = "The message gives the repair, if the checker found one that passes, and the command that opens the finding."


def guard(path: Path) -> None:
    refuse_foreign(path, _SIGNATURE, "SARIF file")


def write_sarif(path: Path, document: CheckDocument, command: str, *, hints: bool) -> None:
    guard(path)
    write_atomic(path, encode_json(_log(document, command, hints=hints)) + "\n")


def _log(document: CheckDocument, command: str, *, hints: bool) -> Json:
    listed = [(finding, "error") for finding in document.findings]
    if hints:
        listed += ((hint, "note") for hint in document.hints)
    results = _Results(document.listings)
    gaps = [("error", problem) for problem in document.problems]
    gaps += (
        ("warning", f"{each.title} in {each.saved_in or each.file} is unverified: {each.message}")
        for each in document.unverified
    )
    if len(listed) > MAX_RESULTS:
        gaps.append(("warning", f"{plural(len(listed) - MAX_RESULTS, 'more result')} left out; --json has them all"))
    invocation = {
        "commandLine": command,
        "executionSuccessful": not document.problems,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(hide_home_in_message(text))} for level, text in gaps
        ],
    }
    run = {
        "tool": {"driver": {"name": "arctui", "semanticVersion": __version__, "rules": list(map(_rule, _RULES))}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [results.result(finding, level) for finding, level in listed[:MAX_RESULTS]],
        "properties": {
            "verdict": document.verdict,
            "rules": document.rules,
            "origins": [Origin(**asdict(origin)).shared() for origin in document.origins],
        },
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(kind: FindingKind) -> Json:
    rule = _RULES[kind]
    return {
        "id": kind,
        "name": kind.title().replace("-", ""),
        "shortDescription": {"text": rule.short},
        "fullDescription": {"text": rule.full},
        "help": {"text": f"{rule.full} {_HELP}"},
        "defaultConfiguration": {"level": rule.level},
        "properties": {"precision": "high", "problem.severity": "error" if rule.level == "error" else "recommendation"},
    }


def _message(text: str) -> Json:
    """In SARIF, braces hold a placeholder and `[text](target)` is a link."""
    return {"text": _LINK.sub(r"\\[\1\\](", text.replace("{", "{{").replace("}", "}}"))}


class _Results:
    def __init__(self, listings: list[ListingEntry]) -> None:
        self._listings = listings
        self._places = Places()
        self._seen: Counter[tuple[str, str]] = Counter()

    def result(self, finding: FindingEntry, level: str) -> Json:
        place = self._place(finding, finding)
        result = {
            "ruleId": finding.kind,
            "ruleIndex": list(_RULES).index(finding.kind),
            "level": level,
            "message": _message(_story(finding)),
            "locations": [
                {"physicalLocation": place, "logicalLocations": [{"name": finding.function, "kind": "function"}]}
            ],
            "partialFingerprints": {"primaryLocationLineHash": self._fingerprint(finding, place)},
        }
        if finding.born:
            result["codeFlows"] = [{"threadFlows": [{"locations": self._flow(finding)}]}]
        return result

    def _flow(self, finding: FindingEntry) -> list[Json]:
        stops: list[tuple[str, Spot | None]] = [
            ("born", finding.born),
            ("given up", finding.freed),
            ("last owned", finding.last_use if finding.kind is FindingKind.LEAK else None),
            (finding.kind, finding.fault),
        ]
        return [
            {
                "location": {
                    "physicalLocation": self._place(finding, spot),
                    "message": _message(f"{word}: {spot.instruction}"),
                }
            }
            for word, spot in stops
            if spot
        ]

    def _fingerprint(self, finding: FindingEntry, place: Json) -> str:
        """It outlasts renumbering, which rewrites most lines of a baseline."""
        uri = place["artifactLocation"]["uri"]
        rows = [_NUMBER.sub("", spot.instruction) for spot in (finding.born, finding.fault) if spot]
        digest = hashlib.sha256(encode_json([finding.kind, finding.function, rows]).encode()).hexdigest()[:16]
        self._seen[uri, digest] += 1
        return f"{digest}:{self._seen[uri, digest]}"

    def _place(self, finding: FindingEntry, row: FindingEntry | Spot) -> Json:
        if not finding.saved_in:
            return self._places.in_text(row.file or "", row.line or 1, row.source)
        ir = None if finding.listing is None else self._listings[finding.listing].ir
        return self._places.in_capture(finding.saved_in, ir or row.instruction or "", row.ir_line if ir else 1)


def _story(finding: FindingEntry) -> str:
    """Only its first sentence is shown where there is little room."""
    sentences = [f"In {finding.title}, {finding.message}."]
    if finding.saved_in and finding.file:
        sentences.append(f"This is a saved capture, of what was then {finding.file}:{finding.line}.")
    if finding.introduced_by:
        sentences.append(f"Introduced by: {finding.introduced_by}.")
    if finding.latent:
        sentences.append(f"It is {LATENT}.")
    if finding.repair:
        sentences.append(f"Repair: {'; '.join(edit.text for edit in finding.repair.edits)}.")
    return "\n".join([*sentences, f"To see it: {finding.command}"])
