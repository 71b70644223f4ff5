fn @total(%0: Words [borrow], %1: int [own]) -> int [entry: bb7]
  bb0: (%14: Words, %15: int)
    %0: Words [RcPtr] = %14
    %1: int [Scalar] = %15
    %2: Words [RcPtr] = %0
    %4: int [Scalar] = Project %2.0
    Switch %4 [0 => bb2, 1 => bb3, default => bb4]
  bb1: (%3: int)
    Return %3
  bb2:
    %5: int [Scalar] = %1
    Jump bb1(%5)
  bb3:
    %6: str [FatVal] = Project %2.1
    %7: Words [RcPtr] = Project %2.2
    %8: Words [RcPtr] = %7
    %9: int [Scalar] = %1
    %10: str [FatVal] = %6
    %11: int [Scalar] = Apply @len(%10 [borrow])
    %12: int [Scalar] = %9 + %11
    Jump bb0(%8, %12)
  bb4:
    Unreachable
  bb5:
    Jump bb1(%13)
  bb6:
    Resume
  bb7:
    Jump bb0(%0, %1)
