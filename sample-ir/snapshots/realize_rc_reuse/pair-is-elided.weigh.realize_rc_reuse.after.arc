fn @weigh() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "salted herring, forty barrels"
    %1: int [Scalar] = 9
    %2: Crate [Aggregate] = Construct Struct(Crate)(%0, %1)
    %3: Crate [Aggregate] = %2
    %4: str [FatVal] = Project %3.0
    %5: int [Scalar] = Apply @len(%4 [borrow])
    %6: Crate [Aggregate] = %2
    %7: int [Scalar] = Project %6.1
    RcDec %2 [AggFields]
    %8: int [Scalar] = %5 + %7
    Return %8
