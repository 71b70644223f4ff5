"""Which variables name the same value."""

from collections import Counter, defaultdict

from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder, search_tree
from arctui.ir.model import Function
from arctui.ir.ops import NO_VAR
from arctui.support.cached import cached


def repeated(variables: list[int]) -> set[int]:
    if len(set(variables)) == len(variables):
        return set()
    return {var for var, count in Counter(variables).items() if count > 1}


class Aliases:
    """Alias classes: copies, and block parameters that receive one value on every edge, loops included."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.order = reverse_postorder(function)
        self.inputs: dict[int, list[int]] = defaultdict(list)
        """For each copy and block parameter, the variables whose value it takes."""
        self.parents: dict[int, int] = {}
        """For each projection, the variable it is a view into."""
        definitions = list({param.var for param in function.params})
        for block in self.order:
            for param in block.params:
                definitions.append(param.var)
            for instr in block.instrs:
                if instr.dst != NO_VAR:
                    definitions.append(instr.dst)
                    if type(instr) is ops.Copy:
                        self.inputs[instr.dst].append(instr.args[0])
                    elif type(instr) is ops.Project:
                        self.parents[instr.dst] = instr.args[0]
                elif type(instr) is ops.Jump and instr.args:
                    self._add_inputs(instr)
        self.redefined = repeated(definitions)
        self.roots = self._solve()
        """The first name of the value, for each variable that is only another name for it."""

    def _add_inputs(self, jump: ops.Jump) -> None:
        target = self.function.by_id.get(jump.target)
        if target:
            for param, arg in zip(target.params, jump.args, strict=False):
                self.inputs[param.var].append(arg)

    def _solve(self) -> dict[int, int]:
        # Optimistic: an input not reached yet is assumed to agree, which is what sees through loops.
        pending = self.inputs
        if self.redefined:
            pending = {var: inputs for var, inputs in pending.items() if var not in self.redefined}
        roots: dict[int, int] = {}
        # Without loops, every input is settled before it is read, and one sweep is enough.
        changed, assumed = _sweep(pending, roots)
        while changed and assumed:
            changed, _ = _sweep(pending, roots)
        return {var: root for var, root in roots.items() if var != root}

    def root(self, var: int) -> int:
        return self.roots.get(var, var)

    @cached
    def classes(self) -> dict[int, list[int]]:
        """The members of each class by its root, in order of definition."""
        classes: dict[int, list[int]] = defaultdict(list)
        definitions = self.function.definitions
        for var in sorted(definitions, key=definitions.__getitem__):
            classes[self.roots.get(var, var)].append(var)
        return dict(classes)

    def same(self, var: int) -> list[int]:
        return self.classes.get(self.root(var), [var])

    @cached
    def _outputs(self) -> dict[int, list[int]]:
        outputs = defaultdict(list)
        for var, inputs in self.inputs.items():
            for source in inputs:
                outputs[source].append(var)
        for _, instr in self.function.instrs:
            if type(instr) is ops.Select:
                for source in instr.choices:
                    outputs[source].append(instr.dst)
        return outputs

    def reached(self, var: int) -> set[int]:
        """Every variable that holds this value on at least one path."""
        return set(search_tree(self.same(var), self._outputs))

    def views(self, var: int) -> set[int]:
        """Projections of the value, at any depth, and their aliases."""
        children = defaultdict(list)
        for view, parent in self.parents.items():
            children[self.root(parent)].append(view)
        roots = search_tree([self.root(var)], children).keys() - {self.root(var)}
        return {member for root in roots for member in self.same(root)}


def _sweep(pending: dict[int, list[int]], roots: dict[int, int]) -> tuple[bool, bool]:
    """Give each variable the root of its inputs. Returns whether any changed, and whether any input had none yet."""
    changed = False
    assumed = False
    for var, inputs in pending.items():
        old = roots.get(var)
        if old == var:
            continue
        if len(inputs) == 1:
            new = roots.get(inputs[0], NO_VAR) if inputs[0] in pending else inputs[0]
            assumed |= new == NO_VAR
        else:
            found = {roots.get(source, NO_VAR) if source in pending else source for source in inputs}
            assumed |= NO_VAR in found
            new = _agreed_root(var, found)
        if new not in (NO_VAR, old):
            roots[var] = new
            changed = True
    return changed, assumed


def _agreed_root(param: int, roots: set[int]) -> int:
    """A block parameter that receives different values is a value of its own. `NO_VAR` stands for not known yet."""
    others = roots - {NO_VAR, param}
    if len(others) > 1:
        return param
    return others.pop() if others else NO_VAR
