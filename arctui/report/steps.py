"""The pieces that describe a step: its title, deltas, changes and values."""

from collections.abc import Sequence

from arctui.analysis.values import FollowedValue
from arctui.captures.comparison import Side, Step, Track
from arctui.captures.model import Maker
from arctui.diff.alias_changes import alias_changes
from arctui.diff.changes import Change
from arctui.ir.dialect import Dialect
from arctui.ir.model import Counts, SourceRange
from arctui.report.accounts import account_lines
from arctui.report.commits import commit_label
from arctui.report.highlight import source_spans
from arctui.report.places import Place
from arctui.report.side_by_side import SIGNS
from arctui.report.styled import LazyLines, Line, Span, first_lines, line, message
from arctui.support.text import first_of, plural, shortened


def _signed(number: int) -> str:
    return f"+{number}" if number >= 0 else f"−{-number}"


def rc_deltas(step: Step) -> list[Span]:
    return [(text, role) for text, role in deltas(step) if role in ("retain", "release")]


def deltas(step: Step) -> list[Span]:
    """Retains, releases and blocks gained or lost."""
    old = step.before.checkpoint.counts if step.before else None
    new = step.after.checkpoint.counts if step.after else None
    if not old or not new:
        return []
    parts = (
        (new.rc_incs - old.rc_incs, "inc", "retain"),
        (new.rc_decs - old.rc_decs, "dec", "release"),
        (new.blocks - old.blocks, "bb", "muted"),
    )
    return [(f" {_signed(delta)}{unit}", role) for delta, unit, role in parts if delta]


def maker_label(step: Step) -> list[Span]:
    point = step.side.checkpoint
    return [("  [harness's IR]", "muted")] if point.maker is Maker.HARNESS else commit_label(point)


def blamed(step: Step) -> str:
    """The pass, or the range of passes, behind a step's differences."""
    before = step.before
    after = step.after
    if not before or not after or before.history is not after.history:
        return step.phase
    if before.index > after.index:
        return f"{step.phase}, against the later {before.checkpoint.phase}"
    return after.history.passes_between(before.index, after.index)


def named_counts(counts: Counts) -> dict[str, int]:
    return {"retains": counts.rc_incs, "releases": counts.rc_decs, "blocks": counts.blocks, "variables": counts.vars}


def without_ir(side: Side | None) -> list[Line]:
    """What stands in for IR that is missing."""
    if side is None:
        return [line(("The function does not exist on this side.", "muted"))]
    point = side.checkpoint
    if point.listing and point.listing.damage:
        raw = [line((shortened(text, 500), "muted")) for text in point.listing.raw.rstrip().split("\n")]
        return [*message(point.listing.damage, "fault"), line(), *first_lines(raw, 2000)]
    assert point.counts
    lines = [line((f"  {name:<10}", "muted"), f"{count:>6}") for name, count in named_counts(point.counts).items()]
    if point.listing:
        return lines
    return [line(("Counts only: the compiler prints no IR here.", "unverified")), *lines, *account_lines(side)]


def change_line(change: Change, step: int | None = None) -> Line:
    return line((f"{SIGNS[change.status]} ", change.status), change.text, link=Place(change.before, change.after, step))


def change_lines(step: Step) -> Sequence[Line]:
    if step.alone:
        return [line(("Nothing earlier to compare with.", "muted"))]
    if not step.has_ir:
        return [line(("Only counts are known:", "muted"), *(deltas(step) or [(" they are unchanged.", "muted")]))]
    changes = step.diff.changes
    if not step.changed:
        return [line(("No change, numbering and block order aside.", "muted"))]
    aliases = [
        line(("≡ ", "moved"), change.text, link=Place(change.before, change.after))
        for change in alias_changes(step.diff)
    ]
    function = step.diff.after
    for row in step.annotated:
        instr = function.instr_at(row) if function else None
        if function and instr:
            aliases.append(line(("‹ ", "changed"), f"{instr.note}: {function.row_text(row)}", link=Place(after=row)))
    count = len(changes)
    return LazyLines(count + len(aliases), lambda at: change_line(changes[at]) if at < count else aliases[at - count])


def detail_lines(step: Step) -> Sequence[Line]:
    """The changes, then what the compiler told. With no IR, that is in `without_ir`."""
    changes = change_lines(step)
    told = account_lines(step.after) if step.side.checkpoint.listing else []
    count = len(changes)
    return LazyLines(count + len(told), lambda at: changes[at] if at < count else told[at - count]) if told else changes


def value_lines(
    value: FollowedValue, track: Track, history: dict[int, list[Change]], held: dict[int, str]
) -> list[Line]:
    function = value.function
    groups = (("aliases", value.names), ("on some paths", value.merged), ("views", value.views))
    named = [
        f"{title}: {' '.join(first_of(list(map(function.var_name, sorted(names))), 40))}"
        for title, names in groups
        if names
    ]
    lines = [
        line(
            (f"{function.var_name(value.var)}: {function.types.get(value.var, '?')}", "accent"),
            "  " + " · ".join(named),
        )
    ]
    born = function.definitions.get(value.root)
    if born is not None:
        lines.append(line(("born     ", "muted"), function.row_text(born), link=Place(after=born)))
    for row in value.rc_rows:
        block = function.block_at(row)
        place = f"  in {function.block_name(block.id)}" if block else ""
        count = f", leaving{held[row]}" if row in held else ""
        lines.append(
            line(("counted  ", "muted"), function.row_text(row), (place + count, "muted"), link=Place(after=row))
        )
    for index, changes in history.items():
        for change in changes:
            entry = change_line(change, index)
            entry.spans.insert(0, (f"{track.steps[index].phase}  ", "label"))
            lines.append(entry)
    return lines if history else [*lines, line(("No pass touches it.", "muted"))]


def source_lines(dialect: Dialect, source: str, span: SourceRange | None = None) -> Sequence[Line]:
    if not source:
        return [line((f"No source came with this IR. Open its `{dialect.source_suffix}` file to see both.", "muted"))]
    texts = source.removesuffix("\n").split("\n")

    def make(at: int) -> Line:
        text = texts[at]
        if not span or span[0] != at + 1:
            return line((f"{at + 1:>4} ", "muted"), *source_spans(dialect, text))
        start = span[1] - 1
        end = span[2] - 1
        marked = [(part, f"{role} word") for part, role in source_spans(dialect, text[start:end])]
        before = source_spans(dialect, text[:start])
        after = source_spans(dialect, text[end:])
        return line((f"{at + 1:>4}▸", "accent"), *before, *marked, *after)

    return LazyLines(len(texts), make)


def summary_text(summary: dict[str, int]) -> str:
    counts = ", ".join(f"{count:,} {status}" for status, count in summary.items())
    return f"{plural(sum(summary.values()), 'instruction')} marked: {counts}"
