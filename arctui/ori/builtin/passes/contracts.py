"""`analyze_function`: a memory contract for each function, found over the call graph."""

from collections.abc import Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.demand import consumption_by_demand
from arctui.ir import ops
from arctui.ir.contract import Access, Consumption, Contract, Era, ParamContract
from arctui.ir.effects import spent_operands
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.representations import counted_vars
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import HandleUse, Mark, Representation
from arctui.ori.builtin.passes.editing import after_call, is_self_call
from arctui.ori.dialect.builtins import row_called


def marked(instr: Instr, caller: Function, linker: Linker, counted: set[int]) -> Instr:
    """If it is a call, with the marks that its callee asks for."""
    if not instr.args or not isinstance(instr, ops.Calling):
        return instr
    return replace(instr, marks=_argument_marks(instr, caller, linker, counted))


def _argument_marks(call: ops.AnyCall, caller: Function, linker: Linker, counted: set[int]) -> tuple[Mark, ...]:
    """Who owns each argument. A closure's are borrowed, and an unknown function's owned, as upstream has them."""
    if not isinstance(call, ops.DirectCall):
        return (Mark.UNMARKED, *(Mark.BORROW if arg in counted else Mark.OWN for arg in call.args[1:]))
    callee = linker.resolve(call, caller)
    if isinstance(callee, Function):
        return tuple(param.mark for param in linker.functions[callee.name].params)
    row = row_called(call.callee.name, caller.type_of(call.args[0]))
    takes = range(len(call.args)) if row is None else row.taken_in_engine
    # An iterator may be typed as a scalar, and is lent all the same.
    owns_scalars = call.callee.handle_use is not HandleUse.ADVANCES
    marks = [
        Mark.OWN if at in takes or (owns_scalars and arg not in counted) else Mark.BORROW
        for at, arg in enumerate(call.args)
    ]
    return tuple(marks)


def infer_ownership(functions: Mapping[str, Function]) -> dict[str, Function]:
    """Start with every counted parameter borrowed, and own those that would otherwise need a retain."""
    current = {name: _borrowing(function) for name, function in functions.items()}
    linker = Linker(current)
    callers = _callers(functions, linker)
    pending = dict.fromkeys(current)
    while pending:
        name, _ = pending.popitem()
        function = current[name]
        if not any(param.mark is Mark.BORROW for param in function.params[function.captures :]):
            continue
        wanted = _wants_to_own(functions[name], function, linker)
        params = tuple(replace(param, mark=Mark.OWN) if param.var in wanted else param for param in function.params)
        if params != function.params:
            current[name] = replace(function, params=params)
            pending |= callers[name] | {name: None}
    return current


def _borrowing(function: Function) -> Function:
    counted = counted_vars(function)
    params = tuple(replace(param, mark=Mark.BORROW if param.var in counted else Mark.OWN) for param in function.params)
    return function if params == function.params else replace(function, params=params)


def _callers(functions: Mapping[str, Function], linker: Linker) -> dict[str, dict[str, None]]:
    """For each function, those that call it, in order."""
    callers: dict[str, dict[str, None]] = {name: {} for name in functions}
    for name, function in functions.items():
        for _, instr in function.instrs:
            callee = linker.resolve(instr, function) if isinstance(instr, ops.DirectCall) else None
            if isinstance(callee, Function):
                callers[callee.name][name] = None
    return callers


