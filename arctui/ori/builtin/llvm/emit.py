"""LLVM IR for final ARC IR.

Every value is an i64: a number or character itself, or else a handle that the runtime resolves.
Control flow and arithmetic are native. Each runtime call passes the number of its ARC instruction.
A panic sets `@ori_status` and returns; callers test it, so nothing unwinds natively.
"""

import struct
from collections.abc import Mapping
from typing import assert_never

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.linker import Linker
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Operator, Representation, UnaryOperator
from arctui.machine.calls import MAX_DEPTH
from arctui.machine.errors import wrong_operand
from arctui.machine.history import Site
from arctui.machine.objects import Allocation, Value
from arctui.machine.operations import literal
from arctui.machine.plain import Char, Record

UNBOXED_KINDS = frozenset({TypeKind.INT, TypeKind.BOOL, TypeKind.CHAR, TypeKind.FLOAT, TypeKind.UNIT, TypeKind.NEVER})
"""A value of one of these is its own bits. Any other is a handle."""
_PREDICATES = {
    Operator.EQUAL: "eq",
    Operator.NOT_EQUAL: "ne",
    Operator.LESS: "slt",
    Operator.LESS_OR_EQUAL: "sle",
    Operator.GREATER: "sgt",
    Operator.GREATER_OR_EQUAL: "sge",
}
_FLOAT_PREDICATES = {
    Operator.EQUAL: "oeq",
    Operator.NOT_EQUAL: "une",
    Operator.LESS: "olt",
    Operator.LESS_OR_EQUAL: "ole",
    Operator.GREATER: "ogt",
    Operator.GREATER_OR_EQUAL: "oge",
}
_BITWISE = {
    Operator.BIT_AND: "and",
    Operator.AND: "and",
    Operator.BIT_OR: "or",
    Operator.OR: "or",
    Operator.BIT_XOR: "xor",
}
_OVERFLOWING = {Operator.ADD: "sadd", Operator.SUBTRACT: "ssub", Operator.MULTIPLY: "smul"}
_DIVIDING = {Operator.DIVIDE: "sdiv", Operator.REMAINDER: "srem"}
_FLOAT_OPS = {Operator.ADD: "fadd", Operator.SUBTRACT: "fsub", Operator.MULTIPLY: "fmul", Operator.DIVIDE: "fdiv"}
_PRELUDE = """\
@ori_status = global i64 0
@ori_depth = global i64 0

declare void @ori_rc_inc(i64, i64)
declare void @ori_rc_dec(i64, i64)
declare void @ori_too_deep(i64, i64)
""" + "".join(f"declare {{ i64, i1 }} @llvm.{name}.with.overflow.i64(i64, i64)\n" for name in _OVERFLOWING.values())


class NativeModule(Struct):
    text: str
    sites: list[Site]
    runtime: list[str]
    """The runtime functions that take a site and a pointer to their operands."""


def symbol(function: str) -> str:
    return f"_ori_{function}"


def _global(name: str) -> str:
    return f"@{name}" if name.replace("_", "a").isalnum() else f'@"{name}"'


def to_bits(value: Value) -> int:
    match value:
        case int():
            return int(value)
        case None:
            return 0
        case float():
            return int(struct.unpack("q", struct.pack("d", value))[0])
        case Char():
            return ord(value)
        case Record() | Allocation():
            raise wrong_operand()
        case _:
            assert_never(value)


def emit_module(functions: Mapping[str, Function]) -> NativeModule:
    module = NativeModule("", [], [])
    linker = Linker(functions)
    bodies = [_FunctionWriter(function, linker, module).text() for function in functions.values()]
    module.runtime = sorted(set(module.runtime))
    declarations = "".join(f"declare i64 {_global(name)}(i64, ptr)\n" for name in module.runtime)
    module.text = "\n".join([*bodies, _PRELUDE + declarations])
    return module


