fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 5
    %1: [int] [RcPtr] = Construct List(%0)
    RcInc %1 [HeapPtr]
    %2: [int] [RcPtr] = Apply @push(%1 [own], %0 [own])
    %3: int [Scalar] = Apply @len(%1 [borrow])
    RcDec %1 [HeapPtr]
    %4: int [Scalar] = Apply @len(%2 [borrow])
    RcDec %2 [HeapPtr]
    %5: int [Scalar] = %3 + %4
    Return %5
