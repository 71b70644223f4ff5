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
    %40: Chain [RcPtr] = null
    %41: Chain [RcPtr] = Construct Variant(Chain.1)(%13, %40)
    Jump bb10(%14, %41, %41)
  bb6:
    %17: Chain [RcPtr] = %6
    %18: Chain [RcPtr] = Invoke @evens(%17 [own]) normal bb8 unwind bb9
  bb7: (%12: Chain)
    Jump bb1(%12)
  bb8:
    Jump bb7(%18)
  bb9:
    Resume
  bb10: (%19: Chain, %38: Chain, %39: Chain)
    Jump bb11
  bb11:
    %20: Chain [RcPtr] = %19
    %22: int [Scalar] = Project %20.0
    Switch %22 [0 => bb13, 1 => bb14, default => bb15]
  bb12: (%21: Chain)
    Set %39.1 = %21
    Return %38
  bb13:
    %23: Chain [RcPtr] = Construct Variant(Chain.0)()
    Jump bb12(%23)
  bb14:
    %24: int [Scalar] = Project %20.1
    %25: Chain [RcPtr] = Project %20.2
    %26: int [Scalar] = %24
    %27: int [Scalar] = 2
    %28: int [Scalar] = %26 % %27
    %29: int [Scalar] = 0
    %30: bool [Scalar] = %28 == %29
    Branch %30 ? bb16 : bb17
  bb15:
    Unreachable
  bb16:
    %32: int [Scalar] = %24
    %33: Chain [RcPtr] = %25
    %42: Chain [RcPtr] = null
    %43: Chain [RcPtr] = Construct Variant(Chain.1)(%32, %42)
    Set %39.1 = %43
    Jump bb10(%33, %38, %43)
  bb17:
    %36: Chain [RcPtr] = %25
    Jump bb10(%36, %38, %39)
