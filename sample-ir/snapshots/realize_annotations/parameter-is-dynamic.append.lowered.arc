fn @append(%0: [int] [own]) -> [int] [entry: bb0]
  bb0:
    %1: [int] [RcPtr] = %0
    %2: int [Scalar] = 0
    %3: [int] [RcPtr] = Apply @push(%1 [own], %2 [own])
    Return %3
