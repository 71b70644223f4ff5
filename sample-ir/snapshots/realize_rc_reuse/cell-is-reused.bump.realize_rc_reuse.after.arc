fn @bump(%0: Chain [own]) -> Chain [entry: bb0]
  bb0:
    %1: Chain [RcPtr] = %0
    %3: int [Scalar] = Project %1.0
    Switch %3 [0 => bb2, 1 => bb3, default => bb4]
  bb1: (%2: Chain)
    Return %2
  bb2:
    RcDec %0 [HeapPtr]
    %4: Chain [RcPtr] = Construct Variant(Chain.0)()
    Jump bb1(%4)
  bb3:
    %5: int [Scalar] = Project %1.1
    %6: Chain [RcPtr] = Project %1.2
    RcInc %6 [HeapPtr]
    %12 = Reset %0
    %7: int [Scalar] = %5
    %8: int [Scalar] = 1
    %9: int [Scalar] = %7 + %8
    %10: Chain [RcPtr] = %6
    %11: Chain [RcPtr] = Reuse %12 Variant(Chain.1)(%9, %10)
    Jump bb1(%11)
  bb4:
    Unreachable
