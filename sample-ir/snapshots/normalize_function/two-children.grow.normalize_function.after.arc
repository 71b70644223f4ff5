fn @grow(%0: int [own]) -> Tree [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 0
    %3: bool [Scalar] = %1 == %2
    Branch %3 ? bb1 : bb2
  bb1:
    %5: Tree [RcPtr] = Construct Variant(Tree.0)()
    Jump bb3(%5)
  bb2:
    %6: int [Scalar] = %0
    %7: int [Scalar] = 1
    %8: int [Scalar] = %6 - %7
    %9: Tree [RcPtr] = Invoke @grow(%8 [own]) normal bb4 unwind bb5
  bb3: (%4: Tree)
    Return %4
  bb4:
    %10: int [Scalar] = %0
    %11: int [Scalar] = 1
    %12: int [Scalar] = %10 - %11
    %32: Tree [RcPtr] = null
    %33: Tree [RcPtr] = Construct Variant(Tree.1)(%9, %32)
    Jump bb6(%12, %33, %33)
  bb5:
    Resume
  bb6: (%15: int, %30: Tree, %31: Tree)
    Jump bb7
  bb7:
    %16: int [Scalar] = %15
    %17: int [Scalar] = 0
    %18: bool [Scalar] = %16 == %17
    Branch %18 ? bb8 : bb9
  bb8:
    %20: Tree [RcPtr] = Construct Variant(Tree.0)()
    Jump bb10(%20)
  bb9:
    %21: int [Scalar] = %15
    %22: int [Scalar] = 1
    %23: int [Scalar] = %21 - %22
    %24: Tree [RcPtr] = Invoke @grow(%23 [own]) normal bb11 unwind bb12
  bb10: (%19: Tree)
    Set %31.1 = %19
    Return %30
  bb11:
    %25: int [Scalar] = %15
    %26: int [Scalar] = 1
    %27: int [Scalar] = %25 - %26
    %34: Tree [RcPtr] = null
    %35: Tree [RcPtr] = Construct Variant(Tree.1)(%24, %34)
    Set %31.1 = %35
    Jump bb6(%27, %30, %35)
  bb12:
    Resume
