fn @length(%0: Chain [own]) -> int [entry: bb0]
  bb0:
    %1: Chain [RcPtr] = %0
    %3: int [Scalar] = Project %1.0
    Switch %3 [0 => bb2, 1 => bb3, default => bb4]
  bb1: (%2: int)
    Return %2
  bb2:
    %4: int [Scalar] = 0
    Jump bb1(%4)
  bb3:
    %5: Chain [RcPtr] = Project %1.2
    %6: int [Scalar] = 1
    %7: Chain [RcPtr] = %5
    %8: int [Scalar] = Invoke @length(%7 [own]) normal bb5 unwind bb6
  bb4:
    Unreachable
  bb5:
    %9: int [Scalar] = %6 + %8
    Jump bb1(%9)
  bb6:
    Resume
