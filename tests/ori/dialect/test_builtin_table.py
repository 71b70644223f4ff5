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
from arctui.support.config import CallResult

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
ITERATOR_METHODS_WITH_A_CLOSURE = {
    "all",
    "any",
    "filter",
    "find",
    "flat_map",
    "fold",
    "for_each",
    "map",
    "rfind",
    "rfold",
}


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
        assert 0 not in row.effect.consumes + row.effect.may_consume
    assert set(row.engine_takes) <= set(row.effect.may_consume)
    assert set(row.effect.consumes).isdisjoint(row.effect.may_consume)


def test_what_the_methods_of_collections_take_in_the_engine():
    """Users' baselines hold these marks."""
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
        rows = [row for row in BUILTINS if row.receiver is receiver and row.taken_in_engine]
        assert {row.name: row.taken_in_engine for row in rows} == stated


def test_the_operands_on_which_versions_differ():
    by_positions = {
        (0,): "any.panic any.ori_panic standard.from_utf8 standard.from_utf8_unchecked",
        (1,): """ordering.then_with range.map range.filter tuple.equals tuple.compare error.with_trace channel.send
            option.unwrap_or option.or option.ok_or option.equals option.compare
            result.unwrap_or result.equals result.compare iterator.fold iterator.rfold""",
        (2,): "list.set list.insert",
        (1, 2): "range.fold map.update",
    }
    stated = {name: positions for positions, names in by_positions.items() for name in names.split()}
    rows = [row for row in BUILTINS if row.effect.may_consume]
    assert {f"{row.receiver}.{row.name}": row.effect.may_consume for row in rows} == stated


def first_argument(name, receiver):
    """The text of its type, for a callee in upstream's list."""
    if name in ("default", "zero"):
        return ""
    if name.startswith("from_"):
        return "[byte]" if receiver == "str" else "int"
    return TYPES.get(receiver, receiver)


def positions_taken(callee):
    """Upstream's list, corrected from its source."""
    name = callee["name"]
    if name == "ori_list_take":
        return [0]
    listed = [int(position) for position in callee["upstream_owned_positions"].split(",") if position != "none"]
    if callee["receiver"] == "Iterator" and name in ITERATOR_METHODS_WITH_A_CLOSURE:
        # The list was made from a copy of the registry from before closures were borrowed.
        return listed[:-1]
    return listed


def test_every_callee_in_upstreams_list_has_its_effect(corpus):
    listed = csv.DictReader((corpus / "ori/callees.tsv").read_text().splitlines(), delimiter="\t")
    callees = [callee for callee in listed if callee["receiver"] != "pattern"]
    assert len(callees) >= 464
    for callee in callees:
        effect = builtin_effect(callee["name"], read_type(first_argument(callee["name"], callee["receiver"])))
        assert effect is not None, callee
        assert sorted(effect.consumes + effect.may_consume) == positions_taken(callee), callee
        assert (effect.result is CallResult.VIEW) == (callee["note"] == "result is a view"), callee


@pytest.mark.parametrize(
    ("receiver", "names"),
    [
        ("bool", "clone compare debug equals hash not to_int to_str"),
        ("(int, str)", "clone compare debug equals hash len to_str"),
        ("()", "clone compare debug equals hash"),
        ("chan<str>", "close is_closed is_empty len receive recv send try_receive try_recv"),
    ],
)
def test_the_receivers_that_upstreams_list_lacks(receiver, names):
    assert [name for name in names.split() if builtin_effect(name, read_type(receiver)) is None] == []


@pytest.mark.parametrize(
    ("name", "receiver", "known"),
    [
        ("len", "(int, int)", True),
        ("min", "str", True),
        ("clone", "Point", True),
        ("__index", "Point", True),
        ("is_less", "Ordering", True),
        ("from_seconds", "int", True),
        ("default", "", True),
        ("ori_catch_recover", "", True),
        ("zero", "Point", False),
        ("zero", "int", False),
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
