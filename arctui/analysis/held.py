"""How many references to one value are held after each row, for the stepper's gutter."""

from collections import defaultdict

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.explorer import Explorer
from arctui.analysis.families import families_of
from arctui.analysis.moment import Moment
from arctui.analysis.refinement import Refiner
from arctui.analysis.survey import Survey


def held_counts(aliases: Aliases, convention: Convention, var: int) -> dict[int, set[int]]:
    """For each row that involves the value's family, the counts on the paths through it."""
    survey = Survey(aliases, convention)
    counts: dict[int, set[int]] = defaultdict(set)

    def observe(now: Moment) -> None:
        cell = now.cell(var)
        if cell and not cell.is_unconstrained:
            counts[now.row].add(cell.held())

    for family in families_of(survey, {aliases.root(var)}):
        if family.tests_sharing and survey.rules.uniform_objects:
            Refiner(Explorer(survey)).observe(family, observe)
        else:
            Explorer(survey).explore(family, observer=observe)
    return dict(counts)
