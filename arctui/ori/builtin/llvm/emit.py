"""LLVM IR for final ARC IR.

Every value is an i64: a number or character itself, or else a handle that the runtime resolves.
Control flow and arithmetic are native. Each runtime call passes the number of its ARC instruction.
A panic sets `@ori_status` and returns; callers test it, so nothing unwinds natively.
"""

import struct
from collections.abc import Mapping

from msgspec import Struct

from arctui.ir.cfg import reverse_postorder
from arctui.ir.linker import Linker
from arctui.ir.model import CALLS, DIRECT_CALLS, POINTER, Block, Function, Instr
from arctui.machine.history import Site
from arctui.machine.operations import literal
from arctui.machine.plain import Value

MAX_DEPTH = 1_000_000
NUMBERS = ("int", "bool", "char", "float", "()", "never")
_PREDICATES = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}
_FLOAT_PREDICATES = {"==": "oeq", "!=": "une", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}
_BITWISE = {"&": "and", "&&": "and", "|": "or", "||": "or", "^": "xor"}
_OVERFLOWING = {"+": "sadd", "-": "ssub", "*": "smul"}
_FLOAT_OPS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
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
    if isinstance(value, float):
        return int(struct.unpack("q", struct.pack("d", value))[0])
    return ord(value) if isinstance(value, str) else int(value or 0)


def emit_module(functions: Mapping[str, Function]) -> NativeModule:
    module, linker = NativeModule("", [], []), Linker(functions)
    bodies = [_FunctionWriter(function, linker, module).text() for function in functions.values()]
    module.runtime = sorted(set(module.runtime))
    declarations = "".join(f"declare i64 {_global(name)}(i64, ptr)\n" for name in module.runtime)
    module.text = "\n".join([*bodies, _PRELUDE + declarations])
    return module


