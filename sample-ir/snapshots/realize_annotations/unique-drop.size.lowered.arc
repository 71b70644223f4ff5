fn @size() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 4
    %1: int [Scalar] = 5
    %2: int [Scalar] = 6
    %3: [int] [RcPtr] = Construct List(%0, %1, %2)
    %4: int [Scalar] = Apply @len(%3 [own])
    Return %4
