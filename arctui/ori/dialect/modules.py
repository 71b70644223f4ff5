"""Join the modules of one build, each of which is dumped by itself, into one program.

A dependency's functions are named `module.name`, and each call is rewritten to the name of the function that it means.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import History, Program
from arctui.ir import ops
from arctui.ir.linker import Linker
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.table import FunctionTable
from arctui.ir.vocabulary import CalleeRef, ClosureOf
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.names import printed_name
from arctui.ori.dialect.uses import read_uses
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text

_MOST_MODULES = 200
"""Of one build in a log. A log of a whole corpus would otherwise take quadratic time."""


class _Module:
    def __init__(self, program: Program, earlier: list["_Module"]) -> None:
        self.program = program
        self.path = os.path.realpath(program.name.replace("\0", ""))
        self.source = program.source or _source_at(self.path)
        self.prefix = ""
        self._earlier = earlier
        self._uses = list(read_uses(self.source, self.path))
        self.printed = {printed_name(history.name) for history in program.functions if _is_own(history, earlier)}
        self._linker = Linker(FunctionTable(program.at()))

    def has(self, name: str) -> bool:
        return name in self.printed

    def dependencies(self) -> Iterator["_Module"]:
        yield from (other for other in self._earlier if any(other.path in use.files for use in self._uses))
        if self.source or not self._earlier:
            return
        for function in self._linker.functions.values():
            for _, instr in function.instrs:
                found = self._meant_by_call(instr, function) if isinstance(instr, ops.DirectCall) else None
                if found:
                    yield found[0]

    def _declared(self, local: str) -> tuple["_Module", str] | None:
        """A later import comes before an earlier one, and a module may pass on what it imports."""
        for use in reversed(self._uses):
            name = use.original_of(local)
            other = next((other for other in reversed(self._earlier) if other.path in use.files), None)
            if name and other:
                return (other, name) if other.has(name) else other._declared(name)
        return None

    def _takes(self, name: str, call: ops.DirectCall, caller: Function) -> bool:
        if not self.has(name):
            return False
        given = [caller.types.get(arg) for arg in call.args]
        functions = self._linker.functions
        namesakes = (functions.find(key) for key in functions.names if printed_name(key) == name)
        return any(function and [param.ty for param in function.params] == given for function in namesakes)

    def _guessed(self, call: ops.DirectCall, caller: Function) -> tuple["_Module", str] | None:
        """For a method, which no import names, and where the source is not at hand."""
        alias, _, name = call.callee.name.rpartition(".")
        if alias and self.source:
            return None
        holders = [other for other in self._earlier if other._takes(name, call, caller)]
        if len(holders) > 1:
            holders = [other for other in holders if Path(other.path).stem == alias]
        return (holders[0], name) if len(holders) == 1 else None

    def _meant_by(self, name: str) -> tuple["_Module", str] | None:
        return (self, name) if self.has(name) else self._declared(name)

    def _meant_by_call(self, call: ops.DirectCall, caller: Function) -> tuple["_Module", str] | None:
        name = call.callee.name
        own = self._linker.resolve(call, caller)
        if isinstance(own, Function):
            return self, printed_name(own.name)
        if own is None:
            return self._meant_by(name) or self._guessed(call, caller)
        # It is a builtin, unless an import has that name and takes these arguments.
        found = self._declared(name)
        return found if found and found[0]._takes(found[1], call, caller) else None

    def histories(self) -> Iterator[History]:
        for history in self.program.functions:
            if self.has(printed_name(history.name)):
                for point in history.checkpoints:
                    if point.listing:
                        point.listing = self._linked_listing(point.listing)
                yield replace(history, name=self.prefix + history.name)

    def _linked_listing(self, listing: Listing) -> Listing:
        if function := listing.function:
            blocks = tuple(
                replace(block, instrs=tuple(self._linked(instr, function) for instr in block.instrs))
                for block in function.blocks
            )
            function = replace(function, name=self.prefix + function.name, blocks=blocks)
            listing = Listing.of(function, listing.file, listing.line, listing.skipped)
        if self.prefix:
            listing.written_in = self.path
        return listing

    def _linked(self, instr: Instr, function: Function) -> Instr:
        if isinstance(instr, ops.DirectCall) and (found := self._meant_by_call(instr, function)):
            return replace(instr, callee=_callee(instr.callee, found))
        if isinstance(instr, ops.PartialApply) and (found := self._meant_by(instr.callee.name)):
            return replace(instr, callee=_callee(instr.callee, found))
        if not isinstance(instr, ops.Construct | ops.Reuse) or not isinstance(instr.constructor, ClosureOf):
            return instr
        found = self._meant_by(instr.constructor.function)
        return replace(instr, constructor=ClosureOf(found[0].prefix + found[1])) if found else instr


def _callee(printed: CalleeRef, found: tuple[_Module, str]) -> CalleeRef:
    module, name = found
    return CalleeRef(module.prefix + name) if module.prefix else printed


def _is_own(history: History, earlier: list[_Module]) -> bool:
    """April traces a module again after its dump, where that looks like the start of the next one."""
    if history.with_ir() is not None or not earlier:
        return True
    return earlier[-1].program.rules.exact_calls or not earlier[-1].has(history.name)


def _source_at(path: str) -> str:
    with suppress(ArctuiError):
        if path.endswith(ORI.source_suffix) and os.path.isfile(path):
            return read_text(Path(path))
    return ""


def _modules_of(programs: list[Program]) -> list[_Module]:
    modules: list[_Module] = []
    for program in programs:
        modules.append(_Module(program, list(modules)))
    return modules


def _name_dependencies(dependencies: list[_Module], root: _Module) -> None:
    """As the compiler does: by the path below the root's folder, or else by the file's name alone."""
    folder = Path(root.path).parent
    taken = set(root.printed)
    for module in dependencies:
        path = Path(module.path)
        folders = path.parent.relative_to(folder).parts if path.parent.is_relative_to(folder) else ()
        name = re.sub(r"[^\w.-]", "_", ".".join([*folders, path.stem]))
        while any(f"{name}.{function}" in taken for function in module.printed):
            name += "_"
        module.prefix = f"{name}."
        taken.update(module.prefix + function for function in module.printed)


def joined(programs: list[Program]) -> Program:
    """The modules of one build, in the order in which they were compiled. The last is the root."""
    modules = _modules_of(programs)
    *dependencies, root = modules
    _name_dependencies(dependencies, root)
    return replace(
        root.program,
        functions=[history for module in (root, *dependencies) for history in module.histories()],
        llvm="".join(program.llvm or "" for program in programs) or None,
        diagnostics=[said for program in programs for said in program.diagnostics],
        failed=any(program.failed for program in programs),
        # One that was cut short shows less of the compiler's version.
        rules=programs[0].rules if root.program.rules.is_open else root.program.rules,
        imported={module.path: module.source for module in dependencies},
    )


def builds_among(programs: list[Program]) -> list[Program]:
    """A log may hold several builds. One reaches back as far as its imports or its calls do."""
    modules: list[_Module] = []
    for program in programs:
        modules.append(_Module(program, _may_precede(program, modules)))
    positions = {module: position for position, module in enumerate(modules)}
    builds = []
    end = len(programs)
    while end:
        first = position = end - 1
        while position >= first:
            first = min([first, *(positions[other] for other in modules[position].dependencies())])
            position -= 1
        builds.append(joined(programs[first:end]) if end - first > 1 else programs[first])
        end = first
    return builds[::-1]


def _may_precede(program: Program, modules: list[_Module]) -> list[_Module]:
    """A build has each file once, and only its last has `@main`."""
    earlier = []
    seen = {program.name}
    for module in reversed(modules[-_MOST_MODULES:]):
        if module.program.name in seen or module.has("main"):
            break
        seen.add(module.program.name)
        earlier.append(module)
    return earlier[::-1]
