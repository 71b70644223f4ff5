fn @build() -> [int] [entry: bb0]
  bb0:
    %0: int [Scalar] = 1
    %1: [int] [RcPtr] = Construct List(%0)
    %2: int [Scalar] = 2
    %3: [int] [RcPtr] = Apply @push(%1 [own], %2 [own])
    Return %3
