"""What a report shows in place of its stepper when scripts are off."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from arctui.captures.comparison import Track
from arctui.report.html.page import Section
from arctui.report.html.stepper import anchor, without_row
from arctui.report.styled import line
from arctui.report.text_steps import unified_text

_SHOWN_LINES = 1500


def still_sections(
    tracks: Sequence[Track], links: Sequence[str], *, with_last_ir: bool = False, only: str | None = None
) -> list[Section]:
    """What the links lead to comes first. `only` names the one phase to show besides, which is then shown whole."""
    anchors: dict[str, list[str]] = defaultdict(list)
    for link in links:
        anchors[without_row(link)].append(link.removeprefix("#"))
    ranks = {place: rank for rank, place in enumerate(anchors)}
    wanted = []
    for number, track in enumerate(tracks):
        steps = [step for step in track.steps if step.has_ir]
        for step in steps:
            place = without_row(anchor(number, track.name, step.phase, 0))
            is_whole = step.phase == only if only else with_last_ir and step is steps[-1]
            if place in anchors or is_whole or (step.changed and not only):
                wanted.append((place, track, step, is_whole or (with_last_ir and place in anchors)))
    sections = []
    room = _SHOWN_LINES
    for place, track, step, is_whole in sorted(wanted, key=lambda each: ranks.get(each[0], len(ranks))):
        shown = list(islice(unified_text(step.diff, colour=False, whole=is_whole or not step.changed), room))
        room -= len(shown)
        sections.append(Section(f"{track.title} at {step.phase}", shown, anchors=anchors.pop(place, ())))
        if not room:
            cut = line((f"This is cut at {_SHOWN_LINES:,} lines. The rest needs scripts.", "muted"))
            return [*sections, Section("More", [cut], anchors=[each for left in anchors.values() for each in left])]
    return sections
