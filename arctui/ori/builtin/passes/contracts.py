"""`analyze_function`: a memory contract for each function, found over the call graph."""

from collections.abc import Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.demand import consumption_by_demand
from arctui.ir.contract import Contract, ParamContract
from arctui.ir.effects import ITER_NEXT, spent_operands
from arctui.ir.linker import Linker
from arctui.ir.model import BORROW, DIRECT_CALLS, INDIRECT_CALLS, OWN, POINTER, Function, Instr
from arctui.ir.types import counted_vars
from arctui.ori.builtin.passes.editing import after_call, is_self_call


def argument_marks(call: Instr, caller: Function, linker: Linker, counted: set[int]) -> tuple[str, ...]:
    """Who owns each argument. A closure's are borrowed, and an unknown function's owned, as upstream has them."""
    callee = linker.resolve(call, caller) if call.op in DIRECT_CALLS else None
    if isinstance(callee, Function):
        return tuple(param.mark for param in linker.functions[callee.name].params)
    if call.op in INDIRECT_CALLS:
        return ("", *(BORROW if arg in counted else OWN for arg in call.args[1:]))
    takes = range(len(call.args)) if callee is None else callee.consumes
    return tuple(
        OWN if at in takes or (arg not in counted and call.name != ITER_NEXT) else BORROW
        for at, arg in enumerate(call.args)
    )


def infer_ownership(functions: Mapping[str, Function]) -> dict[str, Function]:
    """Start with every counted parameter borrowed, and own those that would otherwise need a retain."""
    current = {}
    for name, function in functions.items():
        counted = counted_vars(function)
        params = tuple(replace(param, mark=BORROW if param.var in counted else OWN) for param in function.params)
        current[name] = function if params == function.params else replace(function, params=params)
    linker = Linker(current)
    callers: dict[str, dict[str, None]] = {name: {} for name in current}
    for name, function in functions.items():
        for _, instr in function.instrs:
            if instr.op in DIRECT_CALLS and isinstance(callee := linker.resolve(instr, function), Function):
                callers[callee.name][name] = None
    pending = dict.fromkeys(current)
    while pending:
        function = current[pending.popitem()[0]]
        if not any(param.mark == BORROW for param in function.params[function.captures :]):
            continue
        wanted = _wants_to_own(functions[function.name], function, linker)
        params = tuple(replace(param, mark=OWN) if param.var in wanted else param for param in function.params)
        if params != function.params:
            current[function.name] = replace(function, params=params)
            pending |= callers[function.name] | {function.name: None}
    return current


def _wants_to_own(body: Function, header: Function, linker: Linker) -> set[int]:
    aliases, counted = Aliases(body), counted_vars(body)
    borrowed = {param.var for param in header.params if param.mark == BORROW}
    built = {instr.ty for _, instr in body.instrs if instr.op == "Construct" and instr.rep == POINTER and instr.args}
    wanted, read = set[int](), read_roots(aliases)
    for block in aliases.order:
        for index, instr in enumerate(block.instrs):
            if instr.marks:
                instr = replace(instr, marks=argument_marks(instr, body, linker, counted))
            wanted.update(aliases.root(instr.args[at]) for at in spent_operands(instr) if instr.name != ITER_NEXT)
            if instr.op == "Jump":
                params = body.by_id[instr.targets[0]].params
                wanted.update(
                    aliases.root(arg) for p, arg in zip(params, instr.args, strict=True) if aliases.root(p.var) == p.var
                )
            elif (
                instr.op == "Project"
                and body.types[instr.args[0]] in built
                and not body.types[instr.args[0]].startswith("[")
            ):
                # Its cell can be reused only if it is owned.
                wanted.add(aliases.root(instr.args[0]))
            elif is_self_call(instr, body) and (rest := after_call(body, block, index)) and rest[2] == instr.dst:
                # A release after the call would keep it from becoming a jump.
                for param, arg in zip(body.params, instr.args, strict=True):
                    if source_of(aliases, arg) not in borrowed and param.var in read:
                        wanted.add(param.var)
    return wanted - {param.var for param in body.params[: body.captures]}


def source_of(aliases: Aliases, var: int) -> int:
    while (root := aliases.root(var)) in aliases.parents:
        var = aliases.parents[root]
    return root


def read_roots(aliases: Aliases) -> set[int]:
    return {aliases.root(arg) for _, instr in aliases.function.instrs if instr.op != "Copy" for arg in instr.args}


def infer_contract(function: Function, linker: Linker) -> Contract:
    """Under April's rules, and before RC insertion, so it is what the function might do."""
    counted = counted_vars(function)
    spent: set[int] = set()
    for _, instr in function.instrs:
        if counted.isdisjoint(instr.args):
            continue
        if instr.marks:
            instr = replace(instr, marks=argument_marks(instr, function, linker, counted))
        positions = range(len(instr.args)) if instr.op in ("Jump", "Select") else spent_operands(instr)
        spent.update(instr.args[at] for at in positions if instr.args[at] in counted)
    allocates = any(instr.op in ("Construct", "PartialApply") for _, instr in function.instrs)
    projects = any(instr.op == "Project" and instr.dst in counted for _, instr in function.instrs)
    params = tuple(_param_contracts(function, counted, spent)) if function.params else ()
    return Contract(params, "april", allocates, bool(spent) or projects, bool(counted))


def _param_contracts(function: Function, counted: set[int], spent: set[int]) -> Iterator[ParamContract]:
    aliases = Aliases(function)
    read, loops = read_roots(aliases), any(is_self_call(instr, function) for _, instr in function.instrs)
    # This is the dearest analysis here, and most parameters are settled without it.
    demands = cache(lambda: consumption_by_demand(function))
    for at, param in enumerate(function.params):
        names = aliases.reached(param.var) if param.var in counted else set()
        shares = not spent.isdisjoint(names) and (
            param.mark == BORROW
            or loops
            or len(names) > len(aliases.same(param.var))
            or demands()[at] == "Unrestricted"
        )
        if shares:
            level = "Unrestricted"
        elif loops or param.var in read:
            level = "Linear"
        else:
            level = "Affine" if param.mark == OWN and param.var in counted else "Dead"
        yield ParamContract("Owned" if param.mark == OWN else "Borrowed", level, shares)
