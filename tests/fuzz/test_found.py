"""What fuzzing found in arctui itself."""

import pytest

from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.front import check_source
from arctui.support.job import Job

STRANDS = """
@fail (held: str) -> str = { if true then panic(msg: "early"); panic(msg: held); "" }
@main () -> void = { catch(expr: fail(held: "a string that lives on the heap")); }
"""


def test_a_panic_needs_its_message_so_no_reduction_drops_it():
    with pytest.raises(CompileError):
        check_source("@main () -> void = panic();", Job())
    assert check_source("@main () -> void = todo();", Job())


def test_a_leak_through_a_missing_unwind_edge_is_not_put_down_to_code_generation(cli, write):
    found = cli("dual", write("a.ori", STRANDS), "--plant", "drop-release", "--plain").out
    assert "behaviour first changes in realize_rc_reuse" in found
    assert "stayed in frames that a panic left with no unwind edge" in found


def test_a_reduction_does_not_come_to_print_what_is_no_string(cli, write, tmp_path):
    source = write("a.ori", "@main () -> void = if 1 < 2 then print(msg: str(3)) else print(msg: str(4));")
    cli("reduce", source, "-o", tmp_path / "out.ori", "--plant", "swap-branch")
    assert "print(msg: str(" in (tmp_path / "out.ori").read_text()
