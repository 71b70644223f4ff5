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
    %13: Tree [RcPtr] = Invoke @grow(%12 [own]) normal bb6 unwind bb7
  bb5:
    Resume
  bb6:
    %14: Tree [RcPtr] = Construct Variant(Tree.1)(%9, %13)
    Jump bb3(%14)
  bb7:
    Resume
