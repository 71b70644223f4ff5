fn @factorial(%0: int [own]) -> int [entry: bb0]
  bb0:
    %1: int [Scalar] = %0
    %2: int [Scalar] = 2
    %3: bool [Scalar] = %1 < %2
    Branch %3 ? bb1 : bb2
  bb1:
    %5: int [Scalar] = 1
    Jump bb3(%5)
  bb2:
    %6: int [Scalar] = %0
    %7: int [Scalar] = %0
    %8: int [Scalar] = 1
    %9: int [Scalar] = %7 - %8
    %10: int [Scalar] = Invoke @factorial(%9 [own]) normal bb4 unwind bb5
  bb3: (%4: int)
    Return %4
  bb4:
    %11: int [Scalar] = %6 * %10
    Jump bb3(%11)
  bb5:
    Resume
