fn @file_away(%0: str [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = Apply @len(%0 [borrow])
    RcDec %0 [FatPtr]
    Return %1

fn @main() -> int [entry: bb0]
  bb0:
    %0: str [FatVal] = "customs form, signed and dated"
    %1: int [Scalar] = Apply @file_away(%0 [own])
    Return %1
