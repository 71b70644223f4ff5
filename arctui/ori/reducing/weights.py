"""How much of a program would go with each node: the node, and its share of all that it refers to."""

from arctui.ori.reducing.reach import names_declared
from arctui.ori.reducing.survey import Survey
from arctui.ori.reducing.tree import Kind, Node

_DEEPEST = 150


class Weights:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._declarations = {
            name: kid for kid in survey.file.kids if kid.kind is not Kind.MEMBERS for name in names_declared(kid)
        }
        self._known: dict[Node, float] = {}
        self._total = survey.file.size

    def of(self, node: Node, depth: int = 0) -> float:
        if node not in self._known:
            # A recursive function comes back to this while it is being worked out.
            self._known[node] = node.size
            if depth < _DEEPEST:
                inside = sum([self.of(kid, depth + 1) - kid.size for kid in node.kids if kid.names])
                self._known[node] = min(self._total, node.size + inside + self._share(node, depth))
        return self._known[node]

    def _share(self, node: Node, depth: int) -> float:
        if binding := self._survey.binding_of.get(node):
            is_let = binding.owner.kind is Kind.LET
            return (self.of(binding.owner, depth + 1) if is_let else 2) / len(binding.uses)
        name = node.text.strip()
        mentions = self._survey.mentions.get(name)
        if node.kind in (Kind.NAME, Kind.WORD, Kind.STRUCT) and mentions and name in self._declarations:
            return self.of(self._declarations[name], depth + 1) / len(mentions)
        return 0
