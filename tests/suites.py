"""Files of tests, each test with what February's compiler was seen to do with it, for the stand-ins to do the same."""

from typing import NamedTuple

ORI_LOG = (
    "\x1b[2m2026-02-21T10:00:00.4Z\x1b[0m \x1b[31mERROR\x1b[0m \x1b[2mori_llvm::codegen\x1b[0m\x1b[2m:\x1b[0m {}\n"
)
GAP_REASON = "build_struct called with non-struct type — falling back"
GAP = {
    "llvm_error": "LLVM codegen had 1 type-mismatch error(s) — skipping verification/JIT",
    "llvm_log": ORI_LOG.format(GAP_REASON),
}
PRELUDE = """\
use std.testing { assert_eq }
type P = { a: int, b: int, c: int }
@divide (a: int) -> int = 1 / a;
"""


class Body(NamedTuple):
    code: str
    interpreter: dict | None = None
    llvm: dict | None = None
    attribute: str = ""


PASSES = Body("{ let _ = divide(a: 1); }")
SKIPPED = Body(PASSES.code, attribute='#skip("later")')
REJECTED = Body('{ let x: int = "a"; }', attribute='#compile_fail("mismatch")')
ILL_TYPED = Body('{ let x: int = "a"; }')
NOT_COVERED = Body("()")
ASSERTS = Body("assert_eq(actual: 1, expected: 2)", *[{"fails": "assertion failed: 1 != 2"}] * 2)
PANICS = Body('panic(msg: "two\\nlines")', {"fails": "two\nlines"}, {"fails": "explicit panic"})
PANICS_AS_ASKED = Body(
    '{ let xs = [1, 2, 3]; panic(msg: "explicit panic") }', {}, {"valgrind": "Leak_DefinitelyLost"}, '#fail("explicit")'
)
DIVIDES = Body("{ let _ = divide(a: 0); }", {}, {"signal": "SIGFPE"}, '#fail("division by zero")')
PRINTS = Body('print(msg: "  FAIL: test_a - no")', *[{"stdout": "  FAIL: test_a - no\n"}] * 2)
PRINTS_OTHERWISE = Body('print(msg: "x\\0abcdef")', {"stdout": "x\0abcdef\n"}, {"stdout": "x\0\0\0\0\0\0\0\n"})
LEAKS = Body("{ let xs = [1, 2, 3]; }", {}, {"valgrind": "Leak_DefinitelyLost"})
OVERRUNS = Body("{ let xs = for i in 0..1 yield P { a: i, b: i, c: 7 }; }", {}, {"valgrind": "InvalidWrite"})
RECURSES = Body(
    "{ let _ = down(n: 0); }\n@down (n: int) -> int = down(n: n + 1) + 1;",
    {"fails": "maximum recursion depth exceeded (limit: 500)"},
    {"signal": "SIGABRT", "stderr": "\nthread 'main' (294) has overflowed its stack\n"},
)
BREAKS_INTERPRETER = Body(
    "print(msg: `{1.5:.70000}`)",
    {"code": 101, "stderr": "thread '<unnamed>' (7) panicked at format.rs:1:1:\nFormatting argument out of range\n"},
)


def source_of(tests):
    """`tests` are pairs of a name and a `Body`."""
    lines = []
    for name, body in tests:
        end = "" if body.code.endswith(("}", ";")) else ";"
        lines += filter(None, [body.attribute, f"@{name} tests _ () -> void = {body.code}{end}"])
    return PRELUDE + "\n".join(lines) + "\n"


def script_of(tests):
    return {"like": "no-main.ori", "suite": [{"interpreter": body.interpreter, "llvm": body.llvm} for _, body in tests]}
