import pytest

from arctui.ori.driver.valgrind import read_report
from tests.samples import HELLO
from tests.standins import FEBRUARY

FREED = (FEBRUARY / "freed.xml").read_text()
"""What valgrind said of a C program that has Ori's symbols, since February's programs never free."""


def test_a_freed_block_is_told_with_its_history():
    assert [(fault.kind, fault.summary) for fault in read_report(FREED, "").faults] == [
        (
            "use-after-free",
            "invalid read of size 1 in @main, 3 bytes inside a block of size 24; "
            "made in @make (through ori_rc_alloc); freed in text.@consume (through ori_rc_dec)",
        ),
        (
            "double-free",
            "invalid free in @main (through ori_rc_dec), 0 bytes inside a block of size 24; "
            "made in @make (through ori_rc_alloc); freed in text.@consume (through ori_rc_dec)",
        ),
    ]


def test_a_wild_jump_is_told_without_the_layout_of_valgrinds_log():
    error = """<error><kind>InvalidJump</kind><what>Jump to the invalid address stated on the next line</what>
        <stack><frame><ip>0x1F</ip></frame></stack>
        <auxwhat>Address 0x1f is not stack'd, malloc'd or (recently) free'd</auxwhat></error>"""
    (fault,) = read_report(error, "").faults
    assert fault.kind == "corruption"
    assert fault.summary.startswith("jump to an invalid address, address 0x1f is not")


def test_a_report_that_is_cut_short_keeps_its_whole_errors():
    assert len(read_report(FREED[: FREED.rindex("</error>")], "").faults) == 1


def test_valgrind_runs_only_when_needed_or_forced(cli, toolchain):
    toolchain.script(xml=FREED)
    assert cli("dual", toolchain.source, "--json").json["runs"]["aot"]["checked_by"] == "runtime"
    forced = cli("dual", toolchain.source, "--valgrind", "--json")
    assert (forced.code, forced.json["memory_faults"][0]["freed"]["function"]) == (1, "text.@consume")
    toolchain.script(xml=FREED, aot={"signal": "SIGSEGV"})
    assert "use-after-free" in cli("dual", toolchain.source, "--json").json["reason"]


@pytest.mark.parametrize("code", [0, 130])
def test_a_match_that_nothing_checked_exits_3(cli, toolchain, without_valgrind, code):
    toolchain.script(probe={"runtime": ""}, interpreter={"code": code}, aot={"code": code})
    result = cli("dual", toolchain.source)
    assert result.code == 3
    assert "? match" in result.out
    assert "memory was not checked" in result.out


def test_valgrind_cannot_be_forced_if_it_is_missing(cli, toolchain, without_valgrind):
    result = cli("dual", toolchain.source, "--valgrind")
    assert (result.code, "no `valgrind`" in result.err) == (2, True)


@pytest.mark.parametrize(("probe", "flags"), [({"runtime": ""}, []), ({}, ["--valgrind"])])
def test_a_valgrind_that_fails_has_checked_nothing(cli, toolchain, probe, flags):
    toolchain.script(probe=probe, valgrind={"stderr": "valgrind: Fatal error at startup\n", "code": 1})
    result = cli("dual", toolchain.source, "--json", *flags)
    assert (result.json["verdict"], result.code) == ("match", 3)
    assert "Fatal error at startup" in result.json["reason"]


@pytest.mark.parametrize(
    "said", ["corrupted size vs. prev_size", "malloc(): corrupted top size", "free(): double free detected in tcache 2"]
)
def test_an_allocators_abort_is_a_memory_fault(cli, toolchain, without_valgrind, said):
    toolchain.script(aot={"stdout": HELLO, "stderr": f"{said}\n", "signal": "SIGABRT"})
    result = cli("dual", toolchain.source, "--json").json
    assert (result["verdict"], said in result["reason"]) == ("memory-fault", True)
