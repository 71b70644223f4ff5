fn @__lambda_main_0(%0: str [borrow]) -> int [entry: bb0]
  captures: 1
  bb0:
    %1: int [Scalar] = Apply @len(%0 [borrow])
    Return %1

fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "signal flags in the chartroom"
    %1: () -> int [FatVal] = PartialApply @__lambda_main_0(%0)
    RcDec %1 [Closure]
    %2: int [Scalar] = Apply @len(%0 [borrow])
    Return %2