def _wants_to_own(body: Function, header: Function, linker: Linker) -> set[int]:
    aliases = Aliases(body)
    counted = counted_vars(body)
    cells = {
        instr.ty
        for _, instr in body.instrs
        if type(instr) is ops.Construct
        and instr.rep is Representation.POINTER
        and instr.args
        and instr.ty.kind is not TypeKind.LIST
    }
    wanted: set[int] = set()
    tail_calls: list[Instr] = []
    for block in aliases.order:
        for index, instr in enumerate(block.instrs):
            if not instr.args or type(instr) is ops.Copy:
                continue
            spent = spent_operands(marked(instr, body, linker, counted))
            wanted.update(aliases.root(instr.args[at]) for at in spent)
            if type(instr) is ops.Jump:
                passed = zip(body.by_id[instr.target].params, instr.args, strict=True)
                wanted.update(aliases.root(arg) for param, arg in passed if aliases.root(param.var) == param.var)
            elif type(instr) is ops.Project and body.types[instr.whole] in cells:
                # Its cell can be reused only if it is owned.
                wanted.add(aliases.root(instr.whole))
            elif is_self_call(instr, body):
                aftermath = after_call(body, block, index)
                if aftermath and aftermath.returned == instr.dst:
                    tail_calls.append(instr)
    if tail_calls:
        wanted |= _wanted_for_jumps(tail_calls, aliases, header)
    return wanted - {param.var for param in body.params[: body.captures]}


def _wanted_for_jumps(tail_calls: list[Instr], aliases: Aliases, header: Function) -> set[int]:
    """Lending a value of one's own needs a release after the call, which would keep it from becoming a jump."""
    borrowed = {param.var for param in header.params if param.mark is Mark.BORROW}
    read = read_roots(aliases)
    return {
        param.var
        for call in tail_calls
        for param, arg in zip(header.params, call.args, strict=True)
        if param.var in read and source_of(aliases, arg) not in borrowed
    }


def source_of(aliases: Aliases, var: int) -> int:
    """The value that a variable is, or is a view into."""
    root = aliases.root(var)
    while root in aliases.parents:
        root = aliases.root(aliases.parents[root])
    return root


def read_roots(aliases: Aliases) -> set[int]:
    instrs = aliases.function.instrs
    return {aliases.root(arg) for _, instr in instrs if type(instr) is not ops.Copy for arg in instr.args}


def infer_contract(function: Function, linker: Linker) -> Contract:
    """Under April's rules, and before RC insertion, so it is what the function might do."""
    counted = counted_vars(function)
    spent: set[int] = set()
    for _, instr in function.instrs:
        if type(instr) is ops.Copy or counted.isdisjoint(instr.args):
            continue
        if type(instr) is ops.Jump or type(instr) is ops.Select:
            given = list(instr.args)
        else:
            given = [instr.args[at] for at in spent_operands(marked(instr, function, linker, counted))]
        spent |= counted.intersection(given)
    allocates = any(type(instr) is ops.Construct or type(instr) is ops.PartialApply for _, instr in function.instrs)
    projects = any(type(instr) is ops.Project and instr.dst in counted for _, instr in function.instrs)
    params = tuple(_param_contracts(function, counted, spent)) if function.params else ()
    return Contract(
        params, Era.APRIL, may_allocate=allocates, may_share=bool(spent) or projects, may_deallocate=bool(counted)
    )


def _param_contracts(function: Function, counted: set[int], spent: set[int]) -> Iterator[ParamContract]:
    aliases = Aliases(function)
    read = read_roots(aliases)
    loops = any(is_self_call(instr, function) for _, instr in function.instrs)
    # This is the dearest analysis here, and most parameters are settled without it.
    demands = cache(lambda: consumption_by_demand(function))
    for at, param in enumerate(function.params):
        names = aliases.reached(param.var) if param.var in counted else set()
        shares = not spent.isdisjoint(names) and (
            param.mark is Mark.BORROW
            or loops
            or len(names) > len(aliases.same(param.var))
            or demands()[at] is Consumption.UNRESTRICTED
        )
        if shares:
            level = Consumption.UNRESTRICTED
        elif loops or param.var in read:
            level = Consumption.LINEAR
        elif param.mark is Mark.OWN and param.var in counted:
            level = Consumption.AFFINE
        else:
            level = Consumption.DEAD
        yield ParamContract(Access.OWNED if param.mark is Mark.OWN else Access.BORROWED, level, shares)
