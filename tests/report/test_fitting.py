import random

import pytest
from rich.cells import cell_len

from arctui.report.fitting import fitted

ROW = [("%1: ", ""), ("Item", "type spare"), (" [Aggregate]", "muted detail"), (" = Project %8.1", "")]
LABEL = (" ◂ born here", "aside fault")


def text(spans, width, **options):
    return "".join(part for part, _ in fitted(spans, width, **options))


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (36, "%1: Item [Aggregate] = Project %8.1 "),
        (24, "%1: Item… = Project %8.1"),
        (20, "%1: … = Project %8.1"),
        (15, "%1: … = Projec…"),
    ],
)
def test_representations_then_types_give_way_before_code(width, expected):
    assert text(ROW, width) == expected


def test_types_can_be_kept():
    assert text(ROW, 24, elide=False) == "%1: Item [Aggregate] = …"


def test_a_label_is_cut_before_the_code_is():
    assert text([*ROW, LABEL], 50) == "%1: Item [Aggregate] = Project %8.1    ◂ born here"
    assert text([*ROW, LABEL], 26) == "%1: … = Project %8.1 ◂ bo…"


def test_a_scrolled_line_is_marked_on_the_left():
    assert text([("abcdefgh", "")], 5, pan=2) == "…def…"


@pytest.mark.parametrize("seed", range(20))
def test_a_line_takes_its_width_and_no_cut_is_unmarked(seed):
    chance = random.Random(seed)
    for _ in range(100):
        roles = [*chance.choices(["", "spare", "detail"], k=4), chance.choice(["", "aside", "right"])]
        spans = [("".join(chance.choices("ab漢", k=chance.randrange(8))), role) for role in roles]
        width, pan = chance.randrange(1, 40), chance.choice([0, 0, 3])
        shown = text(spans, width, pan=pan)
        assert cell_len(shown) == width
        assert "…" in shown or shown.replace(" ", "") == "".join(part for part, _ in spans)
