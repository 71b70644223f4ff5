fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "two copies of the same notice"
    RcInc %0 [FatPtr]
    %1: [str] [RcPtr] = Construct List(%0, %0)
    %2: int [Scalar] = Apply @len(%1 [borrow])
    RcDec %1 [HeapPtr]
    Return %2
