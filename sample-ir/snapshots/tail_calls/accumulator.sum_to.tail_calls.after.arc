fn @sum_to(%0: int [own], %1: int [own]) -> int [entry: bb6]
  bb0: (%14: int, %15: int)
    %0: int [Scalar] = %14
    %1: int [Scalar] = %15
    %2: int [Scalar] = %0
    %3: int [Scalar] = 0
    %4: bool [Scalar] = %2 == %3
    Branch %4 ? bb1 : bb2
  bb1:
    %6: int [Scalar] = %1
    Jump bb3(%6)
  bb2:
    %7: int [Scalar] = %0
    %8: int [Scalar] = 1
    %9: int [Scalar] = %7 - %8
    %10: int [Scalar] = %1
    %11: int [Scalar] = %0
    %12: int [Scalar] = %10 + %11
    Jump bb0(%9, %12)
  bb3: (%5: int)
    Return %5
  bb4:
    Jump bb3(%13)
  bb5:
    Resume
  bb6:
    Jump bb0(%0, %1)
