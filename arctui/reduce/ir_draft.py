"""IR as a draft. It carries its fault's repair, so that no edit can trade that fault for a new one that looks alike.

An instruction that the repair takes out, or puts in, has a note that says so. Edits are made to both versions at once,
and the repaired one must stay sound.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from arctui.engines.reducing import Draft, Move, ReducingSupport, chunks
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder, search_tree
from arctui.ir.model import Function
from arctui.reduce.ir_calls import Functions, header_edits
from arctui.reduce.ir_edits import UNIT, FunctionEdits
from arctui.reduce.ir_tidying import TIDYING, renumbered, with_instrs, without_idle_params
from arctui.repair.making import OpMaker
from arctui.repair.rewriting import whole_text
from arctui.support.cached import cached

ONLY_FAULTY = "only in the faulty version"
ONLY_MENDED = "only in the repaired version"
AT_FAULT = "where a fault with no repair is found"


class IrSetting(Struct, frozen=True):
    """What all the drafts of one reduction share."""

    support: ReducingSupport
    heading: str
    phase: str
    faulty: str | None
    """The function that must stay."""
    makers: Callable[[str], OpMaker | None]
    path: Sequence[int] = ()
    """The blocks that lead to the fault."""


class IrDraft(Draft):
    def __init__(self, functions: Functions, setting: IrSetting) -> None:
        self._functions = functions
        self._setting = setting
        self._notes = sorted(instr.note for each in functions.values() for _, instr in each.instrs if instr.note)
        self.text = self._text_without(ONLY_MENDED)
        self.mended = self._text_without(ONLY_FAULTY) if {ONLY_FAULTY, ONLY_MENDED}.intersection(self._notes) else None

    def _text_without(self, note: str) -> str:
        setting = self._setting
        texts = []
        for name, function in self._functions.items():
            version = with_instrs(function, lambda instr: [] if instr.note == note else [instr])
            text = whole_text(replace(version, name=function.dialect.printed_name(name)))
            texts.append(setting.support.at_phase(text, setting.phase))
        return setting.heading + "\n".join(texts)

    @cached
    def _size(self) -> tuple[int, ...]:
        """Every move makes this less, so none undoes another."""
        functions = self._functions.values()
        instrs = [instr for function in functions for _, instr in function.instrs]
        flow = sum(len(instr.targets) for instr in instrs) + sum(each.returns != UNIT for each in functions)
        flow += sum(map(_back_edges, functions))
        work = sum(
            1 for each in instrs if isinstance(each, ops.Calling) or (each.args and not isinstance(each, ops.RcOp))
        )
        operands = sum(len(instr.args) for instr in instrs if not isinstance(instr, ops.RcOp))
        return len(functions), flow, work, operands, len(instrs), len(self.text)

    @cached
    def _calls(self) -> dict[str, list[str]]:
        return _call_graph(self._functions)

    @cached
    def _called(self) -> set[str]:
        return {callee for callees in self._calls.values() for callee in callees}

    def moves(self) -> Iterator[Move]:
        called = self._called
        faulty = self._setting.faulty
        needed = search_tree([faulty] if faulty else [], self._calls)
        others = [name for name in self._functions if name not in needed and (faulty or name not in called)]
        for chunk in chunks(others):
            yield Move(frozenset(chunk), partial(self._without_functions, chunk))
        for name in others if not faulty else ():
            yield Move(frozenset([(name,)]), partial(self._without_functions, [name], keeps_callees=True))
        for name in sorted(self._functions, key=lambda name: (name != faulty, name in called)):
            yield from self._moves_in(name, is_called=name in called)
        yield Move(frozenset(["numbers"]), self._renumbered)

    def _moves_in(self, name: str, *, is_called: bool) -> Iterator[Move]:
        function = self._functions[name]
        steps = [*TIDYING, *([] if is_called else [without_idle_params])]

        def move(
            changes: Sequence[Hashable], make: Callable[[], Function | None], *then: Callable[[Function], Function]
        ) -> Move:
            keys = frozenset([(name, change, len(then)) for change in changes])
            return Move(keys, partial(self._with_function, name, make, then))

        yield move(["tidy"], lambda: function, *steps)
        path = self._setting.path if name == self._setting.faulty else ()
        editor = FunctionEdits(function, self._setting.makers(name), path, is_called=is_called)
        for change, make_all in header_edits(name, self._functions, editor) if is_called else ():
            yield Move(frozenset([(name, change)]), partial(self._with_functions, make_all))
        yield from (move(changes, make, *steps) for changes, make in editor.edits())
        # Tidying loses a fault in a block that only a hidden edge leads to.
        if len(reverse_postorder(function)) < len(function.blocks):
            yield from (move(changes, make) for changes, make in editor.edits())
            for chunk in chunks([block.id for block in function.blocks if block.id != function.entry]):
                yield move(chunk, partial(_without_blocks, function, chunk))
        yield from (move([step.__name__], lambda: function, step) for step in steps)

    def _with_function(
        self, name: str, make: Callable[[], Function | None], steps: Sequence[Callable[[Function], Function]]
    ) -> Draft | None:
        function = make()
        if not function:
            return None
        for step in steps:
            function = step(function)
        return self._if_smaller({**self._functions, name: function})

    def _with_functions(self, make: Callable[[], Functions]) -> Draft | None:
        return self._if_smaller(make())

    def _without_functions(self, names: Sequence[str], *, keeps_callees: bool = False) -> Draft | None:
        dropped = set(names)
        kept = {name: function for name, function in self._functions.items() if name not in dropped}
        return IrDraft(kept, self._setting) if kept and keeps_callees else self._if_smaller(kept)

    def _if_smaller(self, functions: Functions) -> Draft | None:
        """A function goes with the last call of it."""
        roots = [name for name in functions if name not in self._called or name == self._setting.faulty]
        reached = search_tree(roots, _call_graph(functions))
        new = IrDraft({name: each for name, each in functions.items() if name in reached}, self._setting)
        return new if reached and new._notes == self._notes and new._size < self._size else None

    def _renumbered(self) -> Draft | None:
        new = IrDraft({name: renumbered(function) for name, function in self._functions.items()}, self._setting)
        return new if new.text != self.text and new._size <= self._size else None


def _back_edges(function: Function) -> int:
    order = reverse_postorder(function)
    place = {block.id: at for at, block in enumerate(order)}
    return sum(
        place.get(target, len(order)) <= place[block.id] for block in order for target in block.terminator.targets
    )


def _without_blocks(function: Function, labels: Sequence[int]) -> Function | None:
    kept = [block for block in function.blocks if block.id not in labels]
    is_whole = not any(target in labels for block in kept for target in block.terminator.targets)
    return replace(function, blocks=tuple(kept)) if is_whole else None


def _call_graph(functions: Functions) -> dict[str, list[str]]:
    meant: dict[str, list[str]] = defaultdict(list)
    for name, function in functions.items():
        for spelling in {function.dialect.printed_name(name), function.dialect.called_as(name)}:
            meant[spelling].append(name)
    return {
        name: [
            callee
            for _, instr in function.instrs
            if isinstance(instr, ops.DirectCall | ops.PartialApply)
            for callee in meant.get(instr.callee.name, ())
        ]
        for name, function in functions.items()
    }
