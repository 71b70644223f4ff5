"""Plain names in place of those that a generator numbered. A name that a person chose says something, and stays."""

import re
from string import ascii_lowercase

from arctui.ori.reducing.survey import Survey
from arctui.ori.reducing.tree import TAKE_A_LABEL, Kind, Node

_NUMBERED = re.compile(r"([A-Za-z]+)_?\d+")
_NAMING = {Kind.WORD, Kind.NAME, Kind.STRUCT, Kind.FUNCTION, Kind.TYPE, Kind.VARIANT, Kind.PARAM, Kind.FIELD}
_NAMING |= {Kind.LABELLED, Kind.PUNNED}


def with_plain_names(survey: Survey) -> Node:
    named = [node for node in survey.file.walk() if _name_in(node)]
    taken = set(map(_name_in, named))
    declared = {binding.name for bindings in survey.bindings.values() for binding in bindings}
    declared.update(node.text for node in named if node.kind in (Kind.FUNCTION, Kind.TYPE, Kind.VARIANT, Kind.PARAM))
    declared.update(_name_in(node) for node in named if node.kind in TAKE_A_LABEL)
    renamed = {}
    for name in dict.fromkeys(map(_name_in, named)):
        if name in declared and (numbered := _NUMBERED.fullmatch(name)):
            stem = numbered[1]
            letters = ascii_lowercase.upper() if stem[0].isupper() else ascii_lowercase
            choices = [stem, *letters] if len(stem) > 1 and stem[0].isupper() else list(letters)
            renamed[name] = next((choice for choice in choices if choice not in taken), name)
            taken.add(renamed[name])
    return _renamed(survey.file, renamed)


def _name_in(node: Node) -> str:
    """A loop's or a jump's is its label. Empty if it has none."""
    if node.kind in TAKE_A_LABEL:
        return node.text.partition(":")[2].partition(" ")[0]
    return node.text.strip(" $:") if node.kind in _NAMING else ""


def _renamed(node: Node, names: dict[str, str]) -> Node:
    if not node:
        return node
    name = _name_in(node)
    text = node.text.replace(name, names[name]) if name in names else node.text
    return Node(node.kind, text, [_renamed(kid, names) for kid in node.kids], node.serial)
