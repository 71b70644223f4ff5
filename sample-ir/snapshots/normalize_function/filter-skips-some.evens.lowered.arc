fn @evens(%0: Chain [own]) -> Chain [entry: bb0]
  bb0:
    %1: Chain [RcPtr] = %0
    %3: int [Scalar] = Project %1.0
    Switch %3 [0 => bb2, 1 => bb3, default => bb4]
  bb1: (%2: Chain)
    Return %2
  bb2:
    %4: Chain [RcPtr] = Construct Variant(Chain.0)()
    Jump bb1(%4)
  bb3:
    %5: int [Scalar] = Project %1.1
    %6: Chain [RcPtr] = Project %1.2
    %7: int [Scalar] = %5
    %8: int [Scalar] = 2
    %9: int [Scalar] = %7 % %8
    %10: int [Scalar] = 0
    %11: bool [Scalar] = %9 == %10
    Branch %11 ? bb5 : bb6
  bb4:
    Unreachable
  bb5:
    %13: int [Scalar] = %5
    %14: Chain [RcPtr] = %6
    %15: Chain [RcPtr] = Invoke @evens(%14 [own]) normal bb8 unwind bb9
  bb6:
    %17: Chain [RcPtr] = %6
    %18: Chain [RcPtr] = Invoke @evens(%17 [own]) normal bb10 unwind bb11
  bb7: (%12: Chain)
    Jump bb1(%12)
  bb8:
    %16: Chain [RcPtr] = Construct Variant(Chain.1)(%13, %15)
    Jump bb7(%16)
  bb9:
    Resume
  bb10:
    Jump bb7(%18)
  bb11:
    Resume
