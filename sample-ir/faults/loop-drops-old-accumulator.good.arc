fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "depth soundings, in feet:"
    %1: int [Scalar] = 0
    Jump bb1(%0, %1)
  bb1: (%2: str, %3: int)
    %4: int [Scalar] = 3
    %5: bool [Scalar] = %3 < %4
    Branch %5 ? bb2 : bb3
  bb2:
    %6: str [FatVal] = Apply @to_str(%3 [borrow])
    %7: str [FatVal] = %2 + %6
    RcDec %2 [FatPtr]
    RcDec %6 [FatPtr]
    %8: int [Scalar] = 1
    %9: int [Scalar] = %3 + %8
    Jump bb1(%7, %9)
  bb3:
    %10: int [Scalar] = Apply @len(%2 [borrow])
    RcDec %2 [FatPtr]
    Return %10