class _FunctionWriter:
    def __init__(self, function: Function, linker: Linker, module: NativeModule) -> None:
        self.function, self.linker, self.module = function, linker, module
        self.names = {param.var: f"%v{param.var}" for param in function.params}
        self.lines: list[str] = []
        self.label, self.row, self.serial = "entry", 0, 0
        self.incoming: dict[int, list[tuple[str, list[str]]]] = {block.id: [] for block in function.blocks}

    def text(self) -> str:
        function = self.function
        slots = max((len(instr.args) for _, instr in function.instrs), default=0) or 1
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
            for self.row, instr in enumerate(block.instrs, function.label_rows[block.id] + 1):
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

    def _instr(self, instr: Instr) -> None:
        args = [self.names[arg] for arg in instr.args]
        match instr.op:
            case "RcInc" | "RcDec":
                self._line(f"call void @ori_rc_{instr.op[2:].lower()}(i64 {self._site()}, i64 {args[0]})")
            case "Return":
                self._line("store i64 %depth, ptr @ori_depth")
                self._line(f"ret i64 {args[0]}")
            case "Resume":
                self._line("store i64 1, ptr @ori_status")
                self._line("br label %unwinding")
            case "Unreachable":
                self._runtime("ori_unreachable", [])
                self._line("unreachable")
            case "Jump":
                self.incoming[instr.targets[0]].append((self.label, args))
                self._line(f"br label %bb{instr.targets[0]}")
            case "Branch":
                self._line(f"br i1 {self._is_true(args[0])}, label %bb{instr.targets[0]}, label %bb{instr.targets[1]}")
            case "Switch":
                cases = dict(reversed(list(zip(instr.nums, instr.targets, strict=False))))
                listed = " ".join(
                    f"i64 {(case + 2**63) % 2**64 - 2**63}, label %bb{cases[case]}" for case in sorted(cases)
                )
                self._line(f"switch i64 {args[0]}, label %bb{instr.targets[-1]} [ {listed} ]")
            case _:
                self.names[instr.dst] = self._value(instr, args)

    def _value(self, instr: Instr, args: list[str]) -> str:
        operand = self.function.types.get(instr.args[0]) if instr.args else None
        if instr.op == "Copy":
            return args[0]
        if instr.op == "Literal":
            return str(to_bits(literal(instr)))
        if instr.op == "Select":
            return self._let(f"select i1 {self._is_true(args[0])}, i64 {args[1]}, i64 {args[2]}")
        if instr.op in ("Binary", "Unary") and operand in NUMBERS:
            native = self._float(instr, args) if operand == "float" else self._integer(instr, args)
            if native:
                return native
        callee = self.linker.resolve(instr, self.function) if instr.op in DIRECT_CALLS else None
        if isinstance(callee, Function):
            result = self._let(f"call i64 {_global(symbol(callee.name))}({', '.join(f'i64 {arg}' for arg in args)})")
        else:
            result = self._runtime(_runtime_name(instr), args)
        if instr.op in CALLS or (operand == "int" and instr.op == "Binary"):
            self._unless_panicking(instr)
        return result

    def _integer(self, instr: Instr, args: list[str]) -> str | None:
        name = instr.name
        if instr.op == "Unary":
            name, args = ("-", ["0", *args]) if name == "-" else ("^", [*args, "1" if name == "!" else "-1"])
        left, right = args
        if name in _PREDICATES:
            return self._let(f"zext i1 {self._let(f'icmp {_PREDICATES[name]} i64 {left}, {right}')} to i64")
        if name in _BITWISE:
            return self._let(f"{_BITWISE[name]} i64 {left}, {right}")
        if name in _OVERFLOWING:
            pair = self._let(
                f"call {{ i64, i1 }} @llvm.{_OVERFLOWING[name]}.with.overflow.i64(i64 {left}, i64 {right})"
            )
            self._trap(self._let(f"extractvalue {{ i64, i1 }} {pair}, 1"), instr)
            return self._let(f"extractvalue {{ i64, i1 }} {pair}, 0")
        if name in ("/", "%"):
            smallest, negating = self._let(f"icmp eq i64 {left}, {-(2**63)}"), self._let(f"icmp eq i64 {right}, -1")
            overflows = self._let(f"and i1 {smallest}, {negating}")
            self._trap(self._let(f"or i1 {self._let(f'icmp eq i64 {right}, 0')}, {overflows}"), instr)
            return self._let(f"{'sdiv' if name == '/' else 'srem'} i64 {left}, {right}")
        return None

    def _trap(self, condition: str, instr: Instr) -> None:
        """The runtime does the sum again, to panic in the right words."""
        failed, fine = self._new_label("checked.panic"), self._new_label("checked.ok")
        self._line(f"br i1 {condition}, label %{failed}, label %{fine}")
        self._start(failed)
        self._runtime("ori_arithmetic", [self.names[arg] for arg in instr.args])
        self._line("br label %unwinding")
        self._start(fine)

    def _float(self, instr: Instr, args: list[str]) -> str | None:
        if instr.op == "Binary" and instr.name not in (*_FLOAT_OPS, *_FLOAT_PREDICATES):
            return None
        operands = ", ".join([self._let(f"bitcast i64 {arg} to double") for arg in args])
        if instr.name in _FLOAT_PREDICATES:
            return self._let(f"zext i1 {self._let(f'fcmp {_FLOAT_PREDICATES[instr.name]} double {operands}')} to i64")
        operation = "fneg" if instr.op == "Unary" else _FLOAT_OPS[instr.name]
        return self._let(f"bitcast double {self._let(f'{operation} double {operands}')} to i64")


def _runtime_name(instr: Instr) -> str:
    if instr.op in DIRECT_CALLS:
        return instr.name if instr.name.startswith("ori_") else f"ori_builtin_{instr.name.lstrip('_')}"
    allocates = (
        instr.op == "PartialApply"
        or (instr.op == "String" and instr.name)
        or (instr.op == "Construct" and instr.rep == POINTER)
    )
    return "ori_rc_alloc" if allocates else "ori_call_closure" if instr.op in CALLS else f"ori_{instr.op.lower()}"
