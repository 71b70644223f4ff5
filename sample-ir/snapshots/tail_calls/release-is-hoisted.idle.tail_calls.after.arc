fn @idle(%0: int [own], %1: str [borrow]) -> int [entry: bb6]
  bb0: (%12: int, %13: str)
    %0: int [Scalar] = %12
    %1: str [FatVal] = %13
    %2: int [Scalar] = %0
    %3: int [Scalar] = 0
    %4: bool [Scalar] = %2 == %3
    Branch %4 ? bb1 : bb2
  bb1:
    %6: int [Scalar] = 0
    Jump bb3(%6)
  bb2:
    %7: int [Scalar] = %0
    %8: int [Scalar] = 1
    %9: int [Scalar] = %7 - %8
    %10: str [FatVal] = "a note that nobody ever reads"
    RcDec %10 [FatPtr]
    Jump bb0(%9, %10)
  bb3: (%5: int)
    Return %5
  bb4:
    RcDec %10 [FatPtr]
    Jump bb3(%11)
  bb5:
    RcDec %10 [FatPtr]
    Resume
  bb6:
    Jump bb0(%0, %1)
