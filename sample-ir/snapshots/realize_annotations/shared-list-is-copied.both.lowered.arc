fn @both() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 1
    %1: [int] [RcPtr] = Construct List(%0)
    %2: [int] [RcPtr] = %1
    %3: int [Scalar] = 2
    %4: [int] [RcPtr] = Apply @push(%2 [own], %3 [own])
    %5: [int] [RcPtr] = %1
    %6: int [Scalar] = Apply @len(%5 [own])
    %7: [int] [RcPtr] = %4
    %8: int [Scalar] = Apply @len(%7 [own])
    %9: int [Scalar] = %6 + %8
    Return %9
