"""Programs, IR and output that tests in several folders use."""

from tests.helpers import SAMPLES, arc
from tests.standins import FINAL

TOUR = SAMPLES / "tour.ori"
DIRECTIVE = "// @test-arc-pass: realize_rc_reuse\n"
PROGRAM = DIRECTIVE + '@main () -> void = print(msg: "a greeting too long to be inline");\n'
EDITED = PROGRAM.replace("greeting", "farewell")
MERGE_PROGRAM = PROGRAM.replace("realize_rc_reuse", "merge_blocks")
AFTER = "a.main.realize_rc_reuse.after.arc"

LEAKY = FINAL.replace("    RcDec %0 [FatPtr]\n", "")
BRANCHING = arc("Branch %0 ? bb1 : bb2; bb1:; Return %0; bb2:; Return %0", "%0: bool [own]", "bool")
HALF_RUN = arc("%0: bool = true; Branch %0 ? bb1 : bb2; bb1:; Return %0; bb2:; Return %0", name="main")
REASON = "the condition is a constant, so its other arm cannot run"
"""A disposition for what `HALF_RUN` leaves unexecuted."""
FRAME = "=== ARC IR after lowering: a.ori ===\n"

HELLO = "a greeting too long to be inline\n"
ALLOC = "[RC] alloc   0x10 size=32 align=8 → rc=1 (live=1)\n"
FREE = "[RC] dec     0x10 → rc=0 FREE (live=1)\n[RC] free    0x10 size=32 align=8 (live=0)\n"
LEAK = {"stdout": HELLO, "stderr": ALLOC + "ori: 1 RC allocation(s) not freed (memory leak)\n", "code": 2}
LLVM = """define void @_ori_main() {
bb0:
  %s = call ptr @ori_rc_alloc(i64 8)
  call void @ori_str_rc_dec(ptr %s)
  ret void
}"""

PARCELS = """type Status = Sent | Held(why: str);
type Parcel = { label: str, status: Status }

@describe (parcel: Parcel) -> str = match parcel.status {
    Sent -> parcel.label,
    Held(why) -> why,
};

@main () -> void = {
    let state = Held(why: "the address cannot be read by anyone");
    let parcel = Parcel { label: "a label too long to be kept inline", status: state };
    let weight = 0;
    for grams in [20, 30] do { weight = weight + grams };
    if weight > 40 then print(msg: describe(parcel: parcel)) else print(msg: "light");
    print(msg: parcel.label)
}
"""
COPIES = """\
@once (xs: [int]) -> int = { let ys = xs.push(1); xs.len() + ys.len() }
@often (xs: [int]) -> int = { let n = 0; for i in 0..3 do { n = n + xs.push(i).len() }; n }
@main () -> int = once(xs: [1]) + often(xs: [2]);
"""
