fn @main() -> int [entry: bb0]
  bb0:
    %0: [int] [RcPtr] = Apply @build()
    %1: int [Scalar] = Apply @len(%0 [borrow])
    RcDec %0 [HeapPtr]
    %2: int [Scalar] = 2
    %3: bool [Scalar] = %1 == %2
    %5: int [Scalar] = 0
    %6: int [Scalar] = 1
    %7: int [Scalar] = Select %3 ? %5 : %6
    %4: int [Scalar] = %7
    Return %4
