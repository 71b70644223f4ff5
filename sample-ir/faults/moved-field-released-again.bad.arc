fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "manifest of the evening ferry"
    %1: int [Scalar] = 3
    %2: [int] [RcPtr] = Construct List(%1, %1)
    %3: (str, [int]) [Aggregate] = Construct Tuple(%0, %2)
    %4: [int] [RcPtr] = Project %3.1
    %5: int [Scalar] = Apply @len(%4 [borrow])
    RcDec %4 [HeapPtr]
    RcDec %3 [AggFields]
    Return %5
