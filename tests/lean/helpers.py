import shutil

import pytest

from tests.helpers import SAMPLES

TOUR = SAMPLES / "lean" / "Tour.lean"
PLANTED = SAMPLES / "lean" / "planted.log"
needs_lean = pytest.mark.skipif(not shutil.which("lean"), reason="Lean is not installed")

KNOWN = """\
extern take (x_1 : tobj) : tagged
extern look (x_1 : @& tobj) : tagged
extern both (x_1 : tobj) (x_2 : @& tobj) : tagged
extern make (x_1 : tagged) : obj
"""
SWAP = """\
def swap (x_1 : obj) (x_2 : tobj) : obj :=
  let x_3 : tobj := proj[0] x_1;
  block_4 (x_5 : tobj) (x_6 : u8) :=
    case x_2 : tobj of
    List.nil →
      del x_5;
      let x_7 : obj := ctor_1[List.cons] x_3 x_2;
      ret x_7
    List.cons →
      block_8 (x_9 : obj) :=
        ret x_9;
      case x_6 : u8 of
      Bool.false →
        set x_5[1] := x_2;
        jmp block_8 x_5
      Bool.true →
        let x_10 : obj := ctor_0[Prod.mk] x_3 x_2;
        jmp block_8 x_10;
  let x_11 : u8 := isShared x_1;
  case x_11 : u8 of
  Bool.false →
    let x_12 : tobj := proj[1] x_1;
    dec x_12;
    jmp block_4 x_1 x_11
  Bool.true →
    inc x_3;
    dec x_1;
    jmp block_4 ◾ x_11
"""


def function(params, body):
    """In the older syntax. `|` ends a line."""
    return f"def f {params} : tobj :=\n" + "".join(f"  {line}\n" for line in body.split("|"))
