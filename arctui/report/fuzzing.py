"""A fuzzing run as lines."""

from collections import Counter
from collections.abc import Iterator

from arctui.census.buckets import rank
from arctui.fuzz.campaign import Campaign
from arctui.fuzz.groups import Group
from arctui.report.census import bucket_line, bucket_role, percent
from arctui.report.styled import Line, first_lines, line
from arctui.support.exit_codes import ExitCode
from arctui.support.text import first_of, plural

_EXAMPLES = 4
_NAMES = 6


def bucket_counts(campaign: Campaign) -> dict[str, int]:
    counts = Counter(result.bucket for result in campaign.results)
    return {bucket: counts[bucket] for bucket in sorted(counts, key=lambda bucket: (rank(bucket), bucket))}


def fuzzing_report(campaign: Campaign) -> Iterator[Line]:
    for group in campaign.groups:
        yield from _group_lines(group)
    if campaign.groups:
        yield line()
    counts = bucket_counts(campaign)
    yield from (bucket_line(bucket, count, max(counts.values()), 24) for bucket, count in counts.items())
    yield line()
    yield from _limits(campaign)
    yield from _reach(campaign)
    yield line(("engine: ", "muted"), (campaign.request.target.engine.origin.label, "paths"))
    yield _verdict(campaign)


def _group_lines(group: Group) -> Iterator[Line]:
    yield line((f"{len(group.members):>6,} ", "strong"), (group.signature, bucket_role(group.members[0].bucket)))
    note = f"; not reduced: {group.not_reduced}" if group.not_reduced else ""
    example = group.members[0]
    if example.phase and example.phase not in example.signature:
        note += f"; behaviour first changes in {example.phase}"
    if others := len(group.symptoms) - 1:
        note += f"; {plural(others, 'other symptom')} in the group"
    yield line("       ", (str(group.file), "paths"), (f"  {plural(group.lines, 'line')}{note}", "muted"))


def _limits(campaign: Campaign) -> Iterator[Line]:
    folder = campaign.request.folder
    if not_judged := campaign.not_judged:
        yield line((f"{plural(len(not_judged), 'program')} could not be judged:", "unverified"))
        reasons = [line((f"  {folder.program(each.number)}", "paths"), f": {each.why}") for each in not_judged]
        yield from first_lines(reasons, _EXAMPLES)
    if left_out := campaign.setting.left_out:
        names = ", ".join(first_of(left_out, _NAMES))
        yield line((f"left out, since the interpreter refuses {plural(len(left_out), 'feature')}: ", "muted"), names)


def _reach(campaign: Campaign) -> Iterator[Line]:
    reached = campaign.first_to_reach
    if not reached:
        if campaign.results:
            yield line(("reach: ", "muted"), "not measured, since no IR ran; so no program was steered by it")
        return
    yield line(("reach: ", "muted"), f"constructs {percent(len(reached), len(campaign.request.constructs))}")
    for construct in campaign.setting.towards:
        if construct in reached:
            program = str(campaign.request.folder.program(reached[construct]))
            yield line(f"  the corpus lacks {construct}, which this reaches: ", (program, "paths"))


def _verdict(campaign: Campaign) -> Line:
    request = campaign.request
    facts = [f"seed {request.seed}"]
    if request.shard:
        facts.append("shard {} of {}".format(*request.shard))
    if campaign.resumed:
        facts.append(f"{campaign.resumed:,} from earlier runs")
    programs = f"{plural(len(campaign.results), 'program')} ({', '.join(facts)})"
    if campaign.groups:
        failed = sum(len(group.members) for group in campaign.groups)
        return line(("✗ ", "fault"), f"{failed:,} of {programs} failed, in {plural(len(campaign.groups), 'group')}")
    if campaign.exit_code is ExitCode.CLEAN:
        return line(("✓ ", "clean"), f"no failure in {programs}")
    doubt = "not all were verified" if campaign.results else "there was nothing to run"
    return line(("? ", "unverified"), f"no failure in {programs}, but {doubt}")
