"""The names that Ori's functions, and those of its runtime, have in LLVM IR."""

import re

from arctui.engines.llvm_dump import LlvmSymbols, RcCall
from arctui.ori.dialect.names import INSTANCE_MARKER

_PREFIX = "_ori_"
_MANGLED = re.compile(r'@"?(_ori_[\w$.]+)')
_ESCAPE = re.compile(r"\$(2[0-9a-f])")
_SEPARATOR = re.compile(r"\$(?!2[0-9a-f])")
_NUMBERED = re.compile(r"((?:(?!\$24).)+)\$(\d+)")
"""Glue, such as `drop$241`. Its number is no escape."""
# The classes are those of upstream's RC histogram. `other` is what it leaves out.
_RUNTIME_FUNCTIONS = {
    RcCall.ALLOC: ("ori_rc_alloc", "ori_list_alloc_data", "ori_map_literal_alloc", "ori_set_literal_alloc"),
    RcCall.INC: ("ori_rc_inc", "ori_str_rc_inc", "ori_list_rc_inc"),
    RcCall.DEC: ("ori_rc_dec", "ori_str_rc_dec", "ori_buffer_rc_dec", "ori_map_buffer_rc_dec", "ori_set_buffer_rc_dec"),
    RcCall.FREE: (
        "ori_rc_free",
        "ori_list_free_data",
        "ori_buffer_drop_unique",
        "ori_set_buffer_drop_unique",
        "ori_map_buffer_drop_unique",
    ),
    RcCall.OTHER: ("ori_rc_dec_unwind", "ori_rc_dec_to_zero", "ori_rc_realloc"),
}
_RC_CALLS = {name: kind for kind, names in _RUNTIME_FUNCTIONS.items() for name in names}


def _unescaped(part: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), part)


class OriSymbols(LlvmSymbols):
    runtime_prefix = "ori_"

    def rc_call(self, callee: str) -> RcCall | None:
        if callee.startswith(self.runtime_prefix) and callee.endswith("_cow"):
            return RcCall.COW
        return _RC_CALLS.get(callee)

    def symbol_of(self, function: str) -> str:
        return _PREFIX + function

    def mangled_in(self, line: str) -> list[str]:
        return _MANGLED.findall(line)

    def demangle(self, symbol: str) -> str:
        """`_ori_math$add` is `math.@add`. A name's own `$`, as in a generic instance, is written `$24`."""
        if not symbol.startswith(_PREFIX):
            return symbol
        path, marker, instance = symbol.removeprefix(_PREFIX).partition(INSTANCE_MARKER)
        path = path.replace("$$", "$")
        if numbered := _NUMBERED.fullmatch(path):
            return f"{numbered[1].replace('$', '.')} #{numbered[2]}"
        *owners, name = map(_unescaped, _SEPARATOR.split(path))
        return "".join(f"{owner}.".replace("$", ".") for owner in owners) + f"@{name}{marker}{instance}"

    def blames_last_mention(self, finding: str) -> bool:
        return "already" in finding or "after" in finding
