fn @main() -> int [entry: bb0]
  bb0:
    %0: [int] [RcPtr] = Construct List()
    %1: [int] [RcPtr] = Apply @append(%0 [own])
    %2: int [Scalar] = Apply @len(%1 [borrow])
    RcDec %1 [HeapPtr]
    %3: int [Scalar] = 1
    %4: bool [Scalar] = %2 == %3
    %6: int [Scalar] = 0
    %7: int [Scalar] = 1
    %8: int [Scalar] = Select %4 ? %6 : %7
    %5: int [Scalar] = %8
    Return %5
