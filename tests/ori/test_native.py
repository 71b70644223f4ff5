from arctui.machine.history import HeapHistory
from arctui.ori.builtin.compiled import reconcile
from arctui.ori.driver.rc_trace import read_trace
from arctui.ori.symbols import OriSymbols
from tests.helpers import function
from tests.samples import (
    ALLOC,
    FREE,
)


def test_lives_survive_reused_addresses_and_moves():
    moved = "[RC] realloc 0x10 → 0x20 size=64 (live=1)\n[RC] inc     0x20 → rc=2 (live=1)\n"
    trace = read_trace(ALLOC + FREE + ALLOC + moved + "   0: backtrace\n" + ALLOC, leaked=True)
    history = HeapHistory.thaw(trace.history)
    assert [len(life.events) for life in history.lives] == [2, 4, 1]
    assert (trace.culprit, history.count_of(1, len(history)), list(history.alive_at(2))) == (1, 2, [])


def test_the_builtin_audit_notices_a_lost_call():
    (finding,) = reconcile(
        {"main": function("RcDec %0; Resume", "%0: str [own]", name="main")}, "define i64 @_ori_main() {\n}"
    )
    assert "0 calls of `ori_rc_dec` for 1 RcDec" in finding.text


def test_demangling():
    symbols = ["_ori_main", "_ori_math$add", "_ori_int$$Eq$equals", "_ori_drop$141", "_ori_id$m$3_int", "main"]
    assert list(map(OriSymbols().demangle, symbols)) == [
        "@main",
        "math.@add",
        "int.Eq.@equals",
        "drop #141",
        "@id$m$3_int",
        "main",
    ]