class _FunctionWriter:
    def __init__(self, function: Function, linker: Linker, module: NativeModule) -> None:
        self.function = function
        self.linker = linker
        self.module = module
        self.names = {param.var: f"%v{param.var}" for param in function.params}
        self.lines: list[str] = []
        self.label = "entry"
        self.row = 0
        self.serial = 0
        self.incoming: dict[int, list[tuple[str, list[str]]]] = {block.id: [] for block in function.blocks}

    def text(self) -> str:
        function = self.function
        slots = max([1, *(len(instr.args) for _, instr in function.instrs)])
        self._line(f"%operands = alloca [{slots} x i64]")
        self._line("%depth = load i64, ptr @ori_depth")
        self._line(f"store i64 {self._let('add i64 %depth, 1')}, ptr @ori_depth")
        self._line(
            f"br i1 {self._let(f'icmp sgt i64 %depth, {MAX_DEPTH}')}, label %too_deep, label %bb{function.entry}"
        )
        bodies = {"entry": self.lines}
        order = reverse_postorder(function)
        for block in order:
            self.lines = bodies[f"bb{block.id}"] = []
            self.label = f"bb{block.id}"
            self.names |= {param.var: f"%v{param.var}" for param in block.params}
            for row, instr in function.instrs_of(block):
                self.row = row
                self._instr(instr)
        for block in order:
            bodies[f"bb{block.id}"][:0] = self._phis(block)
        bodies["unwinding"] = ["  store i64 %depth, ptr @ori_depth", "  ret i64 0"]
        bodies["too_deep"] = ["  call void @ori_too_deep(i64 0, i64 0)", "  unreachable"]
        params = ", ".join(f"i64 %v{param.var}" for param in function.params)
        blocks = "\n".join(f"{label}:\n" + "".join(line + "\n" for line in lines) for label, lines in bodies.items())
        return f"; --- @{function.name} ---\ndefine i64 {_global(symbol(function.name))}({params}) {{\n{blocks}}}\n"

    def _phis(self, block: Block) -> list[str]:
        edges = self.incoming[block.id]
        return [
            f"  %v{param.var} = phi i64 " + ", ".join(f"[ {values[at]}, %{label} ]" for label, values in edges)
            for at, param in enumerate(block.params)
        ]

    def _line(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def _let(self, text: str) -> str:
        self.serial += 1
        self._line(f"%t{self.serial} = {text}")
        return f"%t{self.serial}"

    def _new_label(self, purpose: str) -> str:
        self.serial += 1
        return f"{purpose}.{self.serial}"

    def _start(self, label: str) -> None:
        self.label = label
        self.lines.append(f"{label}:")

    def _site(self) -> int:
        self.module.sites.append((self.function.name, self.row))
        return len(self.module.sites) - 1

    def _runtime(self, name: str, args: list[str]) -> str:
        for at, arg in enumerate(args):
            slot = self._let(f"getelementptr i64, ptr %operands, i64 {at}") if at else "%operands"
            self._line(f"store i64 {arg}, ptr {slot}")
        self.module.runtime.append(name)
        return self._let(f"call i64 {_global(name)}(i64 {self._site()}, ptr %operands)")

    def _unless_panicking(self, instr: Instr) -> None:
        panicking = self._let(f"icmp ne i64 {self._let('load i64, ptr @ori_status')}, 0")
        following = self._new_label("landing" if instr.targets else "ok")
        if instr.targets:
            self._line(f"br i1 {panicking}, label %{following}, label %bb{instr.targets[0]}")
            self._start(following)
            self._line("store i64 0, ptr @ori_status")
            self._line(f"br label %bb{instr.targets[1]}")
        else:
            self._line(f"br i1 {panicking}, label %unwinding, label %{following}")
            self._start(following)

    def _is_true(self, value: str) -> str:
        return self._let(f"icmp ne i64 {value}, 0")

    def _instr(self, instr: Instr) -> None:  # noqa: C901
        args = [self.names[arg] for arg in instr.args]
        match instr:
            case ops.Copy():
                self.names[instr.dst] = args[0]
            case ops.Literal():
                self.names[instr.dst] = str(to_bits(literal(instr)))
            case ops.Calling():
                self.names[instr.dst] = self._call(instr, args)
            case ops.RcDec():
                self._line(f"call void @ori_rc_dec(i64 {self._site()}, i64 {args[0]})")
            case ops.Binary():
                self.names[instr.dst] = self._binary(instr, args)
            case ops.Jump():
                self.incoming[instr.target].append((self.label, args))
                self._line(f"br label %bb{instr.target}")
            case ops.Branch():
                self._line(f"br i1 {self._is_true(args[0])}, label %bb{instr.targets[0]}, label %bb{instr.targets[1]}")
            case ops.RcInc():
                self._line(f"call void @ori_rc_inc(i64 {self._site()}, i64 {args[0]})")
            case ops.String() | ops.Construct() | ops.PartialApply() if _allocates(instr):
                self.names[instr.dst] = self._runtime("ori_rc_alloc", args)
            case ops.Project() | ops.String() | ops.Building() | ops.PartialApply() | ops.Reset() | ops.IsShared():
                self.names[instr.dst] = self._by_runtime(instr, args)
            case ops.Return():
                self._line("store i64 %depth, ptr @ori_depth")
                self._line(f"ret i64 {args[0]}")
            case ops.Resume():
                self._line("store i64 1, ptr @ori_status")
                self._line("br label %unwinding")
            case ops.Unreachable():
                self._by_runtime(instr, args)
                self._line("unreachable")
            case ops.Switch():
                self._switch(instr, args[0])
            case ops.Select():
                self.names[instr.dst] = self._let(f"select i1 {self._is_true(args[0])}, i64 {args[1]}, i64 {args[2]}")
            case ops.Unary():
                native = self._unary(instr, args[0])
                self.names[instr.dst] = self._by_runtime(instr, args) if native is None else native
            case ops.Set() | ops.SetTag():
                self._by_runtime(instr, args)
            case ops.Primitive() | ops.Release() | ops.Marker() | ops.Unknown():
                raise AssertionError(f"no built-in pass makes {instr.mnemonic}")
            case _:
                assert_never(instr)

    def _by_runtime(self, instr: Instr, args: list[str]) -> str:
        return self._runtime(f"ori_{instr.mnemonic.lower()}", args)

    def _switch(self, instr: ops.Switch, tested: str) -> None:
        # Of two equal cases the first wins.
        cases = dict(reversed(list(zip(instr.cases, instr.targets, strict=False))))
        listed = " ".join(f"i64 {(case + 2**63) % 2**64 - 2**63}, label %bb{cases[case]}" for case in sorted(cases))
        self._line(f"switch i64 {tested}, label %bb{instr.default} [ {listed} ]")

    def _call(self, call: ops.AnyCall, args: list[str]) -> str:
        if not isinstance(call, ops.DirectCall):
            result = self._runtime("ori_call_closure", args)
        elif isinstance(callee := self.linker.resolve(call, self.function), Function):
            result = self._let(f"call i64 {_global(symbol(callee.name))}({', '.join(f'i64 {arg}' for arg in args)})")
        else:
            name = call.callee.name
            result = self._runtime(name if name.startswith("ori_") else f"ori_builtin_{name.lstrip('_')}", args)
        self._unless_panicking(call)
        return result

    def _binary(self, instr: ops.Binary, args: list[str]) -> str:
        kind = self.function.type_of(instr.args[0]).kind
        native = None
        if kind in UNBOXED_KINDS and isinstance(instr.operator, Operator):
            if kind is TypeKind.FLOAT:
                native = self._float(instr.operator, args)
            else:
                native = self._integer(instr, instr.operator, args[0], args[1])
        if native:
            return native
        result = self._by_runtime(instr, args)
        if kind is TypeKind.INT:
            self._unless_panicking(instr)
        return result

    def _unary(self, instr: ops.Unary, operand: str) -> str | None:
        """None where only the runtime can do it."""
        kind = self.function.type_of(instr.args[0]).kind
        if kind not in UNBOXED_KINDS:
            return None
        match instr.operator:
            case UnaryOperator.NEGATE if kind is TypeKind.FLOAT:
                return self._as_bits(self._let(f"fneg double {self._as_doubles([operand])}"))
            case UnaryOperator.NEGATE:
                return self._integer(instr, Operator.SUBTRACT, "0", operand)
            case UnaryOperator.NOT:
                return self._integer(instr, Operator.BIT_XOR, operand, "1")
            case UnaryOperator.COMPLEMENT:
                return self._integer(instr, Operator.BIT_XOR, operand, "-1")
            case UnaryOperator.TRY:
                return None
            case _:
                assert_never(instr.operator)

    def _integer(self, instr: Instr, operator: Operator, left: str, right: str) -> str | None:
        """None where only the runtime can do it."""
        if operator in _PREDICATES:
            return self._let(f"zext i1 {self._let(f'icmp {_PREDICATES[operator]} i64 {left}, {right}')} to i64")
        if operator in _BITWISE:
            return self._let(f"{_BITWISE[operator]} i64 {left}, {right}")
        if operator in _OVERFLOWING:
            intrinsic = f"@llvm.{_OVERFLOWING[operator]}.with.overflow.i64"
            pair = self._let(f"call {{ i64, i1 }} {intrinsic}(i64 {left}, i64 {right})")
            self._trap(self._let(f"extractvalue {{ i64, i1 }} {pair}, 1"), instr)
            return self._let(f"extractvalue {{ i64, i1 }} {pair}, 0")
        if operator in _DIVIDING:
            smallest = self._let(f"icmp eq i64 {left}, {-(2**63)}")
            negating = self._let(f"icmp eq i64 {right}, -1")
            overflows = self._let(f"and i1 {smallest}, {negating}")
            self._trap(self._let(f"or i1 {self._let(f'icmp eq i64 {right}, 0')}, {overflows}"), instr)
            return self._let(f"{_DIVIDING[operator]} i64 {left}, {right}")
        return None

    def _trap(self, condition: str, instr: Instr) -> None:
        """The runtime does the sum again, to panic in the right words."""
        failed = self._new_label("checked.panic")
        fine = self._new_label("checked.ok")
        self._line(f"br i1 {condition}, label %{failed}, label %{fine}")
        self._start(failed)
        self._runtime("ori_arithmetic", [self.names[arg] for arg in instr.args])
        self._line("br label %unwinding")
        self._start(fine)

    def _float(self, operator: Operator, args: list[str]) -> str | None:
        """None where only the runtime can do it."""
        if operator in _FLOAT_PREDICATES:
            holds = self._let(f"fcmp {_FLOAT_PREDICATES[operator]} double {self._as_doubles(args)}")
            return self._let(f"zext i1 {holds} to i64")
        if operator in _FLOAT_OPS:
            return self._as_bits(self._let(f"{_FLOAT_OPS[operator]} double {self._as_doubles(args)}"))
        return None

    def _as_doubles(self, args: list[str]) -> str:
        return ", ".join([self._let(f"bitcast i64 {arg} to double") for arg in args])

    def _as_bits(self, double: str) -> str:
        return self._let(f"bitcast double {double} to i64")


def _allocates(instr: ops.String | ops.Construct | ops.PartialApply) -> bool:
    if isinstance(instr, ops.String):
        return bool(instr.text)
    return isinstance(instr, ops.PartialApply) or instr.rep is Representation.POINTER
