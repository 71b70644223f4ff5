"""The text of each instruction: one table, from which it is both read and printed."""

import re

from arctui.ir import ops
from arctui.ir.ops import NO_VAR, Instr

DEFINES = "="
"""Starts the template of an instruction that defines a variable."""

# Slots take operands and targets in order. `instructions.py` reads them, and `printer.py` fills them.
TEMPLATES: dict[type[Instr], str] = {
    ops.Copy: "={var}",
    ops.String: '="{text}"',
    ops.Literal: "={spelling}",
    ops.Binary: "={var} {operator} {var}",
    ops.Unary: "={sign}{var}",
    ops.Primitive: "=PrimOp({symbol}{vars})",
    ops.Apply: "=Apply @{callee}({marked})",
    ops.ApplyIndirect: "=ApplyIndirect {var}({marked})",
    ops.PartialApply: "=PartialApply @{callee}({vars})",
    ops.Project: "=Project {var}.{field}",
    ops.Construct: "=Construct {constructor}({vars})",
    ops.Select: "=Select {var} ? {var} : {var}",
    ops.IsShared: "=IsShared {var}",
    ops.Reset: "=Reset {var}",
    ops.Reuse: "=Reuse {var} {constructor}({vars})",
    ops.CollectionReuse: "=CollectionReuse {var} {constructor}({vars})",
    ops.Set: "Set {var}.{field} = {var}",
    ops.SetTag: "SetTag {var}.tag = {tag}",
    ops.RcInc: "RcInc {var}{strategy}{count}{atomic}",
    ops.RcDec: "RcDec {var}{strategy}{atomic}",
    ops.RcDecPartial: "rc_dec_partial {var} skip=[{skipped}]",
    ops.RcDecField: "rc_dec_field {var}.{field}",
    ops.RcDecVariant: "rc_dec_variant({var})",
    ops.BurdenInc: "burden_inc {var}",
    ops.BurdenDec: "burden_dec {var}",
    ops.BurdenDecPartial: "burden_dec_partial {var} skip=[{skipped}]",
    ops.BurdenDecField: "burden_dec_field {var}.{field}",
    ops.BurdenDecVariant: "burden_dec_variant({var})",
    ops.Return: "Return {var}",
    ops.Jump: "Jump {block}{passed}",
    ops.Branch: "Branch {var} ? {block} : {block}",
    ops.Switch: "Switch {var} [{cases}, default => {block}]",
    ops.Invoke: "=Invoke @{callee}({marked}) normal {block} unwind {block}",
    ops.InvokeIndirect: "=InvokeIndirect {var}({marked}) normal {block} unwind {block}",
    ops.Resume: "Resume",
    ops.Unreachable: "Unreachable",
}
_KEYWORD = re.compile(r"[A-Za-z_]*")


def keyword_of(text: str) -> str:
    found = _KEYWORD.match(text)
    return found[0] if found else ""


KEYWORDS = {keyword_of(template.removeprefix(DEFINES)): op for op, template in TEMPLATES.items()}
del KEYWORDS[""]


def numbers_in(instr: Instr) -> tuple[int, ...]:
    """Its variables and blocks, in the order in which they are printed."""
    if type(instr) is ops.Jump:
        return instr.targets + instr.args
    if instr.dst == NO_VAR:
        return instr.args + instr.targets
    return (instr.dst, *instr.args, *instr.targets)
