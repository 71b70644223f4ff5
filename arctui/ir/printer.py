"""Functions as upstream's formatter prints them."""

from arctui.ir.model import Block, Function, Instr, Param
from arctui.ir.syntax import print_instr


def _params(params: tuple[Param, ...]) -> str:
    return ", ".join(f"%{p.var}: {p.ty} [{p.mark}]" if p.mark else f"%{p.var}: {p.ty}" for p in params)


def print_row(function: Function, row: int) -> str:
    item = function.rows[row]
    if isinstance(item, Instr):
        return "    " + print_instr(item)
    if isinstance(item, Block):
        return f"  bb{item.id}: ({_params(item.params)})" if item.params else f"  bb{item.id}:"
    if item is None:
        return f"fn @{function.name}({_params(function.params)}) -> {function.returns} [entry: bb{function.entry}]"
    return f"  {item}"


def print_function(function: Function) -> str:
    return "".join([print_row(function, row) + "\n" for row in range(len(function.rows))])
