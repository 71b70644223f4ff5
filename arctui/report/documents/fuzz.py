"""`fuzz`."""

from msgspec import Struct

from arctui.captures.model import OriginFacts
from arctui.fuzz.campaign import Campaign
from arctui.fuzz.groups import Group
from arctui.fuzz.request import FuzzRequest
from arctui.report.documents.base import Document, origin_entry
from arctui.report.fuzzing import bucket_counts
from arctui.targets.command import command_for


class FuzzGroup(Struct):
    signature: str
    cause: str
    """What its programs have in common, such as a pass or a line of the build's log."""
    count: int
    file: str
    """The reduced example or, if `not_reduced` says why, the example as it was generated."""
    lines: int
    not_reduced: str | None
    bucket: str
    symptoms: dict[str, int]
    """How many of its programs have each signature."""
    programs: list[str]
    """Each failing program as it was generated, the example first."""
    reopen: str
    """The command that shows the failure of `file`."""


class FuzzDocument(Document):
    n: int
    groups: list[FuzzGroup]
    seed: int
    resumed: int
    """How many of the programs an earlier run had judged."""
    buckets: dict[str, int]
    not_judged: dict[str, str]
    """Each program that did not build or finish, with the reason."""
    left_out: list[str]
    """The features that the compiler's interpreter refuses."""
    reached: dict[str, str]
    """Each construct of the reach ledger that was reached, with the first program to reach it."""
    unreached: list[str]
    engine: str
    origin: OriginFacts


def _group(group: Group, request: FuzzRequest) -> FuzzGroup:
    return FuzzGroup(
        signature=group.signature,
        cause=group.members[0].cause,
        count=len(group.members),
        file=str(group.file),
        lines=group.lines,
        not_reduced=group.not_reduced or None,
        bucket=group.members[0].bucket,
        symptoms=group.symptoms,
        programs=[str(request.folder.program(member.number)) for member in group.members],
        reopen=str(command_for("dual", [request.document(group.file)])),
    )


def fuzz_document(campaign: Campaign) -> FuzzDocument:
    request = campaign.request
    folder = request.folder
    origin = request.target.engine.origin
    reached = campaign.first_to_reach
    return FuzzDocument(
        n=len(campaign.results),
        groups=[_group(group, request) for group in campaign.groups],
        seed=request.seed,
        resumed=campaign.resumed,
        buckets=bucket_counts(campaign),
        not_judged={str(folder.program(result.number)): result.why for result in campaign.not_judged},
        left_out=campaign.setting.left_out,
        reached={construct: str(folder.program(number)) for construct, number in reached.items()},
        unreached=[construct for construct in request.constructs if construct not in reached],
        engine=origin.engine,
        origin=origin_entry(origin),
    )
