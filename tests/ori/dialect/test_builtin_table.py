import csv
import subprocess
import sys

import pytest

from arctui.ir.receivers import Receiver
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import HandleUse
from arctui.ori.dialect.builtin_table import BUILTINS
from arctui.ori.dialect.builtins import builtin_effect, handle_dropper, read_callee
from arctui.ori.dialect.types import read_type

TYPES = {
    "List": "[str]",
    "Map": "{str: str}",
    "Set": "{str}",
    "Range": "range<int>",
    "Option": "str?",
    "Result": "result<str, str>",
    "Iterator": "Iterator<str>",
    "prelude": "str",
    "runtime": "",
}
"""For the receivers in upstream's list that are not themselves types."""


def test_no_builtin_has_two_rows():
    assert len({row.key for row in BUILTINS}) == len(BUILTINS)


@pytest.mark.parametrize("row", BUILTINS, ids=lambda row: f"{row.receiver}.{row.name}")
def test_the_traits_of_a_row_fit_together(row):
    callee = read_callee(row.name)
    assert (callee.handle_use, callee.tested_tag) == (row.handle_use, row.tested_tag)
    if row.handle_use is HandleUse.MAKES:
        assert handle_dropper(callee) == read_callee(row.ended_by)
        assert read_callee(row.ended_by).handle_use is HandleUse.DROPS
    if row.copies_on_write:
        assert 0 in row.effect.consumes
    if row.only_reads:
        assert row.effect.consumes == ()


def test_what_the_methods_of_collections_take():
    """The machine obeys a call's marks, so no run shows that a row has lost its effect."""
    taken = {
        Receiver.LIST: {
            (0,): "iter remove reverse sort sort_stable to_dynamic to_fixed",
            (0, 1): "push prepend concat add",
            (0, 2): "set insert updated",
        },
        Receiver.MAP: {(0,): "iter insert remove", (0, 1): "merge", (0, 2): "updated"},
        Receiver.SET: {(0,): "iter insert remove union intersection difference"},
    }
    for receiver, by_positions in taken.items():
        stated = {name: positions for positions, names in by_positions.items() for name in names.split()}
        rows = [row for row in BUILTINS if row.receiver is receiver and row.effect.consumes]
        assert {row.name: row.effect.consumes for row in rows} == stated


def test_effects_agree_with_upstreams_list(corpus):
    """It also marks closures and plain operands as owned, which a call site's marks decide here."""
    for callee in csv.DictReader((corpus / "ori/callees.tsv").read_text().splitlines(), delimiter="\t"):
        receiver = callee["receiver"]
        effect = builtin_effect(callee["name"], read_type(TYPES.get(receiver, receiver)))
        if effect is None or callee["name"] == "ori_list_take":
            continue
        listed = tuple(
            int(position) for position in callee["upstream_owned_positions"].split(",") if position != "none"
        )
        if receiver in ("List", "Map", "Set", "runtime"):
            assert effect.consumes == listed, callee
        else:
            assert (0 in effect.consumes) == (0 in listed), callee


@pytest.mark.parametrize(
    ("name", "receiver", "known"),
    [
        ("len", "(int, int)", True),
        ("min", "str", True),
        ("clone", "Point", True),
        ("__index", "Point", True),
        ("is_less", "Ordering", True),
        ("len", "Point", False),
        ("int", "Point", False),
        ("trim", "[str]", False),
    ],
)
def test_the_receiver_decides_whether_a_name_is_a_builtin(name, receiver, known):
    assert (builtin_effect(name, read_type(receiver)) is not None) == known


def test_a_map_may_be_keyed_by_maps():
    assert [read_type(text).kind for text in ("{{str: int}: int}", "{{str: int}}")] == [TypeKind.MAP, TypeKind.SET]


def test_no_signature_is_parsed_before_it_is_needed():
    code = (
        "import sys; import arctui.ori.builtin.front; from arctui.ori.builtin.check.signatures import declaration_of;"
        "sys.exit(declaration_of.cache_info().currsize)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
