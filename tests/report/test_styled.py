from hypothesis import given
from hypothesis import strategies as st

from arctui.report.styled import first_lines, line, wrapped
from tests.helpers import arc


@given(st.lists(st.text("ab ", max_size=30), max_size=6), st.integers(0, 60))
def test_wrapping_loses_no_word(texts, width):
    rows = wrapped(line(*texts, link=1), width)
    assert "".join("".join(row.text for row in rows).split()) == "".join("".join(texts).split())
    assert {row.link for row in rows} == {1}


def test_a_list_that_is_cut_says_so(cli, write, monkeypatch):
    assert [entry.text for entry in first_lines([line("a"), line("b"), line("c")], 1)] == ["a", "… and 2 more"]
    for number in range(33):
        monkeypatch.chdir(write(f"many/f{number}.arc", arc("Resume", name=f"f{number}")).parent)
    assert "… and 13 more" in cli().out
    assert "… and 3 more" in cli("step", ".", "--function", "nonesuch").err
